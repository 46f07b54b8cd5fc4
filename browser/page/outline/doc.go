// Package outline turns Chrome's capture of a page into what a model reads and names: a compact outline with
// references, the difference between two outlines, and the element that a phrase means.
//
// It runs no script in the page, so no page can mislead it, and closed shadow trees are as open to it as the rest.
// Text that a person could not see is left out, and so is what a password field holds.
package outline
