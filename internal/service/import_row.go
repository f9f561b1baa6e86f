package service

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"shorten/internal/api"
	"shorten/internal/target"
	"shorten/internal/transfer"
	"shorten/store"
)

// An importRow is a row on its way to becoming a link.
type importRow struct {
	line       int
	link       store.Link
	spellings  []string // aliases that the row can do without
	randomCode string   // if set, the row can do without its other codes
	warnings   []string
	fields     transfer.Fields // that the file has, if the row may update a link
	created    bool
	updated    bool
	err        error
}

func (j *importJob) prepare(read *transfer.Row) importRow {
	row := importRow{
		line: read.Line, link: j.linkOf(&read.Record), spellings: read.Spellings, randomCode: read.RandomCode,
		warnings: read.Warnings, fields: read.Fields, err: read.Err,
	}
	if row.err != nil {
		return row
	}
	// A row's identity comes before its owner, who may exist only by the time of a second run.
	if row.link.Code == "" && len(row.link.Aliases) == 0 && !row.isPartial() {
		j.origins.identify(&row.link)
	}
	if read.Record.Owner != "" {
		row.err = j.giveToUser(&row, read.Record.Owner)
	} else if read.OwnerColumn != "" {
		row.err = j.warnIfUser(&row, read.OwnerColumn, read.Record.CreatedBy)
	}
	if row.err != nil {
		return row
	}
	if row.isPartial() {
		row.err = j.checkPartial(&row)
		return row
	}
	row.err = j.check(&row.link)
	return row
}

func (j *importJob) linkOf(r *api.Record) store.Link {
	l := store.Link{
		Domain: j.config.Domains.ServedAs(target.Hostname(r.Domain)).ID, Code: r.Code, Aliases: r.Aliases, URL: r.URL, Title: r.Title, Tags: r.Tags,
		CreatedBy: r.CreatedBy, CreatedAt: wholeSecond(&r.CreatedAt), UpdatedAt: wholeSecond(&r.UpdatedAt),
		Imported: store.Clicks{People: r.Clicks, Bots: r.BotClicks}, Deleted: r.State == store.Deleted,
		Options: store.Options{
			StartsAt: wholeSecond(r.StartsAt), ExpiresAt: wholeSecond(r.ExpiresAt), MaxClicks: orZero(r.MaxClicks),
			PasswordHash: r.PasswordHash, RedirectStatus: orZero(r.RedirectStatus),
			ForwardQuery: r.ForwardQuery, ForwardPath: r.ForwardPath, Rules: r.Rules, Extras: r.Extras,
		},
	}
	if r.HasPassword && r.PasswordHash == "" {
		l.PasswordHash = store.Locked
	}
	return l
}

func wholeSecond(t *time.Time) time.Time { return orZero(t).UTC().Truncate(time.Second) }

// check puts a link through the checks that every link passes, and cleans its destinations.
func (j *importJob) check(l *store.Link) error {
	if l.PasswordHash != "" {
		if err := store.ValidatePasswordHash(l.PasswordHash); err != nil {
			return err
		}
	}
	if purged := l.Deleted && l.URL == "" && l.Code != ""; purged {
		l.Rules, l.Extras = nil, store.Extras{}
		return nil
	}
	url, err := j.cleanDestination(j.who, "url", j.absolute(l.Domain, l.URL))
	if err != nil {
		return err
	}
	l.URL = url
	if l.Plain() {
		return nil
	}
	cleaned := *l // Only this copy moves to the heap, which spares plain rows an allocation.
	if err := j.cleanLink(j.who, &cleaned); err != nil {
		return err
	}
	*l = cleaned
	return checkPaths(&cleaned, j.config.Domains)
}

// origins gives rows with no code the identity by which a second run knows them.
// It counts the rows that have clicks and are otherwise equal.
type origins map[[16]byte]uint32

// identify leaves the clicks out of a row's identity, since a later export has more of them.
// Equal rows with no clicks make one link, and those with clicks a link each.
func (o origins) identify(l *store.Link) {
	fingerprint := l.Fingerprint()
	sum := sha256.Sum256(binary.AppendVarint(fingerprint[:], l.CreatedAt.Unix()))
	content := [16]byte(sum[:])
	var ordinal uint32
	if l.Imported != (store.Clicks{}) {
		o[content]++
		ordinal = o[content]
	}
	l.Origin = string(binary.AppendUvarint(content[:], uint64(ordinal)))
	// An equal link that has no origin may stand for one such row, but not for several.
	l.Reusable = ordinal <= 1
}

// accept takes the store's answer, in which offered has become the stored link.
// It returns false if the row has changed, and should be offered again.
func (r *importRow) accept(outcome store.Outcome, offered *store.Link) bool {
	clash, clashes := errors.AsType[*store.Clash](outcome.Err)
	losesClicks := r.link.Imported != store.Clicks{} && r.link.Imported != offered.Imported
	switch {
	case outcome.Created:
		r.created = true
	case clashes && slices.Contains(r.spellings, clash.Code) && !clash.Holder.Has(r.link.Code):
		r.spellings = slices.DeleteFunc(r.spellings, func(spelling string) bool { return spelling == clash.Code })
		r.warnings = append(r.warnings, fmt.Sprintf("the spelling %q, which led here too, is taken by another link", clash.Code))
		return false
	case clashes && r.randomCode != "":
		return r.acceptClashOfNames(clash)
	case clashes:
		r.warnings, r.err = nil, conflict(&r.link, clash)
	case outcome.Err != nil:
		r.err = outcome.Err
	case !losesClicks:
		r.warnings = nil
	case r.link.Reusable && offered.Origin == "" && offered.Imported == store.Clicks{}:
		// The equal link was made here, and has no place for the row's clicks.
		r.link.Reusable = false
		return false
	default:
		r.warnings = []string{fmt.Sprintf("the row is there already as %q, which keeps its %d imported clicks in place of these %d",
			offered.Code, offered.Imported.People, r.link.Imported.People)}
	}
	return true
}

// acceptClashOfNames is accept for a row that may give up its custom names.
func (r *importRow) acceptClashOfNames(clash *store.Clash) bool {
	codes := r.link.Codes()
	if clash.Holder.Has(r.randomCode) {
		// An earlier run may have given up some names.
		held := r.link
		held.Code, held.Aliases = r.randomCode, nil
		r.warnings, r.err = nil, conflict(&held, clash)
		for _, name := range slices.DeleteFunc(slices.Clone(codes), clash.Holder.Has) {
			r.warnings = append(r.warnings, fmt.Sprintf("the row is there already as %q, without the custom name %q", clash.Holder.Code, name))
		}
		return true
	}
	free := slices.DeleteFunc(slices.Clone(codes), clash.Holder.Has)
	if len(free) == len(codes) { // Another try would end the same way.
		r.warnings, r.err = nil, conflict(&r.link, clash)
		return true
	}
	r.link.Code, r.link.Aliases = free[0], free[1:]
	r.warnings = append(r.warnings, fmt.Sprintf("the custom name %q is taken by another link, so the row comes in without it", clash.Code))
	return false
}

// conflict is nil for a row that is there already, as after an earlier run.
func conflict(row *store.Link, clash *store.Clash) error {
	switch lacking := clash.Holder.Lacks(row); lacking {
	case "":
		return nil
	case "destination":
		return fmt.Errorf("the code %q is taken by a link to another destination", clash.Code)
	default:
		return fmt.Errorf("the code %q is taken by a link that lacks this row's %s", clash.Code, lacking)
	}
}
