package web

import (
	"net/url"
	"strings"

	"shorten/internal/api"
	"shorten/store"
)

// A usersView is the data of the page that lists users, and adds one.
type usersView struct {
	form
	Users        []api.User
	Search, Next string
	Searchable   bool
	Roles        []choice
}

func (c *call) users() error { return c.showUsers(nil, nil) }

func (c *call) showUsers(values url.Values, problem error) error {
	q := api.UserQuery{Prefix: strings.TrimSpace(c.query.Get("q")), Cursor: c.query.Get("cursor"), Limit: pageLength}
	page, err := c.srv.Users(c.r.Context(), c.who, q)
	if err != nil {
		return err
	}
	view := usersView{
		form: c.form(values, problem, "name", "role", "email"), Users: page.Users, Search: q.Prefix,
		Searchable: page.Next != "" || q.Cursor != "" || q.Prefix != "",
		Roles:      roleChoices(values.Get("role"), store.RoleMember, store.RoleAdmin),
	}
	if page.Next != "" {
		view.Next = c.address("/-/users", url.Values{"q": {q.Prefix}, "cursor": {page.Next}})
	}
	c.render(view.status(), "users", "Users", view)
	return nil
}

// typedUser returns the fields of a user that differ from what the form was shown with,
// so that saving does not take back what somebody else has changed meanwhile.
func typedUser(values url.Values) api.UserFields {
	changed := func(name string) *string {
		typed := strings.TrimSpace(values.Get(name))
		if !values.Has(name) || typed == values.Get(was+name) {
			return nil
		}
		return &typed
	}
	return api.UserFields{Name: changed("name"), Role: (*store.Role)(changed("role")), Email: changed("email")}
}

func userQuery(name string) url.Values { return url.Values{"name": {name}} }

func (c *call) addUser(values url.Values) (outcome, error) {
	user, err := c.srv.AddUser(c.r.Context(), c.who, typedUser(values))
	return c.goTo("/-/user", userQuery(user.Name), notice{Text: "The user was added. Invite them to sign in."}), err
}

// A userView is the data of one user's page.
type userView struct {
	form
	User  api.User
	Was   url.Values // the hidden fields of the form that edits the user
	Roles []choice
	Keys  keyList
	Login loginView
}

func (c *call) user() error { return c.showUser(nil, nil) }

func (c *call) showUser(values url.Values, problem error) error {
	return c.renderUser(values, api.Login{}, problem)
}

func (c *call) showInvitation(login api.Login) error { return c.renderUser(nil, login, nil) }

func (c *call) renderUser(typed url.Values, login api.Login, problem error) error {
	user, err := c.srv.User(c.r.Context(), c.who, api.UserRef{Name: c.query.Get("name")})
	if err != nil {
		return err
	}
	keys, err := c.srv.Keys(c.r.Context(), c.who, user.Name)
	if err != nil {
		return err
	}
	values := url.Values{"to": typed["to"], "owner": typed["owner"]}
	view := userView{User: user, Was: url.Values{}, Login: c.loginView(login)}
	for name, stored := range map[string]string{"name": user.Name, "role": string(user.Role), "email": user.Email} {
		shown := stored
		if typed.Has(name) {
			shown, stored = typed.Get(name), typed.Get(was+name)
		}
		values.Set(name, shown)
		view.Was.Set(was+name, stored)
	}
	view.form = c.form(values, problem, "name", "role", "email", "to", "owner")
	view.Action = c.address("/-/user", userQuery(user.Name))
	view.Roles = roleChoices(values.Get("role"), "", store.RoleAdmin)
	view.Keys = keyList{Rows: c.keyRows(keys), Action: view.Action}
	c.render(view.status(), "user", user.Name, view)
	return nil
}

func (c *call) changeUser(values url.Values) (outcome, error) {
	if err := c.who.NeedAdmin(); err != nil {
		return outcome{}, err
	}
	ctx, here := c.r.Context(), userQuery(c.query.Get("name"))
	if values.Has("revoke") {
		return c.revokeKey(values, "/-/user", here)
	}
	id, err := shownID(values)
	if err != nil {
		return outcome{}, err
	}
	ref := api.UserRef{Name: c.query.Get("name"), ID: id}
	switch values.Get("do") {
	case "save":
		user, err := c.srv.EditUser(ctx, c.who, ref, typedUser(values))
		return c.goTo("/-/user", userQuery(user.Name), notice{Text: "Saved."}), err
	case "invite":
		login, err := c.srv.Invite(ctx, c.who, ref)
		return outcome{Login: &login}, err
	case "sign-out":
		return c.goTo("/-/user", here, notice{Text: "They are signed out everywhere."}), c.srv.EndSessionsOf(ctx, c.who, ref)
	case "give":
		return c.giveLinks(ref, strings.TrimSpace(values.Get("owner")))
	case "remove":
		removal, err := c.srv.RemoveUser(ctx, c.who, ref, strings.TrimSpace(values.Get("to")))
		text := "The user was removed, and " + count(removal.Links, "link") + " passed to " + removal.To + "."
		return c.goTo("/-/users", nil, notice{Text: text}), err
	}
	return outcome{}, errMalformedForm
}

// giveLinks gives a user all the links of another owner, as one bulk change.
func (c *call) giveLinks(to api.UserRef, from string) (outcome, error) {
	if from == "" {
		return outcome{}, store.Invalid("owner", "say whose links to give")
	}
	user, err := c.srv.User(c.r.Context(), c.who, to)
	if err != nil {
		return outcome{}, err
	}
	request := api.BulkRequest{Patch: &api.Fields{Owner: api.Set(user.Name)}, Filter: api.LinkQuery{Owner: from}.Filter()}
	report, err := c.srv.Bulk(c.r.Context(), c.who, request, nil)
	n := notice{Text: count(report.Changed, "link") + " passed to " + user.Name + "."}
	if report.ID != "" {
		n.Text += " To take that back, run: shorten undo --bulk " + report.ID
	}
	if report.Failed > 0 || report.Error != "" {
		n = notice{Text: "Only " + n.Text, Warning: true}
	}
	return c.goTo("/-/user", userQuery(user.Name), n), err
}
