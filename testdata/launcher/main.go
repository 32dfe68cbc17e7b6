// Command launcher is built as a module of its own, against the three public
// packages. It must keep compiling, unchanged, against every later release.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/credcheck/credcheck/broker"
	"github.com/credcheck/credcheck/gitconfig"
	"github.com/credcheck/credcheck/inspect"
)

func main() {
	ctx, env, dir := context.Background(), os.Environ(), must(os.Getwd())
	report := must(inspect.Audit(ctx, inspect.Machine{Env: env, Dir: dir}, inspect.Options{}))
	fmt.Println("audit:", report.Verdict)

	git := must(gitconfig.Load(ctx, env, dir))
	remote, private := git.Remotes()[0], must(os.MkdirTemp("", "launcher"))
	key := must(broker.ParseKey(must(os.ReadFile(os.Args[2]))))
	b := broker.Broker{
		Issuer: must(broker.NewApp(broker.AppConfig{ID: os.Args[1], Key: key, HTTP: http.DefaultClient})),
		Ledger: broker.LedgerFile(filepath.Join(private, "ledger.jsonl")),
		HTTP:   http.DefaultClient,
	}
	token := must(b.Mint(ctx, broker.Request{
		Repository: must(broker.ParseRepository(remote.Host, remote.Repository)),
		Required:   broker.Permissions{"contents": broker.Read},
	}))
	fmt.Println("token:", token.Repository, token.Permissions)

	tokenFile, gitDir := filepath.Join(private, "token"), filepath.Join(private, "git")
	check(os.WriteFile(tokenFile, []byte(token.Reveal()+"\n"), 0o600))
	check(git.Write(gitconfig.Session{Dir: gitDir, Host: remote.Host, TokenFiles: map[string]string{remote.Repository: tokenFile}}))
	fetch := exec.Command("git", "fetch")
	fetch.Env, fetch.Stderr = gitconfig.Environ(env, gitDir), os.Stderr
	check(fetch.Run())
	check(b.Revoke(ctx, token, broker.Origin{}))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
