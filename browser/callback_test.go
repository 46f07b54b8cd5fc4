package browser

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/oa/oa/internal/netenv/nettest"
)

func TestASignInComesBackOnlyWhereTheApplicationAsked(t *testing.T) {
	const app = "http://localhost:3000"
	html := pages(map[string]string{
		"/":          `<a href="/login">Sign in</a> <a href="http://id.example/authorize">Partner</a>`,
		"/dashboard": `<p id=p></p><script src="/app.js"></script>`,
		"/authorize": `<iframe src="` + app + `/callback?framed"></iframe><a href="/to?` + app + `/callback?code=7">Allow</a> <a href="` + app + `/admin">Elsewhere</a>
			<a href="http://localhost:4000/callback">Neighbour</a><script>fetch("` + app + `/callback?fetched").catch(() => {})</script>`,
	})
	var mu sync.Mutex
	var heard []string
	world := nettest.New(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if mu.Lock(); strings.HasPrefix(req.Host, "localhost") && !slices.Contains([]string{"/", "/login", "/favicon.ico"}, req.URL.Path) {
			heard = append(heard, req.URL.RequestURI())
		}
		mu.Unlock()
		switch req.URL.Path {
		case "/login":
			http.Redirect(w, req, "http://id.example/authorize?redirect_uri="+app+"/callback&other=http://localhost:4000/callback", http.StatusFound)
		case "/callback":
			http.Redirect(w, req, "/dashboard", http.StatusFound)
		case "/app.js":
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, `fetch("http://localhost:8000/api").then(r => p.append("Welcome, API ", r.status))`)
		default:
			html(w, req)
		}
	}))
	world.Name("id.example", publicAddress)
	r := newRig(t)
	r.Network = world.Network()
	through := func(first, second string) string {
		r.open(app)
		r.do(`{"action":"click","target":%q}`, first)
		return r.do(`{"action":"click","target":%q}`, second)
	}
	holds(t, through("Partner", "Allow"), "private address")
	holds(t, through("Sign in", "Elsewhere"), "private address")
	holds(t, through("Sign in", "Neighbour"), "private address")
	r.open("http://id.example/authorize?redirect_uri=" + app + "/callback")
	holds(t, r.do(`{"action":"click","target":"Allow"}`), "private address")
	holds(t, through("Sign in", "Allow"), "Welcome, API 200")
	mu.Lock()
	defer mu.Unlock()
	if want := []string{"/callback?code=7", "/dashboard", "/app.js", "/api"}; !slices.Equal(heard, want) {
		t.Errorf("this machine heard %v, want %v", heard, want)
	}
}
