//go:build linux

package postgres

import (
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"shorten/store"
	"shorten/store/postgres/pgtest"
)

func TestAddressesThatPsqlTakes(t *testing.T) {
	server := pgtest.New(t)
	address := server.Database(t)
	ok(t, pgtest.Exec(address, `CREATE ROLE "me@example.com" SUPERUSER LOGIN PASSWORD 'a?b#c'`))
	_, port, _ := net.SplitHostPort(server.Host)
	_, database, _ := strings.Cut(address, server.Host) // with its query
	for _, form := range []string{
		address + "&keepalives=1&keepalives_idle=30&keepalives_interval=10&keepalives_count=5&tcp_user_timeout=9000",
		address + "&keepalives=0&gssencmode=disable&sslcompression=0&requiressl=0&replication=false",
		address + "&gssencmode=prefer&gsslib=gssapi&krbsrvname=postgres&client_encoding=auto&fallback_application_name=a@b",
		address + "&ssl_min_protocol_version=TLSv1.3&sslcrl=&options=-c%20geqo%3Doff",
		"postgres://" + server.Host + database + "&user=me@example.com&password=a?b#c",
		"postgres://me%40example.com:a?b#c@" + server.Host + database,
		strings.Replace(address, server.Host, "db.invalid:"+port, 1) + "&hostaddr=127.0.0.1",
		strings.Replace(address, server.Host, "", 1) + "&hostaddr=127.0.0.1&port=" + port,
		strings.Replace(address, server.Host, "", 1) + "&hostaddr=127.0.0.1,127.0.0.1&sslmode=prefer&port=" + port + "," + port,
	} {
		if out, err := server.Command("psql", "--no-psqlrc", "--no-password", "--command=SELECT", form).CombinedOutput(); err != nil {
			t.Errorf("psql does not take %s: %s", form, out)
		}
		e, err := Open(t.Context(), form, Options{Codes: store.NewCodes(6)})
		if err != nil {
			t.Errorf("%s: %v", form, err)
			continue
		}
		ok(t, e.Close())
	}
}

func TestUnsafeParametersAreRefusedByName(t *testing.T) {
	for _, parameter := range []string{
		"gssencmode=require", "replication=database", "requirepeer=hunter2", "sslcrl=hunter2", "sslcrldir=hunter2", "requiressl=1",
		"scram_client_key=hunter2", "scram_server_key=hunter2", "oauth_issuer=hunter2", "oauth_client_id=hunter2",
		"oauth_client_secret=hunter2", "oauth_scope=hunter2", "client_encoding=LATIN1", "keepalives_idle=hunter2",
		"hostaddr=hunter2", "hostaddr=127.0.0.1,127.0.0.2", "ssl_min_protocol_version=hunter2", "ssl_max_protocol_version=hunter2",
	} {
		name, _, _ := strings.Cut(parameter, "=")
		_, err := configure("postgres://shorten:hunter2@db.invalid/shorten?" + parameter)
		if err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", parameter, err)
		}
	}
	t.Setenv("PGGSSENCMODE", "require")
	if _, err := configure("postgres://db.invalid/shorten"); err == nil || !strings.Contains(err.Error(), "PGGSSENCMODE") {
		t.Errorf("from the environment: %v", err)
	}
}

func TestPasswordsThatLookLikeOtherPartsAreRefused(t *testing.T) {
	for _, address := range []string{
		"postgres://shorten:1/hunter2?a=b@db.invalid/shorten", "postgres://shorten:a@hunter2/b?c=d@db.invalid/shorten",
		"postgres://db.invalid:5432?password=a@hunter2", "postgres://db.invalid?password=hunter2@a",
	} {
		if _, err := configure(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestHostaddrKeepsTheNameForTLS(t *testing.T) {
	config, err := configure("postgres://a.invalid,b.invalid/shorten?hostaddr=127.0.0.1,::1&sslmode=verify-full&ssl_min_protocol_version=TLSv1.3")
	ok(t, err)
	first, second := config.ConnConfig, config.ConnConfig.Fallbacks[0]
	equal(t, "hosts", []string{first.Host, first.TLSConfig.ServerName, second.Host, second.TLSConfig.ServerName},
		[]string{"127.0.0.1", "a.invalid", "::1", "b.invalid"})
	equal(t, "oldest versions", []uint16{first.TLSConfig.MinVersion, second.TLSConfig.MinVersion}, []uint16{tls.VersionTLS13, tls.VersionTLS13})
}

func TestKeepalivesReachTheSocket(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	ok(t, err)
	defer l.Close()
	for _, test := range []struct {
		query               string
		level, option, want int
	}{
		{"", unix.SOL_SOCKET, unix.SO_KEEPALIVE, 1},
		{"keepalives=0", unix.SOL_SOCKET, unix.SO_KEEPALIVE, 0},
		{"keepalives_idle=31", unix.IPPROTO_TCP, unix.TCP_KEEPIDLE, 31},
		{"keepalives_interval=7", unix.IPPROTO_TCP, unix.TCP_KEEPINTVL, 7},
		{"keepalives_count=4", unix.IPPROTO_TCP, unix.TCP_KEEPCNT, 4},
	} {
		config, err := configure(fmt.Sprintf("postgres://%s/shorten?%s", l.Addr(), test.query))
		ok(t, err)
		conn, err := config.ConnConfig.DialFunc(t.Context(), "tcp", l.Addr().String())
		ok(t, err)
		socket, err := conn.(*net.TCPConn).SyscallConn()
		ok(t, err)
		ok(t, socket.Control(func(fd uintptr) {
			got, err := unix.GetsockoptInt(int(fd), test.level, test.option)
			ok(t, err)
			equal(t, test.query, got, test.want)
		}))
		ok(t, conn.Close())
	}
}
