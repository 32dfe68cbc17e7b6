//go:build manual

package cli

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// Built with this tag, a program writes its man pages into the folder that its
// argument names. The generator is kept out of the real build, whose start it
// would slow.
func init() {
	execute = func(root *cobra.Command) (*cobra.Command, error) {
		root.DisableAutoGenTag = true
		return root, doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "credcheck", Manual: "credcheck manual"}, os.Args[1])
	}
}
