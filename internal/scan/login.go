package scan

import (
	"bytes"
	"encoding/base64"
	"iter"
)

// findLogins finds the passwords that have no name: in curl's -u user:password,
// in mysql's and sshpass's -p, and in a header of HTTP's Basic scheme.
func (d *detector) findLogins() {
	text := d.text
	for _, flag := range []string{"-u ", "--user "} {
		for start, end := range d.arguments("curl", flag) {
			d.findPasswordIn(&rulePassword, start, end, ":")
		}
	}
	for _, c := range []struct{ program, flag string }{{"mysql", "-p"}, {"sshpass", "-p "}} {
		for start, end := range d.arguments(c.program, c.flag) {
			if value := text[start:end]; isURLPassword(value, false) && some(value, isLetter) {
				d.addPassword(&rulePassword, start, end)
			}
		}
	}
	for at := range occurrences(text, "Basic ") {
		start := at + len("Basic ")
		end := skip(text, start, inAddress)
		login, err := base64.StdEncoding.DecodeString(string(text[start:end]))
		if _, password, _ := bytes.Cut(login, []byte(":")); err == nil && all(login, isPrintable) && isURLPassword(password, false) {
			d.addPassword(&rulePassword, start, end)
		}
	}
}

// arguments yields the start and end of what follows flag, on a line that runs program.
func (d *detector) arguments(program, flag string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := range occurrences(d.text, flag) {
			if byteAt(d.text, at-1) != ' ' || !bytes.Contains(d.text[skipBack(d.text, at, inLine):at], []byte(program)) {
				continue
			}
			if start := skip(d.text, at+len(flag), isQuote); !yield(start, skip(d.text, start, inAddress)) {
				return
			}
		}
	}
}

func isPrintable(c byte) bool { return ' ' <= c && c <= '~' }
