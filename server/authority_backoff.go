package server

import (
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	firstBackoff   = 5 * time.Minute
	longestBackoff = 24 * time.Hour

	// autocert tries two kinds of challenge in turn, each in an order of its own.
	failuresPerAttempt = 2
)

// A backoff says when a host's certificate may be ordered again. Let's Encrypt
// allows five failed validations an hour, and suspends a host after 1,152 in a row.
type backoff struct {
	RetryAfter time.Time          // what the authority has asked for
	Failures   int                // validations that have failed in a row
	Latest     []failedValidation // those of the last two attempts, oldest first
}

// A failedValidation is an authorization that the authority found invalid. Its URL
// identifies it.
type failedValidation struct {
	URL  string
	Time time.Time
}

// fail counts a failed validation once, however often autocert looks at it.
func (b *backoff) fail(url string, now time.Time) {
	if slices.ContainsFunc(b.Latest, func(f failedValidation) bool { return f.URL == url }) {
		return
	}
	b.Failures++
	b.Latest = append(b.Latest, failedValidation{url, now})
	b.Latest = b.Latest[max(len(b.Latest)-2*failuresPerAttempt, 0):]
}

// succeed resets the count of failures. It keeps Latest, so that those failures are not
// counted again when autocert looks at them once more.
func (b *backoff) succeed() { b.Failures = 0 }

// nextOrder returns when a server that started at the given time may order again. The wait
// doubles with each attempt. A restart ends that wait, so that an owner who has fixed the
// cause can try at once, but there are never more than two attempts in an hour.
func (b *backoff) nextOrder(started time.Time) (next time.Time) {
	attempts := b.Failures / failuresPerAttempt
	midAttempt := b.Failures%failuresPerAttempt != 0
	if attempts == 0 || midAttempt {
		return next
	}
	last := len(b.Latest) - 1
	if failed := b.Latest[last].Time; failed.After(started) {
		const mostDoublings = 10
		next = failed.Add(min(firstBackoff<<min(attempts-1, mostDoublings), longestBackoff))
	}
	if attempts > 1 {
		if hourly := b.Latest[last-failuresPerAttempt].Time.Add(time.Hour); hourly.After(next) {
			return hourly
		}
	}
	return next
}

// requestedWait returns how long the Retry-After of a refusal asks us to stay away, if at all.
func requestedWait(response *http.Response, now time.Time) time.Duration {
	if response.StatusCode < http.StatusBadRequest {
		return 0
	}
	value := response.Header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return min(date.Sub(now), longestBackoff)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // This is 0 for no number, and the largest for too large a one.
	return min(time.Duration(seconds)*time.Second, longestBackoff)
}

// retryDelay says when to repeat a failed request to the authority, or 0 for
// never. A visitor's handshake is waiting, so only a brief fault is worth a retry.
func retryDelay(failures int, _ *http.Request, response *http.Response) time.Duration {
	const mostRetries, step = 4, 200 * time.Millisecond
	if failures > mostRetries || response.StatusCode == http.StatusTooManyRequests || requestedWait(response, time.Now()) > 0 {
		return 0
	}
	return time.Duration(failures) * step
}
