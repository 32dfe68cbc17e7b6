package scan

import "bytes"

// frontMatterLength measures the YAML block that opens text, or is 0. The block
// must be closed, and begin with a field: two rules around prose are not one.
func frontMatterLength(text []byte) int {
	at := skip(text, len("---"), isBlank)
	if !hasAt(text, 0, "---") || inLine(byteAt(text, at)) {
		return 0
	}
	text = text[:min(len(text), margin)]
	for hasField := false; at < len(text); at++ {
		line := text[at:]
		if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
			line = line[:end]
		}
		at += len(line)
		switch line = bytes.TrimRight(line, " \t"); {
		case len(line) == 0, line[0] == '#':
		case string(line) == "---", string(line) == "...":
			return at
		case !hasField && byteAt(line, skip(line, 0, func(c byte) bool { return isNamePart(c) || isQuote(c) })) != ':':
			return 0
		default:
			hasField = true
		}
	}
	return 0
}
