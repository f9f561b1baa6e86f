package service

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"
)

// An account is whose use a budget counts: a client's, a link's, or one client's of one link.
type account struct {
	network netip.Addr
	link    uint64
}

func (a account) group() (sum byte) {
	for _, b := range a.network.As16() {
		sum += b
	}
	return sum
}

// maxAccounts bounds the memory of one budget.
const maxAccounts = 10_000

// A budget lets each account do something a burst of times, and then at a steady pace.
type budget struct {
	burst    int
	refill   time.Duration
	accounts func() *otter.Cache[account, *rate.Limiter]
	// These are Unix times in nanoseconds after which no account is empty: none at
	// all, and none of a group. They spare most redirects the look-up.
	dryUntil      atomic.Int64
	groupDryUntil [256]atomic.Int64
}

func newBudget(burst int, refill time.Duration) *budget {
	return &budget{burst: burst, refill: refill, accounts: sync.OnceValue(func() *otter.Cache[account, *rate.Limiter] {
		return otter.Must(&otter.Options[account, *rate.Limiter]{MaximumSize: maxAccounts})
	})}
}

func (b *budget) someoneIsDry(now time.Time) bool { return now.UnixNano() < b.dryUntil.Load() }

// wait returns how long an account has to wait until it may spend.
func (b *budget) wait(a account, now time.Time) time.Duration {
	if now.UnixNano() >= b.groupDryUntil[a.group()].Load() {
		return 0
	}
	limiter, known := b.accounts().GetIfPresent(a)
	if !known {
		return 0
	}
	return time.Duration(max(1-limiter.TokensAt(now), 0) * float64(b.refill))
}

// spend takes one from an account, or says how long it has to wait.
func (b *budget) spend(a account, now time.Time) (refund func(), wait time.Duration) {
	return b.spendN(a, now, 1)
}

func (b *budget) spendN(a account, now time.Time, n int) (refund func(), wait time.Duration) {
	limiter, _ := b.accounts().ComputeIfAbsent(a, func() (*rate.Limiter, bool) {
		return rate.NewLimiter(rate.Every(b.refill), b.burst), false
	})
	reservation := limiter.ReserveN(now, n)
	refund = func() { reservation.CancelAt(now) }
	if wait = reservation.DelayFrom(now); wait > 0 {
		refund()
	}
	if limiter.TokensAt(now) < 1 {
		b.dryUntil.Store(now.Add(b.refill).UnixNano())
		b.groupDryUntil[a.group()].Store(now.Add(b.refill).UnixNano())
	}
	return refund, wait
}

// A charge names an account of a budget.
type charge struct {
	budget  *budget
	account account
}

// spendAll takes n from each of some accounts, or from none if one has to wait.
func spendAll(n int, charges ...charge) (refund func(), wait time.Duration) {
	now := time.Now()
	var refunds []func()
	refund = func() {
		for _, refundOne := range refunds {
			refundOne()
		}
	}
	for _, c := range charges {
		refundOne, wait := c.budget.spendN(c.account, now, n)
		if wait > 0 {
			refund()
			return nil, wait
		}
		refunds = append(refunds, refundOne)
	}
	return refund, 0
}
