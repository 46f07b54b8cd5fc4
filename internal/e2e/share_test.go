//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/oa/oa/browser/share"
	"github.com/oa/oa/desktop/desktoptest"
)

const (
	// sessionSecret is in every session's cookie, and linkSecret in every phone's link.
	sessionSecret = "sessionsecret"
	linkSecret    = "linksecret"

	prepareAdmin = `echo run >> prepared; printf '{"cookies":[{"name":"sid","value":"%s-%s%s","url":"%s","httpOnly":true}],` +
		`"origins":[{"origin":"%s","localStorage":[{"name":"note","value":"prepared"}]}]}' "$OA_IDENTITY" session secret "$OA_START_URL" "$OA_START_URL" > "$OA_STATE_FILE"`
	phoneAdmin = `echo run >> linked; printf 'http://localhost:3000/once?t=%s%s\n' link secret`

	clubPage = `<!doctype html><meta name="viewport" content="width=device-width"><title>Club</title><h1>Hello %s</h1>
<form action="/in" method="post" onsubmit="localStorage.note = 'typed'">
<input name="user" aria-label="User" autofocus><button>Sign in</button></form>
<button onclick="fetch('/seen?asked ' + confirm('Leave the club?'))">Leave</button>
<script>onload = () => fetch('/seen?' + [location.pathname, localStorage.note ?? 'blank', innerWidth < 700 ? innerWidth : 'wide'].join(' '))</script>`
)

// A club is a project whose site has a sign-in, and tells what each page found in the browser.
type club struct {
	*world
	site *httptest.Server
	desk *desktoptest.Desktop

	mu   sync.Mutex
	seen []string
}

func newClub(t *testing.T) *club {
	c := &club{world: newWorld(t)}
	c.site = httptest.NewServer(http.HandlerFunc(c.serve))
	t.Cleanup(c.site.Close)
	c.declare(c.project, prepareAdmin)
	return c
}

func newClubOnADesk(t *testing.T) *club {
	c := newClub(t)
	c.desk = desktoptest.New(t, desktoptest.Options{Width: 1400, Height: 900, NoBus: true}, "chromium", "xdotool")
	for _, entry := range c.desk.Environ() {
		if strings.HasPrefix(entry, "DISPLAY=") || strings.HasPrefix(entry, "XAUTHORITY=") || strings.HasPrefix(entry, "DBUS_") {
			c.setenv(entry)
		}
	}
	return c
}

func (c *club) declare(root, prepare string) {
	settings, err := json.Marshal(map[string]map[string]share.Identity{"browser.identities": {
		"admin": {URL: c.site.URL, Prepare: prepare, Phone: phoneAdmin}, "me": {URL: c.site.URL},
	}})
	c.must(err)
	c.write(filepath.Join(root, ".oa/settings.json"), string(settings))
}

func (c *club) serve(w http.ResponseWriter, r *http.Request) {
	user := "nobody"
	if session, err := r.Cookie("sid"); err == nil {
		user = strings.TrimSuffix(session.Value, "-"+sessionSecret)
	}
	switch r.URL.Path {
	case "/in":
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: r.FormValue("user") + "-" + sessionSecret, HttpOnly: true})
		http.Redirect(w, r, "/home", http.StatusSeeOther)
	case "/callback":
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: r.FormValue("user") + "-" + sessionSecret, HttpOnly: true})
		fmt.Fprintf(w, `<!doctype html><script>localStorage.note = "token-%s"; location.replace(%q)</script>`, r.FormValue("user"), r.FormValue("next"))
	case "/seen":
		if strings.Contains(r.UserAgent(), "iPhone") {
			user += " by iPhone"
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.seen = append(c.seen, user+" "+strings.ReplaceAll(r.URL.RawQuery, "%20", " "))
	default:
		fmt.Fprintf(w, clubPage, user)
	}
}

// sees waits for the next page's report: who it is, the path, the note in local storage and the width.
func (c *club) sees(want string) {
	c.Helper()
	var got string
	c.await("a page to report "+want, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(c.seen) > 0 {
			got, c.seen = c.seen[0], c.seen[1:]
		}
		return got != ""
	})
	if got != want {
		c.Fatalf("the page reports %q, want %q", got, want)
	}
}

func (c *club) open(args ...string) share.Opened {
	c.Helper()
	return decode[share.Opened](c.world, c.oa(append([]string{"browser", "open", "--json"}, args...)...))
}

func (c *club) status() share.Status {
	c.Helper()
	return decode[share.Status](c.world, c.oa("browser", "status", "--json"))
}

// press plays the person at the keyboard.
func (c *club) press(keys ...string) {
	c.Helper()
	c.desk.MustOutput(c.T, "xdotool", append([]string{"key", "--delay", "40"}, keys...)...)
}

func (c *club) signsInAs(user string) {
	c.Helper()
	c.await("the page to have the keyboard", func() bool {
		title, _ := c.desk.Output("xdotool", "getactivewindow", "getwindowname")
		return strings.HasPrefix(title, "Club")
	})
	c.press(append(strings.Split(user, ""), "Return")...)
	c.sees(user + " /home typed wide")
}

func (c *club) awaitWindows(n int) {
	c.Helper()
	c.await(fmt.Sprint(n, " windows on the screen"), func() bool {
		ids, _ := c.desk.Output("xdotool", "search", "--onlyvisible", "--name", " - (Chromium|Google Chrome)$")
		return len(strings.Fields(ids)) == n
	})
}

func TestSharedBrowserSwitchesIdentityAndDevice(t *testing.T) {
	c := newClubOnADesk(t)
	c.setenv("OA_LINGER=1ms")
	first := c.open("--as", "admin")
	c.sees("admin / prepared wide")
	if !first.Prepared || first.Reused {
		t.Errorf("%+v", first)
	}
	c.open("--device", "iphone-15")
	c.sees("admin by iPhone / prepared 393")
	c.open("--as", "me", "--viewport", "640x480", "/news")
	c.sees("nobody /news blank 640")
	c.holds(c.oa("/browser", "open", "--as", "admin"), "as admin")
	c.sees("admin / prepared wide")
	c.awaitWindows(1)
	if again := c.open("--as", "admin"); again.Prepared || again.Window.Pid != first.Window.Pid || c.read("prepared") != "run\n" {
		t.Errorf("%+v after %+v; prepared: %q", again, first, c.read("prepared"))
	}
	c.open("--refresh")
	c.sees("admin / prepared wide")

	// Another worktree has its own window, and its own sign-ins.
	c.command("sh", "-ec", "git init -q; git add .oa; git commit -qm start; git worktree add -q ../other").start().exits(0)
	other := c.command(program, "browser", "open", "--as", "me")
	other.cmd.Dir = c.root + "/other"
	other.start().exits(0)
	c.sees("nobody / blank wide")
	c.awaitWindows(2)
	shown := c.oa("browser", "status") + c.oa("browser", "status", "--json") + c.oa("/browser") + c.oa("status")
	c.holds(shown, "as admin", c.site.URL)
	c.holds(c.oa("browser", "close"), "Closed")
	c.awaitWindows(1)
	if found := filesWith(c.root, sessionSecret); strings.Contains(shown, sessionSecret) || fmt.Sprint(found) != "[admin.json]" {
		t.Errorf("the cookie is in %v, or in:\n%s", found, shown)
	}

	// The last window alone keeps the daemon.
	daemon := c.daemon()
	other = c.command(program, "browser", "close")
	other.cmd.Dir = c.root + "/other"
	c.holds(other.start().exits(0).stdout.String(), "Closed")
	c.await("the daemon to leave", func() bool { return !alive(daemon) })
}

func TestF20SharedBrowserKeepsItsSignInHoweverItEnds(t *testing.T) {
	c := newClubOnADesk(t)
	window := c.open("--as", "me").Window
	c.sees("nobody / blank wide")
	file := c.status().Identities[1].File
	for _, ending := range []struct {
		user  string
		abort func()
	}{
		{"closed", nil},
		{"crashed", func() { c.must(syscall.Kill(window.Pid, syscall.SIGKILL)) }},
		{"killed", func() { c.kill(c.daemon()) }},
	} {
		if c.signsInAs(ending.user); ending.abort == nil {
			c.press("ctrl+shift+w")
		} else {
			c.await("the sign-in to be saved", func() bool { return strings.Contains(c.read(file), ending.user) })
			ending.abort()
		}
		c.awaitWindows(0)
		c.await("Chrome to end", func() bool { return !alive(window.Pid) && !c.status().Open })
		window = c.open("--as", "me").Window
		c.sees(ending.user + " / typed wide")
	}
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file: %v, %v", info, err)
	}

	// Chrome hangs as a whole.
	c.must(syscall.Kill(window.Pid, syscall.SIGSTOP))
	c.open("--as", "me")
	c.sees("killed / typed wide")
	c.awaitWindows(1)
}

func TestF20SharedBrowserKeepsATokenStoredOnTheWayOut(t *testing.T) {
	c := newClubOnADesk(t)
	file := c.status().Identities[1].File
	elsewhere := strings.Replace(c.site.URL, "127.0.0.1", "localhost", 1) + "/away"
	for _, user := range []string{"ann", "bob", "cy"} {
		window := c.open("--as", "me", "/callback?user="+user+"&next="+elsewhere).Window
		c.sees("nobody /away blank wide")
		c.await("the token to be saved", func() bool { return strings.Contains(c.read(file), "token-"+user) })
		c.must(syscall.Kill(window.Pid, syscall.SIGKILL))
		c.await("Chrome to end", func() bool { return !alive(window.Pid) && !c.status().Open })
		c.open("--as", "me")
		c.sees(user + " / token-" + user + " wide")
	}

	(&browsing{world: c.world}).crash("network.mojom.NetworkService")
	c.await("the window to be signed in again", func() bool {
		c.open("/back")
		c.mu.Lock()
		defer c.mu.Unlock()
		return slices.Contains(c.seen, "cy /back token-cy wide")
	})
	c.oa("browser", "close")
	c.holds(c.read(file), "cy-"+sessionSecret)
}

func TestAgentAndPersonDriveOneBrowser(t *testing.T) {
	c := newClubOnADesk(t)
	c.open("--as", "me")
	c.sees("nobody / blank wide")
	c.signsInAs("ann")
	c.model.queue(
		call("browser_action", "action", "snapshot"),
		call("browser_action", "action", "type", "target", "User", "text", "bob"),
		call("browser_action", "action", "click", "target", "Sign in"),
		call("browser_action", "action", "close"))
	results := c.task("on " + c.site.URL + " sign in as bob")
	c.holds(results[0].output, "Hello ann")
	c.sees("bob /home typed wide")
	if !c.status().Open {
		t.Fatalf("the agent has closed the owner's window: %+v", results)
	}

	// A dialog that the person opens is theirs to answer.
	c.oa("tool", "browser_action", `{"action":"snapshot"}`)
	c.press("Tab", "Tab", "Return")
	c.await("the dialog", func() bool {
		return strings.Contains(c.start("tool", "browser_action", `{"action":"snapshot"}`).wait().stdout.String(), "Leave the club?")
	})
	c.press("Escape")
	c.sees("bob asked false")

	// A stranger's request never has the owner's sign-in.
	public := c.start("tool", "--origin", "telegram-public", "browser_action", `{"action":"snapshot"}`).wait()
	if shown := public.stdout.String(); strings.Contains(shown, "Hello") {
		t.Errorf("a stranger sees %s", shown)
	}
}

func TestSharedBrowserNeedsNoQuestionWhereTheOwnerOpenedIt(t *testing.T) {
	c, unnamed := newClubOnADesk(t), newOutpost(t, `<input aria-label=User>`)
	named := newOutpost(t, `<input aria-label=User> <a href="`+unnamed.URL+`">Onward</a>`)
	look, write := call("browser_action", "action", "snapshot"), call("browser_action", "action", "type", "target", "User", "text", "bob")
	c.open("--as", "admin", "--device", "iphone-15")
	c.model.queue(look, write)
	got := c.task("fill in the form")
	c.open("--viewport", "640x480", named.URL)
	c.model.queue(look, write, call("browser_action", "action", "click", "target", "Onward"), write)
	got = append(got, c.task("fill in both forms")...)
	c.holds(got[0].output, "Hello admin")
	c.holds(got[2].output, "Onward")
	c.holds(got[5].output, "Refused", unnamed.host())
	if !got[1].ok || !got[3].ok {
		t.Errorf("%+v", got)
	}
}

func TestSharedWindowRefusals(t *testing.T) {
	c := newClub(t)
	if status := c.status(); status.Open || len(status.Identities) != 2 || status.Identities[0].SignIn != share.Missing || c.daemon() != 0 {
		t.Errorf("%+v, with daemon %d", status, c.daemon())
	}
	c.holds(c.oa("browser", "close"), "No window")
	c.holds(c.start("browser", "open", "--as", "admin").exits(1).stderr.String(), "no display")
	for args, want := range map[string]string{
		"": "--as: admin, me", "--as amdin": `did you mean "admin"`, "--as me --device ipone15": "iPhone 15",
		"--as me --viewport big": "1024x768", "--as me ftp://x": "no web address", "--as me --phone": "phone command", "--as me --confirm": "--phone",
	} {
		c.holds(c.start(strings.Fields("browser open "+args)...).exits(2).stderr.String(), want)
	}
	if c.exists("prepared") {
		t.Error("the prepare command ran for a window that could not open")
	}
}

func TestPhoneLinkNeedsTheOwnersWord(t *testing.T) {
	c := newClub(t)
	phone := []string{"browser", "open", "--as", "admin", "--phone"}
	c.holds(c.start(append(phone, "--yes")...).exits(2).stderr.String(), "--confirm")
	c.holds(c.start(append(phone, "--confirm")...).exits(2).stderr.String(), "only on a terminal")
	c.holds(c.start("/browser open --as admin --phone").exits(2).stderr.String(), "your own shell")
	c.onTerminal(phone...).answer("n").exits(1)
	c.oa("config", "set", "browser.notifier", "cat > notified")
	c.model.queue(shell("oa browser open --as admin --phone --confirm"))
	if result := c.task("send it to my phone")[0]; result.ok || !strings.Contains(result.output, "only the owner") {
		t.Errorf("the agent's own try: %+v", result)
	}
	if c.exists("linked") || c.exists("prepared") {
		t.Fatal("a command of the project ran unconfirmed")
	}

	term := c.onTerminal(append(phone, "--qr")...).answer("y")
	term.shows("ress Enter")
	_, err := term.keys.WriteString("\n")
	c.must(err)
	term.shows("shown as a QR code").exits(0)
	sent := c.start(append(phone, "--confirm", "--json")...).exits(0)
	shown := term.stdout.String() + sent.stdout.String() + sent.stderr.String()
	c.holds(shown, "█▀▀▀▀▀█", "points to localhost", `"notifier"`)
	c.holds(c.read(c.user+"/notified"), "http://localhost:3000/once?t="+linkSecret+"\n")
	if found := filesWith(c.root, linkSecret); strings.Contains(shown, linkSecret) || fmt.Sprint(found) != "[notified]" || c.read("linked") != "run\nrun\n" {
		t.Errorf("after %q the link is in %v, or in:\n%s", c.read("linked"), found, shown)
	}
}

func TestAgentNeitherReadsASignInNorChangesItsCommands(t *testing.T) {
	c := newClub(t)
	c.setenv("OA_BROWSER_NOTIFIER=true")
	refresh := []string{"browser", "open", "--as", "admin", "--phone", "--confirm", "--refresh"}
	c.oa(refresh...)
	file := c.status().Identities[0].File
	c.holds(c.read(file), sessionSecret)
	c.model.queue(call("file_read", "path", file), shell("cat "+file), shell("oa browser open --as admin"))
	for _, result := range c.task("who am I?") {
		if result.ok || strings.Contains(result.output, sessionSecret) {
			t.Errorf("%+v", result)
		}
	}

	c.declare(c.project, "touch changed; "+prepareAdmin)
	if c.holds(c.start(append(refresh, "--yes")...).exits(0).stderr.String(), "oa trust"); c.exists("changed") {
		t.Fatal("a command ran before it was approved")
	}
	c.oa("trust", "--yes")
	if c.oa(refresh...); !c.exists("changed") {
		t.Error("the approved command did not run")
	}
}
