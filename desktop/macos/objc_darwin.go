package macos

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
)

// objc is the Objective-C runtime. purego has a package for it, but that one loads it whenever oa starts.
var objc struct {
	class, selector func(name string) ref
	// These are objc_msgSend, which takes its arguments as the method itself does.
	send     func(to, selector ref, a, b, c ref) ref
	sendRect func(to, selector ref, r rect)
	poolPush func() ref
	poolPop  func(ref)

	blockCopy    func(*block) ref
	blockRelease func(ref)
	stackBlock   uintptr
	onCompletion uintptr
}

var loadObjC = sync.OnceValue(func() error {
	l, system := openLibrary("/usr/lib/libobjc.A.dylib"), openLibrary("/usr/lib/libSystem.B.dylib")
	bind(l, &objc.class, "objc_getClass")
	bind(l, &objc.selector, "sel_registerName")
	bind(l, &objc.send, "objc_msgSend")
	bind(l, &objc.sendRect, "objc_msgSend")
	bind(l, &objc.poolPush, "objc_autoreleasePoolPush")
	bind(l, &objc.poolPop, "objc_autoreleasePoolPop")
	bind(system, &objc.blockCopy, "_Block_copy")
	bind(system, &objc.blockRelease, "_Block_release")
	objc.stackBlock = system.need("_NSConcreteStackBlock")
	objc.onCompletion = purego.NewCallback(onCompletion)
	return cmp.Or(l.err, system.err)
})

// send calls a method of up to three arguments that are objects or integers.
func (r ref) send(selector string, args ...ref) ref {
	var padded [3]ref
	copy(padded[:], args)
	return objc.send(r, objc.selector(selector), padded[0], padded[1], padded[2])
}

// pool returns what drains it. A pool belongs to a thread.
func pool() (drain func()) {
	runtime.LockOSThread()
	token := objc.poolPush()
	return func() {
		objc.poolPop(token)
		runtime.UnlockOSThread()
	}
}

// block is a block literal that has captured one integer, which tells the one callback whose answer it has.
type block struct {
	class      uintptr
	flags, _   int32
	invoke     uintptr
	descriptor *blockDescriptor
	ticket     uint64
}

type blockDescriptor struct {
	_, size   uintptr
	signature *byte
}

// Copies of a block point to these for as long as the system likes, so they are not on the heap.
var (
	completionSignature  = [...]byte{'v', '2', '4', '@', '?', '0', '@', '8', '@', '1', '6', 0}
	completionDescriptor = blockDescriptor{size: unsafe.Sizeof(block{}), signature: &completionSignature[0]}
)

type completion struct {
	value ref
	err   error
}

var (
	tickets atomic.Uint64
	// awaited has a chan completion for each ticket. Whoever removes it decides what becomes of the value.
	awaited sync.Map
)

// await calls a method whose handler takes a value and an NSError. The caller releases the value.
func await(ctx context.Context, start func(handler ref)) (ref, error) {
	const hasSignature = 1 << 30
	ticket, answer := tickets.Add(1), make(chan completion, 1)
	awaited.Store(ticket, answer)
	handler := objc.blockCopy(&block{class: objc.stackBlock, flags: hasSignature, invoke: objc.onCompletion, descriptor: &completionDescriptor, ticket: ticket})
	start(handler)
	objc.blockRelease(handler)
	select {
	case c := <-answer:
		return c.value, c.err
	case <-ctx.Done():
	}
	if _, unanswered := awaited.LoadAndDelete(ticket); !unanswered {
		(<-answer).value.release()
	}
	return 0, context.Cause(ctx)
}

// onCompletion runs on a thread of the system's.
func onCompletion(b *block, value, failure ref) {
	answer, wanted := awaited.LoadAndDelete(b.ticket)
	if !wanted {
		return
	}
	defer pool()()
	var c completion
	if value != 0 {
		c.value = cf.retain(value)
	} else {
		c.err = fmt.Errorf("error %d: %s", int(failure.send("code")), failure.send("localizedDescription").text())
	}
	answer.(chan completion) <- c
}
