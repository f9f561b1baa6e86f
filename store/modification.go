package store

import "context"

// A Modification changes stored links in one commit.
type Modification struct {
	// IDs name the links, of which there is at least one. No link is named twice,
	// and no two of them may gain the same code.
	IDs []uint64
	// Edit is called with each link and its index in IDs, while nothing else can
	// change it. The result is stored with the Change, if Edit returns one. An
	// error refuses this link alone. Edit is called again if the commit is retried.
	Edit func(i int, l *Link) (*Change, error)
	// Finish, if set, returns records for the same commit. It is called once the
	// changes have their IDs, unless every link was refused.
	Finish func() ([]Record, error)
}

// ModifyOne is an Engine's Modify, given its ModifyAll.
func ModifyOne(ctx context.Context, modifyAll func(context.Context, Modification) ([]error, error),
	id uint64, edit func(*Link) (*Change, error),
) (Link, error) {
	var edited *Link
	refusals, err := modifyAll(ctx, Modification{IDs: []uint64{id}, Edit: func(_ int, l *Link) (*Change, error) {
		edited = l
		return edit(l)
	}})
	if err != nil {
		return Link{}, err
	}
	if refusals[0] != nil {
		return Link{}, refusals[0]
	}
	return *edited, nil
}
