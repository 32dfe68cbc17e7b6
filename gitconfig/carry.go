package gitconfig

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/credcheck/credcheck/internal/catalog"
)

// carried returns the user's settings that a session keeps: those from files,
// and those from the environment. Copies are needed because an included file
// cannot have its url rules taken back.
func (c *Config) carried(host string) (files, command settings) {
	for _, s := range c.settings() {
		if s.section == "url" {
			s.subsection = c.harmlessBase(s.subsection, host)
		}
		if s.inCheckout() || opensRoute(s) {
			continue
		}
		if s.section == "http" || s.section == "lfs" || s.section == "safe" {
			s.value = c.env.Expand(s.value) // these are read under another HOME
		}
		if s.scope == "command" {
			command = append(command, s)
		} else {
			files = append(files, s)
		}
	}
	return files, command
}

// harmlessBase turns the target of one of the user's url rules into one with no
// login and no SSH, so that a shorthand keeps working. It is "" if there is none.
func (c *Config) harmlessBase(base, host string) string {
	switch a := c.locate(base); {
	case a.ssh && a.on(host):
		return "https://" + host + "/" + a.path
	case a.ssh && a.on("github.com"):
		return "https://github.com/" + a.path
	case a.ssh:
		return ""
	case a.hasLogin():
		return strings.Replace(base, a.user+"@", "", 1)
	}
	return base
}

// opensRoute reports whether a setting holds a credential or leads to one.
func opensRoute(s setting) bool {
	switch s.section {
	case "credential", "include", "includeif": // git has already listed what is included
		return true
	case "url":
		if s.subsection == "" {
			return true
		}
	}
	return s.is("core", "askpass") || s.is("core", "sshcommand") || s.is("http", "cookiefile") || holdsCredential(s)
}

func holdsCredential(s setting) bool {
	switch {
	case catalog.Holds(s.subsection + "\n" + s.value), parseAddress(s.subsection).hasLogin():
		return true
	case s.section == "alias", s.name == "proxy": // an alias may be called anything, and a proxy needs its login
		return false
	case s.is("http", "extraheader"):
		return s.value != ""
	}
	secretName := slices.ContainsFunc([]string{"token", "pass", "password"}, func(end string) bool { return strings.HasSuffix(s.name, end) })
	return secretName || parseAddress(s.value).hasLogin()
}

// SecretFiles returns the user's files, outside the checkout, that a session has
// no use for and that hold a credential for git: config files with one in them,
// cookie files, and the files and sockets that a helper's options name.
func (c *Config) SecretFiles() (paths []string) {
	for _, s := range c.settings() {
		switch file, inFile := strings.CutPrefix(s.origin, "file:"); {
		case s.inCheckout():
		case s.is("http", "cookiefile"):
			paths = append(paths, s.value)
		case inFile && holdsCredential(s):
			paths = append(paths, file)
		case s.is("credential", "helper"):
			paths = append(paths, c.helperFiles(s.value)...)
		}
	}
	for i, path := range paths {
		paths[i] = c.env.Expand(path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

// helperFiles reads the options of git's store and cache helpers.
func (c *Config) helperFiles(command string) (paths []string) {
	words, _ := shell.Fields(command, c.env.Get)
	for i, word := range words {
		name, value, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(words) {
			value = words[i+1]
		}
		if name == "--file" || name == "--socket" {
			paths = append(paths, value)
		}
	}
	return paths
}
