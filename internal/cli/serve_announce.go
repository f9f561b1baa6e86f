package cli

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"shorten/internal/service"
	"shorten/server"
	"shorten/store"
	"shorten/store/postgres"
)

// announce tells whoever started the server that it now takes requests.
func (a *app) announce(ctx context.Context, srv *server.Server, address net.Addr, firstStart bool) {
	config := srv.Config()
	base := config.Domains[0].BaseURL
	if !config.Local && config.Domains[0].Host == "localhost" {
		config.Log.Warn("short URLs start with " + base + "; set --base-url to the public address")
	}
	if err := notifySystemd(); err != nil {
		config.Log.Warn("systemd cannot be told that the server has started", "error", err)
	}
	if terminalWidth(a.stderr) == 0 {
		config.Log.Info("listening", "address", address.String(), "url", base, "version", config.Version)
		return
	}
	a.greet(ctx, srv, address, firstStart)
}

// notifySystemd ends the start of a unit with Type=notify, as sd_notify(3) describes.
func notifySystemd() error {
	socket := os.Getenv("NOTIFY_SOCKET")
	if socket == "" {
		return nil
	}
	conn, err := net.Dial("unixgram", socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = io.WriteString(conn, "READY=1")
	return err
}

// greet shows a person the first steps. It is for a terminal alone, since it may hold a
// sign-in link, and a log may be kept and read by others.
func (a *app) greet(ctx context.Context, srv *server.Server, address net.Addr, firstStart bool) {
	config := srv.Config()
	base := config.Domains[0].BaseURL
	line := func(label, text string) { a.note("  %-16s%s", label, text) }

	a.note("%s is listening on %s. Ctrl-C stops it.", thisBuild(), address)
	a.note("")
	line("Address", base)
	if postgres.IsAddress(a.db) {
		line("Data", "PostgreSQL")
	} else {
		path, _ := filepath.Abs(a.db)
		line("Data file", path)
	}
	if config.Local || config.Public {
		line("Shorten a link", "curl --data url=example.com "+shellWord(base))
	} else {
		line("Make a key", "KEY=$("+a.commandLine("key add laptop")+")")
		line("Shorten a link", `curl -H "Authorization: Bearer $KEY" --data url=example.com `+shellWord(base))
	}
	signIn := a.commandLine("login")
	if firstStart {
		owner := service.Caller{Actor: store.Actor{Name: store.LocalName, Role: store.RoleAdmin}}
		if login, err := srv.Login(ctx, owner); err == nil {
			line("Sign in", login.URL)
			line("", "That link works once, within 15 minutes. For another, run: "+signIn)
			a.note("")
			return
		}
	}
	line("Sign in", "Open the link that this prints: "+signIn)
	a.note("")
}

// commandLine returns what to type, in another terminal in the same folder, to run a
// command on this server's data.
func (a *app) commandLine(command string) string {
	program := shellWord(os.Args[0])
	if underGoRun() {
		program = "go run ."
	}
	switch {
	case postgres.IsAddress(a.db): // It may hold a password.
		command += " --db postgres://..."
	case a.dbGiven:
		command += " --db " + shellWord(a.db)
	}
	return program + " " + command
}

// shellWord quotes text if a shell would take it apart.
func shellWord(text string) string {
	if regexp.MustCompile(`^[\w./:-]+$`).MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
