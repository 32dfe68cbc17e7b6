package acl

import "github.com/credcheck/credcheck/broker"

// Explanation is a decision with its grounds. It shows every rule, so it is for
// the operator and not for the caller.
type Explanation struct {
	Granted     bool               `json:"granted"`
	Identity    string             `json:"identity"`
	Repository  string             `json:"repository"`
	Rule        string             `json:"rule,omitempty"`
	Permissions broker.Permissions `json:"permissions,omitempty"`
	Reason      string             `json:"reason,omitempty"`
	Rules       []Finding          `json:"rules"`
}

// Finding is what one rule makes of a request.
type Finding struct {
	Rule   string `json:"rule"`
	Covers bool   `json:"covers"`
	Reason string `json:"reason"`
}

// Explain is Decide, and what each rule made of the request.
func (p *Policy) Explain(id Identity, req broker.Request) Explanation {
	e := Explanation{Identity: id.String(), Repository: req.Repository.String(), Rules: make([]Finding, len(p.rules))}
	if grant, err := p.Decide(id, req); err == nil {
		e.Granted, e.Rule, e.Permissions = true, grant.Rule, grant.Request.Permissions()
	} else {
		e.Reason = err.Error()
	}
	for i, r := range p.rules {
		if lowered, miss := r.cover(id, req); miss == nil {
			e.Rules[i] = Finding{r.label, true, "covers it with " + lowered.Permissions().String()}
		} else {
			e.Rules[i] = Finding{r.label, false, miss.reason}
		}
	}
	return e
}
