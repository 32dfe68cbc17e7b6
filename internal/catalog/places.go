package catalog

// Place is one kind of file that may hold credentials.
type Place struct {
	Name   string // in words, to follow "holds": "AWS credentials"
	Syntax Syntax
	Use    Use
	// Client names the agent client whose own file this is, or is "". A running
	// client's own files are never hidden from it.
	Client string

	// paths are patterns, as for filepath.Match. One starts with ~/, with a
	// $VARIABLE that holds an absolute path, with /, or else is relative to a
	// project's folder. ~/.config and its kin also stand for their XDG variables.
	paths []string
	// except are patterns, separated by spaces, for names that hold no secret.
	except string
}

// Use says which parts act on a place.
type Use uint8

// The uses, which combine with |.
const (
	Audited   Use = 1 << iota // the audit reads it
	Protected                 // the guard keeps it out of the transcript
	Hidden                    // --isolate hides it

	secretFile = Audited | Protected | Hidden
)

// Syntax says how the audit reads a place.
type Syntax uint8

// The syntaxes. From GH on, each has a reader that also works out who uses the file.
const (
	Opaque   Syntax = iota // only what Find recognises
	Whole                  // the file is the secret
	Settings               // lines of NAME=VALUE or NAME: VALUE, with [sections]
	JSON                   // comments allowed
	YAML
	TOML
	XML
	MCP    // JSON, or TOML by its name, that an agent client starts servers from
	AppKey // a GitHub App's PEM key

	GH
	GitStore
	Netrc
	DotEnv
	Startup
	SSHKey
)

// Places returns every place. The caller must not change them.
func Places() []Place { return places }

func in(paths ...string) []string { return paths }

const (
	appSupport = "~/Library/Application Support/"
	envSamples = "*.example *.sample *.template *.tpl *.tmpl *.dist *.defaults *.schema *.example.* *.sample.* *.d.ts *.md *-example *-sample *-template example.env sample.env template.env"
	sshPublic  = "*.pub *.sock config config[._]* config-* *.conf *.config known_hosts* authorized_keys* authorized_principals allowed_signers rc *.md"
)

var places = []Place{
	{"gh's logins", GH, secretFile, "", in("$GH_CONFIG_DIR/hosts.yml", "~/.config/gh/hosts.yml"), ""},
	{"git's stored credentials", GitStore, secretFile, "", in("~/.git-credentials", "~/.config/git/credentials"), ""},
	{"netrc logins", Netrc, secretFile, "", in("$NETRC", "~/.netrc", "~/.authinfo"), ""},
	{"an SSH private key", SSHKey, secretFile, "", in("~/.ssh/*"), sshPublic},
	{"an SSH private key", SSHKey, secretFile, "", in("~/.ssh/*/id_*", "~/.ssh/*/*.pem", "~/.ssh/*/*.key"), sshPublic},
	{"a GitHub App's private key", AppKey, secretFile, "", in("$TOKENBROKER_KEY_FILE", "~/.config/tokenbroker/*.pem", "~/.config/tokenbroker/*.key",
		"~/.config/tokenbroker/*/*.pem", "~/*.private-key.pem", "~/Downloads/*.private-key*.pem", "*.private-key.pem"), ""},
	{"a login to the broker's server", JSON, secretFile, "", in("~/.local/state/tokenbroker/logins/*"), ""},
	{"a workload's identity token", Whole, secretFile, "", in("$TOKENBROKER_IDENTITY_FILE"), ""},
	{"hub's login", YAML, secretFile, "", in("$HUB_CONFIG", "~/.config/hub"), ""},
	{"Copilot's login", JSON, secretFile, "", in("~/.config/github-copilot/hosts.json", "~/.config/github-copilot/apps.json"), ""},
	{"Copilot's login", Opaque, secretFile, "", in("~/.config/github-copilot/auth.db", "~/.config/github-copilot/auth.db-wal"), ""},
	{"Copilot's login", JSON, secretFile, "copilot", in("~/.copilot/config.json"), ""},
	{"Git Credential Manager's plain store", Opaque, secretFile, "", in("~/.gcm/store/git/*/*/*.credential"), ""},
	{"glab's logins", YAML, secretFile, "", in("~/.config/glab-cli/config.yml"), ""},

	{"a project's secrets", DotEnv, Audited | Protected, "", in(".env", ".env.*", ".env-*", "*.env", ".envrc", ".envrc.*", ".dev.vars", ".gemini/.env"), envSamples},
	{"secrets for any project", DotEnv, secretFile, "", in("~/.env"), ""},
	{"Gemini CLI's secrets", DotEnv, secretFile, "gemini", in("~/.gemini/.env"), ""},
	{"shell start-up commands", Startup, Audited, "", in("~/.profile", "~/.bash_profile", "~/.bash_login", "~/.bashrc", "$BASH_ENV",
		"~/.zshenv", "~/.zprofile", "~/.zshrc", "~/.zlogin", "$ZDOTDIR/.zshenv", "$ZDOTDIR/.zprofile", "$ZDOTDIR/.zshrc", "$ZDOTDIR/.zlogin",
		"~/.oh-my-zsh/custom/*.zsh", "~/.config/fish/conf.d/*.fish", "~/.config/fish/config.fish", "~/.config/fish/fish_variables"), ""},
	{"a login's environment", Settings, Audited, "", in("~/.config/environment.d/*.conf", "~/.pam_environment"), ""},

	{"Claude Code's MCP servers", MCP, Audited | Hidden, "claude", in("$CLAUDE_CONFIG_DIR/.claude.json", "~/.claude.json"), ""},
	{"Claude Code's settings", MCP, Audited | Hidden, "claude", in("$CLAUDE_CONFIG_DIR/settings*.json", "~/.claude/settings*.json"), ""},
	{"Claude Code's project settings", MCP, Audited, "claude", in(".mcp.json", ".claude/settings*.json"), ""},
	{"Codex's settings", MCP, Audited | Hidden, "codex", in("$CODEX_HOME/config.toml", "~/.codex/config.toml"), ""},
	{"Codex's project settings", MCP, Audited, "codex", in(".codex/config.toml"), ""},
	{"Gemini CLI's settings", MCP, Audited | Hidden, "gemini", in("$GEMINI_CLI_HOME/.gemini/settings.json", "~/.gemini/settings.json",
		"~/.gemini/extensions/*/gemini-extension.json"), ""},
	{"Gemini CLI's project settings", MCP, Audited, "gemini", in(".gemini/settings.json"), ""},
	{"Cursor's MCP servers", MCP, Audited | Hidden, "cursor", in("~/.cursor/mcp.json", ".cursor/mcp.json"), ""},
	{"Copilot's MCP servers", MCP, Audited | Hidden, "copilot", in("~/.copilot/mcp-config.json"), ""},
	{"Windsurf's MCP servers", MCP, Audited | Hidden, "windsurf", in("~/.codeium/windsurf/mcp_config.json"), ""},
	{"opencode's settings", MCP, Audited | Hidden, "opencode", in("~/.config/opencode/opencode.json", "~/.config/opencode/opencode.jsonc", "opencode.json", "opencode.jsonc"), ""},
	{"VS Code's MCP servers", MCP, Audited | Hidden, "vscode", in("~/.config/Code/User/mcp.json", appSupport+"Code/User/mcp.json", ".vscode/mcp.json"), ""},
	{"VS Code's settings", MCP, Audited, "vscode", in("~/.config/Code/User/settings.json", appSupport+"Code/User/settings.json"), ""},
	{"Claude Desktop's MCP servers", MCP, Audited | Hidden, "claude-desktop", in("~/.config/Claude/claude_desktop_config.json", appSupport+"Claude/claude_desktop_config.json"), ""},
	{"Claude Code's login", JSON, secretFile, "claude", in("$CLAUDE_CONFIG_DIR/.credentials.json", "~/.claude/.credentials.json"), ""},
	{"Codex's login", JSON, secretFile, "codex", in("$CODEX_HOME/auth.json", "~/.codex/auth.json"), ""},
	{"Gemini CLI's login", JSON, secretFile, "gemini", in("~/.gemini/oauth_creds.json"), ""},
	{"opencode's logins", JSON, secretFile, "opencode", in("~/.local/share/opencode/auth.json"), ""},

	{"npm's tokens", Settings, secretFile, "", in("$NPM_CONFIG_USERCONFIG", "~/.npmrc", "~/.config/pnpm/rc"), ""},
	{"Yarn's tokens", YAML, secretFile, "", in("~/.yarnrc.yml"), ""},
	{"a project's npm settings", Settings, Audited, "", in(".npmrc"), ""},
	{"a project's Yarn settings", YAML, Audited, "", in(".yarnrc.yml"), ""},
	{"Bun's tokens", TOML, secretFile, "", in("~/.bunfig.toml"), ""},
	{"container registry logins", JSON, secretFile, "", in("$DOCKER_CONFIG/config.json", "~/.docker/config.json", "$REGISTRY_AUTH_FILE",
		"~/.config/containers/auth.json", "$XDG_RUNTIME_DIR/containers/auth.json", "~/.config/helm/registry/config.json"), ""},
	{"Composer's tokens", JSON, secretFile, "", in("$COMPOSER_HOME/auth.json", "~/.composer/auth.json", "~/.config/composer/auth.json"), ""},
	{"a project's Composer tokens", JSON, Audited, "", in("auth.json"), ""},
	{"Maven's passwords", XML, secretFile, "", in("~/.m2/settings.xml"), ""},
	{"NuGet's passwords", XML, secretFile, "", in("~/.nuget/NuGet/NuGet.Config", "~/.config/NuGet/NuGet.Config"), ""},
	{"Gradle's passwords", Settings, secretFile, "", in("$GRADLE_USER_HOME/gradle.properties", "~/.gradle/gradle.properties"), ""},
	{"Bundler's passwords", YAML, secretFile, "", in("~/.bundle/config"), ""},
	{"RubyGems keys", YAML, secretFile, "", in("~/.gem/credentials", "~/.local/share/gem/credentials"), ""},
	{"Cargo's tokens", TOML, secretFile, "", in("$CARGO_HOME/credentials.toml", "~/.cargo/credentials.toml", "~/.cargo/credentials"), ""},
	{"PyPI tokens", Settings, secretFile, "", in("~/.pypirc"), ""},
	{"pip's settings", Settings, Audited, "", in("~/.config/pip/pip.conf", "~/.pip/pip.conf"), ""},
	{"Poetry's tokens", TOML, secretFile, "", in("~/.config/pypoetry/auth.toml"), ""},
	{"Nix's access tokens", Settings, Audited | Hidden, "", in("~/.config/nix/nix.conf"), ""},

	{"AWS credentials", Settings, secretFile, "", in("$AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"), ""},
	{"AWS settings", Settings, Audited, "", in("$AWS_CONFIG_FILE", "~/.aws/config"), ""},
	{"cached AWS credentials", JSON, secretFile, "", in("~/.aws/sso/cache/*.json", "~/.aws/cli/cache/*.json"), ""},
	{"Google Cloud credentials", JSON, secretFile, "", in("$GOOGLE_APPLICATION_CREDENTIALS", "$CLOUDSDK_CONFIG/application_default_credentials.json",
		"~/.config/gcloud/application_default_credentials.json", "~/.config/gcloud/legacy_credentials/*/adc.json"), ""},
	{"gcloud's logins", Opaque, Protected | Hidden, "", in("~/.config/gcloud/credentials.db", "~/.config/gcloud/access_tokens.db"), ""},
	{"Azure logins", JSON, secretFile, "", in("$AZURE_CONFIG_DIR/msal_token_cache.json", "~/.azure/msal_token_cache.json",
		"~/.azure/accessTokens.json", "~/.azure/service_principal_entries.json"), ""},
	{"Kubernetes credentials", YAML, secretFile, "", in("$KUBECONFIG", "~/.kube/config"), ""},
	{"a Vault token", Whole, secretFile, "", in("~/.vault-token"), ""},
	{"Terraform's tokens", JSON, secretFile, "", in("~/.terraform.d/credentials.tfrc.json"), ""},
	{"Doppler's tokens", YAML, secretFile, "", in("~/.doppler/.doppler.yaml"), ""},
	{"a Hugging Face token", Whole, secretFile, "", in("$HF_HOME/token", "~/.cache/huggingface/token"), ""},
	{"rclone's credentials", Settings, secretFile, "", in("~/.config/rclone/rclone.conf"), ""},
	{"an age key", Opaque, secretFile, "", in("$SOPS_AGE_KEY_FILE", "~/.config/sops/age/keys.txt"), ""},
	{"MySQL passwords", Settings, secretFile, "", in("~/.my.cnf"), ""},

	{"PostgreSQL passwords", Opaque, Protected | Hidden, "", in("$PGPASSFILE", "~/.pgpass"), ""},
	{"the system keyring", Opaque, Protected | Hidden, "", in("~/.local/share/keyrings/*"), ""},
	{"a GnuPG private key", Opaque, Protected | Hidden, "", in("~/.gnupg/private-keys-v1.d/*"), ""},
	{"a private key", Opaque, Protected, "", in("id_rsa", "id_ecdsa", "id_ed25519", "*.p12", "*.pfx", "privkey.pem", "*[._]key.pem", "*-key.pem", "key.pem"), "*pub*"},
	{"Terraform's state", Opaque, Protected, "", in("*.tfstate", "*.tfstate.backup"), ""},
	{"a container's secrets", Opaque, Protected, "", in("/run/secrets/*", "/var/run/secrets/*/serviceaccount/token", "/run/secrets/*/serviceaccount/token"), ""},
}
