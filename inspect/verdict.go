package inspect

import (
	"errors"
	"slices"
	"strings"
)

// Verdict is a judgement. The zero value is Unknown, so that nothing passes by
// omission. In JSON it is its name.
type Verdict int

// The verdicts. A whole report is never Warn.
const (
	Unknown Verdict = iota
	Pass
	Warn
	Fail
)

var verdictNames = []string{"UNKNOWN", "PASS", "WARN", "FAIL"}

// String returns the verdict's name in capitals.
func (v Verdict) String() string {
	if v < 0 || int(v) >= len(verdictNames) {
		v = Unknown
	}
	return verdictNames[v]
}

// MarshalText implements encoding.TextMarshaler.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText accepts a verdict's name in any letter case.
func (v *Verdict) UnmarshalText(text []byte) error {
	i := slices.Index(verdictNames, strings.ToUpper(string(text)))
	if i < 0 {
		return errors.New("a verdict is PASS, WARN, UNKNOWN or FAIL")
	}
	*v = Verdict(i)
	return nil
}

// Compare orders verdicts from best to worst: Pass, Warn, Unknown, Fail.
func (v Verdict) Compare(other Verdict) int {
	order := []Verdict{Pass, Warn, Unknown, Fail}
	return slices.Index(order, v) - slices.Index(order, other)
}
