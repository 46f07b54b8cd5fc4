package telegramtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var ann, bob = Person(1001, "ann"), Person(1002, "bob")

// A bot is the least client, in fake time.
type bot struct {
	*testing.T
	*Server
}

type reply struct {
	Result      json.RawMessage
	Code        int `json:"error_code"`
	Description string
	Advice      advice `json:"parameters"`
	cut         bool
}

func withBot(t *testing.T, test func(b bot)) {
	synctest.Test(t, func(t *testing.T) {
		s, err := Start(Config{InMemory: true})
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		s.Join(ann.Chat())
		test(bot{t, s})
	})
}

// post also holds the server's own answers to the API's description.
func (b bot) post(method, kind string, body io.Reader) (r reply) {
	b.Helper()
	response, err := b.Client().Post(b.URL+"/bot"+b.Token+"/"+method, kind, body)
	if err != nil {
		return reply{cut: true}
	}
	defer response.Body.Close()
	if json.NewDecoder(response.Body).Decode(&r) != nil {
		r.Code = response.StatusCode
	}
	if r.Code == 0 && b.spec != nil {
		if err := b.spec.CheckValue(r.Result, b.spec.Methods[method].Returns...); err != nil {
			b.Errorf("the answer to %s: %v", method, err)
		}
	}
	return r
}

func (b bot) call(method, format string, args ...any) reply {
	b.Helper()
	return b.post(method, "application/json", strings.NewReader(fmt.Sprintf(format, args...)))
}

func (b bot) want(r reply, code int, description string) {
	b.Helper()
	if r.cut || r.Code != code || !strings.Contains(r.Description, description) {
		b.Errorf("got %d %q (cut %v), want %d %q", r.Code, r.Description, r.cut, code, description)
	}
}

func (b bot) updates(params string) (updates []update) {
	b.Helper()
	if err := json.Unmarshal(b.call("getUpdates", "%s", params).Result, &updates); err != nil {
		b.Error(err)
	}
	return updates
}

func (b bot) polls(params string, want ...int64) {
	b.Helper()
	var ids []int64
	for _, u := range b.updates(params) {
		ids = append(ids, u.ID)
	}
	if !slices.Equal(ids, want) {
		b.Errorf("getUpdates %s = %v, want %v", params, ids, want)
	}
}

func TestAnUpdateComesUntilItIsConfirmed(t *testing.T) {
	withBot(t, func(b bot) {
		b.SendTogether(ann.Says("a"), ann.Says("b"), ann.Says("c"), ann.Says("d"))
		b.polls(`{"limit":2}`, 501, 502)
		b.polls(`{"offset":502}`, 502, 503, 504)
		b.polls(`{}`, 502, 503, 504)
		b.polls(`{"offset":-1}`, 504)
		b.polls(`{}`, 504)
		b.polls(`{"offset":505}`)
		b.Renumber(7)
		b.Send(ann.Says("e"))
		b.polls(`{"offset":505}`, 7)
	})
}

func TestALongPollWaits(t *testing.T) {
	withBot(t, func(b bot) {
		start := time.Now()
		if b.polls(`{"timeout":90}`); time.Since(start) != 50*time.Second {
			b.Errorf("waited for %v", time.Since(start))
		}
		time.AfterFunc(time.Second, func() { b.Send(ann.Says("a")) })
		b.polls(`{"timeout":30}`, 501)

		time.AfterFunc(time.Second, func() { b.polls(`{}`) })
		b.want(b.call("getUpdates", `{"offset":502,"timeout":30}`), 409, "terminated by other getUpdates request")
		synctest.Wait()
		time.AfterFunc(time.Second, func() { b.SetWebhook("https://example.com") })
		b.want(b.call("getUpdates", `{"timeout":30}`), 409, "webhook is active")
		b.want(b.call("deleteWebhook", `{}`), 0, "")
		time.AfterFunc(time.Second, func() { b.Revoke() })
		b.want(b.call("getUpdates", `{"timeout":30}`), 401, "Unauthorized")
	})
}

func TestAllowedUpdatesPersist(t *testing.T) {
	withBot(t, func(b bot) {
		b.polls(`{"allowed_updates":["callback_query"]}`)
		b.polls(`{}`)
		b.Send(ann.Says("dropped"))
		b.polls(`{"allowed_updates":[]}`)
		b.Send(ann.Says("kept"))
		b.polls(`{}`, 501)
	})
}

func TestAChatShowsTheNewestOfEachMessage(t *testing.T) {
	withBot(t, func(b bot) {
		const buttons = `"reply_markup":{"inline_keyboard":[[{"text":"Yes","callback_data":"y"}]]}`
		b.want(b.call("sendMessage", `{"chat_id":1001,"text":"<b>a</b>","parse_mode":"HTML",%s}`, buttons), 0, "")
		form := url.Values{"chat_id": {"1001"}, "text": {"12"}, "reply_parameters": {`{"message_id":1}`}}
		b.want(b.post("sendMessage", "application/x-www-form-urlencoded", strings.NewReader(form.Encode())), 0, "")
		if shown := b.Transcript(ann.ID); shown != "#1 @oa_test_bot: a [Yes]\n#2 @oa_test_bot: 12\n" || b.Posts(ann.ID)[1].ReplyTo != 1 {
			b.Errorf("the chat shows %q", shown)
		}
		b.want(b.call("editMessageText", `{"chat_id":1001,"message_id":2,"text":"12 "}`), 400, "message is not modified")
		b.want(b.call("editMessageText", `{"chat_id":1001,"message_id":1,"text":"b"}`), 0, "")
		b.want(b.call("deleteMessage", `{"chat_id":1001,"message_id":2}`), 0, "")
		b.want(b.call("editMessageText", `{"chat_id":1001,"message_id":2,"text":"c"}`), 400, "message to edit not found")
		b.want(b.call("sendMessage", `{"chat_id":1001,"text":"c","reply_parameters":{"message_id":2}}`), 400, "to be replied not found")
		if shown := b.Transcript(ann.ID); shown != "#1 @oa_test_bot: b\n" || len(b.Violations()) > 0 {
			b.Errorf("the chat shows %q, after %v", shown, b.Violations())
		}
	})
}

func TestViolations(t *testing.T) {
	withBot(t, func(b bot) {
		b.Join(Forum(-1, "Forum"), 5)
		b.Join(Supergroup(-2, "Club"))
		requests := []string{
			`sendMessage {"chat_id":1001,"text":"<br>","parse_mode":"HTML"}`,
			`sendMessage {"chat_id":1001,"text":" "}`,
			`sendMessage {"chat_id":-1,"text":"a","message_thread_id":1}`,
			`sendMessage {"chat_id":-2,"text":"a","message_thread_id":8}`,
			`sendMessage {"chat_id":1001,"text":"a","reply_markup":{"inline_keyboard":[[{"text":"a","callback_data":"` + strings.Repeat("é", 33) + `"}]]}}`,
			`sendChatAction {"chat_id":1001,"action":"thinking"}`,
			`setMyCommands {"commands":[{"command":"a-b","description":"c"}]}`,
			`answerCallbackQuery {"callback_query_id":"1","text":"` + strings.Repeat("a", 201) + `"}`,
			`sendVoice {"chat_id":1001}`,
		}
		if b.spec != nil {
			requests = append(requests,
				`sendMessage {"chat_id":1001,"text":"a","reply_to":1}`,
				`sendMessage {"chat_id":1001,"text":12}`,
				`sendMessage {"chat_id":1001,"text":"a","reply_markup":null}`,
				`sendMessage {"chat_id":1001,"text":"a","reply_parameters":{"allow_sending_without_reply":true}}`,
				`setMyCommands {"commands":[],"scope":{"type":"private"}}`,
				`getUpdates {"timeout":"1"}`,
			)
		}
		for i, request := range requests {
			method, params, _ := strings.Cut(request, " ")
			if b.want(b.call(method, "%s", params), 400, ""); len(b.Violations()) != i+1 {
				b.Fatalf("no violation: %s", request)
			}
		}
	})
}

func TestFaults(t *testing.T) {
	withBot(t, func(b bot) {
		send := func(chat int64) reply { return b.call("sendMessage", `{"chat_id":%d,"text":"a"}`, chat) }
		b.want(send(bob.ID), 400, "chat not found")
		b.Join(bob.Chat())
		b.Inject(Match{Method: "sendMessage", Chat: ann.ID, Skip: 1}, Flood(20))
		b.want(send(ann.ID), 0, "")
		b.want(send(ann.ID), 429, "retry after 20")
		b.want(send(bob.ID), 0, "")
		time.Sleep(15 * time.Second)
		if r := send(ann.ID); r.Advice.RetryAfter != 5 || !b.Requests()[4].Early {
			b.Errorf("too early a request gets %+v", r)
		}
		time.Sleep(5 * time.Second)
		b.Inject(Match{}, Fault{Status: 502})
		b.Inject(Match{}, Fault{CutBefore: true})
		b.Inject(Match{}, Fault{CutAfter: true})
		b.want(send(ann.ID), 502, "")
		for posts := 1; posts <= 2; posts++ {
			if !send(ann.ID).cut || len(b.Posts(ann.ID)) != posts {
				b.Errorf("want a cut and %d posts:\n%s", posts, b.Transcript(ann.ID))
			}
		}
		b.Block(bob, bob.Chat())
		b.want(send(bob.ID), 403, "bot was blocked by the user")
		if b.Migrate(Group(-5, "Club"), -1005); send(-5).Advice.MigrateTo != -1005 {
			b.Error("a migrated group does not name its new id")
		}
		b.Join(Forum(-6, "Forum"), 7)
		b.DeleteTopic(Forum(-6, "Forum"), 7)
		b.want(b.call("sendMessage", `{"chat_id":-6,"message_thread_id":7,"text":"a"}`), 400, "message thread not found")
	})
}

func TestFilesGoUpAndComeDown(t *testing.T) {
	withBot(t, func(b bot) {
		var picture bytes.Buffer
		_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4)))
		upload := func(method, field string) reply {
			var body bytes.Buffer
			form := multipart.NewWriter(&body)
			_ = form.WriteField("chat_id", "1001")
			file, _ := form.CreateFormFile(field, "a.png")
			_, _ = file.Write(picture.Bytes())
			_ = form.Close()
			return b.post(method, form.FormDataContentType(), &body)
		}
		b.want(upload("sendPhoto", "photo"), 0, "")
		b.want(upload("sendVoice", "voice"), 400, "Ogg Opus")
		if file := b.Posts(ann.ID)[0].File; file.Name != "a.png" || !bytes.Equal(file.Data, picture.Bytes()) {
			b.Errorf("the chat shows %+v", file)
		}

		b.SendTogether(ann.Says("").With(Document("a.txt", "text/plain", []byte("words"))), ann.Says("").With(File{Kind: "video", Size: MaxDownload + 1}))
		updates := b.updates(`{}`)
		b.want(b.call("getFile", `{"file_id":%q}`, updates[1].Message.Video.ID), 400, "file is too big")
		var file attachment
		_ = json.Unmarshal(b.call("getFile", `{"file_id":%q}`, updates[0].Message.Document.ID).Result, &file)
		response, err := b.Client().Get(b.URL + "/file/bot" + b.Token + "/" + file.Path)
		if err != nil {
			b.Fatal(err)
		}
		defer response.Body.Close()
		if data, _ := io.ReadAll(response.Body); string(data) != "words" {
			b.Errorf("the download is %q", data)
		}
	})
}

func TestUsersMessagesHaveTelegramsShapes(t *testing.T) {
	withBot(t, func(b bot) {
		forum, club := Forum(-1, "Forum"), Supergroup(-2, "Club")
		first := b.Send(ann.Says("😀 @oa_test_bot /undo-all@x a@b.c /usr/bin").In(club))
		b.SendTogether(
			bob.Says("b").In(club).ReplyTo(first).Quoting("😀"), ann.Says("c").In(forum).Topic(5), ann.Says("d").In(club).Anonymously(),
			ann.Says("e").ForwardedFrom(bob).Aged(time.Hour), ann.Says("f").In(Channel(-3, "News")),
			ann.Says("").With(Voice(nil)), ann.Says("").With(File{Kind: "video_note"}), ann.Says("").With(File{Kind: "audio"}),
		)
		b.SendInAlbum("trip", ann.Says("g").With(Photo(nil)))
		b.Edit(first, "h")
		b.Block(bob, bob.Chat())
		b.Announce(ann, Group(-4, "Old"), club)
		id := b.Press(bob, first, Button{Data: "x"})
		u := b.updates(`{}`)
		for what, holds := range map[string]bool{
			"entities count UTF-16":   slices.Equal(u[0].Message.Entities, []entity{{"mention", 3, 12}, {"bot_command", 16, 5}}),
			"a thread is no topic":    u[1].Message.Thread == first.ID && !u[1].Message.InTopic,
			"a topic has its opening": u[2].Message.InTopic && u[2].Message.ReplyTo.TopicCreated != nil,
			"an admin is anonymous":   u[3].Message.From.ID == 1087968824 && u[3].Message.SenderChat.ID == club.ID,
			"a forward is old":        u[4].Message.Origin.User == bob && u[4].Message.Date == time.Now().Unix()-3600,
			"a channel has no sender": u[5].Channel.From == nil,
			"an album has a caption":  u[9].Message.Album == "trip" && u[9].Message.Caption == "g" && u[9].Message.Text == "",
			"an edit keeps its id":    u[10].Edited.ID == first.ID && u[0].Message.Text != "h",
		} {
			if !holds {
				b.Errorf("not so: %s", what)
			}
		}
		b.want(b.call("answerCallbackQuery", `{"callback_query_id":%q,"text":"Done"}`, id), 0, "")
		b.want(b.call("answerCallbackQuery", `{"callback_query_id":%q}`, id), 400, "query is too old")
		if answer, _ := b.Answer(id); answer.Text != "Done" {
			b.Errorf("the press got %+v", answer)
		}
	})
}

func TestTheNarrowestMenuCounts(t *testing.T) {
	withBot(t, func(b bot) {
		const set = `{"commands":[{"command":%q,"description":"d"}],"scope":%s}`
		b.want(b.call("setMyCommands", set, "all", `{"type":"default"}`), 0, "")
		b.want(b.call("setMyCommands", set, "own", `{"type":"chat","chat_id":1001}`), 0, "")
		b.want(b.call("setMyCommands", set, "own", `{"type":"chat","chat_id":1002}`), 400, "chat not found")
		if b.Menu(ann.ID)[0].Name != "own" || b.Menu(bob.ID)[0].Name != "all" {
			b.Errorf("the menus are %v and %v", b.Menu(ann.ID), b.Menu(bob.ID))
		}
	})
}
