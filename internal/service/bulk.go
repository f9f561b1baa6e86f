package service

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"net/http"
	"slices"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// Bulk makes one change to many links. A link that fails is reported, and the rest
// go on. An error means that none was changed. progress may be nil; see startBulk.
func (s *Service) Bulk(ctx context.Context, who Caller, request api.BulkRequest, progress func(api.BulkReport)) (api.BulkReport, error) {
	if err := who.Need(store.RoleCreate); err != nil {
		return api.BulkReport{}, err
	}
	op, err := s.operationOf(ctx, who, &request)
	if err != nil {
		return api.BulkReport{}, err
	}
	return s.runOperation(ctx, who, op, request, progress)
}

// runOperation applies an operation to the links that the request selects.
func (s *Service) runOperation(ctx context.Context, who Caller, op bulkOperation, request api.BulkRequest,
	progress func(api.BulkReport),
) (api.BulkReport, error) {
	links, err := s.selectLinks(ctx, who, &request, op.defaultFilter)
	if err != nil {
		return api.BulkReport{}, err
	}
	job, err := s.startBulk(ctx, who, store.BulkRequest{Kind: op.kind, Identity: identityOf(request), DryRun: request.DryRun}, progress)
	if err != nil {
		return api.BulkReport{}, err
	}
	done := idSet{}
	if op.once && job.bulk.ID() != 0 {
		for c, err := range s.store.BulkChanges(ctx, job.bulk.ID(), 0) {
			if err != nil {
				return api.BulkReport{}, err
			}
			done.add(c.Link)
		}
	}
	return job.run(ctx, func(yield func(store.BulkEdit, error) bool) {
		for l, err := range links {
			var more bool
			switch {
			case isRefusal(err):
				more = yield(store.BulkEdit{Link: *l, Edit: func(*store.Link) error { return err }}, nil)
			case err != nil:
				more = yield(store.BulkEdit{}, err)
			default:
				more = done.has(l.ID) || op.concerns != nil && !op.concerns(l) || yield(op.edit(*l), nil)
			}
			if !more {
				return
			}
		}
	})
}

// isRefusal reports whether an error is the caller's fault, and not the server's.
func isRefusal(err error) bool {
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		return problem.Status < http.StatusInternalServerError
	}
	return store.IsRefusal(err)
}

// identityOf leaves out the password, since the identity is stored under a fast hash.
func identityOf(request api.BulkRequest) []byte {
	request.DryRun = false
	if request.Patch != nil {
		request.Patch = new(*request.Patch)
		request.Patch.Password.Value = ""
	}
	identity, _ := json.Marshal([]any{request, request.Refs}) // They hold only text, numbers and flags.
	return identity
}

// selectLinks returns each link that a request selects, once. A code that cannot
// be used comes with its refusal, as a link that has only that code.
func (s *Service) selectLinks(ctx context.Context, who Caller, request *api.BulkRequest,
	defaultFilter *api.BulkFilter,
) (iter.Seq2[*store.Link, error], error) {
	refs := slices.Clone(request.Refs)
	for _, code := range request.Codes {
		refs = append(refs, api.Ref{Domain: request.Domain, Code: code})
	}
	// An empty list of codes selects no link. It must never be taken for all.
	named := request.Codes != nil || request.Refs != nil
	switch {
	case named && request.Filter != nil:
		return nil, store.Invalid("filter", "give codes or a filter, not both")
	case named:
		return s.namedLinks(ctx, who, refs), nil
	case request.Domain != "":
		return nil, store.Invalid("domain", "domain says where the codes are, and does not go with a filter")
	case request.Filter != nil && request.Filter.State == "" && defaultFilter != nil:
		filter := *request.Filter
		filter.State = defaultFilter.State
		return s.matchingLinks(ctx, who, filter)
	case request.Filter != nil:
		return s.matchingLinks(ctx, who, *request.Filter)
	case defaultFilter != nil:
		return s.matchingLinks(ctx, who, *defaultFilter)
	}
	return nil, store.Invalid("codes", `say which links to change, with codes or a filter; "filter": {} selects all`)
}

func (s *Service) namedLinks(ctx context.Context, who Caller, refs []api.Ref) iter.Seq2[*store.Link, error] {
	return func(yield func(*store.Link, error) bool) {
		seen := idSet{}
		for _, ref := range refs {
			l, err := s.findToChange(ctx, who, ref)
			switch {
			case err != nil:
				l = store.Link{Code: ref.Code}
			case seen.has(l.ID):
				continue
			}
			seen.add(l.ID)
			if !yield(&l, err) {
				return
			}
		}
	}
}

// matchingLinks returns the links that a list with this filter shows, and that the caller controls.
func (s *Service) matchingLinks(ctx context.Context, who Caller, filter api.BulkFilter) (iter.Seq2[*store.Link, error], error) {
	// A list ignores an empty tag. Here that would turn a script's unset variable into all links.
	if slices.Contains(filter.Tags, "") {
		return nil, store.Invalid("tag", "the filter's tag is empty")
	}
	list, err := s.listing(ctx, who, filter.Query())
	if err != nil {
		return nil, err
	}
	return func(yield func(*store.Link, error) bool) {
		if list.pasted != nil && who.Controls(list.pasted) && !yield(list.pasted, nil) {
			return
		}
		for l, err := range s.store.All(ctx, list.query) {
			if (err != nil || who.Controls(l)) && !yield(l, err) {
				return
			}
		}
	}, nil
}

// UndoBulk takes back a bulk change, as another. It spares the links that have been
// changed since, and reports them as failed.
func (s *Service) UndoBulk(ctx context.Context, who Caller, id string, request api.UndoRequest, progress func(api.BulkReport)) (api.BulkReport, error) {
	info, err := s.bulkInfo(ctx, who, id)
	if err != nil {
		return api.BulkReport{}, err
	}
	job, err := s.startBulk(ctx, who, store.BulkRequest{Kind: store.BulkUndo, Undoes: info.ID, DryRun: request.DryRun}, progress)
	if err != nil {
		return api.BulkReport{}, err
	}
	return job.run(ctx, func(yield func(store.BulkEdit, error) bool) {
		missing := info.Changed
		for c, err := range s.store.BulkChanges(ctx, info.ID, 0) {
			if err != nil {
				yield(store.BulkEdit{}, err)
				return
			}
			missing--
			if !yield(store.UndoEdit(c), nil) {
				return
			}
		}
		job.report.Purged = max(missing, 0)
	})
}

func (s *Service) bulkInfo(ctx context.Context, who Caller, text string) (store.BulkInfo, error) {
	if err := who.Need(store.RoleCreate); err != nil {
		return store.BulkInfo{}, err
	}
	id, err := store.ParseBulkID(text)
	if err != nil {
		return store.BulkInfo{}, err
	}
	return s.store.BulkInfo(ctx, who.Actor, id)
}

func summaryOf(info store.BulkInfo) api.BulkSummary {
	return api.BulkSummary{ID: info.ID.String(), Kind: info.Kind, Changed: info.Changed, Undoes: info.Undoes.String(), Done: info.Done}
}

// BulkPage returns a stored bulk change, with a page of its links before and after.
func (s *Service) BulkPage(ctx context.Context, who Caller, id, cursor string, limit int) (api.BulkPage, error) {
	info, err := s.bulkInfo(ctx, who, id)
	if err != nil {
		return api.BulkPage{}, err
	}
	var before uint64
	if cursor != "" && !readCursor(cursor, &before) {
		return api.BulkPage{}, errBadCursor
	}
	if limit, err = pageSize(limit); err != nil {
		return api.BulkPage{}, err
	}
	page := api.BulkPage{BulkSummary: summaryOf(info), At: info.At.Truncate(time.Second), By: info.By, Links: []api.BulkLink{}}
	var listed listBudget
	for c, err := range s.store.BulkChanges(ctx, info.ID, before) {
		if err != nil {
			return api.BulkPage{}, err
		}
		if len(page.Links) == limit || !listed.hasRoom() {
			page.Next = writeCursor(before)
			break
		}
		page.Links = listed.add(page.Links, s.bulkLink(c.Before, c.After))
		before = c.ID
	}
	return page, nil
}
