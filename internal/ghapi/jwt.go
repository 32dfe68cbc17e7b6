package ghapi

import (
	"crypto"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/credcheck/credcheck/internal/secret"
)

const (
	jwtBackdate = time.Minute     // GitHub refuses an iat in its future
	jwtLife     = 9 * time.Minute // and an exp over ten minutes ahead
	jwtReuse    = 4 * time.Minute
	// dateLag is how far behind a Date header can be when the clocks agree: it is
	// cut to the second, and spends time in transit. It is never ahead.
	dateLag = 3 * time.Second
)

// Skew is how far GitHub's clock is ahead of ours, or 0 if it cannot be told.
func Skew(theirs, ours time.Time) time.Duration {
	skew := theirs.Sub(ours.Truncate(time.Second))
	if theirs.IsZero() || skew <= 0 && skew >= -dateLag {
		return 0
	}
	return skew
}

// appSigner makes an App's JWTs by GitHub's clock, and reuses one while it is fresh.
type appSigner struct {
	issuer string
	sign   func(digest []byte) ([]byte, error) // a closure, so that the key cannot be printed
	now    func() time.Time

	mu       sync.Mutex
	skew     time.Duration
	jwt      secret.Value
	signedAt time.Time
}

func newAppSigner(issuer string, key crypto.Signer, now func() time.Time) *appSigner {
	sign := func(digest []byte) ([]byte, error) { return key.Sign(rand.Reader, digest, crypto.SHA256) }
	return &appSigner{issuer: issuer, sign: sign, now: now}
}

// Sign implements ghinstallation.Signer. The claims that it is given are
// dropped: they use an uncorrected clock and cannot name a client id.
func (s *appSigner) Sign(jwt.Claims) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now().Round(0).Add(s.skew) // Round(0): by the wall clock, which counts sleep
	if age := now.Sub(s.signedAt); age >= 0 && age < jwtReuse {
		return s.jwt.Reveal(), nil
	}
	text, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer:    s.issuer,
		IssuedAt:  jwt.NewNumericDate(now.Add(-jwtBackdate)),
		ExpiresAt: jwt.NewNumericDate(now.Add(jwtLife)),
	}).SigningString()
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256([]byte(text))
	signature, err := s.sign(digest[:])
	if err != nil {
		return "", fmt.Errorf("the App's key cannot sign: %w", err)
	}
	s.jwt, s.signedAt = secret.New(text+"."+base64.RawURLEncoding.EncodeToString(signature)), now
	return s.jwt.Reveal(), nil
}

// follow takes GitHub's time from an answer.
func (s *appSigner) follow(theirs time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.skew, s.signedAt = Skew(theirs, s.now()), time.Time{}
}
