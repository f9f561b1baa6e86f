package cli

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"shorten/internal/api"
	"shorten/store"
)

// completions says what the shell offers where. A key is a command, for its arguments; a
// flag, in any command; or a command and its flag, which goes first. A flag that takes
// a file or a folder needs no entry.
func (a *app) completions() map[string]cobra.CompletionFunc {
	code, codeOrDeleted := a.stored(liveCodes), a.stored(allCodes)
	tag, user, key, hook := a.stored(tagNames), a.stored(userNames), a.stored(keyNames), a.stored(hookIDs)
	heir, owner, tags := a.stored(newOwners), a.stored(owners), listOf(tag)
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
		"--tag": tags, "--add-tag": tags, "--remove-tag": tags, "--where-tag": tags,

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

func liveCodes(l *lookup) { codesIn(l, "") }

func allCodes(l *lookup) { codesIn(l, store.AnyState) }

func codesIn(l *lookup, state store.State) {
	var list api.CodeList
	l.get("/codes", api.CodeQuery{Prefix: l.typed, Domain: l.flag("domain"), State: string(state)}.Values(), &list)
	for _, code := range list.Codes {
		l.offer(code.Code, code.URL)
	}
}

func codesToRemove(l *lookup) {
	if l.flag("purge") == "true" {
		allCodes(l)
	} else {
		liveCodes(l)
	}
}

func codesToUpdate(l *lookup) {
	if l.flag("update") == "true" {
		liveCodes(l)
	}
}

func ownAliases(l *lookup) {
	if len(l.args) == 0 {
		return
	}
	var link api.Link
	request := api.Ref{Domain: l.flag("domain"), Code: l.args[0]}.On(http.MethodGet, "")
	l.get(request.Path, request.Query, &link)
	for _, alias := range link.Aliases {
		l.offer(alias, "")
	}
}

func tagNames(l *lookup) {
	var list api.TagList
	l.get("/tags", nil, &list)
	for _, tag := range list.Tags {
		l.offer(tag.Name, some(tag.Links, "link"))
	}
}

func userNames(l *lookup) {
	var page api.UserPage
	l.get("/users", url.Values{"q": {l.typed}, "limit": {strconv.Itoa(api.MaxLimit)}}, &page)
	for _, user := range page.Users {
		l.offer(user.Name, string(user.Role))
	}
}

// newOwners are those who can be given links.
func newOwners(l *lookup) {
	userNames(l)
	l.offer(store.AdminsName, "")
}

// owners are those who can have links.
func owners(l *lookup) {
	newOwners(l)
	l.offer(store.StrangerName, "")
	var list api.KeyList
	l.get("/keys", nil, &list)
	for _, key := range list.Keys {
		if key.User == "" && key.Role.NeedsOwner() {
			l.offer("key:"+key.Name, "")
		}
	}
}

func keyNames(l *lookup) {
	query := url.Values{}
	if user := l.flag("user"); user != "" {
		query.Set("user", user)
	}
	var list api.KeyList
	l.get("/keys", query, &list)
	for _, key := range list.Keys {
		l.offer(key.Name, string(key.Role))
	}
}

func hookIDs(l *lookup) {
	var list api.HookList
	l.get("/hooks", nil, &list)
	for _, hook := range list.Hooks {
		l.offer(fmt.Sprint(hook.ID), hook.Origin)
	}
}

func hosts(l *lookup) {
	var list api.DomainList
	l.get("/domains", nil, &list)
	for _, host := range list.Domains {
		l.offer(host, "")
	}
}

// bulkIDs are those of the bulk changes on the first long page of the log.
func bulkIDs(l *lookup) {
	var page api.ChangePage
	l.get("/audit", url.Values{"limit": {strconv.Itoa(api.MaxLimit)}}, &page)
	for _, change := range page.Changes {
		if change.Bulk != nil {
			l.offer(change.Bulk.ID, localTime(change.At)+" "+describeBulk(change.Bulk))
		}
	}
}

// entriesOf returns the names in one list of the statistics, such as the countries that clicks came from.
func entriesOf(list api.StatsList) source {
	return func(l *lookup) {
		var stats api.Stats
		request := statsRequest(api.StatsQuery{}, l.args, l.flag("domain"))
		l.get(request.Path, request.Query, &stats)
		for _, share := range list.Of(&stats) {
			l.offer(share.Name, some(share.Clicks, "click"))
		}
	}
}
