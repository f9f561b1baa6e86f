package transfer

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"shorten/internal/api"
	"shorten/store"
)

// A draft is a record while its cells are read.
type draft struct {
	api.Record
	header   *header
	program  *program
	own      bool // from one of our exports
	order    dateOrder
	domains  store.Domains
	warnings []string

	host            string       // of the short URL or, better, of a second one
	deleted         bool         // whatever the state says
	byDevice        []store.Rule // these come before the rules by country
	lock            string       // the header of the cell that locks the link
	closedBy        string       // the header and the cell that disable the link
	randomCode      string
	countLost       bool
	matchesSubpaths bool
	test            splitTest
	showsCard       bool
}

// convert makes a link of a row's cells. d is only room to work in, which one row passes to the next.
func (s *Source) convert(e entry, d *draft) Row {
	if e.err != nil {
		return Row{Line: e.line, Err: e.err}
	}
	p := e.header.program
	*d = draft{header: e.header, program: p, own: p.name == ownName, order: s.order, domains: s.domains}
	d.ForwardQuery = p.forwardsQuery
	if err := cmp.Or(e.header.err, d.read(e.cells)); err != nil {
		return Row{Line: e.line, Record: api.Record{Link: api.Link{Code: cmp.Or(d.Code, d.ShortURL)}}, Err: err}
	}
	if d.Code == "" && len(d.Aliases) == 0 && s.hasCodes {
		d.warn("the row has no code, and gets a new one")
	}
	row := Row{Line: e.line, Record: d.Record, Spellings: p.spellings(d.Code), RandomCode: d.randomCode, Warnings: d.warnings}
	row.OwnerColumn = e.header.unclearOwner
	if s.update {
		row.Fields = s.fields.of(e.header)
	}
	return row
}

// read takes every cell even after a bad one, so that the report can name the row's code.
func (d *draft) read(cells []string) (failure error) {
	for _, c := range d.header.columns {
		name, cell := d.header.names[c.index], cells[c.index]
		if d.header.guarded {
			cell = unguard(cell)
		}
		extra, isExtra := extraOf(c.field)
		if !d.own || c.field != fieldTitle && c.field != fieldCreatedBy && !isExtra {
			cell = strings.TrimSpace(cell)
		}
		if cell == "" {
			continue
		}
		var err error
		if isExtra {
			err = d.setExtra(extra, cell)
		} else {
			err = d.set(c.field, cell)
		}
		switch {
		case err == nil:
		case c.field == fieldClicks || c.field == fieldBotClicks:
			d.countLost = true
			d.warn("%v, so the count was not kept", cellError(name, c.field, cell, err))
		case failure == nil:
			failure = cellError(name, c.field, cell, err)
		}
		if d.HasPassword && d.lock == "" {
			d.lock = name
		}
		if d.deleted && d.closedBy == "" {
			d.closedBy = fmt.Sprintf("%.40q is %.60q", name, cell)
		}
	}
	if failure != nil {
		return failure
	}
	return d.finish()
}

func (d *draft) warn(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

// set takes one cell. Its error continues a sentence that starts with the cell.
func (d *draft) set(f field, cell string) error {
	switch f {
	case fieldURL:
		d.URL = cell
	case fieldCode:
		return d.setCodes(cell)
	case fieldShortURL:
		d.ShortURL = cell
	case fieldDomain:
		d.Domain = cell
	case fieldAliases:
		return d.addAliases(cell)
	case fieldTitle:
		d.Title = oneLine(cell)
	case fieldCreatedBy:
		d.CreatedBy = oneLine(cell)
	case fieldOwner:
		d.Owner = cell
	case fieldTags:
		d.Tags = parseTags(cell)
	case fieldHasPassword, fieldPossibleLock: // words such as "never" and "none" could be the password
		d.HasPassword = d.HasPassword || isSet(cell) && !slices.Contains([]string{"NULL", `\N`, "-", "N/A", "n/a"}, cell)
	default:
		if !isNull(cell) {
			return d.setValue(f, cell)
		}
	}
	return nil
}

// setValue takes a cell that is no free text.
func (d *draft) setValue(f field, cell string) (err error) {
	var on bool
	switch f {
	case fieldCreatedAt:
		d.CreatedAt, err = parseDate(cell, d.order)
	case fieldUpdatedAt:
		d.UpdatedAt, err = parseDate(cell, d.order)
	case fieldStartsAt:
		d.StartsAt, err = d.earlier(nil, cell)
	case fieldExpiresAt:
		d.ExpiresAt, err = d.earlier(d.ExpiresAt, cell)
	case fieldClicks:
		d.Clicks, err = parseClicks(cell)
	case fieldBotClicks:
		d.BotClicks, err = parseClicks(cell)
	case fieldMaxClicks:
		var limit int64
		if limit, err = parseCount(cell); limit > 0 {
			d.MaxClicks = new(limit)
		}
	case fieldRedirectStatus:
		d.RedirectStatus, err = parseStatus(cell)
	case fieldPermanent:
		return d.setPermanent(cell)
	case fieldForwardQuery:
		d.ForwardQuery, err = parseBool(cell)
	case fieldDropQuery:
		on, err = parseBool(cell)
		d.ForwardQuery = !on
	case fieldForwardPath:
		d.ForwardPath, err = parseBool(cell)
	case fieldPasswordHash:
		d.PasswordHash = cell
	case fieldDeleted:
		d.setDeleted(cell)
	case fieldEnabled:
		if on, err = parseBool(cell); err != nil {
			return columnFault{"is neither true nor false", "to leave the column out"}
		}
		d.deleted = d.deleted || !on
	case fieldState:
		return d.setState(cell)
	default:
		return d.setRouting(f, cell)
	}
	return err
}

// setPermanent gives the statuses that Vercel and Next.js do, unless the row names one.
func (d *draft) setPermanent(cell string) error {
	permanent, err := parseBool(cell)
	if err != nil {
		return columnFault{"is neither true nor false", "to leave the column out"}
	}
	status := http.StatusTemporaryRedirect
	if permanent {
		status = http.StatusPermanentRedirect
	}
	d.RedirectStatus = cmp.Or(d.RedirectStatus, &status)
	return nil
}

// earlier returns the earlier of a moment and the one in a cell, if any.
func (d *draft) earlier(moment *time.Time, cell string) (*time.Time, error) {
	t, err := parseDate(cell, d.order)
	if t.IsZero() || moment != nil && moment.Before(t) {
		return moment, err
	}
	return new(t), nil
}

// setDeleted takes a yes or no, or the date of a ban. Anything else keeps the link shut, to be safe.
func (d *draft) setDeleted(cell string) {
	if !isSet(cell) {
		return
	}
	_, notBool := parseBool(cell)
	date, notDate := parseDate(cell, d.order)
	if notBool != nil && notDate == nil && date.IsZero() { // MySQL writes "never" as 0000-00-00.
		return
	}
	d.deleted = true
}

func (d *draft) setState(cell string) (err error) {
	switch word := strings.ToLower(cell); word {
	case "active", "live", "enabled", "published", "ok", "archived", "hidden": // an archived link still redirects
		d.State = cmp.Or(d.State, store.Active)
	case string(store.Scheduled), string(store.Expired), string(store.UsedUp):
		d.State = store.State(word)
	case "deleted", "banned", "blocked", "disabled", "deactivated", "inactive", "paused", "suspended", "trashed", "removed", "draft":
		d.deleted = true
	default:
		if d.RedirectStatus, err = parseStatus(cell); err != nil {
			return columnFault{"is no known state, such as active or disabled", "to leave the column out"}
		}
	}
	return nil
}

// finish decides what depends on more than one cell.
func (d *draft) finish() error {
	if len(d.byDevice) > 0 {
		d.Rules = slices.Concat(d.byDevice, d.Rules)
	}
	if d.deleted {
		d.State = store.Deleted
	}
	if err := d.chooseCodes(); err != nil {
		return err
	}
	if err := d.finishSplit(); err != nil {
		return err
	}
	if d.program.adjust != nil {
		if err := d.program.adjust(d); err != nil {
			return err
		}
	}
	if d.URL == "" && !d.header.isPartial() && (!d.own || d.State != store.Deleted) { // a purged link keeps only its codes
		return store.Invalid("url", "the row has no destination")
	}
	if !d.own && isRelative(d.URL) {
		return store.Invalid("url", "the destination %.60q is relative to the old site; write its whole URL", d.URL)
	}
	d.ForwardPath = d.ForwardPath || d.program.forwardsPath && !d.Template
	if d.ForwardPath && !d.own && !d.canForwardPath() {
		d.ForwardPath = false
		d.warn("the paths below the code are not forwarded: it has more than %d parts, they are the server's own, or the destination has no path",
			store.MaxForwardingDepth)
	}
	if d.countLost && d.MaxClicks != nil {
		d.Clicks = max(d.Clicks, *d.MaxClicks)
		d.warn("without its count the link is taken to have reached its limit of clicks; raise the limit to open it")
	}
	if !d.own {
		d.keepClosed()
		d.dropUnfitExtras()
	}
	if d.HasPassword && d.PasswordHash == "" {
		d.warn("the link is locked because of %.40q, until you set or clear its password", cmp.Or(d.lock, "password_hash"))
	}
	return nil
}

func (d *draft) canForwardPath() bool {
	hasPath := !strings.Contains(d.URL, ":") || strings.Contains(d.URL, "/")
	return hasPath && (d.Code == "" || !store.OwnPath(d.Code+"/")) && strings.Count(d.Code, "/") < store.MaxForwardingDepth
}

// keepClosed sees that another program's link comes in no more open than it was.
func (d *draft) keepClosed() {
	d.HasPassword, d.PasswordHash = d.HasPassword || d.PasswordHash != "", ""
	if d.MaxClicks != nil && d.Clicks < *d.MaxClicks && d.BotClicks >= *d.MaxClicks-d.Clicks {
		// Bots used the link up there, and only people would here.
		d.Clicks, d.BotClicks = *d.MaxClicks, d.BotClicks-(*d.MaxClicks-d.Clicks)
	}
	usedUp := d.MaxClicks != nil && d.Clicks >= *d.MaxClicks
	if d.State == store.Scheduled && d.StartsAt == nil || d.State == store.UsedUp && !usedUp ||
		d.State == store.Expired && d.ExpiresAt == nil && !usedUp {
		d.closedBy = fmt.Sprintf("its state is %q", d.State)
		d.State = store.Deleted // nothing else in the row would hold it shut
	}
	if d.State == store.Deleted {
		d.warn("the link comes in deleted, because %s; restore it to make it work", d.closedBy)
	}
}
