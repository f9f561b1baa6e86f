package service

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"shorten/store"
)

// importedOwners remembers the owner that each name in an import stands for. It is
// nil for a name that no user has.
type importedOwners map[string]*store.Owner

// maxImportedOwners bounds the memory of an import whose every row names another owner.
const maxImportedOwners = 100_000

// giveToUser gives a row's link to the user of a name, or warns that there is none.
func (j *importJob) giveToUser(row *importRow, name string) error {
	if j.owners == nil {
		j.owners = importedOwners{}
	}
	owner, seen := j.owners[name]
	if !seen {
		u, err := j.store.UserByName(context.Background(), name)
		switch {
		case err == nil:
			owner = new(u.Actor().Owner)
		case !store.IsRefusal(err):
			return err
		}
		if len(j.owners) < maxImportedOwners && len(name) <= utf8.UTFMax*store.MaxName {
			j.owners[strings.Clone(name)] = owner
		}
	}
	if owner == nil {
		row.warnings = append(row.warnings, fmt.Sprintf("no user is named %.80q here, so the link does not get that owner", name))
		return nil
	}
	row.link.Owner, row.link.OwnerChosen = *owner, true
	return nil
}
