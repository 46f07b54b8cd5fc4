package macos

import "fmt"

// ax is the accessibility interface, through which one program moves another's windows.
var ax struct {
	trusted      func() bool
	trustedWith  func(options ref) bool
	promptOption ref

	system      func() ref
	application func(pid int32) ref
	setTimeout  func(element ref, seconds float32) axStatus
	pid         func(element ref, into *int32) axStatus
	attribute   func(element, name ref, into *ref) axStatus
	set         func(element, name, value ref) axStatus
	perform     func(element, action ref) axStatus
	pair        func(kind uint32, values *[2]float64) ref
	// windowNumber is not public, but nothing else ties an element to the window server's list. It is nil if it has been dropped.
	windowNumber func(element ref, into *uint32) axStatus
}

func loadAccessibility() error {
	l := openFramework("ApplicationServices")
	bind(l, &ax.trusted, "AXIsProcessTrusted")
	bind(l, &ax.trustedWith, "AXIsProcessTrustedWithOptions")
	ax.promptOption = l.constant("kAXTrustedCheckOptionPrompt")
	bind(l, &ax.system, "AXUIElementCreateSystemWide")
	bind(l, &ax.application, "AXUIElementCreateApplication")
	bind(l, &ax.setTimeout, "AXUIElementSetMessagingTimeout")
	bind(l, &ax.pid, "AXUIElementGetPid")
	bind(l, &ax.attribute, "AXUIElementCopyAttributeValue")
	bind(l, &ax.set, "AXUIElementSetAttributeValue")
	bind(l, &ax.perform, "AXUIElementPerformAction")
	bind(l, &ax.pair, "AXValueCreate")
	if l.find("_AXUIElementGetWindow") != 0 {
		bind(l, &ax.windowNumber, "_AXUIElementGetWindow")
	}
	return l.err
}

// axStatus is AXError.
type axStatus int32

// explain completes "the window cannot be ...".
func (s axStatus) explain(done string) error {
	const noAnswer, disabled = -25204, -25211
	switch s {
	case 0:
		return nil
	case disabled:
		return errControl
	case noAnswer:
		return fmt.Errorf("the window cannot be %s, as its program does not answer; wait for it and try again", done)
	}
	return fmt.Errorf("the window cannot be %s (accessibility error %d); leave full screen or answer its dialog, or use the pointer", done, s)
}

// systemElement also limits how long a hung program holds up any call. The caller releases it.
func systemElement() ref {
	system := ax.system()
	ax.setTimeout(system, float32(answerTime.Seconds()))
	return system
}

// attribute returns 0 if there is none. The caller releases it.
func (r ref) attribute(name string) (value ref) {
	key := newString(name)
	defer key.release()
	if r == 0 || ax.attribute(r, key, &value) != 0 {
		return 0
	}
	return value
}

func (r ref) set(name string, value ref) axStatus {
	key := newString(name)
	defer key.release()
	return ax.set(r, key, value)
}

func (r ref) setPair(name string, kind uint32, a, b int) axStatus {
	value := ax.pair(kind, &[2]float64{float64(a), float64(b)})
	defer value.release()
	return r.set(name, value)
}

func (r ref) perform(action string) axStatus {
	name := newString(action)
	defer name.release()
	return ax.perform(r, name)
}

func (r ref) windowNumber() (number uint32) {
	if r == 0 || ax.windowNumber == nil || ax.windowNumber(r, &number) != 0 {
		return 0
	}
	return number
}
