package discover

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/credcheck/credcheck/internal/sessiondir"
)

const sessionAdvice = "# This token belongs to a session: 'tokenbroker sessions' lists them, and 'tokenbroker revoke' ends one."

// findSessionTokens reads the token files themselves, and not the record of what
// they should hold: git's helper hands out whatever is there.
func (s *search) findSessionTokens() {
	own := sessiondir.Named(s.Env)
	if own != "" {
		s.findInSession(own, true)
	}
	for _, root := range sessiondir.Roots(s.Env) {
		for _, dir := range glob(root, "*") {
			if dir != own && !s.InheritedOnly {
				s.findInSession(dir, false)
			}
		}
	}
}

func (s *search) findInSession(dir string, inherited bool) {
	var host string
	if record, _ := sessiondir.Open(s.Env.With(sessiondir.Variable + "=" + dir)); record != nil {
		host = record.Host
	}
	for _, path := range glob(dir, sessiondir.TokenFile("*/*")) {
		repository := filepath.Base(filepath.Dir(path)) + "/" + filepath.Base(path)
		from := Source{Kind: "session", Where: s.Env.Tilde(path), Detail: repository, Inherited: inherited, Host: host, Remove: sessionAdvice}
		s.add(from, inSecret(strings.TrimSpace(string(s.read(path, maxFile, inherited))))...)
	}
}

// glob matches a pattern below dir, whose own name is taken as it is.
func glob(dir, pattern string) []string {
	if _, err := os.Stat(dir); err != nil {
		return nil
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(dir)
	paths, _ := filepath.Glob(literal + "/" + pattern)
	return paths
}
