package discover

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/credcheck/credcheck/internal/plain"
)

const maxGitFiles = 200 // that git passes over, and that are listed one by one

// gitSearch reads git's settings. Each file is opened once, however many
// checkouts share it.
type gitSearch struct {
	*search
	files   map[string]*file // nil for one that is empty or cannot be read
	listed  int
	helpers []*helper
}

func (s *search) findInGit() {
	g := &gitSearch{search: s, files: map[string]*file{}}
	for _, path := range s.globalGitFiles() {
		g.file(path, true) // git passes in silence over one that it may not read
	}
	for _, c := range s.git() {
		g.read(c)
		g.readSubmodules(c.root)
		s.findAskPass(c)
		if c.failed {
			g.salvage(c.root)
		}
	}
	for _, c := range s.git() {
		g.readIncluded(c)
	}
	for _, path := range s.usualGitFiles() {
		g.readPassedOver(path, "/", false)
	}
	for _, f := range g.files {
		if f != nil {
			f.rest(false)
		}
	}
	s.findInHelpers(g.helpers)
}

func (g *gitSearch) file(path string, inherited bool) *file {
	f, ok := g.files[path]
	if !ok && path != "" {
		f = g.open(path, Source{Kind: "git-config", Inherited: inherited})
		g.files[path] = f
	}
	return f
}

// salvage finds what it can in the files of a config that git could not list.
func (g *gitSearch) salvage(root string) {
	for _, path := range append(g.globalGitFiles(), filepath.Join(root, ".git", "config")) {
		if f := g.file(path, true); f != nil {
			f.rest(true)
		}
	}
}

// readIncluded reads the files of conditional includes that do not apply here.
func (g *gitSearch) readIncluded(c *gitConfig) {
	for _, one := range c.settings {
		if one.is("includeif", "path") || one.is("include", "path") {
			g.readPassedOver(under(filepath.Dir(one.file), g.Env.Expand(one.value)), c.root, one.checkout)
		}
	}
}

func (g *gitSearch) readPassedOver(path, root string, checkout bool) {
	if _, done := g.files[path]; done || g.InheritedOnly || g.file(path, false) == nil {
		return
	}
	if g.listed++; g.listed <= maxGitFiles { // beyond that, only tokens of a known format are found
		c := g.gitFile(path, root, checkout, false)
		g.read(c)
		g.readIncluded(c)
	}
}

// readSubmodules reads the other files from which git and Git LFS take URLs.
func (g *gitSearch) readSubmodules(root string) {
	if !isCheckout(root) {
		return
	}
	paths := []string{filepath.Join(root, ".gitmodules"), filepath.Join(root, ".lfsconfig")}
	modules := filepath.Join(root, ".git", "modules")
	walk(modules, maxCheckoutDepth, maxWalked, func(dir string) bool {
		if exists(filepath.Join(dir, "HEAD")) {
			paths = append(paths, filepath.Join(dir, "config"))
			paths = append(paths, glob(dir, "modules/*/config")...)
			return false
		}
		return true
	}, func(string, error) {})
	for _, path := range paths {
		if f := g.file(path, true); f != nil && len(inText("", string(f.text))) > 0 {
			c := g.gitFile(path, root, true, true)
			c.settings = append(c.settings, g.overrides()...)
			g.read(c)
		}
	}
}

// overrides are the empty settings that come after any checkout's, and cancel them.
func (g *gitSearch) overrides() []gitSetting {
	all := g.git()[0].settings
	start := len(all)
	for start > 0 && !all[start-1].checkout {
		start--
	}
	return slices.DeleteFunc(slices.Clone(all[start:]), func(one gitSetting) bool { return start == 0 || one.value != "" })
}

func (g *gitSearch) read(c *gitConfig) {
	lastReset := map[gitSetting]int{}
	for i, one := range c.settings {
		if one.value == "" {
			lastReset[gitSetting{section: one.section, subsection: one.subsection, name: one.name}] = i
		}
	}
	for i, one := range c.settings {
		g.file(one.file, c.inUse)
		inUse := c.inUse && sentByGit(one)
		switch {
		case one.is("credential", "helper") && one.value != "":
			inUse = g.addHelper(c, i).servesAny(g.githubHosts())
		case one.is("http", "extraheader"):
			inUse = inUse && lastReset[gitSetting{section: one.section, subsection: one.subsection, name: one.name}] < i+1
		}
		g.addSetting(c, one, inUse)
	}
}

// sentByGit is false for the settings that other tools keep in git's config.
func sentByGit(one gitSetting) bool {
	return slices.Contains([]string{"remote", "url", "submodule", "branch", "lfs", "http", "credential", "core"}, one.section)
}

func (g *gitSearch) addSetting(c *gitConfig, one gitSetting, inUse bool) {
	inKey := inText("", one.subsection)
	name, value := one.name, one.value
	if header, rest, ok := strings.Cut(value, ":"); ok && one.is("http", "extraheader") {
		name, value = header, strings.TrimSpace(rest)
	}
	for _, found := range union(inKey, inValue(name, value)) {
		from := Source{Kind: "git-config", Where: "git's settings in the environment", Detail: one.key(), Inherited: inUse}
		from.Remove = "unset GIT_CONFIG_COUNT GIT_CONFIG_PARAMETERS"
		if one.section == "http" || one.section == "credential" {
			from.Host = strings.TrimPrefix(parseURL(one.subsection).host, "*.")
		}
		found.forGitHub = found.forGitHub || found.source.Host == "" && from.Host == "" && isMeantForGitHub(one, found)
		f := g.files[one.file]
		if f == nil {
			from.Where = cmp.Or(g.Env.Tilde(one.file), from.Where)
			g.add(from, found)
			continue
		}
		from.Where, from.Line = f.from.Where, f.lineOf(one.value, found.value.Reveal())
		from.Remove = g.settingFix(c, one, from)
		if len(inKey) > 0 { // no command can name the key without showing it
			from.Line = f.lineOf(one.subsection)
			from.Remove = editFix(from.Where, from.Line, "Delete this section, whose name holds the secret:")
		}
		if !f.inherited[found.identity()] || len(g.git()) == 1 || one.checkout {
			f.add(from, found)
		}
	}
}

// isMeantForGitHub is true of a header that git sends to every host, and of the
// token that hub and editors keep under [github].
func isMeantForGitHub(one gitSetting, found sighting) bool {
	return one.is("http", "extraheader") || (one.section == "github" || one.section == "hub") && isLegacyToken(found.value.Reveal())
}

// key is the setting's name, without any login in it.
func (g gitSetting) key() string {
	if g.subsection == "" {
		return g.section + "." + g.name
	}
	return g.section + "." + withoutLogin(g.subsection) + "." + g.name
}

// withoutLogin also drops a URL's query.
func withoutLogin(url string) string {
	a := parseURL(url)
	if a.scheme == "" {
		return url
	}
	path, _, _ := strings.Cut(a.path, "?")
	if path != "" || strings.HasSuffix(url, "/") {
		path = "/" + path
	}
	return a.scheme + "://" + a.host + path
}

func (g *gitSearch) settingFix(c *gitConfig, one gitSetting, from Source) string {
	config := "git config --file " + shellPath(from.Where) + " "
	clean := withoutLogin(one.value)
	switch isURL := parseURL(one.value).scheme != "" && !strings.ContainsAny(one.value, " \t"); {
	case isURL && one.file == filepath.Join(c.root, ".git", "config") && one.section == "remote" && !strings.HasPrefix(one.subsection, "-") &&
		(one.name == "url" || one.name == "pushurl"):
		verb := map[string]string{"url": "set-url ", "pushurl": "set-url --push "}[one.name]
		if c.root == checkoutRoot(g.Dir) {
			return "git remote " + verb + plain.Shell(one.subsection) + " " + plain.Shell(clean)
		}
		return "git -C " + shellPath(g.Env.Tilde(c.root)) + " remote " + verb + plain.Shell(one.subsection) + " " + plain.Shell(clean)
	case isURL:
		return config + plain.Shell(one.key()) + " " + plain.Shell(clean)
	}
	return config + "--unset-all " + plain.Shell(one.key())
}

// lineOf returns the line of the first of texts that the file holds, or 0.
func (f *file) lineOf(texts ...string) int {
	for _, text := range texts {
		if i := bytes.Index(f.text, []byte(text)); i >= 0 && text != "" {
			return (&lineCounter{text: f.text}).at(i)
		}
	}
	return 0
}

// findAskPass reports the program that git asks when no helper answers. An
// editor's gives the editor's own login, or prompts, so it is never run.
func (s *search) findAskPass(c *gitConfig) {
	source, fix := "$GIT_ASKPASS", "export GIT_ASKPASS="
	program, set := s.Env.Lookup("GIT_ASKPASS")
	if one := c.get("core.askpass"); !set {
		program, source = one.value, "core.askPass in "+s.Env.Tilde(one.file)
	}
	if program != "" && !slices.Contains([]string{"echo", "true", "false"}, filepath.Base(program)) {
		s.miss(Unchecked{source, true, "git would ask this program for a login, and it cannot be run without the risk of a prompt", fix})
	}
}
