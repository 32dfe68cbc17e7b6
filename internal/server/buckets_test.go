package server

import (
	"strconv"
	"testing"
	"time"

	"github.com/credcheck/credcheck/internal/server/acl"
)

func TestBucketsForgetOnlyTheIdle(t *testing.T) {
	var b buckets
	quick, slow, now := acl.Limits{PerHour: 3600, Burst: 1}, acl.Limits{PerHour: 1, Burst: 1}, time.Now()
	b.take("spent", slow, now)
	for i := range 30_000 {
		now = now.Add(100 * time.Millisecond)
		b.take(strconv.Itoa(i), quick, now)
	}
	if len(b.byID) > 256 {
		t.Errorf("%d buckets are kept", len(b.byID))
	}
	if wait := b.take("spent", slow, now).Round(time.Second); wait != 10*time.Minute {
		t.Errorf("wait = %s, want the rest of the hour", wait)
	}
}
