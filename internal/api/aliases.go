package api

import "strings"

// JoinAliases writes aliases as a form or a flag takes them: between commas.
// A comma inside one becomes %2C, which is unambiguous since no slug holds a %.
func JoinAliases(aliases []string) string {
	escaped := make([]string, len(aliases))
	for i, alias := range aliases {
		escaped[i] = strings.ReplaceAll(alias, ",", "%2C")
	}
	return strings.Join(escaped, ", ")
}

func unescapeCommas(alias string) string {
	return strings.ReplaceAll(strings.ReplaceAll(alias, "%2C", ","), "%2c", ",")
}
