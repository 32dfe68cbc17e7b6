package policy

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// Guard adjusts what the guard denies.
type Guard struct {
	Commands   []string         `toml:"commands"`  // leading words of more commands that print secrets
	Files      []string         `toml:"files"`     // globs for more secret files
	Variables  []string         `toml:"variables"` // globs for more secret variables
	Exceptions []GuardException `toml:"exceptions"`
}

// GuardException says that one command, file or variable holds no secret.
type GuardException struct {
	Command  string `toml:"command"`
	File     string `toml:"file"`
	Variable string `toml:"variable"`
	Reason   string `toml:"reason"`
	// Until is its last day, in UTC. Without one it does not end.
	Until toml.LocalDate `toml:"until"`
}

// Allowed returns the patterns of the exceptions that are in force.
func (g Guard) Allowed(now time.Time) (commands, files, variables []string) {
	for _, e := range g.Exceptions {
		switch {
		case e.Until != (toml.LocalDate{}) && (Exception{Until: e.Until}).Expired(now):
		case e.Command != "":
			commands = append(commands, e.Command)
		case e.File != "":
			files = append(files, e.File)
		default:
			variables = append(variables, e.Variable)
		}
	}
	return commands, files, variables
}

// check also drops the space around each pattern.
func (g *Guard) check() error {
	for _, list := range []struct {
		key      string
		patterns []string
	}{{"commands", g.Commands}, {"files", g.Files}, {"variables", g.Variables}} {
		for i := range list.patterns {
			if err := checkPattern(&list.patterns[i]); err != nil {
				return fmt.Errorf("guard.%s, entry %d: %w", list.key, i+1, err)
			}
		}
	}
	for i := range g.Exceptions {
		if err := g.Exceptions[i].check(); err != nil {
			return fmt.Errorf("guard.exceptions, entry %d: %w", i+1, err)
		}
	}
	return nil
}

func (e *GuardException) check() error {
	var named []*string
	for _, pattern := range []*string{&e.Command, &e.File, &e.Variable} {
		if *pattern != "" {
			named = append(named, pattern)
		}
	}
	if len(named) != 1 || strings.TrimSpace(e.Reason) == "" {
		return errors.New("an exception needs a reason, and one of command, file and variable")
	}
	return checkPattern(named[0])
}

func checkPattern(pattern *string) error {
	*pattern = strings.TrimSpace(*pattern)
	if _, err := path.Match(*pattern, ""); err != nil {
		return errors.New("not a valid glob")
	}
	if strings.Trim(*pattern, "*?/~ ") == "" {
		return errors.New("it is empty, or would match everything")
	}
	return nil
}
