package catalog

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strings"
)

// accepts judges a body that has the format's shape, given the text before it.
func (f *Format) accepts(before, body []byte) bool {
	return (f.labels == "" || endsInLabel(before, f.labels)) && !isCrossedOut(body) && (f.confirm == nil || f.confirm(body))
}

// isCrossedOut recognises the xxxx that manuals print in place of a value.
func isCrossedOut(body []byte) bool { return len(bytes.Trim(body, "xX_-.")) == 0 }

// endsInLabel reports whether text ends in one of labels and a separator, however
// the name is spelt: aws_secret_access_key = , "SecretAccessKey": ".
func endsInLabel(text []byte, labels string) bool {
	const reach = 128
	text = text[max(0, len(text)-reach):]
	name := bytes.TrimRight(text, " \t\"'`\\=:>,(]")
	if len(name) == len(text) {
		return false
	}
	squashed := make([]byte, 0, reach)
	for _, c := range name {
		if isAlnum(c) {
			squashed = append(squashed, c|0x20)
		}
	}
	for label := range strings.FieldsSeq(labels) {
		if bytes.HasSuffix(squashed, []byte(label)) {
			return true
		}
	}
	return false
}

// unlikeWords keeps a weak prefix from claiming a name such as sk_test_something:
// random text has digits, or changes case often.
func unlikeWords(body []byte) bool {
	changes := 0
	for i, c := range body {
		if isDigit(c) {
			return true
		}
		if i > 0 && c-'A' < 26 && body[i-1]-'a' < 26 {
			changes++
		}
	}
	return changes*7 > len(body) || changes > 0 && len(body) < 16
}

// hasDigit keeps a one-letter prefix from claiming a name such as Messages.Errors.NotFound.
func hasDigit(body []byte) bool { return bytes.ContainsAny(body, digits) }

// notAWSExample passes over the keys in AWS's manuals.
func notAWSExample(body []byte) bool {
	return !bytes.HasSuffix(body, []byte("EXAMPLE")) && !bytes.HasSuffix(body, []byte("EXAMPLEKEY"))
}

// hasJWTHeader decodes the first part, whose opening "eyJ" is not in body.
func hasJWTHeader(body []byte) bool {
	encoded := "eyJ" + string(body[:bytes.IndexAny(body, ".=")])
	header, err := base64.RawURLEncoding.DecodeString(encoded)
	return err == nil && json.Valid(header)
}
