package service

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"shorten/internal/api"
	"shorten/internal/target"
	"shorten/store"
)

// A bulkOperation is what a bulk change does to each link.
type bulkOperation struct {
	kind store.BulkKind
	edit func(store.Link) store.BulkEdit
	// concerns, if set, leaves out the links that are not worth a count.
	concerns func(*store.Link) bool
	// defaultFilter, if set, selects the links where the request does not.
	defaultFilter *api.BulkFilter
	// once is set if a second edit could change a link further, so that a resumed
	// bulk change must pass over the links that it has changed.
	once bool
}

// each returns a bulkOperation's edit that calls one function on every link.
func each(edit func(*store.Link) error) func(store.Link) store.BulkEdit {
	return func(l store.Link) store.BulkEdit { return store.BulkEdit{Link: l, Edit: edit} }
}

// unlessDeleted makes an edit refuse a deleted link, as the edit of a single link does.
func unlessDeleted(edit func(*store.Link) error) func(*store.Link) error {
	return func(l *store.Link) error {
		if l.Deleted {
			return store.Refuse(store.ErrConflict, "the link is deleted; undo that before you edit it")
		}
		return edit(l)
	}
}

func (s *Service) operationOf(ctx context.Context, who Caller, r *api.BulkRequest) (bulkOperation, error) {
	given := []bool{r.Patch != nil, r.Replace != nil, r.RenameTag != nil, r.Delete, r.Restore}
	switch {
	case len(slices.DeleteFunc(given, func(isGiven bool) bool { return !isGiven })) != 1:
		return bulkOperation{}, store.Invalidf("a bulk change has exactly one of patch, replace, rename_tag, delete and restore")
	case r.Patch != nil:
		return s.patchOperation(ctx, who, *r.Patch)
	case r.Replace != nil:
		return s.replaceOperation(who, *r.Replace)
	case r.RenameTag != nil:
		return renameTagOperation(*r.RenameTag)
	case r.Delete:
		return bulkOperation{kind: store.BulkDelete, edit: each(func(l *store.Link) error {
			l.Deleted = true
			return nil
		})}, nil
	}
	restore := func(l store.Link) store.BulkEdit { return s.store.RestoreEdit(ctx, who.Actor, l) }
	return bulkOperation{kind: store.BulkRestore, edit: restore}, nil
}

func (s *Service) patchOperation(ctx context.Context, who Caller, f api.Fields) (bulkOperation, error) {
	switch {
	case reflect.ValueOf(f).IsZero():
		return bulkOperation{}, store.Invalid("patch", "the patch is empty")
	case f.Slug.Given || f.Aliases.Given || f.AddAliases.Given || f.RemoveAliases.Given:
		return bulkOperation{}, store.Invalid("patch", "a slug or an alias belongs to one link, and cannot be changed in bulk")
	case f.Domain.Given || f.Reuse.Given:
		return bulkOperation{}, store.Invalid("patch", "domain and reuse apply only to a new link")
	}
	e, err := s.prepare(ctx, who, &f)
	if err != nil {
		return bulkOperation{}, err
	}
	// What is wrong whatever the link is refused once, and not for each.
	sample := store.Link{Title: f.Title.Value, Tags: store.Distinct(slices.Concat(f.Tags.Value, f.AddTags.Value))}
	sample.RedirectStatus, sample.Rules = f.RedirectStatus.Value, f.Rules.Value
	return bulkOperation{kind: store.BulkPatch, edit: each(unlessDeleted(e.apply))}, sample.Validate()
}

func (s *Service) replaceOperation(who Caller, starts api.FromTo) (bulkOperation, error) {
	from, err := target.ParsePrefix(starts.From)
	if err != nil {
		return bulkOperation{}, store.Invalid("from", "the old start: %v", err)
	}
	to, err := target.ParsePrefix(starts.To)
	if err != nil {
		return bulkOperation{}, store.Invalid("to", "the new start: %v", err)
	}
	replacement, err := target.NewReplacement(from, to)
	if err != nil {
		return bulkOperation{}, store.Invalid("to", "%v", err)
	}
	moves := func(destination string) bool {
		return replacement.Matches(destination) && !replacement.IsMoved(destination)
	}
	move := s.redirectEdit(who, func(destination string) (string, error) {
		if !moves(destination) {
			return destination, nil
		}
		return replacement.Apply(destination)
	})
	edit := func(l *store.Link) error {
		switch {
		case !anyDestination(l, moves) && anyDestination(l, replacement.IsMoved):
			return store.Refuse(errSkipped, "its destination has the new start already")
		case l.Deleted:
			return store.Refuse(errSkipped, "it is deleted; if you restore it, replace again")
		}
		return move(l)
	}
	return bulkOperation{
		kind: store.BulkReplace, edit: each(edit), once: true, defaultFilter: &api.BulkFilter{State: string(store.AnyState)},
		concerns: func(l *store.Link) bool { return anyDestination(l, replacement.Matches) },
	}, nil
}

func anyDestination(l *store.Link, holds func(destination string) bool) bool {
	for _, destination := range l.Destinations() {
		if holds(*destination) {
			return true
		}
	}
	return false
}

// redirectEdit returns the edit that passes each of a link's destinations through
// move, and checks those that come out changed.
func (s *Service) redirectEdit(who Caller, move func(destination string) (string, error)) func(*store.Link) error {
	return unlessDeleted(func(l *store.Link) error {
		for field, destination := range l.Destinations() {
			moved, err := move(*destination)
			if err != nil {
				return store.Invalid(field, "%v", err)
			}
			if moved == *destination {
				continue
			}
			clean, err := s.cleanDestination(who, field, moved)
			if err != nil {
				return err
			}
			*destination = clean
		}
		return checkPaths(l, s.config.Domains)
	})
}

// renameTagOperation covers deleted links too, which must not come back with the old tag.
func renameTagOperation(tag api.FromTo) (bulkOperation, error) {
	if err := cmp.Or(store.ValidateTag(tag.From), store.ValidateTag(cmp.Or(tag.To, tag.From))); err != nil {
		return bulkOperation{}, err
	}
	rename := func(l *store.Link) error {
		switch i := slices.Index(l.Tags, tag.From); {
		case i < 0:
		case tag.To == "":
			l.Tags = slices.Delete(l.Tags, i, i+1)
		default:
			l.Tags[i] = tag.To
		}
		return nil
	}
	tagged := &api.BulkFilter{Tags: []string{tag.From}, State: string(store.AnyState)}
	kind := store.BulkRenameTag
	if tag.To == "" {
		kind = store.BulkRemoveTag
	}
	return bulkOperation{kind: kind, edit: each(rename), defaultFilter: tagged}, nil
}
