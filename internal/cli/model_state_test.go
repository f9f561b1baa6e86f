package cli

import (
	"maps"
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// A modelLink is what the commands should have made of a link. Its slices are never changed in place.
type modelLink struct {
	Codes                []string // the code, then the aliases
	URL, Split, Fallback string
	Card, Owner          string
	Tags                 []string
	Template, Deleted    bool
}

func (l modelLink) withTags(tags ...string) modelLink {
	l.Tags = nil
	for _, tag := range tags {
		if tag != "" && !slices.Contains(l.Tags, tag) {
			l.Tags = append(l.Tags, tag)
		}
	}
	return l
}

type modelChange struct {
	link          int
	before, after modelLink
	bulk          string // its ID, if it is part of a bulk change
	isUndo        bool
	takenBack     bool
}

// A model is what the data should hold.
type model struct {
	links   []modelLink
	changes []modelChange
	bulks   []string // that can be undone
	users   []string
	heirs   map[string]string // of the users who were removed
}

func (m model) clone() model {
	return model{slices.Clone(m.links), slices.Clone(m.changes), slices.Clone(m.bulks), slices.Clone(m.users), maps.Clone(m.heirs)}
}

func (m *model) holder(code string) int {
	return slices.IndexFunc(m.links, func(l modelLink) bool { return slices.Contains(l.Codes, code) })
}

func same(a, b modelLink) bool { return cmp.Equal(a, b, cmpopts.EquateEmpty()) }

// change reports whether it has changed the link.
func (m *model) change(link int, next modelLink, bulk string) bool {
	if same(next, m.links[link]) {
		return false
	}
	m.record(modelChange{link: link, after: next, bulk: bulk})
	return true
}

func (m *model) record(c modelChange) {
	c.before = m.links[c.link]
	m.changes, m.links[c.link] = append(m.changes, c), c.after
}

// changeAll returns how many links it has changed.
func (m *model) changeAll(bulk string, edit func(modelLink) modelLink) (changed int64) {
	for i, l := range m.links {
		if m.change(i, edit(l), bulk) {
			changed++
		}
	}
	return changed
}

// undo takes back a link's newest step, if it has one. What happens to a deleted link is no step.
func (m *model) undo(link int) bool {
	for i, c := range slices.Backward(m.changes) {
		if c.link != link || c.isUndo || c.takenBack || c.before.Deleted {
			continue
		}
		undone := c.before
		if slices.Equal(c.before.Tags, c.after.Tags) {
			undone.Tags = m.links[link].Tags
		}
		for heir, removed := m.heirs[undone.Owner]; removed; heir, removed = m.heirs[heir] {
			undone.Owner = heir
		}
		if c.before.Owner == c.after.Owner {
			undone.Owner = m.links[link].Owner
		}
		m.changes[i].takenBack = true
		m.record(modelChange{link: link, after: undone, isUndo: true})
		return true
	}
	return false
}

// undoBulk takes back a bulk change as a new one, and leaves the links that have been changed since.
func (m *model) undoBulk(bulk, id string) (changed, failed int64) {
	for i, c := range slices.Clone(m.changes) {
		switch {
		case c.bulk != bulk || same(m.links[c.link], c.before):
		case same(m.links[c.link], c.after):
			m.changes[i].takenBack = true
			m.record(modelChange{link: c.link, after: c.before, bulk: id, isUndo: !c.isUndo})
			changed++
		default:
			failed++
		}
	}
	return changed, failed
}
