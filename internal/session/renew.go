package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/credcheck/credcheck/broker"
	"github.com/credcheck/credcheck/internal/ghapi"
	"github.com/credcheck/credcheck/internal/hint"
	"github.com/credcheck/credcheck/internal/secret"
	"github.com/credcheck/credcheck/internal/sessiondir"
)

const (
	// tick is how often, at least, the clock is read. A timer set for the renewal
	// itself would not count the time that the machine sleeps.
	tick = 250 * time.Millisecond
	// maxMargin is how long before its end a token is replaced, if half its life is longer.
	maxMargin = 15 * time.Minute
	maxPause  = 30 * time.Second
	// mintGrace lets a request that is under way finish, so that its token can be revoked.
	mintGrace = 2 * time.Second
)

// A slot is one repository's succession of tokens. Only its own goroutine
// changes it, and holds Session.mu to change tokens.
type slot struct {
	request broker.Request
	// tokens are oldest first. A replaced one stays for a push that is using it.
	tokens  []*token
	life    time.Duration // of the last one minted
	minting retry
	ending  retry
	warned  bool
}

func (sl *slot) repository() string { return sl.request.Repository.String() }

// current is the token to hand out, or nil.
func (sl *slot) current() *token {
	if n := len(sl.tokens); n > 0 && !sl.tokens[n-1].withdrawn {
		return sl.tokens[n-1]
	}
	return nil
}

type token struct {
	held
	born      time.Time
	life      time.Duration
	withdrawn bool // it leaked, or the session was revoked
}

// left believes whichever clock says less: the monotonic one stands still in
// sleep, and the wall clock can be set back.
func (t *token) left(now time.Time) time.Duration {
	return t.life - max(now.Sub(t.born), now.Round(0).Sub(t.born.Round(0)))
}

func (t *token) margin() time.Duration { return min(t.life/2, maxMargin) }

// retry spaces out the attempts at something that fails.
type retry struct {
	failed time.Time
	pause  time.Duration
}

func (r *retry) due(now time.Time) bool {
	return now.Round(0).Sub(r.failed.Round(0)).Abs() >= r.pause
}

// after notes an attempt's result. Short-lived tokens get short pauses.
func (r *retry) after(err error, now time.Time, life time.Duration) {
	if err == nil {
		*r = retry{}
		return
	}
	r.failed, r.pause = now, min(max(2*r.pause, tick), life/8, maxPause)
	if limited := (*ghapi.Error)(nil); errors.As(err, &limited) {
		r.pause = max(r.pause, limited.RetryAfter)
	}
}

// mintFirst fills every slot, side by side. Only the first token of the
// session's own repository pins the checkout.
func (s *Session) mintFirst(ctx context.Context) error {
	if len(s.slots) == 0 {
		return s.recordStart()
	}
	var group errgroup.Group
	for i, slot := range s.slots {
		origin := s.unpinned()
		if i == 0 {
			origin = s.opts.Origin
		}
		group.Go(func() error { return s.mint(ctx, slot, origin) })
	}
	return group.Wait()
}

func (s *Session) unpinned() broker.Origin {
	origin := s.opts.Origin
	origin.Checkout = ""
	return origin
}

func (s *Session) mint(ctx context.Context, sl *slot, origin broker.Origin) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(mintGrace, cancel) })()
	req := sl.request
	req.Origin = origin
	asked := s.opts.Now()
	minted, err := s.opts.Broker.Mint(graceful, req)
	if err != nil {
		return err
	}
	t := newToken(minted, origin, asked)
	if err := s.entry.hold(t.held); err != nil {
		return errors.Join(fmt.Errorf("cannot store the token: %w", err), s.opts.Broker.Revoke(graceful, minted, origin))
	}
	sl.life, t.withdrawn = t.life, s.entry.revoked()
	return s.change(func() { sl.tokens = append(sl.tokens, t) })
}

// newToken counts a token's life from when it was asked for, which leaves the
// next one as long to come as this one took.
func newToken(minted broker.Token, origin broker.Origin, now time.Time) *token {
	ends := minted.ExpiresAt.Add(-minted.Skew)
	if minted.Skew != 0 {
		ends = ends.Add(-time.Second) // it was read from a header that gives whole seconds
	}
	grant := sessiondir.Grant{
		Fingerprint: minted.Fingerprint(), Host: minted.Repository.Host, Repository: minted.Repository.String(),
		Permissions: map[string]string{}, IssuedAt: now.Add(minted.Skew).UTC().Truncate(time.Second), ExpiresAt: minted.ExpiresAt,
	}
	for name, level := range minted.Permissions {
		grant.Permissions[name] = string(level)
	}
	return &token{held: held{grant, secret.New(minted.Reveal()), origin, ends}, born: now, life: max(ends.Sub(now), 2*tick)}
}

// keepFresh tends a slot until ctx ends.
func (s *Session) keepFresh(ctx context.Context, sl *slot) {
	for ghapi.Pause(ctx, min(tick, sl.life/16)) {
		revoked := s.entry.revoked()
		s.withdraw(sl, revoked)
		s.retire(ctx, sl)
		if !revoked {
			s.renew(ctx, sl)
		}
	}
}

// withdraw stops handing out tokens that have leaked, or all of them.
func (s *Session) withdraw(sl *slot, all bool) {
	for _, t := range sl.tokens {
		if !t.withdrawn && (all || s.folder.Leaked(t.Fingerprint)) {
			_ = s.change(func() { t.withdrawn = true }) // revoking it does not depend on the files
		}
	}
}

// retire revokes withdrawn tokens, and replaced ones that are about to end.
func (s *Session) retire(ctx context.Context, sl *slot) {
	for _, t := range slices.Clone(sl.tokens) {
		now := s.opts.Now()
		spent := t != sl.current() && t.left(now) < t.margin()/4
		if !t.withdrawn && !spent || !sl.ending.due(now) {
			continue
		}
		var err error
		if t.left(now) > -clockDoubt && (s.entry.has(t.file()) || !s.entry.has(infoFile)) { // else 'tokenbroker revoke' has done it
			err = s.entry.release(ctx, s.opts.Broker, t.held)
		} else {
			err = s.entry.forget(t.held)
		}
		if sl.ending.after(err, now, sl.life); err == nil {
			_ = s.change(func() { sl.tokens = slices.DeleteFunc(sl.tokens, func(other *token) bool { return other == t }) })
		}
	}
}

// renew says nothing while the old token still works, so as not to write over
// a full-screen agent for a passing fault.
func (s *Session) renew(ctx context.Context, sl *slot) {
	t, now := sl.current(), s.opts.Now()
	if t != nil && t.left(now) > t.margin() || !sl.minting.due(now) {
		return
	}
	err := s.mint(ctx, sl, s.unpinned())
	now = s.opts.Now()
	sl.minting.after(err, now, sl.life)
	switch {
	case err == nil:
		sl.warned = false
	case !sl.warned && ctx.Err() == nil && (t == nil || t.left(now) <= 0):
		sl.warned = true
		s.opts.Warn(hint.Wrap(fmt.Errorf("the token for %s has ended and cannot be renewed: %w", sl.repository(), err),
			"the session keeps trying; until then git and gh cannot reach the repository\n%s", hint.Of(err)))
	}
}

// change edits the tokens, and brings the session's folder up to date.
func (s *Session) change(edit func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	return s.publish()
}

// publish writes the grants first, so that a reader never finds a token without its own.
func (s *Session) publish() error {
	errs := []error{s.folder.PutRecord(s.record())}
	var own secret.Value
	var ends []time.Time
	for i, sl := range s.slots {
		var value secret.Value
		if t := sl.current(); t != nil {
			value, ends = t.Token, append(ends, t.Ends)
		}
		if i == 0 {
			own = value
		}
		errs = append(errs, s.folder.PutToken(sl.repository(), value))
	}
	if err := errors.Join(append(errs, s.writeGhHosts(own), s.folder.PutExpiry(ends))...); err != nil {
		return fmt.Errorf("cannot write the session's folder: %w", err)
	}
	return nil
}

func (s *Session) record() sessiondir.Record {
	e := s.entry
	r := sessiondir.Record{ID: e.ID, Agent: e.Agent, Host: e.Host, Repository: e.Repository, Grants: []sessiondir.Grant{}}
	for _, sl := range s.slots {
		for _, t := range sl.tokens {
			r.Grants = append(r.Grants, t.Grant)
		}
	}
	return r
}
