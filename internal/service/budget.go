package service

import (
	"net/netip"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"shorten/internal/cache"
)

// An account identifies whose use a budget counts. It stands for a client, for a link, or
// for one client's use of one link. The zero account stands for everyone.
type account struct {
	network netip.Addr
	link    uint64
}

// group hashes an account to one of 256 groups, by its address.
func (a account) group() (sum byte) {
	for _, b := range a.network.As16() {
		sum += b
	}
	return sum
}

// maxAccounts bounds the memory of one budget.
const maxAccounts = 10_000

// A budget is a rate limit with a token bucket for each account. An account may spend
// burst tokens at once, and regains one in each refill period.
type budget struct {
	burst    int
	refill   time.Duration
	accounts *cache.Cache[account, *rate.Limiter]
	// emptyUntil is the Unix time, in nanoseconds, after which every account has a token
	// again. groupEmptyUntil is the same for each group of accounts. They let most
	// redirects skip the look-up of their account.
	emptyUntil      atomic.Int64
	groupEmptyUntil [256]atomic.Int64
}

func newBudget(burst int, refill time.Duration) *budget {
	return &budget{burst: burst, refill: refill, accounts: cache.New[account, *rate.Limiter](maxAccounts, 0)}
}

// anyEmpty reports whether some account may be out of tokens.
func (b *budget) anyEmpty(now time.Time) bool { return now.UnixNano() < b.emptyUntil.Load() }

// wait returns how long an account has to wait until it may spend.
func (b *budget) wait(a account, now time.Time) time.Duration {
	if now.UnixNano() >= b.groupEmptyUntil[a.group()].Load() {
		return 0
	}
	limiter, known := b.accounts.Get(a)
	if !known {
		return 0
	}
	return time.Duration(max(1-limiter.TokensAt(now), 0) * float64(b.refill))
}

// spend takes one token from an account, or says how long the account has to wait for one.
// Calling refund gives the token back.
func (b *budget) spend(a account, now time.Time) (refund func(), wait time.Duration) {
	return b.spendN(a, now, 1)
}

func (b *budget) spendN(a account, now time.Time, n int) (refund func(), wait time.Duration) {
	limiter := b.accounts.GetOrAdd(a, func() *rate.Limiter { return rate.NewLimiter(rate.Every(b.refill), b.burst) })
	reservation := limiter.ReserveN(now, n)
	refund = func() { reservation.CancelAt(now) }
	wait = reservation.DelayFrom(now)
	if wait > 0 {
		refund()
	}
	if limiter.TokensAt(now) < 1 {
		refilled := now.Add(b.refill).UnixNano()
		b.emptyUntil.Store(refilled)
		b.groupEmptyUntil[a.group()].Store(refilled)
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
