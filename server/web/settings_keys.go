package web

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"shorten/internal/api"
	"shorten/store"
)

// A keyList is the keys that a page shows, each with forms that are sent to Action.
type keyList struct {
	Rows          []keyRow
	Action, Token string
	Rotates       bool
}

type keyRow struct {
	api.Key
	Created, LastUsed moment
}

func (c *call) keyRows(keys []api.Key) (rows []keyRow) {
	for _, k := range keys {
		rows = append(rows, keyRow{k, c.moment(&k.CreatedAt), c.moment(k.LastUsedAt)})
	}
	return rows
}

// With returns the list with its page's token, for a template that sees nothing else.
func (l keyList) With(token string) keyList {
	l.Token = token
	return l
}

// roleChoices returns the roles that limit covers, with first at their head.
func roleChoices(chosen string, first, limit store.Role) []choice {
	labels := map[store.Role]string{
		store.RoleAdmin:  "Admin: everything",
		store.RoleEdit:   "Edit: changes every link",
		store.RoleMember: "Member: sees all, changes its own",
		store.RoleCreate: "Create: its own links",
		store.RoleRead:   "Read: sees every link",
		store.RoleBackup: "Backup: only takes backups",
	}
	var pairs []string
	for _, role := range store.Roles() {
		switch {
		case !limit.Covers(role):
		case role == first:
			pairs = slices.Insert(pairs, 0, string(role), labels[role])
		default:
			pairs = append(pairs, string(role), labels[role])
		}
	}
	return choices(chosen, pairs...)
}

// keyRoles returns the roles that the caller may give a key.
func (c *call) keyRoles(chosen string) []choice {
	roles := roleChoices(chosen, store.RoleCreate, c.who.Role)
	if c.who.User == 0 {
		return roles
	}
	return append(choices(chosen, "", "Whatever role I have"), roles...)
}

func (c *call) addKey(values url.Values) (outcome, error) {
	request := api.NewKey{Name: strings.TrimSpace(values.Get("name")), Role: store.Role(values.Get("role")), YOURLS: values.Get("yourls") != ""}
	if c.who.User != 0 && values.Get("impersonal") == "" {
		request.User = c.who.Name
	}
	key, err := c.srv.AddKey(c.r.Context(), c.who, request)
	return outcome{Key: &key}, err
}

// shownID reads the ID of the key or the user that a form was shown for.
func shownID(values url.Values) (uint64, error) {
	id, err := strconv.ParseUint(values.Get("id"), 10, 64)
	if err != nil || id == 0 {
		return 0, errMalformedForm
	}
	return id, nil
}

// shownKey reads the key that a form is about. Its name is the value of the button that was pressed.
func shownKey(values url.Values, button string) (api.KeyRef, error) {
	id, err := shownID(values)
	return api.KeyRef{User: values.Get("user"), Name: values.Get(button), ID: id}, err
}

func (c *call) rotateKey(values url.Values) (outcome, error) {
	ref, err := shownKey(values, "rotate")
	if err != nil {
		return outcome{}, err
	}
	key, err := c.srv.RotateKey(c.r.Context(), c.who, ref)
	return outcome{Key: &key}, err
}

// revokeKey leads back to the page at a path and a query.
func (c *call) revokeKey(values url.Values, path string, query url.Values) (outcome, error) {
	ref, err := shownKey(values, "revoke")
	if err != nil {
		return outcome{}, err
	}
	return c.goTo(path, query, notice{Text: "The key was revoked."}), c.srv.RevokeKey(c.r.Context(), c.who, ref)
}
