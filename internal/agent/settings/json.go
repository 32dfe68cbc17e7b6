package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

type jsonSyntax struct{}

// maxDepth keeps hujson's recursion off the end of the stack.
const maxDepth = 1000

func parseJSON(text []byte) (hujson.Value, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}" + lineEnd(text))
	}
	if tooDeep(text) {
		return hujson.Value{}, fmt.Errorf("nested more than %d deep", maxDepth)
	}
	// hujson wants a line end after a last comment.
	root, err := hujson.Parse(append(slices.Clone(text), '\n'))
	if err != nil {
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
		return root, fmt.Errorf("line %d, column %d: not valid JSON", line, column)
	}
	root.AfterExtra = root.AfterExtra[:len(root.AfterExtra)-1]
	return root, nil
}

func tooDeep(text []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= maxDepth; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"' || c == '\n':
			quoted = c == '"' && !quoted
		case !quoted && (c == '[' || c == '{'):
			depth++
		case !quoted && (c == ']' || c == '}'):
			depth--
		}
	}
	return depth > maxDepth
}

func (jsonSyntax) decode(text []byte) (map[string]any, error) {
	var data map[string]any
	if json.Unmarshal(text, &data) == nil && data != nil {
		return data, nil
	}
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	root.Standardize()
	if json.Unmarshal(root.Pack(), &data) != nil || data == nil {
		return nil, errors.New("not a JSON object")
	}
	return data, nil
}

// Extensions reports what a JSON file has that strict JSON does not.
func (f *File) Extensions() (comments, trailingCommas bool) {
	if f.syntax != JSON || json.Valid(f.text) {
		return false, false
	}
	root, _ := parseJSON(f.text)
	for v := range root.All() {
		extra := slices.Concat(v.BeforeExtra, v.AfterExtra)
		if c, ok := containerOf(v); ok {
			extra = append(extra, *c.closing...)
			trailingCommas = trailingCommas || c.trailingComma()
		}
		comments = comments || len(bytes.TrimSpace(extra)) > 0
	}
	return comments, trailingCommas
}

func (jsonSyntax) set(text []byte, path []string, value json.RawMessage) ([]byte, error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	at, style := &root, styleOf(&root, lineEnd(text))
	for depth, key := range path {
		c, ok := containerOf(at)
		switch {
		case !ok && at.Value.Kind() == 'n':
			return replace(&root, at, style, nest(path[depth:], value))
		case !ok:
			return nil, errors.New("not a container")
		}
		style = style.inside(c)
		i := c.find(key)
		if i < 0 {
			return replace(&root, c.add(key, style), style, nest(path[depth+1:], value))
		}
		at = c.value(i)
	}
	return replace(&root, at, style, value)
}

func replace(root, at *hujson.Value, s style, value json.RawMessage) ([]byte, error) {
	parsed, err := hujson.Parse(s.format(value))
	if err != nil {
		return nil, err
	}
	at.Value = parsed.Value
	return root.Pack(), nil
}

func nest(path []string, value json.RawMessage) json.RawMessage {
	for _, key := range slices.Backward(path) {
		value = fmt.Appendf(nil, "{%s:%s}", []byte(hujson.String(key)), value)
	}
	return value
}

func (jsonSyntax) remove(text []byte, path []string) ([]byte, error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	c, _ := containerOf(&root)
	for _, key := range path[:len(path)-1] {
		c, _ = containerOf(c.value(c.find(key)))
	}
	c.remove(c.find(path[len(path)-1]))
	return root.Pack(), nil
}

// style is how the file lays out a value at some depth.
type style struct {
	lineEnd, step  string
	indent, parent string
	inline         bool
}

func styleOf(root *hujson.Value, lineEnd string) style {
	s := style{lineEnd: lineEnd, step: "  "}
	if c, _ := containerOf(root); c.len() > 0 {
		if _, indent, ok := splitIndent(*c.before(0)); ok && indent != "" {
			s.step = indent
		}
	}
	return s
}

// inside is the style of a container's items: that of its last, if it has any.
func (s style) inside(c container) style {
	s.parent, s.indent = s.indent, s.indent+s.step
	if n := c.len(); n > 0 {
		_, indent, ok := splitIndent(*c.before(n - 1))
		if s.inline = !ok; ok {
			s.indent = indent
		}
	}
	return s
}

func (s style) format(value json.RawMessage) []byte {
	var b bytes.Buffer
	if s.inline {
		_ = json.Compact(&b, value) // bad JSON leaves nothing, which the caller refuses
	} else {
		_ = json.Indent(&b, value, s.indent, s.step)
	}
	return bytes.ReplaceAll(b.Bytes(), []byte("\n"), []byte(s.lineEnd))
}

// splitIndent splits space and comments into a last line end with its indent,
// and what comes before. ok is false if they do not end so.
func splitIndent(extra hujson.Extra) (head, indent string, ok bool) {
	trimmed := strings.TrimRight(string(extra), " \t")
	head, ok = strings.CutSuffix(trimmed, "\n")
	if !ok {
		return string(extra), "", false
	}
	return strings.TrimSuffix(head, "\r"), string(extra[len(trimmed):]), true
}

// index is an array's key as a number, or -1 if it is not below n.
func index(key string, n int) int {
	if i, err := strconv.Atoi(key); err == nil && i < n {
		return i
	}
	return -1
}
