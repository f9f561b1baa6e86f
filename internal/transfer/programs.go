package transfer

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"shorten/store"
)

// A program is a source of links, with what its files leave unsaid.
type program struct {
	name    string
	marks   []string         // sets of normalized headers, any one of which shows that the program wrote a row
	columns map[string]field // headers that have this meaning only here
	// members also shows the program, for a row that has the first five, spelled so, and no others than these.
	members string

	table        string // how the name of its SQL table of links ends
	tableColumns string // the columns that tell that table from others

	codePrefix     string // what makes its code column a path or a URL, if it is one
	forwardsQuery  bool   // unless the row says otherwise
	forwardsPath   bool
	ignoresCase    bool
	ignoresHyphens bool

	adjust func(*draft) error // anything else, once the row's codes are known
}

// ownName is that of this program, whose exports are read exactly as they are.
const ownName = "shorten"

// programs is the one table of sources. The first whose marks fit is taken.
// A program that leaves nothing unsaid needs only its headers in meanings.
func programs() []program {
	return []program{
		{name: ownName, marks: []string{"code url haspassword forwardpath botclicks"}, columns: map[string]field{"owner": fieldOwner}},
		{name: "Bitly", marks: []string{"customlink", "customlinks", "custombitlink", "custombitlinks"}, adjust: preferCustomName},
		{
			name: "Cloudflare", marks: []string{"sourceurl targeturl preservequerystring", "sourceurl targeturl subpathmatching"},
			codePrefix: "https://", adjust: forwardSubpaths,
		},
		{
			name: "Dub", marks: []string{"key shortlink workspaceid", "key shortlink projectid", "shortlink destinationurl createdat"},
			columns:       map[string]field{"proxy": fieldShowsCard, "description": fieldCardDescription, "image": fieldCardImage, "rewrite": fieldCloaking},
			forwardsQuery: true, ignoresCase: true, adjust: adjustDub,
		},
		{
			name: "golink", marks: []string{"short long lastedit"},
			forwardsQuery: true, forwardsPath: true, ignoresCase: true, ignoresHyphens: true, adjust: fixGolinkDestination,
		},
		{
			name: "Polr", marks: []string{"shorturl longurl secretkey"}, columns: map[string]field{"creator": fieldCreatedBy},
			table: "links", tableColumns: "short_url long_url",
		},
		// Shlink's web client writes the short URL's path where the API has the code.
		{name: "Shlink", marks: []string{"createdat shorturl longurl tags visits"}, codePrefix: "/", forwardsQuery: true},
		{name: "Shlink", marks: []string{"shortcode shorturl longurl datecreated"}, forwardsQuery: true},
		{
			name: "Sink", marks: []string{"slug url apple", "slug url google", "slug url redirectwithquery", "slug url unsafe"},
			members: "id slug url createdAt updatedAt comment expiration title description image cloaking password geo tags",
			columns: map[string]field{
				"apple": fieldIOS, "google": fieldAndroid, "unsafe": fieldInterstitial, "description": fieldCardDescription, "image": fieldCardImage,
			},
			adjust: adjustSink,
		},
		{
			name: "YOURLS", marks: []string{"keyword url title timestamp", "keyword url title clicks", "shorturl url title timestamp"},
			table: "url", tableColumns: "keyword url", adjust: decodeTitle,
		},
	}
}

func (p *program) wrote(names, normalized []string) bool {
	if members := strings.Fields(p.members); len(members) > 0 {
		foreign := func(name string) bool { return !slices.Contains(members, name) }
		if hasAll(names, strings.Join(members[:5], " ")) && !slices.ContainsFunc(names, foreign) {
			return true
		}
	}
	return slices.ContainsFunc(p.marks, func(mark string) bool { return hasAll(normalized, mark) })
}

func hasAll(names []string, wanted string) bool {
	for name := range strings.FieldsSeq(wanted) {
		if !slices.Contains(names, name) {
			return false
		}
	}
	return true
}

// preferCustomName makes the code of the name that a person chose, and an alias of the random one.
func preferCustomName(d *draft) error {
	if len(d.Aliases) > 0 {
		d.randomCode = d.Code
		d.Code, d.Aliases[0] = d.Aliases[0], d.Code
	}
	return nil
}

// forwardSubpaths keeps a path's suffix only where the paths below the source matched at all.
func forwardSubpaths(d *draft) error {
	if d.matchesSubpaths && !d.ForwardPath {
		d.warn("the paths below the code no longer redirect, since here they could only be forwarded")
	}
	d.ForwardPath = d.ForwardPath && d.matchesSubpaths
	return nil
}

// adjustSink keeps a card where Sink showed one: for a link with a title or an image.
func adjustSink(d *draft) error {
	d.completeCard(true)
	if d.Card.Title == "" && d.Card.Image == "" {
		d.Card = nil
	}
	return nil
}

func adjustDub(d *draft) error {
	d.completeCard(d.showsCard)
	return decodeDubKey(d)
}

// decodeDubKey turns Punycode into what people type. Dub answered to both.
func decodeDubKey(d *draft) error {
	if d.Code == "_root" {
		return refuse("the row is the domain's front page, which is no link here; start the server with --root-url")
	}
	if len(d.Code) > 4*store.MaxSlug { // Decoding is slow for a long key, which is no slug anyway.
		return nil
	}
	if code, err := idna.Punycode.ToUnicode(d.Code); err == nil && code != d.Code {
		d.Aliases = append(d.Aliases, d.Code)
		d.Code = code
	}
	return nil
}

var entity = regexp.MustCompile(`&#?\w+;`)

// decodeTitle decodes only whole entities, since a title may be a URL with &copy=1 in it.
func decodeTitle(d *draft) error {
	if !strings.Contains(d.Title, "&") {
		return nil
	}
	d.Title = oneLine(entity.ReplaceAllStringFunc(d.Title, func(text string) string {
		if decoded := html.UnescapeString(text); len(decoded) == 1 || !strings.HasSuffix(decoded, ";") {
			return decoded
		}
		return text
	}))
	return nil
}
