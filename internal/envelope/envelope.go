// Package envelope encrypts a small value, so that it can travel in an address
// or a cookie, or rest in a database, and be neither read nor forged there.
package envelope

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
	"time"
)

// A Key is the AES-256 key that encrypts and decrypts envelopes.
type Key [32]byte

// A content is what an envelope holds once it is decrypted.
type content[T any] struct {
	Value   T     `json:"v"`
	Expires int64 `json:"e"` // in milliseconds of Unix time
}

func (k Key) cipher() cipher.AEAD {
	block, _ := aes.NewCipher(k[:]) // Neither call fails with a key of this length.
	gcm, _ := cipher.NewGCMWithRandomNonce(block)
	return gcm
}

// Seal encrypts and authenticates a value with AES-GCM. The result is safe in a URL, and
// Open accepts it until life has passed. Seal panics if the value cannot be written as
// JSON.
func Seal[T any](key Key, value T, life time.Duration) string {
	plain, err := json.Marshal(content[T]{value, time.Now().Add(life).UnixMilli()})
	if err != nil {
		panic(err)
	}
	return base64.RawURLEncoding.EncodeToString(key.cipher().Seal(nil, nil, plain, nil))
}

// Open returns what was sealed. It reports false for text that was not sealed
// with this key, or that has expired.
func Open[T any](key Key, text string) (value T, ok bool) {
	sealed, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(sealed) == 0 {
		return value, false
	}
	plain, err := key.cipher().Open(nil, nil, sealed, nil)
	if err != nil {
		return value, false
	}
	var opened content[T]
	if json.Unmarshal(plain, &opened) != nil || time.Now().UnixMilli() >= opened.Expires {
		return value, false
	}
	return opened.Value, true
}
