package acl

import "strings"

func matchAny(patterns []string, values ...string) bool {
	for _, pattern := range patterns {
		for _, value := range values {
			if match(pattern, value) {
				return true
			}
		}
	}
	return false
}

// match compares the whole value. A * stands for any run of characters, slashes
// included, as a branch in a claim needs; all else stands for itself.
func match(pattern, value string) bool {
	head, rest, wild := strings.Cut(pattern, "*")
	value, ok := strings.CutPrefix(value, head)
	if !ok || !wild {
		return ok && value == ""
	}
	for {
		var part string
		if part, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(value, part)
		}
		if _, value, ok = strings.Cut(value, part); !ok {
			return false
		}
	}
}
