package shellflow

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/credcheck/credcheck/internal/catalog"
)

// Command judges a shell command whose output goes to the transcript.
func (a Analyser) Command(source string) (denial *Denial) {
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		return &Denial{Unreadable, "the command is not valid shell", "correct its syntax"}
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && denial == nil {
			var argv []string
			for _, word := range call.Args {
				argv = append(argv, word.Lit())
			}
			denial = a.Argv(argv)
		}
	}
	return denial
}

// Argv judges one program's run whose output goes to the transcript.
func (a Analyser) Argv(argv []string) *Denial {
	if p, ok := catalog.PrintsSecret(argv); ok && p.File == "" {
		return &Denial{SecretCommand, "`" + p.Form + "` prints a secret", p.Safe}
	}
	if len(argv) == 2 && argv[0] == "cat" {
		return a.Read(argv[1])
	}
	return nil
}

// Read judges showing a file's content. A relative path is under Dir.
func (a Analyser) Read(path string) *Denial {
	if filepath.Base(path) == ".env" {
		return &Denial{SecretFile, ".env holds secrets", "credcheck has NAME --from .env"}
	}
	return nil
}

// Search judges a search of files' content.
func (a Analyser) Search(s Search) *Denial { return a.Read(s.Path) }

// Write judges making, changing or deleting a file.
func (a Analyser) Write(path string) *Denial {
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.Dir, path)
	}
	for _, protected := range a.Protected {
		if strings.HasPrefix(path+"/", protected+"/") {
			return &Denial{Disarm, "this changes a file of the guard", "ask the person to make this change"}
		}
	}
	return nil
}
