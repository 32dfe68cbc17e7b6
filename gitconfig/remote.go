package gitconfig

import (
	"cmp"
	"slices"
	"strings"
)

// Remote is a remote that names a repository in GitHub's way. Nothing says that
// its host is GitHub, or can be trusted: a checkout chose it.
type Remote struct {
	Name       string
	Host       string // in lower case, with an SSH alias resolved
	Repository string // OWNER/NAME
	Default    bool   // it is remote.pushDefault or, where that is not set, origin
}

// Remotes lists the checkout's remotes. One whose push URL names another
// repository than its fetch URL is listed twice, for pushing first.
func (c *Config) Remotes() []Remote {
	all := c.settings()
	preferred := cmp.Or(all.get("remote.pushdefault"), "origin")
	var remotes []Remote
	for _, name := range []string{"pushurl", "url"} {
		for _, s := range all {
			if !s.is("remote", name) {
				continue
			}
			a, ok := c.resolve(s.value)
			remote := Remote{s.subsection, a.host, a.repository(), s.subsection == preferred}
			if ok && !slices.Contains(remotes, remote) {
				remotes = append(remotes, remote)
			}
		}
	}
	return remotes
}

// resolve finds the repository that a URL names: as it is written or, if it is
// a shorthand such as gh:acme/web, after the user's insteadOf rules.
func (c *Config) resolve(url string) (address, bool) {
	a := c.locate(url)
	if expanded := c.settings().expand(url); expanded != url && (a.repository() == "" || !strings.Contains(a.host, ".")) {
		a = c.locate(expanded)
	}
	return a, a.repository() != ""
}

// locate is parseAddress with the host that the connection would really go to.
func (c *Config) locate(url string) address {
	a := parseAddress(url)
	if a.ssh {
		a.host = c.ssh().HostName(a.host)
	}
	switch a.host = strings.ToLower(a.host); a.host {
	case "ssh.github.com", "www.github.com":
		a.host = "github.com"
	}
	return a
}

// expand applies the longest insteadOf rule that matches, as git does.
func (all settings) expand(url string) string {
	var best setting
	for _, s := range all {
		if s.is("url", "insteadof") && len(s.value) > len(best.value) && strings.HasPrefix(url, s.value) {
			best = s
		}
	}
	return best.subsection + url[len(best.value):]
}

// An address is a git URL, or the start of one. net/url cannot read those that
// are in scp's form or cut short, and its errors would quote a token.
type address struct {
	scheme, user, host, path string
	ssh                      bool
}

// parseAddress gives an address with no host for a local path.
func parseAddress(url string) address {
	var a address
	var authority string
	if scheme, rest, ok := strings.Cut(url, "://"); ok {
		a.scheme = strings.ToLower(scheme)
		a.ssh = strings.Contains(a.scheme, "ssh")
		authority, a.path, _ = strings.Cut(rest, "/")
	} else if before, after, ok := strings.Cut(url, ":"); ok && !strings.Contains(before, "/") && !strings.HasPrefix(after, ":") {
		a.ssh, authority, a.path = true, before, strings.TrimPrefix(after, "/")
	}
	at := strings.LastIndexByte(authority, '@')
	a.user, a.host = authority[:max(at, 0)], strings.TrimSuffix(authority[at+1:], ":443")
	if a.ssh {
		a.host, _, _ = strings.Cut(a.host, ":")
	}
	return a
}

// repository returns OWNER/NAME, or "" if the address is not of that shape.
func (a address) repository() string {
	name := strings.TrimSuffix(strings.TrimRight(a.path, "/"), ".git")
	if a.host == "" || !isRepository(name) {
		return ""
	}
	return name
}

// hasLogin reports whether the URL itself may carry a credential. A token can
// stand as the user name.
func (a address) hasLogin() bool { return a.user != "" && !a.ssh }

// on reports whether the address is on host. SSH does not share HTTPS's port.
func (a address) on(host string) bool {
	name, _, _ := strings.Cut(host, ":")
	return a.host == host || a.ssh && a.host == name
}

func isRepository(s string) bool {
	owner, name, _ := strings.Cut(s, "/")
	return isWord(owner, "-_") && isWord(name, "-_.")
}

// isWord reports whether s is letters and digits of ASCII, and extra.
func isWord(s, extra string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return s != "" && strings.Trim(s, alphanumeric+extra) == ""
}
