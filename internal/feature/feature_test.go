package feature

import (
	"errors"
	"testing"
)

func TestNeedsSetupNamesOneRepair(t *testing.T) {
	for cause, want := range map[string]string{
		"no model is installed":                          "no model is installed; run `oa setup model`",
		"a model is not installed; run `oa setup model`": "a model is not installed; run `oa setup model`",
		"big is not installed; run `oa models pull big`": "big is not installed; run `oa models pull big`",
	} {
		if got := (&NeedsSetup{Feature: "model", Cause: errors.New(cause)}).Error(); got != want {
			t.Errorf("%q gave %q", cause, got)
		}
	}
}
