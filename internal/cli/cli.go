// Package cli is what the two programs share: the process as a value, one
// voice for errors, and one place that picks the exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/credcheck/credcheck/internal/environ"
	"github.com/credcheck/credcheck/internal/hint"
	"github.com/credcheck/credcheck/internal/plain"
	"github.com/credcheck/credcheck/internal/version"
)

// Process is the outside world as a command sees it.
type Process struct {
	Name           string
	Env            environ.Env
	Dir            string // the current folder; "" if it is gone
	Stdin          *os.File
	Stdout, Stderr *os.File
}

// execute is replaced in the build that writes man pages.
var execute = (*cobra.Command).ExecuteContext

// Main runs the command tree that build returns, and exits. An error that
// carries no status of its own, bad usage included, exits with failure.
func Main(name string, failure int, build func(*Process) *cobra.Command) {
	dir, _ := os.Getwd()
	p := &Process{name, environ.New(os.Environ()), dir, os.Stdin, os.Stdout, os.Stderr}
	root := build(p)
	root.Version = version.String()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return hint.Wrap(err, "see '%s --help'", cmd.CommandPath())
	})
	os.Exit(p.finish(execute(root, context.Background()), failure))
}

func (p *Process) finish(err error, failure int) int {
	if err == nil {
		return 0
	}
	status := exit{failure, err}
	errors.As(err, &status)
	if status.err != nil {
		p.Say("error", err.Error())
		p.Say("hint", hint.Of(err))
	}
	return status.code
}

// Say writes "NAME: LEVEL: text" on stderr. Further lines of text are indented.
func (p *Process) Say(level, text string) {
	if text == "" {
		return
	}
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = plain.Line(strings.ReplaceAll(line, "\t", "  "))
	}
	fmt.Fprintf(p.Stderr, "%s: %s: %s\n", p.Name, level, strings.Join(lines, "\n  "))
}

// Warn reports an error, with its next step, that does not end the command.
func (p *Process) Warn(err error) {
	p.Say("warning", err.Error())
	p.Say("hint", hint.Of(err))
}

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

type exit struct {
	code int
	err  error
}

func (e exit) Unwrap() error { return e.err }

func (e exit) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit status %d", e.code)
	}
	return e.err.Error()
}

// Exit makes the program end with code. With a nil err it ends in silence.
func Exit(code int, err error) error { return exit{code, err} }
