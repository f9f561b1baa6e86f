package server

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

func sendJSON(w http.ResponseWriter, status int, mediaType string, value any) {
	setType(w, mediaType)
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // URLs stay readable; nosniff keeps this from being a page.
	_ = encoder.Encode(value)    // An error means that the client has left.
}

// reply sends the result of an operation, or passes on its error.
func reply(w http.ResponseWriter, value any, err error) error {
	if err == nil {
		sendJSON(w, http.StatusOK, "application/json", value)
	}
	return err
}

func replyNothing(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func sendText(w http.ResponseWriter, status int, line string) {
	setType(w, "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, line+"\n")
}

// setType sets Content-Type and forbids sniffing, with one allocation for both headers.
func setType(w http.ResponseWriter, mediaType string) {
	values := []string{mediaType, "nosniff"}
	w.Header()["Content-Type"] = values[:1:1]
	w.Header()["X-Content-Type-Options"] = values[1:]
}

func (h *Handler) showsPages(r *http.Request) bool {
	return h.parts.Pages != nil && strings.Contains(r.Header.Get("Accept"), "text/html")
}
