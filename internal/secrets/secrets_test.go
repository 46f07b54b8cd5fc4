package secrets_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/secrets"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) (store secrets.Store, path string) {
	home := config.Home{Dir: t.TempDir()}
	return secrets.NewStore(home), filepath.Join(home.Dir, "secrets.json")
}

func nothingSet(string) string { return "" }

func TestF24AKeyGoesOnlyToItsURL(t *testing.T) {
	store, _ := newStore(t)
	must(t, store.SaveKey("https://api.example/team/v1/", " team\n"))
	must(t, store.SaveKey("https://api.example/team/special", "special"))
	for url, want := range map[string]string{
		"https://api.example/team": "team", "HTTPS://API.example:443/team/v1/models": "team", "https://api.example/team/special/v1": "special",
		"http://api.example/team": "", "https://api.example:8443/team": "", "https://api.example.other/team": "", "https://api.example/team2": "",
		"https://api.example": "", "https://api.example@other/team": "", "https://api.example/team/../other": "",
	} {
		if got, err := store.Key(url, nothingSet); err != nil || got != want {
			t.Errorf("%s: %q, %v, want %q", url, got, err, want)
		}
	}
	if store.SaveKey("api.example", "k") == nil || store.SaveKey("https://a", "k\nk") == nil {
		t.Error("a bad URL or key was saved")
	}
}

func TestWorkWithNoClientHasWhatClientsSupplied(t *testing.T) {
	store, path := newStore(t)
	must(t, store.Remember([]string{"PATH=/bin"}))
	if _, err := os.Stat(path); err == nil {
		t.Error("a file was written with nothing to keep")
	}
	must(t, store.SaveKey("https://a", "${GROQ}"))
	must(t, store.RememberKey("https://b", "brought-along"))
	if _, err := store.Key("https://a", nothingSet); err == nil || !strings.Contains(err.Error(), "export GROQ") {
		t.Errorf("err = %v", err)
	}
	client := []string{"GROQ=value-of-groq", "https_proxy=http://proxy", "HF_ENDPOINT=e", "SSL_CERT_FILE=/ca", "OTHER_KEY=1"}
	must(t, store.Remember(client))
	before, _ := os.Stat(path)
	must(t, store.Remember(client[:2]))
	if after, _ := os.Stat(path); !os.SameFile(before, after) || runtime.GOOS != "windows" && after.Mode().Perm() != 0o600 {
		t.Errorf("the file was written again, or has mode %v", after.Mode())
	}
	must(t, store.Remember([]string{"HF_ENDPOINT="}))

	a, _ := store.Key("https://a", nil)
	b, _ := store.Key("https://b", nil)
	forOtherClient, _ := store.Key("https://b", nothingSet)
	kept, _ := store.Environ()
	known, _ := store.Known(nil)
	got := fmt.Sprintf("%s %s %q %v %v", a, b, forOtherClient, kept, known)
	if want := `value-of-groq brought-along "" [GROQ=value-of-groq SSL_CERT_FILE=/ca https_proxy=http://proxy] [brought-along value-of-groq]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	must(t, store.DeleteKey("https://a"))
	if data, _ := os.ReadFile(path); strings.Contains(string(data), "GROQ") {
		t.Errorf("a deleted key is still there: %s", data)
	}
}

func TestF28KeysAreNotLost(t *testing.T) {
	store, path := newStore(t)
	var wg sync.WaitGroup
	for i := range 13 {
		wg.Go(func() {
			if err := store.SaveKey(fmt.Sprint("https://host", i), fmt.Sprint("key", i)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if known, err := store.Known(nil); err != nil || len(known) != 13 {
		t.Errorf("keys = %v, %v", known, err)
	}
	for _, text := range []string{"", `{"keys": {"https://a": "sk-private`, `{"keys": {}, "newer": 1}`} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		err := store.SaveKey("https://b", "k")
		if data, _ := os.ReadFile(path); err == nil || strings.Contains(err.Error(), "sk-private") || string(data) != text {
			t.Errorf("%q: %v, and the file holds %q", text, err, data)
		}
	}
}

func TestF24ToolsGetNoSecrets(t *testing.T) {
	harmless := []string{
		"PATH=/bin", "KEYBOARD=de", "TOKENIZERS_PARALLELISM=1", "GIT_AUTHOR_NAME=A", "EMAIL=a@b.c", "OA_HOME=/h", "PGUSER=postgres",
		"REMOTE=git@host:a/b", "REPO=ssh://git@host:22/a", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=a.b", "GIT_CONFIG_VALUE_0=c",
	}
	session := []string{"DISPLAY=:0", "DBUS_SESSION_BUS_ADDRESS=x", "SSH_AUTH_SOCK=/s", "DOCKER_HOST=unix:///d"}
	secret := []string{
		"OA_API_KEY=k", "OA_ALLOW=shell", "OA_YES=1", "GITHUB_TOKEN=ghp_0123456789", "aws_secret_access_key=x", "PGPASSWORD=postgres",
		"npm_config__authToken=x", "COPY=Bearer ghp_0123456789", "ODD=saved-key-123",
	}
	urls := []string{"https_proxy=http://me:p%40ss@proxy:8080", "ALL_PROXY=me:pass@proxy:1080", "DATABASE_URL=postgres://u:pw@db/x"}
	cleaned := []string{"https_proxy=http://proxy:8080", "ALL_PROXY=proxy:1080", "DATABASE_URL=postgres://db/x"}

	sandboxed, login := secrets.ToolEnviron(slices.Concat(harmless, secret, urls, session), "saved-key-123")
	if !slices.Equal(sandboxed, slices.Concat(harmless, cleaned)) || !slices.Equal(login, slices.Concat(harmless, cleaned, session)) {
		t.Errorf("sandboxed = %q\nlogin = %q", sandboxed, login)
	}
	if sandboxed, _ := secrets.ToolEnviron(nil); sandboxed == nil {
		t.Error("nil would give a command the daemon's environment")
	}
}

func TestRedactor(t *testing.T) {
	store, _ := newStore(t)
	known, err := store.Known([]string{
		"A_TOKEN=abcd-1234", "B_KEY=1234-wxyz", `C_SECRET=a"b/c d-12`, "SHORT_KEY=1", "PGPASSWORD=postgres", "KEY_FILE=/etc/some/key",
		"HTTP_PROXY=http://u:hunter%402x@p",
	})
	must(t, err)
	r := secrets.NewRedactor(known...)
	for text, want := range map[string]string{
		"x abcd-1234 y abcd-1234":   "x # y #",
		"abcd-1234-wxyz!":           "#!",
		`"a\"b/c d-12" hunter@2x`:   `"#" #`,
		"?k=a%22b%2Fc+d-12":         "?k=#",
		"1 postgres /etc/some/key.": "1 postgres /etc/some/key.",
	} {
		if got := r.Redact(text); got != strings.ReplaceAll(want, "#", secrets.Placeholder) {
			t.Errorf("%q: got %q", text, got)
		}
	}
	if n := testing.AllocsPerRun(10, func() { r.Redact("nothing to hide") }); n != 0 {
		t.Errorf("clean text costs %v allocations", n)
	}
}

func TestOnlySecretValuesAreRedacted(t *testing.T) {
	store, _ := newStore(t)
	for entry, secret := range map[string]bool{
		"AUTH_URL=http://localhost:3000": false, "TOKEN_URL=https://example.com/oauth2/token": false, "SORT_KEY=created_at": false,
		"PARTITION_KEY=customerId": false, "CACHE_KEY=user-profile-v2": false, "SSH_KEY=~/.ssh/id_rsa": false,
		"SECRETS=/run/secrets": false, "TOKEN_HEADER=X-Auth-Token": false,
		"AUTH_URL=https://example.com/?k=1": true, "AUTH_URL=https://example.com/a81Xk20dLq": true, "SENTRY_DSN=https://abc@example.com/1": true,
		"WEBHOOK=https://example.com/my-topic": true, "DB_PASSWORD=correct-horse": true, "API_KEY=my-local-key": true,
		"MAPS_KEY=a81Xk20dLq": true, "X_KEY=kQzPwRtYbNmA": true, "AWS_SECRET_ACCESS_KEY=/k3Jd8+Qw/zP0aLx": true, "BASIC_AUTH=admin:hunter": true,
	} {
		known, err := store.Known([]string{entry})
		must(t, err)
		_, value, _ := strings.Cut(entry, "=")
		if got := secrets.NewRedactor(known...).Redact(value); (got != value) != secret {
			t.Errorf("%s is shown as %s", entry, got)
		}
	}
}
