package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"shorten/internal/api"
	"shorten/internal/transfer"
	"shorten/store"
)

// importUpdates is the bulk change by which an import updates the links that exist.
type importUpdates struct {
	*bulkJob
	started time.Time
	seen    idSet // the links that a row has named
}

func (j *importJob) runUpdating(ctx context.Context, source *transfer.Source) error {
	digest, err := source.Digest()
	if err != nil {
		return err
	}
	var streamed func(api.BulkReport) // Its presence makes a dry run list every link.
	if j.progress != nil {
		streamed = func(api.BulkReport) {}
	}
	job, err := j.startBulk(ctx, j.who, store.BulkRequest{Kind: store.BulkImport, Identity: digest, DryRun: j.report.DryRun}, streamed)
	if err != nil {
		return err
	}
	j.updates = &importUpdates{bulkJob: job, started: time.Now(), seen: idSet{}}
	err = j.readAndStore(ctx, source)
	j.report.ID = job.id()
	if err != nil {
		return err
	}
	return job.finish(ctx)
}

// isPartial reports whether the row comes from a file with no destinations.
func (r *importRow) isPartial() bool { return r.fields != nil && !r.fields["url"] }

func (j *importJob) checkPartial(row *importRow) error {
	if row.link.PasswordHash != "" {
		if err := store.ValidatePasswordHash(row.link.PasswordHash); err != nil {
			return err
		}
	}
	cleaned := row.link
	err := j.cleanLink(j.who, &cleaned)
	row.link = cleaned
	if errors.Is(err, store.ErrLoop) { // A chain can only be followed for a whole row.
		return store.Invalidf("%v", err)
	}
	return err
}

// updateExisting updates the links that have the rows' codes, and returns the other rows.
func (j *importJob) updateExisting(ctx context.Context, rows []*importRow) (others []*importRow, err error) {
	if j.updates == nil {
		return rows, nil
	}
	// A few rows are looked up at a time, since their links may be far larger than they.
	const lookUps = 100
	var updating []*importRow // those of the step
	for some := range slices.Chunk(rows, lookUps) {
		holders, err := j.holdersOf(ctx, some)
		if err != nil {
			return nil, err
		}
		for i, row := range some {
			switch holder := holders[i]; {
			case holder == nil && row.isPartial():
				row.err = errors.New("no link has the row's code, and the file has no destination to make one")
			case holder == nil || holder.AddedAt.After(j.updates.started) && !row.isPartial(): // An earlier row may have made it.
				others = append(others, row)
			case j.updates.seen.has(holder.ID):
				row.err = errors.New("an earlier row is about the same link")
			default:
				j.updates.seen.add(holder.ID)
				updating = append(updating, row)
				if j.updates.step.Add(store.BulkEdit{Link: *holder, Edit: func(l *store.Link) error { return j.update(l, row) }}) {
					err, updating = j.applyUpdates(ctx, updating), nil
				}
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return others, j.applyUpdates(ctx, updating)
}

func (j *importJob) holdersOf(ctx context.Context, rows []*importRow) ([]*store.Link, error) {
	domains, codes := make([]store.DomainID, len(rows)), make([]string, len(rows))
	for i, row := range rows {
		domains[i], codes[i] = row.link.Domain, cmp.Or(row.randomCode, row.link.Code)
	}
	return j.store.Holders(ctx, domains, codes)
}

// applyUpdates stores the step, whose edits are those of rows.
func (j *importJob) applyUpdates(ctx context.Context, rows []*importRow) error {
	u := j.updates
	if err := u.bulk.Apply(ctx, u.step.Edits); err != nil {
		return err
	}
	for i, row := range rows {
		edit := &u.step.Edits[i]
		row.err, row.updated = edit.Err, edit.After != nil
		if !row.updated || row.link.PasswordHash == store.Locked { // No link is locked by an update.
			row.warnings = nil
		}
		if !row.updated {
			continue
		}
		u.count(edit)
		switch {
		case edit.After.Deleted && !edit.Link.Deleted:
			row.warnings = []string{"the row is of a deleted link, so the link is deleted"}
		case edit.Link.Deleted && !edit.After.Deleted:
			row.warnings = append(row.warnings, "the link was deleted and the row is not, so the link works again")
		}
	}
	u.step.Reset()
	j.report.ID, j.report.Links = u.id(), append(j.report.Links, u.report.Links...)
	u.report.Links = nil
	return nil
}

// update gives a link the fields of a row. An empty one clears the link's only if the file has a column for it.
func (j *importJob) update(l *store.Link, row *importRow) error {
	from, has := &row.link, row.fields
	switch {
	case from.Deleted && from.URL == "" && !row.isPartial(): // The row is of a purged link, but an import erases nothing.
		l.Deleted = true
		return nil
	case l.Purged():
		return store.Refuse(store.ErrConflict, "the link with this code was purged; to use the code again, add a link with it")
	}
	if from.PasswordHash == store.Locked && l.PasswordHash == "" {
		return store.Invalid("password", "the row has a password, which an import cannot set, and the link has none; set it with edit --password")
	}
	before := *l
	take(&l.URL, from.URL, false)
	take(&l.Title, from.Title, has["title"])
	take(&l.MaxClicks, from.MaxClicks, has["max_clicks"])
	take(&l.StartsAt, from.StartsAt, has["starts_at"])
	take(&l.ExpiresAt, from.ExpiresAt, has["expires_at"])
	take(&l.RedirectStatus, from.RedirectStatus, has["redirect_status"])
	take(&l.ForwardQuery, from.ForwardQuery, has["forward_query"])
	take(&l.ForwardPath, from.ForwardPath, has["forward_path"])
	take(&l.Deleted, from.Deleted, has["state"])
	if from.OwnerChosen {
		l.Owner = from.Owner
	}
	if has["tags"] || len(from.Tags) > 0 {
		l.Tags = store.Distinct(slices.Clone(from.Tags))
	}
	if has["rules"] || len(from.Rules) > 0 {
		l.Rules = from.Rules
	}
	// A file that only says that there is a password does not know better than the link.
	if from.PasswordHash != store.Locked {
		take(&l.PasswordHash, from.PasswordHash, has["password"])
	}
	if has["aliases"] || len(from.Aliases) > 0 {
		// The link keeps its code, and the spellings that no file lists.
		spellings := slices.DeleteFunc(slices.Clone(row.spellings), func(code string) bool { return !l.Has(code) })
		l.Aliases = store.Distinct(slices.DeleteFunc(append(from.Codes(), spellings...), func(code string) bool { return code == l.Code }))
	}
	for _, extra := range api.Extras() {
		text := extra.Text(&from.Extras)
		if (text != "" || has[extra.Name]) && text != extra.Text(&l.Extras) {
			if err := extra.SetText(&l.Extras, text); err != nil {
				return err
			}
		}
	}
	// A restore brings a link back as it was deleted, so this change would be lost.
	if before.Deleted && l.Deleted && before.Version() != l.Version() {
		return store.Refuse(store.ErrConflict, "the link with this code is deleted; undo that before you update it")
	}
	return checkPaths(l, j.config.Domains)
}

// take copies a value, unless it is zero and may not clear what is there.
func take[T comparable](to *T, value T, clears bool) {
	if clears || value != *new(T) {
		*to = value
	}
}
