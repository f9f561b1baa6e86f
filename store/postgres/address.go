package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// IsAddress reports whether db names a PostgreSQL database and not a file.
func IsAddress(db string) bool {
	return strings.HasPrefix(db, "postgres://") || strings.HasPrefix(db, "postgresql://")
}

var errAddress = errors.New("the database address is malformed: write postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, " +
	"check the port and the options, and percent-encode any of @ / ? & = % in the password")

const defaultConnections = 12

// configure parses an address. Its errors never quote the address, since in a
// malformed one any part may be the password.
func configure(address string) (*pgxpool.Config, error) {
	if isAmbiguous(address) {
		return nil, errAddress
	}
	config, err := pgxpool.ParseConfig(withHost(address))
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("a file that the database address names: %w", unread)
	}
	if err != nil {
		return nil, errAddress
	}
	if !strings.Contains(address, "pool_max_conns=") {
		config.MaxConns = defaultConnections
	}
	c := config.ConnConfig
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, 3*time.Second)
	if err := applyParameters(&c.Config); err != nil {
		return nil, fmt.Errorf("the database address: %w", err)
	}
	if c.ValidateConnect == nil {
		c.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	c.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error { return conn.Exec(ctx, sessionSettings).Close() }
	return config, nil
}

// splitAddress divides an address as libpq does: the user and the password end at the first @ before any /.
func splitAddress(address string) (credentials, location, query string) {
	_, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "@/"); end >= 0 && rest[end] == '@' {
		credentials, rest = rest[:end], rest[end+1:]
	}
	location, query, _ = strings.Cut(rest, "?")
	return credentials, location, query
}

// isAmbiguous reports whether an unescaped character may have cut a password in
// two. The rest would pass for a host, a database or an option, which errors quote.
func isAmbiguous(address string) bool {
	credentials, location, query := splitAddress(address)
	_, afterQuestionMark, _ := strings.Cut(credentials, "?")
	if strings.Contains(afterQuestionMark, "=") || strings.Contains(location, "@") {
		return true
	}
	freeText := []string{
		"user", "password", "dbname", "host", "service", "options", "application_name", "fallback_application_name",
		"passfile", "sslcert", "sslkey", "sslpassword", "sslrootcert", "krbspn",
	}
	for parameter := range strings.SplitSeq(query, "&") {
		name, _, _ := strings.Cut(parameter, "=")
		if strings.Contains(parameter, "@") && !slices.Contains(freeText, name) {
			return true
		}
	}
	return false
}

// withHost lets hostaddr stand in for a missing host, where pgx would take a Unix socket.
func withHost(address string) string {
	_, location, query := splitAddress(address)
	values, _ := url.ParseQuery(query) // pgx reports what is malformed.
	hostaddr := cmp.Or(values.Get("hostaddr"), os.Getenv("PGHOSTADDR"))
	namesHost := location != "" && location[0] != '/' && location[0] != ':'
	if hostaddr == "" || namesHost || cmp.Or(values.Get("host"), values.Get("service"), os.Getenv("PGHOST"), os.Getenv("PGSERVICE")) != "" {
		return address
	}
	separator := "&"
	if query == "" {
		separator = "?"
	}
	return strings.TrimRight(address, "?&") + separator + "host=" + url.QueryEscape(hostaddr)
}

// The time-outs free the locks of a node that vanishes. Statements go by index,
// so that a plan made while a table was small stays good as it grows.
const sessionSettings = `
	SET default_transaction_isolation = 'read committed';
	SET idle_in_transaction_session_timeout = '3s';
	SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
	SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`

func hangUp(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx)
}
