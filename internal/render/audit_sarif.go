package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/credcheck/credcheck/inspect"
	"github.com/credcheck/credcheck/internal/policy"
)

// AuditSARIF writes one result for each finding that is not a pass, and for each unchecked source.
func AuditSARIF(w io.Writer, r *inspect.Report) error {
	var run sarifRun
	add := func(f inspect.Finding, id string, at []sarifLocation) {
		if f.Verdict == inspect.Pass {
			return
		}
		text := fmt.Sprintf("%s: %s%s", f.Verdict, f.Message, prefixed("\nFix:\n", f.Fix))
		run.add(sarifResult{f.Check, auditLevel(f.Verdict), sarifMessage(text), at, map[string]string{"credcheck/v1": f.Check + ":" + id}},
			"credcheck's "+f.Check+" check")
	}
	for _, f := range r.Findings {
		add(f, f.Message, nil)
	}
	for _, c := range r.Credentials {
		for _, f := range c.Findings {
			f.Message = fmt.Sprintf("%s, %s from %s: %s%s", credentialTitle(c), c.Exposure, placesWith(c, c.Exposure, true),
				f.Message, prefixed("; exception ", exceptionWords(c.Exception)))
			add(f, c.ID, sourceLocations(c))
		}
	}
	for _, u := range r.Unchecked {
		message := fmt.Sprintf("%s was not checked: %s", u.Source, u.Reason)
		add(inspect.Finding{Check: string(policy.Unchecked), Verdict: u.Verdict, Message: message, Fix: u.Fix}, u.Source, nil)
		if u.Verdict != inspect.Warn {
			run.notify(message)
		}
	}
	return run.write(w)
}

func auditLevel(v inspect.Verdict) string {
	if v == inspect.Warn {
		return "warning"
	}
	return "error"
}

// sourceLocations leaves out places that are not files, such as a variable or a keyring.
func sourceLocations(c inspect.Credential) (at []sarifLocation) {
	for _, s := range c.Sources {
		if strings.HasPrefix(s.Where, "~/") || strings.HasPrefix(s.Where, "/") {
			at = append(at, sarifAt(s.Where, s.Line, 0))
		}
	}
	return at
}
