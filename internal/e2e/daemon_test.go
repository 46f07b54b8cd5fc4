//go:build linux

package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestClientsThatStartAtOnceShareOneDaemon(t *testing.T) {
	w := newWorld(t)
	var clients []*client
	for i := range 6 {
		clients = append(clients, w.start(fmt.Sprint("hello ", i)))
	}
	for _, c := range clients {
		w.holds(c.exits(0).stdout.String(), lastWord)
	}
	if log := w.read(w.home + "/daemon.log"); strings.Count(log, "is serving") != 1 || len(w.sessions()) != len(clients) {
		t.Errorf("%d conversations, and the log says:\n%s", len(w.sessions()), log)
	}
}

func TestDaemonLingersOutButNotInMidTask(t *testing.T) {
	w := newWorld(t)
	w.setenv("OA_LINGER=1s")
	w.model.queue(modelserver.Say("Slowly.").After(1500 * time.Millisecond))
	w.holds(w.oa("hello"), "Slowly.")
	// Asking for the status, however often, is no reason to stay.
	w.await("the daemon to exit", func() bool { return w.daemon() == 0 })
	w.holds(w.oa("--continue", "again"), lastWord)
}

func TestNewerClientDrainsTheDaemon(t *testing.T) {
	w := newWorld(t)
	newer, tomorrow := w.root+"/oa", time.Now().Add(24*time.Hour)
	w.command("cp", program, newer).start().exits(0)
	w.must(os.Chtimes(newer, tomorrow, tomorrow))
	gate := make(chan struct{})
	w.model.queue(modelserver.Say("Finished in peace.").When(gate))
	working := w.start("hello")
	w.awaitRequests(1)
	old := w.daemon()

	upgrading := w.command(newer, "hello").start()
	w.await("the drain", func() bool { return decode[api.Status](w, w.oa("status", "--json")).Draining })
	close(gate)
	w.holds(working.exits(0).stdout.String(), "Finished in peace.")
	upgrading.exits(0)
	w.await("the old daemon to exit", func() bool { return !alive(old) })

	w.command(newer, "hello").start().exits(0)
	current := w.daemon()
	if w.oa("hello"); w.daemon() != current {
		t.Error("an older client replaced the daemon")
	}
}

func TestVeryLongHome(t *testing.T) {
	w := newWorld(t)
	w.home += strings.Repeat("/a folder with a long name", 12)
	w.setenv("OA_HOME="+w.home, "OA_ALLOW=shell")
	w.write("a.txt", "milk")
	w.model.queue(shell(`oa tool file_read '{"path":"a.txt"}'`))
	w.holds(w.task("look")[0].output, "milk")
	if w.oa("shutdown"); w.exists(api.SocketPath(config.Home{Dir: w.home})) {
		t.Error("the socket is left behind")
	}
}

func TestHomeAndSocketAreTheOwnersAlone(t *testing.T) {
	w := newWorld(t)
	w.oa("hello")
	for _, name := range []string{"", "/oa.sock", "/token", "/state.db", "/daemon.log"} {
		if info, err := os.Stat(w.home + name); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	_, err := api.NewClient(w.home+"/oa.sock", "").Status(t.Context())
	if refusal, ok := errors.AsType[*api.Error](err); !ok || refusal.Code != api.Forbidden {
		t.Errorf("a request with no token gives %v", err)
	}
}

func TestServeNamesWhatItIgnores(t *testing.T) {
	w := newWorld(t)
	server := w.start("serve", "--backend-url", nowhere, "--model", "other").shows("is serving")
	w.holds(server.stderr.String(), "No effect on `oa serve`: --backend-url, --model", "OA_BACKEND_URL")
	w.holds(w.oa("hello"), lastWord)
	w.holds(w.start("serve").exits(1).stderr.String(), "running already")
	w.must(server.cmd.Process.Signal(syscall.SIGTERM))
	server.exits(0)
}

func TestDaemonTakesEachClientsEnvironment(t *testing.T) {
	w := newWorld(t)
	poor := w.command(program, "hello")
	poor.cmd.Env = append(slices.Clip(w.environ), "PATH=/nonexistent", "COLOUR=red")
	poor.start().exits(0)

	w.write("bin/greet", "#!/bin/sh\necho hello, $(echo ${COLOUR:-plain} | tr a-z A-Z) world\n")
	w.must(os.Chmod(w.path("bin/greet"), 0o755))
	w.setenv("PATH=/usr/bin:/bin:"+w.path("bin"), "OA_ALLOW=shell")
	w.model.queue(shell("greet"))
	w.holds(w.task("greet me")[0].output, "hello, PLAIN world")
}

func TestClientsProxyReachesTheDaemonsRequests(t *testing.T) {
	w := newWorld(t)
	w.oa("hello")
	target, err := url.Parse(w.model.URL)
	w.must(err)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	defer proxy.Close()
	// The name can never resolve, so only the proxy can have carried the request.
	w.setenv("HTTP_PROXY="+proxy.URL, "OA_BACKEND_URL=http://models.invalid:11434")
	w.holds(w.oa("hello"), lastWord)
}

func TestSlowDiscoveryHoldsUpNobodyElse(t *testing.T) {
	w := newWorld(t)
	w.oa("hello")
	owner, err := api.OwnerClient(config.Home{Dir: w.home})
	w.must(err)
	// The probe is answered with whether the daemon served another request while it was open.
	served := make(chan bool, 1)
	var once sync.Once
	slow := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		once.Do(func() {
			_, err := owner.Status(r.Context())
			served <- err == nil
		})
		http.NotFound(out, r)
	}))
	defer slow.Close()
	w.setenv("OA_BACKEND_URL=", "OA_DISCOVER="+slow.URL)
	w.start("hello").exits(2)
	if !<-served {
		t.Error("the daemon answered nobody while it looked for a server")
	}
}
