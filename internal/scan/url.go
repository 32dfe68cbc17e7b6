package scan

import (
	"bytes"
)

const databaseSchemes = "postgres mysql maria mongo redis valkey amqp mssql sqlserver oracle cockroach clickhouse cassandra couch neo4j bolt snowflake jdbc db2"

// findURLPasswords finds scheme://user:password@host, and the MySQL driver's
// user:password@tcp(host).
func (d *detector) findURLPasswords() {
	inAuthority := func(c byte) bool { return c > ' ' && c != '/' && !oneOf(c, "\"'`<>") }
	for at := range occurrences(d.text, "://") {
		start := at + len("://")
		authority := d.text[start:skip(d.text, start, inAuthority)]
		if sign := bytes.LastIndexByte(authority, '@'); sign > 0 {
			scheme := d.text[skipBack(d.text, at, func(c byte) bool { return isAlnum(c) || c == '+' }):at]
			d.findPasswordIn(start, start+sign, hasAny(scheme, databaseSchemes))
		}
	}
	for at := range occurrences(d.text, "@tcp(") {
		d.findPasswordIn(skipBack(d.text, at, inAuthority), at, true)
	}
	inOrder(d.secrets[byURL])
}

// findPasswordIn judges text[start:end], which stands before an @.
func (d *detector) findPasswordIn(start, end int, isDatabase bool) {
	user, password, _ := bytes.Cut(d.text[start:end], []byte(":"))
	host := d.text[end:skip(d.text, end+1, isNamePart)]
	if len(password) < 3 || isStandIn(password) || bytes.ContainsAny(user, "?#[") || oneOf(password[0], "{[") {
		return
	}
	rule := &ruleDatabaseURI
	if !isDatabase {
		rule = &ruleURLPassword
	}
	// Manuals spell the part out, and their web addresses use any word for it.
	if isLabel(password) && some(password, isLetter) && !listed(" secret ", password) ||
		!isDatabase && !looksChosen(password) && (len(password) < 8 || namesSecret(password) || hasAny(password, "oauth")) {
		return
	}
	d.secrets[byURL] = append(d.secrets[byURL], hit{rule, end - len(password), end, host})
}
