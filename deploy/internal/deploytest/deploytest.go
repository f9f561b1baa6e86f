// Package deploytest has what the tests of deploy share with those of the module
// deploy/conformance: processes, a site with HTTPS, and its visitors.
package deploytest

import (
	"encoding/pem"
	"net"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Expect reports a difference between two values.
func Expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Read returns the text of a file.
func Read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	Must(t, err)
	return string(text)
}

// Write writes a private file, and returns its path.
func Write(t *testing.T, path, text string) string {
	t.Helper()
	Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// PortOf returns the port of an address.
func PortOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

// WritePEM writes one PEM block to a file, and returns its path.
func WritePEM(t *testing.T, path, kind string, der []byte) string {
	return Write(t, path, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
}
