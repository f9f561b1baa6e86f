package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"shorten/server"
)

// shutdownPatience is how long open requests get to finish.
const shutdownPatience = 20 * time.Second

// ports are what a server listens on. With --domain, main speaks TLS.
type ports struct {
	main, plain, socket net.Listener
}

func (f *serveFlags) openPorts() (p *ports, err error) {
	p = new(ports)
	if len(f.domains) == 0 {
		p.main, err = listen("listen", f.listen)
		return p, err
	}
	if p.main, err = listen("https-listen", f.httpsListen); err == nil {
		p.plain, err = listen("http-listen", f.httpListen)
	}
	if err != nil {
		p.close()
	}
	return p, err
}

func listen(flag, address string) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, fmt.Errorf("--%s takes an address such as 127.0.0.1:8080 or :8080, not %q", flag, address)
	}
	l, err := server.Listen(address)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("no right to listen on %s; use the systemd unit, or run "+
			"`sudo setcap cap_net_bind_service=+ep $(command -v shorten)`, or choose another port with --%s", address, flag)
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("another program listens on %s; stop it, or choose another port with --%s", address, flag)
	case err != nil:
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	return l, nil
}

func (p *ports) close() {
	for _, l := range []net.Listener{p.main, p.plain, p.socket} {
		if l != nil {
			l.Close()
		}
	}
}

// run serves until ctx ends, and then lets open requests finish.
func (f *serveFlags) run(ctx context.Context, srv *server.Server, p *ports, started func()) error {
	defer paceCollector()()
	handler := srv.Handler(parts(srv))
	main := srv.HTTPServer(handler)
	servers := map[*http.Server]net.Listener{main: p.main}
	rereads := []func() error{srv.ReadBlocklist}
	if p.plain != nil {
		plain := srv.HTTPServer(handler.PlainHTTP())
		servers[plain] = p.plain
		if own := &f.certificate; own.certFile == "" {
			certificates := srv.Certificates(f.acmeDirectory, f.acmeEmail)
			main.TLSConfig, plain.Handler = certificates.TLSConfig(), certificates.HTTPHandler(plain.Handler)
		} else {
			main.TLSConfig, rereads = &tls.Config{GetCertificate: own.get}, append(rereads, own.read)
		}
	}
	if p.socket != nil {
		servers[ownerServer(handler)] = p.socket
	}

	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	tasks, ctx := errgroup.WithContext(ctx)
	for s, l := range servers {
		tasks.Go(func() error { return serveOn(s, l) })
	}
	if f.backupDir != "" {
		tasks.Go(func() error { srv.KeepBackups(ctx, f.backupDir); return nil })
	}
	started()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-hangups:
			for _, reread := range rereads {
				if err := reread(); err != nil {
					srv.Config().Log.Error("the old file stays in force", "error", err)
				}
			}
		}
	}
	shutDown(servers)
	return tasks.Wait()
}

func serveOn(s *http.Server, l net.Listener) (err error) {
	if s.TLSConfig != nil {
		err = s.ServeTLS(l, "", "")
	} else {
		err = s.Serve(l)
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func shutDown(servers map[*http.Server]net.Listener) {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownPatience)
	defer cancel()
	var stopped sync.WaitGroup
	for s := range servers {
		stopped.Go(func() {
			if s.Shutdown(ctx) != nil {
				s.Close()
			}
		})
	}
	stopped.Wait()
}

// An ownCertificate comes from files, which something else renews.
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
