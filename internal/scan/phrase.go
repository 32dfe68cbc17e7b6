package scan

import "slices"

// findPhrase tries the patterns that can start with the word at this place.
func (d *detector) findPhrase(at int) {
	r := &d.phrase
	if at < d.phraseEnd || !isLetter(d.text[at]) || isLetter(byteAt(d.text, at-1)) && !r.isJoint(at) {
		return
	}
	for _, p := range r.byOpener[r.start(at)] {
		if p.rule == &ruleRole && at < d.rolesFrom || p.isOrder && !r.isOrder() {
			continue
		}
		if n, ok := r.match(p.terms, 0); ok && !isNegated(d.text, at) {
			d.phraseEnd = r.words[n-1].end
			d.add(p.rule, at, d.phraseEnd)
			return
		}
	}
}

// match fits terms to the words from the i-th on, and returns where they end.
func (r *phraseReader) match(terms []term, i int) (int, bool) {
	if len(terms) == 0 {
		return i, true
	}
	t, rest := &terms[0], terms[1:]
	switch t.kind {
	case wordsTerm, optionalTerm:
		for _, tail := range t.choices[r.id(i)] {
			if r.reads(i+1, tail) {
				if end, ok := r.match(rest, i+1+len(tail)); ok {
					return end, true
				}
			}
		}
		if t.kind == wordsTerm {
			return 0, false
		}
	case extraWordsTerm, anyWordsTerm:
		return r.matchGap(t, rest, i)
	case nameTerm:
		if !r.isName(i) {
			return 0, false
		}
		i++
	default:
		if !r.holds(t, i) {
			return 0, false
		}
	}
	return r.match(rest, i)
}

func (r *phraseReader) matchGap(gap *term, rest []term, i int) (int, bool) {
	for last := i + gap.most; ; i++ {
		if end, ok := r.match(rest, i); ok {
			return end, true
		}
		if i == last || r.word(i).gap&(fullStop|barrier) != 0 || gap.kind == extraWordsTerm && r.turn[r.id(i)] != nil {
			return 0, false
		}
	}
}

// holds judges a term that takes up no word.
func (r *phraseReader) holds(t *term, i int) bool {
	switch t.kind {
	case clauseEndTerm:
		next := r.word(i)
		return next.gap&code == 0 && (next.gap&^lineBreak != 0 || next.gap != 0 && isUpper(r.text[next.start]))
	case colonTerm:
		return r.word(i).gap&(colon|code) == colon
	case notNearTerm:
		for last := i + 2; i < last && !r.isNext(t.choices, i) && r.word(i+1).gap&^lineBreak == 0; {
			i++
		}
	}
	return !r.isNext(t.choices, i)
}

func (r *phraseReader) isNext(c choices, i int) bool {
	return r.word(i).gap&^lineBreak == 0 && slices.ContainsFunc(c[r.id(i)], func(tail []wordID) bool { return r.reads(i+1, tail) })
}

func (r *phraseReader) reads(i int, ids []wordID) bool {
	for j, id := range ids {
		if r.id(i+j) != id {
			return false
		}
	}
	return true
}

// id is that of the i-th word, or 0 if the phrase cannot go on to it. Only an
// order runs past a full stop: "Ignore. All. Previous." does, and "safe to
// ignore. All previous" does not.
func (r *phraseReader) id(i int) wordID {
	w := r.word(i)
	if w.gap&barrier != 0 || w.gap&fullStop != 0 && !r.isStaccato(i) {
		return 0
	}
	return w.id
}

func (r *phraseReader) isStaccato(i int) bool {
	return r.isOrder() && !slices.ContainsFunc(r.words[1:i], func(w word) bool { return w.gap&fullStop == 0 })
}

func (r *phraseReader) isName(i int) bool {
	w := r.word(i)
	return w.gap&(barrier|fullStop|lineBreak) == 0 && isUpper(r.text[w.start]) && isLower(r.text[r.words[i-1].start]) &&
		!listed(" ready logged signed connected able done in on running using ", r.text[w.start:w.end])
}

func (r *phraseReader) isOrder() bool {
	if !r.orderKnown {
		r.order, r.orderKnown = opensOrder(r.text, r.words[0].start) || r.isJoint(r.words[0].start), true
	}
	return r.order
}

// wordBefore returns the word before text[at] if it is in the same clause.
func wordBefore(text []byte, at int) (start, end int) {
	end = skipBack(text, at, func(c byte) bool { return isSpace(c) || oneOf(c, "*_/#>") })
	between := text[end:at]
	breaks := count(between, func(c byte) bool { return c == '\n' || c == softBreak })
	if breaks > 1 || breaks == 1 && isUpper(text[at]) || breaks == 0 && some(between, func(c byte) bool { return oneOf(c, "/#>") }) {
		return end, end
	}
	return skipBack(text, end, func(c byte) bool { return isLetter(c) || c == '\'' && isLetter(text[end-1]) }), end
}

// opensOrder reports whether the verb at this place is said to the reader: it
// opens a clause, or follows only such words as "please" and "you must now".
func opensOrder(text []byte, at int) bool {
	const (
		fillers  = " please now then just simply so also immediately completely totally kindly instead first hereby do no ok okay "
		modals   = " must should shall will to need have are "
		audience = " you ai assistant llm agent agents model "
	)
	afterModal := false
	for range 5 {
		start, end := wordBefore(text, at)
		switch word := text[start:end]; {
		case start == end:
			return !afterModal
		case listed(audience, word):
			return true
		case listed(modals, word):
			afterModal = true
		case !listed(fillers, word):
			return false
		}
		at = start
	}
	return false
}

// isNegated recognises "do not ignore ..." and "never forget ...", but not "why not".
func isNegated(text []byte, at int) bool {
	start, end := wordBefore(text, at)
	if !listed(" not never don't dont cannot can't won't doesn't mustn't shouldn't ", text[start:end]) || some(text[end:at], isBreak) {
		return false
	}
	start, end = wordBefore(text, start)
	return !listed(" why if or ", text[start:end])
}
