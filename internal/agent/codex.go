package agent

import "github.com/credcheck/credcheck/internal/environ"

var codex = Client{
	Name:           "codex",
	Title:          "Codex",
	home:           func(env environ.Env) string { return folder(env, "CODEX_HOME", "~/.codex") },
	transcripts:    []string{"sessions", "archived_sessions"},
	rereadsStartup: func(environ.Env) bool { return true }, // it runs a login shell
	hooksFile:      "hooks.json",
}
