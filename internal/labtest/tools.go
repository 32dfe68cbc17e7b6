package labtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/credcheck/credcheck/internal/environ"
)

// programs is the folder that Main built the two programs into.
var programs string

// Main is the TestMain of a package whose tests run credcheck or tokenbroker.
// It builds them, unless CREDCHECK_TEST_PROGRAMS names a folder that has them.
func Main(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	if programs = os.Getenv("CREDCHECK_TEST_PROGRAMS"); programs != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "programs")
	if err == nil {
		defer os.RemoveAll(dir)
		err = Build(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	programs = dir
	return m.Run()
}

// Build compiles both programs into dir. The current folder must be in the module.
func Build(dir string) error {
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir+"/", "github.com/credcheck/credcheck/cmd/...")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the programs: %w\n%s", err, out)
	}
	return os.Chmod(dir, 0o755)
}

// searchPath is the programs, then CREDCHECK_TEST_TOOLS (a PATH list), then the
// system's folders. The caller's PATH is left out: it may hold shims and agent
// clients that belong to a real person.
func searchPath() string {
	var dirs []string
	for _, dir := range []string{programs, os.Getenv("CREDCHECK_TEST_TOOLS"), "/usr/bin:/bin:/usr/sbin:/sbin"} {
		if dir != "" {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// Need skips the test unless every tool is on a laptop's PATH.
func Need(t testing.TB, tools ...string) {
	t.Helper()
	env := environ.New([]string{"PATH=" + searchPath()})
	for _, tool := range tools {
		if _, err := env.LookPath(tool); err != nil {
			Missing(t, tool+" is not installed")
		}
	}
}

// Missing skips the test for want of something, or fails it under
// CREDCHECK_TEST_REQUIRE=1, which .ci/run sets once it has installed everything.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CREDCHECK_TEST_REQUIRE") == "1" {
		t.Fatal(why)
	}
	t.Skip(why + "; .ci/run installs it")
}
