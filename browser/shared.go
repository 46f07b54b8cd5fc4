package browser

import "github.com/oa/oa/browser/chrome"

// A SharedWindow returns the tabs of the window that the owner has open for a checkout, and the identity that
// it is signed in as, or nil. They take the place of a conversation's own when the owner asks in person.
// The window stays its owner's: it is watched, never closed, and its traffic is not guarded.
type SharedWindow func(root string) (tabs *chrome.Context, identity string)
