// Command tokenbroker is described in the README.
package main

import (
	"github.com/spf13/cobra"

	"github.com/credcheck/credcheck/internal/cli"
)

// commands is filled by each command's file.
var commands []func(*cli.Process) *cobra.Command

func main() { cli.Main("tokenbroker", 125, newRoot) }

func newRoot(p *cli.Process) *cobra.Command {
	root := &cobra.Command{Use: "tokenbroker"}
	root.PersistentPreRun = sweepFirst(p)
	for _, build := range commands {
		root.AddCommand(build(p))
	}
	return root
}
