package store

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"shorten/encode"
)

// A Store is the operations on links, clicks and keys, over any Engine.
type Store struct {
	engine Engine
	codec  encode.Codec
	clicks *clickBuffer
	watch
}

// New returns a Store, which closes engine when it is closed. The caller runs its Jobs.
func New(engine Engine, log *slog.Logger) (*Store, error) {
	codec, err := engine.Codes().Codec()
	if err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	s := &Store{engine: engine, codec: codec}
	s.clicks = newClickBuffer(watchedClicks{engine, &s.watch}, log)
	return s, nil
}

// Close stores the last clicks and closes the engine.
func (s *Store) Close() error {
	return errors.Join(s.clicks.flush(context.Background()), s.engine.Close())
}

// Codes returns what the data was created with.
func (s *Store) Codes() Codes { return s.engine.Codes() }

func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

// Get returns the link that has code in the first of domains to know it, with
// its newest click counted.
func (s *Store) Get(ctx context.Context, domains []DomainID, code string) (Link, error) {
	l, err := s.Find(ctx, domains, code)
	if err == nil {
		l.Total, err = s.total(ctx, l.ID)
	}
	if err == nil {
		l.Check, err = s.CheckOf(ctx, l.ID)
	}
	return l, err
}

// Find is Get without the link's Total and Check, and so flushes no clicks.
func (s *Store) Find(ctx context.Context, domains []DomainID, code string) (Link, error) {
	if !canBeCode(code) {
		return Link{}, NoSuchCode(code)
	}
	for _, domain := range domains {
		if l, err := s.engine.Find(ctx, domain, code); !errors.Is(err, ErrNotFound) {
			return l, err
		}
	}
	return Link{}, NoSuchCode(code)
}

// CountAll returns the number of links, deleted ones included.
func (s *Store) CountAll(ctx context.Context) (int, error) {
	links, _, err := s.engine.Count(ctx)
	return links, err
}

// NoSuchCode is the error for a code that is unknown, or not the asker's to see.
func NoSuchCode(code string) error { return Refuse(ErrNotFound, "no link has the code %.220q", code) }

func (s *Store) total(ctx context.Context, id uint64) (Clicks, error) {
	s.FlushClicks(ctx)
	return s.engine.Total(ctx, id)
}

// List returns a page of links.
func (s *Store) List(ctx context.Context, q Query) ([]Link, error) {
	s.FlushClicks(ctx)
	q.Now = now()
	return s.listWithChecks(ctx, q)
}

// Page returns up to q.Limit links, or fewer if they are large, and says whether
// more may follow.
func (s *Store) Page(ctx context.Context, q Query) (links []Link, more bool, err error) {
	q.Limit, q.Bytes = q.Limit+1, PageBytes
	links, err = s.List(ctx, q)
	if err != nil || !q.Full(len(links), SizeOf(links)) {
		return links, false, err
	}
	// The link that filled the page shows that there are more, unless it is all that the page can have.
	if len(links) > 1 || q.Limit == 1 {
		links = links[:len(links)-1]
	}
	return links, true, nil
}

// Count returns the number of links that are not deleted, and their clicks.
func (s *Store) Count(ctx context.Context) (links int, clicks Clicks, err error) {
	for l, err := range s.All(ctx, Query{State: Deleted, Sort: Newest}) {
		if err != nil {
			return 0, Clicks{}, err
		}
		links, clicks = links-1, clicks.Plus(Clicks{-l.Total.People, -l.Total.Bots})
	}
	all, allClicks, err := s.engine.Count(ctx)
	return links + all, clicks.Plus(allClicks), err
}

// Imported returns the clicks that other shorteners counted, for all links.
func (s *Store) Imported(ctx context.Context) (Clicks, error) { return s.engine.Imported(ctx) }
