package store

import "context"

// These stand only until store.go and takeover.go no longer name them.
type (
	document[T any] struct{ engine Engine }
	Keyring         struct{}
	Login           struct{}
)

func (d *document[T]) bind(engine Engine, _ string) { d.engine = engine }

func (d *document[T]) get(ctx context.Context, _ bool) (Settings, error) {
	return (&Store{Engine: d.engine}).cachedSettings(ctx)
}
