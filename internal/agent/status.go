package agent

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/credcheck/credcheck/internal/environ"
	"github.com/credcheck/credcheck/internal/userfile"
)

// GuardState says whether the guard protects a client.
type GuardState string

// Disarmed means installed, then broken.
const (
	NotInstalled GuardState = "not-installed"
	Armed        GuardState = "armed"
	Disarmed     GuardState = "disarmed"
)

// GuardStatus is the guard's state for one client.
type GuardStatus struct {
	Client string
	State  GuardState
	Cause  string // why it is disarmed
	Fix    string // shell text: commands, and advice as # comments
}

// Guard checks from outside whether the client, started with env in dir, would
// be guarded. It only reads files.
func (c *Client) Guard(env environ.Env, dir string) GuardStatus {
	if _, err := os.Lstat(filepath.Join(env.DataHome(), "credcheck", "guard", c.Name+".json")); userfile.Absent(err) {
		return GuardStatus{Client: c.Name, State: NotInstalled}
	}
	path := filepath.Join(c.Home(env), c.hooksFile)
	if data, _ := userfile.ReadText(path, userfile.MaxSettings); !bytes.Contains(data, []byte(" hook "+c.Name)) {
		return GuardStatus{c.Name, Disarmed, env.Tilde(path) + " no longer names the hook", "credcheck guard install --agent " + c.Name}
	}
	return GuardStatus{Client: c.Name, State: Armed}
}
