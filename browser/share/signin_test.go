package share

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	oldState = `{"cookies":[{"name":"sid","value":"oldsecretvalue","domain":"localhost","path":"/","expires":-1,"httpOnly":true}],"origins":[]}`
	newState = `{"cookies":[{"name":"sid","value":"newsecretvalue","url":"http://localhost:3000"}]}`
	prepares = `echo x >> runs; echo '` + newState + `' > "$OA_STATE_FILE"`
)

func TestStanding(t *testing.T) {
	past, future := time.Now().Add(-time.Hour).Unix(), time.Now().Add(time.Hour).Unix()
	one := func(name, domain string, expires int64, httpOnly bool) string {
		return fmt.Sprintf(`{"name":%q,"value":"v","domain":%q,"expires":%d,"httpOnly":%t}`, name, domain, expires, httpOnly)
	}
	jar := func(cookies ...string) string { return `{"cookies":[` + strings.Join(cookies, ",") + `]}` }
	session, theme := one("sid", ".shop.test", future, true), one("theme", "www.shop.test", future, false)
	for name, c := range map[string]struct {
		file, cookie string
		want         Standing
	}{
		"live":                       {jar(session), "", Saved},
		"from PowerShell":            {"\ufeff" + jar(session) + "\r\n", "", Saved},
		"a counter has lapsed":       {jar(session, one("_gat", ".shop.test", past, false)), "", Saved},
		"another site's has lapsed":  {jar(session, one("sid", "ads.test", past, true)), "", Saved},
		"only local storage":         {`{"origins":[{"origin":"https://www.shop.test","localStorage":[{"name":"t","value":"v"}]}]}`, "", Saved},
		"the session has lapsed":     {jar(one("sid", ".shop.test", past, true), theme), "", Expired},
		"in milliseconds":            {jar(one("sid", ".shop.test", past*1000, true)), "", Expired},
		"all have lapsed":            {jar(one("token", "api.test", past, false)), "", Expired},
		"the named one is gone":      {jar(theme), "sid", Expired},
		"the named one alone counts": {jar(session, one("bot", ".shop.test", past, true)), "sid", Saved},
		"signed out":                 {jar(), "", Missing},
		"cut short":                  {jar(session)[:30], "", Damaged},
		"other JSON":                 {`{"token":"v"}`, "", Damaged},
	} {
		s := adminOf(t, callerWith(t, Identity{URL: "https://www.shop.test", Cookie: c.cookie}))
		must(t, s.write([]byte(c.file)))
		if _, got, err := s.read(); got != c.want {
			t.Errorf("%s: %s (%v), want %s", name, got, err, c.want)
		}
	}
}

func TestPrepareRunsOnlyWhenNeeded(t *testing.T) {
	c, children := callerWith(t, Identity{Prepare: prepares, MaxAge: age(time.Hour)}), shell(t)
	s := adminOf(t, c)
	expect := func(refresh bool, runs int) {
		t.Helper()
		_, err := s.ready(t.Context(), c, children, refresh)
		if ran, _ := os.ReadFile(filepath.Join(c.Project.Root, "runs")); err != nil || len(ran) != 2*runs {
			t.Errorf("%d runs, %v; want %d", len(ran)/2, err, runs)
		}
	}
	var atOnce sync.WaitGroup
	for range 3 {
		atOnce.Go(func() { expect(false, 1) })
	}
	atOnce.Wait()
	expect(true, 2)
	must(t, os.Chtimes(s.stampPath(), time.Time{}, time.Now().Add(-2*time.Hour)))
	expect(false, 3)
	must(t, s.write([]byte("{")))
	expect(false, 4)
	if info, err := os.Stat(s.path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file: %v, %v", info, err)
	}
}

func TestBadPrepareLeavesTheOldSignIn(t *testing.T) {
	for command, want := range map[string]string{
		prepares + `; echo "saw newsecretvalue and oldsecretvalue"; echo no database >&2; exit 3`: "no database",
		`echo '< Set-Cookie: sid=secretvalue; Path=/' >&2; echo "value: 'secretvalue'"; exit 1`:   "exit status 1",
		`echo "GET http://localhost/in?t=secretvalue sid=secretvalue"; exit 1`:                    "GET http://localhost/",
		`echo '{"cookies":[{"value":"newsecretvalue' > "$OA_STATE_FILE"`:                          "not valid JSON",
		`echo '{"cookies":[],"origins":[]}' > "$OA_STATE_FILE"`:                                   "did not sign in",
		`echo '` + newState + `'`: "wrote nothing to $OA_STATE_FILE",
		`no-such-program`:         "not found",
		prepares + `; sleep 600`:  "was stopped after 1s",
	} {
		limit := "1m"
		if strings.Contains(command, "sleep") {
			limit = "1s"
		}
		c := callerWith(t, Identity{Prepare: command}, "OA_BROWSER_COMMAND_TIMEOUT="+limit)
		s := adminOf(t, c)
		must(t, s.write([]byte(oldState)))
		_, err := s.ready(t.Context(), c, shell(t), true)
		if fails(t, err, want); strings.Contains(fmt.Sprint(err), "secretvalue") {
			t.Errorf("a value shows: %v", err)
		}
		if kept, _ := os.ReadFile(s.path); string(kept) != oldState {
			t.Errorf("%s left %s", command, kept)
		}
		if _, err := os.Stat(s.path + ".new"); err == nil {
			t.Errorf("%s left its draft", command)
		}
	}
}

func TestLapsedSessionIsRememberedWithoutItsValue(t *testing.T) {
	now := time.Now()
	lapsed := cookie{Name: "sid", Value: "v", Domain: "a.test", HTTPOnly: true, Expires: float64(now.Unix() - 1)}
	theme := cookie{Name: "theme", Domain: "a.test", Expires: -1}
	if kept := (state{Cookies: withLapsed([]cookie{theme}, []cookie{lapsed, theme}, now)}); !kept.expired("", nil, now) || kept.Cookies[1].Value != "" {
		t.Errorf("kept %+v", kept)
	}
	renewed := lapsed
	renewed.Expires = -1
	if kept := (state{Cookies: withLapsed([]cookie{renewed}, []cookie{lapsed}, now)}); kept.expired("", nil, now) {
		t.Errorf("after a new sign-in, kept %+v", kept)
	}
}
