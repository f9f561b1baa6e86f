package cli

import (
	"shorten/internal/service"
	"shorten/server"
	"shorten/server/shlink"
	"shorten/server/web"
	"shorten/server/yourls"
	"shorten/store"
	"shorten/store/bolt"
)

// newServer returns a server and its service on a store.
func newServer(st *store.Store, config server.Config) (*server.Server, error) {
	config.NewEngine = bolt.NewScratch
	svc, err := service.New(st, config.Config)
	if err != nil {
		return nil, err
	}
	return server.New(svc, config)
}

// newParts returns the pages and the translations of a server.
func newParts(srv *server.Server) server.Parts {
	return server.Parts{
		Pages:  web.New(srv),
		Shlink: shlink.New(srv),
		YOURLS: yourls.New(srv),
	}
}
