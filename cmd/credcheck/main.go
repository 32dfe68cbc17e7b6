// Command credcheck shows what a coding agent would inherit, and keeps secrets out
// of what it reads and writes.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/credcheck/credcheck/internal/cli"
)

// commands is filled by each command's file.
var commands []func(*cli.Process) *cobra.Command

// failure is the status of an error that carries none.
const failure = 2

func main() {
	if client := installedHook(os.Args[1:]); client != nil {
		p := cli.NewProcess("credcheck")
		p.Exit(answerHook(p, client, ""), failure)
	}
	cli.Main("credcheck", failure, newRoot)
}

func newRoot(p *cli.Process) *cobra.Command {
	root := newAuditCommand(p)
	for _, build := range commands {
		root.AddCommand(build(p))
	}
	return root
}
