package server

import (
	"cmp"
	"mime"
	"net/http"
	"os"
	"path"
	"strings"
)

// isDomainFile reports whether a path, without its first slash, is one that the folder of
// Config.Files may answer. No link has such a path.
func isDomainFile(name string) bool {
	return name == "robots.txt" || name == "favicon.ico" || strings.HasPrefix(name, ".well-known/")
}

// domainFileName returns the name in the folder that a request would stand for. Other programs
// look for these files at the root of the host, so they are served there as well as below a sub-path.
func (h *Handler) domainFileName(r *http.Request) string {
	if name := strings.TrimPrefix(r.URL.Path, "/"); isDomainFile(name) {
		return name
	}
	name, _ := h.pathOf(r)
	return name
}

func (h *Handler) mayBeDomainFile(r *http.Request) bool {
	return h.config.Files != "" && isDomainFile(h.domainFileName(r))
}

// sendDomainFile answers with a file from the folder of Config.Files, and reports whether it did.
func (h *Handler) sendDomainFile(w http.ResponseWriter, r *http.Request) bool {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return false
	}
	name := h.domainFileName(r)
	// Refusing "/." keeps out hidden files, and the rest of the folder, which ".." would reach.
	if !isDomainFile(name) || strings.Contains(name, "/.") || strings.Contains(name, `\`) || name != path.Clean(name) {
		return false
	}
	// The folder is opened each time, so that it can be replaced while the server runs.
	root, err := os.OpenRoot(h.config.Files)
	if err != nil {
		return false
	}
	defer root.Close()
	// Opening a named pipe would wait for a writer, so the kind of file is checked first.
	info, err := root.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := root.Open(name)
	if err != nil {
		h.log.Warn("a file of --files cannot be read", "error", err)
		return false
	}
	defer file.Close()
	setType(w, domainFileType(name))
	header := w.Header()
	header.Set("Cache-Control", "no-cache")
	header.Set("Access-Control-Allow-Origin", "*")   // WebFinger, Matrix and Nostr are asked from other sites' pages.
	header.Set("Content-Security-Policy", "sandbox") // A page here must not act with an admin's session.
	http.ServeContent(w, r, "", info.ModTime(), file)
	return true
}

// domainFileType returns the type that the readers of a file expect. Many of these files have no extension.
func domainFileType(name string) string {
	const text = "text/plain; charset=utf-8"
	switch strings.TrimPrefix(name, ".well-known/") {
	case "apple-app-site-association", "matrix/client", "matrix/server", "matrix/support", "nodeinfo", "webauthn",
		"openid-configuration", "oauth-authorization-server", "oauth-protected-resource", "passkey-endpoints":
		return "application/json"
	case "webfinger":
		return "application/jrd+json"
	case "host-meta":
		return "application/xrd+xml"
	case "traffic-advice":
		return "application/trafficadvice+json"
	case "favicon.ico":
		return "image/x-icon"
	}
	if strings.HasPrefix(name, ".well-known/openpgpkey/") && strings.Contains(name, "/hu/") {
		return "application/octet-stream"
	}
	return cmp.Or(mime.TypeByExtension(path.Ext(name)), text)
}
