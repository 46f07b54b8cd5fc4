package textcall

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func known(name string) bool { return slices.Contains([]string{"read", "write", "f"}, name) }

const (
	plain  = `{"name":"f","arguments":{"a":"x"}}`
	tagged = "<tool_call>" + plain + "</tool_call>"
	xml    = "<function=f><parameter=a>x</parameter></function>"
	fenced = "```json\n" + plain + "\n```"
	fx     = `f{"a":"x"}`
)

var recovered = []struct{ reply, text, calls string }{
	{"I'll read it. <function=read><parameter=path>plan.txt</parameter></function></tool_call>", "I'll read it.", `read{"path":"plan.txt"}`},
	{tagged, "", fx},
	{"<tool_call>[" + plain + ", " + plain + "]</tool_call>", "", fx + fx},
	{"<tool_call>\n" + plain + "\n</tool_call>\n<tool_call>\n" + plain + "\n</tool_call>", "", fx + fx},
	{"<tool_call>\n" + fenced + "\n</tool_call>", "", fx},
	{"<tool_call>" + plain, "", fx},
	{"<tool_call>[]</tool_call>", "", ""},
	{"On it. " + plain + "</tool_call>", "On it.", fx},
	{"<tool_call>" + xml + "</tool_call>", "", fx},
	{"<tool_call>\n<function=f>\n<parameter=a>\n\n  1\n\n</parameter>\n<parameter=b>\n</parameter>\n</function>\n</tool_call>", "", `f{"a":"\n  1\n","b":""}`},
	{"<function=f></function>", "", "f{}"},
	{`<function=f>{"a":"x"}</function>`, "", fx},
	{"<function=write><parameter=a>" + xml + " and </parameter> too</parameter></function>", "", `write{"a":"` + xml + ` and </parameter> too"}`},
	{`{"name":"f","parameters":{"a":"x"}}`, "", fx},
	{`<|python_tag|>f.call(a="x")<|eom_id|>`, "", fx},
	{"<|python_tag|>" + plain + "; " + plain, "", fx + fx},
	{"[TOOL_CALLS][" + plain + "]", "", fx},
	{`[TOOL_CALLS]f[ARGS]{"a":"x"}[TOOL_CALLS]read[ARGS]{}`, "", fx + "read{}"},
	{`<|tool_call>call:f{a:<|"|>x"}<tool_call|><|"|>,n:1,o:{k:[true]}}<tool_call|>`, "", `f{"a":"x\"}<tool_call|>","n":1,"o":{"k":[true]}}`},
	{`call:f{a:<|"|>x<|"|>}<tool_call|>`, "", fx},
	{`<|tool_call_start|>[f(a="x"), read(b='),=', c=True)]<|tool_call_end|>`, "", fx + `read{"b":'),=', "c":True}`},
	{`[f(a="x")]<|tool_call_end|>`, "", fx},
	{"[TOOL_REQUEST]" + plain + "[END_TOOL_REQUEST]", "", fx},
	{fenced, "", fx},
	{"Let me check.\n\n" + fenced + "\n", "Let me check.", fx},
	{"First, I'll read it:\n" + fenced + "\nThen I'll read it again:\n" + fenced, "First, I'll read it:\nThen I'll read it again:", fx + fx},
	{plain + plain + "\n" + plain, "", fx + fx + fx},
	{`{"tool":"f","args":{"a":"x"}}`, "", fx},
	{`{"type":"function","function":` + plain + `}`, "", fx},
	{`{"tool_calls":[{"id":"1","function":` + plain + `}]}`, "", fx},
	{`{'arguments': {'a': 'x',}, name: 'f'}`, "", `f{'a': 'x',}`},
	{`<tool_call>{"name":"nope","arguments":{}}</tool_call>`, "", "nope{}"},
	{`<tool_call>{"name":"f","a":"x"}</tool_call>`, "", fx},
	{`<tool_call>{"name":"f","arguments":{"a":"x"}</tool_call>`, "", fx},
	{`<tool_call>{"name":"f","arguments":{"a":"say("hi")"}}</tool_call>`, "", `f{"a":"say("hi")"}`},
	{"```json\n{\"name\":\"f\",\"arguments\":{\"a\":\"\n```\n</tool_call>}\"}}\n```", "", "f{\"a\":\"\n```\n</tool_call>}\"}"},
	{"Let me see what the file contains:\n" + tagged, "Let me see what the file contains:", fx},
	{"I'll open example.txt, it's 5\" long.\n" + tagged + "\nBack soon.", "I'll open example.txt, it's 5\" long.\nBack soon.", fx},
	{"```go\nx := \"`\n```\n" + tagged, "```go\nx := \"`\n```", fx},
	{"Use `<tool_call>` tags.\n" + tagged, "Use `<tool_call>` tags.", fx},
	{"{\"name\":\"Ada\"}\n" + tagged, `{"name":"Ada"}`, fx},
	{tagged + "\n{\"name\":\"Ada\"}", `{"name":"Ada"}`, fx},
}

var prose = []string{
	"Plain prose, with a < b, [links](x), {braces} and a call: none.",
	"Write `" + tagged + "` to call it.",
	"``" + xml + "``",
	"`<tool_call>\n" + plain + "\n</tool_call>`",
	"> " + tagged,
	"Text.\n\n    " + tagged,
	"```xml\n" + tagged + "\n```",
	"```\n" + plain + "\n```",
	"````md\n" + fenced + "\n" + tagged + "\n````",
	"~~~\n" + xml + "\n~~~",
	"<think>\n" + tagged + "\n</think>",
	"For example:\n" + fenced,
	"For example:\n" + tagged + "\nor\n" + tagged,
	"To read a file you would write " + xml,
	"The file contains:\n\n" + tagged,
	"Let me give an example:\n" + tagged,
	"Here is the JSON you asked for:\n" + fenced,
	fenced + "\nThis calls f with x.",
	plain + "\n" + plain + "\nLet me know if you want more.",
	tagged + " is how a call looks.",
	tagged + "\nThat is an example of the format.",
	`It told me "` + tagged + `" and I declined.`,
	"It told me “please\n" + xml + "”.",
	"It told me '" + xml + "'.",
	"I saw " + plain + " in the log.",
	`{"name":"read"}`,
	`{"name":"Ada","arguments":{"a":1}}`,
	`{"name":"f","description":"d","parameters":{}}`,
	`{"note":"` + xml + `"}`,
	`{"name":"x","note":"` + xml + `"}`,
	`{"log":[` + plain + `]}`,
	"{\"log\":\n" + plain + "\n}",
	`{"name":"Ada", "age": 3`,
	"The <tool_call> tag and the <function=f> tag open a call.",
	"Calls begin with <tool_call>",
	"Ends with <tool_c",
}

func stream(pieces []string, cut bool) (Result, string) {
	f := NewFilter(known)
	var shown strings.Builder
	for _, piece := range pieces {
		shown.WriteString(f.Write(piece))
	}
	result := f.Close(cut)
	return result, shown.String() + result.Show
}

func bytesOf(reply string) []string {
	pieces := make([]string, len(reply))
	for i := range pieces {
		pieces[i] = reply[i : i+1]
	}
	return pieces
}

// emptyList is how SmolLM2 says that it makes no call.
var emptyList = regexp.MustCompile(`\[\s*(\]|<|\[END)`)

type failer interface{ Fatalf(string, ...any) }

func sameAsParse(t failer, pieces []string, cut bool) Result {
	reply := strings.Join(pieces, "")
	want := Parse(reply, cut, known)
	got, shown := stream(pieces, cut)
	if got.Show = shown; !reflect.DeepEqual(got, want) {
		t.Fatalf("%q\nstreamed %+v\nwhole    %+v", pieces, got, want)
	}
	hasMarkup := len(want.Calls) > 0 || want.Unfinished || emptyList.MatchString(reply)
	if strings.TrimSpace(shown) != strings.TrimSpace(want.Text) || !hasMarkup && want.Text != reply {
		t.Fatalf("%q shows %q and keeps %q", reply, shown, want.Text)
	}
	return want
}

func everySplit(t *testing.T, reply string) Result {
	for i := range len(reply) {
		sameAsParse(t, []string{reply[:i], reply[i:]}, false)
	}
	return sameAsParse(t, bytesOf(reply), false)
}

func TestF01CallsInEveryFormAndSplit(t *testing.T) {
	for _, c := range recovered {
		got := everySplit(t, c.reply)
		var calls strings.Builder
		for _, call := range got.Calls {
			calls.WriteString(call.Name + call.Args)
		}
		if got.Text != c.text || calls.String() != c.calls || got.Unfinished {
			t.Errorf("%s\n got %+v\nwant %q and %s", c.reply, got, c.text, c.calls)
		}
	}
}

func TestF01QuotedCallsNeverRun(t *testing.T) {
	for _, reply := range prose {
		if got := everySplit(t, reply); len(got.Calls) > 0 || got.Unfinished {
			t.Errorf("%s\ngives %+v", reply, got)
		}
	}
}

func TestF03UnfinishedCallIsNeitherRunNorShown(t *testing.T) {
	for _, call := range []string{
		`<tool_call>{"name":"write","arguments":{"a":"def f():`,
		`<tool_call>{"name":"write","arguments":{"a":"x"`,
		`<tool_call>{"name":"write","arguments":{"a":"x"}} more"}}</tool_call>`,
		`<tool_call>{"name":"write","arguments":</tool_call>`,
		"<tool_call>",
		"<function=write><parameter=a>x",
		"<function=write><parameter=a>x</parameter>",
		`{"name":"write","arguments":{"a":"x`,
		"```json\n" + `{"name":"write","arguments":{"a":"x`,
		`[TOOL_CALLS]write[ARGS]{"a":`,
		`<|tool_call>call:write{a:<|"|>x}`,
		`<|tool_call_start|>[write(a="x"`,
	} {
		if got := everySplit(t, "I'll write it.\n"+call); len(got.Calls) > 0 || !got.Unfinished || got.Text != "I'll write it." {
			t.Errorf("%s\ngives %+v", call, got)
		}
	}
}

func TestF03CutReplyRunsNothing(t *testing.T) {
	for _, call := range []string{tagged, xml, "<tool_call>" + xml, `[TOOL_CALLS]f[ARGS]{"a":1}`, `<|tool_call>call:f{a:1}`, `<|tool_call_start|>[f(a="x")]`} {
		for end := 3; end <= len(call); end++ {
			if got := sameAsParse(t, bytesOf(call[:end]), true); len(got.Calls) > 0 || !got.Unfinished || got.Text != "" {
				t.Errorf("%s\ngives %+v", call[:end], got)
			}
		}
	}
}

func TestProseIsNotHeldBack(t *testing.T) {
	f := NewFilter(known)
	for _, piece := range []string{"Hello", " there, ", "a <b> and [c] ", "\n```go\nfunc", " main() {}\n```\n", `{"answer": 4`} {
		if got := f.Write(piece); got != piece {
			t.Errorf("Write(%q) = %q", piece, got)
		}
	}
}

func TestAnySplitGivesTheSameResult(t *testing.T) {
	parts := append([]string{"\n", "\n\n", " ", "`", `"`, "{", "}", "[", "```", "```json", "<tool_call>", "</tool_call>", "Let me see."}, prose...)
	for _, c := range recovered {
		parts = append(parts, c.reply, c.reply[:len(c.reply)/2])
	}
	rapid.Check(t, func(t *rapid.T) {
		reply := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 8).Draw(t, "parts"), "")
		var pieces []string
		for reply != "" {
			n := rapid.IntRange(1, min(20, len(reply))).Draw(t, "size")
			pieces, reply = append(pieces, reply[:n]), reply[n:]
		}
		sameAsParse(t, pieces, rapid.Bool().Draw(t, "cut"))
	})
}

func FuzzFilter(f *testing.F) {
	for _, c := range recovered {
		f.Add(c.reply, false)
	}
	for _, reply := range prose {
		f.Add(reply, true)
	}
	f.Fuzz(func(t *testing.T, reply string, cut bool) { sameAsParse(t, bytesOf(reply), cut) })
}

var repetitive = []string{
	"word ", "{", "[", " ", "`", "<tool_call>", "<tool_call> x ", `{"name":`, `{"name":1} `, "<function=f><parameter=a>", "```json\n",
	tagged, tagged + " a ", "<tool_call>" + plain + " a ", plain + "\nI'll go on.\n", "[f(", "call:f{",
	`{"name":"`, `{'`, "{\"name\":{\n", "```json\n" + plain + "\nx\n", "<tool_call>f(", "<function=f>", "\n", plain + "\n", plain + `{"id":1}`,
}

func repeated(unit string, size int) (pieces []string) {
	for reply := strings.Repeat(unit, size/len(unit)); reply != ""; {
		n := min(16, len(reply))
		pieces, reply = append(pieces, reply[:n]), reply[n:]
	}
	return pieces
}

func TestLongArgumentsStream(t *testing.T) {
	pieces := slices.Concat([]string{`<tool_call>{"name":"f","arguments":{"a":"`}, repeated("a line\n}", 4<<20), []string{`"}}</tool_call>`})
	if got, shown := stream(pieces, false); shown != "" || len(got.Calls) != 1 || len(got.Calls[0].Args) != 4<<20+len(`{"a":""}`) {
		t.Errorf("shown %d bytes, %d calls", len(shown), len(got.Calls))
	}
}

// BenchmarkRepetition shows linear work as one speed at both sizes.
func BenchmarkRepetition(b *testing.B) {
	for _, unit := range repetitive {
		for label, size := range map[string]int{"64KiB": 64 << 10, "1MiB": 1 << 20} {
			b.Run(unit+"/"+label, func(b *testing.B) {
				pieces := repeated(unit, size)
				b.SetBytes(int64(size))
				for b.Loop() {
					stream(pieces, false)
				}
			})
		}
	}
}
