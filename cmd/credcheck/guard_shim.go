package main

import (
	"cmp"
	"errors"
	"os/exec"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/credcheck/credcheck/internal/cli"
	"github.com/credcheck/credcheck/internal/guard"
)

func newGuardShim(p *cli.Process) *cobra.Command {
	return &cobra.Command{
		Use:   "shim PROGRAM [ARG]...",
		Short: "Run a secrets CLI, unless it would show an agent a secret",
		Long: `Become the next PROGRAM on PATH, unless it would show an agent a secret. The shims run this.

Exit: the program's, 126 denied, 127 not found.`,
		Example:            "  credcheck guard shim gh auth status",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, argv []string) error {
			path, env, err := guard.Shim(p.Env, cmp.Or(p.Dir, "/"), argv)
			if err == nil {
				err = syscall.Exec(path, append([]string{path}, argv[1:]...), env.Pairs())
			}
			if errors.Is(err, exec.ErrNotFound) {
				return cli.Exit(127, err)
			}
			return cli.Exit(126, err)
		},
	}
}
