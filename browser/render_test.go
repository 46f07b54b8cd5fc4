package browser

import (
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oa/oa/internal/netenv/nettest"
)

// publicAddress is dialled only in a nettest.World.
const publicAddress = "93.184.216.34"

// pages answers each path with its HTML, and /to?URL with a redirect.
func pages(html map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/to" {
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Access-Control-Allow-Origin", "*")
		fmt.Fprint(w, html[r.URL.Path])
	}
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// inWorld gives the rig a network in memory, in which shop.example is public and nas.example is not.
func (r *rig) inWorld(html map[string]string) *nettest.World {
	world := nettest.New(r.t, pages(html))
	world.Name("shop.example", publicAddress)
	world.Name("nas.example", "192.168.1.9")
	r.Network = world.Network()
	return world
}

func (r *rig) render(address string) (html, final string, err error) {
	return r.Render(r.t.Context(), r.caller, r.env, address)
}

func TestRenderWaitsForScriptsAndShowsShadowTrees(t *testing.T) {
	r := newRig(t)
	site := serve(t, pages(map[string]string{
		"/":     `<script>alert("hello"); location.replace("/app")</script>`,
		"/data": "Late news",
		"/app": `<p id=p></p><div id=d>slotted</div><script>
			d.attachShadow({mode: "open"}).innerHTML = "<b>Shadow <slot></slot></b>"
			fetch("/data").then(r => r.text()).then(text => p.textContent = text + " \ud83d")</script>`,
	}))
	html, final, err := r.render(site)
	must(t, err)
	holds(t, html, `<p id="p">Late news`, "<b>Shadow slotted</b>")
	if final != site+"/app" {
		t.Errorf("ended at %s", final)
	}
}

func TestRenderGivesUpOnAPageThatHangs(t *testing.T) {
	r := newRig(t)
	site := serve(t, pages(map[string]string{"/hang": "<script>for (;;);</script>", "/": "Fine"}))
	patient := r.caller
	var err error
	r.caller, err = patient.With(loadTimeout.Name(), "2s")
	must(t, err)
	_, _, err = r.render(site + "/hang")
	fails(t, err, "did not finish loading in 2s")
	r.caller = patient
	html, _, err := r.render(site)
	must(t, err)
	holds(t, html, "Fine")
}

// canary listens on loopback for whatever gets round the guard, by TCP and by UDP.
func canary(t *testing.T) (tcp, udp string, heard *atomic.Int32) {
	heard = new(atomic.Int32)
	stream, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	packets, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { stream.Close(); packets.Close() })
	go func() {
		if conn, err := stream.Accept(); err == nil {
			heard.Add(1)
			conn.Close()
		}
	}()
	go func() {
		if _, _, err := packets.ReadFrom(make([]byte, 2048)); err == nil {
			heard.Add(1)
		}
	}()
	return stream.Addr().String(), packets.LocalAddr().String(), heard
}

const everyRoute = `<img src="http://$TCP/"><iframe src="http://nas.example/"></iframe><link rel=preconnect href="http://$TCP"><p id=p><script>
	const closed = (socket) => new Promise((done) => { socket.onerror = socket.onclose = done })
	const busy = setInterval(() => p.textContent = Math.random(), 50)
	const peer = new RTCPeerConnection({iceServers: [{urls: "stun:$UDP"}, {urls: ["turn:$UDP", "turn:$TCP?transport=tcp"], username: "u", credential: "c"}]})
	peer.createDataChannel("d")
	navigator.sendBeacon("http://$TCP/")
	Promise.allSettled([
		fetch("http://$TCP/"), fetch("https://$TCP/"), fetch("http://nas.example/"), fetch("/to?http://nas.example/"), fetch("http://rebound.example/").then(() => fetch("http://rebound.example:81/")),
		closed(new WebSocket("ws://$TCP/")), closed(new WebSocket("wss://nas.example/")), closed(new EventSource("http://nas.example/")),
		new Promise((done) => new Worker(URL.createObjectURL(new Blob(['fetch("http://$TCP/").finally(() => postMessage(1))']))).onmessage = done),
		peer.setLocalDescription().then(() => new Promise((done) => { peer.onicecandidate = (e) => e.candidate || done(); setTimeout(done, 2000) })),
	]).then(() => { clearInterval(busy); p.textContent = "tried " + "all" })</script>`

func TestAPublicPageReachesNothingPrivate(t *testing.T) {
	r := newRig(t)
	tcp, udp, heard := canary(t)
	for _, publicOnly := range []bool{true, false} {
		r.env.PublicOnly = publicOnly
		world := r.inWorld(map[string]string{"/routes": strings.NewReplacer("$TCP", tcp, "$UDP", udp).Replace(everyRoute)})
		world.Name("rebound.example", publicAddress, "10.0.0.7")
		html, _, err := r.render("http://shop.example/routes")
		must(t, err)
		holds(t, html, "tried all")
		for _, private := range []string{"http://nas.example/", "http://" + tcp, "https://" + tcp} {
			_, _, err = r.render("http://shop.example/to?" + private)
			fails(t, err, "private address")
		}
		if others := slices.DeleteFunc(world.Dialled(), func(to string) bool { return to == publicAddress+":80" }); len(others) > 0 || heard.Load() > 0 {
			t.Errorf("with PublicOnly %v it dialled %v, and %d listeners heard of it", publicOnly, others, heard.Load())
		}
	}
}

func TestOnlyAHostThatMayBePrivateIs(t *testing.T) {
	r := newRig(t)
	r.inWorld(map[string]string{"/api": "From the API", "/": `<p id=p><script>fetch("http://nas.example:8080/api").then(r => r.text()).then(t => p.append(t))</script>`})
	html, _, err := r.render("http://nas.example/")
	must(t, err)
	holds(t, html, "From the API")
	_, _, err = r.render("http://nas.example/to?http://shop.example/to?http://nas.example/")
	fails(t, err, "private address")

	r.env.Stranger = func(string) bool { return true }
	_, _, err = r.render("http://nas.example/")
	fails(t, err, "private address")
	r.env.Stranger, r.env.PublicOnly = nil, true
	_, _, err = r.render("http://nas.example/")
	fails(t, err, "private address")
	_, _, err = r.render("http://absent.example/")
	fails(t, err, "no host named absent.example")
}

func authorityOf(t *testing.T, server *httptest.Server) string {
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return bundle
}

func TestTheCallersCertificateAuthorityIsTrusted(t *testing.T) {
	server := httptest.NewTLSServer(pages(map[string]string{"/": "Secure"}))
	t.Cleanup(server.Close)
	r := newRig(t)
	_, _, err := r.render(server.URL)
	fails(t, err, "ERR_CERT_AUTHORITY_INVALID")

	r.caller.Environ = append(r.caller.Environ, "SSL_CERT_FILE="+authorityOf(t, server))
	html, _, err := r.render(server.URL)
	must(t, err)
	holds(t, html, "Secure")
}

func TestTheProxyWantsItsToken(t *testing.T) {
	world := nettest.New(t, pages(nil))
	world.Name("shop.example", publicAddress)
	p, err := startProxy(func(string) string { return "" }, world.Network(), true)
	must(t, err)
	defer p.close()
	for password, want := range map[string]int{"guess": http.StatusProxyAuthRequired, p.token: http.StatusOK} {
		via := &url.URL{Scheme: "http", Host: p.address, User: url.UserPassword(proxyUser, password)}
		response, err := (&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(via)}}).Get("http://shop.example/")
		must(t, err)
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("status %d, want %d", response.StatusCode, want)
		}
	}
}
