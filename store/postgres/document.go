package postgres

// These stand only until engine.go no longer names them.
type (
	document  struct{}
	documents struct {
		recordMirror
		editing turns
		byName  map[string]document
	}
)
