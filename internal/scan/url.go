package scan

import "bytes"

const databaseSchemes = "postgres mysql maria mongo redis valkey amqp mssql sqlserver oracle cockroach clickhouse cassandra couch neo4j bolt snowflake jdbc db2"

func inAddress(c byte) bool   { return c > ' ' && !oneOf(c, "\"'`<>") }
func inAuthority(c byte) bool { return c != '/' && inAddress(c) }

// findURLPasswords finds scheme://user:password@host, the MySQL driver's
// user:password@tcp(host) and Oracle's user/password@host.
func (d *detector) findURLPasswords() {
	for at := range occurrences(d.text, "://") {
		start := at + len("://")
		scheme := d.text[skipBack(d.text, at, func(c byte) bool { return isAlnum(c) || c == '+' }):at]
		rule, end := &ruleURLPassword, skip(d.text, start, inAuthority)
		if hasAny(scheme, databaseSchemes) {
			rule, end = &ruleDatabaseURI, pastSlashes(d.text, start, end)
		}
		if sign := bytes.LastIndexByte(d.text[start:end], '@'); sign > 0 {
			d.findPasswordIn(rule, start, start+sign, ":")
		}
	}
	for at := range occurrences(d.text, "@tcp(") {
		d.findPasswordIn(&ruleDatabaseURI, skipBack(d.text, at, inAuthority), at, ":")
	}
	for at := range occurrences(d.text, ":thin:") {
		if end := skip(d.text, at, func(c byte) bool { return c != '@' && inAddress(c) }); byteAt(d.text, end) == '@' {
			d.findPasswordIn(&ruleDatabaseURI, at, end, "/")
		}
	}
}

// pastSlashes widens the authority text[start:end] if it stopped at a slash in a
// password that nobody escaped: what follows its colon is then no port.
func pastSlashes(text []byte, start, end int) int {
	authority := text[start:end]
	colon := bytes.LastIndexByte(authority, ':')
	if colon < 0 || byteAt(text, end) != '/' || isDigit(byteAt(authority, colon+1)) && all(authority[colon+1:], isDigit) {
		return end
	}
	return skip(text, end, func(c byte) bool { return inAddress(c) && !oneOf(c, "?,") })
}

// findPasswordIn judges text[start:end], which is a user's name, the separator and a password.
func (d *detector) findPasswordIn(rule *Rule, start, end int, separator string) {
	user, password, _ := bytes.Cut(d.text[start:end], []byte(separator))
	if !bytes.ContainsAny(user, "?#[") && isURLPassword(password, rule == &ruleDatabaseURI) {
		d.addPassword(rule, end-len(password), end)
	}
}

// isURLPassword passes over what manuals write: they spell the part out, and in a
// web address they use any word for it.
func isURLPassword(password []byte, ofDatabase bool) bool {
	switch {
	case len(password) < 3 || isStandIn(password) || oneOf(password[0], "{["):
		return false
	case isLabel(password) && some(password, isLetter) && !listed(" secret ", password):
		return false
	}
	return ofDatabase || looksChosen(password) || len(password) >= 8 && !namesSecret(password) && !hasAny(password, "oauth")
}
