package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"shorten/store/bolt"
)

// longestSocketPath is a length of a socket's path that every system allows.
const longestSocketPath = 100

// socketPath returns where the server that holds a data file listens for commands.
func socketPath(db string) string {
	if resolved, err := filepath.EvalSymlinks(db); err == nil {
		db = resolved
	}
	dir, name := filepath.Split(db)
	if len(name) > 32 {
		name = fmt.Sprintf("shorten-%.8x", sha256.Sum256([]byte(name)))
	}
	return filepath.Join(dir, name+".sock")
}

// viaShortPath calls use with a name for path that is short enough for a socket.
func viaShortPath[T any](path string, use func(string) (T, error)) (result T, err error) {
	if len(path) <= longestSocketPath {
		return use(path)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return result, err
	}
	short, err := os.MkdirTemp("", "s")
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(short)
	if err := os.Symlink(dir, filepath.Join(short, "d")); err != nil {
		return result, err
	}
	return use(filepath.Join(short, "d", filepath.Base(path)))
}

func socketDialer(db string) func(context.Context) (net.Conn, error) {
	return func(ctx context.Context) (net.Conn, error) {
		return viaShortPath(socketPath(db), func(path string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		})
	}
}

// listenOnSocket opens the socket for commands. The caller holds the data file, so any
// socket that is already there was left by a crash, and is replaced. The new socket is
// made in a private folder, so that nobody can connect before its mode is set.
func listenOnSocket(db string) (net.Listener, error) {
	path := socketPath(db)
	if info, err := os.Lstat(path); err == nil && info.Mode().Type()&(fs.ModeSocket|fs.ModeIrregular) == 0 {
		return nil, fmt.Errorf("%s is in the way, and is no socket", path)
	}
	private, err := os.MkdirTemp(filepath.Dir(path), ".s")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(private)
	draft := filepath.Join(private, "s")
	l, err := viaShortPath(draft, func(path string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	})
	if err != nil {
		return nil, err
	}
	l.SetUnlinkOnClose(false)
	err = errors.Join(os.Chmod(draft, 0o600), bolt.AdoptOwner(draft, db))
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return socketListener{l, path}, nil
}

// A socketListener removes its socket's file when it is closed.
type socketListener struct {
	net.Listener
	path string
}

func (l socketListener) Close() error {
	os.Remove(l.path)
	return l.Listener.Close()
}
