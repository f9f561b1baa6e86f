package service

import (
	"net/netip"
)

// A Client is the far end of a request. Its address is never stored or logged.
type Client struct {
	Address  netip.Addr
	ViaProxy bool
}

// distinct reports whether the address is one client's. Behind a private one
// there may be a proxy, and everybody.
func (c Client) distinct() bool {
	carrierNAT := netip.PrefixFrom(netip.AddrFrom4([4]byte{100, 64}), 10)
	return c.Address.IsGlobalUnicast() && !c.Address.IsPrivate() && !carrierNAT.Contains(c.Address)
}

// account names the client's budget. With IPv6, anyone has a whole /64.
func (c Client) account() account {
	if c.Address.Is6() {
		return account{network: netip.PrefixFrom(c.Address, 64).Masked().Addr()}
	}
	return account{network: c.Address}
}
