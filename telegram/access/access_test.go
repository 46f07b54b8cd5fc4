package access

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

const (
	owner, ann, bob = 100, 201, 202
	club, pub       = -1001, -1002
)

var bot = botapi.User{ID: 9, IsBot: true, Username: "Desk_bot"}

type world struct {
	*Keeper
	t      *testing.T
	caller *feature.Caller
}

// newWorld takes the members of the settings' "telegram" object.
func newWorld(t *testing.T, settings string, environ ...string) *world {
	t.Helper()
	home, schema := config.Home{Dir: t.TempDir()}, config.NewSchema(Settings()...)
	must(t, os.WriteFile(home.ConfigFile(), []byte(`{"telegram": {`+settings+`}}`), 0o600))
	c := &feature.Caller{Home: home, Schema: schema, Environ: environ}
	must(t, c.Locate(config.NewLoader(schema, home), t.TempDir(), nil))
	db, err := store.Open(filepath.Join(home.Dir, "state.db"), Tables)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return &world{New(db, bot, c.Refreshed), t, c}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// restart keeps nothing but the store and the settings.
func (w *world) restart() { w.Keeper = New(w.db, bot, w.caller.Refreshed) }

func (w *world) intercept(m *botapi.Message) string {
	w.t.Helper()
	reply, handled, err := w.Intercept(m)
	must(w.t, err)
	if handled != (reply != "") {
		w.t.Errorf("handled = %v with the reply %q", handled, reply)
	}
	return reply
}

func says(user, chat int64, text string, changes ...func(*botapi.Message)) *botapi.Message {
	m := &botapi.Message{From: &botapi.User{ID: user, FirstName: "Someone"}, Chat: botapi.Chat{ID: chat, Type: "private"}, Text: text}
	if chat < 0 {
		m.Chat.Type, m.Chat.Title = "supergroup", "Club"
	}
	for _, change := range changes {
		change(m)
	}
	return m
}

func forwarded(m *botapi.Message) {
	m.Forward = &botapi.Origin{Type: "user", User: &botapi.User{ID: owner}}
}
func viaBot(m *botapi.Message)    { m.ViaBot = &botapi.User{ID: 77, IsBot: true} }
func anonymous(m *botapi.Message) { m.SenderChat = &m.Chat }

func TestRankFollowsTheSendersID(t *testing.T) {
	const alone, all = `"admin": 100`, `"admin": 100, "allow": "everyone"`
	for _, c := range []struct {
		name, settings string
		message        *botapi.Message
		want           desk.Rank
	}{
		{"no settings", ``, says(owner, owner, ""), ""},
		{"no admin and no sender", ``, says(0, owner, ""), ""},
		{"admin in private", alone, says(owner, owner, ""), desk.Admin},
		{"admin in any group", alone, says(owner, club, ""), desk.AdminInGroup},
		{"admin's forward", alone, says(owner, owner, "", forwarded), desk.Admin},
		{"admin cannot be denied", alone + `, "deny": [100, -1001]`, says(owner, club, ""), desk.AdminInGroup},
		{"stranger", alone, says(ann, ann, ""), ""},
		{"stranger named as the admin", alone, says(ann, ann, "", func(m *botapi.Message) { m.From.Username, m.From.FirstName = "100", "100" }), ""},
		{"forward of the admin", all, says(ann, ann, "", forwarded), desk.Public},
		{"reply to the admin", all, says(ann, club, "", func(m *botapi.Message) { m.ReplyTo = says(owner, club, "") }), desk.Public},
		{"named user", `"allow": [201]`, says(ann, ann, ""), desk.Public},
		{"named user in any group", `"allow": [201]`, says(ann, club, ""), desk.Public},
		{"beside a named user", `"allow": [201]`, says(bob, club, ""), ""},
		{"open group", `"allow": [-1001]`, says(ann, club, ""), desk.Public},
		{"its member in private", `"allow": [-1001]`, says(ann, ann, ""), ""},
		{"another group", `"allow": [-1001]`, says(ann, pub, ""), ""},
		{"denied in an open group", `"allow": [-1001], "deny": [201]`, says(ann, club, ""), ""},
		{"named user in a denied group", `"allow": [201], "deny": [-1001]`, says(ann, club, ""), ""},
		{"denied among everyone", all + `, "deny": [201]`, says(ann, ann, ""), ""},
		{"anonymous admin", all, says(owner, club, "", anonymous), ""},
		{"shared id", all, says(1087968824, club, ""), ""},
		{"linked channel", all, says(777000, club, ""), ""},
		{"another bot", all, says(owner, club, "", func(m *botapi.Message) { m.From.IsBot = true }), ""},
		{"channel", all, says(owner, club, "", func(m *botapi.Message) { m.Chat.Type = "channel" }), ""},
		{"no sender", all, says(owner, club, "", func(m *botapi.Message) { m.From = nil }), ""},
	} {
		if got := newWorld(t, c.settings).Judge(c.message); got != c.want {
			t.Errorf("%s: rank = %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAPressHasTheRankOfWhoPressed(t *testing.T) {
	w := newWorld(t, `"admin": 100`)
	for _, c := range []struct {
		user    int64
		message *botapi.Message
		want    desk.Rank
	}{
		{owner, says(bot.ID, owner, ""), desk.Admin},
		{owner, says(bot.ID, club, ""), desk.AdminInGroup},
		{ann, says(owner, owner, ""), ""},
		{owner, nil, ""},
	} {
		if got := w.JudgePress(&botapi.CallbackQuery{From: botapi.User{ID: c.user}, Message: c.message}); got != c.want {
			t.Errorf("press of %d below %+v: rank = %q, want %q", c.user, c.message, got, c.want)
		}
	}
}

func TestNobodyIsServedWithoutSettings(t *testing.T) {
	w := newWorld(t, `"admin": 100`)
	k := New(w.db, bot, func() (*feature.Caller, error) { return nil, errors.New("unreadable") })
	m := says(owner, owner, "hello")
	if _, _, err := k.Intercept(m); err == nil || k.Judge(m) != "" {
		t.Errorf("Intercept's error = %v, rank = %q", err, k.Judge(m))
	}
}

func TestListsAreReadInEveryUsualForm(t *testing.T) {
	for _, raw := range []string{`[201, -1001, "everyone"]`, `["201", "−1001", "Everyone", 201]`, `"0201, -1001 everyone"`} {
		var l List
		if err := json.Unmarshal([]byte(raw), &l); err != nil || !slices.Equal(l, List{"201", "-1001", Everyone}) {
			t.Errorf("%s = %q, %v", raw, l, err)
		}
	}
	for _, raw := range []string{`["@ann"]`, `[777000]`, `[1.5]`, `{"a": 1}`, `true`, `[0]`} {
		if err := json.Unmarshal([]byte(raw), new(List)); err == nil {
			t.Errorf("%s was accepted", raw)
		}
	}
}

func TestABadAdminIsRefusedWithTheReason(t *testing.T) {
	for text, want := range map[string]string{
		"@ann": "/telegram status", "+4915112345678": "phone number", "-1001": "is a group", "136817688": "all channels",
		"99999999999999999999": "no numeric", "123:SECRET": "--key",
	} {
		if _, err := ParseUser(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: %v, want it to say %q", text, err, want)
		}
	}
}

func TestAllowAndDenyUndoEachOther(t *testing.T) {
	w := newWorld(t, ``)
	must(t, Allow(w.caller, "201", "202", Everyone))
	must(t, Deny(w.caller, "201"))
	if w.Judge(says(ann, ann, "")) != "" || w.Judge(says(303, 303, "")) != desk.Public {
		t.Errorf("after denying one of everyone: %+v", w.Rules())
	}
	must(t, Deny(w.caller, Everyone))
	must(t, Allow(w.caller, "201"))
	if r := w.Rules(); !slices.Equal(r.Allow, List{"202", "201"}) || len(r.Deny) != 0 {
		t.Errorf("rules = %+v", r)
	}
}

func TestAChangeThatAVariableOverridesIsRefused(t *testing.T) {
	w := newWorld(t, ``, "OA_TELEGRAM_ALLOW=everyone", "OA_TELEGRAM_ADMIN=100")
	for variable, err := range map[string]error{"OA_TELEGRAM_ALLOW": Deny(w.caller, Everyone), "OA_TELEGRAM_ADMIN": SetAdmin(w.caller, ann)} {
		if err == nil || !strings.Contains(err.Error(), variable) {
			t.Errorf("error = %v, want it to name %s", err, variable)
		}
	}
}

func TestTheAdminOpensAGroupFromInside(t *testing.T) {
	w := newWorld(t, `"admin": 100`)
	for _, m := range []*botapi.Message{
		says(ann, club, "/telegram allow"), says(owner, club, "/telegram allow", forwarded), says(owner, club, "/telegram allow", anonymous),
		says(owner, club, "/telegram@other_bot allow"), says(owner, club, "/telegram allow everyone"), says(owner, owner, "/telegram allow"),
	} {
		if reply := w.intercept(m); reply != "" || len(w.Rules().Allow) != 0 {
			t.Fatalf("%+v got %q, and the rules are %+v", m, reply, w.Rules())
		}
	}
	if reply := w.intercept(says(owner, club, "/telegram@desk_bot allow")); !strings.Contains(reply, "/setprivacy") || w.Judge(says(ann, club, "")) != desk.Public {
		t.Errorf("allow: %q, %+v", reply, w.Rules())
	}
	if reply := w.intercept(says(owner, club, "/telegram deny")); reply == "" || w.Judge(says(ann, club, "")) != "" {
		t.Errorf("deny: %q, %+v", reply, w.Rules())
	}
}

func TestMigrationMovesBothLists(t *testing.T) {
	w := newWorld(t, `"allow": [-5, 201], "deny": [-6]`)
	for range 2 {
		must(t, errors.Join(w.Migrate(-5, club), w.Migrate(-6, pub), w.Migrate(-7, -1003), w.Migrate(ann, -1004)))
	}
	if r := w.Rules(); !slices.Equal(r.Allow, List{"201", "-1001"}) || !slices.Equal(r.Deny, List{"-1002"}) {
		t.Errorf("rules = %+v", r)
	}
}

func TestTheLastStrangersAreListedUntilAllowed(t *testing.T) {
	w := newWorld(t, `"admin": 100`)
	for user := range int64(2 * strangersKept) {
		w.intercept(says(1000+user, 1000+user, "hello"))
	}
	w.intercept(says(ann, club, "@desk_bot hello", func(m *botapi.Message) { m.From.FirstName = "A\x1b[2J\u202enn\n" + strings.Repeat("n", 60) }))
	w.intercept(says(bob, club, "not for the bot"))
	w.intercept(says(owner, owner, "hello"))
	w.restart()
	strangers, err := w.Strangers()
	must(t, err)
	if s := strangers[0]; len(strangers) != strangersKept || s.User != ann || s.Group != club || s.Name != "A[2J"+strings.Repeat("n", 27)+"…" {
		t.Fatalf("strangers = %+v", strangers)
	}
	must(t, Allow(w.caller, "-1001"))
	if strangers, _ = w.Strangers(); strangers[0].User == ann {
		t.Errorf("one who is served is still listed: %+v", strangers)
	}
}

func TestAMigrationThatCannotBeSavedHoldsUpNoMessage(t *testing.T) {
	w := newWorld(t, ``, "OA_TELEGRAM_ALLOW=-5")
	must(t, w.Migrate(-5, club))
	if r := w.Rules(); !slices.Equal(r.Allow, List{"-5"}) {
		t.Errorf("rules = %+v", r)
	}
}

func TestEveryoneIsNoEntryOfTheDenyList(t *testing.T) {
	w := newWorld(t, `"allow": "everyone"`)
	if err := w.caller.Schema.Set(w.caller.Home.Target(), DenyKey.Name(), Everyone); err == nil || !strings.Contains(err.Error(), "telegram.allow") {
		t.Errorf("a denial that would deny nobody gave %v", err)
	}
}
