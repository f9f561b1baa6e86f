package service

import (
	"fmt"

	"shorten/internal/target"
)

// ReadBlocklist reads the blocklist again. After an error, the old list stays in force.
func (s *Service) ReadBlocklist() error {
	if s.config.Blocklist == "" {
		return nil
	}
	list, err := target.OpenBlocklist(s.config.Blocklist)
	if err != nil {
		return fmt.Errorf("the server's blocklist: %w", err)
	}
	s.block(list)
	return nil
}

func (s *Service) block(list *target.Blocklist) {
	s.blocklist.Store(list)
	s.log.Info("blocklist read", "hosts", list.Len())
}
