package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/credcheck/credcheck/internal/catalog"
	"github.com/credcheck/credcheck/internal/discover"
	"github.com/credcheck/credcheck/internal/ghapi"
	"github.com/credcheck/credcheck/internal/plain"
	"github.com/credcheck/credcheck/internal/policy"
)

// fix is shell text that takes the credential out of the places that earned its
// verdict, and says how to end it for good.
func (a *audit) fix(s *subject, check policy.Check) string {
	if s.Recorded && check == policy.Unmeasured {
		return "# This is the session's own token. Run credcheck again when GitHub can be asked."
	}
	var steps []string
	for _, from := range s.found.Sources {
		if (from.Inherited || s.Exposure == Readable || a.Strict) && from.Remove != "" && !slices.Contains(steps, from.Remove) {
			steps = append(steps, from.Remove)
		}
	}
	if advice := s.revokeAdvice(); advice != "" {
		steps = append(steps, "# "+plain.Line(advice))
	}
	return strings.Join(steps, "\n")
}

func (s *subject) revokeAdvice() string {
	switch {
	case s.Kind == discover.KindAppKey:
		return "A team can keep the key off laptops with 'tokenbroker serve'."
	case s.Kind == kindInstallation:
		return "That does not revoke it, but it ends within the hour."
	case s.isToken():
		return "Removing it or logging out does not revoke it. To revoke it: " + s.revokePage()
	}
	if format := catalog.FormatByID(s.Kind); format != nil && format.Rotate != "" {
		return "That does not revoke it. To rotate it: " + format.Rotate
	}
	return ""
}

// revokePage links only to a host that is known to be GitHub's: any other may be a checkout's lure.
func (s *subject) revokePage() string {
	host := ghapi.DotCom
	if s.State == Live || s.ownHost {
		host = cmp.Or(s.Host, host)
	}
	page := "tokens"
	switch s.Kind {
	case kindOAuth:
		page = "applications"
	case kindFineGrained:
		page = "personal-access-tokens"
	case kindUser, kindRefresh:
		page = "apps/authorizations"
	}
	return "https://" + host + "/settings/" + page
}
