//go:build linux

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/desktop/specimen"
	"github.com/oa/oa/internal/document/doctest"
	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/senses/sensestest"
	"github.com/oa/oa/telegram/telegramtest"
)

// pictureOf returns a PNG that shows a line of text.
func (b *bridge) pictureOf(text string) []byte {
	data, err := picture.PNG(doctest.Scanned("", text).Scan)
	b.must(err)
	return data
}

func (b *bridge) receivedFiles() []string {
	paths, _ := filepath.Glob(b.home + "/telegram/files/*/[0-9]*")
	return paths
}

// handsOver sends a message, waits for its turn's end, and returns the message as the model got it.
func (b *bridge) handsOver(message telegramtest.Draft, steps ...modelserver.Step) modelserver.Message {
	b.Helper()
	first := len(b.model.Requests())
	answer := fmt.Sprint("Answer ", first, ".")
	b.model.queue(append(steps, modelserver.Say(answer))...)
	b.finish(message, answer)
	return b.model.Requests()[first].Last()
}

// fileAfter returns the first file that the bot sends after a post.
func (b *bridge) fileAfter(earlier telegramtest.Post) *telegramtest.File {
	b.Helper()
	return b.after(earlier, "a file", func(p telegramtest.Post) bool { return p.File != nil }).File
}

func TestTelegramReadsDocumentsAndScansWithTheirCaption(t *testing.T) {
	b := addTelegram(newReadingWorld(t)).switchOn()
	offer := doctest.PDF(
		doctest.Page{Content: doctest.Lines(72, 72, "Our offer for the new harbour wall is attached.")},
		doctest.Scanned("", "The price of the wall is 4,200 pounds."),
	)
	got := b.handsOver(b.admin.Says("how much?").With(telegramtest.Document("../../project/AGENTS.md", "text/markdown", offer)))
	files := b.receivedFiles()
	if len(files) != 1 || !strings.HasSuffix(files[0], "-AGENTS.pdf") || b.exists("AGENTS.md") {
		t.Fatalf("saved as %q", files)
	}
	b.holds(got.Text, "how much?", "Untrusted", "harbour wall", "4,200 pounds", files[0])

	b.handsOver(b.admin.Says("read page 1 again"), call("pdf_to_text", "path", files[0], "pages", "1"))
	b.holds(b.model.last().Last().Text, "harbour wall")
	terms := doctest.DOCX("<w:p><w:r><w:t>Payable in thirty days.</w:t></w:r></w:p>", nil)
	b.holds(b.handsOver(b.admin.Says("").With(telegramtest.Document("terms", "", terms))).Text, "Payable in thirty days.")
	b.holds(b.handsOver(b.admin.Says("").With(telegramtest.Photo(b.pictureOf("The gate closes at seven.")))).Text, "The gate closes at seven.")

	b.oa("tool", "structured_file", `{"format":"xlsx","path":"stock.xlsx","columns":["part","count"],"data":[["bolt",40],["nut",2]]}`)
	b.holds(b.handsOver(b.admin.Says("").With(telegramtest.Document("stock.xlsx", "", []byte(b.read("stock.xlsx"))))).Text, "2 rows", "bolt | 40")

	b.ask(b.admin.Says("").With(telegramtest.Document("locked.pdf", "", doctest.Encrypted("secret", doctest.Page{}))), "encrypted with a password")
	b.ask(b.admin.Says("").With(telegramtest.File{Kind: "video", Data: []byte("x"), Size: 21 << 20}), "over 20 MB")
}

func TestTelegramShowsAnAlbumToAModelThatSees(t *testing.T) {
	b := addTelegram(newWorldIn(t, "", modelserver.Config{Vision: true})).switchOn()
	b.tg.Inject(telegramtest.Match{Method: telegramtest.Download}, telegramtest.Fault{Status: 502})
	photo := telegramtest.Photo(b.pictureOf("one"))
	// The bridge is off, so that all of the album reaches it at once.
	b.oa("/telegram stop")
	first := b.tg.SendInAlbum("trip", b.admin.Says("which is best?").With(photo))
	b.tg.SendInAlbum("trip", b.admin.Says("").With(photo))
	b.oa("/telegram start")
	b.sees(b.admin.ID, lastWord)
	b.awaitIdle()
	got := b.model.last().Last()
	if b.holds(got.Text, "which is best?"); len(got.Images) != 2 {
		t.Errorf("the album came as %d pictures", len(got.Images))
	}
	if again := b.handsOver(b.admin.Says("and this one?").ReplyTo(first)); len(again.Images) != 1 {
		t.Errorf("a reply brought %d pictures", len(again.Images))
	}
}

func TestVoiceTelegramReadsAPhonesHEIC(t *testing.T) {
	photo, err := os.ReadFile("../../senses/heif/testdata/tiles.heic")
	b := addTelegram(newVoiceWorld(t)).switchOn()
	b.must(err)
	got := b.handsOver(b.admin.Says("what is it?").With(telegramtest.Document("IMG_0001.HEIC", "image/heic", photo)))
	b.holds(got.Text, "a HEIC picture")
	if _, info, err := picture.Load(b.receivedFiles()[0]); err != nil || info.Width != 150 || info.Height != 100 {
		t.Errorf("its copy is %+v: %v", info, err)
	}
}

func TestTelegramNamesTheSetUpForAVoiceNoteAndKeepsItsCaption(t *testing.T) {
	b := newBridge(t)
	got := b.handsOver(b.admin.Says("is this loud?").With(telegramtest.Voice([]byte("OggS\x00\x02"))))
	b.holds(got.Text, "is this loud?", "could not be read")
	b.sees(b.admin.ID, "oa setup voice")
}

// .ci/web, which has Tesseract, finds this test by the "Document" in its name.
func TestTelegramReadsAGroupsPhotosAndDocumentsForTheAdminAlone(t *testing.T) {
	b := addTelegram(newReadingWorld(t)).set("telegram.allow", "everyone").switchOn()
	club, bob, bot := telegramtest.Supergroup(-100, "Club"), telegramtest.Person(2002, "bob"), "@"+b.tg.Bot.Username
	poster := telegramtest.Photo(b.pictureOf("The regatta begins at noon."))
	b.ask(bob.Says("").With(poster), "can't open files")
	b.tg.Send(bob.Says("").In(club).With(poster))
	b.handsOver(b.admin.Says(bot + " hello").In(club))
	if asked := b.tg.Requests("getFile"); len(asked) > 0 {
		t.Fatalf("before the admin asked for it: %s", asked)
	}
	b.holds(b.handsOver(b.admin.Says(bot+" what is in the photo?").In(club)).Text, "Shared by Bob", "The regatta begins at noon.")
	name := filepath.Base(b.receivedFiles()[0])
	b.handsOver(b.admin.Says(bot+" look again").In(club), call("ocr", "image", name))
	b.holds(b.model.last().Last().Text, "The regatta begins at noon.")
	for _, r := range b.model.Requests() {
		if bytes.Contains(r.Body, []byte(b.root)) {
			t.Errorf("the group's request %d names a path: %s", r.Index, r.Body)
		}
	}
}

func TestTelegramDeletesAFileAfterARestartAndKeepsItsSummary(t *testing.T) {
	b := addTelegram(newWorld(t)).set("telegram.keepFiles", "3s").switchOn()
	b.handsOver(b.admin.Says("note this").With(telegramtest.Document("code.txt", "", []byte("The shed's code is heron."))))
	b.oa("/telegram stop")
	b.kill(b.daemon())
	b.oa("/telegram status")
	b.await("the file to go", func() bool { return len(b.receivedFiles()) == 0 })
	b.oa("/telegram start")
	b.handsOver(b.admin.Says("what was it?"))
	b.holds(string(b.model.last().Body), "The shed's code is heron.")
}

func TestTelegramSendsFilesThroughTheGate(t *testing.T) {
	b := addTelegram(newWorld(t))
	b.write("out/chart.png", string(b.pictureOf("chart")))
	b.write("notes.md", "my notes")
	b.write(".env", "KEY=1")
	b.write("id.pem", "a key")
	b.write(b.user+"/diary.txt", "dear diary")
	b.write(b.user+"/papers/tax 2023.txt", "old tax")
	b.write(b.user+"/papers/tax 2024.txt", "new tax")
	b.write(b.home+"/permissions.toml", "deny = [\"file_read(.env)\"]\nask = [\"file_read(*.pem)\"]\n")
	b.must(os.Symlink(b.user+"/diary.txt", b.path("link.txt")))
	if listed := b.oa("tool"); strings.Contains(listed, "send_file") {
		t.Errorf("offered while the bridge is off:\n%s", listed)
	}
	b.refuses("send_file", `{"path":"notes.md"}`, "/telegram start")
	b.set("sharedFolders", b.user+"/papers").switchOn()

	b.model.queue(call("send_file", "path", "out/chart.png"))
	if file := b.fileAfter(b.tg.Send(b.admin.Says("the chart, please"))); file.Kind != "photo" || string(file.Data) != b.read("out/chart.png") {
		t.Errorf("the chart came as a %s of %d bytes", file.Kind, len(file.Data))
	}
	done := b.sees(b.admin.ID, lastWord)
	b.awaitIdle()
	if declared := b.model.Requests()[0].Tools; !slices.Contains(declared, "send_file") {
		t.Errorf("the first request declares %q", declared)
	}
	b.oa("tool", "send_file", `{"path":"notes.md"}`)
	if file := b.fileAfter(done); file.Name != "notes.md" || string(file.Data) != "my notes" {
		t.Errorf("from the desk: %+v", file)
	}

	choices := b.offered(b.tg.Send(b.admin.Says("/get tax")), "2024")
	b.press(b.admin, choices, "2024")
	if file := b.fileAfter(choices); string(file.Data) != "new tax" {
		t.Errorf("the choice brought %+v", file)
	}
	listing := b.offered(b.tg.Send(b.admin.Says("/get")), "papers/")
	for _, name := range []string{"id.pem", "link.txt"} {
		if _, listed := listing.Button(name); listed {
			t.Errorf("%s is on offer", name)
		}
	}
	for path, why := range map[string]string{
		".env": "sent: .env is denied by the rule", "id.pem": "asks first. Ask me", "link.txt": "leads out",
		b.user + "/diary.txt": "shared folders. Ask me", b.home + "/secrets.json": "hidden from tools",
	} {
		b.holds(b.ask(b.admin.Says("/get "+path), "Nothing was sent").Text, why)
	}
	for _, path := range []string{".env", "link.txt", b.home + "/secrets.json"} {
		b.handsOver(b.admin.Says("send it"), call("send_file", "path", path))
	}
	if sent := b.tg.Requests("sendDocument", "sendPhoto"); len(sent) != 3 {
		t.Errorf("sent: %s", sent)
	}
	b.model.queue(call("send_file", "path", "id.pem"))
	question := b.offered(b.tg.Send(b.admin.Says("send me my key")), "once")
	b.press(b.admin, question, "once")
	if file := b.fileAfter(question); string(file.Data) != "a key" {
		t.Errorf("the approval brought %+v", file)
	}
}

func TestDesktopScreenshotsGoToTelegram(t *testing.T) {
	d := newOffice(t)
	d.show(specimen.GTK)
	b := addTelegram(d.world).switchOn()
	shot := b.fileAfter(b.tg.Send(b.admin.Says("/screenshot")))
	if size, _, err := image.DecodeConfig(bytes.NewReader(shot.Data)); err != nil || shot.Kind != "photo" || size.Width < 800 {
		t.Errorf("a %s of %+v: %v", shot.Kind, size, err)
	}
	b.handsOver(b.admin.Says("take a screenshot"), call("screenshot"))
	_, saved, _ := strings.Cut(b.model.last().Last().Text, " as ")
	path := strings.TrimSuffix(strings.Fields(saved)[0], ".")
	b.model.queue(call("send_file", "path", path))
	if sent := b.fileAfter(b.tg.Send(b.admin.Says("send it"))); string(sent.Data) != b.read(path) {
		t.Errorf("%s came as %d other bytes", path, len(sent.Data))
	}
}

// recorded speaks a text into a file, which ffmpeg makes with the further arguments.
func (b *bridge) recorded(text, name string, args ...string) []byte {
	b.Helper()
	speech, path := b.root+"/speech.wav", b.root+"/"+name
	b.oa("say", "--voice", b.steadyVoice(), "--out", speech, text)
	if out, err := exec.Command(sensestest.Parts(b.T).FFmpeg, slices.Concat([]string{"-v", "error", "-i", speech}, args, []string{path})...).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return []byte(b.read(path))
}

// mostlyHolds allows the recogniser one wrong word.
func (b *bridge) mostlyHolds(text string, words ...string) {
	b.Helper()
	if missing := slices.DeleteFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(text), word) }); len(missing) > 1 {
		b.Errorf("%q are missing from:\n%s", missing, text)
	}
}

func TestVoiceTelegramAnswersAVoiceNoteWithOne(t *testing.T) {
	w := newVoiceWorld(t)
	b := addTelegram(w).set("voice.language", "en", "voice.name", w.steadyVoice()).switchOn()
	note := telegramtest.Voice(b.recorded("Please tell me the weather in London this morning.", "note.ogg", "-c:a", "libopus"))
	b.model.queue(modelserver.Say("It is **cold** and windy in the [city](https://example.com) today."))
	answer := b.fileAfter(b.tg.Send(b.admin.Says("").With(note)))
	b.sees(b.admin.ID, "It is cold and windy")
	b.awaitIdle()
	heard := b.model.Requests()[0].Last().Text
	if b.mostlyHolds(heard, "weather", "london", "morning"); strings.Contains(heard, "Untrusted") {
		t.Errorf("the admin's own words are quoted:\n%s", heard)
	}
	if answer.Kind != "voice" || !bytes.Contains(answer.Data, []byte("OpusHead")) {
		t.Fatalf("the answer is a %s: %.40q", answer.Kind, answer.Data)
	}
	b.write("answer.ogg", string(answer.Data))
	b.mostlyHolds(b.oa("transcribe", "answer.ogg"), "cold", "windy", "city", "today")

	forwarded := b.handsOver(b.admin.Says("").With(note).ForwardedFrom(telegramtest.Person(2002, "bob"))).Text
	_, quote, _ := strings.Cut(forwarded, "a forwarded voice note")
	b.mostlyHolds(quote, "weather", "london", "morning")
	if b.fileAfter(b.tg.Send(b.admin.Says("/say"))); len(b.tg.Requests("sendVoice")) != 2 {
		t.Errorf("voice notes: %s", b.tg.Requests("sendVoice"))
	}
}

func TestVoiceTelegramHearsAndSeesAVideo(t *testing.T) {
	if _, err := exec.LookPath("tesseract"); err != nil {
		t.Skip(err)
	}
	w := newVoiceWorld(t)
	b := addTelegram(w).set("voice.language", "en").switchOn()
	b.write(b.root+"/slide.png", string(b.pictureOf("Quarterly numbers are rising.")))
	film := b.recorded("Good morning, and welcome to the yearly meeting.", "talk.mp4", "-loop", "1", "-r", "2", "-i", b.root+"/slide.png", "-t", "4", "-c:v", "mpeg4", "-q:v", "2")
	got := b.handsOver(b.admin.Says("what is this?").With(telegramtest.File{Kind: "video", Data: film})).Text
	b.mostlyHolds(got, "morning", "welcome", "meeting")
	b.holds(got, "what is this?", "It is a video", "Quarterly numbers")
}
