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
	main, plain *server.Listener
	socket      net.Listener
	table       *server.ConnTable // holds the connections of main and plain
}

func (f *serveFlags) openPorts() (p *ports, err error) {
	table := server.NewConnTable()
	p = &ports{table: table}
	if len(f.domains) == 0 {
		p.main, err = listen(table, "listen", f.listen)
		return p, err
	}
	if p.main, err = listen(table, "https-listen", f.httpsListen); err == nil {
		p.plain, err = listen(table, "http-listen", f.httpListen)
	}
	if err != nil {
		p.close()
	}
	return p, err
}

func listen(table *server.ConnTable, flag, address string) (*server.Listener, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, fmt.Errorf("--%s takes an address such as 127.0.0.1:8080 or :8080, not %q", flag, address)
	}
	l, err := table.Listen(address)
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
	for _, l := range []*server.Listener{p.main, p.plain} {
		if l != nil {
			l.Close()
		}
	}
	if p.socket != nil {
		p.socket.Close()
	}
}
