package main

import (
	"slices"
	"testing"
)

func TestTreeLeadsToAnElement(t *testing.T) {
	snapshot := newTree(`- main [ref=e1]:
  - row [ref=e2]:
    - text: Ann
    - button "Edit" [ref=e3]
  - row [ref=e4]:
    - text: Ben
    - button "Edit" [active] [ref=e5]
  - link "Help" [ref=e6]`)
	for want, landmarks := range map[string][]string{"e3": {"Edit"}, "e5": {"Ben", "Edit"}, "e4": {"Ben"}, "": {"Help", "Edit"}} {
		if got, _ := snapshot.find(landmarks); got.ref != want {
			t.Errorf("%q leads to %q, want %q", landmarks, got.ref, want)
		}
	}
	part := snapshot.partNamedIn("[ref=e1] [ref=e4]", []string{"Ben", "Edit"})
	if want := (tree{"- row [ref=e4]:", "  - text: Ben", `  - button "Edit" [active] [ref=e5]`}); !slices.Equal(part, want) {
		t.Errorf("the part is %q, want %q", part, want)
	}
}
