package presence_test

import (
	"fmt"
	"net"
	"net/http"
	"testing"

	"github.com/credcheck/credcheck/internal/labtest"
)

// standIn puts a script in place of a paid service's CLI. It notes its
// arguments in ~/calls, and always says the canary on stderr.
func standIn(l *labtest.Laptop, name, script string) {
	l.Write("~/calls", "")
	l.Write("~/bin/"+name, "#!/bin/sh\nS="+canary+"\necho \"$*\" >>~/calls\necho $S >&2\n"+script)
	l.Set("PATH=" + l.Path("~/bin") + ":" + l.Env.Get("PATH"))
}

func TestInfisical(t *testing.T) {
	l := labtest.New(t)
	standIn(l, "infisical", `printf '[{"key":"A","value":"%s","comment":"%s"},{"key":"B","value":"","comment":"%s"}]' $S $S $S`)
	has(l, "A --from infisical", 0, "A: set")
	has(l, "B C --from infisical:prod/web/api", 1, "B: empty\nC: not set\n")
	labtest.Contains(t, l.Read("~/calls"), "export --format=json --silent\n", "--silent --env=prod --path=/web/api\n")

	standIn(l, "infisical", "echo 'To login, run [infisical login]' >&2; exit 1")
	has(l, "A --from infisical", 3, "not logged in")
}

func TestDoppler(t *testing.T) {
	l := labtest.New(t)
	standIn(l, "doppler", `printf '{"A":{},"B":{"computed":"%s","note":"%s"}}' $S $S`)
	has(l, "A B --from doppler:dev", 0, "A: set\nB: set\n")
	has(l, "C --from doppler:web/prd", 1, "C: not set")
	labtest.Contains(t, l.Read("~/calls"), "secrets --only-names --json --config=dev\n", "--json --project=web --config=prd\n")
}

func TestAWS(t *testing.T) {
	l := labtest.New(t)
	standIn(l, "aws", `current='"VersionIdsToStages":{"1":["AWSPREVIOUS"],"2":["AWSCURRENT"]}'
case $3 in
*=prod/db|*=arn:*) echo '{"Name":"x","Description":"'$S'","Tags":[{"Value":"'$S'"}],'$current'}' ;;
*=blank) echo '{"Name":"x"}' ;;
*=binned) echo '{"Name":"x","DeletedDate":"2026-01-01T00:00:00Z",'$current'}' ;;
*=missing) echo 'An error occurred (ResourceNotFoundException) when calling' >&2; exit 254 ;;
*) echo "An error occurred (AccessDeniedException) on $3" >&2; exit 254 ;;
esac`)
	has(l, "prod/db arn:aws:secretsmanager:eu-west-1:1:secret:x --from aws:eu-west-1", 0, "prod/db: set")
	labtest.Contains(t, l.Read("~/calls"), "secretsmanager describe-secret --secret-id=prod/db --output=json --region=eu-west-1\n")
	has(l, "prod/db ResourceNotFoundException --from aws", 3, "ResourceNotFoundException: could not tell (aws: access is denied)")
	has(l, "blank binned missing hidden --from aws", 1,
		"blank: empty", "binned: not set (it is scheduled for deletion)", "missing: not set\n", "hidden: could not tell")
}

func TestAFailingCLIIsUnknownAndSilent(t *testing.T) {
	for name, from := range map[string]string{"infisical": "infisical", "doppler": "doppler", "bao": "bao:kv/x", "aws": "aws", "gh": "github"} {
		t.Run(name, func(t *testing.T) {
			l := labtest.New(t)
			for script, want := range map[string]string{
				"echo $S; exit 1":         "exit status 1; its message is withheld",
				"":                        "not the JSON",
				"echo null":               "not the JSON",
				"echo A=$S":               "not the JSON",
				`echo "[{\"$S\": \"$S"`:   "not the JSON",
				`echo "[{\"$S\": true}]"`: "not the JSON",
				"yes $S":                  "printed over 16 MiB",
			} {
				standIn(l, name, script)
				has(l, "A --from "+from, 3, "A: could not tell", want, "credcheck: hint: ")
			}
			standIn(l, name, "sleep 600")
			has(l, "A --timeout 50ms --from "+from, 3, "no answer within 50ms")
		})
	}
}

func TestMissingCLI(t *testing.T) {
	l := labtest.New(t)
	program, err := l.Env.LookPath("credcheck")
	labtest.Must(t, err)
	l.Write("doppler", "#!/bin/sh\necho '{\"A\":{}}'")
	l.Set("PATH=.")
	labtest.Contains(t, l.Run(program, "has", "A", "--from", "doppler").All(), "could not tell (doppler is not on PATH)")
}

func TestGitHubThroughRealGH(t *testing.T) {
	labtest.Need(t, "gh", "git")
	l := labtest.New(t)
	mux := http.NewServeMux()
	for path, name := range map[string]string{
		"/repos/acme/web/actions/secrets":           "DEPLOY_KEY",
		"/repos/acme/web/environments/prod/secrets": "PROD_KEY",
		"/orgs/acme/actions/secrets":                "ORG_KEY",
	} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			onPage := name
			if r.URL.Query().Get("page") == "" {
				onPage = "FIRST"
				w.Header().Set("Link", `<https://api.github.com`+path+`?page=2>; rel="next"`)
			}
			fmt.Fprintf(w, `{"total_count":2,"secrets":[{"name":%q}]}`, onPage)
		})
	}
	listener, err := net.Listen("unix", l.Root+"/github.sock")
	labtest.Must(t, err)
	server := &http.Server{Handler: mux}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	l.Write("~/.config/gh/config.yml", "version: \"1\"\nhttp_unix_socket: "+listener.Addr().String()+"\n")
	l.Set("GH_TELEMETRY=false", "GH_NO_UPDATE_NOTIFIER=1", "CLICOLOR_FORCE=1")

	has(l, "DEPLOY_KEY --from github:acme/web", 3, "not logged in")
	l.Set("GH_TOKEN=" + canary)
	has(l, "DEPLOY_KEY --from github", 3, "not a checkout")
	l.OK("git", "init", "-q")
	l.OK("git", "remote", "add", "origin", "https://github.com/acme/web")
	has(l, "FIRST deploy_key --from github", 0, "deploy_key: set")
	has(l, "ORG_KEY --from github:acme/web", 1, "not among the repository's own secrets")
	has(l, "ORG_KEY --from github:acme", 0)
	has(l, "PROD_KEY --from github:acme/web/prod", 0)
	has(l, "DEPLOY_KEY --from github:acme/other", 3, "no such place, or this token may not")
}
