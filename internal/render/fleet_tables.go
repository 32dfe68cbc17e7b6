package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/credcheck/credcheck/internal/fleet"
)

// A columnKind says how a column is set. In HTML it is also the class.
type columnKind string

const (
	textColumn   columnKind = "text"
	nameColumn   columnKind = "name" // short, and better not wrapped
	numberColumn columnKind = "number"
	labelColumn  columnKind = "label" // one of our own few words, with a colour
	// The rest are details: HTML sets them under the cell before, and the terminal
	// under the row.
	noteColumn   columnKind = "note"
	codeColumn   columnKind = "code"
	scriptColumn columnKind = "script"
	// A keyColumn is not shown, but HTML's filter searches it.
	keyColumn columnKind = "key"
)

func (k columnKind) isDetail() bool { return k == noteColumn || k == codeColumn || k == scriptColumn }

type fleetColumn struct {
	Name string     `json:"name"`
	Kind columnKind `json:"kind"`
}

// fleetTable is one table for every format. Its rows are made when they are
// shown, and their text is not yet inert.
type fleetTable struct {
	ID, Title, Note string
	Columns         []fleetColumn
	Len             int
	row             func(i int) []string
}

func tableOf[T any](id, title, note string, items []T, columns []fleetColumn, row func(T) []string) fleetTable {
	return fleetTable{id, title, note, columns, len(items), func(i int) []string { return row(items[i]) }}
}

// shown is how many rows fit a limit, where 0 means no limit.
func (t fleetTable) shown(limit int) int {
	if limit == 0 {
		return t.Len
	}
	return min(t.Len, limit)
}

func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// seriousKey filters the findings down to those that the headline figures count.
const seriousKey = "is:serious"

func findingsTable(s *fleet.Summary) fleetTable {
	const note = "Most urgent first, with warnings, and each one's age in days. The filter also takes a fingerprint."
	return tableOf("findings", "Findings", note, s.Findings, []fleetColumn{
		{"Verdict", labelColumn}, {"Change", labelColumn}, {"Machine", nameColumn}, {"Owner", nameColumn},
		{"What", textColumn}, {"Where", noteColumn}, {"Why, and the fix", textColumn}, {"Fix", scriptColumn},
		{"Repos", numberColumn}, {"Days", numberColumn}, {"Key", keyColumn},
	}, func(f *fleet.Finding) []string {
		repos, _, _ := reachCells(f.Reach)
		keys := []string{f.Fingerprint, f.ID}
		if f.Serious() {
			keys = append(keys, seriousKey)
		}
		return []string{
			f.Verdict.String(), string(f.Status), f.Hostname, f.Owner, f.Name, f.Where, f.Message, openFix(f),
			repos, grouped(f.AgeDays), joinSome(" ", keys...),
		}
	})
}

func openFix(f *fleet.Finding) string {
	if f.Status == fleet.Fixed {
		return ""
	}
	return f.Fix
}

// briefFindings leaves the fixes to the owners' messages.
func briefFindings(title string, findings []*fleet.Finding) fleetTable {
	return tableOf("", title, "", findings, []fleetColumn{
		{"Verdict", labelColumn}, {"Machine", nameColumn}, {"Owner", nameColumn}, {"Days", numberColumn}, {"What", textColumn}, {"Why", noteColumn},
	}, func(f *fleet.Finding) []string {
		return []string{f.Verdict.String(), f.Hostname, f.Owner, grouped(f.AgeDays), f.Name, joinSome(": ", f.Where, f.Message)}
	})
}

func machinesTable(id, title, note string, machines []*fleet.Machine) fleetTable {
	return tableOf(id, title, note, machines, []fleetColumn{
		{"Status", labelColumn}, {"Machine", nameColumn}, {"Owner", nameColumn}, {"Team", nameColumn}, {"Reported", nameColumn},
		{"Findings", numberColumn}, {"Broker", nameColumn}, {"Guard", nameColumn}, {"Key", keyColumn},
	}, func(m *fleet.Machine) []string {
		row := []string{string(m.Bucket), m.Hostname, m.Owner, m.Team, dayOf(m.ReportedAt), "", "", "", joinSome(" ", m.ID, m.User, m.OS)}
		if m.Unlisted {
			row[3] = "(not on the roster)"
		}
		if m.Bucket != fleet.Missing {
			row[5], row[6], row[7] = grouped(m.Serious), yesOrNo(m.Broker), yesOrNo(m.Guard)
		}
		return row
	})
}

func widestTable(s *fleet.Summary) fleetTable {
	return tableOf("widest", "Widest credentials", "Working credentials that reach most repositories. A + marks a lower bound.", s.Widest, []fleetColumn{
		{"Verdict", labelColumn}, {"Credential", textColumn}, {"Fingerprint", codeColumn},
		{"Repos", numberColumn}, {"Push", numberColumn}, {"Admin", numberColumn}, {"Held by", textColumn}, {"Owner", textColumn},
	}, func(c fleet.Spread) []string {
		repos, push, admin := reachCells(c.Reach)
		hosts, owners := holderNames(c.Holders)
		return []string{c.Verdict.String(), c.Name, c.Fingerprint, repos, push, admin, firstFew(hosts, 1), firstFew(owners, 1)}
	})
}

func sharedTable(s *fleet.Summary) fleetTable {
	return tableOf("shared", "Shared credentials", "The same fingerprint on several machines.", s.Shared, []fleetColumn{
		{"Verdict", labelColumn}, {"Credential", textColumn}, {"Fingerprint", codeColumn},
		{"Repos", numberColumn}, {"Machines", numberColumn}, {"Held by", textColumn}, {"Key", keyColumn},
	}, func(c fleet.Spread) []string {
		repos, _, _ := reachCells(c.Reach)
		hosts, owners := holderNames(c.Holders)
		return []string{c.Verdict.String(), c.Name, c.Fingerprint, repos, grouped(len(c.Holders)), firstFew(hosts, 5), strings.Join(append(hosts, owners...), " ")}
	})
}

func holderNames(holders []fleet.Holder) (hosts, owners []string) {
	for _, h := range holders {
		hosts, owners = append(hosts, h.Hostname), append(owners, h.Owner)
	}
	slices.Sort(owners)
	return hosts, slices.Compact(owners)
}

func firstFew(names []string, few int) string {
	if len(names) <= few+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:few], ", "), grouped(len(names)-few))
}

func exceptionsTable(s *fleet.Summary) fleetTable {
	note := fmt.Sprintf("They end within %d days, or have ended.", fleet.ExceptionNotice)
	return tableOf("exceptions", "Exceptions ending", note, s.Exceptions, []fleetColumn{
		{"Last day", nameColumn}, {"Machine", nameColumn}, {"Owner", nameColumn}, {"Id", nameColumn}, {"Reason", textColumn}, {"Credential", noteColumn},
	}, func(f *fleet.Finding) []string {
		until := f.Exception.Until
		if until < dayOf(s.GeneratedAt) {
			until += " (ended)"
		}
		return []string{until, f.Hostname, f.Owner, f.ID, f.Exception.Reason, joinSome(", ", f.Name, f.Where)}
	})
}

func policyTable(s *fleet.Summary) fleetTable {
	var note string
	if len(s.Policies) > 0 {
		note = fmt.Sprintf("The usual one is %s, on %s.", s.Policies[0].Name, counted(s.Policies[0].Machines, "machine", "machines"))
	}
	return tableOf("policy", "Different policy", note, only(s.Inventory, func(m *fleet.Machine) bool { return m.OtherPolicy }), []fleetColumn{
		{"Status", labelColumn}, {"Machine", nameColumn}, {"Owner", nameColumn}, {"Policy", textColumn},
	}, func(m *fleet.Machine) []string { return []string{string(m.Bucket), m.Hostname, m.Owner, m.Policy} })
}

func rejectedTable(rejected []fleet.Rejection) fleetTable {
	return tableOf("rejected", "Rejected files", "These count for nothing.", rejected, []fleetColumn{{"File", textColumn}, {"Reason", textColumn}},
		func(r fleet.Rejection) []string { return []string{r.Path, r.Reason} })
}

func bucketColumns(first string) []fleetColumn {
	columns := []fleetColumn{{first, nameColumn}}
	for _, b := range fleet.Buckets() {
		columns = append(columns, fleetColumn{strings.ToUpper(string(b[:1])) + string(b[1:]), numberColumn})
	}
	return columns
}

func bucketCells(first string, c fleet.Counts) []string {
	row := []string{first}
	for _, b := range fleet.Buckets() {
		row = append(row, grouped(c.Of(b)))
	}
	return row
}

func trendTable(s *fleet.Summary) fleetTable {
	weeks := slices.Clone(s.Trend)
	slices.Reverse(weeks)
	columns := append(bucketColumns("Week to"), fleetColumn{"Findings", numberColumn}, fleetColumn{"Broker", numberColumn}, fleetColumn{"Guard", numberColumn})
	return tableOf("trend", "Trend", "Machines at the end of each week.", weeks, columns, func(w fleet.Week) []string {
		a := w.Adoption
		return append(bucketCells(dayOf(w.End), w.Machines), grouped(w.Findings), percentOf(a.Broker, a.Reporting), percentOf(a.Guard, a.Reporting))
	})
}

func teamsTable(s *fleet.Summary) fleetTable {
	return tableOf("teams", "Teams", "The greatest share of failing machines first.", s.Teams, bucketColumns("Team"),
		func(t fleet.Team) []string { return bucketCells(t.Name, t.Machines) })
}

// documentTables are the tables of a format that cannot filter, and so has a
// table for each question.
func documentTables(s *fleet.Summary) []fleetTable {
	findings := func(title string, status fleet.Status) fleetTable {
		return briefFindings(title, only(s.Findings, func(f *fleet.Finding) bool { return f.Status == status && f.Serious() }))
	}
	machines := func(title string, buckets ...fleet.Bucket) fleetTable {
		return machinesTable("", title, "", only(s.Inventory, func(m *fleet.Machine) bool { return slices.Contains(buckets, m.Bucket) }))
	}
	return only([]fleetTable{
		trendTable(s), teamsTable(s),
		findings("New since last week", fleet.New), findings("Fixed since last week", fleet.Fixed),
		findings("Still open", fleet.Open), findings("Unconfirmed", fleet.Unconfirmed),
		widestTable(s), sharedTable(s), exceptionsTable(s), policyTable(s),
		machines("Stale machines", fleet.Stale), machines("Missing machines", fleet.Missing),
		machines("Machines with a current report", fleet.Fail, fleet.Unknown, fleet.Pass),
	}, func(t fleetTable) bool { return t.Len > 0 })
}
