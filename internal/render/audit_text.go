package render

import (
	"fmt"
	"strings"

	"github.com/credcheck/credcheck/inspect"
	"github.com/credcheck/credcheck/internal/policy"
)

const auditIndent = "  "

// AuditText writes the report worst first. Unless verbose, what only warns or
// passes takes a line or two, so that an ordinary laptop fits one screen.
func AuditText(t *Terminal, r *inspect.Report, verbose bool) {
	p := auditPage{t: t, verbose: verbose}
	p.title(r.Verdict, Strong, auditHeadline(r))
	for _, v := range []inspect.Verdict{inspect.Fail, inspect.Unknown, inspect.Warn, inspect.Pass} {
		p.section(r, v)
	}
	t.Line()
	if brokerHelps(r) {
		t.Line("Next: apply the fixes, or leave all as it is and start the agent without these:")
		t.Line(auditIndent, t.Paint(Command, brokerCommand(r)))
		t.Line()
	}
	note := "Checked for " + auditSettings(r.Settings) + "."
	if p.shortened {
		note += " --verbose shows every detail and fix."
	}
	t.Wrap("", Faint, note)
	t.Line(t.Paint(verdictTone(r.Verdict), r.Verdict.String()), ": ", auditTally(r))
}

type auditPage struct {
	t         *Terminal
	verbose   bool
	inList    bool // the last entry was a short one
	shortened bool // any was
}

func (p *auditPage) section(r *inspect.Report, v inspect.Verdict) {
	for _, f := range r.Findings {
		if f.Verdict == v {
			p.long(v, f.Message, nil, f.Fix)
		}
	}
	for _, c := range r.Credentials {
		if c.Verdict == v {
			p.credential(c)
		}
	}
	for _, u := range r.Unchecked {
		if u.Verdict == v {
			p.unchecked(u)
		}
	}
}

func (p *auditPage) credential(c inspect.Credential) {
	title := fmt.Sprintf("%s [%s]", credentialTitle(c), c.ID)
	narrow := c.Verdict == inspect.Pass && c.Reach != nil
	named := c.Reach != nil && len(c.Reach.Names) > 0
	if p.verbose || c.Verdict.Compare(inspect.Warn) > 0 || c.Exception != nil || narrow || named {
		p.long(c.Verdict, title, credentialDetails(c, p.verbose), credentialFix(c))
		return
	}
	line := fmt.Sprintf("%s %s from %s", title, c.Exposure, placesWith(c, c.Exposure))
	if len(c.Findings) > 0 && c.Findings[0].Check != string(policy.OtherSecret) {
		line += ": " + findingWords(c)
	}
	p.short(c.Verdict, line)
}

func (p *auditPage) unchecked(u inspect.Unchecked) {
	if p.verbose || u.Verdict.Compare(inspect.Warn) > 0 {
		p.long(u.Verdict, "Not checked", []detail{{string(u.Exposure), u.Source}, {"why", u.Reason}}, u.Fix)
		return
	}
	p.short(u.Verdict, fmt.Sprintf("Not checked: %s (%s): %s", u.Source, u.Exposure, u.Reason))
}

func (p *auditPage) title(v inspect.Verdict, tone Tone, text string) {
	p.t.Wrap(p.t.Paint(verdictTone(v), v.String())+"  ", tone, text)
}

func (p *auditPage) long(v inspect.Verdict, title string, details []detail, fix string) {
	p.inList = false
	p.t.Line()
	p.title(v, Strong, title)
	for _, d := range details {
		p.t.Wrap(p.label(d.label), Normal, d.text)
	}
	p.t.Script(p.label("fix"), fix)
}

func (p *auditPage) label(name string) string {
	return auditIndent + p.t.Paint(Faint, name) + strings.Repeat(" ", len("exception ")-len(name))
}

func (p *auditPage) short(v inspect.Verdict, text string) {
	if !p.inList {
		p.t.Line()
	}
	p.inList, p.shortened = true, true
	p.title(v, Normal, text)
}
