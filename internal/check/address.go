// Package check requests destinations, to learn whether they still work. It reaches
// no private address unless it is told to, and burdens no host. It stores nothing.
package check

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// An AddressRule says which addresses may be dialled. It is safe for concurrent use.
type AddressRule struct {
	allowed, special     []netip.Prefix
	globalIPv6, viaNAT64 netip.Prefix
}

// NewAddressRule returns the rule that permits the public addresses, and those in allowed.
func NewAddressRule(allowed []netip.Prefix) AddressRule {
	rule := AddressRule{
		allowed:    allowed,
		globalIPv6: netip.MustParsePrefix("2000::/3"),
		viaNAT64:   netip.MustParsePrefix("64:ff9b::/96"),
	}
	for _, special := range []string{
		"0.0.0.0/8", "127.0.0.0/8", // this machine
		"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", // private, or shared within a provider
		"169.254.0.0/16", "168.63.129.16/32", // link-local, and Azure's services for its own machines
		"192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", // protocols and tunnels
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20", // documentation
		"198.18.0.0/15", // benchmarks
		"224.0.0.0/3",   // multicast, reserved and broadcast
	} {
		rule.special = append(rule.special, netip.MustParsePrefix(special))
	}
	return rule
}

// Permits reports whether an address may be dialled. An IPv6 address that stands
// for an IPv4 one is judged as that.
func (r AddressRule) Permits(address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	if r.viaNAT64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	holds := func(p netip.Prefix) bool { return p.Contains(address) }
	if slices.ContainsFunc(r.allowed, holds) {
		return true
	}
	return (address.Is4() || r.globalIPv6.Contains(address)) && !slices.ContainsFunc(r.special, holds)
}

// ParseRanges reads addresses and ranges, as --fetch-allow takes them.
func ParseRanges(texts []string) (ranges []netip.Prefix, err error) {
	for _, text := range texts {
		text = strings.TrimSpace(text)
		parsed, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			parsed, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is no address or range, such as 10.0.0.0/8", text)
		}
		ranges = append(ranges, parsed.Masked())
	}
	return ranges, nil
}
