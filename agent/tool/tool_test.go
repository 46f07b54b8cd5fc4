package tool

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type writeArgs struct {
	Path    string `json:"path" desc:"File to write"`
	Content string `json:"content" alias:"source"`
}

type mixedArgs struct {
	Limit int      `json:"limit,omitempty"`
	Ratio float64  `json:"ratio,omitempty"`
	Force *bool    `json:"force,omitempty"`
	Mode  string   `json:"mode,omitempty" enum:"dry_run,real"`
	Tags  []string `json:"tags,omitempty"`
	Edits []struct {
		Old string `json:"old_string"`
	} `json:"edits,omitempty"`
	Args json.RawMessage `json:"args,omitempty"`
}

func echo[A any](name, doc string) Tool {
	return New(Spec{Name: name, Doc: doc}, func(_ context.Context, _ *Env, args A) (Result, error) { return Result{Data: args}, nil })
}

var write, mixed = echo[writeArgs]("file_write", "Write a file."), echo[mixedArgs]("mixed", "")

func TestDescriptions(t *testing.T) {
	for got, want := range map[string]string{
		string(write.Declaration().Parameters): `{"type":"object","properties":{"path":{"type":"string","description":"File to write"},"content":{"type":"string"}},"required":["path","content"]}`,
		string(mixed.Declaration().Parameters): `{"type":"object","properties":{"limit":{"type":"integer"},"ratio":{"type":"number"},"force":{"type":"boolean"},` +
			`"mode":{"type":"string","enum":["dry_run","real"]},"tags":{"type":"array","items":{"type":"string"}},` +
			`"edits":{"type":"array","items":{"type":"object","properties":{"old_string":{"type":"string"}},"required":["old_string"]}},"args":{"type":"object"}}}`,
		write.Signature(): "file_write(path, content)",
		mixed.Signature(): "mixed(limit?, ratio?, force?, mode?, tags?, edits?, args?)",
		write.Example():   `{"name":"file_write","arguments":{"path":"<path>","content":"<content>"}}`,
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestPrepareRepairs(t *testing.T) {
	const ab = `{"path":"a","content":"b"}`
	for _, c := range []struct {
		tool       *Tool
		args, want string
	}{
		{&write, `{ "content": "b", "path": "a" }`, ab},
		{&write, `{'path': 'a', content: "b",}`, ab},
		{&write, "```json\n" + ab + "\n```", ab},
		{&write, `"{\"path\":\"a\",\"content\":\"b\"}"`, ab},
		{&write, `{"arguments":` + ab + `}`, ab},
		{&write, `{"name":"file_write","arguments":"{'path':'a','content':'b'}"}`, ab},
		{&write, `[` + ab + `]`, ab},
		{&write, ab + "}", ab},
		{&write, "{\"path\":\"a\" // where\n\"content\":\"b\"}", ab},
		{&write, `{"filePath":"a","source":"b","explanation":"why","mode":null}`, ab},
		{&write, `{"Path":"a","contnet":"b"}`, ab},
		{&write, `{"path":1.50,"content":""}`, `{"path":"1.50","content":""}`},
		{&write, "{\"path\":\"a\",\"content\":\"x\n\t<y>\"}", `{"path":"a","content":"x\n\t<y>"}`},
		{&write, `{"path":"C:\new\users","content":"\bx\d\n"}`, `{"path":"C:\\new\\users","content":"\\bx\\d\n"}`},
		{&write, `{path="a", content="""say "hi" \ud83d\ude00"""}`, `{"path":"a","content":"say \"hi\" 😀"}`},
		{&mixed, " ", `{}`},
		{&mixed, `{"limit":"10","ratio":"0.5","force":"True","mode":"Dry-Run"}`, `{"limit":10,"ratio":0.5,"force":true,"mode":"dry_run"}`},
		{&mixed, `{"limit":2.0,"ratio":"","force":False,"mode":None}`, `{"limit":2,"force":false}`},
		{&mixed, `{"tags":"['a', 2]","edits":{"oldText":"x"}}`, `{"tags":["a","2"],"edits":[{"old_string":"x"}]}`},
		{&mixed, `{"tags":"a","arguments":"{z: 1, a: None}"}`, `{"tags":["a"],"args":{"z":1,"a":null}}`},
	} {
		if call, err := c.tool.Prepare(nil, c.args); err != nil {
			t.Errorf("%s: %v", c.args, err)
		} else if string(call.Args) != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.args, call.Args, c.want)
		}
	}
}

func TestPrepareRefusesAndShowsTheRightCall(t *testing.T) {
	for _, c := range []struct {
		tool       *Tool
		args, want string
	}{
		{&write, ``, `missing "path" and "content"`},
		{&write, `{"path":"a","content":null}`, `missing "content"`},
		{&write, `{"path":"a","content":"b","append":true}`, `no argument "append"`},
		{&write, `{"path":"a","file":"b","content":""}`, `"path" is given twice`},
		{&write, `{"path":"a","content":...}`, `not valid JSON`},
		{&write, `{"path":"a","content":"say("hi")"}`, `not valid JSON`},
		{&write, `{"path":"a","content":"x"} y"}`, `not valid JSON`},
		{&write, `{"path":["a"],"content":""}`, `"path" must be a string, not a list`},
		{&write, `{"name":"file_delete","arguments":{"path":"a","content":""}}`, `no argument "name"`},
		{&mixed, `{"limit":1.5}`, `whole number`},
		{&mixed, `{"force":"maybe"}`, `true or false`},
		{&mixed, `{"mode":"fast"}`, `one of dry_run, real`},
		{&mixed, `{"edits":[{}]}`, `missing "edits[0].old_string"`},
		{&mixed, `42`, `one JSON object`},
		{&mixed, strings.Repeat("[", 1000), `too deeply`},
	} {
		_, err := c.tool.Prepare(nil, c.args)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.tool.Example()) {
			t.Errorf("%.60s: got %v, want %s", c.args, err, c.want)
		}
	}
}

func TestF02JoinedOrBrokenArgumentsNeverRun(t *testing.T) {
	for _, args := range []string{`{"limit":1}{"limit":2}`, `[{"limit":1},{"limit":2}]`, `limit 1`, "```"} {
		if call, err := mixed.Prepare(nil, args); err == nil {
			t.Errorf("%s runs as %s", args, call.Args)
		}
	}
}

func TestF03CutArgumentsAreNeverCompleted(t *testing.T) {
	const whole = `{"path": "report.py", "content": "print(\"}\")\n", "n": [1, true]}`
	for end := 1; end < len(whole); end++ {
		if _, err := write.Prepare(nil, whole[:end]); !errors.Is(err, ErrCutShort) {
			t.Errorf("%s: %v", whole[:end], err)
		}
	}
}

func TestValidArgumentsArriveUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := writeArgs{rapid.String().Draw(t, "path"), rapid.String().Draw(t, "content")}
		args, _ := json.Marshal(want)
		call, err := write.Prepare(nil, string(args))
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := call.Run(context.Background()); got.Data != want {
			t.Fatalf("got %q", got.Data)
		}
	})
}

func FuzzPrepare(f *testing.F) {
	f.Add(`{'limit': "1", tags: ['\u00e9\d', r"x"], "edits": "{old: '''a'''}", /* */ args: {a: (1,)}}`)
	f.Fuzz(func(t *testing.T, args string) {
		call, err := mixed.Prepare(nil, args)
		if err != nil {
			return
		}
		if again, err := mixed.Prepare(nil, string(call.Args)); err != nil || string(again.Args) != string(call.Args) {
			t.Fatalf("%s is not stable: %v", call.Args, err)
		}
	})
}

func BenchmarkPrepare(b *testing.B) {
	for b.Loop() {
		if _, err := write.Prepare(nil, `{"path":"src/main.go","content":"package main\n"}`); err != nil {
			b.Fatal(err)
		}
	}
}
