package shlink

import (
	"strings"

	"shorten/internal/service"
	"shorten/store"
)

// visits is a count of clicks in the form of Shlink's visitsSummary.
type visits struct {
	Total   int64 `json:"total"`
	NonBots int64 `json:"nonBots"`
	Bots    int64 `json:"bots"`
}

func summary(people, bots int64) visits { return visits{people + bots, people, bots} }

// visitTotals answers with the visits of all links. It reports no orphan visits, because
// visits that reach no link are not counted.
func (t translator) visitTotals(c *call) (any, error) {
	if err := c.query.done(); err != nil {
		return nil, err
	}
	all, err := t.srv.Slice(c.Context(), c.who, service.SliceQuery{})
	total := summary(all.Clicks.People, all.Clicks.Bots)
	return object{"visits": object{
		"nonOrphanVisits": total, "orphanVisits": visits{}, "visitsCount": total.Total, "orphanVisitsCount": 0,
	}}, err
}

func (t translator) listDomains(c *call) (any, error) {
	if err := c.who.Need(store.RoleCreate, store.RoleRead); err != nil {
		return nil, err
	}
	config := t.srv.Config()
	redirects := object{
		"baseUrlRedirect":    orNull(config.RootURL),
		"regular404Redirect": orNull(config.NotFoundURL), "invalidShortUrlRedirect": orNull(config.NotFoundURL),
	}
	var data []object
	for i, d := range config.Domains {
		if d.Served {
			data = append(data, object{"domain": authority(d), "isDefault": i == 0, "redirects": redirects})
		}
	}
	return object{"domains": object{"data": data, "defaultRedirects": redirects}}, c.query.done()
}

// authority is Shlink's name for a domain. It has the port, since clients build addresses from it.
func authority(d store.Domain) string {
	_, address, _ := strings.Cut(d.BaseURL, "://")
	return strings.ToLower(strings.TrimSuffix(address, d.Path()))
}
