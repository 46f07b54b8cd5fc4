package intent

import (
	"math/rand/v2"
	"strings"
	"testing"
)

var commands = []Command{
	{"status", ""}, {"stats", ""}, {"stop", ""}, {"pause", ""}, {"undo", "[rest]"}, {"help", "[COMMAND]"}, {"new", "[TASK]"},
	{"plan", "TASK | approve | cancel"}, {"edit", "[N [TEXT]]"}, {"tree", "[N]"}, {"model", "[NAME | auto] [--local]"},
	{"config", "[KEY [VALUE] | unset KEY] [--local]"}, {"approvals", "[auto | ask | readonly] [--local] | forget RULE"},
	{"memory", "[show TOPIC | add [TOPIC:] TEXT | forget TOPIC] [--owner | --project]"}, {"recall", "QUERY [--all] [--limit N]"},
	{"context", "[show | save [NOTE] | restore [N… | none]]"}, {"task-type", "[auto | code | document | analysis | plan] [--local]"},
	{"style", "[concise | balanced | verbose | pedagogical] [TRAIT=1..5 …] [--local]"},
	{"listen", "[confirm|auto|stop|toggle|tiny|base|small|medium|large|devices]"}, {"voice", "[on|off|NAME|list]"},
}

func TestOrders(t *testing.T) {
	for text, want := range map[string]Order{
		"Stop, stop!": {Kind: Stop}, "Okay, stop now, please.": {Kind: Stop}, "Wait, stop.": {Kind: Stop}, "No, stop!": {Kind: Stop},
		"Paws.": {Kind: Pause}, "Go on.": {Kind: Continue}, "Un-do that.": {Kind: Undo}, "Send it.": {Kind: Send},
		"Scratch that.": {Kind: Scratch}, "Go to sleep.": {Kind: Sleep}, "Wake-up!": {Kind: Wake}, "Say that again?": {Kind: Repeat},
		"Wait, wait.": {Kind: Hush}, "Stop talking.": {Kind: Hush}, "That's enough.": {Kind: Hush},
		"Stop listening.": {Kind: Slash, Text: "/listen stop"}, "Microphone off, please.": {Kind: Slash, Text: "/listen stop"},

		"Replace cat with dog.":                       {Replace, "cat", "dog"},
		`Replace "get user", with "getUser", please.`: {Replace, "get user", "getUser"},
		"Replace with with without.":                  {Replace, "with", "without"},
		"Replace cube with spell K-U-B-E.":            {Replace, "cube", "kube"},
		"Okay, switch to Open Agents.":                {Kind: Switch, Text: "Open Agents"},
		"Rename it to spell k u b e.":                 {Kind: Words, Text: "Rename it to kube"},
	} {
		if got := Parse(text, commands); got != want {
			t.Errorf("%q: %+v, want %+v", text, got, want)
		}
	}
}

func TestWordsAreNoOrder(t *testing.T) {
	for _, text := range []string{
		"", "...", "Okay.", "Please.", "Stop the server.", "Don't stop.", "No pause.", "Undo the rename in main.go", "Continue with the tests.",
		"Send an email.", "Spell check the readme.", "Spell it.", "Spell capital.", "How do you spell API?", "Wait for the build.", "Stop, continue.",
		"Replace the parser.", "Replace it with", "Switch to.", "Slash.", "/etc/hosts is broken.", "/main.go", "Add a slash status command.",
		"Thank you.", "Yes.", "No.", "Flash the firmware.",
	} {
		if got := Parse(text, commands); got != (Order{Kind: Words, Text: text}) {
			t.Errorf("%q: %+v", text, got)
		}
	}
}

func TestSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"Spell K-U-B-E.": "kube", "spell k. u. b. e.": "kube", "Spell KUBE": "kube", "Spell, kay you bee ee.": "kube",
		"Spell Kilo, Uniform, Bravo, Echo.": "kube", "Spell capital A, double P, underscore two.": "App_2", "Spell X-ray dash 12 dot G O": "x-12.go",
		"Spell double you, capital double L": "wLL", "Spell K8S.": "k8s", "Spell A_B": "a_b", "spell one two three": "123",
	} {
		if got := Parse(text, nil); got != (Order{Kind: Spell, Text: want}) {
			t.Errorf("%q: %+v, want %q", text, got, want)
		}
	}
}

func TestSlashCommands(t *testing.T) {
	for text, want := range map[string]string{
		"slash status": "/status", "/status": "/status", "Slash, Stats.": "/stats", "Slash-status?": "/status", "Forward slash paws.": "/pause",
		"Slash task type code.": "/task-type code", "/task-type Code": "/task-type code", "Slash model auto.": "/model auto",
		"Slash edit two.": "/edit 2", "Slash edit to.": "/edit 2", "Slash tree twenty-one.": "/tree 21",
		"Slash edit 2, use One tab.":                                     "/edit 2 use One tab",
		"slash style concise dash dash local":                            "/style concise --local",
		"Slash style, Concise, --local.":                                 "/style concise --local",
		"Slash style concise-local.":                                     "/style concise --local",
		"Slash style length two, depth for.":                             "/style length 2 depth 4",
		"/style length=2":                                                "/style length=2",
		"Slash approvals read only.":                                     "/approvals readonly",
		"Slash approval, read-only.":                                     "/approvals readonly",
		"Slash model qwen3:8b.":                                          "/model qwen3:8b",
		"Slash model auto-coder":                                         "/model auto-coder",
		"Slash config voice dot speed one hundred twenty.":               "/config voice.speed 120",
		"/config maxTurns 50":                                            "/config maxTurns 50",
		"Slash voice en_US-amy-low":                                      "/voice en_US-amy-low",
		"Slash voice of.":                                                "/voice off",
		"Slash listen bass.":                                             "/listen base",
		"Slash plan Approve.":                                            "/plan approve",
		"Slash plan Cancel two orders in Shop.js.":                       "/plan Cancel two orders in Shop.js",
		"Slash new, why is it slow?":                                     "/new why is it slow?",
		"Slash memory Add, I like one tab dash dash owner.":              "/memory add I like one tab --owner",
		"Slash context restore one two.":                                 "/context restore 1 2",
		"Slash recall catch-all routes":                                  "/recall catch-all routes",
		"Slash recall all the tabs, dash dash all dash dash limit five.": "/recall all the tabs --all --limit 5",
		"Slash frobnicate this.":                                         "/frobnicate this", "Slash step.": "/step",
	} {
		if got := Parse(text, commands); got != (Order{Kind: Slash, Text: want}) {
			t.Errorf("%q: %+v, want %q", text, got, want)
		}
	}
}

// These are what Whisper base wrote for a Piper voice.
func TestWhatTheRecogniserWrites(t *testing.T) {
	for text, want := range map[string]Order{
		"PORCE!": {Kind: Pause}, "sent": {Kind: Send}, "Scratch Fact": {Kind: Scratch},
		"Spell, Kilo, Uniform, Bravo Echo":    {Kind: Spell, Text: "kube"},
		"Slash Edit 2":                        {Kind: Slash, Text: "/edit 2"},
		"slash model author":                  {Kind: Slash, Text: "/model auto"},
		"Slash Style Consize Dash Dash Local": {Kind: Slash, Text: "/style concise --local"},
		// These stood for "stop" and "pause", but someone may well mean them.
		"Start!": {Kind: Words, Text: "Start!"}, "course": {Kind: Words, Text: "course"},
	} {
		if got := Parse(text, commands); got != want {
			t.Errorf("%q: %+v, want %+v", text, got, want)
		}
	}
}

func TestEveryPhraseCountsOnlyAsTheWholeUtterance(t *testing.T) {
	for _, order := range plainOrders {
		for phrase := range strings.SplitSeq(string(order.said), ", ") {
			for _, text := range []string{phrase, strings.ToUpper(phrase) + "!", "Okay, " + phrase + ", " + phrase + ", please."} {
				if got := Parse(text, commands).Kind; got != order.kind {
					t.Errorf("%q is %s, want %s", text, got, order.kind)
				}
			}
			for _, text := range []string{phrase + " the server", "never " + phrase, "don't " + phrase} {
				if got := Parse(text, commands).Kind; got != Words {
					t.Errorf("%q is %s", text, got)
				}
			}
		}
	}
}

// draw joins at least one of the pieces.
func draw(random *rand.Rand, pieces []string, most int) string {
	var text strings.Builder
	for range 1 + random.IntN(most) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestAnyUtteranceGivesAWellFormedOrder(t *testing.T) {
	starts := []string{"", "slash ", "/", "slash style ", "slash recall ", "slash edit ", "slash context ", "spell ", "replace ", "switch to "}
	pieces := []string{" ", " ", " ", "\t", ",", ".", "-", "'", "dash", "local", "all", "limit", "with", "spell", "two", "hundred", "K", "İ", "是", "\xff", "restore", "please"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text := starts[random.IntN(len(starts))] + draw(random, pieces, 9)
		got := Parse(text, commands)
		bad := got.Kind == Slash && (len(got.Text) < 2 || got.Text[0] != '/') ||
			got.Kind == Replace && (got.Text == "" || got.With == "") ||
			(got.Kind == Spell || got.Kind == Switch) && got.Text == "" ||
			got.Kind == Words && !strings.Contains(text, "spell") && got.Text != strings.TrimSpace(text)
		if bad {
			t.Fatalf("%q: %+v", text, got)
		}
	}
}
