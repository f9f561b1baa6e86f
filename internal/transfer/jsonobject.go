package transfer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	// wrapper matches the members under which programs put their links.
	wrapper = regexp.MustCompile(`(?i)^((short_?)?(links|urls)|redirects|data|items|results?|records|rows|30[1278])$`)
	// notLive matches the names of lists that hold no working redirects, whatever their items look like.
	notLive   = regexp.MustCompile(`(?i)rewrite|delete|removed|trash|draft|disabled|inactive|paused|expired|banned|blocked|private|secret|unpublished`)
	urlOrPath = regexp.MustCompile(`^\s*([A-Za-z][\w+.-]*://|mailto:|tel:|www\.|/)`)
)

// lookAhead is how many members show whether an object is a map of codes. The rest of a map is not held.
const lookAhead = 200

// A member is a name and a value. A list or an object stays JSON.
type member struct {
	name, text string
	kind       jsontext.Kind
	line       int // where the value begins; 0 for a plain value in a listed object
}

func (m member) isNested() bool { return m.kind == '{' || m.kind == '[' }

func (m member) isWrapper() bool { return m.isNested() && wrapper.MatchString(m.name) }

// An objectRole says what an object is. Its members decide that.
type objectRole int

const (
	undecided  objectRole = iota
	oneLink               // {"code": "a", "url": ...}
	mapOfCodes            // {"a": "https://...", "b": {"url": ...}}
	wrapsLinks            // {"count": 2, "links": ...}
	wrapsList             // {"count": 2, "mine": [...]}, with no member that is named as wrappers are
)

// object reads an object after its brace, and reports whether it is one link.
func (j *jsonWalker) object(line int, at place) (bool, error) {
	role := undecided
	j.members = j.members[:0]
	err := j.until('}', func() (err error) {
		role, err = j.member(role, at)
		return err
	})
	if err != nil {
		return false, err
	}
	if role == undecided {
		role = j.roleOf(at)
	}
	if role == oneLink {
		return true, j.link(line, at)
	}
	if role == wrapsList {
		if err := j.checkSoleList(line); err != nil {
			return false, err
		}
	}
	return false, j.flush(role, at)
}

// member reads one member, and returns what is then known of its object.
// Outside lists, where a value can be as large as the file, links are passed on as they come.
func (j *jsonWalker) member(role objectRole, at place) (objectRole, error) {
	raw, err := j.decoder.ReadValue()
	if err != nil {
		return role, err
	}
	m := member{name: jsonText(raw), kind: j.decoder.PeekKind()}
	streams := !at.listed && !at.mapped
	if streams && m.isWrapper() && j.mayWrap(role, m) {
		return j.unwrap(m.name)
	}
	if raw, err = j.decoder.ReadValue(); err != nil {
		return role, err
	}
	m.text = jsonText(raw)
	if m.isNested() {
		m.line = j.line() - strings.Count(m.text, "\n")
	} else if streams {
		m.line = j.line()
	}
	if len(j.members) == maxColumns {
		return role, refuse("line %d: an object has more than %d members", j.line(), maxColumns)
	}
	j.members = append(j.members, m)
	if streams && role == undecided && len(j.members) == lookAhead {
		role = j.roleOf(at)
	}
	if role == mapOfCodes || role == wrapsLinks {
		j.feed.read = 0
		return role, j.flush(role, at)
	}
	return role, nil
}

// mayWrap reports whether the members so far leave it open that the next one holds the links.
func (j *jsonWalker) mayWrap(role objectRole, next member) bool {
	if role != undecided {
		return role == wrapsLinks || role == wrapsList
	}
	if h := j.memberHeader(); j.hasDestination(h) && h.hasCodes() {
		return false
	}
	return next.kind == '[' || !slices.ContainsFunc(j.members, j.isLinkObject)
}

// unwrap walks the value of a member that is named as wrappers are. If the
// value turns out to be one link, the name was its code.
func (j *jsonWalker) unwrap(name string) (objectRole, error) {
	earlier := slices.Clone(j.members)
	isLink, err := j.value(placeUnder(name))
	j.members = earlier
	if isLink {
		return mapOfCodes, err
	}
	return wrapsLinks, err
}

func placeUnder(name string) place {
	if strings.HasPrefix(name, "30") && wrapper.MatchString(name) {
		return place{key: name, status: name}
	}
	return place{key: name}
}

func (j *jsonWalker) roleOf(at place) objectRole {
	switch {
	case at.mapped:
		return oneLink
	case len(j.members) == 0:
		return wrapsLinks
	}
	h := j.memberHeader()
	switch {
	case !at.listed && j.isMap(h):
		return mapOfCodes
	case !j.hasDestination(h) && slices.ContainsFunc(j.members, member.isWrapper):
		return wrapsLinks
	case !j.hasDestination(h) && slices.ContainsFunc(j.members, j.isLinkList):
		return wrapsList
	}
	return oneLink
}

func (j *jsonWalker) memberHeader() *header {
	j.names = j.names[:0]
	for _, m := range j.members {
		j.names = append(j.names, m.name)
	}
	return j.headerOf(j.names)
}

func (j *jsonWalker) hasDestination(h *header) bool {
	c := h.column(fieldURL)
	return c != nil && !j.members[c.index].isNested()
}

// isMap goes by the values, since a code can have any name, even url or title.
func (j *jsonWalker) isMap(h *header) bool {
	leading, empty, texts := 0, 0, 0
	for _, m := range j.members {
		if m.text == "" {
			empty++
		}
		if m.kind == '"' || m.text == "" {
			texts++
		}
		// Beside a destination, the name of a file is more likely a title or a code.
		isFile := !j.hasDestination(h) && isRelative(m.text)
		if m.kind == '"' && (urlOrPath.MatchString(m.text) || isFile) || j.isLinkObject(m) {
			leading++
		}
	}
	if !j.hasDestination(h) {
		// One address is enough where nothing suggests a link or a wrapper.
		onlyUnknownTexts := texts == len(j.members) && len(h.columns) == 0
		return 2*leading > len(j.members)-empty || leading > 0 && onlyUnknownTexts
	}
	chosen := h.column(fieldURL).rank < 0
	longAndShort := len(j.members) == 2 && h.column(fieldShortURL) != nil && strings.Contains(normalize(h.names[0]+h.names[1]), "short")
	return leading > 1 && 10*leading >= 9*len(j.members) && !chosen && !longAndShort
}

func (j *jsonWalker) isLinkObject(m member) bool {
	return m.kind == '{' && slices.ContainsFunc(membersOf(m.text), func(inner member) bool {
		c, _ := j.glossary.find(inner.name)
		return c.field == fieldURL && inner.kind == '"'
	})
}

// isLinkList reports whether a member is a list that starts with a link.
func (j *jsonWalker) isLinkList(m member) bool {
	if m.kind != '[' {
		return false
	}
	first := strings.TrimSpace(m.text[1:])
	return j.isLinkObject(member{text: first, kind: jsontext.Kind(first[0])})
}

func (j *jsonWalker) isLiveList(m member) bool {
	return j.isLinkList(m) && !notLive.MatchString(m.name)
}

// checkSoleList refuses an object in which no name shows which list holds the links.
func (j *jsonWalker) checkSoleList(line int) error {
	var lists []string
	live := 0
	for _, m := range j.members {
		if j.isLinkList(m) {
			lists = append(lists, m.name)
		}
		if j.isLiveList(m) {
			live++
		}
	}
	if live == 1 {
		return nil
	}
	return refuse(`line %d: no list is known to hold the working links among %s; rename each list that does to "links"`, line, quoted(lists))
}

// setAside passes on a member that holds no links for the report, a list once for each item.
func (j *jsonWalker) setAside(m member) error {
	e := entry{line: m.line, header: &header{names: []string{m.name}, unused: []int{0}}, cells: []string{m.text}, aside: true}
	if m.kind != '[' {
		return j.emit(e)
	}
	items := readAgain(m.text)
	for items.PeekKind() != ']' {
		raw, _ := items.ReadValue()
		e.cells[0] = jsonText(raw)
		if err := j.emit(e); err != nil {
			return err
		}
	}
	return nil
}

// flush passes on the members of a map or a wrapper, and forgets them.
func (j *jsonWalker) flush(role objectRole, at place) error {
	for _, m := range j.members {
		var err error
		switch {
		case role == mapOfCodes && m.kind == '{':
			err = j.walkMember(m, place{key: m.name, mapped: true})
		case role == mapOfCodes && at.status != "":
			err = j.row(m.line, append(j.names[:0], "code", "url", "redirect_status"), append(j.cells[:0], m.name, m.text, at.status))
		case role == mapOfCodes:
			err = j.row(m.line, append(j.names[:0], "code", "url"), append(j.cells[:0], m.name, m.text))
		case m.isWrapper(), role == wrapsList && j.isLiveList(m):
			err = j.walkMember(m, placeUnder(m.name))
		default:
			err = j.setAside(m)
		}
		if err != nil {
			return err
		}
	}
	j.members = j.members[:0]
	return nil
}

// link passes on the members as one row. Those of a nested object go by its
// name and their own, and the object's key is the code unless it has one.
func (j *jsonWalker) link(line int, at place) error {
	const longestParent = 100
	names, cells := j.names[:0], j.cells[:0]
	for _, m := range j.members {
		if m.kind != '{' || len(m.name) > longestParent || j.takesObject(m.name) {
			names, cells = append(names, m.name), append(cells, m.text)
			continue
		}
		for _, inner := range membersOf(m.text) {
			names, cells = append(names, m.name+"."+inner.name), append(cells, inner.text)
		}
		if len(names) > maxColumns {
			return refuse("line %d: an object has more than %d members", line, maxColumns)
		}
	}
	if h := j.headerOf(names); at.key != "" && h.column(fieldCode) == nil && h.column(fieldShortURL) == nil {
		names, cells = append(names, "code"), append(cells, at.key)
	}
	return j.row(line, names, cells)
}

// takesObject reports whether a member's field wants its value whole.
func (j *jsonWalker) takesObject(name string) bool {
	c, known := j.glossary.findFor(&program{}, name)
	return known && c.field != fieldDomain
}

// membersOf returns the members of the object that a valid text starts with, or more than a row may have.
func membersOf(text string) (members []member) {
	decoder := readAgain(text)
	for decoder.PeekKind() == '"' && len(members) <= maxColumns {
		raw, _ := decoder.ReadValue()
		name := jsonText(raw)
		raw, _ = decoder.ReadValue()
		members = append(members, member{name: name, text: jsonText(raw), kind: raw.Kind()})
	}
	return members
}

// readAgain returns a decoder that stands inside an object or a list. The text
// was read once already, so reading it cannot fail.
func readAgain(text string) *jsontext.Decoder {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, _ = decoder.ReadToken()
	return decoder
}
