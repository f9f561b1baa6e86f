package cli

import (
	"context"
	"net/http"

	"shorten/internal/api"
)

// addOrUpdate makes the link with the slug that fields give, or updates the one that has it.
func (a *app) addOrUpdate(ctx context.Context, client *api.Client, fields api.Fields, url string) error {
	fields.URL = api.Set(url)
	put := api.Ref{Code: fields.Slug.Value}.On(http.MethodPut, "")
	put.Body = fields
	var link api.Link
	if err := client.Do(ctx, put, &link); err != nil {
		return err
	}
	tellTimes := a.timeTeller(&fields)
	tellTimes(&link)
	return a.result(link, link.ShortURL)
}
