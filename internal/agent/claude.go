package agent

import "github.com/credcheck/credcheck/internal/environ"

var claude = Client{
	Name:        "claude",
	Title:       "Claude Code",
	home:        func(env environ.Env) string { return folder(env, "CLAUDE_CONFIG_DIR", "~/.claude") },
	transcripts: []string{"projects"},
	// bash reads ~/.bashrc when it takes itself for a top-level remote shell.
	rereadsStartup: func(env environ.Env) bool { return env.Get("SHLVL") == "" || env.Get("SHLVL") == "0" },
	hooksFile:      "settings.json",
}
