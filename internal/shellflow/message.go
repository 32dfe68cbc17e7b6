package shellflow

import (
	"strings"

	"github.com/credcheck/credcheck/internal/catalog"
	"github.com/credcheck/credcheck/internal/plain"
)

// showable cleans a message that names a path or variable from the command.
func showable(message string) string {
	var b strings.Builder
	from := 0
	for _, m := range catalog.Find([]byte(message)) {
		b.WriteString(message[from:m.Start] + "[redacted]")
		from = m.End
	}
	const longest = 600
	clean := plain.Line(withoutRandomRuns(replaceMarks(b.String()+message[from:], "...")))
	if len(clean) > longest {
		return strings.ToValidUTF8(clean[:longest/2]+"..."+clean[len(clean)-longest/2:], "")
	}
	return clean
}

// withoutRandomRuns hides what may be a secret of no known format.
func withoutRandomRuns(message string) string {
	var b strings.Builder
	for message != "" {
		rest := strings.TrimLeftFunc(message, func(r rune) bool { return isNameChar(r) && r != '_' })
		switch run := message[:len(message)-len(rest)]; {
		case run == "":
			b.WriteByte(message[0])
			rest = message[1:]
		case len(run) >= 28, len(run) >= 16 && strings.ContainsAny(run, "0123456789"):
			b.WriteString("[redacted]")
		default:
			b.WriteString(run)
		}
		message = rest
	}
	return b.String()
}
