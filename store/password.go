package store

import "golang.org/x/crypto/bcrypt"

// MaxPassword is the length of a link's password in bytes, which bcrypt limits.
const MaxPassword = 72

// Locked is a PasswordHash that no password opens.
const Locked = "!"

const passwordCost = bcrypt.DefaultCost

// HashPassword returns a slow hash of a link's password.
func HashPassword(password string) (string, error) {
	if len(password) > MaxPassword {
		return "", Invalid("password", "the password is longer than %d bytes", MaxPassword)
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), passwordCost)
	return string(hash), err
}

// Opens reports whether password is the link's. It is slow on purpose.
func (l *Link) Opens(password string) bool {
	return len(password) <= MaxPassword && bcrypt.CompareHashAndPassword([]byte(l.PasswordHash), []byte(password)) == nil
}

// ValidatePasswordHash refuses an imported hash that is not ours, or that would
// take too long to check.
func ValidatePasswordHash(hash string) error {
	if hash == Locked {
		return nil
	}
	const maxCost = passwordCost + 4
	cost, err := bcrypt.Cost([]byte(hash))
	if err != nil || cost > maxCost {
		return Invalid("password_hash", "password_hash is no bcrypt hash with a cost of at most %d", maxCost)
	}
	return nil
}
