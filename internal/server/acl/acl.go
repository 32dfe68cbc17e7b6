// Package acl is the server's policy: who may ask for which token. Deciding
// does no I/O, and the zero Policy refuses everything.
package acl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/credcheck/credcheck/broker"
	"github.com/credcheck/credcheck/internal/server/api"
)

// Policy is a checked policy file. It never changes once parsed.
type Policy struct {
	Limits Limits
	Login  *api.Login // nil if people do not log in
	rules  []rule
}

// Limits is each identity's token bucket, on each replica.
type Limits struct {
	PerHour int `toml:"tokens_per_hour"`
	Burst   int `toml:"burst"`
}

// rule names a uid or, if issuer is set, the holders of some identity tokens.
type rule struct {
	label            string
	uid              uint32
	issuer, audience string
	claims           map[string][]string // every claim must match one of its patterns
	repos            []string            // patterns, in lower case
	ceiling          broker.Permissions
}

// Len is the number of rules.
func (p *Policy) Len() int { return len(p.rules) }

// Audiences returns those that the rules name for an issuer. None means that
// the issuer is not trusted, and must not be contacted.
func (p *Policy) Audiences(issuer string) []string {
	var audiences []string
	for _, r := range p.rules {
		if r.issuer == issuer && issuer != "" && !slices.Contains(audiences, r.audience) {
			audiences = append(audiences, r.audience)
		}
	}
	return audiences
}

// Bound returns the claims of id that some rule for its issuer looks at.
func (p *Policy) Bound(id Identity) map[string][]string {
	bound := map[string][]string{}
	for _, r := range p.rules {
		for name := range r.claims {
			if values, ok := id.claims[name]; ok && r.issuer == id.Issuer() {
				bound[name] = values
			}
		}
	}
	return bound
}

// Grant is a request that one rule covers.
type Grant struct {
	Rule    string
	Request broker.Request // with its optional permissions lowered to the rule's
}

// Decide picks, of the rules that each cover the whole request, the first that
// leaves the most of its optional permissions. A refusal tells the caller
// nothing of the rules for others.
func (p *Policy) Decide(id Identity, req broker.Request) (Grant, error) {
	if err := req.Validate(); err != nil {
		return Grant{}, err
	}
	var best Grant
	closest := missIdentity
	for _, r := range p.rules {
		lowered, miss := r.cover(id, req)
		if miss == nil && (best.Rule == "" || weight(lowered) > weight(best.Request)) {
			best = Grant{r.label, lowered}
		} else if miss != nil {
			closest = max(closest, miss.stage)
		}
	}
	switch {
	case best.Rule != "":
		return best, nil
	case closest == missPermission:
		return Grant{}, fmt.Errorf("no one rule lets %s have %s on %s", id, req.Required, req.Repository)
	case closest == missRepository:
		return Grant{}, fmt.Errorf("no rule lets %s ask for %s", id, req.Repository)
	}
	return Grant{}, errors.New("no rule names " + id.String())
}

func weight(req broker.Request) (n int) {
	for _, level := range req.Permissions() {
		if n++; level == broker.Write {
			n++
		}
	}
	return n
}

// miss is why a rule does not cover a request, and how far the request got.
type miss struct {
	stage  stage
	reason string
}

type stage int

const (
	missIdentity stage = iota
	missRepository
	missPermission
)

func (r rule) cover(id Identity, req broker.Request) (broker.Request, *miss) {
	if reason := r.stranger(id); reason != "" {
		return broker.Request{}, &miss{missIdentity, reason}
	}
	if !matchAny(r.repos, strings.ToLower(req.Repository.String())) {
		return broker.Request{}, &miss{missRepository, req.Repository.String() + " is not among its repos"}
	}
	lowered, err := req.Within(r.ceiling)
	if err != nil {
		return broker.Request{}, &miss{missPermission, err.Error()}
	}
	return lowered, nil
}

// stranger says why the rule does not name id, or "" if it does.
func (r rule) stranger(id Identity) string {
	switch {
	case r.issuer == "" && id.local && id.uid == r.uid:
		return ""
	case r.issuer == "":
		return fmt.Sprintf("it is for uid %d", r.uid)
	case r.issuer != id.Issuer():
		return "it is for the issuer " + r.issuer
	case !slices.Contains(id.Audiences(), r.audience):
		return "it is for the audience " + r.audience
	}
	for _, name := range slices.Sorted(maps.Keys(r.claims)) {
		switch values := id.claims[name]; {
		case len(values) == 0:
			return "the identity has no claim " + name
		case !matchAny(r.claims[name], values...):
			return "the claim " + name + " does not match"
		case name == "email" && slices.Contains(id.claims["email_verified"], "false"):
			return "the issuer has not verified the email address"
		}
	}
	return ""
}
