package secret

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type holder struct {
	Exported Value
	hidden   Value
	pointer  *Value
	list     []Value
	table    map[string]Value
}

// shapes returns v in the containers that a program might print by mistake.
func shapes(v Value) []any {
	h := holder{v, v, &v, []Value{v}, map[string]Value{"k": v}}
	return []any{v, &v, h, &h, []Value{v}, map[string]any{"k": h}, fmt.Errorf("failed: %v", h)}
}

func TestNoOutputHoldsAnyPartOfASecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[G-Zg-z]{24,60}`).Draw(t, "secret")
		verb := "%" + rapid.StringMatching(`[+#0 -]{0,2}(\d{1,2})?(\.\d\d)?[a-zA-Z]`).Draw(t, "verb")
		var out bytes.Buffer
		for _, shape := range shapes(New(text)) {
			fmt.Fprintf(&out, verb, shape)
			fmt.Fprintln(&out, shape)
			if err := json.NewEncoder(&out).Encode(shape); err != nil {
				t.Fatal(err)
			}
			slog.New(slog.NewTextHandler(&out, nil)).Info("m", "v", shape)
			slog.New(slog.NewJSONHandler(&out, nil)).Info("m", "v", shape)
		}
		for i := 0; i+12 <= len(text); i++ {
			part := []byte(text[i : i+12])
			for _, form := range []string{string(part), hex.EncodeToString(part), base64.StdEncoding.EncodeToString(part)} {
				if strings.Contains(out.String(), form) {
					t.Fatalf("verb %q shows part of the secret", verb)
				}
			}
		}
	})
}

func TestFingerprintIsBase64OfSHA256(t *testing.T) {
	const want = "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=" // FIPS 180's digest of "abc"
	if got := New("abc").Fingerprint(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDecodingKeepsTheValue(t *testing.T) {
	var got struct{ Token Value }
	if err := json.Unmarshal([]byte(`{"Token":"abc"}`), &got); err != nil || got.Token.Reveal() != "abc" {
		t.Errorf("got %q, %v", got.Token.Reveal(), err)
	}
}
