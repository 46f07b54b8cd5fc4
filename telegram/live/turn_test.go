package live_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/live"
	"github.com/oa/oa/telegram/markup"
)

func wrote(text string) desk.Event { return desk.Event{Step: desk.Wrote, Text: text} }
func noted(text string) desk.Event { return desk.Event{Step: desk.Noted, Text: text} }

func called(id, name, first string) desk.Event {
	value, _ := json.Marshal(first)
	return desk.Event{Step: desk.Called, ID: id, Name: name, Args: []byte(`{"first":` + string(value) + `}`)}
}

func returned(id string) desk.Event { return desk.Event{Step: desk.Returned, ID: id, Text: "output"} }

func broke(id, output string) desk.Event {
	return desk.Event{Step: desk.Returned, ID: id, Text: output, Failed: true}
}

func turnOf(events ...desk.Event) *live.Turn {
	var t live.Turn
	for _, e := range events {
		t.Add(e)
	}
	return &t
}

func done(answers ...string) desk.Fate { return desk.Fate{State: desk.Complete, Answers: answers} }

func html(markdown string) (all string) {
	for _, part := range markup.Render(markdown) {
		all += part.HTML
	}
	return all
}

func wantHTML(t *testing.T, markdown, want string) {
	t.Helper()
	if got := html(markdown); got != want {
		t.Errorf("the chat shows\n%s\nwant\n%s\nfrom\n%s", got, want, markdown)
	}
}

func TestTheTextGrowsWithCallsAndTheReply(t *testing.T) {
	turn := turnOf(desk.Event{Step: desk.Began}, desk.Event{Step: desk.Told, Text: "fix it"})
	wantHTML(t, turn.Text(), "")
	turn.Add(wrote("Let me "))
	turn.Add(wrote("look."))
	wantHTML(t, turn.Text(), "Let me look.")
	turn.Add(called("1", "file_read", "main.go"))
	wantHTML(t, turn.Text(), "💬 Let me look.\n⏳ file_read <code>main.go</code>")
	turn.Add(returned("1"))
	turn.Add(wrote("It is **fine**."))
	wantHTML(t, turn.Text(), "💬 Let me look.\n✓ file_read <code>main.go</code>\n\nIt is <b>fine</b>.")
	turn.Add(noted("No file was changed."))
	const final = "✓ file_read <code>main.go</code>\n\nIt is <b>fine</b>.\n\nℹ️ No file was changed."
	wantHTML(t, turn.Final(done("It is **fine**.")), final)
	turn.Add(desk.Event{Step: desk.Ended, State: desk.Complete, Text: "It is **fine**."})
	wantHTML(t, turn.Text(), final)
}

func TestATurnWithNoCallEndsAsItsAnswer(t *testing.T) {
	for name, events := range map[string][]desk.Event{
		"streamed": {noted("Loading the model."), wrote("# Hi\n\nthere"), noted("Summarising older steps.")},
		"unheard":  nil,
		"summary":  {wrote("Sure."), called("1", "task_complete", "# Hi"), {Step: desk.Returned, ID: "1", Name: "task_complete"}, wrote("# Hi\n\nthere")},
	} {
		if got := turnOf(events...).Final(done("# Hi\n\nthere")); got != "# Hi\n\nthere" {
			t.Errorf("%s: final text = %q", name, got)
		}
	}
}

func TestACallShowsItsState(t *testing.T) {
	asked := called("question", "shell", "make")
	asked.Step = desk.Asked
	settled := desk.Event{Step: desk.Settled, ID: "question"}
	for want, events := range map[string][]desk.Event{
		"❓ shell <code>make</code> · needs approval":                      {asked, asked},
		"⏳ shell <code>make</code>":                                       {asked, settled},
		"✓ shell <code>make</code>":                                       {asked, settled, returned("1")},
		"✗ shell <code>make</code> · exit 2":                              {broke("1", "Refused, and not run: the user said no\n[exit status 2]")},
		"✗ shell <code>make</code> · timed out after 2m":                  {broke("1", "[timed out after 2m and was stopped]\n")},
		"✗ shell <code>make</code> · no &lt;such&gt; *f*":                 {broke("1", "no <such> *f*\nmore")},
		"⊘ shell <code>make</code> · not run, as your message came first": {asked, settled, broke("1", "Refused, and not run: the user said no for now, by")},
		"⊘ shell <code>make</code> · you said no":                         {asked, settled, broke("1", "Refused, and not run: the user said no. Do not.")},
		"⊘ shell <code>make</code> · not approved":                        {asked, settled, broke("1", "Refused, and not run: no answer.")},
		"⊘ shell <code>make</code> · it is blocked.":                      {broke("1", "Refused, and not run: it is blocked.")},
	} {
		wantHTML(t, turnOf(append([]desk.Event{called("1", "shell", "make")}, events...)...).Text(), want)
	}
}

func TestCallsThatShareAnIDFinishInOrder(t *testing.T) {
	turn := turnOf(called("0", "a", ""), returned("0"), called("0", "b", ""), broke("0", "bad"),
		desk.Event{Step: desk.Called, ID: "0", Name: "use_tool", Args: []byte(`{"name":"ocr","args":{"image":"a.png"}}`)})
	wantHTML(t, turn.Text(), "✓ a\n✗ b · bad\n⏳ ocr <code>a.png</code>")
}

func TestARetryVoidsTheReply(t *testing.T) {
	turn := turnOf(called("1", "shell", "ls"), returned("1"), wrote("I changed it"), desk.Event{Step: desk.Retried, Text: "The server broke off."})
	const calls = "✓ shell <code>ls</code>\n\n"
	wantHTML(t, turn.Text(), calls+"↻ The server broke off.")
	turn.Add(wrote("Nothing changed."))
	wantHTML(t, turn.Text(), calls+"Nothing changed.")
}

func TestAMessageDuringAnAnswerPartsItFromTheNext(t *testing.T) {
	told, spent := desk.Event{Step: desk.Told}, desk.Event{Step: desk.Spent}
	wantHTML(t, turnOf(told, wrote("Par"), told, wrote("is."), spent, wrote("Rome.")).Text(), "Paris.\n\nRome.")
	wantHTML(t, turnOf(told, told, wrote("Paris."), spent, wrote("Rome.")).Text(), "Paris.\n\nRome.")
	// An answer that the output limit cut goes on where it was.
	wantHTML(t, turnOf(told, wrote("Par"), spent, wrote("is.")).Text(), "Paris.")
}

func TestALongRunIsFolded(t *testing.T) {
	turn := turnOf(called("slow", "sub_agent", "survey"))
	for i := range 500 {
		id := fmt.Sprint(i)
		turn.Add(wrote(strings.Repeat("Thinking aloud. ", 100)))
		turn.Add(called(id, "file_write", strings.Repeat("long/", 5000)))
		if i%100 == 0 {
			turn.Add(broke(id, strings.Repeat("x", 5000)))
		} else {
			turn.Add(returned(id))
		}
		if n := len([]rune(html(turn.Text()))); n > 1500 {
			t.Fatalf("after %d calls the message has %d characters", i, n)
		}
	}
	if text := turn.Text(); !strings.Contains(html(text), "⏳ sub_agent") {
		t.Errorf("the call that still runs was folded away:\n%s", text)
	}
	turn.Add(returned("slow"))
	final := html(turn.Final(done("Done.")))
	if listed := strings.Count(final, "✓"); !strings.Contains(final, fmt.Sprintf("… %d earlier calls, 5 failed\n", 501-listed)) || listed > 5 {
		t.Errorf("the final text does not account for 501 calls:\n%s", final)
	}

	var round live.Turn
	for i := range 100 {
		round.Add(called(fmt.Sprint(i), "file_read", "a"))
	}
	if text := html(round.Text()); strings.Count(text, "⏳") != 8 || !strings.Contains(text, "and 92 more calls") {
		t.Errorf("a round of 100 calls shows as\n%s", text)
	}
}

func TestWhatToolsAndNoticesHoldIsNoMarkup(t *testing.T) {
	pieces := []string{"`", "``", "```", "*", "**", "_", "~~", "||", "[a](https://x.example)", "<b>", "</code>", "&lt;", "\n", "\n\n", "\r", "\u2028",
		"> ", "# ", "\\", " ", "a", "✓ shell", "\u202e", "\x1b[31m", "\x00", "\xff", "|", "!", "1. "}
	random := rand.New(rand.NewPCG(1, 2))
	nasty := func() (text string) {
		for range 1 + random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 500 {
		turn := turnOf(noted("n"+nasty()), wrote("w"+nasty()), called("1", nasty(), nasty()), broke("1", nasty()), wrote("End."))
		got := html(turn.Text())
		steps, whole := strings.CutSuffix(got, "\n\nEnd.")
		steps = strings.NewReplacer("<code>", "", "</code>", "").Replace(steps)
		if !whole || strings.Count(steps, "\n") != 2 || strings.ContainsAny(steps, "<\u202e\x1b\x00") {
			t.Fatalf("forged:\n%s\nfrom\n%s", got, turn.Text())
		}
	}
}

func TestATurnThatIsCutShortKeepsWhatWasShown(t *testing.T) {
	turn := turnOf(called("1", "shell", "sleep 9"))
	wantHTML(t, turn.Final(desk.Fate{State: desk.Stopped}), "■ shell <code>sleep 9</code> · no result\n\n⏹ <b>Stopped.</b>")
	turn = turnOf(wrote("So:\n```\nx := 1"))
	wantHTML(t, turn.Final(desk.Fate{State: desk.Stopped}), html("So:\n```\nx := 1\n```")+"\n\n⏹ <b>Stopped.</b>")
	wantHTML(t, turnOf(wrote("Half")).Final(desk.Fate{State: desk.Limit, Answers: []string{"Half"}}), "Half\n\n⏸ <b>Stopped at a limit.</b>")
}

func TestEndingNeedsOnlyTheFate(t *testing.T) {
	for _, c := range []struct {
		fate desk.Fate
		want string
	}{
		{done("*One*", "", "Two"), "<i>One</i>\n\nTwo"},
		{done("```\nopen", "Two"), html("```\nopen\n```") + "\n\nTwo"},
		{done(), ""},
		{desk.Fate{State: desk.Running}, ""},
		{desk.Fate{State: desk.Failed, Error: "the <server> said *no*; run `oa doctor` now"}, "⚠️ <b>That failed.</b> The &lt;server&gt; said *no*; run <code>oa doctor</code> now"},
		{desk.Fate{State: desk.Limit, Answers: []string{"Half"}, Error: "oa used 40 turns"}, "Half\n\n⏸ <b>Stopped at a limit.</b> oa used 40 turns"},
		{desk.Fate{State: desk.Interrupted}, "⚠️ <b>Interrupted.</b>"},
	} {
		before := slices.Clone(c.fate.Answers)
		if wantHTML(t, live.Ending(c.fate), c.want); !slices.Equal(before, c.fate.Answers) {
			t.Errorf("the fate was changed: %q", c.fate.Answers)
		}
	}
}
