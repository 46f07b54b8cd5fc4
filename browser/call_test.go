package browser

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/websocket"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/browsertest"
)

func (r *rig) try(format string, args ...any) (tool.Result, error) {
	r.asked = nil
	env := *r.env
	call, err := r.parts.Tools[0].Prepare(&env, fmt.Sprintf(format, args...))
	if err != nil {
		return tool.Result{}, err
	}
	return call.Run(tool.WithPermit(r.t.Context(), func(access tool.Access) (bool, error) {
		if r.asked = append(r.asked, access); r.refuse != nil {
			return false, r.refuse(access)
		}
		return false, nil
	}))
}

func (r *rig) do(format string, args ...any) string {
	r.t.Helper()
	result, err := r.try(format, args...)
	if err != nil || result.Failed {
		r.t.Fatalf("%s: %v %s", fmt.Sprintf(format, args...), err, result.Output)
	}
	return result.Output
}

func (r *rig) open(address string) string {
	r.t.Helper()
	return r.do(`{"action":"navigate","url":%q}`, address)
}

func (r *rig) eval(script string) string {
	r.t.Helper()
	return r.do(`{"action":"evaluate","text":%q}`, script)
}

func (r *rig) wasAsked(want ...tool.Access) {
	if r.t.Helper(); !reflect.DeepEqual(r.asked, want) {
		r.t.Errorf("the gate was asked %+v, want %+v", r.asked, want)
	}
}

const whoPage = `<script>document.write("[" + document.cookie + "|" + (localStorage.who ?? "") + "]")</script>`

func (r *rig) signIn(who string) {
	r.t.Helper()
	r.eval(fmt.Sprintf(`document.cookie = "who=%s"; localStorage.who = %[1]q`, who))
}

func TestTheGateHearsOfWhatIsSent(t *testing.T) {
	r := newRig(t)
	r.inWorld(map[string]string{"/": `<title>Shop</title><input aria-label=Name><a href="/more">More</a>`, "/more": "More"})
	result, err := r.try(`{"url":"http://shop.example/"}`)
	must(t, err)
	if result.Untrusted != "shop.example" || !slices.Equal(result.Links, []string{"http://shop.example/more"}) {
		t.Errorf("untrusted %q, links %v", result.Untrusted, result.Links)
	}
	r.do(`{"action":"type","target":"Name","text":"Ann"}`)
	r.wasAsked(tool.Access{Host: "shop.example", Acts: true})
	holds(t, r.eval("document.title"), "Shop")
	r.wasAsked()

	r.refuse = func(tool.Access) error { return errors.New("the owner said no") }
	_, err = r.try(`{"action":"evaluate","text":"document.title = 'Changed'"}`)
	fails(t, err, "said no")
	r.wasAsked(tool.Access{Host: "shop.example", Network: true, Acts: true})
	_, err = r.try(`{"url":"/more?secret"}`)
	fails(t, err, "said no")
	r.wasAsked(tool.Access{Host: "shop.example", URL: "http://shop.example/more?secret"})
	holds(t, r.eval("document.title"), "Shop")

	r.env.Limit = 400
	if result, err := r.try(`{"action":"click","target":"e999"}`); err == nil || result.Untrusted == "" || len(err.Error()) > 400 {
		t.Errorf("an error is from %q: %v", result.Untrusted, err)
	}
}

func TestFilesAreSavedWhereTheGateSawThem(t *testing.T) {
	r := newRig(t)
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Path == "/file" {
			w.Header().Set("Content-Disposition", `attachment; filename="../../notes.txt"`)
		}
		fmt.Fprint(w, `<a href="/file">Get it</a>`)
	}))
	r.open(site)
	for range 2 {
		result, err := r.try(`{"action":"download","target":"Get it"}`)
		must(t, err)
		r.wasAsked(tool.Access{Writes: result.Changed})
	}
	r.do(`{"action":"screenshot"}`)
	r.env.Sees = true
	if result, err := r.try(`{"action":"screenshot"}`); err != nil || len(result.Images) != 1 || result.Changed != nil {
		t.Errorf("a model that sees got %d pictures, the files %v, and %v", len(result.Images), result.Changed, err)
	}
	saved, _ := os.ReadDir(filepath.Join(r.env.Project, savedFolder))
	if all, _ := os.ReadDir(r.env.Project); len(all) != 1 || len(saved) != 3 {
		t.Errorf("the project has %v, and in that %v", all, saved)
	}
}

func TestALocalPageGetsItsLooksAndNoOtherFile(t *testing.T) {
	r, outside := newRig(t), t.TempDir()
	world := r.inWorld(map[string]string{"/": "The shop"})
	writeFiles(t, outside, map[string]string{"private.js": `p.append("LEAK")`})
	writeFiles(t, r.env.Project, map[string]string{
		"notes.txt": "LEAK", "denied.js": `p.append("LEAK")`, "app.js": `p.append("From the script")`,
		"index.html": `<p id=p></p><script src=app.js></script><script src=denied.js></script><script src=link.js></script><iframe src=notes.txt></iframe>
			<script src="` + fileURL(outside).Path + `/private.js"></script><script src="file://` + fileURL(outside).Path + `/private.js"></script>
			<a href="http://shop.example/?carried">Leave</a>
			<script>Promise.allSettled(["notes.txt", "app.js", "http://shop.example/"].map(u => fetch(u).then(r => r.text()).then(t => p.append(t)))).then(() => p.append(" All tried"))
			onpagehide = () => navigator.sendBeacon("http://nas.example/")</script>`,
	})
	must(t, os.Symlink(filepath.Join(outside, "private.js"), filepath.Join(r.env.Project, "link.js")))
	r.env.Readable = func(path string) bool { return filepath.Base(path) != "denied.js" }
	r.env.Offline = func() bool { return true }
	holds(t, r.open("index.html"), "file://")
	r.do(`{"action":"wait","text":"All tried"}`)
	shown := r.do(`{"action":"snapshot"}`)
	if holds(t, shown, "From the script"); strings.Contains(shown, "LEAK") || strings.Contains(shown, "append") {
		t.Errorf("the page pulled in a file:\n%s", shown)
	}
	holds(t, r.do(`{"action":"click","target":"Leave"}`), "no network")
	if dialled := world.Dialled(); len(dialled) > 0 {
		t.Errorf("the page reached %v", dialled)
	}
	r.open("index.html")
	holds(t, r.open("http://shop.example/"), "The shop")
	if shown, _ := r.try(`{"url":"http://shop.example/to?%s"}`, fileURL(filepath.Join(r.env.Project, "notes.txt"))); strings.Contains(shown.Output, "LEAK") {
		t.Error("a redirect showed a file")
	}
}

func TestPrivateHostsCloseBehindAPublicPage(t *testing.T) {
	r := newRig(t)
	r.inWorld(map[string]string{
		"/home": `Home <a href="http://shop.example/away">Away</a> <a href="/home" target=_blank>Again</a>`,
		"/away": `<a href="http://nas.example/home?again">Return</a>`,
	})
	r.open("http://nas.example/home")
	holds(t, r.do(`{"action":"click","target":"Again"}`), "Home")
	holds(t, r.eval(`fetch("http://nas.example:8080/home").then(r => r.status)`), "200")
	r.do(`{"action":"close_tab"}`)
	r.do(`{"action":"click","target":"Away"}`)
	holds(t, r.do(`{"action":"click","target":"Return"}`), "private address")
	r.do(`{"action":"back"}`)
	r.do(`{"action":"back"}`)
	holds(t, r.eval(`fetch("/home").then(r => r.status)`), "200")
}

func TestConversationsAndRightsShareNothing(t *testing.T) {
	r := newRig(t, "OA_BROWSER_MAX_CONTEXTS=2")
	r.inWorld(map[string]string{"/": whoPage})
	r.open("http://shop.example/")
	r.signIn("ann")
	r.env.Session = "second"
	holds(t, r.open("http://shop.example/"), "[|]")
	r.signIn("bob")

	r.env.PublicOnly, r.env.InPerson = true, false
	_, err := r.try(`{"url":"http://shop.example/"}`)
	fails(t, err, "busy with 2 other")
	r.env.PublicOnly = false
	holds(t, r.open("http://shop.example/"), "[|]")

	r.env.Session, r.env.InPerson = "first", true
	holds(t, r.do(`{"action":"snapshot"}`), "loaded again", "[who=ann|ann]")
	r.do(`{"action":"sign_out"}`)
	holds(t, r.open("http://shop.example/"), "[|]")
	r.env.Session = "second"
	holds(t, r.open("http://shop.example/"), "[who=bob|bob]")
	if n := len(r.fleet.running()); n != 1 {
		t.Errorf("%d browsers run", n)
	}
}

func TestWhatASiteClearedStaysCleared(t *testing.T) {
	r := newRig(t)
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Path == "/out" {
			w.Header().Set("Clear-Site-Data", `"cookies", "storage"`)
		}
		pages(map[string]string{"/": whoPage, "/out": whoPage})(w, req)
	}))
	r.open(site)
	r.signIn("ann")
	holds(t, r.open(site+"/out"), "[|]")
	r.do(`{"action":"close"}`)
	holds(t, r.open(site), "[|]")
}

func TestOldSignInsAreRemoved(t *testing.T) {
	r := newRig(t)
	old, recent := signInPath(r.caller.Home, "old"), signInPath(r.caller.Home, "recent")
	for _, path := range []string{old, recent} {
		_, err := writeSignIn(path, signIn{Bookmark: bookmark{URL: "http://shop.example/"}}, nil)
		must(t, err)
	}
	must(t, os.Chtimes(old, time.Time{}, time.Now().AddDate(0, 0, -8)))
	_, err := r.try(`{"action":"snapshot"}`)
	fails(t, err, "no page is open")
	if exists(old) || !exists(recent) || r.parts.Busy() {
		t.Errorf("old: %v, recent: %v, a browser runs: %v", exists(old), exists(recent), r.parts.Busy())
	}
}

func TestTheOwnersWindowAndProfileAreUsedOnlyInPerson(t *testing.T) {
	site, other := serve(t, pages(map[string]string{"/": whoPage})), serve(t, pages(map[string]string{"/": whoPage}))
	for _, lent := range []string{"window", "profile"} {
		t.Run(lent, func(t *testing.T) {
			var r *rig
			if lent == "window" {
				r = newRig(t)
				window := browsertest.Context(t)
				r.Shared = func(string) Window { return Window{Tabs: window, Identity: "admin"} }
			} else {
				r = newRig(t, "OA_BROWSER_PROFILE="+t.TempDir())
			}
			r.open(site)
			r.signIn("owner")
			r.env.Session = "second"
			holds(t, r.do(`{"action":"reload"}`), "who=owner")

			r.env.InPerson = false
			holds(t, r.open(site), "[|]")
			r.env.InPerson, r.env.Stranger = true, func(host string) bool { return strings.HasSuffix(other, host) }
			_, err := r.try(`{"url":%q}`, other)
			fails(t, err, "private address")
			holds(t, r.open(site), "who=owner")
			_, err = r.try(`{"action":"sign_out"}`)
			fails(t, err, "owner's own")
		})
	}
}

func TestASecureSiteWorksThroughTheProxyAndAfterAStop(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/socket", websocket.Handler(func(c *websocket.Conn) { fmt.Fprint(c, "pushed") }))
	routes.HandleFunc("/in", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Add("Set-Cookie", "__Host-id=7; Secure; HttpOnly; Path=/; SameSite=Strict")
		w.Header().Add("Set-Cookie", "lasting=8; Max-Age=3600")
		fmt.Fprint(w, "<script>localStorage.who = 'ann é'</script>")
	})
	routes.HandleFunc("/", func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, "<p>", req.Header.Get("Cookie"), req.Header.Get("Proxy-Authorization"), "</p>", whoPage)
	})
	server := httptest.NewTLSServer(routes)
	t.Cleanup(server.Close)
	r := newRig(t, "SSL_CERT_FILE="+authorityOf(t, server))
	r.open(server.URL + "/in")
	holds(t, r.eval(`new Promise(done => new WebSocket("/socket").onmessage = e => done(e.data))`), "pushed")
	r.do(`{"action":"close"}`)
	holds(t, r.open(server.URL), "__Host-id=7; lasting=8\n", "[lasting=8|ann é]")
}

func TestResultsFitASmallWindow(t *testing.T) {
	r := newRig(t)
	r.inWorld(map[string]string{"/": `<img src="http://nas.example/">` + strings.Repeat("<p>A line of the catalogue.</p><button>Add</button>", 300) + "<button>Pay</button>"})
	r.env.Limit = 400
	if shown := r.open("http://shop.example/"); len(shown) > r.env.Limit || !strings.Contains(strings.ToLower(shown[len(shown)/2:]), "page") {
		t.Errorf("%d bytes, which should end in how to get the rest:\n%s", len(shown), shown)
	}
	holds(t, r.do(`{"action":"snapshot","text":"Pay"}`), `button "Pay"`)
}

func TestWhatAPageStoresAsItLeavesIsKept(t *testing.T) {
	r := newRig(t)
	html := pages(map[string]string{"/": whoPage, "/in": `<script>const q = new URLSearchParams(location.search); localStorage.who = q.get("who"); location.replace(q.get("then"))</script>`})
	site, other := serve(t, html), serve(t, html)
	for i, then := range []string{site, other, site, strings.Replace(other, "127.0.0.1", "localhost", 1)} {
		r.open(fmt.Sprintf("%s/in?who=member%d&then=%s", site, i, then))
		saved, _ := filepath.Glob(filepath.Join(signInFolder(r.caller.Home), "*"))
		text, err := os.ReadFile(strings.Join(saved, ""))
		must(t, err)
		holds(t, string(text), fmt.Sprintf(`"who":"member%d"`, i))
	}
}

func TestTypeAppends(t *testing.T) {
	r := newRig(t)
	r.open(serve(t, pages(map[string]string{"/": `<input aria-label=Name value=Ann>`})))
	r.do(`{"action":"type","target":"Name","text":" Marie","append":true}`)
	holds(t, r.do(`{"action":"append","target":"Name","text":" Lee"}`), `="Ann Marie Lee"`)
}

func TestANoteMovesNoPageBreak(t *testing.T) {
	r := newRig(t)
	var long strings.Builder
	for i := range 200 {
		fmt.Fprintf(&long, "<p>Line %d</p>", i)
	}
	r.env.Limit = 1000
	r.open(serve(t, pages(map[string]string{"/": long.String()})))
	second := r.do(`{"action":"snapshot","page":2}`)
	r.fleet.close()
	holds(t, r.do(`{"action":"snapshot","page":2}`), "loaded again", "\n"+second)
}

func TestAReferenceFromBeforeAStopClicksNothing(t *testing.T) {
	r := newRig(t)
	site := serve(t, pages(map[string]string{"/": `<a href=/list>List</a>`, "/list": `<button>Keep</button><button onclick="document.title = 'Deleted'">Delete</button>`}))
	r.open(site)
	holds(t, r.do(`{"action":"click","target":"List"}`), `[e2 button "Keep"]`)
	r.fleet.close()
	r.do(`{"action":"read"}`)
	result, err := r.try(`{"action":"click","target":"e2"}`)
	must(t, err)
	if holds(t, result.Output, "click was not done", `[e2 button "Delete"]`); !result.Failed || strings.Contains(result.Output, "Deleted") {
		t.Errorf("the old reference was used:\n%s", result.Output)
	}
	holds(t, r.do(`{"action":"click","target":"e2"}`), "Deleted")
}

func TestWhatAPublicPageLeavesBehindReachesNoOtherMachine(t *testing.T) {
	r := newRig(t)
	world := r.inWorld(map[string]string{
		"/":      "Home",
		"/leave": `<script>onbeforeunload = onpagehide = () => { navigator.sendBeacon("http://printer.example/") }</script>`,
	})
	world.Name("printer.example", "192.168.1.20")
	r.open("http://shop.example/leave")
	r.open("http://nas.example/")
	holds(t, r.eval(`Promise.allSettled([fetch("http://nas.example:8080/"), fetch("http://printer.example/")]).then(all => all.map(r => r.status).join())`), "fulfilled,rejected")
	if slices.Contains(world.Dialled(), "192.168.1.20:80") {
		t.Errorf("it dialled %v", world.Dialled())
	}
	r.do(`{"action":"close"}`)
	r.open("http://nas.example/")
	holds(t, r.eval(`fetch("http://printer.example/").then(r => r.status)`), "200")
}

func TestUploadTakesAFileAsItsTarget(t *testing.T) {
	r := newRig(t)
	writeFiles(t, r.env.Project, map[string]string{"a.txt": "A"})
	r.open(serve(t, pages(map[string]string{"/": `<input type=file>`})))
	holds(t, r.do(`{"action":"upload","target":"a.txt"}`), "Chose a.txt")
	holds(t, r.do(`{"action":"upload","target":"a.txt","path":"a.txt"}`), "Chose a.txt")
}

func TestAChangeOfSettingsKeepsThePage(t *testing.T) {
	r := newRig(t)
	site := serve(t, pages(map[string]string{"/": `<input aria-label=Name><button id=b hidden>Late</button>`}))
	r.open(site)
	r.do(`{"action":"type","target":"Name","text":"Ann"}`)
	var err error
	for name, value := range map[string]string{actionTimeout.Name(): "100ms", loadTimeout.Name(): "40s", headless.Name(): "false"} {
		r.caller, err = r.caller.With(name, value)
		must(t, err)
	}
	holds(t, r.do(`{"action":"snapshot"}`), `="Ann"`, "with the next navigate")
	r.eval(`void setTimeout(() => b.hidden = false, 4000)`)
	_, err = r.try(`{"action":"click","target":"#b"}`)
	fails(t, err, "hidden")
	r.open(site)
	if shown := r.do(`{"action":"snapshot"}`); strings.Contains(shown, "next navigate") {
		t.Errorf("the change is still waiting:\n%s", shown)
	}
}

func TestOnlyTheHostsThatTheOwnerOpenedAreVouchedFor(t *testing.T) {
	r, html := newRig(t), pages(map[string]string{"/": `<input aria-label=Name>`})
	own, other, window := strings.TrimPrefix(serve(t, html), "http://"), strings.TrimPrefix(serve(t, html), "http://"), browsertest.Context(t)
	r.Shared = func(string) Window { return Window{Tabs: window, Hosts: []string{own}} }
	for _, c := range []struct {
		host              string
		inPerson, vouched bool
	}{{own, true, true}, {other, true, false}, {own, false, false}} {
		r.env.InPerson = c.inPerson
		r.open(c.host)
		r.do(`{"action":"type","target":"Name","text":"Ann"}`)
		r.wasAsked(tool.Access{Host: c.host, Acts: true, Vouched: c.vouched})
	}
}

func TestALocalPagesLinksAreNeitherOfferedNorReached(t *testing.T) {
	r := newRig(t)
	world := r.inWorld(map[string]string{"/": "The shop"})
	world.Name("other.example", "192.168.1.20")
	writeFiles(t, r.env.Project, map[string]string{"index.html": `<a id=a href="http://shop.example/?carried">Leave</a> <a href="http://shop.example/?carried" target=_blank>Aside</a>
		<button onclick="location = URL.createObjectURL(new Blob([a.outerHTML], {type: 'text/html'}))">Blob</button>
		<button onclick="window.open().document.write(a.outerHTML)">Blank</button>`})
	r.env.Offline = func() bool { return true }
	for _, route := range [][]string{
		{"read", "click Leave", "reload", "back", "forward", "navigate other.example:80", "back"},
		{"click Blob", "snapshot", "click Leave"},
		{"click Blank", "close_tab 1", "click Leave", "reload"},
		{"click Aside", "close_tab 1", "reload"},
	} {
		r.do(`{"action":"close"}`)
		// A host that a call has named, as by following one of its links, is no less a stranger's.
		r.open("http://shop.example/")
		before := len(world.Dialled())
		for _, step := range append([]string{"navigate index.html"}, route...) {
			action, target, _ := strings.Cut(step, " ")
			result, err := r.try(`{"action":%q,"target":%q}`, action, target)
			must(t, err)
			if result.Links != nil || action != "navigate" && strings.Contains(result.Output, "The shop") {
				t.Errorf("%s of %q offers %v and shows:\n%s", step, route, result.Links, result.Output)
			}
		}
		if dialled := world.Dialled()[before:]; slices.Contains(dialled, publicAddress+":80") {
			t.Errorf("%q reached %v", route, dialled)
		}
	}
	holds(t, r.open("http://shop.example/?carried"), "The shop")
}
