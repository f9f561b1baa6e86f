package cli

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"shorten/server"
)

// shutdownTimeout is how long open requests get to finish.
const shutdownTimeout = 20 * time.Second

// run serves until ctx ends, and then lets open requests finish.
func (f *serveFlags) run(ctx context.Context, srv *server.Server, handler *server.Handler, p *ports, started func()) error {
	defer paceCollector()()
	main := srv.HTTPServer(handler)
	servers := map[*http.Server]net.Listener{main: p.main}
	rereads := []func() error{srv.ReadBlocklist}
	if p.plain != nil {
		plain := handler.PlainHTTP()
		if own := &f.certificate; own.certFile == "" {
			certificates := srv.Certificates(f.acmeDirectory, f.acmeEmail)
			p.main.UseTLS(main, certificates.GetCertificate)
			plain = certificates.HTTPHandler(plain)
		} else {
			p.main.UseTLS(main, own.get)
			rereads = append(rereads, own.read)
		}
		servers[srv.HTTPServer(plain)] = p.plain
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

func serveOn(s *http.Server, l net.Listener) error {
	err := s.Serve(l)
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func shutDown(servers map[*http.Server]net.Listener) {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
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
