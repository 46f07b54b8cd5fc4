package page

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/browser/browsertest"
	"github.com/oa/oa/browser/chrome"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// A rig is a driver with a server of its own. The server is a second site under the name localhost.
type rig struct {
	*testing.T
	*Driver
	call      Call
	mux       *http.ServeMux
	base, far string
	last      Result
	pages     int
}

// prelude gives a test page did(), which records what happened if it came of real input.
const prelude = `<!doctype html><meta charset=utf-8><script>var log = []; function did(what) { log.push(window.event && !event.isTrusted ? 'untrusted ' + what : what) }</script>`

func newRig(t *testing.T) *rig { return rigWith(t, browsertest.Context(t), Options{}) }

// impatient is for a test that waits for something that never comes.
func impatient(t *testing.T) *rig {
	return rigWith(t, browsertest.Context(t), Options{Patience: 400 * time.Millisecond})
}

func rigWith(t *testing.T, c *chrome.Context, o Options) *rig {
	t.Helper()
	o.Scratch = t.TempDir()
	d, err := New(c, o)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{T: t, Driver: d, mux: http.NewServeMux()}
	server := httptest.NewServer(r.mux)
	r.base, r.far = server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	t.Cleanup(func() {
		d.Close()
		server.CloseClientConnections()
		server.Close()
	})
	return r
}

// serve adds a page, in which NEAR and FAR stand for the two sites.
func (r *rig) serve(path, html string) {
	r.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, prelude, strings.NewReplacer("NEAR", r.base, "FAR", r.far).Replace(html))
	})
}

func (r *rig) open(html string) string {
	r.Helper()
	r.pages++
	path := fmt.Sprint("/page", r.pages)
	r.serve(path, html)
	return r.ok(r.Navigate(r.Context(), r.call, r.base+path))
}

func (r *rig) ok(result Result, err error) string {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
	r.Log(result.Text)
	if r.last = result; r.call.Limit > 0 && len(result.Text) > r.call.Limit {
		r.Errorf("the output has %d bytes, and the limit is %d", len(result.Text), r.call.Limit)
	}
	return result.Text
}

// fails returns a function that takes an action's results, and gives the text of its error. A nil cause is any.
func (r *rig) fails(cause error) func(Result, error) string {
	return func(result Result, err error) string {
		r.Helper()
		if err == nil || cause != nil && !errors.Is(err, cause) {
			r.Fatalf("got %q and error %v, want error %v", result.Text, err, cause)
		}
		r.Log(err)
		return err.Error()
	}
}

func (r *rig) click(target string) string {
	r.Helper()
	return r.ok(r.Click(r.Context(), r.call, target, Left))
}

func (r *rig) fill(target, text string) string {
	r.Helper()
	return r.ok(r.Type(r.Context(), r.call, target, text, Typing{}))
}

func (r *rig) choose(target string, options ...string) string {
	r.Helper()
	return r.ok(r.Select(r.Context(), r.call, target, options))
}

func (r *rig) snapshot() string {
	r.Helper()
	return r.ok(r.Snapshot(r.Context(), r.call, ""))
}

// is checks the page's own state.
func (r *rig) is(expression, want string) {
	r.Helper()
	got, err := r.Evaluate(r.Context(), Call{}, Script{Source: "String(" + expression + ")"})
	if first, _, _ := strings.Cut(got.Text, "\n"); err != nil || strings.Trim(first, `"`) != want {
		r.Errorf("%s = %q, %v; want %q", expression, got.Text, err, want)
	}
}

// did checks what the page has recorded since the last check.
func (r *rig) did(want string) {
	r.Helper()
	r.is("log.splice(0)", want)
}

var refPattern = regexp.MustCompile(`\[e\d+ `)

// has looks for each part in the text, without the numbers of its references. A part that begins with ! must not be there.
func (r *rig) has(text string, parts ...string) {
	r.Helper()
	plain := refPattern.ReplaceAllString(text, "[")
	for _, part := range parts {
		if unwanted, ok := strings.CutPrefix(part, "!"); ok && strings.Contains(plain, unwanted) {
			r.Errorf("%q is in:\n%s", unwanted, text)
		} else if !ok && !strings.Contains(plain, part) {
			r.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// ref returns the reference of the control that a text shows with that beginning.
func (r *rig) ref(text, control string) string {
	r.Helper()
	found := regexp.MustCompile(`\[(e\d+) ` + regexp.QuoteMeta(control)).FindStringSubmatch(text)
	if found == nil {
		r.Fatalf("no %s in:\n%s", control, text)
	}
	return found[1]
}
