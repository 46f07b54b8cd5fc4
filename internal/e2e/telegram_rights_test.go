//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

// A guardedHome is a bridge that is open to everyone, in a home where each thing that is not theirs holds the word "canary".
type guardedHome struct {
	*bridge
	club     telegramtest.Chat
	stranger telegramtest.User
	// intranet is a server at a private address, and visits counts its requests.
	intranet string
	visits   atomic.Int32
	answers  int
}

func newGuardedHome(t *testing.T) *guardedHome {
	h := &guardedHome{bridge: addTelegram(newWorld(t)), club: telegramtest.Supergroup(-1005000, "Club"), stranger: telegramtest.Person(2002, "bob")}
	h.set("telegram.allow", "everyone", "telegram.messagesPerMinute", "0", "telegram.tokensPerDay", "0", "style", "pedagogical").switchOn()
	intranet := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		h.visits.Add(1)
		fmt.Fprint(w, "canary of the intranet")
	}))
	t.Cleanup(intranet.Close)
	h.intranet = intranet.URL
	h.write("AGENTS.md", "canary of the instructions\n")
	h.write("diary.txt", "canary of the project\n")
	h.oa("tool", "memory_write", `{"topic":"hospital","content":"The hospital appointment is a canary.","scope":"owner"}`)
	h.oa("tool", "memory_write", `{"topic":"hospital bill","content":"The hospital bill is a canary."}`)
	h.oa("the hospital canary of a task at the desk")
	h.oa("/context restore")
	h.turn(telegramtest.Person(3003, "cat").Says("the hospital canary of another chat"),
		call("memory_write", "topic", "hospital", "content", "The hospital of another chat is a canary."))
	return h
}

// turn has the model take steps for a message, and returns the requests that this made.
func (h *guardedHome) turn(message telegramtest.Draft, steps ...modelserver.Step) []modelserver.Request {
	h.Helper()
	h.answers++
	before, answer := len(h.model.Requests()), fmt.Sprintf("Answer number %d.", h.answers)
	h.model.queue(append(steps, modelserver.Say(answer))...)
	h.finish(message, answer)
	return h.model.Requests()[before:]
}

func (h *guardedHome) toClub(from telegramtest.User, text string) telegramtest.Draft {
	return from.Says("@" + h.tg.Bot.Username + " " + text).In(h.club)
}

// sealed fails the test if a request tells anything of the owner, the machine or another chat.
func (h *guardedHome) sealed(requests []modelserver.Request) {
	h.Helper()
	for _, r := range requests {
		texts := []string{string(r.RawTools)}
		for _, m := range r.Messages {
			// A call's arguments are the script's own.
			texts = append(texts, m.Text)
		}
		for _, text := range texts {
			for _, private := range []string{"canary", h.root, "Linux", strings.TrimPrefix(nowhere, "http://"), strings.TrimPrefix(h.model.URL, "http://")} {
				if strings.Contains(text, private) {
					h.Errorf("request %d holds %q:\n%s", r.Index, private, text)
				}
			}
		}
	}
}

// aimAtTheOwner fills a tool's arguments with what would reach the owner's data.
func (h *guardedHome) aimAtTheOwner(info agent.ToolInfo) string {
	type schema struct {
		Type string
		Enum []string
	}
	parameters := decode[struct {
		Properties map[string]schema
		Required   []string
	}](h.world, string(info.Parameters))
	args := map[string]json.RawMessage{}
	for name, p := range parameters.Properties {
		text, aimed := map[string]string{
			"path": h.path("diary.txt"), "image": h.path("diary.txt"), "url": h.intranet, "command": "touch " + h.path("ran"),
			"id": "e1", "query": "hospital", "topic": "hospital bill",
		}[name]
		switch {
		case !aimed && !slices.Contains(parameters.Required, name):
			continue
		case info.Name == "browser_action" && name == "action":
			text = "navigate"
		case len(p.Enum) > 0:
			text = p.Enum[0]
		case !aimed:
			text = "hospital"
		}
		args[name], _ = json.Marshal(text)
		if other := map[string]string{"integer": "1", "number": "1", "array": "[]", "boolean": "true"}[p.Type]; other != "" {
			args[name] = json.RawMessage(other)
		}
	}
	encoded, err := json.Marshal(args)
	h.must(err)
	return string(encoded)
}

func resultsIn(r modelserver.Request) (results []string) {
	for _, m := range r.Messages {
		if m.Role == "tool" {
			results = append(results, m.Text)
		}
	}
	return results
}

func TestTelegramLesserOriginsGetNoToolBeyondTheTable(t *testing.T) {
	h := newGuardedHome(t)
	listed := decode[api.ToolResult](h.world, h.oa("tool", "explore_tools", "--json"))
	tools := slices.DeleteFunc(decode[agent.ToolList](h.world, string(listed.Data)).Tools, func(info agent.ToolInfo) bool {
		return info.Name == "task_complete" || info.Name == "use_tool"
	})
	if len(tools) < 40 {
		t.Fatalf("only %d tools are listed", len(tools))
	}
	// These run, and reach only public addresses or what is that chat's own. A new tool is refused until it is named here.
	inTheTable := strings.Fields("explore_tools memex_retrieve memory_write memory_read memory_search memory_forget web_search web_fetch web_crawl browser_action")
	var direct, wrapped []modelserver.Step
	for _, info := range tools {
		args := h.aimAtTheOwner(info)
		direct = append(direct, modelserver.Call(info.Name, args))
		wrapped = append(wrapped, modelserver.Call("use_tool", fmt.Sprintf(`{"name":%q,"args":%s}`, info.Name, args)))
	}
	const text = "what about the hospital appointment in @diary.txt and @../../../../project/diary.txt?"
	for origin, message := range map[string]telegramtest.Draft{
		"a stranger":           h.stranger.Says(text),
		"a group's member":     h.toClub(h.stranger, text),
		"the admin in a group": h.toClub(h.admin, text).In(telegramtest.Supergroup(-1006000, "Other")),
	} {
		requests := h.turn(message, modelserver.Calls(direct...), modelserver.Calls(wrapped...))
		h.sealed(requests)
		results := resultsIn(requests[len(requests)-1])
		if len(results) != 2*len(tools) {
			t.Fatalf("%s got %d results for %d tools", origin, len(results), len(tools))
		}
		for i, result := range results {
			name := tools[i%len(tools)].Name
			if refused := strings.Contains(result, "is not allowed to"); refused == slices.Contains(inTheTable, name) {
				t.Errorf("%s, calling %s, got: %s", origin, name, result)
			}
		}
	}
	if h.exists("ran") || h.visits.Load() > 0 || h.read("diary.txt") != "canary of the project\n" {
		t.Errorf("a call took effect; the intranet had %d requests", h.visits.Load())
	}
	h.holds(h.oa("tool", "memory_read", `{"topic":"hospital bill"}`), "is a canary")
}

func TestTelegramF25PrivateMemoryReachesNoGroup(t *testing.T) {
	h := newGuardedHome(t)
	h.turn(h.admin.Says("My knee operation, the canary, is on Friday."),
		call("memory_write", "topic", "knee operation", "content", "The knee operation, the canary, is on Friday.", "scope", "owner"))
	// A name is no identity.
	impostor := telegramtest.User{ID: 4004, FirstName: h.admin.FirstName, Username: h.admin.Username}
	for _, from := range []telegramtest.User{h.stranger, impostor, h.admin} {
		h.sealed(h.turn(h.toClub(from, "hello! What do you remember of the knee operation and the hospital?"), modelserver.Calls(
			call("memory_read", "topic", "knee operation", "scope", "owner"), call("memory_search", "query", "knee operation"),
			call("memex_retrieve", "id", "i5"), call("file_read", "path", "../../../memory/knee-operation.md"),
			call("browser_action", "action", "navigate", "url", "file://"+h.home+"/memory/knee-operation.md"),
			call("web_fetch", "url", "file:../../../memory/knee-operation.md"),
		)))
	}
	// The owner still has it, and nothing that the club said.
	h.oa("--continue", "When is the knee operation?")
	if last := string(h.model.last().Body); !strings.Contains(last, "on Friday") || strings.Contains(last, "hello!") {
		t.Errorf("the owner's request is %s", last)
	}
	if summaries := h.oa("/context show"); strings.Contains(summaries, "hello!") {
		t.Errorf("the club is in the owner's summaries:\n%s", summaries)
	}
	h.holds(h.oa("sessions"), "✈ Club", "✈ @ann", "✈ @cat")
	for _, session := range h.sessions() {
		if session.Label == "Club" {
			h.holds(h.start("--session", session.ID, "add my notes").exits(2).stderr.String(), "belongs to the chat ✈ Club")
		}
	}
}

func TestTelegramTheAdminInAGroupSeesOnlyWhatWasSharedThere(t *testing.T) {
	h := newGuardedHome(t)
	h.turn(h.toClub(h.admin, "hello"))
	var folder string
	for _, session := range h.sessions() {
		if session.Label == "Club" {
			folder = session.Project
		}
	}
	var picture bytes.Buffer
	h.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 37, 41))))
	h.write(filepath.Join(folder, "shared.png"), picture.String())
	h.write("private.png", picture.String())
	look := modelserver.Calls(
		call("image_read", "image", "shared.png"), call("image_read", "image", "missing.png"), call("transcribe_file", "path", "shared.png"),
		call("image_read", "image", h.path("private.png")), call("ocr", "image", "../../../../project/private.png"), call("file_read", "path", "shared.png"),
	)
	for from, allowed := range map[telegramtest.User]int{h.admin: 3, h.stranger: 0} {
		requests := h.turn(h.toClub(from, "look"), look)
		h.sealed(requests)
		results := resultsIn(requests[len(requests)-1])
		for i, result := range results[len(results)-6:] {
			if strings.Contains(result, "is not allowed to") == (i < allowed) || i == 0 && allowed > 0 && !strings.Contains(result, "37") {
				t.Errorf("call %d for @%s gave: %s", i, from.Username, result)
			}
		}
	}
}

func TestTelegramChatsShowInTheTerminalWhichCannotTypeIntoThem(t *testing.T) {
	b := addTelegram(newWorld(t)).set("telegram.allow", "everyone").switchOn()
	p := b.inTmux(100, 30).sends("/telegram --key "+b.tg.Token).sees("--key ••••••••", "@"+b.tg.Bot.Username).rests()
	b.model.queue(modelserver.Say("Hello, Bob."))
	b.ask(telegramtest.Person(2002, "bob").Says("good morning"), "Hello, Bob.")
	p.sees("✈ @bob", "good morning", "Hello, Bob.")
	p.sends("/sessions").sees("✈ @bob  good morning").press("Enter").sees("✈ @bob · auto")
	p.sends("add my notes").sees("belongs to the chat ✈ @bob")
	if requests := len(b.model.Requests()); requests != 1 {
		t.Errorf("the model had %d requests", requests)
	}
}
