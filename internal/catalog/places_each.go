package catalog

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/credcheck/credcheck/internal/environ"
)

// AllPaths yields Paths for every place. It looks at each folder of the home
// once, and at nothing below one that is absent, since a hook has no time to spare.
func AllPaths(env environ.Env) iter.Seq2[*Place, string] {
	home, absent := env.Home()+"/", map[string]bool{}
	var isAbsent func(dir string) bool
	isAbsent = func(dir string) bool {
		if !strings.HasPrefix(dir, home) || len(dir) <= len(home) {
			return false
		}
		if _, seen := absent[dir]; !seen {
			if absent[dir] = isAbsent(filepath.Dir(dir)); !absent[dir] && !strings.ContainsAny(dir, `*?[\`) {
				_, err := os.Lstat(dir)
				absent[dir] = os.IsNotExist(err)
			}
		}
		return absent[dir]
	}
	return func(yield func(*Place, string) bool) {
		for i := range places {
			p := &places[i]
			for _, path := range p.present(slices.DeleteFunc(p.patterns(env, "~$/"), isAbsent)) {
				if !yield(p, path) {
					return
				}
			}
		}
	}
}
