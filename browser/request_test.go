package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/page"
)

func projectWith(t *testing.T, files map[string]string) *tool.Env {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	env := &tool.Env{Project: root, Dir: root}
	writeFiles(t, root, files)
	return env
}

func writeFiles(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
}

func TestEachCallDeclaresWhatItTouches(t *testing.T) {
	env, browse := projectWith(t, map[string]string{"site/a b.html": "", "x.txt": "", "y.txt": "", "downloads/page.pdf": ""}), new(Service).tool()
	in := func(names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(env.Project, name))
		}
		return paths
	}
	opens := func(host, address string) tool.Access { return tool.Access{Host: host, URL: address} }
	for args, want := range map[string]tool.Access{
		`{"action":"navigate","url":"Example.com/a?b"}`:               opens("example.com", "https://example.com/a?b"),
		`{"action":"go_to","target":"localhost:3000"}`:                opens("localhost:3000", "http://localhost:3000"),
		`{"url":"<http://good.example@other.example/>"}`:              opens("other.example", "http://good.example@other.example/"),
		`{"url":"https:bücher.example"}`:                              opens("xn--bcher-kva.example", "https://xn--bcher-kva.example"),
		`{"action":"tabs","text":"new","url":"[::1]:81"}`:             opens("[::1]:81", "http://[::1]:81"),
		`{"url":"http://[::ffff:7f00:1]:03000"}`:                      opens("127.0.0.1:3000", "http://127.0.0.1:3000"),
		`{"action":"read","url":"example.com"}`:                       opens("example.com", "https://example.com"),
		`{"url":"site/a b.html"}`:                                     {Reads: in("site/a b.html")},
		`{"url":"FILE://` + fileURL(env.Project).Path + `/x.txt#y"}`:  {Reads: in("x.txt")},
		`{"url":"file://site/../x.txt"}`:                              {Reads: in("x.txt")},
		fmt.Sprintf(`{"url":%q}`, fileURL(in("site/a b.html")[0])):    {Reads: in("site/a b.html")},
		`{"action":"snapshot"}`:                                       {},
		`{"action":"evaluate","script":"1"}`:                          {},
		`{"action":"browser_click","ref":"e3"}`:                       {Acts: true},
		`{"action":"pressKey","key":"Enter"}`:                         {Acts: true},
		`{"action":"upload","text":"x.txt, y.txt"}`:                   {Acts: true, Reads: in("x.txt", "y.txt")},
		`{"action":"upload","target":"x.txt"}`:                        {Acts: true, Reads: in("x.txt")},
		`{"action":"upload","target":"x.txt, y.txt","text":"Attach"}`: {Acts: true, Reads: in("x.txt", "y.txt")},
		`{"action":"fill","target":"Name","value":""}`:                {Acts: true},
		`{"action":"download","target":"Report"}`:                     {Acts: true, Writes: in("downloads")},
		`{"action":"download","target":"Report","path":"site/r.csv"}`: {Acts: true, Writes: in("site/r.csv")},
		`{"action":"pdf"}`:                                            {Writes: in("downloads/page-2.pdf")},
		`{"action":"screenshot","path":"site","full_page":true}`:      {Writes: in("site/screenshot.png")},
	} {
		if call, err := browse.Prepare(env, args); err != nil {
			t.Errorf("%s: %v", args, err)
		} else if !reflect.DeepEqual(call.Access, want) {
			t.Errorf("%s declares %+v, want %+v", args, call.Access, want)
		}
	}
	for args, want := range map[string]string{
		`{"url":"chrome://settings"}`:                   "not opened",
		`{"url":"devtools://devtools/x"}`:               "not opened",
		`{"url":"blob:http://a.example/1"}`:             "not opened",
		`{"url":"http://0x7f.1/"}`:                      "four numbers",
		`{"url":"about:version"}`:                       "not opened",
		`{"url":"data:text/html,<b>"}`:                  "not opened",
		`{"url":" JavaScript:alert(1)"}`:                "evaluate",
		`{"url":"java\nscript:alert(1)"}`:               "no address",
		`{"url":"view-source:file:///x"}`:               "dom",
		`{"url":"http://a.example\\@b.example/"}`:       "no address",
		`{"action":"navigate","text":"red shoes"}`:      "web_search",
		`{"action":"navigate"}`:                         "give the url",
		`{"action":"clik"}`:                             `did you mean "click"`,
		`{"ref":"e3"}`:                                  `{"action":"click",`,
		`{"ref":"e3","text":"Ann"}`:                     `{"action":"type",`,
		`{"action":"type","target":"Name"}`:             "give what to type",
		`{"action":"fill","target":"Name","text":null}`: "give what to type",
		`{"action":"upload","target":"Attach"}`:         "give the file",
		`{"action":"upload"}`:                           "give the file",
	} {
		_, err := browse.Prepare(env, args)
		fails(t, err, want)
	}
}

func TestMisplacedArgumentsAreMoved(t *testing.T) {
	for _, c := range []struct{ given, want request }{
		{request{Action: "click", Text: "Save"}, request{do: click, Target: "Save"}},
		{request{Action: "key", Target: "Enter"}, request{do: press, Text: "Enter"}},
		{request{Action: "scroll", Target: "bottom"}, request{do: scroll, Text: "bottom"}},
		{request{Action: "scroll_up"}, request{do: scroll, Text: "up "}},
		{request{Action: "tabs", Text: "close", Target: "2"}, request{do: closeTab, Target: "2"}},
		{request{Action: "tabs", Target: "New arrivals"}, request{do: listTabs, Target: "New arrivals"}},
		{request{Action: "close", Target: "2"}, request{do: closeTab, Target: "2"}},
	} {
		must(t, c.given.interpret())
		if c.want.Action = c.given.Action; !reflect.DeepEqual(c.given, c.want) {
			t.Errorf("got %+v, want %+v", c.given, c.want)
		}
	}
	for want, r := range map[page.Until]request{
		{Time: 2 * time.Second}:               {Text: "2 seconds"},
		{Time: 1500 * time.Millisecond}:       {Text: "1500"},
		{Text: "Done", Time: 5 * time.Second}: {Text: "Done", Seconds: 5000},
		{Target: "Spinner", Gone: true}:       {Target: "Spinner", Text: "gone"},
	} {
		if got := r.until(); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
