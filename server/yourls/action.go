package yourls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"shorten/internal/api"
	"shorten/internal/service"
	"shorten/store"
)

func (t translator) shorten(ctx context.Context, who service.Caller, values url.Values) (answer, error) {
	f := api.Fields{URL: api.Set(values.Get("url")), Slug: api.Set(values.Get("keyword")), Title: api.Set(values.Get("title"))}
	link, created, err := t.srv.Create(ctx, who, f)
	if err != nil {
		p := t.srv.Problem(err)
		var repeated bool
		if p.Status == http.StatusConflict {
			link, repeated = t.repeated(ctx, who, f)
		}
		if !repeated {
			return answer{}, codedError{p, errorCode(err, p.Field)}
		}
	}
	message := "the link exists already"
	if created {
		message = "the link was created"
	}
	return answer{object{
		{"status", "success"}, {"code", ""}, {"message", message}, {"errorCode", ""}, {"statusCode", "200"},
		{"url", object{{"keyword", link.Code}, {"url", link.URL}, {"title", link.Title}, {"date", date(link)}, {"ip", ""}}},
		{"title", link.Title}, {"shorturl", link.ShortURL},
	}, link.ShortURL}, nil
}

// errorCode says in YOURLS's terms why a link was not made.
func errorCode(err error, field string) string {
	switch {
	case errors.Is(err, store.ErrLoop):
		return "error:noloop"
	case field == "url":
		return "error:nourl"
	case field == "slug":
		return "error:keyword"
	}
	return "error:db"
}

// repeated reports whether a keyword is taken by the very link that is asked for.
func (t translator) repeated(ctx context.Context, who service.Caller, f api.Fields) (api.Link, bool) {
	destination, err := t.srv.Schemes().Clean(f.URL.Value)
	if err != nil {
		return api.Link{}, false
	}
	return t.srv.Serving(ctx, who, &store.Wanted{URL: destination, Code: f.Slug.Value, Title: f.Title.Value})
}

func date(link api.Link) string { return link.CreatedAt.UTC().Format(time.DateTime) }

// find takes a code or a short URL. To YOURLS's clients, a deleted link is none.
func (t translator) find(ctx context.Context, who service.Caller, values url.Values) (api.Link, error) {
	link, err := t.srv.Link(ctx, who, api.Ref{Code: values.Get("shorturl")})
	if link.State == store.Deleted {
		err = store.NoSuchCode(link.Code)
	}
	return link, err
}

func (t translator) expand(ctx context.Context, who service.Caller, values url.Values) (answer, error) {
	link, err := t.find(ctx, who, values)
	return success(link.URL, object{{"keyword", link.Code}, {"shorturl", link.ShortURL}, {"longurl", link.URL}, {"title", link.Title}}...), err
}

// delete is no action of YOURLS itself, but of a plugin that Ayourls expects.
func (t translator) delete(ctx context.Context, who service.Caller, values url.Values) (answer, error) {
	link, err := t.find(ctx, who, values)
	if err == nil {
		_, err = t.srv.Delete(ctx, who, api.Ref{Domain: link.Domain, Code: link.Code}, false)
	}
	return success("the link was deleted"), err
}

func show(link api.Link) object {
	return object{
		{"shorturl", link.ShortURL}, {"url", link.URL}, {"title", link.Title},
		{"timestamp", date(link)}, {"ip", ""}, {"clicks", link.Clicks},
	}
}

func (t translator) linkStats(ctx context.Context, who service.Caller, values url.Values) (answer, error) {
	link, err := t.find(ctx, who, values)
	return success("", member{"link", show(link)}), err
}

func totalsOf(s service.Slice) object {
	return object{{"total_links", s.Total}, {"total_clicks", s.Clicks.People}}
}

func (t translator) totals(ctx context.Context, who service.Caller, _ url.Values) (answer, error) {
	all, err := t.srv.Slice(ctx, who, service.SliceQuery{})
	return success("", member{"db-stats", totalsOf(all)}), err
}

func (t translator) stats(ctx context.Context, who service.Caller, values url.Values) (answer, error) {
	q, err := statsQuery(values)
	if err != nil {
		return answer{}, err
	}
	slice, err := t.srv.Slice(ctx, who, q)
	var links object
	for i, link := range slice.Links {
		links = append(links, member{fmt.Sprint("link_", i+1), show(link)})
	}
	members := object{{"stats", totalsOf(slice)}}
	if links != nil {
		members = append(object{{"links", links}}, members...)
	}
	return success("", members...), err
}

func statsQuery(values url.Values) (q service.SliceQuery, err error) {
	limit, badLimit := strconv.ParseUint(cmp.Or(values.Get("limit"), "0"), 10, 31)
	start, badStart := strconv.ParseUint(cmp.Or(values.Get("start"), "0"), 10, 31)
	if badLimit != nil || badStart != nil {
		return q, api.Problemf(http.StatusBadRequest, "limit and start must be whole numbers, from 0")
	}
	q.Skip, q.Limit = int(start), int(limit)
	switch values.Get("filter") {
	case "", "top":
		q.Sort = string(store.ByClicks)
	case "bottom":
		q.Sort = "-" + string(store.ByClicks)
	case "last":
		q.Sort = string(store.ByCreated)
	case "rand", "random":
		seed := maphash.MakeSeed()
		q.Rank = func(l *store.Link) int64 { return int64(maphash.Comparable(seed, l.ID)) }
	default:
		return q, api.Problemf(http.StatusBadRequest, "filter must be top, bottom, last or rand")
	}
	return q, nil
}

func version(_ context.Context, _ service.Caller, values url.Values) (answer, error) {
	members := object{{"version", apiLevel}}
	if values.Get("db") == "1" {
		members = append(members, member{"db_version", databaseLevel})
	}
	return answer{members, apiLevel}, nil
}
