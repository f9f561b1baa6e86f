package server

import "strings"

// The framing of HTTP/2, from RFC 9113, sections 3.4, 4.1 and 6.
const (
	http2Preface    = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
	frameHeaderSize = 9

	dataFrame         = 0x0
	headersFrame      = 0x1
	continuationFrame = 0x9
	endHeadersFlag    = 0x4
)

// A frameScanner follows what an HTTP/2 client sends, only far enough to tell
// headers from bodies. Headers are compressed, so their size says little about their cost.
type frameScanner struct {
	prefaceRead int
	notHTTP2    bool

	header     [frameHeaderSize]byte
	headerRead int
	remaining  int // bytes of the present frame's payload

	openBlock   int // bytes of a block of headers that has not ended
	wholeBlocks int // blocks that have ended, and that no handler has taken yet
}

func (s *frameScanner) sawPreface() bool { return s.prefaceRead == len(http2Preface) }

// mayBeHTTP2 reports whether the connection, with text as its next bytes, starts as HTTP/2 does.
func (s *frameScanner) mayBeHTTP2(text []byte) bool {
	expected := http2Preface[s.prefaceRead:]
	if !s.notHTTP2 && !strings.HasPrefix(expected, string(text[:min(len(text), len(expected))])) {
		s.notHTTP2 = true
	}
	return !s.notHTTP2
}

// scan takes the next bytes, and returns the cost of all but the headers among them.
func (s *frameScanner) scan(text []byte) (cost int) {
	preface := min(len(text), len(http2Preface)-s.prefaceRead)
	s.prefaceRead += preface
	text = text[preface:]
	for len(text) > 0 {
		if s.headerRead < frameHeaderSize {
			n := copy(s.header[s.headerRead:], text)
			s.headerRead += n
			text = text[n:]
			if s.headerRead < frameHeaderSize {
				break
			}
			s.remaining = int(s.header[0])<<16 | int(s.header[1])<<8 | int(s.header[2])
		}
		n := min(s.remaining, len(text))
		s.remaining -= n
		cost += s.payload(text[:n])
		text = text[n:]
		if s.remaining == 0 {
			s.headerRead = 0
		}
	}
	return cost
}

// payload takes a part of the present frame.
func (s *frameScanner) payload(part []byte) (cost int) {
	kind, flags := s.header[3], s.header[4]
	switch kind {
	case dataFrame:
		return bodyCost(part)
	case headersFrame, continuationFrame:
		s.openBlock += len(part)
		if s.remaining == 0 && flags&endHeadersFlag != 0 {
			s.openBlock = 0
			s.wholeBlocks++
		}
		return 0
	}
	return fieldCost // Any other frame may leave a reply in a queue.
}
