package fleet

import (
	"slices"
	"time"
)

// run is a finding's unbroken stretch of reports.
type run struct {
	level  level
	since  [levels]time.Time // when it came to be at least this level
	unseen bool              // the newest report could not have shown it
	// blindSpots are the sources that were unchecked when it was last seen, and
	// so cannot be what hides it.
	blindSpots *blindSpots
}

// blindSpots are the inherited sources that one report could not check.
type blindSpots struct{ has map[*thread]bool }

type runs map[*thread]run

// after returns the runs as they stand once s is known.
func (before runs) after(s snapshot) runs {
	next, spots := runs{}, s.blindSpots()
	for _, m := range s.marks {
		r := before[m.thread]
		for l := r.level + 1; l <= m.level; l++ {
			r.since[l] = s.at
		}
		next[m.thread] = run{level: m.level, since: r.since, blindSpots: spots}
	}
	grew := map[*blindSpots]bool{} // worked out once for each earlier report
	for t, r := range before {
		if _, seen := next[t]; seen || r.level != serious || r.blindSpots.has[t] {
			continue
		}
		if _, known := grew[r.blindSpots]; !known {
			grew[r.blindSpots] = spots.exceed(r.blindSpots)
		}
		if grew[r.blindSpots] {
			r.unseen = true
			next[t] = r
		}
	}
	return next
}

func (s snapshot) blindSpots() *blindSpots {
	spots := &blindSpots{map[*thread]bool{}}
	for _, m := range s.marks {
		if m.level == serious && m.subject().Kind == kindUnchecked {
			spots.has[m.thread] = true
		}
	}
	return spots
}

func (b *blindSpots) exceed(earlier *blindSpots) bool {
	for spot := range b.has {
		if !earlier.has[spot] {
			return true
		}
	}
	return false
}

// findings compares the machine now with the machine a week ago, so that on
// successive Mondays each change is told once. A machine that began to report
// within the week is compared with its first report.
func (h *history) findings(now time.Time) []*Finding {
	known := h.countUntil(now.Add(-week))
	if known == 0 && len(h.snapshots) > 1 {
		known = 1
	}
	var then, current runs
	for i, s := range h.snapshots {
		if current = current.after(s); i < known {
			then = current
		}
	}
	var found []*Finding
	for t, r := range current {
		if r.level != harmless {
			found = append(found, h.finding(t, r, h.status(r, then[t]), now))
		}
	}
	for t, r := range then {
		if r.level > current[t].level {
			found = append(found, h.finding(t, r, Fixed, h.ReportedAt))
		}
	}
	slices.SortFunc(found, byWords)
	return found
}

func (h *history) status(now, then run) Status {
	switch {
	case now.unseen || h.Bucket == Stale:
		return Unconfirmed
	case now.level > then.level:
		return New
	}
	return Open
}

func (h *history) finding(t *thread, r run, status Status, until time.Time) *Finding {
	since := r.since[r.level]
	return &Finding{h.ID, h.Hostname, h.Owner, status, since, max(0, int(until.Sub(since)/day)), t[r.level].Subject}
}

func (c *Changes) add(f *Finding) {
	switch {
	case !f.Serious() && f.Status == Fixed:
	case !f.Serious():
		c.Warnings++
	case f.Status == New:
		c.New++
	case f.Status == Open:
		c.Open++
	case f.Status == Fixed:
		c.Fixed++
	default:
		c.Unconfirmed++
	}
}

// Pressing reports whether f is serious and was seen in a current report.
func (f *Finding) Pressing() bool {
	return (f.Status == New || f.Status == Open) && f.Serious()
}
