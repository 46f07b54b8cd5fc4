package media

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

var club = botapi.Chat{ID: -5, Type: "supergroup"}

func (w *world) shares(name string, m botapi.Message) *botapi.Message {
	m.Chat, m.From = club, &botapi.User{ID: 7, FirstName: name}
	shared := w.message(m)
	w.media.Notice(shared)
	return shared
}

func (w *world) askClub(text string) string {
	return quoted(w.read(adminInGroup, botapi.Message{Chat: club, Text: text}))
}

func TestTheAdminPointsAtWhatAGroupShared(t *testing.T) {
	for text, want := range map[string]string{
		"@bot what's in the photo?":      "Shared by Cy.\nIt is a PNG",
		"@bot describe Bob's picture":    "Its caption: my garden",
		"@bot what did Bob say?":         "bring cake",
		"transcribe the voice message":   "bring cake",
		"@bot is MENU.txt vegan?":        "lentils",
		"@bot summarise the document":    "the minutes",
		"@bot what is this?":             "the minutes",
		"@bot":                           "the minutes",
		"@bot how high is Mount Kenya?":  "",
		"@bot who directed the video?":   "",
		"@bot when was Bob Dylan born ?": "",
	} {
		w := newWorld(t)
		w.shares("Bob", botapi.Message{Photo: []botapi.File{*w.upload("", w.png(9, 9))}, Caption: "my garden"})
		w.shares("Bob", botapi.Message{Voice: w.upload("", recording("bring cake"))})
		w.shares("Cy", botapi.Message{Photo: []botapi.File{*w.upload("", w.png(9, 9))}})
		w.shares("Cy", botapi.Message{Document: w.upload("menu.txt", []byte("lentils"))})
		w.shares("Di", botapi.Message{Document: w.upload("may.txt", []byte("the minutes"))})
		if got := w.askClub(text); !strings.Contains(got, want) || w.downloads != min(len(want), 1) {
			t.Errorf("%q, after %d downloads: %s", text, w.downloads, got)
		}
		if again := w.askClub(text); again != "" {
			t.Errorf("%q has it read twice: %s", text, again)
		}
	}
}

func TestAReplyToOneOfAnAlbumReadsAllOfIt(t *testing.T) {
	w := newWorld(t)
	w.shares("Bob", botapi.Message{Album: "a", Document: w.upload("", []byte("first"))})
	second := w.shares("Bob", botapi.Message{Album: "a", Document: w.upload("", []byte("second"))})
	w.shares("Bob", botapi.Message{Album: "b", Document: w.upload("", []byte("other"))})
	r := w.read(adminInGroup, botapi.Message{Chat: club, Text: "et ça ?", ReplyTo: second})
	if len(r.Quotes) != 2 || !strings.HasSuffix(r.Quotes[0].Text, "first") || !strings.HasSuffix(r.Quotes[1].Text, "second") {
		t.Error(quoted(r))
	}
}

func TestWhatWasSharedStaysInItsPlaceAndItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.shares("Bob", botapi.Message{Document: w.upload("", []byte("words"))})
		got := quoted(w.read(adminInGroup, botapi.Message{Chat: botapi.Chat{ID: -6, Type: "group"}, Text: "read the file"})) +
			quoted(w.read(adminInGroup, botapi.Message{Chat: club, InTopic: true, Thread: 3, Text: "read the file"})) +
			quoted(w.read(public, botapi.Message{Chat: club, Text: "read the file"}))
		time.Sleep(freshLife + time.Second)
		got += w.askClub("what is this?")
		time.Sleep(sharedLife - freshLife)
		if got += w.askClub("read the file"); got != "" || w.downloads != 0 {
			t.Errorf("%d downloads: %s", w.downloads, got)
		}
	})
}

func TestStrangersCannotFillTheMemory(t *testing.T) {
	w := newWorld(t)
	for group := range int64(3 * mostGroups) {
		for range 2 * mostShared {
			w.media.Notice(w.message(botapi.Message{Chat: botapi.Chat{ID: -1 - group, Type: "group"}, Voice: &botapi.File{ID: "v"}}))
		}
	}
	places := w.media.lately.places
	if newest := places[botapi.Place{Chat: -3 * mostGroups}]; len(places) != mostGroups || len(newest) != mostShared {
		t.Errorf("%d groups, the last with %d files", len(places), len(newest))
	}
}
