package main

import (
	"github.com/spf13/cobra"

	"github.com/credcheck/credcheck/internal/cli"
)

func newMCPCommand(p *cli.Process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer 'credcheck has' to an agent as an MCP server",
		Long: `Serve the Model Context Protocol on stdin and stdout. The one tool, has_secret,
answers as 'credcheck has' does. An agent client starts this command itself.`,
		Example: `  claude mcp add --scope user credcheck -- credcheck mcp
  codex mcp add credcheck -- credcheck mcp
  gemini mcp add --scope user credcheck credcheck mcp`,
		Args: cobra.NoArgs,
	}
	checker := checkerFlags(cmd, p)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return checker().ServeMCP(cmd.Context(), p.Stdin, p.Stdout)
	}
	return cmd
}
