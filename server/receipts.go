package server

import "shorten/store"

// Receipts returns a list that this server shares with the other nodes of its
// cluster. It is nil with a data file, which only one process can have open.
func (s *Server) Receipts(name string) *store.Receipts {
	if _, err := s.DataFile(); err == nil {
		return nil
	}
	return s.store.Receipts(name)
}
