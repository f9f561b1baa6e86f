package server

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"shorten/internal/service"
)

// client returns who sent a request. It follows X-Forwarded-For only through trusted
// proxies.
func (s *Server) client(r *http.Request) service.Client {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	c := service.Client{Address: peer.Addr().Unmap().WithZone("")}
	c.ViaProxy = s.trusts(c.Address)
	// Each proxy appends its own peer, so only the right end can be believed.
	for _, hops := range slices.Backward(r.Header["X-Forwarded-For"]) {
		for hops != "" && s.trusts(c.Address) {
			comma := strings.LastIndexByte(hops, ',')
			c.Address = parseHop(hops[comma+1:])
			hops = hops[:max(comma, 0)]
		}
	}
	return c
}

func parseHop(hop string) netip.Addr {
	hop = strings.TrimSpace(hop)
	address, err := netip.ParseAddr(hop)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(hop)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

func (s *Server) trusts(address netip.Addr) bool {
	for _, proxies := range s.config.TrustedProxies {
		if proxies.Contains(address) {
			return true
		}
	}
	return false
}

// ClientOf returns who sent a request, for the limits on those who have no key.
func (s *Server) ClientOf(r *http.Request) service.Client { return s.client(r) }
