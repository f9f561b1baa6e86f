package check_test

import (
	"net/netip"
	"strings"
	"testing"

	"shorten/internal/check"
)

// This is a test of a pure function. It dials nothing.
func TestAddressRule(t *testing.T) {
	for _, c := range []struct{ allow, permitted, refused string }{
		{
			permitted: "1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 " +
				"2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::8.8.8.8",
			refused: "0.0.0.0 0.1.2.3 127.0.0.1 127.255.255.254 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 " +
				"100.100.100.200 169.254.169.254 168.63.129.16 192.0.0.192 192.0.2.1 198.18.0.1 203.0.113.9 224.0.0.1 240.0.0.1 " +
				"255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 fe80::1 " +
				"fe80::1%eth0 fec0::1 fc00::1 fd00:ec2::254 ff02::1 2001::1 2001:db8::1 2002:7f00:1::1 100::1",
		},
		{
			allow:     "10.1.2.3/16 ::1 fe80::/10 127.0.0.2",
			permitted: "10.1.0.0 10.1.255.255 ::ffff:10.1.0.1 ::1 fe80::1%eth0 127.0.0.2 1.1.1.1",
			refused:   "10.2.0.0 127.0.0.1 127.0.0.3 169.254.169.254",
		},
	} {
		allowed, err := check.ParseRanges(strings.Fields(c.allow))
		must(t, err)
		rule := check.NewAddressRule(allowed)
		for addresses, want := range map[string]bool{c.permitted: true, c.refused: false} {
			for address := range strings.FieldsSeq(addresses) {
				equal(t, address+" under "+c.allow, rule.Permits(netip.MustParseAddr(address)), want)
			}
		}
		equal(t, "the zero address", rule.Permits(netip.Addr{}), false)
	}
	for _, bad := range []string{"", "intranet", "10.0.0.0/33", "10.0.0"} {
		if _, err := check.ParseRanges([]string{bad}); err == nil {
			t.Errorf("%q passes for a range", bad)
		}
	}
}
