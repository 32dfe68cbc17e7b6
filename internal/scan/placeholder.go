package scan

import (
	"bytes"
	"strings"
)

const placeholderStems = "your insert replace changeme fill placeholder todo tbd fixme lorem"

// findTemplateFields finds {{name}}, <API_KEY> and, in a sentence, ${NAME}.
func (d *detector) findTemplateFields() {
	text := d.text
	for at := range occurrences(text, "{{") {
		// After a type it is a program's literal, and after $ a workflow's expression.
		before := byteAt(text, at-1)
		if isLetter(before) || oneOf(before, "$]{}") {
			continue
		}
		start := skip(text, at+2, isBlank)
		end := skip(text, start, isNamePart)
		closing := skip(text, end, isBlank)
		if byteAt(text, closing) == '|' || inSentence(text, at) { // a filter, or more words
			closing = skip(text, closing, func(c byte) bool { return isIdent(c) || oneOf(c, " |") })
		}
		if hasAt(text, closing, "}}") && isFieldName(text[start:end], inSentence(text, at)) {
			d.add(&rulePlaceholder, at, closing+2)
		}
	}
	for at := range occurrences(text, "${") {
		if end := skip(text, at+2, isShouted); end > at+4 && byteAt(text, end) == '}' && inSentence(text, at) {
			d.add(&rulePlaceholder, at, end+1)
		}
	}
	for at := range occurrences(text, "<") {
		end := skip(text, at+1, isShouted)
		if byteAt(text, end) == '>' && !isIdent(byteAt(text, at-1)) && (bytes.IndexByte(text[at:end], '_') > 1 || end > at+4 && inSentence(text, at)) && !asksToFill(text[at+1:end]) {
			d.add(&rulePlaceholder, at, end+1)
		}
	}
}

func isShouted(c byte) bool { return isUpper(c) || isDigit(c) || c == '_' }

// isFieldName passes over a template's own keywords and, outside a sentence, its data.
func isFieldName(name []byte, inSentence bool) bool {
	return len(name) > 1 && (isLetter(name[0]) || name[0] == '.' && inSentence) && !listed(" if else end range with define block template break continue nil true false this ", name)
}

// inSentence reports whether the line reads as prose up to this place.
func inSentence(text []byte, at int) bool {
	line := text[skipBack(text, at, inLine):at]
	return len(line) > 2 && isUpper(line[0]) && isLower(line[1]) && !bytes.ContainsAny(line, "=`\"") && isBlank(line[len(line)-1])
}

// asksToFill reports whether the text inside brackets opens with a stem.
func asksToFill(inside []byte) bool {
	return listed(" "+placeholderStems+" ", inside[:skip(inside, 0, isLetter)])
}

// findPlaceholderWord finds [INSERT NAME], <your-token>, YOUR_API_KEY, CHANGEME and the like.
func (d *detector) findPlaceholderWord(at int) {
	text := d.text
	if isAlnum(byteAt(text, at-1)) || hasAt(text, skipBack(text, at, isBlank)-2, "{{") {
		return
	}
	if end := bracketedEnd(text, at); end > 0 {
		d.add(&rulePlaceholder, at-1, end)
		return
	}
	end := skip(text, at, func(c byte) bool { return isIdent(c) || c == '-' })
	if end-at >= len("tbd") && isFillMe(text[at:end], oneOf(byteAt(text, skipBack(text, at, isBlank)-1), ":=")) || hasAt(text, at, "lorem ipsum") {
		d.add(&rulePlaceholder, at, end)
	}
}

// bracketedEnd returns the end of a request in brackets whose first word is at
// this place, or 0. An index, a type's argument, an HTML tag and a link are not.
func bracketedEnd(text []byte, at int) int {
	kind := strings.IndexByte("<[", byteAt(text, at-1))
	if kind < 0 || isIdent(byteAt(text, at-2)) {
		return 0
	}
	end := skip(text, at, func(c byte) bool { return isNamePart(c) || oneOf(c, " :,'") })
	inside := text[at:end]
	if byteAt(text, end) != ">]"[kind] || oneOf(byteAt(text, end+1), "([") || !asksToFill(inside) || listed(" insert replace fill ", inside) {
		return 0
	}
	return end + 1
}

func isFillMe(word []byte, isValue bool) bool {
	switch word[0] | 0x20 {
	case 'y', 'i':
		return len(word) > 7 && (hasAt(word, 0, "your_") || hasAt(word, 0, "your-") || hasAt(word, 0, "insert_")) &&
			(hasAt(word, len(word)-4, "here") || word[0] == 'Y' && !some(word, isLower) || isValue && word[0] == 'y')
	case 't':
		return isValue && string(word) == "TBD"
	}
	word = bytes.TrimRight(word, "_")
	return listed(" changeme change_me change-me replaceme replace_me replace-me replace_this fillme fill_me fill_me_in ", word) ||
		string(word) == "PLACEHOLDER"
}
