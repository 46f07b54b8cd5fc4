package telegram

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/outbox"
	"github.com/oa/oa/telegram/telegramtest"
)

func TestATokenIsTakenAsItIsPasted(t *testing.T) {
	for _, form := range []string{`--key %s`, `--key=%s`, `--key "%s"`, "--key “%s”", "--key `%s`", `--key <%s>`, `--key bot%s`, `—key %s`, "--key \u200e%s."} {
		b := newBridge(t)
		b.says(fmt.Sprintf(form, b.tg.Token), "The token of @"+b.tg.Bot.Username+" is saved", "/telegram start")
		if r, err := savedRoute(b.caller()); err != nil || r.token != b.tg.Token {
			t.Errorf("%s: saved %q, %v", form, r.token, err)
		}
		if files := b.filesWith(b.tg.Token); !slices.Equal(files, []string{"secrets.json"}) {
			t.Errorf("%s: the token is in %q", form, files)
		}
	}
}

func TestATokenInAVariableServesWithoutItsClient(t *testing.T) {
	b := newBridge(t)
	b.refuses(b.caller(), "--key $BOT", "$BOT, which is not set")
	b.terminal.Environ = []string{"BOT=" + b.tg.Token + "\n"}
	b.says("--key $BOT", "is saved")
	b.terminal.Environ = nil
	b.says("start", "Telegram is on as @")
}

func TestTheTokenGoesOnlyToItsServerAndNotToAModelThere(t *testing.T) {
	b, other := newBridge(t).switchedOn(), telegramtest.Run(t, telegramtest.Config{})
	if key, err := secrets.NewStore(b.terminal.Home).Key(b.tg.URL+"/v1", nil); key != "" || err != nil {
		t.Errorf("a model on that host has the key %q, %v", key, err)
	}
	must(t, b.terminal.Schema.Set(b.terminal.Home.Target(), apiURL.Name(), other.URL))
	b.says("status", "there is no token for "+other.URL)
	if status := b.parts.Status(); status.Healthy || len(other.Requests()) > 0 {
		t.Errorf("status = %+v, and the other server got %v", status, other.Requests())
	}
	b.says("--key "+other.Token, "Telegram is on as @")
	other.Send(ann.Says("/start"))
	b.sees(other, ann.ID, "This is oa")
}

func TestAMistakeSavesNothingAndRepeatsNoToken(t *testing.T) {
	b := newBridge(t)
	token, bot := b.tg.Token, fmt.Sprint(b.tg.Bot.ID)
	for args, want := range map[string]string{
		"":                                   "@BotFather",
		"start":                              "--key TOKEN",
		"pair":                               "--key TOKEN",
		"--key":                              "needs a value",
		"--key=":                             "needs a value",
		"--key " + token + "x":               "refuses that token",
		"--key " + secretOf(token):           "not a bot's token",
		"--key " + token + "/../x":           "not a bot's token",
		"--key" + token:                      "usage",
		token:                                "after --key",
		"--admin " + token:                   "--key",
		"--key " + token + " --admin @ann":   "/telegram pair",
		"--key " + token + " --admin " + bot: "the bot itself",
		"--key " + token + " --local":        "--local",
		"--key " + token + " startt":         `"start"`,
		"--admin 1087968824":                 "anonymous admins",
		"allow":                              "say whom",
		"allow 5 @bob":                       "no numeric",
		"stop now":                           "nothing more",
	} {
		b.refuses(b.caller(), args, want)
		if rules := access.RulesOf(b.caller().Settings); len(b.filesWith(token)) > 0 || rules.Admin != 0 || len(rules.Allow) > 0 || b.parts.AlwaysOn() {
			t.Fatalf("%q left the rules %+v and the token in %q", args, rules, b.filesWith(token))
		}
	}
	if err := b.terminal.Schema.Set(b.terminal.Home.Target(), apiURL.Name(), b.tg.URL+"/bot"+token); err == nil {
		t.Error("an address with the token in it was saved")
	}
}

func TestAVoiceCannotChangeWhoIsServed(t *testing.T) {
	b := newBridge(t)
	b.says("--key " + b.tg.Token)
	voice := b.caller()
	voice.Spoken = true
	for _, args := range []string{"--key " + b.tg.Token, "--admin 5", "start --admin 5", "pair", "allow everyone", "deny 5", "delete-webhook"} {
		b.refuses(voice, args, "a voice cannot")
	}
	text, err := b.service.run(t.Context(), voice, "start")
	if b.holds(text, "type `/telegram pair`"); err != nil || strings.Contains(text, "t.me") {
		t.Errorf("start said %q, %v", text, err)
	}
}

func TestAProjectCannotSetAnyKey(t *testing.T) {
	for _, item := range newBridge(t).caller().Settings.List() {
		if item.Scope != "home only" {
			t.Errorf("%s is %s", item.Key, item.Scope)
		}
	}
}

func (b *bridge) menuHas(chat int64, name string) bool {
	return slices.ContainsFunc(b.tg.Menu(chat), func(c telegramtest.Command) bool { return c.Name == name })
}

func TestPairingMovesTheAdminAndTheMenu(t *testing.T) {
	b := newBridge(t)
	b.says("--key " + b.tg.Token)
	for i, user := range []telegramtest.User{ann, bob} {
		args := []string{"start", "pair"}[i]
		_, code, _ := strings.Cut(b.says(args, "https://t.me/"+b.tg.Bot.Username), "?start=")
		b.tg.Send(user.Says("/start " + code[:8]))
		b.sees(b.tg, user.ID, "Paired")
		b.until(b.tg, "the admin's menu", func() bool { return b.menuHas(user.ID, "task_type") })
	}
	if b.menuHas(ann.ID, "task_type") || !b.menuHas(ann.ID, "help") {
		t.Errorf("the former admin's menu is %v", b.tg.Menu(ann.ID))
	}
	b.says("status", "only the admin (user 1002)")
}

func TestNamingTheAdminVoidsTheCode(t *testing.T) {
	b := newBridge(t)
	_, code, _ := strings.Cut(b.says("start --key "+b.tg.Token), "?start=")
	b.says("--admin 1001", "only the admin (user 1001)")
	b.tg.Send(bob.Says(code))
	// Telegram has refused the menu of a chat that did not exist yet.
	b.tg.Send(ann.Says("/start"))
	b.sees(b.tg, ann.ID, "This is oa")
	b.until(b.tg, "the admin's menu", func() bool { return b.menuHas(ann.ID, "task_type") })
	b.says("status", "only the admin (user 1001)", `user 1002 "@bob"`)
}

func TestAllowAndDenyCountAtOnce(t *testing.T) {
	b, club := newBridge(t).switchedOn(), telegramtest.Supergroup(-1005, "Club")
	b.tg.Send(bob.Says("/start@" + b.tg.Bot.Username).In(club))
	b.tg.Send(ann.Says("/telegram"))
	b.sees(b.tg, ann.ID, `user 1002 "@bob" in group -1005 "Club"`)
	b.says("allow -1005, 7", `group -1005 "Club", user 7`, "/setprivacy")
	b.tg.Send(bob.Says("/start@" + b.tg.Bot.Username).In(club))
	b.sees(b.tg, club.ID, "Mention me")
	b.says("deny 1002", "but not user 1002")
	b.refuses(b.caller(), "deny 1001", "always served")
	if posts := b.tg.Posts(club.ID); len(posts) != 1 {
		t.Errorf("the group got %v", posts)
	}
}

func TestItStaysAsItWasSwitched(t *testing.T) {
	b := newBridge(t).switchedOn()
	b.restart()
	b.tg.Send(ann.Says("/start"))
	b.sees(b.tg, ann.ID, "This is oa")
	b.says("", "Telegram is on", "stays on")
	b.says("", "Telegram is off")
	b.restart()
	requests := len(b.tg.Requests("getMe"))
	b.says("status", "Telegram is off", "@"+b.tg.Bot.Username)
	findings := check(t.Context(), b.caller())
	if status := b.parts.Status(); b.parts.AlwaysOn() || !status.Healthy || status.State != "off" || findings[0].Detail != "off" || len(b.tg.Requests("getMe")) > requests {
		t.Errorf("status = %+v, findings = %+v, requests = %v", status, findings, b.tg.Requests())
	}
	b.says("", "Telegram is on")
}

func TestAStopThatWaitedDoesNotUndoALaterStart(t *testing.T) {
	b := newBridge(t).switchedOn()
	b.says("stop")
	b.tg.Send(ann.Says("/telegram stop").Aged(time.Minute))
	b.says("start")
	b.sees(b.tg, ann.ID, "so it stays on")
	b.says("status", "Telegram is on")
	b.tg.Send(ann.Says("/telegram stop"))
	b.sees(b.tg, ann.ID, "Telegram is off. /telegram start at the computer")
}

func TestStatusNamesAGroupThatWasOpenedFromWithin(t *testing.T) {
	b, club := newBridge(t).switchedOn(), telegramtest.Supergroup(-1005, "Club")
	b.tg.Send(ann.Says("/telegram allow").In(club))
	b.sees(b.tg, club.ID, "is served now")
	if said := b.says("status", `group -1005 "Club"`); strings.Contains(said, "Turned away") {
		t.Errorf("the admin counts as turned away:\n%s", said)
	}
	b.says("help", "`/telegram allow ID`")
}

func TestStopFromTheChatIsAnsweredAndNotReplayed(t *testing.T) {
	b := newBridge(t).switchedOn()
	b.until(b.tg, "a poll", b.tg.Polling)
	// The poll that would confirm the command never arrives.
	lift := b.tg.Inject(everyPoll, telegramtest.Hang())
	b.tg.Send(ann.Says("/telegram stop"))
	b.sees(b.tg, ann.ID, "Telegram is off")
	lift()
	b.restart()
	b.tg.Send(ann.Says("/start"))
	b.says("start")
	b.sees(b.tg, ann.ID, "This is oa")
	if !b.service.on.Load() || b.commands.Load() != 1 {
		t.Errorf("on = %v after %d commands", b.service.on.Load(), b.commands.Load())
	}
}

func TestANewTokenResumesAfterARevoke(t *testing.T) {
	b := newBridge(t).switchedOn()
	token := b.tg.Revoke()
	b.reaches(refused)
	b.tg.Send(ann.Says("/start"))
	b.says("start", "refuses the token")
	if status, findings := b.parts.Status(), check(t.Context(), b.caller()); status.Healthy || findings[0].Level != doctor.Fail {
		t.Errorf("status = %+v, findings = %+v", status, findings)
	}
	b.says("--key "+token, "Telegram is on as @")
	b.sees(b.tg, ann.ID, "This is oa")
}

func TestATokenTypedInTheChatIsDeletedAndNotStored(t *testing.T) {
	b := newBridge(t).switchedOn()
	wrong := "42:" + strings.Repeat("w", 35)
	b.tg.Send(ann.Says("/telegram —key " + wrong))
	b.sees(b.tg, ann.ID, "Nothing was saved. Your message held the token, so I deleted it")
	b.tg.Send(ann.Says("/telegram --key " + b.tg.Token))
	b.sees(b.tg, ann.ID, "is saved. Your message held the token")
	b.tg.Send(ann.Says("/telegram --key bot" + b.tg.Token))
	b.until(b.tg, "a second answer", func() bool { return strings.Count(b.tg.Transcript(ann.ID), "is saved.") == 2 })
	b.holds(b.tg.Transcript(ann.ID))
	b.tg.Send(ann.Says("what is " + b.tg.Token))
	b.sees(b.tg, ann.ID, "model for "+string(desk.Admin))
	if files := slices.Concat(b.filesWith(wrong), b.filesWith(b.tg.Token)); !slices.Equal(files, []string{"secrets.json"}) {
		t.Errorf("tokens are in %q", files)
	}
}

func TestItIsSetUpOfflineAndConnectsLater(t *testing.T) {
	b := newBridge(t)
	lift := b.tg.Inject(telegramtest.Match{Times: telegramtest.Always}, telegramtest.Fault{CutBefore: true})
	said := b.says("start --key "+b.tg.Token, "saved, but could not be checked", "keeps trying", "send the code ")
	if findings := check(t.Context(), b.caller()); findings[0].Level != doctor.Warn {
		t.Errorf("findings = %+v", findings)
	}
	_, code, _ := strings.Cut(said, "the code ")
	b.tg.Send(ann.Says(code[:8]))
	lift()
	b.sees(b.tg, ann.ID, "Paired")
}

func TestAWebhookGoesOnlyOnTheOwnersWord(t *testing.T) {
	b := newBridge(t)
	b.tg.SetWebhook("https://example.invalid/hook")
	b.says("start --admin 1001 --key "+b.tg.Token, "/telegram delete-webhook")
	b.says("delete_webhook", "Telegram is on as @")
}

func TestAServerWithNoMenusIsAskedOnce(t *testing.T) {
	b := newBridge(t)
	b.tg.Inject(telegramtest.Match{Method: "setMyCommands", Times: telegramtest.Always}, telegramtest.Fault{Status: 404, Description: "Not Found: method not found"})
	b.switchedOn()
	b.until(b.tg, "the menu", func() bool { return len(b.tg.Requests("setMyCommands")) > 0 })
	b.tg.Send(ann.Says("/start"))
	b.sees(b.tg, ann.ID, "This is oa")
	if status, n := b.parts.Status(), len(b.tg.Requests("setMyCommands")); !status.Healthy || n != 1 {
		t.Errorf("status = %+v after %d requests", status, n)
	}
}

func TestADamagedRecordIsReportedAndKept(t *testing.T) {
	b := newBridge(t).switchedOn()
	b.end()
	must(t, os.WriteFile(recordPath(b.terminal.Home), []byte(`{"on": tr`), 0o600))
	b.begin()
	b.says("status", "bridge.json is damaged")
	b.refuses(b.caller(), "start", "bridge.json is damaged")
	must(t, os.Remove(recordPath(b.terminal.Home)))
	b.says("start", "Telegram is on as @")
}

func TestItStopsEvenIfThatCannotBeRecorded(t *testing.T) {
	b := newBridge(t).switchedOn()
	b.until(b.tg, "the admin's menu", func() bool { return b.menuHas(ann.ID, "task_type") })
	must(t, os.WriteFile(recordPath(b.terminal.Home), []byte(`{"on": true, "newer": 1}`), 0o600))
	b.says("stop", "Telegram is off", "may be on again after a restart", "bridge.json")
	if l, _ := b.service.current(); l != nil || b.service.on.Load() {
		t.Error("the bridge is still on")
	}
}

func TestRepliesLeaveOnceTheTokenIsAcceptedAgain(t *testing.T) {
	b := newBridge(t).switchedOn()
	lift := b.tg.Inject(telegramtest.Match{Times: telegramtest.Always}, telegramtest.Fault{Status: 401, Description: "Unauthorized"})
	// This ends the poll that is open, and nobody answers it.
	b.tg.Send(bob.Says("hello"))
	b.reaches(refused)
	box := b.service.crew().outbox
	must(t, box.Post(nil, outbox.Letter{To: botapi.Place{Chat: ann.ID}, Text: "kept"}))
	for until := time.Now().Add(patience); box.Status().Delay == ""; time.Sleep(time.Millisecond) {
		if time.Now().After(until) {
			t.Fatal("the letter was never refused")
		}
	}
	lift()
	b.says("start", "Telegram is on as @")
	b.sees(b.tg, ann.ID, "kept")
}

func TestTheMenuOfAChatThatDoesNotExistWaitsForItsFirstMessage(t *testing.T) {
	b := newBridge(t)
	b.says(fmt.Sprintf("start --key %s --admin %d", b.tg.Token, ann.ID), "Telegram is on as @")
	b.until(b.tg, "both menus", func() bool { return len(b.tg.Requests("setMyCommands")) >= 2 })
	l, _ := b.service.current()
	// The bell holds one ring, so the third is taken only after the first has been dealt with.
	for range 3 {
		l.menuDue <- struct{}{}
	}
	if requests := b.tg.Requests("setMyCommands"); len(requests) != 2 {
		t.Errorf("an idle bridge asked again: %v", requests)
	}
	b.tg.Send(ann.Says("/start"))
	b.until(b.tg, "the admin's menu", func() bool { return b.menuHas(ann.ID, "task_type") })
}

func TestNoSpellingOfATokenIsStored(t *testing.T) {
	b, other := newBridge(t).switchedOn(), "42:"+strings.Repeat("w", 35)
	for i, text := range []string{"/telegram --key" + other, "/telegram —key:" + other, "/telegarm --key " + other, "/ Telegram --key " + other} {
		post := b.tg.Send(ann.Says(text))
		b.until(b.tg, fmt.Sprintf("answer %d", i), func() bool { posts := b.tg.Posts(ann.ID); return len(posts) > 0 && posts[len(posts)-1].ID > post.ID })
		if files := b.filesWith(other); len(files) > 0 {
			t.Fatalf("the token of %q is in %q", text, files)
		}
	}
}

func TestTheBotsOwnTokenIsMaskedWhereverItStands(t *testing.T) {
	b := newBridge(t).switchedOn()
	l, _ := b.service.current()
	escaped := strings.Replace(b.tg.Token, ":", "%3A", 1)
	link := []botapi.Entity{{Type: "text_link", URL: "https://example.invalid/bot" + b.tg.Token}}
	m := &botapi.Message{Text: escaped, Entities: link, Quote: &botapi.TextQuote{Text: escaped}, ReplyTo: &botapi.Message{
		Caption: escaped, CaptionEntities: slices.Clone(link), Document: &botapi.File{Name: secretOf(b.tg.Token) + ".txt"},
	}}
	screened{t.Context(), l, l.crew.Load()}.takeKeys(m)
	stored, err := json.Marshal(m)
	if b.holds(string(stored), "example.invalid", ".txt"); err != nil || len(m.Text) != len(escaped) {
		t.Errorf("text = %q, %v", m.Text, err)
	}
}
