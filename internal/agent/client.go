package agent

import (
	"cmp"
	"path/filepath"

	"github.com/credcheck/credcheck/internal/environ"
)

// Client is one agent program. Each has a file of its own here.
type Client struct {
	Name  string // also the name of its program
	Title string

	home           func(environ.Env) string
	transcripts    []string // folders in its home
	rereadsStartup func(environ.Env) bool
	loadsDotEnv    bool
	hooksFile      string // in its home
}

// Clients lists the clients that the guard can be installed for.
func Clients() []*Client { return []*Client{&claude, &codex, &gemini} }

// ClientNames lists the names of Clients.
func ClientNames() []string {
	var names []string
	for _, c := range Clients() {
		names = append(names, c.Name)
	}
	return names
}

// ClientNamed returns nil if there is no such client.
func ClientNamed(name string) *Client {
	for _, c := range Clients() {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Home is the folder that holds the user's settings for this client.
func (c *Client) Home(env environ.Env) string { return c.home(env) }

// folder is the absolute path in the named variable, or else fallback.
func folder(env environ.Env, variable, fallback string) string {
	var dir string
	if filepath.IsAbs(env.Get(variable)) {
		dir = filepath.Clean(env.Get(variable))
	}
	return cmp.Or(dir, env.Expand(fallback))
}
