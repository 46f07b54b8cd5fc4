package provider

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/models/chat"
)

// fragment turns "index|id|name|arguments" into a chunk, leaving out what is empty.
func fragment(spec string) string {
	parts := strings.SplitN(spec, "|", 4)
	labels, name := "", ""
	if parts[0] != "" {
		labels += `"index":` + parts[0] + ","
	}
	if parts[1] != "" {
		labels += `"id":` + quoted(parts[1]) + ","
	}
	if parts[2] != "" {
		name = `"name":` + quoted(parts[2]) + ","
	}
	return delta(`"tool_calls":[{` + labels + `"function":{` + name + `"arguments":` + quoted(parts[3]) + `}}]`)
}

func spell(calls []chat.Call) string {
	var words []string
	for i, call := range calls {
		if call.ID == "" || usesID(calls[:i], call.ID) {
			return fmt.Sprintf("bad ids in %v", calls)
		}
		words = append(words, call.Name+call.Args)
	}
	return strings.Join(words, " ")
}

func TestF02CallsSurviveAnyLabelling(t *testing.T) {
	const a, b, c = `{"p":"a"}`, `{"p":"b"}`, `{"p":"c"}`
	const two = "read" + a + " read" + b
	for name, tc := range map[string]struct {
		fragments []string
		want      string
	}{
		"one index":           {[]string{"0|x|read|" + a, "0|y|read|" + b, "0|z|read|" + c}, two + " read" + c},
		"one index, no ids":   {[]string{"0||read|" + a, "0||read|" + b}, two},
		"no labels":           {[]string{"||read|", `|||{"p":`, `|||"a"}`, "||list|", "|||" + b}, "read" + a + " list" + b},
		"interleaved":         {[]string{`0|x|read|{"p":`, `1|y|read|{"p":`, `0|||"a"}`, `1|||"b"}`}, two},
		"interleaved by id":   {[]string{`0|x|read|{"p":`, `0|y|read|{"p":`, `0|x||"a"}`, `0|y||"b"}`}, two},
		"late name":           {[]string{"0|x||" + a, "0||read|"}, "read" + a},
		"late second name":    {[]string{"0||read|" + a, "0|||" + b, "0||list|"}, "read" + a + " list" + b},
		"late id":             {[]string{`0||read|{"p":`, `0|x||"a"}`}, "read" + a},
		"late id alone":       {[]string{"0||read|" + a, "0|x||"}, "read" + a},
		"name in pieces":      {[]string{"0|x|file_|", "0||read|", "0|||" + a}, "file_read" + a},
		"name on each piece":  {[]string{`0|x|read|{"p":`, `0|x|read|` + a, `0|x|read|}`, "0|x|read|"}, `read{"p":` + a + "}"},
		"new id each piece":   {[]string{"0|x|read|", `0|y||{"p":`, `0|z||"a"}`}, "read" + a},
		"new index each":      {[]string{"0|x|read|", `0|||{"p":`, `1|||"a"}`}, "read" + a},
		"repeated id":         {[]string{"0|x|read|" + a, "1|x|read|" + b}, two},
		"all labels repeated": {[]string{"0|x|read|" + a, "0|x|read|" + b}, two},
		"call sent again":     {[]string{`0|x|read|{"p":`, `0|||"a"}`, "0|x|read|" + a}, "read" + a},
		"same call twice":     {[]string{"0|x|read|" + a, "1|y|read|" + a}, "read" + a + " read" + a},
		"back to back":        {[]string{"0|x|read|" + a + b + "\n" + c}, two + " read" + c},
		"split off the seam":  {[]string{`0|x|read|{"p":"a"`, `0|||}{"p"`, `0|||:"b"}`}, two},
		"braces in a string":  {[]string{`0|x|read|{"p":"}`, `0|||{}`, `0|||"}`}, `read{"p":"}{}"}`},
		"placeholder":         {[]string{"0|x|read|{}", `0|||{"p":`, `0|||"a"}`}, "read" + a},
		"named placeholder":   {[]string{"0|x|read|{}", "0|x|read|" + a}, "read" + a},
		"trailing filler":     {[]string{"0|x|read|" + a, "0|||{}"}, "read" + a},
		"no arguments":        {[]string{"0||list|", "0||read|" + a}, "list{} read" + a},
		"broken stays broken": {[]string{`0|x|read|{'p': "a" {x}`}, `read{'p': "a" {x}`},
		"broken, then whole":  {[]string{`0||read|{"p":"a"`, "0||read|" + b}, `read{"p":"a" read` + b},
		"broken, then pieces": {[]string{`0||read|{"p":"a"`, "0||read|", `0|||{"p":`, `0|||"b"}`}, `read{"p":"a" read` + b},
		"whole, then broken":  {[]string{"0|x|read|" + a + `{"p":`}, "read" + a + ` read{"p":`},
	} {
		t.Run(name, func(t *testing.T) {
			var events []string
			for _, spec := range tc.fragments {
				events = append(events, fragment(spec))
			}
			_, m := scripted(t, modelserver.Bare, modelserver.Events(append(events, ends("stop"), doneEvent)...))
			if reply, _ := mustStream(t, m, hello()); spell(reply.Calls) != tc.want || reply.Cut {
				t.Errorf("\n got %s, cut %t\nwant %s", spell(reply.Calls), reply.Cut, tc.want)
			}
		})
	}
}

func TestF02CallsSurviveAnyFragmenting(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		indexes, ids, echo := random.IntN(3), random.IntN(3), random.IntN(2) == 0
		d := newDraft(hello(), func(chat.Delta) {})
		var sent, want []string
		for i := range 1 + random.IntN(4) {
			labels := []string{fmt.Sprint(i), "0", ""}
			id, name := labels[ids], []string{"read", "list"}[random.IntN(2)]
			text := []byte(`{}{}":,\ a`)
			random.Shuffle(len(text), func(a, b int) { text[a], text[b] = text[b], text[a] })
			args := fmt.Sprintf(`{"n":%d,"o":{"p":%s}}`, i, quoted(string(text)))
			want = append(want, name+args)
			for args != "" {
				n := random.IntN(len(args) + 1)
				sent = append(sent, labels[indexes]+"|"+id+"|"+name+"|"+args[:n])
				if err := decodeOpenAI([]byte(fragment(sent[len(sent)-1])), d); err != nil {
					t.Fatal(err)
				}
				if args = args[n:]; !echo {
					id, name = "", ""
				}
			}
		}
		if reply, err := d.reply(); err != nil || spell(reply.Calls) != strings.Join(want, " ") {
			t.Fatalf("%s\ngot %s, %v", strings.Join(sent, "\n"), spell(reply.Calls), err)
		}
	}
}

func TestF02WholeCalls(t *testing.T) {
	const calls = `"tool_calls":[{"function":{"index":0,"name":"read","arguments":{"z":1,"a":2}}},{"function":{"index":0,"name":"read","arguments":"{\"z\":3}"}},{"id":7,"function":{"name":"list","arguments":null}}]`
	for api, step := range map[modelserver.API]modelserver.Step{
		modelserver.Both:   modelserver.Raw(`{"message":{` + calls + `},"done":true}`),
		modelserver.OpenAI: modelserver.Events(delta(calls), ends("tool_calls")),
		modelserver.Bare:   modelserver.Status(200, `{"choices":[{"message":{"content":null,`+calls+`}}]}`),
	} {
		_, m := scripted(t, api, step)
		if reply, _ := mustStream(t, m, hello()); spell(reply.Calls) != `read{"z":1,"a":2} read{"z":3} list{}` {
			t.Errorf("%q: %s", api, spell(reply.Calls))
		}
	}
}

func TestCallIDsAreUniqueInAConversation(t *testing.T) {
	m := connect(always(t, modelserver.Bare, modelserver.Events(fragment("0|call_0|list|"), ends("tool_calls"))).URL, Options{})
	req := hello()
	var ids []string
	for range 3 {
		reply, _ := mustStream(t, m, req)
		id := reply.Calls[0].ID
		if slices.Contains(ids, id) {
			t.Fatalf("id %s comes again", id)
		}
		ids = append(ids, id)
		req.Messages = append(req.Messages, &chat.Message{Role: chat.Assistant, Calls: reply.Calls}, &chat.Message{Role: chat.ToolRole, CallID: id})
	}
	if ids[0] != "call_0" {
		t.Errorf("the server's own id became %s", ids[0])
	}
}

func TestLostCallIsABadCall(t *testing.T) {
	for _, step := range []modelserver.Step{
		modelserver.Events(fragment(`0|x||{"p":1}`), ends("stop")),
		modelserver.Events(ends("tool_calls")),
	} {
		_, m := scripted(t, modelserver.Bare, step)
		_, err := m.Stream(t.Context(), hello(), nil)
		if _, ok := errors.AsType[*chat.BadCallError](err); !ok {
			t.Errorf("error = %v", err)
		}
	}
}

func TestF03CutReplyIsMarked(t *testing.T) {
	const half = `{"path":"report.py","content":"def ma`
	bothAPIs(t, func(t *testing.T, api modelserver.API) {
		_, m := scripted(t, api, modelserver.Cut(modelserver.Call("write", half)))
		if reply, _ := mustStream(t, m, hello()); !reply.Cut || spell(reply.Calls) != "write"+half {
			t.Errorf("reply = %+v", reply)
		}
	})
	for name, ending := range map[string][]string{
		"length, then stop": {ends("length"), ends("stop")},
		"another word":      {ends("MAX_TOKENS")},
		"no reason":         {doneEvent},
		"every token spent": {ends("tool_calls"), `{"usage":{"completion_tokens":50}}`},
	} {
		_, m := scripted(t, modelserver.Bare, modelserver.Events(append([]string{fragment("0|x|write|" + half)}, ending...)...))
		req := hello()
		req.MaxTokens = 50
		if reply, _ := mustStream(t, m, req); !reply.Cut {
			t.Errorf("%s: not cut", name)
		}
	}
}
