package session

import (
	"errors"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/credcheck/credcheck/internal/environ"
)

// Inside is the first process in a sandbox. Its arguments are the signals to
// put back to their defaults, the program's path, and the command line. It
// returns the status to exit with, which ends every process in the sandbox.
func Inside(env environ.Env, args []string) (int, error) {
	if len(args) < 3 || os.Getpid() != 1 {
		return statusFailed, errors.New("this command is only for 'tokenbroker run --isolate' to call")
	}
	syscall.CloseOnExec(channelFD)
	channel := os.NewFile(channelFD, "channel")
	if err := errors.Join(unix.Dup2(stderrFD, 2), unix.Close(stderrFD)); err != nil {
		return statusFailed, err
	}
	// A child inherits an ignored signal, but not a caught one.
	dropped := make(chan os.Signal, 1)
	for number := range strings.SplitSeq(args[0], ",") {
		if n, err := strconv.Atoi(number); err == nil {
			signal.Notify(dropped, syscall.Signal(n))
		}
	}
	if _, err := channel.Write([]byte{saidReady}); err != nil {
		return statusFailed, err
	}
	agent, status, err := spawn(Program{args[1], args[2:]}, env)
	if err != nil {
		return status, err
	}
	agent.waitFor = -1
	go passOn(channel, agent)
	for {
		status, suspended := agent.wait()
		if !suspended {
			return status, nil
		}
		_, _ = channel.Write([]byte{saidSuspended})
	}
}

func passOn(channel *os.File, to child) {
	for sig := make([]byte, 1); ; to.signal(syscall.Signal(sig[0])) {
		if _, err := channel.Read(sig); err != nil {
			return
		}
	}
}
