// Package guard keeps secrets out of an agent's transcript: the hooks, their
// installation, the self-test, the PATH shims and the record of alarms.
package guard

import (
	"context"
	"fmt"

	"github.com/credcheck/credcheck/internal/agent"
	"github.com/credcheck/credcheck/internal/environ"
	"github.com/credcheck/credcheck/internal/hint"
)

// WithShims puts the shims first on PATH, if the guard is installed.
func WithShims(env environ.Env) environ.Env { return env }

// Preflight fails if the guard is installed for the agent but would be
// disarmed when argv starts it in dir.
func Preflight(_ context.Context, env environ.Env, dir string, a agent.Agent, _ []string) (warnings []error, err error) {
	for _, c := range a.Clients {
		if status := c.Guard(env, dir); status.State == agent.Disarmed {
			return nil, hint.Wrap(fmt.Errorf("the guard for %s is disarmed: %s", c.Title, status.Cause), "%s", status.Fix)
		}
	}
	return nil, nil
}
