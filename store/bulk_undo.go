package store

import "context"

// UndoEdit returns the edit that takes back one of the BulkChanges. It refuses a
// link that is no longer as the change left it, which a purged one never is.
func UndoEdit(c Change) BulkEdit {
	edit := BulkEdit{Link: *c.After, assumed: true, Edit: func(l *Link) error {
		switch {
		case sameContent(l, c.After):
			l.setContent(c.Before)
		case !sameContent(l, c.Before):
			return Refuse(ErrConflict, "the link has been changed since, so it stays as it is")
		}
		return nil
	}}
	// To take back an undo is a new step in the link's history.
	if c.Action != ActionUndo {
		edit.undoes = c.ID
	}
	return edit
}

// RestoreEdit returns the edit that does to a deleted link what Undo would.
func (s *Store) RestoreEdit(ctx context.Context, who Actor, link Link) BulkEdit {
	if !link.Deleted {
		return BulkEdit{Link: link, Edit: func(*Link) error { return nil }}
	}
	undone, change, err := s.planUndo(ctx, who, &link)
	return BulkEdit{Link: link, LostCodes: undone.LostCodes, undoes: change, Edit: func(l *Link) error {
		if err != nil {
			return err
		}
		if err := l.CheckVersion(link.Version()); err != nil {
			return err
		}
		l.setContent(&undone.Link)
		return nil
	}}
}
