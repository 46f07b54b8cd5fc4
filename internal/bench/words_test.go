package main

import "testing"

func TestWordErrors(t *testing.T) {
	for _, test := range []struct {
		said, heard, language string
		want                  wordErrors
	}{
		{"mister hale did not pay one thousand twenty one pounds", "“Mr. Hale didn’t pay 1,021 pounds!”", "en", wordErrors{0, 10}},
		{"a b c d", "x a c e", "en", wordErrors{3, 4}},
		{"a b", "", "en", wordErrors{2, 2}},
		{"L'été a 10 000 jours", "l’été à 10.000 jours.", "fr", wordErrors{1, 5}},
	} {
		var got wordErrors
		if got.add(test.said, test.heard, test.language); got != test.want {
			t.Errorf("%q heard as %q: %+v, want %+v", test.said, test.heard, got, test.want)
		}
	}
}
