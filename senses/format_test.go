package senses

import (
	"strings"
	"testing"
)

func TestFormats(t *testing.T) {
	s := Segment{Start: 3599.9996, End: 36061.25, Text: "a --> <b> & c"}
	for format, want := range map[Format]string{
		Text:  "a --> <b> & c\n",
		Timed: "[59:59] a --> <b> & c\n",
		SRT:   "2\n01:00:00,000 --> 10:01:01,250\na -> <b> & c\n\n",
		VTT:   "WEBVTT\n\n01:00:00.000 --> 10:01:01.250\na --&gt; &lt;b&gt; &amp; c\n\n",
	} {
		if got := format.Heading() + format.Entry(2, s); got != want {
			t.Errorf("%s gives %q, want %q", format, got, want)
		}
	}
}

func TestSavedNamesAreSafeAndDistinct(t *testing.T) {
	if savedName("a.wav", "/one/a.wav") == savedName("a.wav", "/two/a.wav") {
		t.Error("two recordings share a transcript")
	}
	for _, base := range []string{"..", "/", ".gitignore", `a\b:c.wav`, strings.Repeat("語", 300)} {
		if name := savedName(base, base); len(name) > 255 || strings.ContainsAny(name, `/\:`) || strings.IndexAny(name, ".-") == 0 {
			t.Errorf("%q is saved as %q", base, name)
		}
	}
}
