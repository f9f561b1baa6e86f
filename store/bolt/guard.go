package bolt

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"shorten/store"
)

// guard turns a panic or a fault into an error. bbolt and the code that reads
// its pages meet damage in that way. Any other panic is a bug.
func guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		p := recover()
		if p == nil {
			return
		}
		if showsDamage(p) {
			err = store.Damagedf("%v; run `shorten verify`", p)
		} else {
			err = &bugError{value: p, stack: debug.Stack()}
		}
	}()
	return work()
}

// A damageFound is the value of a panic that reports damage on purpose.
type damageFound string

// A bugError is a panic that damage does not explain.
type bugError struct {
	value any
	stack []byte
}

func (b *bugError) Error() string { return fmt.Sprintf("a bug in shorten: %v\n%s", b.value, b.stack) }

// showsDamage reports whether a panic came from reading a damaged file. It must be
// called while the panic's frames are still on the stack.
func showsDamage(p any) bool {
	switch p.(type) {
	case damageFound, interface{ Addr() uintptr }: // The second is a fault in the mapping.
		return true
	}
	origin := panicOrigin()
	return strings.HasPrefix(origin, boltModule) || strings.Contains(origin, ".page.") || strings.Contains(origin, ".pageMap.")
}

const boltModule, ownModule = "go.etcd.io/bbolt", "shorten/"

// panicOrigin names the function that panicked, or that called the library which did.
func panicOrigin() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	belowPanic := false
	for {
		frame, more := frames.Next()
		known := strings.HasPrefix(frame.Function, boltModule) || strings.HasPrefix(frame.Function, ownModule)
		if belowPanic && known || !more {
			return frame.Function
		}
		belowPanic = belowPanic || frame.Function == "runtime.gopanic"
	}
}
