// Package secret holds a credential's value so that it cannot be printed.
package secret

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"log/slog"
)

const redacted = "[redacted]"

// Value is a secret that formats, logs and marshals as "[redacted]". The zero
// Value is empty.
//
// The text lives in a closure because fmt does not call methods on unexported
// fields: a string field would show whenever a Value sat in another struct.
type Value struct{ reveal func() string }

// New wraps text.
func New(text string) Value {
	if text == "" {
		return Value{}
	}
	return Value{func() string { return text }}
}

// Reveal returns the text. Every call is a place to review.
func (v Value) Reveal() string {
	if v.reveal == nil {
		return ""
	}
	return v.reveal()
}

// IsZero reports whether the value is empty.
func (v Value) IsZero() bool { return v.reveal == nil }

// Fingerprint is base64(SHA-256), which GitHub's audit log calls hashed_token.
// Do not publish the fingerprint of a password: it could be guessed.
func (v Value) Fingerprint() string {
	sum := sha256.Sum256([]byte(v.Reveal()))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// String implements fmt.Stringer.
func (Value) String() string { return redacted }

// Format implements fmt.Formatter for every verb.
func (Value) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// LogValue implements slog.LogValuer.
func (Value) LogValue() slog.Value { return slog.StringValue(redacted) }

// MarshalText makes JSON, YAML and TOML encoders write "[redacted]".
func (Value) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// UnmarshalText lets a decoder put a secret straight into a Value.
func (v *Value) UnmarshalText(text []byte) error {
	*v = New(string(text))
	return nil
}
