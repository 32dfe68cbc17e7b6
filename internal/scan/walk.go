package scan

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

var errLinkLeaves = errors.New("a link that leads out of the folder; name it to have it followed")

// walker lists files for the workers, each once.
type walker struct {
	*worker
	files chan<- string
	seen  map[string]bool
}

// tree is a folder that the operator named.
type tree struct {
	real    string          // its path with no links in it
	ignored map[string]bool // absolute paths
}

// visitNamed takes a path from the operator, which is followed if it is a link
// and read even if git ignores it.
func (w *walker) visitNamed(ctx context.Context, path string) {
	if path == Stdin {
		if w.isNew(Stdin) {
			w.scan(cmp.Or(w.StdinName, Stdin), w.Stdin)
		}
		return
	}
	info, err := os.Stat(w.absolute(path))
	switch {
	case path == "":
		w.cannotRead(path, fs.ErrNotExist)
	case err != nil:
		w.cannotRead(path, err)
	case info.IsDir():
		w.visitTree(ctx, filepath.Clean(path))
	default:
		w.visitFile(filepath.Clean(path))
	}
}

func (w *walker) visitTree(ctx context.Context, dir string) {
	real, err := filepath.EvalSymlinks(w.absolute(dir))
	if err != nil {
		w.cannotRead(dir, err)
		return
	}
	t := tree{real, map[string]bool{}}
	w.noteIgnored(ctx, t, dir)
	w.visitFolder(ctx, t, dir, true)
}

func (w *walker) visitFolder(ctx context.Context, t tree, dir string, isTop bool) {
	entries, err := os.ReadDir(w.absolute(dir))
	if err != nil {
		w.cannotRead(dir, err)
	}
	if !isTop && slices.ContainsFunc(entries, isGitFolder) {
		w.noteIgnored(ctx, t, dir)
	}
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case isGitFolder(entry) && w.isGitsOwn(path):
		case len(t.ignored) > 0 && t.ignored[w.absolute(path)]:
			w.part.Skipped.Ignored++
		case entry.IsDir():
			w.visitFolder(ctx, t, path, false)
		case entry.Type()&fs.ModeSymlink != 0:
			w.visitLink(t, path)
		default:
			w.visitFile(path)
		}
	}
}

func isGitFolder(entry fs.DirEntry) bool { return entry.Name() == ".git" }

// isGitsOwn tells a repository, or a work tree's pointer to one, from a folder
// that only has the name.
func (w *walker) isGitsOwn(path string) bool {
	_, err := os.Lstat(filepath.Join(w.absolute(path), "HEAD"))
	return !errors.Is(err, fs.ErrNotExist)
}

// visitLink never follows: a checkout could point anywhere. What a link inside
// the folder leads to is visited under its own name.
func (w *walker) visitLink(t tree, path string) {
	target, err := filepath.EvalSymlinks(w.absolute(path))
	if err != nil {
		w.cannotRead(path, err)
	} else if rel, err := filepath.Rel(t.real, target); err != nil || !filepath.IsLocal(rel) {
		w.cannotRead(path, errLinkLeaves)
	} else {
		w.part.Skipped.Links++
	}
}

func (w *walker) visitFile(path string) {
	if w.isNew(w.absolute(path)) {
		w.files <- path
	}
}

func (w *walker) isNew(key string) bool {
	seen := w.seen[key]
	w.seen[key] = true
	return !seen
}

func (w *walker) noteIgnored(ctx context.Context, t tree, dir string) {
	if w.NoIgnore {
		return
	}
	dir = w.absolute(dir)
	names := untrackedAndIgnored(ctx, w.Env, dir)
	if slices.Contains(names, "./") { // the operator named an ignored folder
		return
	}
	for _, name := range names {
		t.ignored[filepath.Join(dir, name)] = true
	}
}
