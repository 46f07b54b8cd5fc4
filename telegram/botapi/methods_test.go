package botapi_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/telegramtest"
)

var ann = telegramtest.Person(1001, "ann")

// strict returns a client of a server that fails the test for any request which does not fit the API.
func strict(t *testing.T) (*botapi.Client, *telegramtest.Server) {
	t.Helper()
	server := telegramtest.Run(t, telegramtest.Config{})
	client, err := botapi.New(server.URL, server.Token, netenv.Client(func(string) string { return "" }))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client, server
}

func TestAMessagesLife(t *testing.T) {
	client, server := strict(t)
	ctx, forum := t.Context(), telegramtest.Forum(-1000000000060, "Forum")
	server.Send(ann.Says("hello").In(forum).Topic(5))
	updates, err := client.GetUpdates(ctx, 0, time.Second)
	if err != nil || len(updates) == 0 {
		t.Fatalf("GetUpdates = %v, %v", updates, err)
	}
	last := updates[len(updates)-1]
	m := botapi.Outgoing{
		To: last.Message.Place(), Text: "<b>see</b> https://example.com", HTML: true, ReplyTo: last.Message.ID, Silent: true,
		Buttons: [][]botapi.Button{{}, {{Label: "Yes", Data: "y"}}},
	}
	id, err := client.SendMessage(ctx, m)
	if err := errors.Join(err, client.ChatAction(ctx, m.To, botapi.Typing)); err != nil {
		t.Fatal(err)
	}
	post := server.Posts(forum.ID)[0]
	if post.ID != id || post.Topic != 5 || post.ReplyTo != m.ReplyTo || !post.Silent || post.Text != "see https://example.com" || len(post.Buttons) != 1 {
		t.Fatalf("the chat has %#v", post)
	}

	server.Press(ann, post, post.Buttons[0][0])
	if updates, err = client.GetUpdates(ctx, last.ID+1, time.Second); err != nil || len(updates) != 1 || updates[0].Press.Data != "y" {
		t.Fatalf("GetUpdates = %v, %v", updates, err)
	}
	m.Buttons = nil
	if err := errors.Join(client.AnswerPress(ctx, updates[0].Press.ID, strings.Repeat("😀", 101)), client.EditMessage(ctx, id, m)); err != nil {
		t.Fatal(err)
	}
	if answer, _ := server.Answer(updates[0].Press.ID); answer.Text != strings.Repeat("😀", 99)+"…" {
		t.Errorf("the answer is %q", answer.Text)
	}
	if buttons := server.Posts(forum.ID)[0].Buttons; len(buttons) != 0 {
		t.Errorf("buttons stay: %v", buttons)
	}
	for _, request := range server.Requests("sendMessage", "editMessageText") {
		if request.Params["link_preview_options"].Raw != `{"is_disabled":true}` {
			t.Errorf("%s allows a preview", request.Method)
		}
	}
	if err := client.DeleteMessage(ctx, forum.ID, id); err != nil || len(server.Posts(forum.ID)) != 0 {
		t.Errorf("DeleteMessage = %v", err)
	}
}

func TestFilesGoBothWays(t *testing.T) {
	client, server := strict(t)
	content := strings.Repeat("\r\n--\x00data", 100_000)
	server.Send(ann.Says("").With(telegramtest.Document("a.bin", "application/octet-stream", []byte(content))))
	updates, err := client.GetUpdates(t.Context(), 0, time.Second)
	if err != nil || len(updates) != 1 {
		t.Fatalf("GetUpdates = %v, %v", updates, err)
	}
	var got strings.Builder
	if _, err := client.Download(t.Context(), updates[0].Message.Document.ID, &got, botapi.DownloadLimit); err != nil || got.String() != content {
		t.Fatalf("Download: %d bytes, %v", got.Len(), err)
	}
	_, err = client.SendFile(t.Context(),
		botapi.Outgoing{To: botapi.Place{Chat: ann.ID}, Text: `"a" &lt; <i>b</i>`, HTML: true, ReplyTo: 999, Buttons: [][]botapi.Button{{{Label: "Yes", Data: "y"}}}},
		botapi.Upload{Name: "é\"\r\n/x.bin", Content: strings.NewReader(content + "more"), Size: int64(len(content))})
	if err != nil {
		t.Fatal(err)
	}
	if post := server.Posts(ann.ID)[0]; post.Text != `"a" < b` || post.File.Name != "é____x.bin" || string(post.File.Data) != content || len(post.Buttons) != 1 {
		t.Errorf("the chat has %q with %q of %d bytes", post.Text, post.File.Name, len(post.File.Data))
	}
}

func TestMenusAndWebhook(t *testing.T) {
	client, server := strict(t)
	ctx := t.Context()
	server.Send(ann.Says("waits"))
	server.SetWebhook("https://example.invalid/hook")
	if _, err := client.GetUpdates(ctx, 0, 0); !errors.Is(err, botapi.ErrWebhook) {
		t.Errorf("with a webhook: %v", err)
	}
	err := errors.Join(client.DeleteWebhook(ctx),
		client.SetCommands(ctx, 0, []botapi.Command{{Name: "help", Description: "Help"}}),
		client.SetCommands(ctx, ann.ID, []botapi.Command{{Name: "get", Description: strings.Repeat("long ", 99)}}))
	if menu := server.Menu(ann.ID); err != nil || len(menu) != 1 || menu[0].Name != "get" || server.Webhook() != "" || server.Unconfirmed() != 1 {
		t.Fatalf("menu %v, webhook %q, %d updates, %v", menu, server.Webhook(), server.Unconfirmed(), err)
	}
	err = client.SetCommands(ctx, ann.ID, nil)
	if menu := server.Menu(ann.ID); err != nil || len(menu) != 1 || menu[0].Name != "help" {
		t.Errorf("after removing the chat's own, the menu is %v, %v", menu, err)
	}
	if me, err := client.GetMe(ctx); err != nil || me.ID != server.Bot.ID {
		t.Errorf("GetMe = %v, %v", me, err)
	}
}
