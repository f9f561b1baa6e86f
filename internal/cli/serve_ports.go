package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"syscall"

	"shorten/server"
)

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
