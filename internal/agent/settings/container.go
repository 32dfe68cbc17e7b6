package settings

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
)

// container is a JSON object or array, with its space and comments.
type container struct {
	object  *hujson.Object
	array   *hujson.Array
	closing *hujson.Extra // what stands before the closing bracket
}

func containerOf(v *hujson.Value) (container, bool) {
	switch c := v.Value.(type) {
	case *hujson.Object:
		return container{object: c, closing: &c.AfterExtra}, true
	case *hujson.Array:
		return container{array: c, closing: &c.AfterExtra}, true
	}
	return container{}, false
}

func (c container) len() int {
	if c.object != nil {
		return len(c.object.Members)
	}
	return len(c.array.Elements)
}

func (c container) value(i int) *hujson.Value {
	if c.object != nil {
		return &c.object.Members[i].Value
	}
	return &c.array.Elements[i]
}

// before is what stands before an item, or before the bracket if i is past the last.
func (c container) before(i int) *hujson.Extra {
	switch {
	case i == c.len():
		return c.closing
	case c.object != nil:
		return &c.object.Members[i].Name.BeforeExtra
	}
	return &c.array.Elements[i].BeforeExtra
}

// find gives the last of keys that repeat, as decoders do, or -1.
func (c container) find(key string) int {
	if c.object == nil {
		return index(key, c.len())
	}
	for i, member := range slices.Backward(c.object.Members) {
		if member.Name.Value.(hujson.Literal).String() == key {
			return i
		}
	}
	return -1
}

func (c container) trailingComma() bool {
	return c.len() > 0 && c.value(c.len()-1).AfterExtra != nil
}

// add appends an item whose value the caller must set. A comment after the last
// item stays with that item.
func (c container) add(key string, s style) *hujson.Value {
	n, comma := c.len(), c.trailingComma()
	if c.object != nil {
		c.object.Members = append(c.object.Members, hujson.ObjectMember{
			Name: hujson.Value{Value: hujson.String(key)}, Value: hujson.Value{BeforeExtra: hujson.Extra(" ")},
		})
	} else {
		c.array.Elements = append(c.array.Elements, hujson.Value{})
	}
	if comma {
		c.value(n).AfterExtra = hujson.Extra{}
	}
	if s.inline {
		return c.value(n)
	}
	head, _, ok := splitIndent(*c.closing)
	switch {
	case ok:
		*c.closing = (*c.closing)[len(head):]
	case n == 0:
		*c.closing = hujson.Extra(s.lineEnd + s.parent)
	default:
		head = ""
	}
	*c.before(n) = hujson.Extra(head + s.lineEnd + s.indent)
	return c.value(n)
}

// remove undoes add, and keeps the comments before the item.
func (c container) remove(i int) {
	comma := c.trailingComma()
	head, indent, ownLine := splitIndent(*c.before(i))
	if c.object != nil {
		c.object.Members = slices.Delete(c.object.Members, i, i+1)
	} else {
		c.array.Elements = slices.Delete(c.array.Elements, i, i+1)
	}
	next := c.before(i)
	switch {
	case c.len() == 0 && head == "" && len(bytes.TrimSpace(*next)) == 0:
		*next = nil
	case ownLine && head != "" && !bytes.HasPrefix(*next, []byte("\n")) && !bytes.HasPrefix(*next, []byte("\r\n")):
		*next = slices.Concat([]byte(head+"\n"+indent), *next) // a line comment must still end
	default:
		*next = slices.Concat([]byte(head), *next)
	}
	if i == 0 || i < c.len() {
		return
	}
	if last := c.value(i - 1); comma { // to hujson, a last AfterExtra that is not nil is a comma
		last.AfterExtra = append(hujson.Extra{}, last.AfterExtra...)
	} else {
		*c.closing, last.AfterExtra = slices.Concat(last.AfterExtra, *c.closing), nil
	}
}
