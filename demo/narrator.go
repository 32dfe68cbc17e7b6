package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/credcheck/credcheck/internal/render"
)

// narrator tells the story. After a check fails it keeps that error and says no more.
type narrator struct {
	w        io.Writer
	t        *render.Terminal
	colour   bool
	chapters int
	checks   int
	err      error
}

func newNarrator(w io.Writer, colour bool) *narrator {
	return &narrator{w: w, t: render.NewTerminal(w, colour), colour: colour}
}

func (n *narrator) chapter(title string) {
	n.chapters++
	heading := fmt.Sprintf("%d. %s ", n.chapters, title)
	n.t.Line()
	n.t.Line(n.t.Paint(render.Faint, "── "), n.t.Paint(render.Strong, heading), n.t.Paint(render.Faint, strings.Repeat("─", 77-len(heading))))
}

func (n *narrator) say(text string) {
	if n.err == nil {
		n.t.Wrap("", render.Normal, text)
	}
}

func (n *narrator) typed(prompt, command string) {
	if n.err == nil {
		n.t.Line()
		n.t.Line(n.t.Paint(render.Faint, prompt+"$ "), n.t.Paint(render.Command, command))
	}
}

// printed passes a program's output on as it is.
func (n *narrator) printed(output string) {
	if output = strings.TrimRight(output, "\r\n"); output != "" {
		fmt.Fprintln(n.w, output)
	}
	if strings.Contains(output, "\n") {
		n.t.Line()
	}
}

// check shows a claim that holds, or ends the story.
func (n *narrator) check(holds bool, claim string) {
	switch {
	case n.err != nil:
	case holds:
		n.checks++
		n.t.Wrap(n.t.Paint(render.Good, "✓ "), render.Good, claim)
	default:
		n.t.Wrap(n.t.Paint(render.Bad, "✗ "), render.Bad, claim)
		n.err = fmt.Errorf("this did not hold: %s", claim)
	}
}

// ok keeps the first error, and reports whether the story goes on.
func (n *narrator) ok(err error) bool {
	if n.err == nil {
		n.err = err
	}
	return n.err == nil
}
