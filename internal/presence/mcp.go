package presence

import (
	"context"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/credcheck/credcheck/internal/hint"
	"github.com/credcheck/credcheck/internal/version"
)

const maxMessage = 1 << 20

type question struct {
	Names []string `json:"names" jsonschema:"names of secrets, such as DATABASE_URL; never a value"`
	From  string   `json:"from,omitempty" jsonschema:"the source; env if left out"`
}

// ServeMCP offers Check as the tool has_secret until in ends.
func (c Checker) ServeMCP(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "credcheck", Version: version.String()}, nil)
	mcp.AddTool(server, &mcp.Tool{
		Name:  "has_secret",
		Title: "Is this secret set?",
		Description: "Tells whether secrets are set, without showing their values. Use it instead of printing a variable, " +
			"a .env file or a secrets manager's contents. The state unknown means that the source could not be asked; " +
			"it does not mean no. The source env is this server's environment, which may be narrower than the shell's. " +
			"Sources:\n" + Sources(),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, c.hasSecret)
	return server.Run(ctx, &mcp.IOTransport{Reader: in, Writer: out, MaxLineLength: maxMessage})
}

func (c Checker) hasSecret(ctx context.Context, _ *mcp.CallToolRequest, q question) (*mcp.CallToolResult, Report, error) {
	report, err := c.Check(ctx, q.From, q.Names)
	if next := hint.Of(err); next != "" {
		err = fmt.Errorf("%w; %s", err, next)
	}
	return nil, report, err
}
