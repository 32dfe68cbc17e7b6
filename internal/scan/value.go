package scan

import (
	"bytes"
	"unicode/utf8"
)

// holdsPassword judges the value of a password's name. The less firmly it is
// bound, the more it has to look like a password. before precedes the name.
func (a *assignment) holdsPassword(before byte) bool {
	v := a.value
	switch {
	case isStandIn(v) || isLocation(v) || before == '/' && a.binding != tight: // /etc/passwd: ...
		return false
	case a.binding == paired:
		return a.quoted && isQuote(before) && looksChosen(v) && !some(v, isBlank) && !isVariable(v)
	case some(v, isBlank):
		return a.binding != beside && isPassphrase(v)
	case a.quoted && a.binding == beside:
		return looksChosen(v) || all(a.name, isUpper) && all(v, isLower) // SQL
	case a.quoted:
		return !isLabel(v)
	case isExpression(v):
		return false
	case a.binding == beside:
		return looksChosen(v) && !isTechnicalTerm(v) && (hasAt(a.name, 0, "--") || isSpokenOf(bytes.TrimLeft(a.name, "-"), v))
	case a.binding == tight && (!some(a.name, isLower) || a.name[0] == '-' || oneOf(before, ";?&<")):
		return !isLabel(v)
	case (a.wholeLine || a.binding == tight) && isHyphenated(v):
		return !isLabel(v)
	case a.wholeLine && all(v, isLetter):
		return all(v, isLower) && len(v) >= 6 && !isLabel(v) || randomness(v) >= surelyRandom/2
	}
	return (looksChosen(v) || all(v, isDigit) && len(v) >= 6) && (a.wholeLine || a.binding == tight || !isVariable(v))
}

// holdsSecret judges the value of a key's or a token's name that the entropy
// rule may pass over: a short one, hexadecimal, or one with punctuation.
func (a *assignment) holdsSecret() bool {
	v := a.value
	if a.binding <= beside || len(v) < 8 || some(v, isBlank) || !a.quoted && isExpression(v) {
		return false
	}
	if all(v, isLetter) {
		return a.isLiteral() && shannon(v) >= leastEntropy && weigh(v).isDoubtful(v) && !namesSecret(v) && !isStandIn(v)
	}
	if !some(v, isDigit) || !looksChosen(v) || isStandIn(v) || isLocation(v) || bytes.HasPrefix(v, a.name) || bytes.Contains(v, []byte(`\x`)) {
		return false
	}
	if all(v, func(c byte) bool { return isHex(c) || c == '-' }) {
		return len(v) >= 16 && (grantsAccess(a.name) || listed(" token ", a.name) && all(v, isHex))
	}
	isPlain := a.isLiteral() && !bytes.ContainsAny(v, "-_./:")
	return randomness(v) >= surelyRandom/2 || isPlain && (hasAny(a.name, "secret") || len(v) >= 12) && (a.quoted || !isIdentifier(v))
}

// isIdentifier recognises a long name in mixed case that has a number in it.
func isIdentifier(v []byte) bool {
	return len(v) >= shortestToken && all(v, isAlnum) && isLetter(v[0]) && !isOneWord(v) && weigh(v).isSpelt() && count(v, isDigit) <= 4
}

// grantsAccess is false of the many tokens that are only ids: RequestToken, lock_token.
func grantsAccess(name []byte) bool {
	return hasAny(name, "key secret api auth access bearer refresh session bot git") || !some(name, isLower) && len(nameParts(name)) > 1
}

// looksChosen reports whether v mixes letters with digits or symbols, as people
// are told to and as names and words do not.
func looksChosen(v []byte) bool {
	return len(v) >= 6 && some(v, isLetter) && some(v, func(c byte) bool { return isDigit(c) || oneOf(c, "!@#$%^&") })
}

// isHyphenated recognises words joined by hyphens, which no program's name is.
func isHyphenated(v []byte) bool {
	return bytes.Count(v, []byte("-")) >= 2 && isLetter(v[0]) && all(v, func(c byte) bool { return isLetter(c) || c == '-' })
}

// isStandIn recognises what is written in place of a secret: a reference, a
// template's field, a pattern, a mask, or a note to the reader.
func isStandIn(v []byte) bool {
	const (
		notes = "example changeme change_me change-me changeit replace placeholder redacted your_ your- yourpass yoursecret yourtoken" +
			" _here -here dummy insert xxxx **** .... ${ $( {{ #{ <% %( enc["
		patterns = ".* .+ %s %v %q %d" // which a generated password may hold by chance
		nothings = " none null nil true false undefined empty unset todo tbd fixme hidden masked filtered required optional "
	)
	first, last := v[0], v[len(v)-1]
	switch {
	case first == '$':
		name := v[1:]
		return all(name, isIdent) && !isMixed(name) || oneOf(byteAt(v, 1), "{(") ||
			bytes.Count(v, []byte("$")) >= 3 || hasAt(v, 1, "env:") || isExpression(name) // or a crypt(3) hash
	case oneOf(first, "<[{(") && oneOf(last, ">]})"), first == last && oneOf(first, "%@_") && !some(v, isDigit):
		return true
	}
	return isMask(v) || listed(nothings, v) || hasAny(v, notes) || hasAny(v, patterns) && !isMixed(v) || bytes.HasSuffix(v, []byte("..."))
}

// isMask recognises punctuation alone, bullets, and one character repeated.
func isMask(v []byte) bool {
	v = bytes.Trim(v, "•●·")
	return !some(v, func(c byte) bool { return isAlnum(c) || c >= utf8.RuneSelf }) || bytes.Count(v, v[:1]) == len(v)
}

// isMixed reports whether v has digits and both letter cases.
func isMixed(v []byte) bool { return some(v, isDigit) && some(v, isLower) && some(v, isUpper) }

// isLocation recognises a path or an address at which a secret is kept.
func isLocation(v []byte) bool {
	for _, opening := range []string{"~/", "./", "../", "arn:", "vault:", "env:", "file:"} {
		if hasAt(v, 0, opening) {
			return true
		}
	}
	return bytes.Contains(v, []byte("://")) || v[0] == '/' && randomness(v) < surelyRandom
}

func namesSecret(v []byte) bool { return hasAny(v, "pass pwd secret token credential") }

// isLabel recognises a field's name, type or caption.
func isLabel(v []byte) bool {
	const types = " string str text bytes char varchar bool boolean number integer object unknown value input field prompt test" +
		" never always default disabled enabled incorrect invalid missing wrong kennwort senha wachtwoord contrasena haslo "
	if some(v, isDigit) || all(v, isLetter) && hasAny(v, "secret super strong secure") && !listed(" secret ", v) { // SuperSecretPassword
		return false
	}
	return listed(types, v) || !some(v, isLetter) || v[len(v)-1] == ':' ||
		all(v, isNamePart) && (hasAny(v, "password passwd passwor passphrase pwd") || listed(" pass secret ", v) || !some(v, isLower) && bytes.Contains(v, []byte("_")))
}

// isPassphrase tells "correct horse battery staple" from a message about a password.
func isPassphrase(v []byte) bool {
	const grammar = " a an the is are be to of for in or and not no must your you please enter this with de du la le "
	words := bytes.Fields(v)
	for _, w := range words {
		if listed(grammar, w) || namesSecret(w) && !looksChosen(w) {
			return false
		}
	}
	return len(words) >= 3 && all(v, func(c byte) bool { return isLower(c) || isDigit(c) || c == ' ' }) ||
		len(words) <= 4 && looksChosen(words[len(words)-1])
}

// isExpression recognises a call, an index, a field or a pointer.
func isExpression(v []byte) bool {
	if oneOf(v[0], "&*@:") && !some(v, isDigit) {
		return true
	}
	v = bytes.TrimLeft(v, "&*!@:")
	end := skip(v, 0, func(c byte) bool { return isIdent(c) || c == '.' })
	switch {
	case len(v) == 0 || oneOf(v[0], "([{<"):
		return true
	case isDigit(v[0]):
		return false
	case end < len(v):
		return oneOf(v[end], "([{<,") && !looksRandom(v[:end]) || hasAt(v, end, "->") || hasAt(v, end, "::") || hasAt(v, end, "?.")
	}
	dot := bytes.LastIndexByte(v, '.')
	return dot > 0 && !isDigit(byteAt(v, dot+1)) && !looksRandom(v)
}

// isSpokenOf wants the plain word before a value in a sentence, and no file or
// hyphenated term after it.
func isSpokenOf(name, v []byte) bool {
	return (listed(" password passphrase passcode requirepass ", name) || !some(name, isLower)) && (looksRandom(v) || isMixed(v) && !bytes.Contains(v, []byte(".")) || !bytes.ContainsAny(v, ".-"))
}

// isVariable recognises a name with a number in it, such as password2 or utf8Bytes.
func isVariable(v []byte) bool {
	return all(v, isIdent) && !looksRandom(v) && (namesSecret(v) || isTechnicalTerm(v))
}

// isTechnicalTerm recognises what follows "password" in a manual: PBKDF2, base64-encoded.
func isTechnicalTerm(v []byte) bool {
	return !looksRandom(v) && (!some(v, isLower) || bytes.ContainsAny(v, "/=") || isDigit(v[0]) && count(v, isDigit) < 4 ||
		hasAny(v, "base64 base32 utf sha1 sha2 sha5 sha- md5 aes argon2 pbkdf pkcs x509 oauth rfc int32 int64 uint"))
}
