package catalog

import "strings"

// Holds reports whether text has a credential of any format in it.
func Holds(text string) bool { return len(Find([]byte(text))) > 0 }

// Redact returns text with "[redacted]" in place of each credential.
func Redact(text string) string {
	var b strings.Builder
	end := 0
	for _, m := range Find([]byte(text)) {
		b.WriteString(text[end:m.Start] + "[redacted]")
		end = m.End
	}
	return b.String() + text[end:]
}
