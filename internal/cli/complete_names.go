package cli

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store"
)

// completions says what the shell offers where. A key is a command, for its arguments; a
// flag, in any command; or a command and its flag, which goes first. A flag that takes
// a file or a folder needs no entry.
func (a *app) completions() map[string]cobra.CompletionFunc {
	code, codeOrDeleted := a.stored(codesIn("")), a.stored(codesIn(store.AnyState))
	tag, user, key, hook := a.stored(tagNames), a.stored(userNames), a.stored(keyNames), a.stored(hookIDs)
	heir := a.stored(userNames, always(store.AdminsName))
	owner := a.stored(userNames, keyOwners, always(store.AdminsName), always(store.StrangerName))
	checkState := oneOf(store.CheckStates()...)
	sorts := []store.Sort{"oldest"}
	for _, sort := range store.Sorts() {
		sorts = append(sorts, sort, "-"+sort)
	}
	table := map[string]cobra.CompletionFunc{
		"edit": code, "qr": code, "share": code, "rm": a.stored(codesToRemove),
		"show": codeOrDeleted, "stats": codeOrDeleted, "undo": codeOrDeleted,
		"add --slug": a.stored(codesToUpdate), "--remove-alias": a.stored(ownAliases),

		"tag rename": tag, "tag rm": tag, "stats --tag": tag,
		"--tag": listOf(tag), "--add-tag": listOf(tag), "--remove-tag": listOf(tag), "--where-tag": listOf(tag),

		"login": user, "user edit": user, "user rm": user, "--user": user,
		"--owner": heir, "user rm --to": heir, "ls --owner": owner, "--where-owner": owner,
		"key rotate": key, "key rm": key, "--role": oneOf(store.Roles()...),

		"hook rm": hook, "hook test": hook, "--event": listOf(oneOf(api.EventTypes()...)),
		"--bulk": a.stored(bulkIDs), "--domain": a.stored(hosts), "serve --domain": nil,
		"import": files, "backup": files, "restore": files, "verify": files,

		"--state": oneOf(append(store.States(), store.AnyState)...), "--check": checkState, "--only": checkState,
		"--sort":     oneOf(sorts...),
		"--status":   oneOf(store.RedirectStatuses()...),
		"--interval": oneOf(store.Hourly, store.Daily, store.Monthly),

		"export --format":     oneOf("jsonl", "csv", "nginx", "caddy", "netlify", "html"),
		"hook add --format":   oneOf(api.HookFormats()...),
		"qr --format":         oneOf("png", "svg"),
		"stats --format":      oneOf("csv", "json"),
		"import --date-order": oneOf("dmy", "mdy"),
		"serve --codes":       oneOf("scrambled", "plain"),
		"serve --code-length": oneOf(6, 7, 8),
		"serve --log-format":  oneOf("text", "json"),
	}
	for _, list := range api.FilterLists() {
		table["stats --"+list.Parameter] = a.stored(entriesOf(list))
	}
	return table
}

// get returns an answer of the API, or the zero value if there is none.
func get[Answer any](l lookup, path string, query url.Values) (answer Answer) {
	_ = l.client.Do(l.ctx, api.Request{Method: http.MethodGet, Path: path, Query: query}, &answer)
	return answer
}

// flag returns what the line says so far for one of its command's flags.
func (l lookup) flag(name string) string { return l.cmd.Flag(name).Value.String() }

// named makes a source's result of a list.
func named[Item any](items []Item, describe func(Item) (name, description string)) map[string]string {
	names := map[string]string{}
	for _, item := range items {
		name, description := describe(item)
		names[name] = description
	}
	return names
}

func bare(name string) (string, string) { return name, "" }

func always(name string) source {
	return func(lookup) map[string]string { return map[string]string{name: ""} }
}

func codesIn(state store.State) source {
	return func(l lookup) map[string]string {
		query := api.CodeQuery{Prefix: l.typed, Domain: l.flag("domain"), State: string(state)}
		return named(get[api.CodeList](l, "/codes", query.Values()).Codes, func(c api.Code) (string, string) { return c.Code, c.URL })
	}
}

func codesToRemove(l lookup) map[string]string {
	if l.flag("purge") == "true" {
		return codesIn(store.AnyState)(l)
	}
	return codesIn("")(l)
}

func codesToUpdate(l lookup) map[string]string {
	if l.flag("update") == "true" {
		return codesIn("")(l)
	}
	return nil
}

func ownAliases(l lookup) map[string]string {
	if len(l.args) == 0 {
		return nil
	}
	request := api.Ref{Domain: l.flag("domain"), Code: l.args[0]}.On(http.MethodGet, "")
	return named(get[api.Link](l, request.Path, request.Query).Aliases, bare)
}

func tagNames(l lookup) map[string]string {
	return named(get[api.TagList](l, "/tags", nil).Tags, func(t api.Tag) (string, string) { return t.Name, some(t.Links, "link") })
}

func userNames(l lookup) map[string]string {
	page := get[api.UserPage](l, "/users", url.Values{"q": {l.typed}, "limit": {strconv.Itoa(api.MaxLimit)}})
	return named(page.Users, func(u api.User) (string, string) { return u.Name, string(u.Role) })
}

func keyNames(l lookup) map[string]string {
	query := url.Values{}
	if user := l.flag("user"); user != "" {
		query.Set("user", user)
	}
	return named(get[api.KeyList](l, "/keys", query).Keys, func(k api.Key) (string, string) { return k.Name, string(k.Role) })
}

// keyOwners are the keys that have links of their own.
func keyOwners(l lookup) map[string]string {
	keys := slices.DeleteFunc(get[api.KeyList](l, "/keys", nil).Keys, func(k api.Key) bool {
		return k.User != "" || !k.Role.NeedsOwner()
	})
	return named(keys, func(k api.Key) (string, string) { return "key:" + k.Name, "" })
}

func hookIDs(l lookup) map[string]string {
	return named(get[api.HookList](l, "/hooks", nil).Hooks, func(h api.Hook) (string, string) { return fmt.Sprint(h.ID), h.Origin })
}

func hosts(l lookup) map[string]string {
	return named(get[api.DomainList](l, "/domains", nil).Domains, bare)
}

// bulkIDs are those of the bulk changes on the first long page of the log.
func bulkIDs(l lookup) map[string]string {
	page := get[api.ChangePage](l, "/audit", url.Values{"limit": {strconv.Itoa(api.MaxLimit)}})
	bulks := slices.DeleteFunc(page.Changes, func(c api.Change) bool { return c.Bulk == nil })
	return named(bulks, func(c api.Change) (string, string) { return c.Bulk.ID, localTime(c.At) + " " + describeBulk(c.Bulk) })
}

// entriesOf returns the names in one list of the statistics, such as the countries that clicks came from.
func entriesOf(list api.StatsList) source {
	return func(l lookup) map[string]string {
		request := statsRequest(api.StatsQuery{}, l.args, l.flag("domain"))
		stats := get[api.Stats](l, request.Path, request.Query)
		return named(list.Of(&stats), func(s store.Share) (string, string) { return s.Name, some(s.Clicks, "click") })
	}
}
