package render

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/credcheck/credcheck/internal/fleet"
)

const fleetTitle = "What coding agents would inherit"

// fleetHeadline is the one sentence to take away. It says that all is well only
// when every machine passes.
func fleetHeadline(c fleet.Counts) string { return machinesHeadline(c, "The one machine", "") }

// ownerHeadline is the same, said to the machines' owner.
func ownerHeadline(c fleet.Counts) string { return machinesHeadline(c, "Your machine", "your ") }

func machinesHeadline(c fleet.Counts, sole, whose string) string {
	of := func(n int, one, many string) string {
		if c.Total == 1 {
			return sole + " " + one
		} else if n == 1 {
			many = one
		}
		return fmt.Sprintf("%s of %s%s machines %s", grouped(n), whose, grouped(c.Total), many)
	}
	switch {
	case c.Total == 0:
		return "No machine has reported"
	case c.Fail > 0:
		return of(c.Fail, "gives", "give") + " an agent too much access"
	case c.Pass < c.Total:
		return of(c.Total-c.Pass, "is", "are") + " not known to pass"
	}
	return of(c.Pass, "passes", "pass")
}

// fleetContext compares with last week, and says what the headline leaves out.
func fleetContext(s *fleet.Summary) string {
	var parts []string
	if last, ok := lastWeek(s); ok {
		change := "As many fail as"
		if n := s.Machines.Fail - last.Machines.Fail; n < 0 {
			change = counted(-n, "fewer fails than", "fewer fail than")
		} else if n > 0 {
			change = counted(n, "more fails than", "more fail than")
		} else if s.Machines.Fail == 0 {
			change = "None failed"
		}
		parts = append(parts, change+" a week ago.")
	}
	if n := s.Machines.Total - s.Machines.Pass - s.Machines.Fail; n > 0 && s.Machines.Fail > 0 {
		parts = append(parts, "Another "+grouped(n)+" could not be judged.")
	}
	if n := len(s.Rejected); n > 0 {
		parts = append(parts, counted(n, "file was", "files were")+" rejected.")
	}
	return strings.Join(parts, " ")
}

func lastWeek(s *fleet.Summary) (fleet.Week, bool) {
	if len(s.Trend) < 2 {
		return fleet.Week{}, false
	}
	return s.Trend[len(s.Trend)-2], true
}

func fleetProvenance(s *fleet.Summary) string {
	from := "From " + counted(s.Files.Reports, "report", "reports")
	if s.Files.Copies+s.Files.Ignored > 0 {
		from += "; " + counted(s.Files.Copies, "copy", "copies") + " and " + counted(s.Files.Ignored, "other file", "other files") + " left out"
	}
	return from + ". Reports are not signed: each is its machine's own word."
}

func changeWords(c fleet.Changes) string {
	return fmt.Sprintf("%s new, %s fixed, %s still open, %s unconfirmed; %s", grouped(c.New), grouped(c.Fixed),
		grouped(c.Open), grouped(c.Unconfirmed), counted(c.Warnings, "warning", "warnings"))
}

func adoptionWords(a fleet.Adoption) string {
	return fmt.Sprintf("broker on %s (%s), guard on %s (%s) of %s", grouped(a.Broker), percentOf(a.Broker, a.Reporting),
		grouped(a.Guard), percentOf(a.Guard, a.Reporting), counted(a.Reporting, "current report", "current reports"))
}

func bucketMeaning(b fleet.Bucket) string {
	switch b {
	case fleet.Fail:
		return "too much access"
	case fleet.Unknown:
		return "not fully checked"
	case fleet.Stale:
		return "silent over 8 days"
	case fleet.Missing:
		return "no report on hand"
	}
	return "within policy"
}

// labelTone colours a verdict, a bucket or a finding's status.
func labelTone(label string) Tone {
	switch strings.ToLower(label) {
	case "fail", "new":
		return Bad
	case "pass", "fixed":
		return Good
	case "warn", "stale", "missing":
		return Caution
	case "unknown", "unconfirmed":
		return Doubt
	}
	return Normal
}

func reachCells(r *fleet.Reach) (repos, push, admin string) {
	if r == nil {
		return "", "", ""
	}
	cell := func(n *int) string {
		switch {
		case n == nil:
			return ""
		case !r.Complete:
			return grouped(*n) + "+"
		}
		return grouped(*n)
	}
	return cell(&r.Repos), cell(r.Push), cell(r.Admin)
}

// grouped writes 12345 as 12,345.
func grouped(n int) string {
	digits := strconv.Itoa(max(n, 0))
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return grouped(n) + " " + many
}

// percentOf rounds neither a few to 0% nor nearly all to 100%.
func percentOf(part, whole int) string {
	if whole == 0 {
		return "–"
	}
	percent := (200*part + whole) / (2 * whole)
	switch {
	case percent == 0 && part > 0:
		return "<1%"
	case percent == 100 && part < whole:
		percent = 99
	}
	return strconv.Itoa(percent) + "%"
}

func dayOf(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.DateOnly)
}

func yesOrNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}
