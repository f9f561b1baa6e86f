package cli

import (
	"crypto/tls"
	"fmt"
	"sync/atomic"
)

// An ownCertificate is a certificate from the user's files. Another program renews them,
// so read may be called again while the server runs.
type ownCertificate struct {
	certFile, keyFile string
	current           atomic.Pointer[tls.Certificate]
}

func (c *ownCertificate) read() error {
	certificate, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err != nil {
		return fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	c.current.Store(&certificate)
	return nil
}

func (c *ownCertificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return c.current.Load(), nil
}
