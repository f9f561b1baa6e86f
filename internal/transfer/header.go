package transfer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"shorten/internal/sorting"
	"shorten/store"
)

// A column is a place in a row that has a meaning.
type column struct {
	index int
	field field
	rank  int // among the field's headers; -1 if the user chose it
	every bool
}

// A header says what each cell of a row means.
type header struct {
	names   []string
	columns []column
	dates   []int    // the indexes of the columns that hold dates
	unused  []int    // the indexes of the cells that no column takes
	program *program // with no name, if the headers show none
	guarded bool     // from a spreadsheet, where an apostrophe may guard a cell
	err     error    // why no row under this header can be a link

	unclearOwner string // a header that says owner and is taken for the creator, in a file of no known program
}

// A glossary gives the meaning of headers.
type glossary struct {
	columns  map[string]column // by normalized header
	programs []program
	made     map[string]*header // by their names, since the rows of JSON each bring their own
}

func newGlossary(chosen choices) glossary {
	g := glossary{columns: map[string]column{}, programs: programs(), made: map[string]*header{}}
	for _, m := range meanings() {
		for rank, name := range strings.Fields(m.headers) {
			if _, taken := chosen[name]; !taken {
				g.columns[name] = column{field: m.field, rank: rank, every: m.every}
			}
		}
		for name, c := range chosen {
			if c.field == m.field {
				g.columns[name] = column{field: m.field, rank: -1, every: m.every}
			}
		}
	}
	return g
}

// find also knows a header with a remark, such as "Created (UTC)".
func (g glossary) find(name string) (column, bool) {
	if c, ok := g.columns[normalize(name)]; ok {
		return c, true
	}
	bare, _, _ := strings.Cut(name, "(")
	c, ok := g.columns[normalize(bare)]
	return c, ok
}

// lockWord matches a header that may hold a lock. A short word counts only when
// it stands alone, as in pin_code or accessPin but not in pinned.
var lockWord = regexp.MustCompile(`(?i:secret|passw|passphrase|passcode|passkey|pincode|access.?(code|key)|kennwort)|` +
	`((^|\PL)(?i:pin|pass|pwd?|lock)|\p{Ll}(Pin|PIN|Pass|Pwd?|Lock))($|\PL|\p{Lu}\p{Ll})`)

// findFor also knows the headers of one program, and takes for a lock what may be one.
func (g glossary) findFor(p *program, name string) (column, bool) {
	c, known := g.find(name)
	chosen := known && c.rank < 0
	if f, ok := p.columns[normalize(name)]; ok && !chosen {
		return column{field: f, rank: maxColumns}, true
	}
	if known {
		return c, true
	}
	return column{field: fieldPossibleLock, every: true}, lockWord.MatchString(name)
}

// sharedHeader is header for a caller that does not change the result.
func (g glossary) sharedHeader(names []string) *header {
	const mostKept, longestKept = 256, 4096
	key := strings.Join(names, "\x00")
	if h := g.made[key]; h != nil && slices.Equal(h.names, names) {
		return h
	}
	h := g.header(names...)
	if len(g.made) < mostKept && len(key) < longestKept {
		g.made[key] = h
	}
	return h
}

func (g glossary) header(names ...string) *header {
	h := &header{names: slices.Clone(names), program: &program{}}
	var normalized []string
	for _, name := range names {
		normalized = append(normalized, normalize(name))
	}
	if i := slices.IndexFunc(g.programs, func(p program) bool { return p.wrote(names, normalized) }); i >= 0 {
		h.program = &g.programs[i]
	}
	var found []column
	var unknown []string
	for i, name := range names {
		c, ok := g.findFor(h.program, name)
		if ok {
			c.index = i
			found = append(found, c)
		}
		if !ok && normalized[i] != "" || normalized[i] == "name" && c.rank >= 0 { // a name may be a title or a code
			unknown = append(unknown, name)
		}
	}
	h.choose(found, normalized)
	h.index()
	if c := h.column(fieldCreatedBy); c != nil && c.rank >= 0 && normalized[c.index] == "owner" && h.program.name == "" {
		h.unclearOwner = names[c.index]
	}
	h.err = cmp.Or(h.err, h.incomplete(unknown))
	return h
}

// choose takes the most trusted column for each field.
func (h *header) choose(found []column, normalized []string) {
	sorting.Stable(found, func(a, b column) int { return cmp.Compare(a.rank, b.rank) })
	var spare []column
	for _, c := range found {
		switch rival := h.column(c.field); {
		case c.field == fieldIgnore:
		case c.every || rival == nil:
			h.columns = append(h.columns, c)
		case rival.rank == c.rank:
			h.err = store.Invalid("column", "the columns %.40q and %.40q both hold the %s; rename or remove one", h.names[rival.index], h.names[c.index], c.field)
		case c.field == fieldURL && (normalized[c.index] == "link" || normalized[c.index] == "url"):
			spare = append(spare, c)
		}
	}
	// Beside a clearer name for the destination, "link" and "url" mean the short one.
	if len(spare) > 0 && h.column(fieldShortURL) == nil {
		h.columns = append(h.columns, column{index: spare[len(spare)-1].index, field: fieldShortURL})
	}
}

// index lists the cells that the survey looks at.
func (h *header) index() {
	used := make([]bool, len(h.names))
	for _, c := range h.columns {
		used[c.index] = true
		if slices.Contains([]field{fieldCreatedAt, fieldUpdatedAt, fieldStartsAt, fieldExpiresAt}, c.field) {
			h.dates = append(h.dates, c.index)
		}
	}
	for i := range used {
		if !used[i] {
			h.unused = append(h.unused, i)
		}
	}
}

func (h *header) incomplete(unknown []string) error {
	switch {
	case h.column(fieldURL) == nil:
		return advise("no column is known to hold the destination among "+quoted(h.names), columnAdvice("to name one", "HEADER=url"))
	case len(unknown) > 0 && !h.hasCodes():
		// New codes in place of the printed ones would be a silent loss.
		return advise("no column is known to hold the codes, and these are unknown: "+quoted(unknown),
			columnAdvice("to name one", "HEADER=code"), columnAdvice("to get new codes, for each of them", "HEADER=ignore"))
	}
	return nil
}

func (h *header) hasCodes() bool {
	return cmp.Or(h.column(fieldCode), h.column(fieldShortURL), h.column(fieldAliases)) != nil
}

func (h *header) column(f field) *column {
	for i := range h.columns {
		if h.columns[i].field == f {
			return &h.columns[i]
		}
	}
	return nil
}

func (h *header) lacks(name string) error {
	return store.Invalid("column", "the file has no column %.60q; it has %s", name, quoted(h.names))
}

// quoted lists names for a message.
func quoted(names []string) string {
	const most = 40
	var list []string
	for _, name := range names[:min(len(names), most)] {
		list = append(list, fmt.Sprintf("%.60q", name))
	}
	if len(names) > most {
		list = append(list, "...")
	}
	return strings.Join(list, ", ")
}
