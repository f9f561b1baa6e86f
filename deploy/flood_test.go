//go:build linux

package deploy_test

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"shorten/deploy/internal/deploytest"
	"shorten/internal/testbed"
	"shorten/store/postgres/pgtest"
)

var floodClients = flag.Int("clients", 400, "how many clients each flood has")

// A flood is what each of many clients sends before it stalls.
type flood struct {
	protocol string // "" on the plain port, "tcp" for no handshake on the secure one, or what TLS negotiates
	text     []byte
}

// send returns once every client has sent its text or was cut off. They stay until the test ends.
func (f flood) send(s site, clients int) {
	address := s.Secure
	if f.protocol == "" {
		address = s.Plain
	}
	var sending sync.WaitGroup
	handshakes := make(chan struct{}, 64)
	for range clients {
		handshakes <- struct{}{}
		tcp, err := net.Dial("tcp", address)
		deploytest.Must(s.T, err)
		s.T.Cleanup(func() { tcp.Close() })
		deploytest.Must(s.T, tcp.SetDeadline(time.Now().Add(time.Minute)))
		sending.Go(func() {
			conn := tcp
			if f.protocol != "" && f.protocol != "tcp" {
				secure := tls.Client(tcp, &tls.Config{
					InsecureSkipVerify: true, NextProtos: []string{f.protocol}, CurvePreferences: []tls.CurveID{tls.X25519},
				})
				_ = secure.Handshake() // The server may cut off any of these clients.
				conn = secure
			}
			<-handshakes
			_, _ = conn.Write(f.text)
		})
	}
	sending.Wait()
}

func post(target, contentType, body string, missing int) []byte {
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s",
		target, deploytest.Host, contentType, len(body)+missing, body)
}

// numbered repeats a format with each number up to count.
func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// streams returns the start of an HTTP/2 connection with requests that never end.
func streams(count int, header hpack.HeaderField, repeats int, endHeaders bool, body string) []byte {
	const frameSize = 16 << 10
	text, block := bytes.NewBufferString(http2.ClientPreface), new(bytes.Buffer)
	frames, encoder := http2.NewFramer(text, nil), hpack.NewEncoder(block)
	_ = frames.WriteSettings() // A buffer takes every write.
	for i := range count {
		id := uint32(2*i + 1)
		block.Reset()
		for _, field := range [][2]string{
			{":method", "POST"}, {":scheme", "https"}, {":authority", deploytest.Host}, {":path", "/-/login"}, {"content-type", formType},
		} {
			_ = encoder.WriteField(hpack.HeaderField{Name: field[0], Value: field[1]})
		}
		for range repeats {
			_ = encoder.WriteField(header)
		}
		_ = frames.WriteHeaders(http2.HeadersFrameParam{StreamID: id, BlockFragment: block.Bytes(), EndHeaders: endHeaders})
		for rest := bytes.NewBufferString(body); rest.Len() > 0; {
			_ = frames.WriteData(id, false, rest.Next(frameSize))
		}
	}
	return text.Bytes()
}

const formType = "application/x-www-form-urlencoded"

func floods() map[string]flood {
	const get = "GET /page HTTP/1.1\r\nHost: " + deploytest.Host + "\r\n"
	large := strings.Repeat("a", 250_000)
	tiny, cookie := hpack.HeaderField{Name: "a"}, hpack.HeaderField{Name: "cookie", Value: large[:3800]}
	// This ClientHello announces 65,000 bytes, and brings three records of 16,000.
	record := "\x16\x03\x01\x3e\x80"
	hello := record + "\x01\x00\xfd\xe8" + large[:15_996] + strings.Repeat(record+large[:16_000], 3)
	return map[string]flood{
		"a huge header":        {"", []byte(get + "A: " + large[:120_000])},
		"tiny headers":         {"", []byte(get + numbered("%x:\n", 20_000))},
		"pipelined headers":    {"", []byte(get + "\r\n" + get + numbered("%x:\n", 800))},
		"a huge handshake":     {"tcp", []byte(hello)},
		"login":                {"http/1.1", post("/-/login", formType, large, 1)},
		"fields in a query":    {"http/1.1", post("/-/login?"+numbered("%x&", 9000), formType, "", 1)},
		"multipart to YOURLS":  {"http/1.1", post("/yourls-api.php", "multipart/form-data; boundary=b", numbered("--b\r\nContent-Disposition: form-data; name=%d\r\n\r\n"+large[:200]+"\r\n", 900), 1)},
		"rules at a gate":      {"http/1.1", post("/locked", "application/json", `{"rules":[{}`+strings.Repeat(",{}", 20_000)+"]}", 0)},
		"a stranger's batch":   {"http/1.1", post("/api/v1/batch", "application/json", `{"links":[{}`+strings.Repeat(",{}", 40_000)+"]}", 0)},
		"idle HTTP2":           {"h2", streams(0, tiny, 0, true, "")},
		"bodies in HTTP2":      {"h2", streams(1, tiny, 0, true, large)},
		"streams in HTTP2":     {"h2", streams(100, tiny, 0, true, "")},
		"open header in HTTP2": {"h2", streams(1, tiny, 3800, false, "")},
		"cookies in HTTP2":     {"h2", streams(100, cookie, 32, true, "")},
	}
}

// expectLittleMemory checks the most that a process has had resident.
func expectLittleMemory(t *testing.T, pid int) {
	_, rest, _ := strings.Cut(deploytest.Read(t, fmt.Sprintf("/proc/%d/status", pid)), "VmHWM:")
	var kibibytes int
	_, err := fmt.Sscan(rest, &kibibytes)
	deploytest.Must(t, err)
	peak := kibibytes * 1024 / 1e6
	t.Logf("the peak was %d MB", peak)
	if peak > 128 {
		t.Error("that is over 128 MB")
	}
}

// expectService checks that visitors, key holders and commands are served, with the longest URL.
func (s site) expectService(v deploytest.Visitor, key string) {
	secure, plain := "https://"+deploytest.Host+":"+deploytest.PortOf(s.Secure), "http://"+deploytest.Host+":"+deploytest.PortOf(s.Plain)
	longest := "https://example.com/" + strings.Repeat("=", 32<<10-len("https://example.com/"))
	// On a busy machine, this test may itself stall in the middle of so large a request.
	testbed.Eventually(s.T, "the longest URL gets through", func() bool {
		_, err := v.Try(http.MethodGet, secure+"/yourls-api.php?action=shorturl&keyword=long&signature="+key+"&url="+url.QueryEscape(longest), "")
		return err == nil
	})
	for _, origin := range []string{secure, plain} {
		deploytest.Expect(s.T, "a visit to "+origin, v.Get(origin+"/long").Location == longest, true)
	}
	s.Run("add", "https://example.com/by-command")
}

func TestFloods(t *testing.T) {
	program := testbed.Build(t)
	cases := map[string][]flood{}
	for name, f := range floods() {
		cases[name] = []flood{f}
		cases["all at once"] = append(cases["all at once"], f)
	}
	for name, kinds := range cases {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, program)
			server, v := s.startOwn("--public")
			s.Run("add", "https://example.com/page", "--slug", "locked", "--password", "open sesame")
			key := s.Run("key", "add", "test", "--role", "admin")
			var sending sync.WaitGroup
			for _, f := range kinds {
				sending.Go(func() { f.send(s, *floodClients/len(kinds)) })
			}
			sending.Wait()
			s.expectService(v, key)
			expectLittleMemory(t, server.Cmd.Process.Pid)
		})
	}
	// This machine may send larger batches than a stranger, with no key either.
	t.Run("batches from this machine", func(t *testing.T) {
		server := program.Serve(t, "")
		batch := post("/api/v1/batch", "application/json", strings.Repeat(" ", 4<<20-1), 1)
		flood{text: bytes.Replace(batch, []byte(deploytest.Host), []byte(server.Address), 1)}.send(site{deploytest.Site{T: t, Plain: server.Address}}, *floodClients/6)
		expectLittleMemory(t, server.PID())
	})
}

func TestSlowKeyHoldersOutlastAFlood(t *testing.T) {
	server := testbed.Build(t).Serve(t, "")
	key := server.Run("key", "add", "test", "--role", "admin")
	signedIn, err := testbed.Client().PostForm(server.URL+"/-/login", url.Values{"key": {key}})
	deploytest.Must(t, err)
	signedIn.Body.Close()
	session := signedIn.Cookies()[0]

	// Each client is silent from when the server has asked for its body.
	const body = "url=example.com"
	clients := map[string]*bufio.ReadWriter{}
	for path, credentials := range map[string]string{
		"/api/v1/links": "X-Api-Key: " + key, "/-/edit?code=none": "Cookie: " + session.Name + "=" + session.Value, "/-/login": "A: b",
	} {
		conn, err := net.Dial("tcp", server.Address)
		deploytest.Must(t, err)
		defer conn.Close()
		fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: a\r\n%s\r\nContent-Type: %s\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n",
			path, credentials, formType, len(body))
		clients[path] = bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))
		deploytest.Expect(t, "the server asks for the body of "+path, statusFrom(clients[path].Reader), http.StatusContinue)
	}
	flood{}.send(site{deploytest.Site{T: t, Plain: server.Address}}, 3000)
	// The server has taken in the whole flood once it answers a later connection.
	health, err := testbed.Client().Get(server.URL + "/-/health")
	deploytest.Must(t, err)
	health.Body.Close()

	answered := map[string]bool{}
	for path, client := range clients {
		_, _ = client.WriteString(body) // A closed connection shows as no answer.
		_ = client.Flush()
		answered[path] = statusFrom(client.Reader) != 0
	}
	deploytest.Expect(t, "who is answered", answered, map[string]bool{"/api/v1/links": true, "/-/edit?code=none": true, "/-/login": false})
}

// statusFrom reads an answer, and returns 0 if there is none.
func statusFrom(conn *bufio.Reader) int {
	response, err := http.ReadResponse(conn, nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestFewOpenFiles(t *testing.T) {
	program := testbed.Build(t)
	for _, engine := range []string{"file", "PostgreSQL"} {
		t.Run(engine, func(t *testing.T) {
			s := newSite(t, program)
			flags, roots := s.ownFlags()
			if engine == "PostgreSQL" {
				s.DB = pgtest.New(t).Database(t)
				flags = append(flags, "--db", s.DB)
			}
			limited := exec.Command("sh", append([]string{"-c", `ulimit -n 1024 && exec "$@"`, "sh", string(program)}, flags...)...)
			limited.Env = program.Command().Env
			server := deploytest.Start(t, limited, "listening")
			key := s.Run("key", "add", "test", "--role", "admin")
			flood{protocol: "tcp"}.send(s, 1100)
			flood{text: []byte("GET /-/health HTTP/1.1\r\nHost: a\r\n\r\n")}.send(s, 1100)
			s.expectService(deploytest.NewVisitor(t, roots), key)
			deploytest.Expect(t, "the log speaks of open files", strings.Contains(server.Log(), "too many open files"), false)
		})
	}
}
