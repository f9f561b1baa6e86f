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

// userNamed returns the owner that a user is, or nil if no user has the name.
func (j *importJob) userNamed(name string) (*store.Owner, error) {
	if j.owners == nil {
		j.owners = importedOwners{}
	}
	owner, seen := j.owners[name]
	if seen {
		return owner, nil
	}
	u, err := j.store.UserByName(context.Background(), name)
	switch {
	case err == nil:
		owner = new(u.Actor().Owner)
	case !store.IsRefusal(err):
		return nil, err
	}
	if len(j.owners) < maxImportedOwners && len(name) <= utf8.UTFMax*store.MaxName {
		j.owners[strings.Clone(name)] = owner
	}
	return owner, nil
}

// giveToUser gives a row's link to the user of a name, or warns that there is none.
func (j *importJob) giveToUser(row *importRow, name string) error {
	owner, err := j.userNamed(name)
	if owner != nil {
		row.link.Owner, row.link.OwnerChosen = *owner, true
	} else if err == nil {
		row.warnings = append(row.warnings, fmt.Sprintf("no user is named %.80q here, so the link does not get that owner", name))
	}
	return err
}

// warnIfUser warns if a column that only names the creator names a user here. A stranger's
// name may be the same by chance, so the link is not given away unasked.
func (j *importJob) warnIfUser(row *importRow, column, name string) error {
	owner, err := j.userNamed(name)
	if owner != nil {
		row.warnings = append(row.warnings, fmt.Sprintf("%.80q is noted only as the creator; to give the link to that user, import it with the column %.80q", name, column+"=owner"))
	}
	return err
}
