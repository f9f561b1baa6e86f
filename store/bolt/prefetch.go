package bolt

import "unsafe"

// A prefetcher brings each page into the processor's cache as a scan enters it. Loads that do not
// depend on each other overlap, whereas a scan from the last record to the first waits for each.
type prefetcher struct {
	page uintptr
	sum  byte // It keeps the loads from being optimised away.
}

func (p *prefetcher) enter(m pageMap, key []byte) {
	const cacheLine = 64
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(key))) - uintptr(unsafe.Pointer(unsafe.SliceData(m.bytes)))
	size := uintptr(m.pageSize)
	if start := offset &^ (size - 1); start != p.page && offset < uintptr(len(m.bytes)) {
		p.page = start
		for at := start; at < start+size; at += cacheLine {
			p.sum += m.bytes[at]
		}
	}
}
