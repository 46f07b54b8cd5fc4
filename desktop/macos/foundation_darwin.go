package macos

import (
	"unicode/utf16"
	"unsafe"
)

// cf is Core Foundation. What a Create or a Copy returns has to be released; what a Get returns lives as long as its container.
var cf struct {
	retain  func(ref) ref
	release func(ref)
	typeOf  func(ref) uint

	stringType, numberType, booleanType, arrayType, dictionaryType func() uint

	stringCreate func(allocator ref, units *uint16, length int) ref
	stringLength func(ref) int
	// A CFRange travels as its two members do.
	stringUnits      func(s ref, start, length int, into *uint16)
	numberValue      func(n ref, kind int, into *float64) bool
	booleanValue     func(ref) bool
	arrayCount       func(ref) int
	arrayValue       func(ref, int) ref
	dictionaryValue  func(dictionary, key ref) ref
	dictionaryCreate func(allocator ref, keys, values *ref, count int, keyCallbacks, valueCallbacks uintptr) ref
	dataBytes        func(ref) ref

	portSource     func(allocator, port ref, order int) ref
	portInvalidate func(ref)
	loopCurrent    func() ref
	loopAdd        func(loop, source, mode ref)
	loopRemove     func(loop, source, mode ref)
	loopRun        func(mode ref, seconds float64, returnAfterOne bool) int32

	yes, no, defaultMode         ref
	keyCallbacks, valueCallbacks uintptr
}

func loadFoundation() error {
	l := openFramework("CoreFoundation")
	bind(l, &cf.retain, "CFRetain")
	bind(l, &cf.release, "CFRelease")
	bind(l, &cf.typeOf, "CFGetTypeID")
	bind(l, &cf.stringType, "CFStringGetTypeID")
	bind(l, &cf.numberType, "CFNumberGetTypeID")
	bind(l, &cf.booleanType, "CFBooleanGetTypeID")
	bind(l, &cf.arrayType, "CFArrayGetTypeID")
	bind(l, &cf.dictionaryType, "CFDictionaryGetTypeID")
	bind(l, &cf.stringCreate, "CFStringCreateWithCharacters")
	bind(l, &cf.stringLength, "CFStringGetLength")
	bind(l, &cf.stringUnits, "CFStringGetCharacters")
	bind(l, &cf.numberValue, "CFNumberGetValue")
	bind(l, &cf.booleanValue, "CFBooleanGetValue")
	bind(l, &cf.arrayCount, "CFArrayGetCount")
	bind(l, &cf.arrayValue, "CFArrayGetValueAtIndex")
	bind(l, &cf.dictionaryValue, "CFDictionaryGetValue")
	bind(l, &cf.dictionaryCreate, "CFDictionaryCreate")
	bind(l, &cf.dataBytes, "CFDataGetBytePtr")
	bind(l, &cf.portSource, "CFMachPortCreateRunLoopSource")
	bind(l, &cf.portInvalidate, "CFMachPortInvalidate")
	bind(l, &cf.loopCurrent, "CFRunLoopGetCurrent")
	bind(l, &cf.loopAdd, "CFRunLoopAddSource")
	bind(l, &cf.loopRemove, "CFRunLoopRemoveSource")
	bind(l, &cf.loopRun, "CFRunLoopRunInMode")
	cf.yes, cf.no, cf.defaultMode = l.constant("kCFBooleanTrue"), l.constant("kCFBooleanFalse"), l.constant("kCFRunLoopDefaultMode")
	cf.keyCallbacks, cf.valueCallbacks = l.need("kCFTypeDictionaryKeyCallBacks"), l.need("kCFTypeDictionaryValueCallBacks")
	return l.err
}

// constant reads an exported variable that holds a reference.
func (l *library) constant(name string) ref {
	address := l.need(name)
	if address == 0 {
		return 0
	}
	return **(**ref)(unsafe.Pointer(&address))
}

// release takes nil, which CFRelease does not.
func (r ref) release() {
	if r != 0 {
		cf.release(r)
	}
}

// is guards every read: Core Foundation crashes on nil and on a value of another type.
func (r ref) is(kind func() uint) bool { return r != 0 && cf.typeOf(r) == kind() }

// newString is also an NSString. The caller releases it.
func newString(text string) ref {
	units := append(utf16.Encode([]rune(text)), 0)
	return cf.stringCreate(0, &units[0], len(units)-1)
}

func (r ref) text() string {
	if !r.is(cf.stringType) {
		return ""
	}
	length := cf.stringLength(r)
	units := make([]uint16, length+1)
	cf.stringUnits(r, 0, length, &units[0])
	return string(utf16.Decode(units[:length]))
}

func (r ref) number() (n float64) {
	const asFloat64 = 6
	if r.is(cf.numberType) {
		cf.numberValue(r, asFloat64, &n)
	}
	return n
}

func (r ref) truth() bool { return r.is(cf.booleanType) && cf.booleanValue(r) || r.number() != 0 }

func (r ref) items() (items []ref) {
	if r.is(cf.arrayType) {
		for i := range cf.arrayCount(r) {
			items = append(items, cf.arrayValue(r, i))
		}
	}
	return items
}

func (r ref) field(name string) ref {
	if !r.is(cf.dictionaryType) {
		return 0
	}
	key := newString(name)
	defer key.release()
	return cf.dictionaryValue(r, key)
}
