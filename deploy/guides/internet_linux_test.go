package guides_test

import (
	"crypto/x509"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"shorten/deploy/internal/deploytest"
)

const (
	site            = "https://" + deploytest.Host
	certificateFile = "/etc/certificate.pem"
)

// serverSettings are what the server needs in the sandbox and not on a VPS: the test
// certificate, one address of loopback, the right to check another, and no wait of days.
const serverSettings = `SHORTEN_TLS_CERT=` + certificateFile + `
SHORTEN_TLS_KEY=/etc/key.pem
SSL_CERT_FILE=` + certificateFile + `
SHORTEN_HTTPS_LISTEN=127.0.0.1:443
SHORTEN_HTTP_LISTEN=127.0.0.1:80
SHORTEN_FETCH_ALLOW=127.0.0.3/32
SHORTEN_DEAD_AFTER=1s
`

// startInternet names the hosts of the recipes, and returns roots that trust them. It takes
// httptest's certificate, which is for example.com and its subdomains.
func startInternet(t *testing.T) *x509.CertPool {
	startLoopback(t)
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	deploytest.Must(t, err)
	deploytest.WritePEM(t, "/etc/key.pem", "PRIVATE KEY", key)
	deploytest.WritePEM(t, certificateFile, "CERTIFICATE", server.Certificate().Raw)
	deploytest.Write(t, "/etc/hosts", "127.0.0.1 localhost "+deploytest.Host+"\n127.0.0.3 example.com\n")
	deploytest.Write(t, "/etc/sandbox.env", serverSettings)
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	return roots
}

// serveDestinations answers for https://example.com until the test ends.
func serveDestinations(t *testing.T, handler http.Handler) {
	listener, err := net.Listen("tcp", "127.0.0.3:443")
	deploytest.Must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.StartTLS()
	t.Cleanup(server.Close)
}
