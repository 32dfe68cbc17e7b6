package scan

import "bytes"

// secretStems start the words of a name that may hold a secret.
const secretStems = "pass pwd _pw secret token key identified"

const longestNameEnd = 32 // from its stem on

func isNamePart(c byte) bool { return isIdent(c) || c == '-' || c == '.' }

// binding is how firmly the text gives a value to a name.
type binding int

const (
	unbound  binding = iota
	paired           // "password", "x", which may also be two items of a list
	beside           // password is x, --password x, setPassword("x"), password == "x"
	assigned         // password = x, password: x
	tight            // password=x, <password>x</password>
)

// assignment is a name and the value that follows it.
type assignment struct {
	name, value []byte
	binding     binding
	start       int // of the value
	quoted      bool
	wholeLine   bool // as in a settings file
}

// isLiteral reports whether the value cannot be a program's variable.
func (a *assignment) isLiteral() bool {
	return a.binding >= assigned && (a.quoted || a.binding == tight || a.wholeLine)
}

// findAssignment looks at the name around a stem, and at what it is given.
func (d *detector) findAssignment(stem int) {
	text := d.text
	end := skip(text[:min(len(text), stem+longestNameEnd+1)], stem, isIdent)
	if stem < d.valueEnd || end-stem > longestNameEnd {
		return
	}
	at, b := readOperator(text, end)
	if b == unbound || b == beside && text[stem]|0x20 == 'k' && byteAt(text, at) != '"' {
		return
	}
	start := skipBack(text, stem, isNamePart)
	a := assignment{name: text[start:end], binding: b}
	if !a.readValue(text, at) {
		return
	}
	a.wholeLine = isWholeLine(text, start, a.start+len(a.value), at > end && text[end] == ':')
	switch {
	case isPasswordName(a.name) || hasAt(text, stem, "identified by"),
		listed(" pass ", a.name) && a.isLiteral() && looksChosen(a.value): // also a compiler's pass, and a test's
		if a.holdsPassword(byteAt(text, start-1)) {
			d.addNamed(byPasswordName, &rulePassword, &a)
		}
	case a.holdsSecret() && isSecretName(a.name) && !followsDigestPrefix(text, start):
		d.addNamed(bySecretName, &ruleSecret, &a)
	}
}

// followsDigestPrefix recognises an annotation such as checksum/secret, which holds a hash of what it names.
func followsDigestPrefix(text []byte, name int) bool {
	return byteAt(text, name-1) == '/' && listed(digestNames, text[skipBack(text, name-1, isLetter):name-1])
}

func (d *detector) addNamed(r rank, rule *Rule, a *assignment) {
	d.valueEnd = a.start + len(a.value)
	d.secrets[r] = append(d.secrets[r], hit{rule, a.start, d.valueEnd, withHint(a.name, a.value)})
}

// readOperator reads from the end of a name to the start of its value.
func readOperator(text []byte, end int) (int, binding) {
	closed := skip(text, end, func(c byte) bool { return isQuote(c) || c == ']' || c == '*' })
	if hasAt(text, end, "[]") { // char password[]
		closed = end + len("[]")
	}
	at := skip(text, closed, isBlank)
	switch c, next := byteAt(text, at), byteAt(text, at+1); {
	case c == '=' && next == '=':
		return skipOperator(text, at), beside
	case c == '=' && at == end && !isBlank(next) && next != '>':
		return at + 1, tight
	case c == '=', next == '=' && oneOf(c, ":?"):
		return afterAssign(text, skipOperator(text, at+1)), assigned
	case c == '<' && next == '-':
		return afterAssign(text, at+len("<-")), assigned
	case valueField(text, at) > at:
		return valueField(text, at), assigned
	case c == ':' && next != ':':
		return pastType(text, afterAssign(text, skip(text, at+1, func(c byte) bool { return c == '*' && isBlank(byteAt(text, at+3)) }))), assigned
	case c == '>' && at == closed && !isSpace(next) && hasAt(text, skip(text, at, func(c byte) bool { return c != '<' }), "</"):
		return at + 1, tight
	case c == '(' && at == end && isQuote(next):
		return at + 1, beside
	case c == ',' && closed > end:
		return skip(text, at+1, isBlank), paired
	case at == closed:
		return 0, unbound
	case hasAt(text, at, "is ") || hasAt(text, at, "is:") || hasAt(text, at, "by ") || hasAt(text, at, "to "):
		return skip(text, at+3, isBlank), beside
	}
	if value := pastType(text, at); value > at {
		return value, assigned
	}
	return at, beside
}

// valueField returns where the value starts if the next field is called "value", as in
// <add key="password" value="x"/> and in a list of names and values. Else it returns at.
func valueField(text []byte, at int) int {
	field := skip(text, at, func(c byte) bool { return isSpace(c) || c == ',' || c == '"' })
	if !hasAt(text, field, "value") {
		return at
	}
	sign := skip(text, field+len("value"), isQuote)
	if !oneOf(byteAt(text, sign), ":=") {
		return at
	}
	return skip(text, sign+1, isBlank)
}

func skipOperator(text []byte, at int) int {
	return skip(text, skip(text, at, func(c byte) bool { return c == '=' || c == '>' }), isBlank)
}

// afterAssign also goes on to a quoted value that a formatter put on the next line.
func afterAssign(text []byte, at int) int {
	at = skip(text, at, isBlank)
	if next := skip(text, at, isSpace); next > at && isQuote(byteAt(text, next)) {
		if end := skip(text, next+1, func(c byte) bool { return c != text[next] }); byteAt(text, end+1) != ':' {
			return next
		}
	}
	return at
}

// pastType steps over the type in `password: str = "x"` and `password string = "x"`.
func pastType(text []byte, at int) int {
	end := skip(text, at, func(c byte) bool { return isLetter(c) || c == '&' || c == '?' })
	if equals := skip(text, end, isBlank); end > at && byteAt(text, equals) == '=' && hasAny(text[at:end], "str text") {
		if value := skip(text, equals+1, isBlank); isQuote(byteAt(text, value)) {
			return value
		}
	}
	return at
}

const shortestPassword = 4

func (a *assignment) readValue(text []byte, at int) bool {
	if oneOf(byteAt(text, at), "bruN@") && isQuote(byteAt(text, at+1)) { // b"x"
		at++
	}
	if hasAt(text, at, `"""`) || hasAt(text, at, "'''") {
		at += 2
	}
	var end int
	if quote := byteAt(text, at); isQuote(quote) {
		at++
		end = skip(text, at, func(c byte) bool { return c != quote && !isBreak(c) })
		// In "password: " + x + "y", the first quote closes a string.
		if a.quoted = true; byteAt(text, end) != quote || isBlank(byteAt(text, at)) || isAlnum(byteAt(text, end+1)) {
			return false
		}
	} else {
		end = skip(text, at, func(c byte) bool { return !isSpace(c) && !isQuote(c) && c != ';' })
		end = at + len(bareValue(text[at:end]))
	}
	a.start, a.value = at, text[min(at, end):end]
	return len(a.value) >= shortestPassword
}

// bareValue cuts off what follows a value without quotes: a closing tag, the
// next parameter or field, or punctuation.
func bareValue(value []byte) []byte {
	value, _, _ = bytes.Cut(value, []byte("</"))
	value, _, _ = bytes.Cut(value, []byte("&quot"))
	if i := bytes.IndexAny(value, "&,"); i > 0 && oneOf(byteAt(value, skip(value, i+1, isIdent)), "=:") {
		value = value[:i]
	}
	if bytes.ContainsAny(value, "([{<") {
		return value
	}
	return bytes.TrimRight(value, ",.:)]}>\\")
}

// isWholeLine reports whether text[start:end] is a line of a settings file. Only
// YAML indents them; an indented a = b is a program's.
func isWholeLine(text []byte, start, end int, mayIndent bool) bool {
	if mayIndent {
		start = skipBack(text, start, func(c byte) bool { return c == ' ' || c == '-' })
	}
	next := byteAt(text, skip(text, end, isBlank))
	return isBreak(byteAt(text, start-1)) && (isBreak(next) || next == '#')
}
