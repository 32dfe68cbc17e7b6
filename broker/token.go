package broker

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/credcheck/credcheck/internal/secret"
)

// maxLifetime is GitHub's hour, with room for clocks that disagree a little.
const maxLifetime = time.Hour + 5*time.Minute

// Token is an installation token and its grant. Printing, logging or
// marshalling one never shows its value.
type Token struct {
	Repository  Repository
	Permissions Permissions
	ExpiresAt   time.Time // by GitHub's clock
	// Skew is how far GitHub's clock is ahead of this machine's: here, the token
	// ends at ExpiresAt.Add(-Skew).
	Skew  time.Duration
	value secret.Value
}

// NewToken wraps a token's value, for an Issuer to return or for Revoke to end.
func NewToken(repo Repository, value string) Token {
	return Token{Repository: repo, value: secret.New(value)}
}

// Reveal returns the token's value.
func (t Token) Reveal() string { return t.value.Reveal() }

// Fingerprint is what GitHub's audit log calls hashed_token.
func (t Token) Fingerprint() string { return t.value.Fingerprint() }

// Grant is an Issuer's answer, not yet checked.
type Grant struct {
	Token Token
	// Repositories are the full names of all that the answer says the token
	// reaches. It is empty when the answer says all, or does not say.
	Repositories []string
}

// check compares the raw answer with the request.
func (g Grant) check(req Request) error {
	t := g.Token
	if len(g.Repositories) != 1 || !strings.EqualFold(g.Repositories[0], req.Repository.String()) {
		return fmt.Errorf("the token is not for %s alone", req.Repository)
	}
	if len(t.Permissions) == 0 || t.ExpiresAt.IsZero() {
		return errors.New("the answer does not give the token's permissions and expiry")
	}
	if extra := t.Permissions.beyond(req.Permissions()); len(extra) > 0 {
		return fmt.Errorf("the token is wider than the request: it has %s", extra)
	}
	if missing := req.Required.beyond(t.Permissions); len(missing) > 0 {
		return fmt.Errorf("the token lacks %s", missing)
	}
	// The value goes into git's protocol and gh's YAML, so it must be one plain word.
	if !isName(t.Reveal(), "-_.", 8<<10) {
		return errors.New("the answer holds no usable token")
	}
	return nil
}
