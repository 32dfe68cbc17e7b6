package discover

import (
	"errors"
	"time"

	sshagent "golang.org/x/crypto/ssh/agent"
)

// listAgent asks an agent for its keys, which signs nothing. namedBy is the
// setting that leads to it, or "".
func (s *search) listAgent(socket, namedBy string, inherited bool) {
	where := s.Env.Tilde(socket)
	forget := "SSH_AUTH_SOCK=" + shellPath(where) + " ssh-add -D"
	if socket == s.Env.Get("SSH_AUTH_SOCK") {
		forget = "ssh-add -D"
	}
	keys, err := s.agentKeys(socket)
	if err != nil {
		s.miss(Unchecked{"the SSH agent at " + where, inherited, cause(err), "# Restart or stop that agent, then try again."})
	}
	for _, key := range keys {
		one := inPublicKey(key.Blob)
		one.key.Loaded = true
		s.add(Source{Kind: "ssh-agent", Where: where, Detail: namedBy, Inherited: inherited, Remove: forget}, one)
	}
}

func (s *search) agentKeys(socket string) (keys []*sshagent.Key, err error) {
	conn, err := s.dial(socket)
	if conn == nil {
		return nil, err
	}
	defer conn.Close()
	errStrange := errors.New("it does not answer as an SSH agent does")
	defer func() {
		if recover() != nil { // the client panics at a reply of the wrong type
			err = errStrange
		}
	}()
	asked := time.Now()
	if keys, err = sshagent.NewClient(conn).List(); err == nil {
		return keys, nil
	}
	if time.Since(asked) > answerTimeout/2 || s.ctx.Err() != nil { // the client's errors wrap nothing
		return nil, errNoAnswer
	}
	return nil, errStrange
}
