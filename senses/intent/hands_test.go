package intent_test

import (
	"testing"

	"github.com/oa/oa/senses/intent"
)

func TestOrdersToClickAndPress(t *testing.T) {
	hand := func(command string) intent.Order { return intent.Order{Kind: intent.Hand, Text: command} }
	for said, want := range map[string]intent.Order{
		"Click the Save button.":            hand("/click the Save button"),
		"Okay, click on Cancel, please.":    hand("/click Cancel"),
		"Double-click report.":              hand("/click --double report"),
		"Right click the second row":        hand("/click --right the second row"),
		"Press Control S.":                  hand("/press Control S"),
		"Dictate, Dear Sir.":                {Kind: intent.Dictate, Text: "Dear Sir."},
		"Start dictation.":                  {Kind: intent.Dictate},
		"Click handlers are slow.":          {Kind: intent.Words, Text: "Click handlers are slow."},
		"Click Save and then close it.":     {Kind: intent.Words, Text: "Click Save and then close it."},
		"Clicked Delete, nothing happened.": {Kind: intent.Words, Text: "Clicked Delete, nothing happened."},
		"Press on with the refactor.":       {Kind: intent.Words, Text: "Press on with the refactor."},
		"Click on.":                         {Kind: intent.Words, Text: "Click on."},
	} {
		if got := intent.Parse(said, nil); got != want {
			t.Errorf("%q gives %+v", said, got)
		}
	}
}

func TestDictationTakesNearlyAllAsText(t *testing.T) {
	for said, want := range map[string]intent.Order{
		"Send it.":                      {Kind: intent.Words, Text: "Send it."},
		"Click here to read the terms.": {Kind: intent.Words, Text: "Click here to read the terms."},
		"Press release.":                {Kind: intent.Words, Text: "Press release."},
		"New line.":                     {Kind: intent.Words, Text: "\n"},
		"Press enter.":                  {Kind: intent.Hand, Text: "/press enter"},
		"Scratch that.":                 {Kind: intent.Scratch},
		"Stop dictation.":               {Kind: intent.EndDictation},
	} {
		if got := intent.Dictated(said); got != want {
			t.Errorf("%q gives %+v", said, got)
		}
	}
}
