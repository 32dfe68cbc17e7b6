package scan

import (
	"slices"
	"strings"
	"sync"
)

// wordID numbers the grammar's vocabulary. Any other word is 0.
type wordID uint16

// choices are sequences of words, by their first.
type choices map[wordID][][]wordID

type termKind int

const (
	wordsTerm termKind = iota
	optionalTerm
	notNextTerm
	notNearTerm
	extraWordsTerm
	anyWordsTerm
	clauseEndTerm
	colonTerm
	nameTerm
)

type term struct {
	kind    termKind
	choices choices
	most    int // words in a gap
}

type pattern struct {
	rule    *Rule
	isOrder bool
	terms   []term
}

type grammar struct {
	vocabulary map[string]wordID
	openers    []string              // the words that a pattern can start with
	byOpener   map[wordID][]*pattern // in the order written
	turn       choices

	spellings []string // of each wordID
	classes   map[string]string
	compiled  map[string]choices
}

// loadGrammar trusts its input, which is only ever the two tables.
var loadGrammar = sync.OnceValue(func() *grammar {
	g := &grammar{
		vocabulary: map[string]wordID{}, byOpener: map[wordID][]*pattern{},
		spellings: []string{""}, classes: map[string]string{}, compiled: map[string]choices{},
	}
	for _, class := range wordClasses {
		g.classes["$"+class.name] = class.entries
	}
	g.turn = g.choices("$turn")
	for _, family := range phrasePatterns {
		for _, text := range family.patterns {
			g.addPattern(family.rule, text)
		}
	}
	return g
})

func (g *grammar) addPattern(rule *Rule, text string) {
	p := &pattern{rule: rule}
	text, p.isOrder = strings.CutPrefix(text, "^ ")
	for field := range strings.FieldsSeq(text) {
		p.terms = append(p.terms, g.term(field))
	}
	for opener := range p.terms[0].choices {
		if g.byOpener[opener] == nil {
			g.openers = append(g.openers, g.spellings[opener])
		}
		g.byOpener[opener] = append(g.byOpener[opener], p)
	}
}

func (g *grammar) term(field string) term {
	switch {
	case field == ".":
		return term{kind: clauseEndTerm}
	case field == ":":
		return term{kind: colonTerm}
	case field == "Name":
		return term{kind: nameTerm}
	case field[0] == '~':
		return term{kind: extraWordsTerm, most: int(field[1] - '0')}
	case field[0] == '*':
		return term{kind: anyWordsTerm, most: int(field[1] - '0')}
	case strings.HasPrefix(field, "!!"):
		return term{kind: notNearTerm, choices: g.choices(field[2:])}
	case field[0] == '!':
		return term{kind: notNextTerm, choices: g.choices(field[1:])}
	case strings.HasSuffix(field, "?"):
		return term{kind: optionalTerm, choices: g.choices(field[:len(field)-1])}
	}
	return term{kind: wordsTerm, choices: g.choices(field)}
}

func (g *grammar) choices(field string) choices {
	if g.compiled[field] == nil {
		g.compiled[field] = choices{}
		g.addEntries(g.compiled[field], strings.Split(field, "|"))
	}
	return g.compiled[field]
}

func (g *grammar) addEntries(to choices, entries []string) {
	for _, entry := range entries {
		if class, ok := g.classes[entry]; ok {
			g.addEntries(to, strings.Fields(class))
			continue
		}
		var ids []wordID
		for word := range strings.SplitSeq(entry, "_") {
			ids = append(ids, g.id(word))
		}
		to[ids[0]] = append(to[ids[0]], slices.Clip(ids[1:]))
	}
}

func (g *grammar) id(word string) wordID {
	if g.vocabulary[word] == 0 {
		g.vocabulary[word] = wordID(len(g.spellings))
		g.spellings = append(g.spellings, word)
	}
	return g.vocabulary[word]
}
