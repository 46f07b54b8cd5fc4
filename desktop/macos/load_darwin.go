package macos

import (
	"cmp"
	"fmt"

	"github.com/ebitengine/purego"
)

// ref is a pointer that belongs to C: a Core Foundation value, an object or a selector.
type ref uintptr

// A library binds functions and keeps its first failure.
type library struct {
	handle uintptr
	err    error
}

func openLibrary(path string) *library {
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	if err != nil {
		err = fmt.Errorf("%s cannot be loaded (%w); the desktop tools need macOS 12 or later", path, err)
	}
	return &library{handle, err}
}

func openFramework(name string) *library {
	return openLibrary("/System/Library/Frameworks/" + name + ".framework/" + name)
}

// find returns 0 for a symbol that this version lacks.
func (l *library) find(name string) uintptr {
	if l.handle == 0 {
		return 0
	}
	address, _ := purego.Dlsym(l.handle, name)
	return address
}

func (l *library) need(name string) uintptr {
	address := l.find(name)
	if address == 0 {
		l.err = cmp.Or(l.err, fmt.Errorf("this macOS lacks %s; update macOS and oa", name))
	}
	return address
}

// bind makes the Go function at fn call the C function. None is variadic, as Apple's arm64 passes such arguments differently.
func bind[F any](l *library, fn *F, name string) {
	if address := l.need(name); address != 0 {
		purego.RegisterFunc(fn, address)
	}
}
