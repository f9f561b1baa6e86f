package storetest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"shorten/store"
)

func testCollections(s *site) {
	for _, cached := range []bool{false, true} {
		checkAgainstAMap(s, store.Collection[int]{Name: "numbers", Cached: cached})
		checkLargeValues(s, store.Collection[string]{Name: "texts", Cached: cached})
		checkTransactions(s, store.Collection[uint64]{Name: fmt.Sprint("names-", cached), Cached: cached})
		checkRecorders(s, store.Collection[string]{Name: "events", Cached: cached})
	}
}

func (s *site) update(work func(*store.Tx)) error {
	return s.store.Update(s.Context(), func(tx *store.Tx) error {
		work(tx)
		return nil
	})
}

// inPages reads the entries with a prefix, and counts the pages that held any.
func inPages[T any](s *site, c store.Collection[T], from store.RecordReader, prefix string, limit int) (all []store.Entry[T], pages int) {
	for after := ""; ; pages++ {
		page, err := c.Page(s.Context(), from, prefix, after, limit)
		s.ok(err)
		if len(page) == 0 {
			return all, pages
		}
		all, after = append(all, page...), page[len(page)-1].Key
	}
}

func checkAgainstAMap(s *site, c store.Collection[int]) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"a", "B", "/", "\x00", "é", "\U0010FFFF", "%", "_"}
	randomKey := func() (key string) {
		for range 1 + random.IntN(4) {
			key += parts[random.IntN(len(parts))]
		}
		return key
	}
	model := map[string]int{}
	for range 10 {
		writes := map[string]int{}
		for range 100 {
			writes[randomKey()] = random.IntN(4) // 0 deletes.
		}
		s.ok(s.update(func(tx *store.Tx) {
			store.Collection[int]{Name: c.Name + "2", Cached: c.Cached}.Put(tx, "a", 9)
			for key, value := range writes {
				if value == 0 {
					c.Delete(tx, key)
				} else {
					c.Put(tx, key, value)
				}
			}
		}))
		maps.Copy(model, writes)
	}
	for range 2 {
		readers := []store.RecordReader{s.store.Records()}
		if c.Cached {
			readers = append(readers, s.store.CachedRecords())
		}
		for _, from := range readers {
			for _, prefix := range append(parts, "") {
				var want []store.Entry[int]
				for _, key := range slices.Sorted(maps.Keys(model)) {
					if model[key] != 0 && strings.HasPrefix(key, prefix) {
						want = append(want, store.Entry[int]{Key: key, Value: model[key]})
					}
				}
				paged, pages := inPages(s, c, from, prefix, 50)
				s.equal("the pages", []any{paged, pages}, []any{want, (len(want) + 49) / 50})
				listed, err := c.List(s.Context(), from, prefix)
				s.ok(err)
				s.equal("the list", listed, want)
				got, err := c.GetOrZero(s.Context(), from, prefix)
				s.ok(err)
				s.equal("one value", got, model[prefix])
			}
		}
		s.reopen()
	}
}

func checkLargeValues(s *site, c store.Collection[string]) {
	large := strings.Repeat("x", store.MaxRecordValue-100)
	s.ok(s.update(func(tx *store.Tx) {
		for n := range uint64(6) {
			c.Put(tx, store.NumberKey(n), large)
		}
	}))
	all, pages := inPages(s, c, s.store.Records(), "", 100)
	s.equal("large values and their pages", []int{len(all), pages}, []int{6, 2})
	for key, value := range map[string]string{"large": large + large, strings.Repeat("k", store.MaxRecordKey): "", "\xff": ""} {
		s.fails("a record past the limits", s.update(func(tx *store.Tx) { c.Put(tx, key, value) }), store.ErrInvalid)
	}
}

func checkTransactions(s *site, names store.Collection[uint64]) {
	ctx, errTaken := s.Context(), errors.New("taken")
	claims := together(24, func(i int) error {
		return s.store.Update(ctx, func(tx *store.Tx) error {
			// The number that a refused transaction took must be given out again.
			id, err := tx.Next(ctx, names.Name)
			if err != nil {
				return err
			}
			name := fmt.Sprint(i % 8)
			if _, err := names.Get(ctx, tx, name); err == nil {
				return errTaken
			}
			names.Put(tx, name, id)
			tx.Audit(admin(), store.ActionAddKey, names.Name)
			_, err = names.Get(ctx, tx, name)
			return err
		})
	})
	s.equal("claims that won and lost", []int{claims[nil], claims[errTaken]}, []int{8, 16})
	all, _ := inPages(s, names, s.store.Records(), "", 100)
	var ids []uint64
	for _, entry := range all {
		ids = append(ids, entry.Value)
	}
	slices.Sort(ids)
	s.equal("the numbers", ids, []uint64{1, 2, 3, 4, 5, 6, 7, 8})
	audited := slices.DeleteFunc(s.audit(100), func(c store.Change) bool { return c.Key != names.Name })
	s.equal("entries of the audit list", len(audited), 8)
}

func checkRecorders(s *site, events store.Collection[string]) {
	ctx := store.WithRecorder(s.Context(), func(w store.RecordWriter, link store.LinkWrite) {
		if link.Before == nil {
			events.Put(w, "created/"+link.After.Code, link.After.URL)
		}
	})
	ctx = store.WithRecorder(ctx, func(w store.RecordWriter, link store.LinkWrite) {
		if link.Change != nil {
			events.Put(w, "deleted/"+store.NumberKey(link.Change.ID), link.Before.URL)
		} else if link.Before != nil {
			events.Put(w, "spent", link.After.Code)
		}
	})
	taken := s.add(store.Link{URL: page})
	links := []*store.Link{{URL: page + "new"}, {URL: page + "clash", Code: taken.Code}}
	for _, l := range links {
		_, err := s.store.Create(ctx, admin(), []*store.Link{l}, false)
		s.ok(err)
	}
	made := links[0]
	s.ok(s.store.Spend(ctx, made.ID))
	s.must(s.store.Delete(ctx, admin(), made.ID))
	s.fails("a refused write", s.store.Spend(ctx, made.ID), store.ErrGone)

	from := s.store.Records()
	if events.Cached {
		from = s.store.CachedRecords()
	}
	recorded, _ := inPages(s, events, from, "", 100)
	deletion := s.history(made.Code)[0]
	s.equal("what was recorded", recorded, []store.Entry[string]{
		{Key: "created/" + made.Code, Value: made.URL}, {Key: "deleted/" + store.NumberKey(deletion.ID), Value: made.URL}, {Key: "spent", Value: made.Code},
	})

	failing := store.WithRecorder(s.Context(), func(w store.RecordWriter, _ store.LinkWrite) { events.Put(w, "\xff", "") })
	_, err := s.store.Delete(failing, admin(), taken.ID)
	s.fails("a change whose record cannot be stored", err, store.ErrInvalid)
	s.equal("the link after that", s.get(taken.Code).Deleted, false)
}
