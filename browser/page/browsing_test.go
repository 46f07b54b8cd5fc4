package page

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/oa/oa/browser/browsertest"
	"github.com/oa/oa/browser/chrome"
)

func TestHistory(t *testing.T) {
	r := newRig(t)
	r.serve("/hop", `<script>location.replace('FAR/two')</script>`)
	r.serve("/two", `<h1>Two</h1>`)
	r.open(`<h1>One</h1><a href=/hop>Onward</a><a href=/missing>Broken</a>`)
	r.fails(nil)(r.Back(t.Context(), r.call))
	r.has(r.click("Onward"), "# Two")
	r.has(r.ok(r.Back(t.Context(), r.call)), "# One")
	r.has(r.ok(r.Forward(t.Context(), r.call)), "# Two")
	r.has(r.ok(r.Reload(t.Context(), r.call)), "# Two")
	if r.URL() != r.far+"/two" {
		t.Errorf("URL = %s", r.URL())
	}
	r.ok(r.Back(t.Context(), r.call))
	r.has(r.click("Broken"), "HTTP 404")
	r.mux.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	r.has(r.fails(nil)(r.Navigate(t.Context(), r.call, r.base+"/drop")), "hung up")
	r.has(r.fails(nil)(r.Navigate(t.Context(), r.call, "nonsense")), "not an address")
	r.has(r.open("Fine"), "Fine")
}

func TestDialogs(t *testing.T) {
	r := newRig(t)
	r.serve("/frame", `<button onclick="this.textContent = 'Framed ' + confirm('Inside?')">Framed</button>`)
	r.has(r.open(`<script>alert('Hello')</script><button onclick="log.push(confirm('Really?'))">Delete</button><button onclick="log.push(prompt('Name?', 'Bo'))">Rename</button>
		<button onclick="onbeforeunload = e => e.preventDefault()">Guard</button><a href=/frame>Away</a><iframe src=FAR/frame></iframe>`), `alert says "Hello"`)
	r.has(r.click("Delete"), "Dismissed the alert", `asks "Really?"`)
	r.has(r.snapshot(), "Really?")
	r.has(r.fails(ErrDialog)(r.Click(t.Context(), r.call, "Rename", Left)), "Really?")
	r.click("Cancel")
	r.click("Delete")
	r.click("the OK button")
	r.click("Rename")
	r.fill("", "Ada")
	r.click("OK")
	r.click("Rename")
	r.ok(r.Answer(t.Context(), r.call, true, ""))
	r.did("false,true,Ada,Bo")
	r.click("Framed")
	r.has(r.ok(r.Press(t.Context(), r.call, "", "Enter")), "Framed true")
	r.click("Guard")
	r.has(r.click("Away"), "leave the page")
	r.has(r.click("Cancel"), unchanged)
	r.has(r.ok(r.CloseTab(t.Context(), r.call, "")), "leave the page")
	r.click("Cancel")
	r.has(r.open("Elsewhere"), "leave the page")
	r.has(r.click("Leave"), "Elsewhere")
	r.open(`<script>for (;;) alert('Again')</script>`)
	r.has(r.open("Free"), "Free")
}

func TestTabs(t *testing.T) {
	r := newRig(t)
	r.serve("/help", `<title>Help</title><h1>Help</h1>`)
	r.serve("/login", `<script>alert('First')</script><button onclick="opener.out.textContent = 'Signed in'; window.close()">Allow</button>`)
	first := r.open(`<title>Home</title><a href=FAR/help target=_blank>Help</a><button onclick="window.open('/login', '', 'width=400,height=300')">Log in</button><p id=out></p>`)
	r.has(r.click("Help"), "Tab 2 opened", "# Help")
	r.has(r.ok(r.Tabs(t.Context(), r.call)), "1: Home", "2: Help "+r.far+"/help (current)")
	r.has(r.fails(ErrStale)(r.Click(t.Context(), r.call, r.ref(first, "button"), Left)), "in tab 1")
	r.has(r.ok(r.SwitchTab(t.Context(), r.call, "home")), `"Log in"`)
	r.has(r.click("Log in"), "First")
	r.has(r.click("Allow"), "Tab 3 closed", "Signed in")
	r.has(r.ok(r.NewTab(t.Context(), r.call, r.base+"/help")), "tab 4", "# Help")
	r.fails(ErrAmbiguous)(r.SwitchTab(t.Context(), r.call, "Help"))
	r.has(r.ok(r.CloseTab(t.Context(), r.call, "2")), "Closed tab 2", "This is tab 4")
	r.ok(r.CloseTab(t.Context(), r.call, ""))
	r.ok(r.CloseTab(t.Context(), r.call, ""))
	r.has(r.open("Again"), "Again")
}

func TestAPersonUsesTheTabsToo(t *testing.T) {
	c := browsertest.Context(t)
	theirs, err := c.NewTab(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r := rigWith(t, c, Options{Shared: true})
	r.serve("/theirs", `<button onclick="this.remove()">Theirs</button>`)
	r.open("Ours")
	if _, err := cdp.Call(t.Context(), theirs, cdppage.Navigate, cdppage.NavigateParams{URL: r.base + "/theirs"}); err != nil {
		t.Fatal(err)
	}
	if _, err := c.NewTab(t.Context()); err != nil {
		t.Fatal(err)
	}
	r.has(r.click("Theirs"), "Tab 2 has opened", "Clicked", "/theirs")
	chrome.Send(theirs, cdppage.Close, cdp.Empty{})
	<-theirs.Done()
	r.has(r.snapshot(), "Tab 1 was closed")
}

func TestHungPages(t *testing.T) {
	r := rigWith(t, browsertest.Context(t), Options{Hang: 2 * time.Second, Load: 3 * time.Second, Patience: 500 * time.Millisecond})
	r.mux.HandleFunc("/silent", func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	r.mux.HandleFunc("/endless", func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprint(w, `<!doctype html><button onclick="this.textContent = 'Worked'">Early</button>`, strings.Repeat(" ", 2000))
		w.(http.Flusher).Flush()
		<-request.Context().Done()
	})
	r.open(`<button onclick="for (;;);">Spin</button><button onclick="setInterval(() => { for (;;); })">Forever</button><a href=/silent>Silent</a>`)
	r.has(r.fails(ErrHung)(r.Click(t.Context(), r.call, "Spin", Left)), "script was stopped")
	r.has(r.fails(nil)(r.Click(t.Context(), r.call, "Silent", Left)), "did not answer")
	r.has(r.fails(nil)(r.Navigate(t.Context(), r.call, r.base+"/silent")), "did not answer")
	r.has(r.fails(ErrHung)(r.Click(t.Context(), r.call, "Forever", Left)), "blank tab")
	r.has(r.ok(r.Reload(t.Context(), r.call)), "Spin")
	r.has(r.ok(r.Navigate(t.Context(), r.call, r.base+"/endless")), "still loading", "Early")
	r.has(r.click("Early"), "Worked")
	r.serve("/spin", `<script>for (;;);</script>`)
	r.has(r.open(`<p>Usable</p><iframe src=FAR/spin></iframe>`), "Usable", "not loaded")
	r.has(r.click("Usable"), "Clicked")
	r.fails(ErrHung)(r.Navigate(t.Context(), r.call, r.base+"/spin"))
	r.has(r.open("Fine"), "Fine")
}

func TestCrashes(t *testing.T) {
	b := browsertest.Launch(t, browsertest.Options(t))
	r := rigWith(t, b.Default(), Options{})
	r.open("Before")
	chrome.Send(r.current.session, cdppage.Crash, cdp.Empty{})
	// The news comes as an error or as a note, by whether the call or the crash was first.
	result, err := r.Wait(t.Context(), r.call, Until{Text: "Before", Gone: true})
	r.has(fmt.Sprint(result.Text, err), "crashed")
	r.has(r.ok(r.Reload(t.Context(), r.call)), "Before")
	b.Kill()
	r.fails(chrome.ErrGone)(r.Snapshot(t.Context(), r.call, ""))
}

func TestUpload(t *testing.T) {
	r := newRig(t)
	file := filepath.Join(t.TempDir(), "cv.txt")
	if err := os.WriteFile(file, []byte("hello"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.open(`<script>const got = (what, files) => files[0].text().then(text => log.push(what + ' ' + text))
		function pick() { const i = document.createElement('input'); i.type = 'file'; i.onchange = () => got('made', i.files); i.click() }</script>
		<p><label>Résumé <input type=file onchange="got('plain', files)"></label><p><label for=h>Add photo</label><input id=h type=file hidden onchange="got('hidden', files)">
		<p><button onclick="pick()">Attach</button><div ondragover="return false" ondrop="got('dropped', event.dataTransfer.files); return false">Drop zone</div><p>Just words</p>`)
	for _, target := range []string{"resume", "Add photo", "Attach", "Drop zone"} {
		r.has(r.ok(r.Upload(t.Context(), r.call, target, []string{file})), "cv.txt")
	}
	r.has(r.click("Attach"), "file chooser is open")
	r.ok(r.Upload(t.Context(), r.call, "", []string{file}))
	r.fails(ErrAmbiguous)(r.Upload(t.Context(), r.call, "", []string{file}))
	r.has(r.fails(nil)(r.Upload(t.Context(), r.call, "Just words", []string{file})), "neither")
	r.has(r.fails(nil)(r.Upload(t.Context(), r.call, "resume", []string{file, file})), "only one")
	r.fails(os.ErrNotExist)(r.Upload(t.Context(), r.call, "resume", []string{file + "x"}))
	r.did("plain hello,hidden hello,made hello,dropped hello,made hello")
}

func TestDownload(t *testing.T) {
	for _, shared := range []bool{false, true} {
		r := rigWith(t, browsertest.Context(t), Options{Shared: shared})
		folder := t.TempDir()
		r.mux.HandleFunc("/report", func(w http.ResponseWriter, request *http.Request) {
			w.Header().Set("Content-Disposition", `attachment; filename="report.csv"`)
			fmt.Fprint(w, request.Header.Get("Cookie"))
		})
		r.mux.HandleFunc("/notes.txt", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "notes") })
		r.open(`<script>document.cookie = 'k=v'</script><a href=/report>Report</a> <a href=/report target=_blank>Apart</a> <a href=/notes.txt>Notes</a>
			<button onclick="Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['made'])), download: 'made.txt'}).click()">Export</button>`)
		saved := func(transfer Transfer, name, content string) {
			t.Helper()
			transfer.Folder = folder
			r.has(r.ok(r.Download(t.Context(), r.call, transfer)), name)
			if got, err := os.ReadFile(filepath.Join(folder, name)); err != nil || string(got) != content || filepath.Base(r.last.File) != name {
				t.Errorf("%s has %q, %v; want %q", r.last.File, got, err, content)
			}
		}
		saved(Transfer{Target: "Report"}, "report.csv", "k=v")
		saved(Transfer{Target: "Apart"}, "report (2).csv", "k=v")
		saved(Transfer{URL: r.base + "/report"}, "report (3).csv", "k=v")
		r.has(r.click("Export"), `sent "made.txt"`)
		saved(Transfer{}, "made.txt", "made")
		r.has(r.click("Apart"), `sent "report.csv"`)
		r.has(r.ok(r.Navigate(t.Context(), r.call, r.base+"/report")), `sent "report.csv"`)
		saved(Transfer{Target: "Notes", Name: "mine.txt"}, "mine.txt", "notes")
		r.has(r.fails(nil)(r.Download(t.Context(), r.call, Transfer{URL: r.base + "/none", Folder: folder})), "404")
	}
}

func TestEvaluate(t *testing.T) {
	r := newRig(t)
	r.open(`<title>T</title><p id=p>Text</p><a href=/x>Link</a><script>var data = {n: 1}; data.self = data</script>`)
	for _, pure := range []bool{true, false} {
		for source, want := range map[string]string{
			"document.title": "T", "1 + 1;": "2", "{a: [1, 'b']}": `{"a":[1,"b"]}`, "() => data.n": "1", "const x = 2; x * 2": "4", "return 5": "5", "undefined": "undefined",
			"data": `{"n":1,"self":"(circular)"}`, "document.querySelectorAll('p')": `["<p id=\"p\">Text</p>"]`, "new Map([[1, 2]])": "[[1,2]]", "function () { return null }": "null",
			"[...document.querySelectorAll('a')].map(a => a.textContent)": `["Link"]`,
		} {
			if got, err := r.Evaluate(t.Context(), r.call, Script{Source: source, Pure: pure}); got.Text != want || err != nil {
				t.Errorf("%s (pure: %v) = %q, %v; want %q", source, pure, got.Text, err, want)
			}
		}
		r.has(r.ok(r.Evaluate(t.Context(), r.call, Script{Source: "el => el.getAttribute('href')", Target: "Link", Pure: pure})), "/x")
	}
	for _, source := range []string{"p.remove()", "fetch('/x')", "data.n = 2", "({get x() { return data.n++ }})", "() => data.n++", "location = '/x'"} {
		r.fails(ErrSideEffect)(r.Evaluate(t.Context(), r.call, Script{Source: source, Pure: true}))
	}
	r.has(r.ok(r.Evaluate(t.Context(), r.call, Script{Source: "(await fetch('/none')).status"})), "404")
	r.has(r.ok(r.Evaluate(t.Context(), r.call, Script{Source: "async () => { p.textContent = 'New'; return 7 }"})), "7", "~ New")
	r.has(r.fails(nil)(r.Evaluate(t.Context(), r.call, Script{Source: "data.n++; JSON.parse('{')"})), "threw SyntaxError")
	r.has(r.fails(nil)(r.Evaluate(t.Context(), r.call, Script{Source: "1 +"})), "not valid")
	r.is("data.n", "2")
}

func TestConsole(t *testing.T) {
	r := newRig(t)
	r.serve("/frame", `<script>console.warn('from afar')</script>`)
	r.open(`<iframe src=FAR/frame></iframe><button onclick="console.log('%s has %d', 'cart', 2, {a: 1}); fetch('/api', {method: 'POST'}); null.x">Break</button>`)
	r.has(r.click("Break"), "2 new errors")
	r.has(r.ok(r.Console(t.Context(), r.call, false)), "log: cart has 2 {a: 1}", "uncaught: TypeError", "warning: from afar", "/api: HTTP 404", "!favicon")
	r.has(r.ok(r.Console(t.Context(), r.call, true)), "POST", "!cart")
}

func TestPictures(t *testing.T) {
	r := newRig(t)
	r.open(`<div style="height:3000px"></div><div id=red style="width:50px;height:40px;background:red"></div>`)
	r.ok(r.Screenshot(t.Context(), r.call, "#red", false))
	picture, err := png.Decode(bytes.NewReader(r.last.Data))
	if err != nil {
		t.Fatal(err)
	}
	if red, green, _, _ := picture.At(25, 20).RGBA(); picture.Bounds().Dx() != 50 || red != 0xffff || green != 0 {
		t.Errorf("the picture is %v, with %v in the middle", picture.Bounds(), picture.At(25, 20))
	}
	for _, whole := range []bool{false, true} {
		r.ok(r.Screenshot(t.Context(), r.call, "", whole))
		if size, err := png.DecodeConfig(bytes.NewReader(r.last.Data)); err != nil || size.Height > 3000 != whole {
			t.Errorf("whole: %v, height %d, %v", whole, size.Height, err)
		}
	}
	if r.ok(r.PDF(t.Context(), r.call)); !bytes.HasPrefix(r.last.Data, []byte("%PDF")) {
		t.Error("the PDF is none")
	}
}

// A new tab's first navigation races with the commands that set it up.
func TestNewTabsNavigateAtOnce(t *testing.T) {
	r := newRig(t)
	r.serve("/hello", "Hello")
	for range 8 {
		r.has(r.ok(r.NewTab(t.Context(), r.call, r.base+"/hello")), "Hello")
		r.ok(r.CloseTab(t.Context(), r.call, ""))
	}
}
