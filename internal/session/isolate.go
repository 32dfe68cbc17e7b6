package session

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/credcheck/credcheck/internal/environ"
	"github.com/credcheck/credcheck/internal/hint"
)

// InsideCommand is the hidden command that must call Inside with its arguments.
const InsideCommand = "__inside"

// The launcher and its copy in the sandbox talk over a socket. Inwards, each
// byte is a signal to pass on. Outwards, it is one of these.
const (
	saidReady     = 'r'
	saidSuspended = 's'
)

// Descriptors in bubblewrap.
const (
	channelFD = 3
	stderrFD  = 4 // the user's; bubblewrap's own is captured
)

const withoutIsolate = "or leave out --isolate, and accept that the agent can read what you can"

// CheckIsolation refuses a machine on which a session cannot be isolated.
func CheckIsolation(env environ.Env) error {
	if runtime.GOOS != "linux" {
		return hint.Wrap(errors.New("--isolate works only on Linux"), "start the agent in a container, with 'tokenbroker lease'\n"+withoutIsolate)
	}
	if _, err := env.LookPath("bwrap"); err != nil {
		return hint.Wrap(errors.New("--isolate needs bubblewrap, and bwrap is not on PATH"), "install the bubblewrap package\n"+withoutIsolate)
	}
	if strings.Contains(env.Get("DBUS_SESSION_BUS_ADDRESS"), "abstract=") {
		return hint.Wrap(errors.New("--isolate cannot hide the keyring: the session bus is on an abstract socket, which is no file"),
			"use a bus with a path, as the dbus-user-session package sets up\n"+withoutIsolate)
	}
	return nil
}

// sandbox is a child inside bubblewrap. bubblewrap passes on no signal, and
// does not tell when its command is suspended, so the first process in the
// sandbox is this program again, which does both.
type sandbox struct {
	bwrap   *exec.Cmd
	channel *os.File
}

func (s *Session) startIsolated(signals *Signals) (child, int, error) {
	args, err := s.bwrapArgs(signals)
	if err != nil {
		return nil, statusFailed, err
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, statusFailed, err
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	box := &sandbox{exec.Command(args[0], args[1:]...), os.NewFile(uintptr(pair[0]), "channel")}
	theirs := os.NewFile(uintptr(pair[1]), "channel")
	var complaint bytes.Buffer
	box.bwrap.Env, box.bwrap.ExtraFiles = s.env.Pairs(), []*os.File{theirs, os.Stderr}
	box.bwrap.Stdin, box.bwrap.Stdout, box.bwrap.Stderr = os.Stdin, os.Stdout, &complaint
	// bubblewrap shares the terminal's signals with the agent, and must not die of them.
	signal.Ignore(signals.caught...)
	err = box.bwrap.Start()
	signals.catch(nil)
	_ = theirs.Close()
	if err == nil && box.hear() != saidReady {
		err = errors.Join(box.bwrap.Wait(), errors.New(strings.TrimSpace(complaint.String())))
	}
	if err != nil {
		return nil, statusFailed, hint.Wrap(fmt.Errorf("cannot isolate the session: bubblewrap: %w", err),
			"bubblewrap needs user namespaces, which a container or an AppArmor rule may forbid\n"+withoutIsolate)
	}
	return box, 0, nil
}

func (s *Session) bwrapArgs(signals *Signals) ([]string, error) {
	bwrap, err := s.opts.Env.LookPath("bwrap")
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	masks, err := s.masks()
	if err != nil {
		return nil, hint.Wrap(fmt.Errorf("cannot isolate the session: %w", err), "mend that\n"+withoutIsolate)
	}
	var restore []string
	for _, sig := range signals.caught {
		restore = append(restore, strconv.Itoa(int(sig.(syscall.Signal))))
	}
	// No --new-session: the agent needs its terminal. Without capabilities, not even root can lift a mask.
	return slices.Concat(
		[]string{bwrap, "--unshare-user", "--unshare-pid", "--as-pid-1", "--die-with-parent", "--cap-drop", "ALL", "--dev-bind", "/", "/", "--proc", "/proc"},
		masks,
		[]string{"--chdir", s.opts.Dir, "--", self, InsideCommand, strings.Join(restore, ","), s.opts.Program.Path}, s.opts.Program.Args,
	), nil
}

func (b *sandbox) hear() byte {
	var said [1]byte
	_, _ = io.ReadFull(b.channel, said[:])
	return said[0]
}

func (b *sandbox) signal(sig syscall.Signal) { _, _ = b.channel.Write([]byte{byte(sig)}) }

func (b *sandbox) wait() (int, bool) {
	if b.hear() == saidSuspended {
		return 0, true
	}
	_ = b.bwrap.Wait()
	if status := b.bwrap.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return statusSignalled + int(status.Signal()), false
	}
	return b.bwrap.ProcessState.ExitCode(), false
}
