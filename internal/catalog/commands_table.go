package catalog

const (
	askByName   = "credcheck has NAME"
	kubeSecrets = "secret|secrets|secret.v1*|secrets.v1*|secret/*|secrets/*|secret,*|secrets,*|*,secret|*,secrets|*,secrets,*|*,secret,*"
	kubeFormats = "json*|yaml|kyaml|go-template*|template*|custom-columns*"
)

// KubeconfigSecrets are the fields of a kubeconfig that lead to secrets, as in Printing.Within.
const KubeconfigSecrets = "users user token* data* client-key-data* password* auth-provider*"

// anyTool holds the conventions by which an unknown CLI is judged.
var anyTool = tool{safe: askByName, forms: []form{
	{words: "auth|oauth|iam token|oauth-token*|access-token", except: "list|ls|revoke|delete|set"},
	{words: tokenNouns + " create|print|show|get|generate|issue|reveal"},
	{words: "* " + tokenNouns + " create|print|show|generate|issue|reveal"},
	{words: secretNouns + " " + showingVerbs},
	{words: "* " + secretNouns + " " + showingVerbs},
	{words: showingCommands},
	{words: "* " + showingCommands},
	{words: "config|configure|settings|env|keys get|show|view", operands: secretOperand},
	{words: "* config|env get", operands: secretOperand},
	{with: "--show-secrets --show-secret --show-token --show-password --show-passwords --show-sensitive --show-credentials --reveal --reveal-secrets" +
		" --allow-sensitive --include-secrets --with-secrets --print-token --print-secret --unmask --no-mask --no-redact"},
}}

const (
	tokenNouns      = "token|tokens|access-token|api-key|api-keys|apikey"
	secretNouns     = "secret|secrets|secret-bundle|credential|credentials|creds|password|kubeconfig"
	showingVerbs    = "get|show|reveal|read|view|export|access|decrypt|print|dump"
	showingCommands = "print-access-token|get-access-token|get-token|print-token|show-token|get-password|show-password|get-secret|get-secret-value" +
		"|show-secret|export-credentials|credential-process|kubeconfig-view"
)

var tools = []tool{
	// Secret managers.
	{names: "infisical", safe: "credcheck has NAME --from infisical, or infisical run -- COMMAND", forms: []form{
		{words: "secrets set", with: "--show-values --output -o"},
		{words: "secrets get", operands: unlessAllSetting},
		{words: "secrets", except: "set|folders|delete"},
		{words: "export", toFile: "--output-file -o", layout: LayoutPairs},
		{words: "user get token"},
		{words: "login", with: "--plain --method=*auth*|kubernetes|azure|gcp*|aws*"},
		{words: "service-token create"},
		{words: "token renew"},
		{words: "dynamic-secrets lease create"},
	}},
	{names: "doppler", safe: "doppler secrets --only-names, or doppler run -- COMMAND", forms: []form{
		{words: "secrets download", with: "--no-file", layout: LayoutJSON},
		{words: "secrets substitute", toFile: "--output"},
		{words: "secrets set|upload|delete", unless: "--silent"},
		{words: "secrets get", unless: "--copy", operands: unlessAllSetting},
		{words: "secrets", except: "download|set|upload|delete|notes|get", unless: "--only-names"},
		{words: "configs tokens create", unless: "--copy"},
		{words: "configure get", operands: secretOperand},
		{words: "configure debug"},
		{words: "configure", with: "--json", operands: noOperand, layout: LayoutJSON},
	}},
	{names: "vault|bao", safe: "credcheck has NAME --from vault, or vault kv list PATH", pick: "-field --field", forms: []form{
		{words: "kv get", layout: LayoutTable},
		{words: "read", except: "*/subkeys/*|*/metadata/*|sys/*|*/role-id|identity/*|database/config/*|*/role/*|*/roles/*|*/cert/*", layout: LayoutTable},
		{words: "write *secret-id|*/login|*/login/*|*/issue/*|*/decrypt/*|*/creds/*|*/sts/*|*/token/create*|*/datakey/*", layout: LayoutTable},
		{words: "print token"},
		{words: "token create|renew", layout: LayoutTable},
		{words: "token lookup", unless: "-accessor", within: "data id*", layout: LayoutTable},
		{words: "unwrap", layout: LayoutTable},
		{words: "login", unless: "-no-print --no-print", layout: LayoutTable},
		{words: "operator init|generate-root|rekey", unless: "-status"},
	}},
	{names: "op", safe: "op item list, or op run -- COMMAND", pick: "--fields --field", forms: []form{
		{words: "read", toFile: "--out-file -o"},
		{words: "inject", toFile: "--out-file -o"},
		{words: "document get", toFile: "--out-file -o --output"},
		{words: "item get|create|edit", with: "--reveal --otp --format=json --fields=*password*|*credential*|*token*|*secret*"},
		{words: "signin", with: "--raw"},
		{words: "service-account create"},
		{words: "connect token create"},
	}},
	{names: "bw", safe: "bw status, or bw list folders", forms: []form{
		{words: "get password|totp|notes"},
		{words: "get item", layout: LayoutJSON},
		{words: "list items", layout: LayoutJSON},
		{words: "unlock|login", unless: "--check"},
		{words: "export", toFile: "--output"},
	}},
	{names: "bws", safe: "bws run -- COMMAND", forms: []form{{words: "secret get|list|create|edit", layout: LayoutJSON}}},
	{names: "rbw", safe: "rbw list", forms: []form{{words: "get|code"}}},
	{names: "lpass", safe: "lpass ls", forms: []form{{words: "show|export", unless: "--clip -c --username --url --id --name"}}},
	{names: "keepassxc-cli", safe: "keepassxc-cli ls DATABASE", forms: []form{
		{words: "show", with: "-s --show-protected -a=Password|password --attributes=Password|password -t"},
		{words: "export"},
	}},
	{names: "pass|passage", safe: "pass ls, or pass show -c NAME", forms: []form{
		{words: "show|ls|list|otp", except: "*/", unless: "-c --clip", operands: someOperand},
		{words: "grep|generate", unless: "-c --clip"},
		{except: "show|ls|list|otp|init|insert|add|edit|rm|remove|delete|mv|rename|cp|copy|git|find|search|version|*/", unless: "-c --clip", operands: someOperand},
	}},
	{names: "gopass", safe: "gopass list, or gopass show -c NAME", forms: []form{
		{words: "show|cat|otp|totp|grep", unless: "-c --clip"},
		{words: "generate", with: "-p --print"},
		{words: "*/*", unless: "-c --clip"},
		{with: "-o --password"},
	}},
	{names: "chamber", safe: "chamber list SERVICE, or chamber exec SERVICE -- COMMAND", forms: []form{
		{words: "read"},
		{words: "env", layout: LayoutPairs},
		{words: "export", toFile: "--output-file -o", layout: LayoutJSON},
		{words: "list", with: "-e --expand"},
	}},
	{names: "berglas|credstash", safe: askByName, forms: []form{{words: "access|get|getall"}}},
	{names: "akeyless", safe: "akeyless list-items", forms: []form{{words: "get-secret-value|get-dynamic-secret-value|get-rotated-secret-value|auth"}}},
	{names: "conjur", safe: "conjur list", forms: []form{{words: "variable get|value"}}},
	{names: "teller", safe: "teller run -- COMMAND", forms: []form{{words: "env|sh|export|json|yaml", layout: LayoutPairs}}},
	{names: "dotenvx|dotenv", safe: "credcheck has NAME --from .env", forms: []form{
		{words: "get", operands: unlessAllSetting, layout: LayoutJSON},
		{words: "list|keypair", layout: LayoutPairs},
		{words: "decrypt", with: "--stdout", layout: LayoutPairs},
		{with: "-p", operands: secretOperand},
	}},
	{names: "hcp|vlt", safe: "hcp vault-secrets secrets list", forms: []form{{words: "vault-secrets secrets open", toFile: "--out-file"}, {words: "auth print-access-token"}, {with: "--plaintext"}}},
	{names: "dcli", safe: "dcli sync", forms: []form{{words: "read|note|secret|otp"}, {words: "password|p", with: "-o=console|json --output=console|json"}}},
	{names: "ksm|keeper", safe: "ksm secret list", forms: []form{{words: "secret get|notation"}, {words: "get|find-password"}}},
	{names: "consul", safe: "consul kv get -keys PREFIX", forms: []form{{words: "kv get", unless: "-keys", operands: secretOperand}, {words: "acl token create|read|list"}, {words: "acl bootstrap"}}},
	{names: "nomad", safe: "nomad var list", forms: []form{{words: "var get", layout: LayoutINI}, {words: "acl token create|self|info"}, {words: "acl bootstrap"}}},
	{names: "etcdctl", safe: "etcdctl get --keys-only KEY", forms: []form{{words: "get", unless: "--keys-only", operands: secretOperand}}},
	{names: "redis-cli", safe: "redis-cli ping", forms: []form{{words: "config|CONFIG get|GET requirepass|masterauth"}}},
	{names: "direnv", safe: "direnv exec . COMMAND", forms: []form{{words: "export|dump|dotenv", layout: LayoutPairs}}},

	{names: "knife", safe: "knife data bag list", forms: []form{{words: "data bag show", with: "--secret --secret-file"}, {words: "vault show"}}},
	{names: "salt|salt-call", safe: "salt-call pillar.ls", forms: []form{{words: "pillar.items|pillar.data|pillar.raw"}, {words: "* pillar.items|pillar.data|pillar.raw"}}},

	// Encrypted files and keychains.
	{names: "git-crypt", safe: "git-crypt status", forms: []form{{words: "export-key -|/dev/stdout"}}},
	{names: "transcrypt", safe: "transcrypt --list", forms: []form{{with: "-d --display"}}},
	{names: "ykman", safe: "ykman oath accounts list", forms: []form{{words: "oath accounts code"}}},
	{names: "getent", safe: "getent passwd NAME", forms: []form{{words: "shadow|gshadow"}}},
	{names: "my_print_defaults", safe: "mysql_config_editor print --all", forms: []form{{with: "-s --show"}}},
	{names: "sops", safe: "sops exec-env FILE COMMAND", pick: "--extract", forms: []form{
		{words: "decrypt", inPlace: "-i --in-place", toFile: "--output", layout: LayoutYAML},
		{with: "-d --decrypt", inPlace: "-i --in-place", toFile: "--output", layout: LayoutYAML},
	}},
	{names: "ansible-vault", safe: "ansible-playbook --vault-password-file FILE PLAYBOOK", forms: []form{
		{words: "view", layout: LayoutYAML},
		{words: "decrypt", with: "--output", toFile: "--output", layout: LayoutYAML},
	}},
	{names: "ansible", safe: "ansible HOST -m debug -a 'msg={{ NAME is defined }}'", forms: []form{{with: "-a=var=*password*|var=*secret*|var=*token*|var=vault_*"}}},
	{names: "kubeseal", safe: "kubeseal --validate", forms: []form{{with: "--recovery-unseal", layout: LayoutJSON}}},
	{names: "age|rage|agenix", safe: "age -d FILE | COMMAND", forms: []form{{with: "-d --decrypt", toFile: "-o --output"}}},
	{names: "age-keygen", safe: "age-keygen -o FILE", forms: []form{{unless: "-y --version", toFile: "-o --output"}}},
	{names: "gpg|gpg2", safe: "gpg --list-secret-keys, or gpg -d FILE | COMMAND", forms: []form{
		{with: "-d --decrypt --export-secret-keys --export-secret-key --export-secret-subkeys", toFile: "-o --output"},
	}},
	{names: "ejson|eyaml|systemd-creds", safe: askByName, forms: []form{{words: "decrypt|cat", toFile: "-o"}}},
	{names: "security", safe: "security find-generic-password -s SERVICE", forms: []form{
		{words: "find-generic-password|find-internet-password", with: "-w"},
		{words: "find-generic-password|find-internet-password", with: "-g", stderr: true},
		{words: "dump-keychain", with: "-d"},
		{words: "export", toFile: "-o"},
	}},
	{names: "secret-tool", safe: "secret-tool lookup ATTRIBUTE VALUE >/dev/null && echo set", forms: []form{{words: "lookup|search"}}},
	{names: "keyring", safe: "keyring get SERVICE USER >/dev/null && echo set", forms: []form{{words: "get"}}},
	{names: "keyctl", safe: "keyctl show", forms: []form{{words: "print|pipe|read"}}},
	{names: "kwallet-query", safe: "kwallet-query -l WALLET", forms: []form{{with: "-r --read-password"}}},
	{names: "nmcli", safe: "nmcli connection show", forms: []form{{with: "-s --show-secrets"}, {words: "dev* wifi show-password"}}},
	{names: "wg", safe: "wg show", forms: []form{{words: "showconf|genkey|genpsk"}, {words: "show * private-key|preshared-keys|dump"}}},

	// Code hosts, and this product.
	{names: "gh", safe: "gh auth status", forms: []form{
		{words: "auth token"},
		{words: "auth status", with: "-t --show-token", layout: LayoutYAML},
		{words: "auth git-credential get", layout: LayoutPairs},
		{words: "config get", operands: secretOperand},
		{words: "api */access_tokens|*/registration-token|*/remove-token", layout: LayoutJSON},
	}},
	{names: "glab", safe: "glab auth status", forms: []form{
		{words: "auth status", with: "-t --show-token", layout: LayoutYAML},
		{words: "auth git-credential get", layout: LayoutPairs},
		{words: "config get", operands: secretOperand},
		{words: "variable get|export", operands: unlessAllSetting, layout: LayoutJSON},
		{words: "token create|rotate"},
	}},
	{names: "git", safe: "git config --get credential.helper, or gh auth status", forms: []form{
		{words: "credential fill", layout: LayoutPairs},
		{words: "credential-* get", layout: LayoutPairs},
		{words: "secret cat"},
	}},
	{names: "git-credential-*|docker-credential-*", safe: "gh auth status, or docker-credential-NAME list", forms: []form{{words: "get"}}},
	{names: "tokenbroker", safe: "tokenbroker run -- COMMAND", forms: []form{
		{words: "token"},
		{words: "credential|git-credential", except: "store|erase", layout: LayoutPairs},
	}},

	// Clouds.
	{names: "aws|awslocal", safe: "aws sts get-caller-identity, or credcheck has NAME --from aws", pick: "--query", forms: []form{
		{words: "secretsmanager get-secret-value|batch-get-secret-value", layout: LayoutJSON},
		{words: "ssm get-parameter|get-parameters|get-parameters-by-path|get-parameter-history", with: "--with-decryption", layout: LayoutJSON},
		{words: "sts assume-role|assume-role-with-*|assume-root|get-session-token|get-federation-token", layout: LayoutJSON},
		{words: "iam create-access-key|create-service-specific-credential|reset-service-specific-credential", layout: LayoutJSON},
		{words: "ecr|ecr-public get-login-password|get-login"},
		{words: "* get-authorization-token|get-token|get-role-credentials|get-cluster-credentials|get-credentials-for-identity", layout: LayoutJSON},
		{words: "rds|dsql generate-db-*"},
		{words: "kms decrypt|generate-data-key", layout: LayoutJSON},
		{words: "sso-oidc create-token|register-client", layout: LayoutJSON},
		{words: "cognito-idp describe-user-pool-client", within: "UserPoolClient ClientSecret*", layout: LayoutJSON},
		{words: "lightsail download-default-key-pair|get-relational-database-master-user-password", layout: LayoutJSON},
		{words: "ec2 create-key-pair|get-password-data", layout: LayoutJSON},
		{words: "cognito-idp initiate-auth|admin-initiate-auth", layout: LayoutJSON},
		{words: "apigateway get-api-key|get-api-keys", with: "--include-value --include-values", layout: LayoutJSON},
		{words: "lambda get-function|get-function-configuration", within: "Configuration Environment Variables*", layout: LayoutJSON},
		{words: "ecs describe-task-definition", within: "taskDefinition containerDefinitions environment*", layout: LayoutJSON},
		{words: "iot create-keys-and-certificate", layout: LayoutJSON},
		{words: "acm export-certificate", layout: LayoutJSON},
		{words: "codeartifact login", with: "--dry-run"},
		{words: "configure get", operands: secretOperand},
		{words: "configure export-credentials", layout: LayoutJSON},
	}},
	{names: "aws-vault", safe: "aws-vault exec PROFILE -- COMMAND", forms: []form{
		{words: "export", layout: LayoutPairs},
		{words: "exec", with: "--json"},
		{words: "login", with: "--stdout -s"},
	}},
	{names: "saml2aws", safe: "saml2aws exec -- COMMAND", forms: []form{{words: "script", layout: LayoutPairs}}},
	{names: "aws-sso", safe: "aws-sso exec -- COMMAND", forms: []form{{words: "eval|process", layout: LayoutPairs}}},
	{names: "azd", safe: "azd env list", forms: []form{{words: "env get-values", layout: LayoutPairs}, {words: "env get-value", operands: secretOperand}, {words: "auth token"}}},
	{names: "s3cmd", safe: "s3cmd ls", forms: []form{{with: "--dump-config", layout: LayoutINI}}},
	{names: "mc", safe: "mc ls ALIAS", forms: []form{{words: "alias list|ls|export", layout: LayoutYAML}}},
	{names: "databricks", safe: "databricks secrets list-secrets SCOPE", forms: []form{{words: "auth token|env"}, {words: "secrets get-secret"}, {words: "tokens create"}}},
	{names: "cloudflared", safe: "cloudflared tunnel list", forms: []form{{words: "tunnel|access token", toFile: "--cred-file"}}},
	{names: "aws-iam-authenticator|kubelogin", safe: "kubectl auth whoami", forms: []form{{words: "token|get-token", layout: LayoutJSON}}},
	{names: "gcloud", safe: "gcloud auth list, or gcloud secrets list", pick: "--format", forms: []form{
		{words: "secrets versions access", toFile: "--out-file"},
		{words: "alpha|beta secrets versions access", toFile: "--out-file"},
		{words: "auth print-access-token|print-identity-token|print-refresh-token"},
		{words: "* * print-access-token|print-identity-token"},
		{words: "auth describe", layout: LayoutYAML},
		{words: "config config-helper", layout: LayoutYAML},
		{words: "services api-keys get-key-string"},
		{words: "sql generate-login-token"},
		{words: "storage hmac create"},
		{words: "kms decrypt", toFile: "--plaintext-file"},
		{words: "iam service-accounts keys create -|/dev/stdout", layout: LayoutJSON},
	}},
	{names: "az", safe: "az account show, or az keyvault secret list", pick: "--query", forms: []form{
		{words: "keyvault secret show|set", unless: "-o=none --output=none", layout: LayoutJSON},
		{words: "keyvault secret download", toFile: "--file -f"},
		{words: "account get-access-token", unless: "-o=none --output=none", layout: LayoutJSON},
		{words: "ad sp create-for-rbac", layout: LayoutJSON},
		{words: "ad sp|app credential reset", layout: LayoutJSON},
		{words: "acr credential show|renew", layout: LayoutJSON},
		{words: "acr login", with: "--expose-token -t", layout: LayoutJSON},
		{words: "aks get-credentials", with: "--file=- -f=-", layout: LayoutYAML},
		{words: "webapp|functionapp config appsettings|connection-string list", layout: LayoutJSON},
		{words: "webapp|functionapp deployment list-publishing-*", layout: LayoutJSON},
		{words: "containerapp secret show", layout: LayoutJSON},
		{words: "staticwebapp secrets|appsettings list", layout: LayoutJSON},
		{words: "signalr|webpubsub key list|show", layout: LayoutJSON},
		{with: "--show-values", layout: LayoutJSON},
		{words: "* list-keys", layout: LayoutJSON},
		{words: "* keys|admin-key list|show", layout: LayoutJSON},
		{words: "* * keys list|renew", layout: LayoutJSON},
		{words: "* * * keys list|renew", layout: LayoutJSON},
		{words: "* * show-connection-string|generate-sas", layout: LayoutJSON},
	}},
	{names: "doctl", safe: "doctl account get", pick: "--format", forms: []form{
		{words: "auth token"},
		{words: "databases|db connection|user"},
		{words: "kubernetes|k8s cluster kubeconfig show", layout: LayoutYAML},
		{words: "registry docker-config|kubernetes-manifest"},
	}},
	{names: "rclone", safe: "rclone config redacted", forms: []form{{words: "config show|dump", layout: LayoutPairs}, {words: "reveal"}}},

	// Clusters and containers.
	{names: "kubectl|oc|k|kubecolor", safe: "kubectl get secrets, or kubectl describe secret NAME", pick: "--template -o --output", forms: []form{
		{words: "get " + kubeSecrets, with: "-o=" + kubeFormats + " --output=" + kubeFormats + " --template", within: "items data* stringData* annotations*", layout: LayoutYAML},
		{words: "create secret", with: "-o=json|yaml --output=json|yaml", layout: LayoutYAML},
		{words: "describe secret|secrets *-token-*|*-sa-token|default-token*"},
		{words: "config view", with: "--raw --flatten", within: KubeconfigSecrets, layout: LayoutYAML},
		{words: "get */secrets/*|*/secrets", with: "--raw", within: "items data* annotations*", layout: LayoutJSON},
		{words: "create token"},
		{words: "view-secret"},
		{words: "whoami", with: "-t --show-token"},
		{words: "extract " + kubeSecrets, with: "--to=-"},
	}},
	{names: "kubeadm", safe: "kubectl get nodes", forms: []form{{words: "token create|list"}}},
	{names: "kind|k3d|microk8s", safe: "kubectl config get-contexts", forms: []form{
		{words: "get kubeconfig", within: KubeconfigSecrets, layout: LayoutYAML},
		{words: "kubeconfig get", within: KubeconfigSecrets, layout: LayoutYAML},
		{words: "config", operands: noOperand, within: KubeconfigSecrets, layout: LayoutYAML},
	}},
	{names: "talosctl|k0s", safe: "kubectl config get-contexts", forms: []form{{words: "kubeconfig -|admin|create", within: KubeconfigSecrets, layout: LayoutYAML}}},
	{names: "vcluster", safe: "vcluster list", forms: []form{{words: "connect", with: "--print", within: KubeconfigSecrets, layout: LayoutYAML}}},
	{names: "crane|oras", safe: "crane ls REPOSITORY", forms: []form{{words: "auth get|token"}}},
	{names: "helm", safe: "helm status RELEASE", forms: []form{{words: "secrets view|decrypt|dec", layout: LayoutYAML}}},
	{names: "argocd", safe: "argocd account get-user-info", forms: []form{{words: "account generate-token"}, {words: "admin initial-password"}}},
	{names: "docker|podman|nerdctl", safe: "docker inspect -f '{{.State.Status}}' NAME, or docker compose config --no-interpolate", pick: "--format -f", forms: []form{
		{words: "inspect", unless: "--type=image|network|volume", within: "Config Env*", layout: LayoutJSON},
		{words: "container|service inspect", within: "Config Spec TaskTemplate ContainerSpec Env*", layout: LayoutJSON},
		{words: "compose config|convert", unless: composeNamesOnly, toFile: "-o --output", whole: true, within: "services services+ environment*", layout: LayoutYAML},
		{words: "stack config", unless: "--skip-interpolation", within: "services services+ environment*", layout: LayoutYAML},
		{words: "swarm join-token|unlock-key"},
		{words: "secret inspect", with: "--showsecret"},
	}},
	{names: "crictl", safe: "crictl ps", forms: []form{{words: "inspect", within: "info config envs* runtimeSpec process env*", layout: LayoutJSON}}},
	{names: "docker-compose|podman-compose", safe: "docker-compose config --no-interpolate", forms: []form{
		{words: "config", unless: composeNamesOnly, toFile: "-o --output", whole: true, within: "services services+ environment*", layout: LayoutYAML},
	}},

	// Infrastructure as code.
	{names: "terraform|tofu|terragrunt", safe: "terraform output, which masks sensitive values", forms: []form{
		{words: "output", operands: secretOperand},
		{words: "output", with: "-json --json", operands: noOperand},
		{words: "output *kubeconfig*|*kube_config*"},
		{words: "show", with: "-json --json", within: "values outputs root_module resources resource_changes change before* after* variables* value*"},
		{words: "state pull", within: "outputs resources instances attributes* value*", layout: LayoutJSON},
	}},
	{names: "pulumi|esc", safe: "pulumi config, which masks secrets", forms: []form{
		{with: "--show-secrets", layout: LayoutTable},
		{words: "config get", operands: secretOperand},
		{words: "env open", layout: LayoutJSON},
		{words: "open", layout: LayoutJSON},
	}},

	// Hosting.
	{names: "heroku", safe: "heroku config --json | jq keys", forms: []form{
		{words: "config|config:set", layout: LayoutYAML},
		{words: "config:get", operands: unlessAllSetting},
		{words: "auth:token|authorizations:create|authorizations:info|pg:credentials:url|redis:credentials"},
	}},
	{names: "fly|flyctl", safe: "fly auth whoami, or fly secrets list", forms: []form{{words: "auth token"}, {words: "tokens create"}}},
	{names: "netlify|ntl", safe: "netlify env:list --json | jq keys", forms: []form{
		{words: "env:get", operands: unlessAllSetting},
		{words: "env:list", with: "--plain --json", layout: LayoutJSON},
	}},
	{names: "vercel|vc", safe: "vercel env ls", forms: []form{{words: "env pull -|/dev/stdout", layout: LayoutPairs}}},
	{names: "railway", safe: "railway run COMMAND", forms: []form{{words: "variables|variable|vars", except: "set|delete", unless: "--set", layout: LayoutTable}}},
	{names: "firebase", safe: "firebase functions:secrets:get NAME", forms: []form{{words: "functions:secrets:access|apphosting:secrets:access|functions:config:get|login:ci"}}},
	{names: "supabase", safe: "supabase secrets list", forms: []form{{words: "projects api-keys"}, {words: "status", layout: LayoutYAML}}},
	{names: "stripe", safe: "stripe version", forms: []form{{words: "config", with: "--list", layout: LayoutPairs}, {words: "listen", with: "--print-secret"}}},
	{names: "wrangler", safe: "wrangler whoami", forms: []form{{words: "auth token"}}},
	{names: "dokku", safe: "dokku config:keys APP", forms: []form{{words: "config|config:show|config:export|config:get", layout: LayoutYAML}}},
	{names: "convex", safe: "convex env list | cut -d= -f1", forms: []form{{words: "env list|get", operands: unlessAllSetting, layout: LayoutPairs}}},
	{names: "eas", safe: "eas env:list", forms: []form{{with: "--include-sensitive", layout: LayoutPairs}}},
	{names: "pscale", safe: "pscale password list DATABASE", forms: []form{{words: "password|service-token create"}}},
	{names: "sst", safe: "sst secret list | cut -d= -f1", forms: []form{{words: "secret|secrets list|get", layout: LayoutPairs}}},
	{names: "shopify", safe: "shopify app info", forms: []form{{words: "app env show", layout: LayoutPairs}}},
	{names: "influx", safe: "influx ping", forms: []form{{words: "auth list|create"}}},
	{names: "gitlab-runner", safe: "gitlab-runner status", forms: []form{{words: "list"}}},
	{names: "cf", safe: "cf target", forms: []form{{words: "oauth-token|env|service-key"}}},
	{names: "sf", safe: "sf org list", forms: []form{{words: "org display", layout: LayoutTable}}},
	{names: "turso", safe: "turso auth whoami", forms: []form{{words: "auth token"}, {words: "db|group tokens create"}}},
	{names: "neon|neonctl", safe: "neonctl me", forms: []form{{words: "connection-string|cs"}}},

	// Languages and their registries.
	{names: "npm", safe: "npm whoami", forms: []form{{words: "token create"}, {words: "run|run-script env", layout: LayoutPairs}}},
	{names: "mise|rtx|devbox", safe: "mise exec -- COMMAND", forms: []form{{words: "env|shellenv", layout: LayoutPairs}}},
	{names: "conda|mamba", safe: askByName, forms: []form{{words: "env config vars list", layout: LayoutINI}}},
	{names: "snyk", safe: "snyk whoami", forms: []form{{words: "config get api"}, {words: "config", operands: noOperand, layout: LayoutYAML}}},
	{names: "jf|jfrog", safe: "jf config show", forms: []form{{words: "config|c export|ex"}, {words: "access-token-create|atc", layout: LayoutJSON}}},
	{names: "console", safe: "credcheck has NAME --from .env", forms: []form{{words: "debug:dotenv"}, {words: "secrets:reveal"}, {with: "--reveal --env-vars"}}},
	{names: "hf|huggingface-cli", safe: "hf auth whoami", forms: []form{{words: "auth token"}}},
	{names: "wp", safe: "wp config has NAME", forms: []form{{words: "config get|list", operands: secretOrNone, layout: LayoutTable}}},
	{names: "yarn|pnpm|poetry|composer|bundle|pip|pip3", safe: askByName, forms: []form{
		{words: "config get", operands: secretOperand},
		{words: "config github-oauth*|http-basic*|pypi-token*", operands: noOperand},
		{words: "config", with: "--no-redacted"},
	}},
	{names: "rails", safe: "rails runner 'p Rails.application.credentials.config.keys'", forms: []form{
		{words: "credentials:show|credentials:fetch|secrets:show|encrypted:show", layout: LayoutYAML},
	}},
	{names: "artisan", safe: "php artisan about", forms: []form{{words: "config:show database*|services*|mail*|app|app.key"}, {words: "key:generate", with: "--show"}}},
	{names: "manage.py|django-admin", safe: "python manage.py check", forms: []form{{words: "diffsettings|print_settings", layout: LayoutINI}}},
	{names: "airflow", safe: "airflow connections test NAME", forms: []form{{words: "connections get|list"}, {words: "variables get", operands: secretOperand}}},
	{names: "llm", safe: "llm keys list", forms: []form{{words: "keys get"}}},
	{names: "mvn|mvnw", safe: "mvn help:effective-settings", forms: []form{{with: "-DshowPasswords"}}},
	{names: "dotnet", safe: "dotnet user-secrets list | cut -d= -f1", forms: []form{{words: "user-secrets list", layout: LayoutPairs}}},

	// The system's view of other processes' variables.
	{names: "launchctl", safe: askByName, forms: []form{{words: "getenv", operands: secretOperand}}},
	{names: "systemctl", safe: askByName, forms: []form{
		{words: "show-environment", layout: LayoutPairs},
		{words: "show", with: "-p=Environment --property=Environment", layout: LayoutPairs},
	}},
	{names: "pm2", safe: "pm2 list", forms: []form{{words: "env", layout: LayoutYAML}}},
	{names: "tmux", safe: askByName, forms: []form{{words: "show-environment|showenv", operands: secretOrNone, layout: LayoutPairs}}},
}

const composeNamesOnly = "-q --quiet --services --volumes --networks --profiles --images --hash --no-interpolate"
