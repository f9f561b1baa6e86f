package service

import (
	"net/netip"
)

// A Client is the sender of a request. Its address is never stored or logged.
type Client struct {
	Address  netip.Addr
	ViaProxy bool
}

// distinct reports whether the address belongs to a single client. A private address may
// be a proxy's, which all visitors share.
func (c Client) distinct() bool {
	carrierNAT := netip.PrefixFrom(netip.AddrFrom4([4]byte{100, 64}), 10)
	return c.Address.IsGlobalUnicast() && !c.Address.IsPrivate() && !carrierNAT.Contains(c.Address)
}

// account returns the client's account in a budget. An IPv6 client is counted by its /64,
// since it can use any address in there.
func (c Client) account() account {
	if c.Address.Is6() {
		return account{network: netip.PrefixFrom(c.Address, 64).Masked().Addr()}
	}
	return account{network: c.Address}
}
