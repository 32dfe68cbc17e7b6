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

func main() { cli.Main("credcheck", 2, newRoot) }

func newRoot(p *cli.Process) *cobra.Command {
	if len(os.Args) > 1 && os.Args[1] == "hook" { // it runs at every tool call, and needs no other command
		root := &cobra.Command{Use: "credcheck"}
		root.AddCommand(newHookCommand(p))
		return root
	}
	root := newAuditCommand(p)
	for _, build := range commands {
		root.AddCommand(build(p))
	}
	return root
}
