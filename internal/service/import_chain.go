package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"shorten/internal/target"
	"shorten/store"
)

// leadsHere reports whether the row's fault is a destination on this server.
func (r *importRow) leadsHere() bool { return errors.Is(r.err, store.ErrLoop) }

// absolute reads a destination that is only a path as a browser would have: on the link's own host.
func (j *importJob) absolute(domain store.DomainID, destination string) string {
	if !strings.HasPrefix(destination, "/") || strings.HasPrefix(destination, "//") {
		return destination
	}
	d := j.config.Domains.ByID(domain)
	path := strings.TrimPrefix(destination, d.Path()+"/")
	if path = strings.TrimPrefix(path, "/"); store.OwnPath(path) {
		return destination // It cannot be a link, and is refused as no URL.
	}
	return d.BaseURL + "/" + path
}

type codeInDomain struct {
	domain store.DomainID
	code   string
}

// chains resolves rows that lead to other links of ours, which may be such rows too.
type chains struct {
	*importJob
	rows    map[codeInDomain]*importRow
	visited map[*importRow]bool
}

// storeChains gives each row the destination at the end of its chain, and stores it.
func (j *importJob) storeChains(ctx context.Context, rows []importRow) error {
	c := chains{importJob: j, rows: map[codeInDomain]*importRow{}, visited: map[*importRow]bool{}}
	for i := range slices.Backward(rows) { // The first row with a code wins.
		for _, code := range slices.Concat(rows[i].link.Codes(), rows[i].spellings) {
			c.rows[codeInDomain{rows[i].link.Domain, code}] = &rows[i]
		}
	}
	for i := range rows {
		if err := c.resolve(ctx, &rows[i]); err != nil {
			return err
		}
	}
	for step := range slices.Chunk(rows, stepRows) {
		if err := j.storeRows(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// resolve leaves the row's own fault in the row, and returns only a failure of the store.
// Until it is done the row still leadsHere, which shows a circle.
func (c chains) resolve(ctx context.Context, row *importRow) error {
	if c.visited[row] {
		return nil
	}
	c.visited[row] = true
	err := c.replaceDestinations(ctx, &row.link)
	if err != nil && !errors.Is(err, store.ErrInvalid) {
		return err
	}
	if err == nil {
		err = c.check(&row.link)
	}
	row.err = err
	return nil
}

func (c chains) replaceDestinations(ctx context.Context, l *store.Link) error {
	for field, destination := range l.Destinations() {
		if err := c.replace(ctx, l, field, destination); err != nil {
			return err
		}
	}
	return nil
}

// replace makes one of l's destinations the place where a visitor would have ended up.
func (c chains) replace(ctx context.Context, l *store.Link, field string, destination *string) error {
	address, domain, path, ours := c.ownAddress(l.Domain, *destination)
	if !ours {
		return nil
	}
	next, rest, err := c.find(ctx, c.config.Domains.SearchOrder(domain), path)
	switch {
	case errors.Is(err, store.ErrNotFound) || rest == "+":
		return store.Invalid("url", "the destination %.80q is on the link's own host, where no link leads on from it; write the whole URL of its end", *destination)
	case err != nil:
		return err
	case next.Deleted:
		return store.Invalid("url", "the destination is the link %q, which is deleted", next.Code)
	case next.Template:
		return store.Invalid("url", "the destination is the link %q, which is a template; write the whole URL of its end", next.Code)
	}
	next = next.Clone()
	if !continueAt(&next, address, rest) {
		return store.Invalid("url", "the path of the destination %.80q leads upwards", *destination)
	}
	if next.Guarded() {
		// The row must be no way around the link's conditions. A limit of clicks cannot be shared.
		if l.Guarded() || next.MaxClicks > 0 || field == store.FallbackField {
			return store.Invalid("url", "the destination is the link %q, whose conditions this one cannot take over; make this code an alias of it", next.Code)
		}
		l.StartsAt, l.ExpiresAt, l.PasswordHash, l.Rules = next.StartsAt, next.ExpiresAt, next.PasswordHash, next.Rules
		l.Split, l.FallbackURL = next.Split, cmp.Or(l.FallbackURL, next.FallbackURL)
	}
	*destination = next.URL
	if field == store.FallbackField { // Nothing is forwarded to it.
		return nil
	}
	l.ForwardQuery = l.ForwardQuery && next.ForwardQuery
	l.ForwardPath = l.ForwardPath && next.ForwardPath
	return nil
}

// ownAddress takes apart a destination that could be a short link of this server.
func (c chains) ownAddress(from store.DomainID, destination string) (address string, domain store.Domain, path string, ours bool) {
	address, err := c.schemes.Clean(c.absolute(from, destination))
	if err != nil {
		return "", store.Domain{}, "", false
	}
	for _, d := range c.config.Domains {
		if path, below := target.PathBelow(address, d.BaseURL); d.Served && below && !store.OwnPath(path) {
			return address, d, path, true
		}
	}
	return "", store.Domain{}, "", false
}

// find is Store.Resolve, but it also knows the rows that are not stored yet.
func (c chains) find(ctx context.Context, domains []store.DomainID, path string) (store.Link, string, error) {
	for _, domain := range domains {
		row := c.rows[codeInDomain{domain, strings.TrimSuffix(path, "/")}]
		if row == nil {
			continue
		}
		if err := c.resolve(ctx, row); err != nil {
			return store.Link{}, "", err
		}
		switch {
		case row.leadsHere():
			return store.Link{}, "", store.Invalid("url", "the destination is the link %.200q, which leads back to this one", path)
		case row.err != nil:
			return store.Link{}, "", store.Invalid("url", "the destination is the link %.200q, which cannot be imported", path)
		}
		return row.link, "", nil
	}
	return c.target.Resolve(ctx, domains, path)
}

// continueAt gives next the destinations of a visitor who comes to address, of
// whose path rest is left over. It fails if that rest cannot be forwarded.
func continueAt(next *store.Link, address, rest string) bool {
	address, fragment, hasFragment := strings.Cut(address, "#")
	path, query, _ := strings.Cut(address, "?")
	for field, end := range next.Destinations() {
		if field == store.FallbackField {
			continue
		}
		if rest != "" {
			var ok bool
			if *end, ok = target.AppendPath(*end, target.EscapedTail(path, len(rest)-1)); !ok {
				return false
			}
		}
		if next.ForwardQuery {
			*end = target.AppendQuery(*end, query)
		}
		if hasFragment && !strings.Contains(*end, "#") { // A browser carries it over.
			*end += "#" + fragment
		}
	}
	return true
}
