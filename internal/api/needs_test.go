package api

import "testing"

func TestEachNeedIsMetOnce(t *testing.T) {
	var met Needs
	for i, c := range []struct {
		err  Error
		want bool
	}{
		{Error{Code: NeedsSetup, Subject: "voice transcribing"}, true},
		{Error{Code: NeedsSetup, Subject: "model"}, true},
		{Error{Code: NeedsSetup, Subject: "model"}, false},
		{Error{Code: Forbidden}, false},
	} {
		if got := met.Next(&c.err) != nil; got != c.want {
			t.Errorf("error %d is a new need: %t", i, got)
		}
	}
}
