package session

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

var (
	// ending are the signals that call off a session which is still starting.
	ending = []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP}
	// fromTerminal are those that a terminal sends to its whole foreground group.
	fromTerminal = []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTSTP, syscall.SIGWINCH}
	passedOn     = []os.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM, syscall.SIGTSTP, syscall.SIGCONT, syscall.SIGWINCH}
)

// Signals keeps a launcher alive until it has revoked its tokens.
type Signals struct {
	caught   []os.Signal
	incoming chan os.Signal
}

// CatchSignals lasts for the rest of the process. A signal that is ignored, as
// under nohup, stays so for the child.
func CatchSignals() *Signals {
	s := &Signals{incoming: make(chan os.Signal, 16)}
	s.catch(slices.DeleteFunc(slices.Clone(ending), signal.Ignored))
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed stderr is no reason to die
	return s
}

func (s *Signals) catch(more []os.Signal) {
	s.caught = append(s.caught, more...)
	signal.Notify(s.incoming, s.caught...)
}

// Until runs work with a context that ends at the first signal. It returns the
// status that a shell gives for that signal, or 0 if none came.
func (s *Signals) Until(ctx context.Context, work func(context.Context)) int {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(ctx)
	}()
	select {
	case <-done:
		return 0
	case sig := <-s.incoming:
		cancel()
		<-done
		return statusSignalled + int(sig.(syscall.Signal))
	}
}

// relay stands in for the child until it ends, and returns its status. The
// launcher is suspended when the child is and only then, for it is the launcher
// that the shell watches.
func (s *Signals) relay(c child) int {
	signal.Ignore(syscall.SIGTTIN, syscall.SIGTTOU)
	suspended, ended := make(chan struct{}), make(chan int)
	go func() {
		status, stopped := c.wait()
		for ; stopped; status, stopped = c.wait() {
			suspended <- struct{}{}
		}
		ended <- status
	}()
	for asked := false; ; {
		select {
		case sig := <-s.incoming:
			asked = asked || sig == syscall.SIGTSTP
			// A second Ctrl-C would make most agents quit.
			if _, foreground := terminal(); !foreground || !slices.Contains(fromTerminal, sig) {
				c.signal(sig.(syscall.Signal))
			}
		case <-suspended:
			// With no terminal, whoever stopped the child will wake only the child.
			if attached, _ := terminal(); attached || asked {
				asked = false
				_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
			}
		case status := <-ended:
			return status
		}
	}
}

// terminal reports whether the launcher has a controlling terminal, and whether
// it is in that terminal's foreground.
func terminal() (attached, foreground bool) {
	tty, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false, false
	}
	defer unix.Close(tty)
	group, err := unix.IoctlGetInt(tty, unix.TIOCGPGRP)
	return true, err == nil && group == syscall.Getpgrp()
}
