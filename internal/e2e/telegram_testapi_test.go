//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

// serveTestAPI listens on a free loopback port, which the package's own start cannot, and ends with its stdin.
const serveTestAPI = `
const Server = require("telegram-test-api");
const listener = new Server().webServer.listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + listener.address().port));
process.stdin.on("end", () => process.exit()).resume();
`

// A testAPI is npm's telegram-test-api, met through its routes for a bot's users.
type testAPI struct {
	*world
	url, token string
}

func startTestAPI(w *world) *testAPI {
	if exec.Command("node", "-e", `require.resolve("telegram-test-api")`).Run() != nil {
		w.Skip("node finds no telegram-test-api; `.ci/run telegram` installs it and runs this test")
	}
	node := w.command("node", "-e", serveTestAPI)
	node.cmd.Env = append(slices.Clip(w.environ), "NODE_PATH="+os.Getenv("NODE_PATH"))
	stdin, err := node.cmd.StdinPipe()
	w.must(err)
	node.start().shows("\n")
	w.Cleanup(func() {
		_ = stdin.Close()
		node.wait()
	})
	url := strings.TrimSpace(node.stdout.String())
	if !strings.HasPrefix(url, "http://127.0.0.1:") {
		w.Fatalf("telegram-test-api did not start: %s", &node.stderr)
	}
	return &testAPI{world: w, url: url, token: "666:" + strings.Repeat("TestOnly-", 4)}
}

func (a *testAPI) post(route string, body, result any) {
	a.Helper()
	encoded, err := json.Marshal(body)
	a.must(err)
	response, err := http.Post(a.url+route, "application/json", bytes.NewReader(encoded))
	a.must(err)
	defer response.Body.Close()
	a.must(json.NewDecoder(response.Body).Decode(&struct{ Result any }{result}))
}

// A testAPIEvent is a user's message, or with Data a press below Message.
type testAPIEvent struct {
	Token   string            `json:"botToken"`
	Date    int64             `json:"date"`
	From    telegramtest.User `json:"from"`
	Chat    telegramtest.Chat `json:"chat"`
	Text    string            `json:"text,omitempty"`
	Data    string            `json:"data,omitempty"`
	Message *testAPIEvent     `json:"message,omitempty"`
}

func (a *testAPI) say(user telegramtest.User, text string) {
	a.post("/sendMessage", testAPIEvent{Token: a.token, Date: time.Now().Unix(), From: user, Chat: user.Chat(), Text: text}, nil)
}

func (a *testAPI) press(user telegramtest.User, data string) {
	a.post("/sendCallback", testAPIEvent{Token: a.token, From: user, Data: data, Message: &testAPIEvent{From: user, Chat: user.Chat()}}, nil)
}

// posts returns what the bot has sent to a user, with its edits.
func (a *testAPI) posts(user telegramtest.User) (posts []telegramtest.Post) {
	var history []struct {
		Message struct {
			Chat   json.Number `json:"chat_id"`
			Text   string
			Markup struct {
				Rows [][]telegramtest.Button `json:"inline_keyboard"`
			} `json:"reply_markup"`
		}
	}
	a.post("/getUpdatesHistory", map[string]string{"token": a.token}, &history)
	for _, entry := range history {
		if entry.Message.Chat.String() == fmt.Sprint(user.ID) {
			posts = append(posts, telegramtest.Post{Source: entry.Message.Text, Buttons: entry.Message.Markup.Rows})
		}
	}
	return posts
}

func (a *testAPI) count(user telegramtest.User, source string) (n int) {
	for _, post := range a.posts(user) {
		n += strings.Count(post.Source, source)
	}
	return n
}

func (a *testAPI) sees(user telegramtest.User, source string) {
	a.Helper()
	a.await(source, func() bool { return a.count(user, source) > 0 })
}

func TestTelegramTestAPI(t *testing.T) {
	a := startTestAPI(newWorld(t))
	ann, bob := telegramtest.Person(1001, "ann"), telegramtest.Person(1002, "bob")
	a.setenv("OA_TELEGRAM_API_URL=" + a.url)
	a.oa("/telegram --key " + a.token)
	a.oa("/telegram --admin 1001")
	a.holds(a.oa("/telegram start")+a.oa("/telegram status"), "@TestNameBot")

	a.model.queue(modelserver.Say("**Hello**, 1 < 2."))
	a.say(bob, "let me in")
	a.say(ann, "hello")
	a.sees(ann, "<b>Hello</b>, 1 &lt; 2.")

	a.model.queue(shell("echo paid >> ledger"), modelserver.Say("The bill is settled."))
	a.say(ann, "pay the bill")
	var once telegramtest.Button
	a.await("the approval", func() bool {
		return slices.ContainsFunc(a.posts(ann), func(p telegramtest.Post) (found bool) {
			once, found = p.Button("once")
			return found
		})
	})
	a.press(ann, once.Data)
	a.sees(ann, "The bill is settled.")

	a.say(ann, "/telegram allow 1002")
	a.sees(ann, "1002")
	a.model.queue(modelserver.Say("Welcome, Bob."))
	a.say(bob, "and now?")
	a.sees(bob, "Welcome, Bob.")

	if a.read("ledger") != "paid\n" || a.count(ann, "<b>Hello</b>") != 1 || a.count(ann, "is settled") != 1 || len(a.model.Requests()) != 4 {
		t.Errorf("the ledger holds %q after %d requests, and the admin got %+v", a.read("ledger"), len(a.model.Requests()), a.posts(ann))
	}
}
