package hook

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strconv"
	"time"
)

// This file follows the Standard Webhooks spec, for symmetric signatures.

func newKey() []byte {
	key := make([]byte, 32)
	rand.Read(key)
	return key
}

// secretOf returns a key as receivers are given it.
func secretOf(key []byte) string { return "whsec_" + base64.StdEncoding.EncodeToString(key) }

// sign adds the headers that identify and sign one attempt at an event.
func sign(header http.Header, key []byte, eventID string, now time.Time, body []byte) {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(eventID + "." + timestamp + "."))
	mac.Write(body)
	header.Set("Webhook-Id", eventID)
	header.Set("Webhook-Timestamp", timestamp)
	header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}
