package share

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oa/oa/browser/browsertest"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, want string) {
	if t.Helper(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want one with %q", err, want)
	}
}

// callerWith returns one whose only identity is admin.
func callerWith(t *testing.T, admin Identity, environ ...string) *feature.Caller {
	t.Helper()
	declaration, err := json.Marshal(map[string]Identity{"admin": admin})
	must(t, err)
	c := &feature.Caller{
		Home:    config.Home{Dir: t.TempDir()},
		Environ: append([]string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "OA_BROWSER_IDENTITIES=" + string(declaration)}, environ...),
	}
	must(t, c.Locate(config.NewLoader(config.NewSchema(new(Service).Feature().Settings...), c.Home), t.TempDir(), nil))
	return c
}

func adminOf(t *testing.T, c *feature.Caller) signIn {
	t.Helper()
	id, err := findIdentity(c, "admin")
	must(t, err)
	s, err := signInOf(c, id)
	must(t, err)
	return s
}

// shell returns what runs commands, which these tests write for a POSIX shell.
func shell(t *testing.T) *proc.Manager {
	t.Helper()
	if filepath.Separator != '/' {
		t.Skip("needs a POSIX shell")
	}
	children, err := proc.Open("")
	must(t, err)
	t.Cleanup(children.Close)
	return children
}

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	c := callerWith(t, Identity{URL: "localhost:${PORT:-3000}/app"})
	start := adminOf(t, c).start
	for typed, want := range map[string]string{
		"/orders?page=2":                 "http://localhost:3000/orders?page=2",
		"example.com/a":                  "https://example.com/a",
		"example.com/?to=http://b.test/": "https://example.com/?to=http://b.test/",
		"box.lan:8080":                   "http://box.lan:8080",
		"[::1]":                          "http://[::1]",
		"https://localhost":              "https://localhost",
	} {
		if got, err := resolve(start, typed); err != nil || got.String() != want {
			t.Errorf("%s = %v, %v; want %s", typed, got, err, want)
		}
	}
	for _, typed := range []string{"file:///etc/hosts", "javascript:alert(1)", "two words", "http://"} {
		_, err := resolve(start, typed)
		fails(t, err, "no web address")
	}
	if got := adminOf(t, callerWith(t, Identity{URL: "localhost:${PORT:-3000}"}, "PORT=3001")).start.Port(); got != "3001" {
		t.Errorf("with PORT set, the port is %s", got)
	}
	_, err := Identity{URL: "http://localhost:$PORT"}.start(c.Getenv)
	fails(t, err, "needs the variable PORT")
}

func TestUnknownNamesGetTheNearest(t *testing.T) {
	_, err := findIdentity(callerWith(t, Identity{}), "amdin")
	fails(t, err, `did you mean "admin"`)
	_, err = findScreen("pixle 5", "")
	fails(t, err, "the nearest are Pixel 5,")
	_, err = findScreen("galaxy tab", "")
	fails(t, err, "the nearest are Galaxy Tab S4,")
	fails(t, checkIdentities(map[string]Identity{"../keys": {}}), "cannot name an identity")
	for _, viewport := range []string{"800", "0x600", "800x99999", "-800x600", "800x600x2"} {
		_, err = findScreen("", viewport)
		fails(t, err, "such as 1024x768")
	}
	for _, name := range Devices()[1:] {
		if found, err := findScreen(strings.ToUpper(name), ""); err != nil || found.Name != name {
			t.Errorf("%s finds %q, %v", name, found.Name, err)
		}
	}
}

func TestSlashCommandKeepsADeviceNameWhole(t *testing.T) {
	want := Request{Identity: "admin", Device: "iPhone 15 Pro", URL: "/basket", Refresh: true}
	for _, typed := range []string{`--as admin --device iPhone 15 Pro /basket --refresh`, `--refresh /basket --device "iPhone 15 Pro" --as=admin`} {
		if got, err := parseOpen(strings.Fields(typed)); err != nil || got != want {
			t.Errorf("%s = %+v, %v", typed, got, err)
		}
	}
}
