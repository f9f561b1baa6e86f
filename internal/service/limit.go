package service

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"shorten/internal/cache"
)

// limits are the budgets that docs/security.md states.
type limits struct {
	creates, wrongKeys, misses, passwords, signOns *budget // for each client
	// These ceilings do not go by address, so no forged header lifts them.
	allCreates, linkPasswords *budget
	allSignOns                *budget // each of which costs requests to the provider
	sharedViews               *budget // for each shared link

	guesses *cache.Cache[guess, struct{}] // the misses that have been counted already

	hashing   chan struct{} // held while a stranger's password is hashed
	hashQueue atomic.Int32  // how many hashes are running or waiting
	errorLog  *rate.Limiter
}

func newLimits() *limits {
	return &limits{
		creates:   newBudget(30, 6*time.Second),
		wrongKeys: newBudget(10, 6*time.Second),
		misses:    newBudget(60, time.Second),
		passwords: newBudget(10, 30*time.Second),
		signOns:   newBudget(30, 2*time.Second),

		allCreates:    newBudget(300, time.Second),
		linkPasswords: newBudget(100, 30*time.Second),
		allSignOns:    newBudget(300, 100*time.Millisecond),
		sharedViews:   newBudget(60, time.Second),

		guesses:  cache.New[guess, struct{}](maxAccounts, 0),
		hashing:  make(chan struct{}, 1),
		errorLog: rate.NewLimiter(1, 20),
	}
}

// A stranger's link counts as one create, and as one more for each bytesPerCreate
// that it holds. The largest must fit the burst of a client.
const (
	bytesPerCreate  = 2 << 10
	maxStrangerLink = 48 << 10
)

// chargeStranger counts n creates against a client, and against all strangers together.
func (l *limits) chargeStranger(c Client, n int) error {
	_, wait := spendAll(n, charge{l.creates, c.account()}, charge{l.allCreates, account{}})
	if wait > 0 {
		return tooMany("new links", wait)
	}
	return nil
}

// chargePassword counts an attempt against a client, and against the link.
func (l *limits) chargePassword(c Client, link uint64) (refund func(), err error) {
	own := c.account()
	if !c.distinct() {
		own.link = link // Guessing at one link then locks no other.
	}
	refund, wait := spendAll(1, charge{l.passwords, own}, charge{l.linkPasswords, account{link: link}})
	if wait > 0 {
		return nil, tooMany("wrong passwords", wait)
	}
	return refund, nil
}

// A guess is an unknown code that a client has asked for.
type guess struct {
	account account
	code    string
}

// chargeMiss counts a request for an unknown code against a client. A code counts only
// once, however often the client asks for it.
func (l *limits) chargeMiss(c Client, code string, now time.Time) {
	if l.guesses.Add(guess{c.account(), strings.Clone(code)}, struct{}{}) {
		l.misses.spend(c.account(), now)
	}
}

// slowly runs a password hash for a stranger. Such hashes run one at a time, with a pause
// after each, so that a flood takes at most a quarter of one core.
func (l *limits) slowly(ctx context.Context, hash func()) error {
	const longestQueue = 32
	defer l.hashQueue.Add(-1)
	if l.hashQueue.Add(1) > longestQueue {
		return tooMany("passwords at once", 5*time.Second)
	}
	select {
	case l.hashing <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	start := time.Now()
	hash()
	time.AfterFunc(3*time.Since(start), func() { <-l.hashing })
	return nil
}
