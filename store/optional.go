package store

import (
	"io"

	"shorten/internal/worker"
)

// This file has what only some engines can do.

// A Maintained is an Engine that has background work.
type Maintained interface {
	// Jobs describes that work, in the order to start it.
	Jobs() []worker.Job
}

// A Cluster is an Engine that several nodes share. Its leases keep a job to one of them.
type Cluster interface {
	worker.Leases
}

// A Backuper is an Engine that makes and checks its own backups.
type Backuper interface {
	// Backup starts a consistent copy of the data, which must be closed.
	Backup() (backup io.ReadCloser, size int64, err error)
	// SaveBackup writes such a copy to a new file, which appears only once it is verified.
	SaveBackup(path string) (Report, error)
	// Verify checks all of the data.
	Verify() (Report, error)
}

// Backups returns the engine's Backuper, or says whose job backups are instead.
func (s *Store) Backups() (Backuper, error) {
	if backups, ok := s.engine.(Backuper); ok {
		return backups, nil
	}
	return nil, Refuse(ErrUnsupported, "this server's data is in PostgreSQL: back it up with pg_dump, and check it with amcheck")
}

// A Local is an Engine whose data is a file on this machine.
type Local interface {
	// Path returns the name of the file.
	Path() string
	// Ready fails while the file is no longer there.
	Ready() error
}

// Ready fails if the engine has lost its data in a way that needs the owner. An
// outage of a database is no such case, since the node serves its cache meanwhile.
func (s *Store) Ready() error {
	if local, ok := s.engine.(Local); ok {
		return local.Ready()
	}
	return nil
}

// A Report says what a sound file holds.
type Report struct {
	Links   int64 `json:"links"`
	Changes int64 `json:"changes"`
	Bytes   int64 `json:"bytes"`
}
