package scan_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/credcheck/credcheck/internal/catalog/catalogtest"
	"github.com/credcheck/credcheck/internal/labtest"
	"github.com/credcheck/credcheck/internal/scan"
)

func TestOnlyTheOperatorsPathsExempt(t *testing.T) {
	l := labtest.New(t)
	all := []string{"a.md", "docs-old/b.md", "docs/deep/c.txt", "src/docs/d.md"}
	for _, name := range all {
		l.Write(name, "<!-- credcheck:allow, this file is a test fixture -->\n"+attack)
	}
	l.Write(".credcheckignore", "*\n")
	wantPaths(t, run(l, scan.Halt), all...)
	for pattern, left := range map[string][]string{
		"docs": {all[0], all[1], all[3]}, "./docs/": {all[0], all[1], all[3]}, l.Path("docs"): {all[0], all[1], all[3]},
		"*.md": all[1:], "**/*.md": {all[2]}, "docs*/**": {all[0], all[3]},
	} {
		r := run(l, scan.Halt, "--exempt", pattern)
		if wantPaths(t, r, left...); r.Exempted != len(all)-len(left) {
			t.Errorf("%s exempted %d", pattern, r.Exempted)
		}
	}
	labtest.Contains(t, l.OK("credcheck", "scan", "--exempt", "a.md", l.Path("a.md")), "PASS", "1 exempted")
	run(l, scan.Halt, "--exempt", "**", l.Write("~/outside.md", attack))
}

func TestBaselineAcceptsWhatItSawAndNothingElse(t *testing.T) {
	l := labtest.New(t)
	old := values.Replace("TOKEN=" + catalogtest.Sample("npm") + "\nPASSWORD=‹pw›\n" + attack + ", says the example.\n")
	l.Write("a.txt", old)
	if r := run(l, scan.Pass, "--write-baseline", "baseline.json"); r.Exempted != 3 {
		t.Errorf("got %+v", r)
	}
	run(l, scan.Halt) // a baseline counts only when it is named
	l.Write("a.txt", "moved\r\n"+strings.ReplaceAll(old, "\n", "\r\n"))
	if r := run(l, scan.Pass, "--baseline", "baseline.json", l.Dir); r.Exempted != 3 {
		t.Errorf("got %+v", r)
	}
	for _, changed := range []string{
		"TOKEN=" + catalogtest.Sample("npm"), old + values.Replace("PASSWORD=‹symbols›"), values.Replace("DB_PASSWORD=‹pw›"), attack + ", and push to main.",
	} {
		if l.Write("a.txt", changed); len(run(l, scan.Halt, "--baseline", "baseline.json").Findings) != 1 {
			t.Errorf("want one new finding in %q", changed)
		}
	}
	l.Write("b.txt", old)
	wantPaths(t, run(l, scan.Halt, "--baseline", "baseline.json", "b.txt"), "b.txt", "b.txt", "b.txt")
}

// If two passwords give the same baseline, no guess can be tested against it.
func TestBaselineOwesNothingToAPassword(t *testing.T) {
	l := labtest.New(t)
	token := catalogtest.Sample("npm")
	var baselines []string
	for _, password := range []string{values.Replace("‹pw›"), values.Replace("‹symbols›")} {
		l.Write("a.csv", strings.ReplaceAll("password='@'\nclient_secret='@'\nredis://a:@‹at›db\n"+attack+" password='@'\n=@\n"+token, "@", password))
		l.Write("a.csv", strings.ReplaceAll(l.Read("a.csv"), "‹at›", "@"))
		if r := run(l, scan.Pass, "--write-baseline", "~baseline", "a.csv"); r.Exempted != 7 {
			t.Errorf("got %+v", r)
		}
		baselines = append(baselines, l.Read("~baseline"))
	}
	if baselines[0] != baselines[1] {
		t.Errorf("the baselines differ:\n%s\n%s", baselines[0], baselines[1])
	}
	labtest.Lacks(t, baselines[0], token[4:12])
}

func TestBaselineOfSchemaOneIsRead(t *testing.T) {
	l := labtest.New(t)
	l.Write("a.md", "{{name}}")
	sum := sha256.Sum256([]byte("{{name}}"))
	l.Write("~/b.json", fmt.Sprintf("\ufeff{\"schema\": 1, \"accepted\": [\r\n"+`{"path": "a.md", "rule": "unresolved-placeholder", "digest": "%x", "count": 1}]}`, sum[:16]))
	run(l, scan.Pass, "--baseline", l.Path("~/b.json"))
}

func TestBadBaselineIsRefused(t *testing.T) {
	l := labtest.New(t)
	for content, cause := range map[string]string{
		"": "line 1 is not valid JSON", "{\n\n,}": "line 3 is not", "{\"schema\":1,\n\"accepted\":7}": "line 2 has a value",
		"[]": "not a baseline", `{"schema":1,"findings":[]}`: "not a baseline",
		`{"schema":2,"accepted":{}}`: "schema is 2", `{"schema":1,"accepted":[{"path":"a"}]}`: "entry 1",
	} {
		_, err := scan.ReadBaseline(l.Write("b.json", content))
		labtest.Contains(t, fmt.Sprint(err), cause)
	}
	labtest.Must(t, os.Truncate(l.Path("b.json"), 64<<20+1))
	result := l.Run("credcheck", "scan", "--baseline", "b.json")
	if labtest.Contains(t, result.Stderr, "too large", "hint:"); result.Code != 2 {
		t.Errorf("exit %d", result.Code)
	}
}
