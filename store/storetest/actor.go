package storetest

import "shorten/store"

func testZeroActor(s *site) {
	ctx := s.Context()
	l := s.edit(s.add(store.Link{URL: page, Tags: []string{"work"}}).ID, func(l *store.Link) { l.Title = "Title" })
	s.addKey("laptop", store.RoleRead)
	audit := s.audit(10)
	for _, who := range []store.Actor{{}, {Name: store.LocalName}, {Role: store.RoleAdmin}, {Name: "no owner", Role: store.RoleCreate}} {
		refusals := map[string]error{}
		_, refusals["Create"] = s.store.Create(ctx, who, []*store.Link{{URL: page}}, false)
		_, refusals["Edit"] = s.store.Edit(ctx, who, l.ID, func(*store.Link) error { return nil })
		_, refusals["StartBulk"] = s.store.StartBulk(ctx, who, store.BulkRequest{})
		_, refusals["Delete"] = s.store.Delete(ctx, who, l.ID)
		_, refusals["Purge"] = s.store.Purge(ctx, who, l.ID)
		_, refusals["Undo"] = s.store.Undo(ctx, who, &l)
		_, _, refusals["AddKey"] = s.store.AddKey(ctx, who, "new", store.RoleAdmin)
		_, refusals["IssueTicket"] = s.store.IssueTicket(ctx, who)
		refusals["RevokeKey"] = s.store.RevokeKey(ctx, who, "laptop")
		refusals["EndSessions"] = s.store.EndSessions(ctx, who)
		for operation, err := range refusals {
			s.fails(operation, err, store.ErrNoActor)
		}
	}
	for _, guest := range []store.Actor{store.LocalGuest(), store.Stranger()} {
		_, err := s.store.IssueTicket(ctx, guest)
		s.fails("a guest's sign-in link", err, store.ErrNoActor)
	}
	s.equal("the audit list", s.audit(10), audit)
}
