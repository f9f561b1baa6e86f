package store

import bolt "go.etcd.io/bbolt"

// Windows would grow the file to the size of its mapping.
const initialMapSize = 0

// AdoptOwner does nothing: a new file inherits the rights of its directory.
func AdoptOwner(_, _ string) error { return nil }

// lockForRestore needs no lock: Windows does not replace a file that is open.
func lockForRestore(string) (unlock func(), err error) { return func() {}, nil }

func readAhead(*bolt.Tx) {}
