package discover

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxCheckoutDepth = 6     // below a folder of Machine.Dirs
	maxWalked        = 20000 // folders, below each
	maxPackageDepth  = 2     // below a checkout's root
	maxPackages      = 300   // folders, in each checkout
)

// checkoutRoot returns the top of the checkout that holds dir, or "".
func checkoutRoot(dir string) string {
	for ; !isCheckout(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

func isCheckout(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// loadCheckouts lists the checkouts under Machine.Dirs.
func (s *search) loadCheckouts() (checkouts []string) {
	for _, top := range s.Dirs {
		complete := walk(top, maxCheckoutDepth, maxWalked, func(dir string) bool {
			found := isCheckout(dir)
			if found {
				checkouts = append(checkouts, dir)
			}
			return !found || dir == top
		}, func(dir string, err error) { s.missFile(dir, false, err) })
		if !complete {
			s.miss(Unchecked{s.Env.Tilde(top), true, fmt.Sprintf("it has over %d folders, and the rest were not searched", maxWalked), "# Give --dir a smaller folder."})
		}
	}
	return distinct(checkouts)
}

// walk visits top and the folders below it, nearest first, and enters those for
// which visit says so. It enters no link. It is false if it stopped at the limit.
func walk(top string, depth, limit int, visit func(dir string) bool, fail func(dir string, err error)) bool {
	level := []string{top}
	for ; len(level) > 0; depth-- {
		var next []string
		for _, dir := range level {
			if limit--; limit < 0 {
				return false
			}
			if visit(dir) && depth > 0 && (dir == top || !isLink(dir)) {
				below, err := subfolders(dir)
				if next = append(next, below...); err != nil {
					fail(dir, err)
				}
			}
		}
		level = next
	}
	return true
}

// subfolders leaves out hidden folders, and those that hold other people's code.
func subfolders(dir string) (below []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if name[0] == '.' || slices.Contains([]string{"node_modules", "vendor", "venv", "__pycache__"}, name) {
			continue
		}
		if path := filepath.Join(dir, name); entry.IsDir() || entry.Type() == os.ModeSymlink && isFolder(path) {
			below = append(below, path)
		}
	}
	return below, err
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Type() == os.ModeSymlink
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// projectFolders are where an agent started in Dir looks for a project's files:
// Dir and its parents, as far as the checkout's root or the home.
func (s *search) projectFolders() []string {
	if s.Dir == "" {
		return nil
	}
	root, folders := checkoutRoot(s.Dir), []string{s.Dir}
	for dir := s.Dir; dir != filepath.Dir(dir); {
		if dir = filepath.Dir(dir); within(dir, root) || within(dir, s.Env.Home()) {
			folders = append(folders, dir)
		}
	}
	return folders
}

// packageFiles are the files with a wanted name near a checkout's root, where a
// repository of several packages keeps a .env for each. A home that is a checkout
// is not walked.
func (s *search) packageFiles(root string, wanted func(name string) bool) (paths []string) {
	if root == "" || within(s.Env.Home(), root) {
		return nil
	}
	walk(root, maxPackageDepth, maxPackages, func(dir string) bool {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name := entry.Name(); strings.Contains(name, "env") && wanted(name) {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
		return true
	}, func(string, error) {})
	return paths
}

func within(path, dir string) bool {
	return dir != "" && (path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/"))
}
