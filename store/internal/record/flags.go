package record

import (
	"strings"
)

// A link's record is a byte of flags, the fields that every link has, the
// groups that the flags announce, tagged fields, and a checksum. Numbers are
// varints, and text has its length in front. The flags are all used, so a new
// field is a tagged one; see Codec.
const (
	FlagReusable = 1 << iota
	FlagRenews
	FlagDeleted
	FlagGenerated     // Generated equals Code
	FlagLabels        // announces Generated, Title, Tags and Aliases
	FlagPast          // announces CreatedAt, UpdatedAt, Spent and Imported
	FlagOptions       // announces the Options, apart from their Extras
	FlagLowersToASCII // a search for ASCII may match other bytes
)

// LowersToASCII looks for the two letters whose lower cases are i and k.
func LowersToASCII(text string) bool {
	return strings.Contains(text, "İ") || strings.Contains(text, "\u212A")
}

// Bit returns mask if set is true, and otherwise zero.
func Bit(set bool, mask byte) byte {
	if set {
		return mask
	}
	return 0
}
