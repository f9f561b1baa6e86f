package cli

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"shorten/internal/api"
)

// bulk runs a bulk change, whose count must be that of the model.
func (m *machine) bulk(t *rapid.T, edit func(modelLink) modelLink, args ...string) {
	report := decodeLast[api.BulkReport](t, m.expect(t, true, append(args, "--json")...))
	agree(t, "the links changed", m.changeAll(report.ID, edit), report.Changed)
	m.mayUndo(report.ID)
}

func (m *machine) mayUndo(bulk string) {
	if bulk != "" {
		m.bulks = append(m.bulks, bulk)
	}
}

func (m *machine) replace(t *rapid.T) {
	hosts := rapid.Permutation(modelHosts()).Draw(t, "hosts")
	m.bulk(t, func(l modelLink) modelLink {
		for _, url := range []*string{&l.URL, &l.Split, &l.Fallback} {
			if !l.Deleted {
				*url = strings.Replace(*url, hosts[0], hosts[1], 1)
			}
		}
		return l
	}, "replace", hosts[0], hosts[1])
}

func (m *machine) editMany(t *rapid.T) {
	tag, added, card := m.drawUsedTag(t), drawTag(t), drawCard(t)
	m.bulk(t, func(l modelLink) modelLink {
		if l.Deleted || !slices.Contains(l.Tags, tag) {
			return l
		}
		l.Card = card
		return l.withTags(append(slices.Clone(l.Tags), added)...)
	}, "edit", "--where-tag", tag, "--add-tag", added, "--card-title", card)
}

// renameTag reaches deleted links too, so that no undo brings an old tag back.
func (m *machine) renameTag(t *rapid.T) {
	from, to := m.drawUsedTag(t), drawTag(t)
	args := []string{"tag", "rename", from, to}
	if from == to {
		args, to = []string{"tag", "rm", from}, ""
	}
	m.bulk(t, func(l modelLink) modelLink {
		tags := slices.Clone(l.Tags)
		if i := slices.Index(tags, from); i >= 0 {
			tags[i] = to
		}
		return l.withTags(tags...)
	}, args...)
}

func (m *machine) drawUsedTag(t *rapid.T) string {
	var tags []string
	for _, l := range m.links {
		if !l.Deleted {
			tags = append(tags, l.Tags...)
		}
	}
	return drawOneOf(t, tags, "used tag")
}

func (m *machine) importUpdate(t *rapid.T) {
	slug, url, tag := m.drawSlug(t), drawURL(t), drawTag(t)
	out, err := m.run(fmt.Sprintf("code,url,tags\n%s,%s,%s\n", slug, url, tag), "import", "-", "--update", "--json")
	if err != nil {
		t.Fatal(err)
	}
	i, id := m.holder(slug), decodeLast[api.ImportReport](t, out).ID
	if i < 0 {
		m.links = append(m.links, modelLink{Codes: []string{slug}, URL: url}.withTags(tag))
		return
	}
	l := m.links[i].withTags(tag)
	l.URL = url
	agree(t, "whether the import made a bulk change", m.change(i, l, id), id != "")
	m.mayUndo(id)
}

func (m *machine) undoMany(t *rapid.T) {
	bulk := drawOneOf(t, m.bulks, "bulk")
	out, _ := m.run("", "undo", "--bulk", bulk, "--json") // It fails if any link does.
	report := decodeLast[api.BulkReport](t, out)
	changed, failed := m.undoBulk(bulk, report.ID)
	agree(t, "the links changed and failed", []int64{changed, failed}, []int64{report.Changed, report.Failed})
	m.mayUndo(report.ID)
}

func (m *machine) giveToUser(t *rapid.T) {
	if len(m.users) < 2 {
		m.usersMade++
		m.users = append(m.users, fmt.Sprint("user", m.usersMade))
		m.expect(t, true, "user", "add", m.users[len(m.users)-1])
	}
	i, l, code := m.drawLink(t)
	l.Owner = drawOneOf(t, m.users, "owner")
	m.edit(t, i, l, code, "--owner", l.Owner)
}

func (m *machine) removeUser(t *rapid.T) {
	name, heir := drawOneOf(t, m.users, "user"), ""
	m.users = slices.DeleteFunc(m.users, func(user string) bool { return user == name })
	args := []string{"user", "rm", name}
	if len(m.users) > 0 {
		heir = m.users[0]
		args = append(args, "--to", heir)
	}
	m.expect(t, true, args...)
	m.heirs[name] = heir
	m.changeAll("", func(l modelLink) modelLink {
		if l.Owner == name {
			l.Owner = heir
		}
		return l
	})
	m.backup = "" // A restore brings no user back, which has tests of its own.
}
