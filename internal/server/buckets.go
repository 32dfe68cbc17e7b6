package server

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/credcheck/credcheck/internal/server/acl"
)

// buckets limits how fast each identity spends the App's quota.
type buckets struct {
	mu      sync.Mutex
	byID    map[string]*rate.Limiter
	sweepAt int
}

// take spends one of id's tokens, or says how long it must wait for one.
func (b *buckets) take(id string, limits acl.Limits, now time.Time) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	perSecond := rate.Limit(limits.PerHour) / 3600
	bucket := b.byID[id]
	if bucket == nil {
		b.sweep(now)
		bucket = rate.NewLimiter(perSecond, limits.Burst)
		b.byID[id] = bucket
	}
	bucket.SetLimitAt(now, perSecond) // a reload may have changed both
	bucket.SetBurstAt(now, limits.Burst)
	if bucket.AllowN(now, 1) {
		return 0
	}
	return max(time.Duration((1-bucket.TokensAt(now))/float64(perSecond)*float64(time.Second)), time.Second)
}

// sweep forgets the buckets that are full again, each time their number has
// doubled: CI makes a new identity for every branch.
func (b *buckets) sweep(now time.Time) {
	if b.byID == nil {
		b.byID = map[string]*rate.Limiter{}
	}
	if len(b.byID) >= b.sweepAt {
		maps.DeleteFunc(b.byID, func(_ string, bucket *rate.Limiter) bool { return bucket.TokensAt(now) >= float64(bucket.Burst()) })
		b.sweepAt = max(2*len(b.byID), 256)
	}
}
