package chrome_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/oa/oa/browser/browsertest"
)

func TestChromeAsksForNothingOfItsOwn(t *testing.T) {
	log, address := filepath.Join(t.TempDir(), "net.json"), site(t)
	options := browsertest.Options(t)
	options.Flags = []string{"--log-net-log=" + log, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}
	b := browsertest.Launch(t, options)
	eval(t, open(t, b.Default(), address), "new Promise(done => setTimeout(done, 2000))")
	b.Close()
	text, err := os.ReadFile(log)
	if err != nil || !strings.Contains(string(text), address) {
		t.Fatalf("the log lacks the page's own request: %v", err)
	}
	for _, request := range regexp.MustCompile(`"url":"(https?://[^"/]*)`).FindAllStringSubmatch(string(text), -1) {
		if !strings.HasPrefix(request[1], "http://127.0.0.1:") {
			t.Errorf("it asked for %s", request[1])
		}
	}
}
