//go:build unix

package durability

import (
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"testing"

	"shorten/store"
	"shorten/store/storetest"
)

// testKilledSetUp kills the two commands that fill a database, after each of their
// messages in turn. The database must stay as it was, until it is whole.
func (l lab) testKilledSetUp(t *testing.T) {
	t.Run("the migration from schema 1", func(t *testing.T) {
		t.Parallel()
		first := fixture(testdata + "/first-release")
		db := l.databaseOf(t, first.read("postgres.sql"))
		l.killUntilChanged(t, db, "ls")
		release := decode[storetest.FirstRelease](string(first.read("postgres.json")))
		withStore(t, db, func(st *store.Store, engine store.Engine) {
			release.CheckReads(t, st)
			release.CheckClicks(t, st, engine)
			release.CheckWrites(t, st)
		})
	})
	t.Run("a restore", func(t *testing.T) {
		t.Parallel()
		db := l.postgres.Database(t)
		l.killUntilChanged(t, db, "restore", fileOf(t, currentFixture().dataFile()))
		l.newSite(t, db).checkWhole(currentFixture().transcript("file"))
	})
}

func (l lab) killUntilChanged(t *testing.T, db string, args ...string) {
	before, kills := l.dump(db), 0
	for changed := false; !changed; changed = l.dump(db) != before {
		kills++
		l.killAfter(t, kills, db, args)
	}
	t.Logf("%d kills", kills)
}

// killAfter runs a command through a proxy, and kills it once it has written so many
// times. It returns when the database has done all that was asked.
func (l lab) killAfter(t *testing.T, writes int, db string, args []string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	address := must(url.Parse(db))
	address.Host = listener.Addr().String()
	var output strings.Builder
	cmd := l.program.Command(append(args, "--db", address.String())...)
	cmd.Env, cmd.Stderr = append(cmd.Env, "TMPDIR="+t.TempDir()), &output
	must(0, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		listener.Close()
		close(exited)
	}()
	if client, err := listener.Accept(); err == nil {
		relay(client, must(net.Dial("tcp", l.postgres.Host)), writes, cmd.Process)
	}
	_ = cmd.Process.Kill()
	<-exited
	if cmd.ProcessState.Exited() {
		t.Fatalf("%v has ended before its write number %d: %s", args, writes, &output)
	}
}

func relay(client, server net.Conn, writes int, sender *os.Process) {
	defer client.Close()
	defer server.Close()
	serverLeft := make(chan struct{})
	go func() {
		_, _ = io.Copy(client, server)
		_, _ = io.Copy(io.Discard, server)
		close(serverLeft)
	}()
	message := make([]byte, 1<<20)
	for left := writes; left > 0; left-- {
		size, err := client.Read(message)
		if err != nil {
			break
		}
		if left == 1 {
			_ = sender.Kill()
		}
		must(server.Write(message[:size]))
	}
	must(0, server.(*net.TCPConn).CloseWrite())
	<-serverLeft
}
