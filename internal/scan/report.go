package scan

import (
	"cmp"
	"slices"
)

// Verdict is the outcome of a whole scan.
type Verdict string

// The verdicts, from worst to best.
const (
	Halt            Verdict = "HALT"
	Unknown         Verdict = "UNKNOWN"
	ConditionalPass Verdict = "CONDITIONAL_PASS"
	Pass            Verdict = "PASS"
)

// ExitCode is the status that the command ends with.
func (v Verdict) ExitCode() int {
	switch v {
	case Pass, ConditionalPass:
		return 0
	case Halt:
		return 1
	}
	return 3
}

// Report is the result of a scan, and its JSON. It holds places and never content.
type Report struct {
	Schema    int         `json:"schema"`
	Verdict   Verdict     `json:"verdict"`
	Findings  []Finding   `json:"findings"`
	Unchecked []Unchecked `json:"unchecked"`
	Scanned   int         `json:"scanned"`  // files read as text
	Exempted  int         `json:"exempted"` // findings that a path or the baseline covers
	Omitted   int         `json:"omitted"`  // findings past MaxPerRule
	Skipped   Skipped     `json:"skipped"`
}

// Skipped counts what was passed over on purpose.
type Skipped struct {
	Binary  int `json:"binary"`
	Ignored int `json:"ignored"` // untracked and ignored by git; a folder counts once
	Links   int `json:"links"`   // symbolic links that stay inside the scanned folder
}

// Finding is one place where a rule fired. Line and Column count from 1 in the
// original text, Column in code points.
type Finding struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Rule
	key baselineKey
}

// Unchecked is something that should have been read and was not.
type Unchecked struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func (r *Report) merge(part *Report) {
	r.Findings = append(r.Findings, part.Findings...)
	r.Unchecked = append(r.Unchecked, part.Unchecked...)
	r.Scanned += part.Scanned
	r.Exempted += part.Exempted
	r.Omitted += part.Omitted
	r.Skipped.Binary += part.Skipped.Binary
	r.Skipped.Ignored += part.Skipped.Ignored
	r.Skipped.Links += part.Skipped.Links
}

// finish gives the report an order that owes nothing to the workers, and its verdict.
func (r *Report) finish() {
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.ID, b.ID))
	})
	slices.SortFunc(r.Unchecked, func(a, b Unchecked) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	switch {
	case slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == High }):
		r.Verdict = Halt
	case len(r.Unchecked) > 0:
		r.Verdict = Unknown
	case len(r.Findings) > 0 || r.Omitted > 0:
		r.Verdict = ConditionalPass
	default:
		r.Verdict = Pass
	}
}
