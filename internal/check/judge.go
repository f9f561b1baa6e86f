package check

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"regexp"
	"syscall"

	"shorten/store"
)

// An outcome is the result of one fetch. Its state is never dead, which takes several.
type outcome struct {
	store.Check
	// doubtful marks a failure that may pass in a moment.
	doubtful bool
	// silent marks a time-out in reaching the destination's own host.
	silent bool
	// askedPause marks an answer that tells us to come back later.
	askedPause bool
	// postponed means that there is no result, because a host is left alone just now.
	postponed bool
	// notSent means that no request has left this machine.
	notSent bool
}

// unanswered reports whether the outcome is a failure with no HTTP answer, as an outage of our own causes.
func (o outcome) unanswered() bool { return o.doubtful && o.Status == 0 }

func unknown(status int, reason string) outcome {
	return outcome{Check: store.Check{State: store.CheckUnknown, Status: status, Reason: reason}}
}

func failure(status int, reason string) outcome {
	doubtful := status == 0 || status >= http.StatusInternalServerError
	return outcome{Check: store.Check{State: store.CheckFailing, Status: status, Reason: reason}, doubtful: doubtful}
}

// judge returns the outcome of a trail that ends in an answer.
func (t *trail) judge(got answer) outcome {
	result := t.judgeStatus(got)
	result.askedPause = got.pause > 0
	return result
}

func (t *trail) judgeStatus(got answer) outcome {
	status := got.status
	missing := status == http.StatusNotFound || status == http.StatusGone
	switch {
	case got.botWall:
		return unknown(status, "the site lets no program in")
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return unknown(status, "the site refuses the check, but may work in a browser")
	case status == http.StatusTooManyRequests:
		return unknown(status, "the site asks us to come back later")
	case missing && !t.asVisitor():
		return unknown(status, "the page is missing, but visitors come with a path or a password")
	case missing:
		return failure(status, "the page is missing")
	case status/100 == 5:
		return failure(status, "the site has an error")
	case status/100 != 2:
		return unknown(status, "the site gives an unusual answer")
	}
	movedTo := t.movedTo()
	switch {
	case movedTo != "" && t.fellToFrontPage():
		return unknown(status, "it redirects to a front page, so the page may be gone")
	case movedTo != "":
		return outcome{Check: store.Check{State: store.CheckMoved, Status: status, MovedTo: movedTo, Title: got.title}}
	}
	return outcome{Check: store.Check{State: store.CheckOK, Status: status, Title: got.title}}
}

// judgeError returns the outcome of a trail that ends in an error. Only what would
// stop a browser too is a failure. Some sites cut off whatever is no browser.
func (t *trail) judgeError(err error) outcome {
	_, unresolved := errors.AsType[*net.DNSError](err)
	certificate, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	operation, _ := errors.AsType[*net.OpError](err)
	dialling := operation != nil && operation.Op == "dial"
	netErr, _ := errors.AsType[net.Error](err)
	timedOut := errors.Is(err, context.DeadlineExceeded) || netErr != nil && netErr.Timeout()
	var result outcome
	switch {
	case errors.Is(err, errPaused):
		return outcome{postponed: true}
	case errors.Is(err, errPrivate):
		return t.notDialled("the address is private, and --fetch-allow does not name it")
	case badCertificate && lacksIssuer(certificate):
		return unknown(0, "the certificate's chain is incomplete, which browsers may make up for")
	case badCertificate:
		return failure(0, "the certificate is not valid")
	case dialling && isOurs(err):
		return t.notDialled("this machine cannot reach the address")
	case unresolved:
		result = failure(0, "the name does not resolve")
	case timedOut:
		result = failure(0, "the site does not answer in time")
	case dialling:
		result = failure(0, "the site takes no connection")
	default:
		return unknown(0, "the site broke the connection off")
	}
	result.silent = dialling && timedOut && t.redirects == 0
	return result
}

// notDialled returns the outcome of a trail whose last address this machine would not or could not dial.
func (t *trail) notDialled(reason string) outcome {
	result := unknown(0, reason)
	result.notSent = t.redirects == 0
	return result
}

// isOurs reports whether a dial failed for want of a route, a right or a resource on this machine.
func isOurs(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	switch errno {
	case syscall.ENETUNREACH, syscall.ENETDOWN, syscall.EADDRNOTAVAIL, syscall.EAFNOSUPPORT,
		syscall.EPERM, syscall.EACCES, syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS:
		return true
	}
	return false
}

// lacksIssuer reports whether a site has left out a certificate that it says where to get.
// Browsers fetch or remember those, and Go does not.
func lacksIssuer(err *tls.CertificateVerificationError) bool {
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err.Err)
	if !unknownAuthority || len(err.UnverifiedCertificates) == 0 {
		return false
	}
	leaf := err.UnverifiedCertificates[0]
	return len(leaf.IssuingCertificateURL) > 0 && !bytes.Equal(leaf.RawIssuer, leaf.RawSubject)
}

var botWallTitle = regexp.MustCompile(`(?i)^(just a moment(\.\.\.|…)|attention required! \| cloudflare|checking your browser.*|` +
	`ddos-guard|vercel security checkpoint|making sure you.re not a bot!?|pardon our interruption|robot check|are you a (robot|human)\??)$`)

// isBotWall reports whether an answer, whatever its status, is a test that only a browser passes.
func isBotWall(header http.Header, title string) bool {
	return header.Get("Cf-Mitigated") != "" || header.Get("X-Amzn-Waf-Action") != "" || botWallTitle.MatchString(title)
}
