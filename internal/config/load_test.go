package config_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/oa/oa/internal/config"
)

type endpoint struct {
	URL   string `json:"url"`
	Slots int    `json:"slots,omitempty"`
}

var (
	model      = config.String("model", "default", "")
	backendURL = config.String("backendUrl", "", "").Guarded()
	backend    = config.Enum("backend", "", "", "ollama", "openai")
	tokens     = config.Int("contextTokens", 0, 512, "")
	linger     = config.Duration("linger", 5*time.Minute, "").HomeOnly()
	discover   = config.Strings("discover", nil, "")
	voiceModel = config.String("voice.model", "base", "")
	approve    = config.Bool("voice.approve", false, "")
	endpoints  = config.JSON("endpoints", map[string]endpoint(nil), "")
	schema     = config.NewSchema(model, backendURL, backend, tokens, linger, discover, voiceModel, approve, endpoints)
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func homeWith(t *testing.T, text string) config.Home {
	t.Helper()
	home := config.Home{Dir: t.TempDir()}
	must(t, os.WriteFile(home.ConfigFile(), []byte(text), 0o600))
	return home
}

func load(t *testing.T, home config.Home, in config.Input) *config.Values {
	t.Helper()
	v, err := config.NewLoader(schema, home).Load(in)
	must(t, err)
	return v
}

func env(pairs ...string) func(string) string {
	values := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		values[pairs[i]] = pairs[i+1]
	}
	return func(name string) string { return values[name] }
}

func TestAVariableThatCannotCountIsIgnoredWithANotice(t *testing.T) {
	pause := config.Duration("idle.pause", time.Minute, "").FileOnly()
	v, err := config.NewLoader(config.NewSchema(pause), homeWith(t, `{"idle": {"pause": "5s"}}`)).Load(config.Input{Getenv: env("OA_IDLE_PAUSE", "1s")})
	must(t, err)
	if pause.Get(v) != 5*time.Second || len(v.Notices) != 1 || !strings.Contains(v.Notices[0], "OA_IDLE_PAUSE is ignored") {
		t.Errorf("%s from %s, with %q", pause.Get(v), pause.Source(v), v.Notices)
	}
}

func TestLayers(t *testing.T) {
	home := config.Home{Dir: t.TempDir()}
	var in config.Input
	for layer, add := range []func(){
		func() {},
		func() { home = homeWith(t, `{"model": "home"}`) },
		func() { in.Project = config.ProjectFile{Path: "p", Data: []byte(`{"model": "project"}`)} },
		func() { in.Getenv = env("OA_MODEL", "variable") },
		func() { in.Flags = map[string]string{"model": "flag"} },
	} {
		add()
		v, want := load(t, home, in), config.Layer(layer)
		if model.Get(v) != want.String() || model.Source(v).Layer != want {
			t.Errorf("model = %s from %v, want %v", model.Get(v), model.Source(v), want)
		}
	}
}

func TestVariablesOfEveryType(t *testing.T) {
	v := load(t, homeWith(t, `{"endpoints.a.url": "x", "endpoints": {"a": {"slots": 2}}}`), config.Input{Getenv: env(
		"OA_BACKEND_URL", "u", "OA_BACKEND", "OpenAI", "OA_CONTEXT_TOKENS", "4096", "OA_LINGER", "1.5", "OA_DISCOVER", "a, b",
		"OA_VOICE_MODEL", "7", "OA_VOICE_APPROVE", "1", "OA_ENDPOINTS", `{"b": {"url": "y"}}`)})
	got := fmt.Sprintln(backendURL.Get(v), backend.Get(v), tokens.Get(v), linger.Get(v), discover.Get(v), voiceModel.Get(v), approve.Get(v), endpoints.Get(v))
	if want := "u openai 4096 1.5s [a b] 7 true map[a:{x 2} b:{y 0}]\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	if item, err := v.Lookup("endpoints.a.url"); err != nil || item.Value != "x" || len(v.List()) != len(schema.Names()) {
		t.Errorf("Lookup = %+v, %v", item, err)
	}
	_, err := config.NewLoader(schema, config.Home{Dir: t.TempDir()}).Load(config.Input{Flags: map[string]string{"contextTokens": "lots"}})
	if err == nil || !strings.HasPrefix(err.Error(), "--context-tokens: ") {
		t.Errorf("err = %v", err)
	}
}

func TestWhatEditorsSave(t *testing.T) {
	const text = "// mine\r\n{\"voice\": {\"model\": \"é\", /* why */},\r\n\"model\": null,} // end"
	little, big := "", ""
	for _, unit := range utf16.Encode([]rune(text)) {
		little += string([]byte{byte(unit), byte(unit >> 8)})
		big += string([]byte{byte(unit >> 8), byte(unit)})
	}
	for file, want := range map[string]string{
		text: "é", "\xef\xbb\xbf" + text: "é", "\xff\xfe" + little: "é", "\xfe\xff" + big: "é", little: "é",
		`{"voice.model": "x"}`: "x", "": "base", " \n": "base", "// nothing": "base",
	} {
		if got := voiceModel.Get(load(t, homeWith(t, file), config.Input{})); got != want {
			t.Errorf("%q: got %q", file, got)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"model\": \"a\"\n\"linger\": 1}":       ":3: not valid JSON",
		"{\n\"model\": \"a\"":                       ":2: not valid JSON",
		"[]":                                        ":1: the file must hold an object",
		"{\r\n\"modl\": \"a\"}":                     `:2: unknown key "modl"; did you mean "model"?`,
		"{\"voise\": {\n\"model\": \"a\"}}":         `:2: unknown key "voise.model"; did you mean "voice.model"?`,
		`{"zzzzzzzzzzzz": 1}`:                       "the nearest is",
		`{"voice": 1}`:                              "a group of keys",
		`{"model": {"a": 1}}`:                       "model: wants text",
		`{"backend": "olama"}`:                      `did you mean "ollama"`,
		`{"contextTokens": 5}`:                      "at least 512",
		`{"linger": "soon"}`:                        "a duration",
		`{"linger": -1}`:                            "a duration",
		`{"discover": [1]}`:                         "a list",
		`{"endpoints": {"a": {"urll": "x"}}}`:       `did you mean "url"`,
		`{"endpoints": {"a": {"url": 1}}}`:          "url wants text",
		"{\"model\": \"a\",\n\"model\": \"b\"}":     ":2: model is set twice, also on line 1",
		`{"voice.approve": "perhaps", "model": ""}`: "true or false",
	} {
		home := homeWith(t, text)
		_, err := config.NewLoader(schema, home).Load(config.Input{})
		if typed, ok := errors.AsType[*config.Error](err); !ok || typed.File != home.ConfigFile() || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func TestF24AnErrorDoesNotQuoteAFileThatHoldsAKey(t *testing.T) {
	_, err := config.NewLoader(schema, homeWith(t, "sk0123456789\n")).Load(config.Input{})
	if err == nil || strings.Contains(err.Error(), "sk0123") {
		t.Errorf("err = %v", err)
	}
}

func TestF24GuardedKeysFollowTheApprovedCopy(t *testing.T) {
	home := homeWith(t, `{"backendUrl": "home"}`)
	const approved = `{"backendUrl": "approved"}`
	for _, c := range []struct{ data, approved, url, notice string }{
		{approved, approved, "approved", ""},
		{`{"backendUrl": "approved", "model": "m"}`, approved, "approved", ""},
		{`{"backendUrl": "other"}`, "", "home", "`oa trust`"},
		{`{"backendUrl": "other"}`, approved, "approved", "`oa trust`"},
		{"", approved, "approved", "`oa trust`"},
		{`{"linger": 1}`, `{"linger": 1}`, "home", "a project cannot set linger"},
	} {
		v := load(t, home, config.Input{Project: config.ProjectFile{Path: "p", Data: []byte(c.data), Approved: []byte(c.approved)}})
		notices := strings.Join(v.Notices, "")
		if backendURL.Get(v) != c.url || linger.Get(v) != 5*time.Minute || !strings.Contains(notices, c.notice) || c.notice == "" && notices != "" {
			t.Errorf("%+v: got %s, %q", c, backendURL.Get(v), notices)
		}
	}
}

func TestAFileThatBreaksKeepsItsLastGoodSettings(t *testing.T) {
	home := homeWith(t, "")
	loader := config.NewLoader(schema, home)
	for _, step := range []struct {
		text, want string
		notices    int
	}{{`{"model": "a"}`, "a", 0}, {`{"model": `, "a", 1}, {`{"modl": "c"}`, "a", 1}, {`{"model": "b"}`, "b", 0}} {
		must(t, os.WriteFile(home.ConfigFile(), []byte(step.text), 0o600))
		v, err := loader.Load(config.Input{})
		must(t, err)
		if model.Get(v) != step.want || len(v.Notices) != step.notices {
			t.Errorf("%s: got %s, %q", step.text, model.Get(v), v.Notices)
		}
	}
}

func TestF24LastGoodSettingsAreNotThereforeApproved(t *testing.T) {
	loader := config.NewLoader(schema, homeWith(t, ""))
	for _, text := range []string{`{"backendUrl": "other"}`, "{broken"} {
		v, err := loader.Load(config.Input{Project: config.ProjectFile{Path: "p", Data: []byte(text), Approved: []byte("{broken")}})
		must(t, err)
		if got := backendURL.Get(v); got != "" {
			t.Errorf("%s: backendUrl = %s", text, got)
		}
	}
}

func TestHome(t *testing.T) {
	user, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(user)
	must(t, os.Mkdir("relative", 0o755))
	for value, want := range map[string]string{"": ".open-agents", "relative": "relative", "~/a/b": "a/b"} {
		home, err := config.OpenHome(env("HOME", user, "OA_HOME", value))
		must(t, err)
		info, err := os.Stat(home.Dir)
		must(t, err)
		if home.Dir != filepath.Join(user, want) || !filepath.IsAbs(home.Cache) || runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
			t.Errorf("OA_HOME=%s: %+v with mode %v", value, home, info.Mode())
		}
	}
	if _, err := config.FindHome(env()); err == nil {
		t.Error("a home was found with no variable set")
	}
}
