package transfer

import (
	"slices"
	"strings"
	"unicode"

	"shorten/internal/api"
	"shorten/store"
)

// A field is what a column means. Its value is the name that the column option takes.
type field string

const (
	fieldURL             field = "url"
	fieldCode            field = "code"
	fieldShortURL        field = "short_url"
	fieldDomain          field = "domain"
	fieldAliases         field = "aliases"
	fieldTitle           field = "title"
	fieldTags            field = "tags"
	fieldCreatedAt       field = "created_at"
	fieldUpdatedAt       field = "updated_at"
	fieldCreatedBy       field = "created_by"
	fieldOwner           field = "owner"
	fieldStartsAt        field = "starts_at"
	fieldExpiresAt       field = "expires_at"
	fieldMaxClicks       field = "max_clicks"
	fieldHasPassword     field = "has_password"
	fieldPasswordHash    field = "password_hash"
	fieldRedirectStatus  field = "redirect_status"
	fieldPermanent       field = "permanent"
	fieldForwardQuery    field = "forward_query"
	fieldDropQuery       field = "drop_query"
	fieldForwardPath     field = "forward_path"
	fieldRules           field = "rules"
	fieldIOS             field = "ios_url"
	fieldAndroid         field = "android_url"
	fieldDesktop         field = "desktop_url"
	fieldCountries       field = "country_urls"
	fieldClicks          field = "clicks"
	fieldBotClicks       field = "bot_clicks"
	fieldState           field = "state"
	fieldDeleted         field = "deleted"
	fieldEnabled         field = "enabled"
	fieldCardTitle       field = "card_title"
	fieldCardDescription field = "card_description"
	fieldCardImage       field = "card_image"
	fieldFallback        field = "fallback_url"
	fieldIgnore          field = "ignore"
)

// These fields have a space in their names, and cannot be chosen. From fieldCloaking
// on they are what a link comes in without, named as its warning names them.
const (
	fieldPossibleLock  field = "possible lock"
	fieldSubpaths      field = "matching of subpaths"
	fieldSplitVariants field = "variants of the split test"
	fieldSplitURL      field = "destination of the split test"
	fieldSplitPercent  field = "percent of the split test"
	fieldShowsCard     field = "showing of the card"
	fieldSplitUntil    field = "end of the split test"
	fieldUnsupported   field = "other routing" // that the file does not hold or that we lack
	fieldCloaking      field = "the cloaking of the destination"
	fieldInterstitial  field = "the page that warns visitors"
	fieldSubdomains    field = "the matching of subdomains"
)

// A meaning lists the normalized headers of a field, the most trusted first. A member
// of a nested JSON object goes by its parent's name and its own.
type meaning struct {
	field   field
	every   bool // all such columns count, not only the most trusted
	headers string
}

// meanings is the one table of header names.
func meanings() []meaning {
	all := []meaning{
		{fieldURL, false, "longurl destinationurl originalurl targeturl longlink destination target long originallink destinationlink " +
			"redirecturl redirectto fullurl url to redirect link"},
		{fieldCode, false, "code shortcode slug keyword slashtag backhalf customslug key address path shortpath from source sourceurl"},
		{fieldShortURL, false, "shorturl shortlink secureshorturl bitlink shortenedurl shortenedlink short"},
		{fieldDomain, false, "domain domainfullname shortdomain domainname"},
		{fieldAliases, true, "aliases alias customalias customlink customlinks custombitlink custombitlinks"},
		{fieldTitle, false, "title linktitle name description notes note label comments comment"},
		{fieldTags, false, "tags tag labels"},
		{fieldCreatedAt, false, "createdat datecreated created creationdate createddate createdon creationtime dateadded timestamp date"},
		{fieldUpdatedAt, false, "updatedat lastedit modifiedat updated modified lastmodified lastupdated"},
		{fieldCreatedBy, false, "createdby owner"},
		{fieldOwner, false, "ownername"}, // In the files of other programs, owner names none of our users.
		{fieldStartsAt, false, "startsat validsince metavalidsince validfrom starts startdate"},
		{fieldExpiresAt, true, "expiresat validuntil metavaliduntil expirein expirytime expirationat expiredat expireat expires expireson " +
			"expiry expirydate expiration expirationdate ttl"},
		{fieldMaxClicks, false, "maxclicks maxvisits metamaxvisits clickslimit clicklimit"},
		{fieldHasPassword, true, "haspassword password passwordprotected ispasswordprotected protected locked passcode"},
		{fieldPasswordHash, false, "passwordhash"},
		{fieldRedirectStatus, false, "redirectstatus redirecttype statuscode"},
		{fieldPermanent, false, "permanent ispermanent"},
		{fieldForwardQuery, false, "forwardquery forwardparameters redirectwithquery preservequerystring"},
		{fieldDropQuery, false, "dropquery skipqs"},
		{fieldForwardPath, false, "forwardpath preservepathsuffix"},
		{fieldRules, false, "rules"},
		{fieldIOS, false, "iosurl ios iphoneurl devicelongurlsios"},
		{fieldAndroid, false, "androidurl android devicelongurlsandroid"},
		{fieldDesktop, false, "desktopurl devicelongurlsdesktop"},
		{fieldCountries, false, "countryurls geo"},
		{fieldClicks, false, "visitssummarynonbots humanclicks clicks totalclicks clickstotal clickcount visits visitcount visitscount " +
			"visitssummarytotal hits engagements totalengagements"},
		{fieldBotClicks, false, "botclicks visitssummarybots"},
		{fieldState, true, "state status"},
		{fieldDeleted, true, "deleted isdeleted deletedat banned isbanned disabled isdisabled disabledat blocked draft isdraft paused private"},
		{fieldEnabled, true, "enabled isenabled active isactive published ispublished public"},
		{fieldSubpaths, false, "subpathmatching"},
		{fieldSplitVariants, false, "spliturlv2 testvariants"},
		{fieldSplitURL, false, "spliturl"},
		{fieldSplitPercent, false, "splitpercent"},
		{fieldSplitUntil, false, "testcompletedat"},
		{fieldUnsupported, true, "hasredirectrules deeplinks conditions has missing"},
		{fieldCardTitle, false, "cardtitle ogtitle"},
		{fieldCardDescription, false, "carddescription ogdescription"},
		{fieldCardImage, false, "cardimage ogimage"},
		{fieldFallback, false, "fallbackurl expiredurl"},
		{fieldCloaking, false, "cloaking cloaked"},
		{fieldSubdomains, false, "includesubdomains"},
		{fieldIgnore, true, "ip archived"},
	}
	// Each of api.Extras goes by its own name, unless the table gives it more.
	for _, extra := range api.Extras() {
		if !slices.ContainsFunc(all, func(m meaning) bool { return m.field == field(extra.Name) }) {
			all = append(all, meaning{field: field(extra.Name), headers: normalize(extra.Name)})
		}
	}
	return all
}

// normalize returns what is left of a header without case, spaces and punctuation.
func normalize(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}

// A choice is the meaning that the user gave to a header.
type choice struct {
	header string
	field  field
}

// choices are keyed by normalized header.
type choices map[string]choice

func parseChoices(columns map[string]string) (choices, error) {
	var known []string
	for _, m := range meanings() {
		if !strings.Contains(string(m.field), " ") {
			known = append(known, string(m.field))
		}
	}
	chosen := choices{}
	for header, name := range columns {
		name = strings.ToLower(strings.TrimSpace(name))
		if name == "slug" { // as requests call it
			name = string(fieldCode)
		}
		if !slices.Contains(known, name) {
			return nil, store.Invalid("column", "there is no field %.40q for the column %.60q; use one of %s", name, header, strings.Join(known, ", "))
		}
		chosen[normalize(header)] = choice{header, field(name)}
	}
	return chosen, nil
}
