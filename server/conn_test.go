package server

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/http2"
	"golang.org/x/time/rate"

	"shorten/internal/testbed"
	"shorten/internal/worker"
)

// ampleLimits are never reached. Each test lowers the one that it is about.
func ampleLimits() connLimits {
	return connLimits{header: time.Hour, transfer: time.Hour, idle: time.Hour, sweep: 5 * time.Millisecond, connections: 100, memory: 1 << 30}
}

// A testPort is a Listener that is being served.
type testPort struct {
	t       *testing.T
	table   *ConnTable
	address string
	secure  bool
}

func openPort(t *testing.T, limits connLimits, secure bool, handler http.HandlerFunc) testPort {
	table := newConnTable(limits)
	sweeper := worker.New(worker.Options{Log: slog.Default()})
	sweeper.Start(t.Context(), table.Jobs()...)
	t.Cleanup(sweeper.Stop)
	l := must(table.Listen("127.0.0.1:0"))
	s := (&Server{log: slog.New(slog.DiscardHandler), httpLog: rate.NewLimiter(1, 20)}).HTTPServer(handler)
	if secure {
		lender := httptest.NewTLSServer(nil)
		lender.Close()
		l.UseTLS(s, func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &lender.TLS.Certificates[0], nil })
	}
	go func() { _ = s.Serve(l) }()
	t.Cleanup(func() {
		s.Close()
		testbed.Eventually(t, "all memory is returned", func() bool { return table.memory.Load() == 0 })
	})
	return testPort{t, table, l.Addr().String(), secure}
}

// send opens a connection and sends text. An error shows when the connection is read.
func (p testPort) send(text string) net.Conn {
	client := must(net.Dial("tcp", p.address))
	p.t.Cleanup(func() { client.Close() })
	must(0, client.SetDeadline(time.Now().Add(time.Minute)))
	if p.secure {
		client = tls.Client(client, &tls.Config{InsecureSkipVerify: true})
	}
	_, _ = io.WriteString(client, text)
	return client
}

func (p testPort) awaitOpen(count int) {
	testbed.Eventually(p.t, "the right number of connections is open", func() bool { return len(p.table.all()) == count })
}

func expectClosed(t *testing.T, client net.Conn) {
	t.Helper()
	if _, err := io.Copy(io.Discard, client); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the connection stayed open")
	}
}

// answered sends the rest of a request, and reports whether its answer arrives.
func answered(client net.Conn, rest string) bool {
	_, _ = io.WriteString(client, rest)
	response, err := http.ReadResponse(bufio.NewReader(client), nil)
	return err == nil && response.Body.Close() == nil
}

const (
	getRequest = "GET / HTTP/1.1\r\nHost: a\r\n\r\n"
	postHeader = "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\n"
	moment     = 50 * time.Millisecond
)

func readAll(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }

// http2Start returns the start of a connection, with a request if there is a method.
func http2Start(method string) string {
	text := bytes.NewBufferString(http2.ClientPreface)
	frames := http2.NewFramer(text, nil)
	must(0, frames.WriteSettings())
	if method != "" {
		// These are entries of HPACK's static table: the method, https, and /.
		block := []byte{map[string]byte{"GET": 0x82, "POST": 0x83}[method], 0x87, 0x84}
		must(0, frames.WriteHeaders(http2.HeadersFrameParam{StreamID: 1, BlockFragment: block, EndHeaders: true, EndStream: method == "GET"}))
	}
	return text.String()
}

func TestSlowClientsAreCutOff(t *testing.T) {
	header, transfer, idle := ampleLimits(), ampleLimits(), ampleLimits()
	header.header, transfer.transfer, idle.idle = moment, moment, moment
	for name, test := range map[string]struct {
		limits connLimits
		text   string
	}{
		"silent":                {header, ""},
		"in a header":           {header, "GET / HTTP/1.1\r\nHost:"},
		"in a body":             {transfer, postHeader + "x"},
		"idle":                  {idle, getRequest},
		"in a pipelined header": {idle, getRequest + "GET / HTTP/1.1\r\nHost:"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, secure := range []bool{false, true} {
				expectClosed(t, openPort(t, test.limits, secure, readAll).send(test.text))
			}
		})
	}
	t.Run("in a handshake", func(t *testing.T) {
		p := openPort(t, header, true, readAll)
		p.secure = false
		expectClosed(t, p.send("\x16\x03\x01\x01\x00\x01"))
	})
	t.Run("trickling a later header", func(t *testing.T) {
		header.header = 10 * moment
		client := openPort(t, header, false, readAll).send("")
		answered(client, getRequest)
		testbed.Eventually(t, "the connection is closed", func() bool {
			_, err := io.WriteString(client, "G")
			return err != nil && !errors.Is(err, os.ErrDeadlineExceeded)
		})
	})
	t.Run("idle in HTTP2", func(t *testing.T) {
		for _, method := range []string{"", "GET"} {
			expectClosed(t, openPort(t, idle, true, readAll).send(http2Start(method)))
		}
	})
}

func TestStalledTransfersEndTheirHandlers(t *testing.T) {
	limits := ampleLimits()
	limits.transfer = 10 * moment
	for name, text := range map[string]string{
		"a body": postHeader, "an answer": getRequest, "a body in HTTP2": http2Start("POST"), "an answer in HTTP2": http2Start("GET"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ended := make(chan struct{})
			openPort(t, limits, true, func(w http.ResponseWriter, r *http.Request) {
				defer close(ended)
				_, err := io.ReadAll(r.Body)
				for chunk := make([]byte, 1<<20); err == nil; {
					_, err = w.Write(chunk)
				}
			}).send(text)
			select {
			case <-ended:
			case <-time.After(transferTimeout / 2):
				t.Error("the handler still waits")
			}
		})
	}
}

func TestPatientRequestsOutlastTheTimeout(t *testing.T) {
	limits := ampleLimits()
	limits.transfer = 20 * moment
	p := openPort(t, limits, true, func(w http.ResponseWriter, r *http.Request) {
		patient := NewLongTransfer(w, r)
		defer patient.Done()
		time.Sleep(limits.transfer + 4*moment)
		_, _ = io.WriteString(patient, r.Proto)
	})
	for _, protocol := range []string{"HTTP/1.1", "HTTP/2.0"} {
		transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, ForceAttemptHTTP2: protocol == "HTTP/2.0"}
		response := must((&http.Client{Transport: transport}).Get("https://" + p.address))
		if diff := cmp.Diff(protocol, string(must(io.ReadAll(response.Body)))); diff != "" {
			t.Error(diff)
		}
		response.Body.Close()
	}
}

func TestKeyHoldersAndNewcomersOutliveQuietConnections(t *testing.T) {
	few, small := ampleLimits(), ampleLimits()
	few.connections, small.memory = 2, connCost*3/2
	for _, limits := range []connLimits{few, small} {
		trusted := make(chan struct{})
		p := openPort(t, limits, false, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				Trust(r)
				close(trusted)
			}
			readAll(w, r)
		})
		keyHolder := p.send(postHeader)
		<-trusted
		quiet := p.send("")
		p.awaitOpen(2)
		time.Sleep(10 * moment)
		newcomer := p.send("")
		expectClosed(t, quiet)
		if diff := cmp.Diff([]bool{true, true}, []bool{answered(newcomer, getRequest), answered(keyHolder, "xx")}); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTrustAndChargesEndWithTheirRequest(t *testing.T) {
	limits := ampleLimits()
	limits.memory = 10 * connCost
	client := openPort(t, limits, false, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/trusted" {
			Trust(r)
		}
	}).send("")
	for i := range 1000 {
		if !answered(client, getRequest) {
			t.Fatalf("request %d has no answer", i)
		}
	}
	answered(client, "GET /trusted HTTP/1.1\r\nHost: a\r\n\r\n")
	if answered(client, "GET /"+strings.Repeat("a", 100_000)+" HTTP/1.1\r\nHost: a\r\n\r\n") {
		t.Error("a request beyond the budget was taken")
	}
}

func TestHandlerLearnsThatItsClientLeft(t *testing.T) {
	waiting, left := make(chan struct{}), make(chan struct{})
	client := openPort(t, ampleLimits(), false, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/wait" {
			close(waiting)
			<-r.Context().Done()
			close(left)
		}
	}).send(getRequest + "GET /wait HTTP/1.1\r\nHost: a\r\n\r\n")
	<-waiting
	client.Close()
	select {
	case <-left:
	case <-time.After(transferTimeout / 2):
		t.Error("the request's context did not end")
	}
}

func TestPlainRequestToTheSecurePortIsToldSo(t *testing.T) {
	p := openPort(t, ampleLimits(), true, readAll)
	p.secure = false
	if answer, _ := io.ReadAll(p.send(getRequest)); !strings.Contains(string(answer), "speaks HTTPS") {
		t.Errorf("got %q", answer)
	}
}

func TestFramesAreFollowedHoweverTheyArrive(t *testing.T) {
	text := bytes.NewBufferString(http2Start("POST"))
	frames := http2.NewFramer(text, nil)
	must(0, frames.WriteData(1, false, make([]byte, 1000)))
	must(0, frames.WriteHeaders(http2.HeadersFrameParam{StreamID: 3, BlockFragment: make([]byte, 300)}))
	must(0, frames.WriteContinuation(3, true, nil))
	must(0, frames.WriteHeaders(http2.HeadersFrameParam{StreamID: 5, BlockFragment: make([]byte, 70)}))
	must(0, frames.WriteContinuation(5, false, make([]byte, 7)))
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		m := meter{tls: true}
		for rest := bytes.NewBuffer(text.Bytes()); rest.Len() > 0; {
			m.addPlaintext(rest.Next(1+random.IntN(40)), false)
		}
		got := []int{m.frames.wholeBlocks, m.frames.openBlock, m.received}
		if diff := cmp.Diff([]int{2, 77, fieldCost + 1000*byteCost}, got); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestConnectionsLeaveFilesForTheRest(t *testing.T) {
	for files, want := range map[int]int{20: 8, 128: 80, 1024: 768, 1 << 20: maxConnections} {
		if got := connectionsWithin(files); got != want {
			t.Errorf("%d files give %d connections, want %d", files, got, want)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
