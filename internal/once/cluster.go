package once

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"shorten/internal/envelope"
	"shorten/store"
)

// maxResult bounds the result in a receipt, in bytes.
const maxResult = 4 << 10

// lease is how long a claim outlasts its node. After that, another node does the work.
const lease = 15 * time.Second

// tooLarge stands in a receipt for a result that does not fit.
const tooLarge = "-"

var errDoneElsewhere = store.Refuse(store.ErrConflict, "this form was sent twice, and did its work the first time")

// receiptID does not give the key away. A result may hold a secret, and is
// sealed with the key, so only the form's sender can read it.
func (k Key) receiptID() string { return fmt.Sprintf("%.16x", sha256.Sum256(k[:])) }

// doInCluster does the work, unless another node has claimed it.
func (g *Guard[T]) doInCluster(ctx context.Context, key Key, work func() (T, error)) (none T, err error) {
	for {
		// A claim that was cut off halfway could be stored with nobody to do its work.
		claim := g.options.Receipts.Claim(context.WithoutCancel(ctx), key.receiptID(), lease)
		full := errors.Is(claim, store.ErrTooManyReceipts)
		switch {
		case claim == nil:
			return g.doClaimed(context.WithoutCancel(ctx), key, work)
		case !full && !errors.Is(claim, store.ErrClaimed):
			return none, claim
		}
		result, err := g.await(ctx, key)
		switch {
		case !errors.Is(err, ErrUnknown):
			return result, err
		case full:
			// To refuse would let a flood lock everyone out. This node still remembers the result.
			return work()
		}
	}
}

// doClaimed ignores a failure to update the receipt. The claim then stands until
// it expires, and the first request is still owed its answer.
func (g *Guard[T]) doClaimed(ctx context.Context, key Key, work func() (T, error)) (T, error) {
	result, err := g.renewingClaim(ctx, key, work)
	if err != nil {
		_ = g.options.Receipts.Release(ctx, key.receiptID(), g.options.Keep)
		return result, err
	}
	shared := result
	if g.options.Abridge != nil {
		shared = g.options.Abridge(result)
	}
	// The receipt expires first, and decides how long the result is given out.
	sealed := envelope.Seal(envelope.Key(key), shared, g.options.Keep+time.Hour)
	if len(sealed) > maxResult {
		sealed = tooLarge
	}
	_ = g.options.Receipts.Complete(ctx, key.receiptID(), sealed, g.options.Keep)
	return result, nil
}

// renewingClaim keeps the claim alive for as long as the work takes.
func (g *Guard[T]) renewingClaim(ctx context.Context, key Key, work func() (T, error)) (T, error) {
	done := make(chan struct{})
	var renewer sync.WaitGroup
	defer renewer.Wait()
	defer close(done)
	renewer.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(lease / 3):
				_ = g.options.Receipts.Renew(ctx, key.receiptID(), lease) // The next try comes in time.
			}
		}
	})
	return work()
}

// await returns the result of work that a node has claimed, or ErrUnknown if
// there is no claim or the work fails.
func (g *Guard[T]) await(ctx context.Context, key Key) (none T, err error) {
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		receipt, err := g.options.Receipts.Find(ctx, key.receiptID())
		switch {
		case errors.Is(err, store.ErrNotFound):
			return none, ErrUnknown
		case err != nil:
			return none, err
		case receipt.Result != "":
			result, ok := envelope.Open[T](envelope.Key(key), receipt.Result)
			if !ok {
				return none, errDoneElsewhere
			}
			return result, nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}
