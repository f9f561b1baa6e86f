package service

import (
	"crypto/sha256"
	"encoding/binary"

	"shorten/store"
)

// ChooseSplit returns the destination that a split link gives a visitor. The choice
// is a keyed hash of the link, the visitor's network and their user agent. So it
// is the same on each visit and on every node, and nothing has to be stored.
func (s *Service) ChooseSplit(l *store.Link, c Client, agent string) string {
	network := c.account().network.As16()
	input := append(make([]byte, 0, 256), s.splitKey[:]...)
	input = binary.BigEndian.AppendUint64(input, l.ID)
	input = append(input, network[:]...)
	input = append(input, agent[:min(len(agent), cap(input)-len(input))]...)
	sum := sha256.Sum256(input)
	return l.SplitDestination(int(binary.BigEndian.Uint64(sum[:]) % 100))
}
