package bolt

import (
	"bytes"
	"encoding/binary"
	"sort"
	"unsafe"

	"go.etcd.io/bbolt"
)

// This file reads bbolt's pages, for what its API does not show. It never writes
// one. On damage it panics, as bbolt does, and guard makes an error of that.
const (
	pageHeaderSize = 16 // an ID, flags, a count of items, a count of further pages
	// In a branch an item is the place and size of a key, and a page's ID. In a
	// leaf it is flags, and the place and sizes of a key and its value.
	itemSize = 16

	branchFlag   = 1
	leafFlag     = 2
	metaFlag     = 4
	freelistFlag = 0x10
)

// A pageMap is bbolt's mapping of the file. It is valid only until its transaction ends.
type pageMap struct {
	bytes    []byte
	pageSize uint64
}

func mapPages(tx *bbolt.Tx) pageMap {
	info := tx.DB().Info()
	return pageMap{unsafe.Slice((*byte)(unsafe.Add(nil, info.Data)), tx.Size()), uint64(info.PageSize)}
}

func (m pageMap) count() uint64 { return uint64(len(m.bytes)) / m.pageSize }

// These are the offsets, in a meta page, of the list of free pages and of the commit's number.
const freelistOffset, transactionOffset = 48, 64

func (p page) freelist() uint64    { return binary.NativeEndian.Uint64(p[freelistOffset:]) }
func (p page) transaction() uint64 { return binary.NativeEndian.Uint64(p[transactionOffset:]) }

// isSnapshot reports whether the file is a copy by Tx.WriteTo with no commit
// since. Only there do both meta pages name the same list of free pages, for
// every commit writes that list anew. A backup can therefore be recognised
// although nothing was written into it.
func (m pageMap) isSnapshot() bool { return m.metaPage(0).freelist() == m.metaPage(1).freelist() }

func (m pageMap) metaPage(id uint64) page { return m.bytes[id*m.pageSize:] }

// page returns the page with an ID. It returns a blank page where the ID is out of
// range or the header names another, since bbolt detects that damage by itself.
func (m pageMap) page(id uint64) page {
	if id < m.count() {
		if p := page(m.bytes[id*m.pageSize:]); p.id() == id {
			return p
		}
	}
	return make(page, pageHeaderSize)
}

// descend returns the leaf in which a key belongs. It calls visit with each
// branch on the way, and the item that it follows there.
func (m pageMap) descend(root uint64, key []byte, visit func(branch page, item int)) page {
	const deepest = 64
	p := m.page(root)
	for depth := 0; p.flags() == branchFlag; depth++ {
		if depth == deepest {
			panic("a tree loops")
		}
		item := max(sort.Search(p.items(), func(i int) bool { return bytes.Compare(p.key(i), key) > 0 })-1, 0)
		visit(p, item)
		p = m.page(p.child(item))
	}
	return p
}

// A page is the bytes from a page's header to the end of the file, so that it
// includes the overflow pages that follow it.
type page []byte

func (p page) id() uint64       { return binary.NativeEndian.Uint64(p) }
func (p page) flags() uint16    { return binary.NativeEndian.Uint16(p[8:]) }
func (p page) items() int       { return int(binary.NativeEndian.Uint16(p[10:])) }
func (p page) overflow() uint64 { return uint64(binary.NativeEndian.Uint32(p[12:])) }

func (p page) child(item int) uint64 {
	return binary.NativeEndian.Uint64(p[pageHeaderSize+item*itemSize+8:])
}

// bounds returns where an item's key starts, where its value does, and where that ends.
func (p page) bounds(item int) (key, value, end uint64) {
	at := pageHeaderSize + item*itemSize
	field := func(i int) uint64 { return uint64(binary.NativeEndian.Uint32(p[at+4*i:])) }
	if p.flags() == branchFlag {
		key = uint64(at) + field(0)
		return key, key + field(1), key + field(1)
	}
	key = uint64(at) + field(1)
	return key, key + field(2), key + field(2) + field(3)
}

func (p page) key(item int) []byte {
	key, value, _ := p.bounds(item)
	return p[key:value]
}

func (p page) value(item int) []byte {
	_, value, end := p.bounds(item)
	return p[value:end]
}
