package render

import "strings"

// foldCommands continues each command that is wider than columns on further
// lines, as the shell allows. It leaves comments, and quoted words, whole.
func foldCommands(script string, columns int) string {
	const continued, indent = ` \`, "  "
	var lines []string
	for line := range strings.SplitSeq(script, "\n") {
		for len(line) > columns && !strings.HasPrefix(line, "#") {
			cut := lastGap(line, columns-len(continued))
			if cut < 0 {
				break
			}
			lines, line = append(lines, line[:cut]+continued), indent+line[cut+1:]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// lastGap returns the offset of the last space between two words that is within
// limit, else of the first past it, else -1. A command quotes as plain.Shell does.
func lastGap(command string, limit int) int {
	gap, quoted := -1, false
	word := len(command) - len(strings.TrimLeft(command, " "))
	for i := word; i < len(command) && (i <= limit || gap < 0); i++ {
		switch c := command[i]; {
		case c == '\'':
			quoted = !quoted
		case quoted:
		case c == '\\':
			i++
		case c == ' ':
			if command[word] != '-' { // an option stays with its value
				gap = i
			}
			word = i + 1
		}
	}
	return gap
}
