package server

import (
	"bytes"
	"net/http"
	"strings"
)

// These are estimates of the memory, in bytes, that a client can make the server
// hold. TestFloods in deploy checks their outcome on the real program.
const (
	connCost    = 18 << 10 // a goroutine and its buffers
	tlsCost     = 20 << 10
	http2Cost   = 40 << 10
	handlerCost = 40 << 10 // the goroutine and buffers of one request in HTTP/2

	byteCost    = 5   // Buffers grow in steps, and parsers copy.
	fieldCost   = 192 // a header line, or a field of a query or form
	elementCost = 768 // an element of a JSON array, which may become a whole link

	// In HTTP/2, one byte can stand for a header line, and a few for the largest header.
	packedByteCost = 64
	unpackedCost   = 2 * maxHeader
)

// A meter estimates the memory that one connection holds, from what it has read.
type meter struct {
	tls        bool
	ciphertext int // bytes read since TLS last gave any plaintext
	tlsBuffers int // the most that ciphertext has been, since buffers do not shrink

	frames   frameScanner
	handlers int // the cost of running requests in HTTP/2

	received  int    // the cost of what has arrived since the connection was idle
	lastReads [2]int // the cost of the last two reads, which received includes
}

func (m *meter) isHTTP2() bool { return m.frames.sawPreface() }

func (m *meter) total() int {
	total := connCost + m.received
	if m.tls {
		total += tlsCost + byteCost*m.tlsBuffers
	}
	if m.isHTTP2() {
		total += http2Cost + m.handlers + m.packedHeaders()
	}
	return total
}

// packedHeaders returns the cost of the HTTP/2 headers that no handler has seen yet.
func (m *meter) packedHeaders() int {
	return min(packedByteCost*m.frames.openBlock, 2*unpackedCost) + unpackedCost*m.frames.wholeBlocks
}

func (m *meter) addCiphertext(n int) {
	m.ciphertext += n
	m.tlsBuffers = max(m.tlsBuffers, m.ciphertext)
}

func (m *meter) addPlaintext(text []byte, inBody bool) {
	m.ciphertext = 0
	var cost int
	switch {
	case m.tls && m.frames.mayBeHTTP2(text):
		cost = m.frames.scan(text)
	case inBody:
		cost = bodyCost(text)
	default:
		cost = textCost(text)
	}
	m.received += cost
	m.lastReads = [2]int{m.lastReads[1], cost}
}

// forgetRequests keeps the cost of the last reads, which may hold the start of the next request.
func (m *meter) forgetRequests() { m.received = m.lastReads[0] + m.lastReads[1] }

// beginStream replaces the worst case of an HTTP/2 header with its real cost.
func (m *meter) beginStream(cost int) {
	m.frames.wholeBlocks = max(m.frames.wholeBlocks-1, 0)
	m.handlers += cost
}

func (m *meter) endStream(cost int) { m.handlers -= cost }

func textCost(text []byte) int {
	fields := bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("&"))
	return byteCost*len(text) + fieldCost*fields
}

func bodyCost(text []byte) int { return textCost(text) + elementCost*bytes.Count(text, []byte(",")) }

// streamCost returns the cost of an HTTP/2 request, apart from its body.
func streamCost(r *http.Request) int {
	size := len(r.Method) + len(r.Host) + len(r.RequestURI)
	fields := strings.Count(r.RequestURI, "&")
	for _, header := range []http.Header{r.Header, r.Trailer} {
		for name, values := range header {
			size += len(name)
			fields += 1 + len(values)
			for _, value := range values {
				size += len(value)
			}
		}
	}
	return handlerCost + byteCost*size + fieldCost*fields
}
