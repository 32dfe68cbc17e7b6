package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/credcheck/credcheck/internal/catalog"
	"github.com/credcheck/credcheck/internal/catalog/catalogtest"
)

// matches gives "ID VALUE" for each credential in text.
func matches(text string) (found []string) {
	for _, m := range catalog.Find([]byte(text)) {
		found = append(found, m.Format.ID+" "+text[m.Start:m.End])
	}
	return found
}

func wantMatches(t *testing.T, text string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, matches(text)); diff != "" {
		t.Errorf("in %.700q (-want +got):\n%s", text, diff)
	}
}

func TestEveryFormatIsFoundWholeBetweenAnyBoundaries(t *testing.T) {
	surroundings := []string{
		"%s", "a %s b", "x,%s,y", "(%s)", `{"k":"%s"}`, "KEY='%s'\r\n", "é%s…", "<v>%s</v>", "https://u:%s@host/",
		`one\n%s\ntwo`, `\u003d%s`, `\x20%s`, "a%%3D%s&b", "\x1b[1;31m%s\x1b[0m", "\x1b[m\x1b[K%s", `\u001b[32m%s`, "It is %s. Then",
	}
	for _, format := range catalog.Formats() {
		for _, around := range surroundings {
			sample := catalogtest.Sample(format.ID)
			value := sample
			if len(format.Labels()) > 0 {
				_, value, _ = strings.Cut(sample, "=")
			}
			wantMatches(t, fmt.Sprintf(around, sample), format.ID+" "+value)
		}
	}
}
