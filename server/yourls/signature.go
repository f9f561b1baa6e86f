package yourls

import (
	"crypto"
	_ "crypto/md5" // Clients choose the hash, and most choose this one.
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha512"
	"crypto/subtle"
	"encoding/hex"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/internal/service"
)

// signatureLife is how far a timestamp may lie from now, either way. It is YOURLS's default.
const signatureLife = 12 * time.Hour

// identify checks a request's key or timed signature. One is needed even from this
// machine, since any page can make a browser send a GET.
func (t translator) identify(r *http.Request, values url.Values) (service.Caller, error) {
	switch {
	case values.Get("signature") == "":
		return service.Caller{}, api.Problemf(http.StatusForbidden,
			"this needs a key, not a user and password: run `shorten key add NAME` on the server, and send it as signature")
	case values.Get("timestamp") == "":
		return t.srv.KeyHolder(r, values.Get("signature"))
	}
	signature, err := readTimedSignature(values)
	if err != nil {
		return service.Caller{}, err
	}
	return t.srv.Signer(r, signature.madeWith)
}

// A timedSignature is the hash of a timestamp and a key, joined in either order.
type timedSignature struct {
	hash      crypto.Hash
	timestamp string
	digest    string // in hexadecimal, and in lower case
}

func readTimedSignature(values url.Values) (timedSignature, error) {
	s := timedSignature{timestamp: values.Get("timestamp"), digest: strings.ToLower(values.Get("signature"))}
	// Only a number may follow the key, or else one signature could be extended into another.
	seconds, err := strconv.ParseFloat(s.timestamp, 64)
	fresh := math.Abs(seconds-float64(time.Now().Unix())) < signatureLife.Seconds()
	if err != nil || !fresh || len(s.timestamp) > longestTimestamp {
		return s, api.Problemf(http.StatusForbidden,
			"the timestamp must be a Unix time in seconds, less than %.0f hours from the server's; check both clocks", signatureLife.Hours())
	}
	s.hash, err = chooseHash(values.Get("hash"), s.digest)
	return s, err
}

// longestTimestamp bounds what is hashed for each key.
const longestTimestamp = 32

// chooseHash follows both of YOURLS's defaults, which are MD5 up to 1.10.4 and
// SHA-256 after it. The digest's length tells them apart.
func chooseHash(name, digest string) (crypto.Hash, error) {
	switch name {
	case "":
		if len(digest) == hex.EncodedLen(crypto.SHA256.Size()) {
			return crypto.SHA256, nil
		}
		return crypto.MD5, nil
	case "md5":
		return crypto.MD5, nil
	case "sha1":
		return crypto.SHA1, nil
	case "sha256":
		return crypto.SHA256, nil
	case "sha384":
		return crypto.SHA384, nil
	case "sha512":
		return crypto.SHA512, nil
	}
	return 0, api.Problemf(http.StatusForbidden, "hash must be md5, sha1, sha256, sha384 or sha512")
}

func (s timedSignature) madeWith(secret string) bool {
	return s.isHashOf(s.timestamp+secret) || s.isHashOf(secret+s.timestamp)
}

func (s timedSignature) isHashOf(text string) bool {
	h := s.hash.New()
	h.Write([]byte(text))
	return subtle.ConstantTimeCompare(hex.AppendEncode(nil, h.Sum(nil)), []byte(s.digest)) == 1
}
