package postgres

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// parameters are those of an address that pgx does not know. It would send them
// to the server as settings, and the server refuses those that are libpq's own.
type parameters map[string]string

// take removes a parameter and returns its value, or else that of libpq's variable for it, if there is one.
func (p parameters) take(name, variable string) string {
	value := p[name]
	delete(p, name)
	return cmp.Or(value, os.Getenv(variable))
}

// applyParameters honours, drops or refuses each parameter of libpq 18 that pgx
// leaves over. Its errors name the parameter and never the value, which may be a secret.
func applyParameters(c *pgconn.Config) error {
	p := parameters(c.RuntimeParams)
	p["application_name"] = cmp.Or(p["application_name"], p.take("fallback_application_name", ""), "shorten")
	// These only tune what is not used here. Of several hosts, just one takes writes.
	for _, name := range []string{"sslcompression", "sslkeylogfile", "gsslib", "gssdelegation", "load_balance_hosts"} {
		delete(p, name)
	}
	targets := append([]*pgconn.FallbackConfig{{Host: c.Host, Port: c.Port, TLSConfig: c.TLSConfig}}, c.Fallbacks...)
	err := cmp.Or(p.refuseUnsupported(), p.applyEncoding(), p.applyKeepalives(c), p.applyHostaddr(targets), p.applyTLS(targets))
	c.Host = targets[0].Host
	return err
}

// refuseUnsupported refuses a safeguard or a way of signing in that would otherwise be skipped in silence.
func (p parameters) refuseUnsupported() error {
	const noRevocation, otherSignIn = "revocation lists are not checked", "sign in with a password or a certificate"
	for _, u := range []struct {
		name, variable, advice string
		harmless               []string
	}{
		{"gssencmode", "PGGSSENCMODE", "it can be disable or prefer; encrypt with sslmode=verify-full", []string{"disable", "prefer"}},
		{"replication", "", "the connection must be an ordinary one", []string{"0", "false", "no", "off"}},
		{"requirepeer", "PGREQUIREPEER", "the user behind a socket is not checked", nil},
		{"sslcrl", "PGSSLCRL", noRevocation, nil},
		{"sslcrldir", "PGSSLCRLDIR", noRevocation, nil},
		{"scram_client_key", "", otherSignIn, nil},
		{"scram_server_key", "", otherSignIn, nil},
		{"oauth_issuer", "", otherSignIn, nil},
		{"oauth_client_id", "", otherSignIn, nil},
		{"oauth_client_secret", "", otherSignIn, nil},
		{"oauth_scope", "", otherSignIn, nil},
	} {
		source := u.name
		if p[u.name] == "" {
			source = u.variable
		}
		if value := p.take(u.name, u.variable); value != "" && !slices.Contains(u.harmless, value) {
			return fmt.Errorf("%s is not supported: %s", source, u.advice)
		}
	}
	return nil
}

// applyEncoding keeps the server from converting links, which are always UTF-8.
func (p parameters) applyEncoding() error {
	switch strings.ToLower(p.take("client_encoding", "")) {
	case "":
	case "auto", "utf8", "utf-8", "unicode":
		p["client_encoding"] = "UTF8"
	default:
		return errors.New("client_encoding must be UTF8, since any other would change the text of links")
	}
	return nil
}

func (p parameters) applyKeepalives(c *pgconn.Config) error {
	// In libpq, 0 turns keepalives off, and leaves each of the others to the system. In Go, -1 does.
	numbers := map[string]int{}
	for _, name := range []string{"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"} {
		value := p.take(name, "")
		if value == "" {
			continue
		}
		number, err := strconv.ParseInt(value, 10, 32)
		if err != nil {
			return fmt.Errorf("%s must be a whole number", name)
		}
		numbers[name] = cmp.Or(int(number), -1)
	}
	dialer := net.Dialer{Timeout: c.ConnectTimeout, KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable:   numbers["keepalives"] >= 0,
		Idle:     time.Duration(numbers["keepalives_idle"]) * time.Second,
		Interval: time.Duration(numbers["keepalives_interval"]) * time.Second,
		Count:    numbers["keepalives_count"],
	}}
	c.DialFunc = dialer.DialContext
	return nil
}

func isSocket(target *pgconn.FallbackConfig) bool {
	network, _ := pgconn.NetworkAddress(target.Host, target.Port)
	return network == "unix"
}

// applyHostaddr changes where each host is reached. Its name still finds the
// password in .pgpass and is checked against the certificate, since pgx has used it for both by now.
func (p parameters) applyHostaddr(targets []*pgconn.FallbackConfig) error {
	list := p.take("hostaddr", "PGHOSTADDR")
	if list == "" {
		return nil
	}
	// Under sslmode=prefer or allow, pgx tries each host twice: with TLS and without.
	tries := 1
	if len(targets) > 1 && (targets[0].TLSConfig == nil) != (targets[1].TLSConfig == nil) {
		tries = 2
	}
	addresses := strings.Split(list, ",")
	if len(addresses)*tries != len(targets) || slices.ContainsFunc(targets, isSocket) {
		return errors.New("hostaddr must list one address for each host, and no host may be a Unix socket")
	}
	for i, target := range targets {
		address := addresses[i/tries]
		if _, err := netip.ParseAddr(address); err != nil && address != "" {
			return errors.New("hostaddr must hold IP addresses; a name belongs in host")
		}
		target.Host = cmp.Or(address, target.Host)
	}
	return nil
}

func (p parameters) applyTLS(targets []*pgconn.FallbackConfig) error {
	oldest, oldestErr := p.takeTLSVersion("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION")
	newest, newestErr := p.takeTLSVersion("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION")
	required := strings.HasPrefix(p.take("requiressl", "PGREQUIRESSL"), "1")
	for _, target := range targets {
		switch {
		case target.TLSConfig != nil:
			target.TLSConfig.MinVersion, target.TLSConfig.MaxVersion = oldest, newest
		case required && !isSocket(target):
			return errors.New("requiressl and PGREQUIRESSL are obsolete: write sslmode=require")
		}
	}
	return cmp.Or(oldestErr, newestErr)
}

// takeTLSVersion returns 0, which is Go's default, if the parameter is not set.
func (p parameters) takeTLSVersion(name, variable string) (uint16, error) {
	versions := map[string]uint16{
		"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13,
	}
	version, known := versions[strings.ToLower(p.take(name, variable))]
	if !known {
		return 0, fmt.Errorf("%s must be TLSv1, TLSv1.1, TLSv1.2 or TLSv1.3", name)
	}
	return version, nil
}
