package character

import (
	"regexp"
	"strings"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/feature"
)

func TestDefaultsCostNoTokens(t *testing.T) {
	if prompt := new(Character).Join(agent.Occasion{Caller: new(feature.Caller)}).Prompt; prompt != "" {
		t.Errorf("the default prompt is %q", prompt)
	}
}

// piece is at most six letters or one mark, which is less than a token of plain English holds.
var piece = regexp.MustCompile(`[A-Za-z]{1,6}|\S`)

func TestEveryStyleIsDistinctAndWithin80Tokens(t *testing.T) {
	seen := map[string]levels{}
	for n := range 5 * 5 * 5 * 5 * 5 {
		var l levels
		for i := range l {
			l[i], n = n%5+1, n/5
		}
		prompt := l.prompt()
		if tokens := max(len(piece.FindAllString(prompt, -1)), len(prompt)*2/7); tokens > 80 {
			t.Fatalf("%v takes up to %d tokens: %s", l, tokens, prompt)
		}
		if other, ok := seen[prompt]; ok {
			t.Fatalf("%v and %v both give %q", l, other, prompt)
		}
		seen[prompt] = l
	}
}

func TestParseStyle(t *testing.T) {
	for text, want := range map[string]styleChange{
		"Concise":                    {style: "concise"},
		"length 2 initiative=5":      {levels: levels{0: 2, 4: 5}},
		"formality=5 verbose":        {style: "verbose", levels: levels{3: 5}},
		"pedagogical examples = 1  ": {style: "pedagogical", levels: levels{2: 1}},
	} {
		if got, err := parseStyle(strings.Fields(text)); err != nil || got != want {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"consise": `did you mean "concise"`, "length": "from 1 to 5", "length=6": "from 1 to 5", "depth=0": "from 1 to 5",
		"depth deep": "from 1 to 5", "concise verbose": "one style",
	} {
		if _, err := parseStyle(strings.Fields(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
