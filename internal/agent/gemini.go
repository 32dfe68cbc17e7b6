package agent

import (
	"path/filepath"

	"github.com/credcheck/credcheck/internal/environ"
)

var gemini = Client{
	Name:           "gemini",
	Title:          "Gemini CLI",
	home:           func(env environ.Env) string { return filepath.Join(folder(env, "GEMINI_CLI_HOME", "~"), ".gemini") },
	transcripts:    []string{"tmp"},
	rereadsStartup: func(environ.Env) bool { return false },
	loadsDotEnv:    true,
	hooksFile:      "settings.json",
}
