package acceptance

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/credcheck/credcheck/internal/labtest"
)

const module = "github.com/credcheck/credcheck"

// layers reads the table in docs/architecture.md, so that the page cannot go stale.
func layers(t *testing.T) (order []string) {
	_, table, _ := strings.Cut(readProject(t, "docs/architecture.md"), "## Packages")
	table, _, _ = strings.Cut(table, "\n## ")
	for line := range strings.Lines(table) {
		if row, ok := strings.CutPrefix(line, "| `"); ok {
			name, _, _ := strings.Cut(row, "`")
			order = append(order, name)
		}
	}
	return order
}

// shipped maps each of our packages in the two programs to what it imports.
func shipped(t *testing.T) map[string][]string {
	out, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/cmd/...").Output()
	labtest.Must(t, err)
	imports := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		if strings.HasPrefix(line, module) {
			fields := strings.Fields(strings.ReplaceAll(line, module+"/", ""))
			imports[fields[0]] = fields[1:]
		}
	}
	return imports
}

// The table holds no test package, so this also keeps the fake GitHub out of both programs.
func TestImportsOnlyPointDown(t *testing.T) {
	order, packages := layers(t), shipped(t)
	if len(order) != len(packages) {
		t.Errorf("docs/architecture.md lists %d packages, and the programs hold %d", len(order), len(packages))
	}
	for name, imports := range packages {
		at := slices.Index(order, name)
		if at < 0 {
			t.Errorf("%s is in a program but not in docs/architecture.md", name)
		}
		for _, imported := range imports {
			if slices.Contains(order[:at+1], imported) {
				t.Errorf("%s imports %s, which is above it", name, imported)
			}
		}
	}
}

func TestSomeLibrariesHaveOneImporter(t *testing.T) {
	owners := map[string]string{"/lipgloss": "internal/render", "/go-github/": "internal/ghapi", "/ghinstallation/": "internal/ghapi"}
	packages := shipped(t)
	for library, owner := range owners {
		for name, imports := range packages {
			if uses := strings.Contains(strings.Join(imports, " "), library); uses != (name == owner) {
				t.Errorf("%s imports %s: %t", name, library, uses)
			}
		}
	}
}
