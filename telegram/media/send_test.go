package media

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

// write takes a path below the root. The file holds that path, unless data is given.
func (w *world) write(name string, data ...byte) string {
	path := filepath.Join(w.root, name)
	if data == nil {
		data = []byte(name)
	}
	w.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)))
	return path
}

func (w *world) link(target, name string) {
	if err := os.Symlink(target, filepath.Join(w.root, name)); err != nil {
		w.Skip(err)
	}
}

func (w *world) refuses(args string, parts ...string) {
	w.Helper()
	before := len(w.posted)
	_, err := w.Act(w.Context(), admin, SendFile, args)
	if err == nil || len(w.posted) != before {
		w.Fatalf("%s was sent", args)
	}
	w.holds(err.Error(), parts...)
}

func TestAFileGoesToTheChatThatAskedOrElseToTheAdmin(t *testing.T) {
	w := newWorld(t)
	w.write("project/a.txt")
	const args = `{"path":"a.txt","caption":"the key ` + ownersKey + `"}`
	for want, asking := range map[botapi.Place]*desk.Party{adminTopic: &admin, adminChat: nil} {
		w.asking, w.posted = asking, nil
		_, err := w.Act(t.Context(), admin, SendFile, args)
		w.must(err)
		if l := w.posted[0]; l.To != want || string(l.File.Data) != "project/a.txt" || l.File.Name != "a.txt" || !strings.HasPrefix(l.Text, "the key") || strings.Contains(l.Text, ownersKey) {
			t.Errorf("%+v, %+v", l, l.File)
		}
	}
	w.asking = &adminInGroup
	w.refuses(args, "only the admin's private chat")
	w.asking, w.env.InPerson = nil, false
	w.refuses(args, "no Telegram chat asked")
	offered := w.media.Tools()[0].Offered
	was := offered()
	w.off()
	if w.refuses(args, "/telegram start"); !was || offered() {
		t.Errorf("offered: %t while on, %t while off", was, offered())
	}
}

func TestOnlyAPictureThatTelegramTakesGoesAsAPhoto(t *testing.T) {
	w := newWorld(t)
	for name, c := range map[string]struct {
		data []byte
		kind botapi.FileKind
	}{
		"chart": {w.png(80, 60), botapi.Photo}, "strip.png": {w.png(420, 20), botapi.Document}, "poster.png": {w.png(9600, 480), botapi.Document},
		"fake.jpg": {[]byte("words"), botapi.Document}, "fun.gif": {[]byte("GIF89a\x01\x00\x01\x00\x00\x00\x00"), botapi.Document},
	} {
		w.write("project/"+name, c.data...)
		_, err := w.Act(t.Context(), admin, SendFile, `{"path":"`+name+`"}`)
		if w.must(err); w.posted[len(w.posted)-1].File.Kind != c.kind {
			t.Errorf("%s goes as the wrong kind", name)
		}
	}
}

func TestWhatCannotBeSentSaysWhy(t *testing.T) {
	w := newWorld(t)
	w.must(os.Truncate(w.write("project/huge.iso"), botapi.UploadLimit+1))
	w.must(os.Truncate(w.write("project/empty"), 0))
	w.write("project/out/report.pdf")
	w.refuses(`{"path":"huge.iso"}`, "51 MB", "at most 50 MB")
	w.refuses(`{"path":"empty"}`, "is empty")
	w.refuses(`{"path":"out"}`, "is a folder")
	w.refuses(`{"path":" "}`, "name the file")
	w.refuses(`{"path":"report.pdf"}`, "did you mean", "out")
	w.link(w.write("elsewhere/diary"), "project/innocent.txt")
	w.link(filepath.Join(w.root, "elsewhere"), "project/docs")
	w.refuses(`{"path":"innocent.txt"}`, "leads out of the project")
	w.refuses(`{"path":"docs/diary"}`, "leads out of the project")
}

// command returns the content of the file that was sent, else the labels of the choices, else the text.
func (w *world) command(line string) (string, []feature.Choice) {
	name, args, _ := strings.Cut(line[1:], " ")
	reply, handled := w.media.Command(w.Context(), admin, adminChat, name, args)
	if !handled || w.posted != nil {
		w.Fatalf("%s: handled is %t, and it posted %v", line, handled, w.posted)
	}
	var labels []string
	for _, choice := range reply.Choices {
		labels = append(labels, filepath.ToSlash(choice.Label))
	}
	switch slices.Sort(labels); {
	case labels != nil:
		return strings.Join(labels, " "), reply.Choices
	case reply.Letters[0].File != nil:
		return string(reply.Letters[0].File.Data), nil
	}
	return reply.Letters[0].Text, nil
}

func TestGetFindsAFileByItsPathOrAPartOfItsName(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{
		"project/notes.md", "project/old/notes.md", "project/old/report-2023.pdf", "project/build/app.apk", "project/src/app.apk.go",
		"papers/tax/Report 2024.pdf", "papers/Ku\u0308che.txt", "papers/private.pem", "elsewhere/diary.txt", "home/secrets.json",
	} {
		w.write(name)
	}
	w.write("project/.gitignore", []byte("build\n")...)
	w.link(filepath.Join(w.root, "elsewhere", "diary.txt"), "project/diary.txt")
	w.env.Readable = func(path string) bool { return !strings.HasSuffix(path, ".pem") }
	for args, want := range map[string]string{
		"notes.md": "project/notes.md", "old/notes.md": "project/old/notes.md", "notes": "notes.md old/notes.md",
		"REPORT": "old/report-2023.pdf tax/Report 2024.pdf", "*.pdf": "old/report-2023.pdf tax/Report 2024.pdf",
		"“report 2024”": "papers/tax/Report 2024.pdf", "2024 tax": "papers/tax/Report 2024.pdf", "2023 —file": "project/old/report-2023.pdf",
		"küche": "papers/Ku\u0308che.txt", "app.apk": "project/build/app.apk",
		"old": "notes.md report-2023.pdf ↑ Up", "tax": "Report 2024.pdf ↑ Up", "": "build/ notes.md old/ papers/ src/",
	} {
		if got, _ := w.command("/get " + args); got != want {
			t.Errorf("/get %s gave %q, want %q", args, got, want)
		}
	}
	for args, want := range map[string]string{
		"private": "nothing in the project", "secrets.json": "nothing in the project", "diary": "nothing in the project",
		"diary.txt": "leads out", "../elsewhere/diary.txt": "outside the project", filepath.Join(w.root, "home", "secrets.json"): "outside the project",
	} {
		got, _ := w.command("/get " + args)
		w.holds(got, "Nothing was sent", want)
	}
	_, choices := w.command("/get report")
	for _, choice := range choices {
		if got, _ := w.command(choice.Command); !strings.HasSuffix(got, filepath.ToSlash(choice.Label)) {
			t.Errorf("%+v gave %q", choice, got)
		}
	}
	w.write("project/chart.png", w.png(9, 9)...)
	for args, want := range map[string]botapi.FileKind{"chart": botapi.Photo, "--file chart": botapi.Document} {
		if reply, _ := w.media.Command(t.Context(), admin, adminChat, "get", args); reply.Letters[0].File.Kind != want {
			t.Errorf("/get %s goes as the wrong kind", args)
		}
	}
	if reply, _ := w.media.Command(t.Context(), adminInGroup, adminChat, "get", "notes.md"); reply.Letters[0].File != nil {
		t.Error("a group gets a file")
	}
}

func TestWhichAnswersAreSpoken(t *testing.T) {
	w := newWorld(t)
	for setting, want := range map[string]string{"inKind": "-+-+--", "always": "++-+--", "never": "------"} {
		w.variables["OA_TELEGRAM_VOICE_REPLIES"] = setting
		var got []byte
		for _, p := range []desk.Party{admin, adminInGroup, public} {
			for _, spoken := range []bool{false, true} {
				if letters := w.media.Speak(t.Context(), p, adminChat, "Done.", spoken); len(letters) == 1 && letters[0].File.Kind == botapi.Voice {
					got = append(got, '+')
				} else {
					got = append(got, '-')
				}
			}
		}
		if string(got) != want {
			t.Errorf("%s: %s, want %s", setting, got, want)
		}
	}
}

func TestTheAdminAsksForAVoiceNote(t *testing.T) {
	w := newWorld(t)
	none, _ := w.command("/say")
	w.holds(none, "/say TEXT")
	w.media.Speak(t.Context(), admin, adminChat, "It is **four**.", false)
	w.media.Speak(t.Context(), admin, adminTopic, "Another topic.", false)
	w.command("/say")
	w.command("/say Hello")
	_, err := w.Act(t.Context(), admin, SendVoice, `{"text":"Good night"}`)
	if w.must(err); !slices.Equal(w.spoken, []string{"It is **four**.", "Hello", "Good night"}) || w.posted[0].File.Kind != botapi.Voice {
		t.Errorf("spoke %q", w.spoken)
	}
}

func TestAMissingVoiceIsToldOnce(t *testing.T) {
	w := newWorld(t)
	w.fault = &feature.NeedsSetup{Feature: "voice", Cause: errors.New("Piper voice is not installed")}
	first, second := w.media.Speak(t.Context(), admin, adminChat, "One.", true), w.media.Speak(t.Context(), admin, adminChat, "Two.", true)
	if len(first) != 1 || first[0].File != nil || second != nil {
		t.Fatalf("%+v, then %+v", first, second)
	}
	w.holds(first[0].Text, "oa setup voice")
}

func TestSecretsLeaveOnlyAtTheAdminsSecondWord(t *testing.T) {
	w := newWorld(t)
	for name, content := range map[string]string{
		".env": "DB=hunter2", ".ENV.local": "DB=hunter3", "copy.txt": "key: " + ownersKey,
		"account.json": `{"key":"-----BEGIN PRIVATE` + ` KEY-----\nMIIE"}`,
	} {
		w.write("project/"+name, []byte(content)...)
		w.refuses(`{"path":"`+name+`"}`, "was not sent", "/get")
		got, choices := w.command("/get " + name)
		if got != "Cancel Send it anyway" {
			t.Fatalf("/get %s gave %q", name, got)
		}
		if got, _ := w.command(choices[0].Command); got != content {
			t.Errorf("%s gave %q", choices[0].Command, got)
		}
	}
	if got, _ := w.command("/get local"); got != "Cancel Send it anyway" {
		t.Errorf("a part of a name gave %q", got)
	}
	w.write("project/.env.example")
	if got, _ := w.command("/get .env.example"); got != "project/.env.example" {
		t.Errorf("an example gave %q", got)
	}
	w.link(".env", "project/settings.txt")
	w.refuses(`{"path":"settings.txt"}`, "file of secrets")
}

func TestAFolderHasAWayUp(t *testing.T) {
	w := newWorld(t)
	w.write("project/trips/rome/map.txt")
	_, choices := w.command("/get trips/rome")
	got, choices := w.command(choices[0].Command)
	if got != "rome/ ↑ Up" || choices[0].Command != "/get" {
		t.Errorf("one up are %q, and the next step is %q", got, choices[0].Command)
	}
}
