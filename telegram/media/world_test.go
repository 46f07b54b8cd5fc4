package media

import (
	"context"
	"database/sql"
	"errors"
	"image"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/outbox"
)

var (
	admin        = desk.Party{Rank: desk.Admin, Chat: "ann"}
	adminInGroup = desk.Party{Rank: desk.AdminInGroup, Chat: "club", Group: true}
	public       = desk.Party{Rank: desk.Public, Chat: "bob"}

	adminChat  = botapi.Place{Chat: 1001}
	adminTopic = botapi.Place{Chat: 1001, Topic: 7}
)

// A world is a Media with stand-ins for the daemon, the senses and Telegram.
type world struct {
	*testing.T
	desk.Desk
	media *Media
	db    *store.DB
	root  string
	env   *tool.Env
	off   func()

	variables map[string]string
	// asking is the party of a running tool, if any.
	asking *desk.Party
	senses

	files     map[string][]byte
	faults    []error
	downloads int
	posted    []outbox.Letter
	messages  int64
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, variables: map[string]string{}, files: map[string][]byte{}}
	var err error
	w.root, err = filepath.EvalSymlinks(t.TempDir())
	w.must(err)
	w.db, err = store.Open(filepath.Join(w.root, "state.db"), Tables)
	w.must(err)
	t.Cleanup(func() { w.must(w.db.Close()) })
	project, shared := filepath.Join(w.root, "project"), filepath.Join(w.root, "papers")
	w.must(errors.Join(os.Mkdir(project, 0o700), os.Mkdir(shared, 0o700)))
	w.env = &tool.Env{Project: project, Dir: project, Shared: []string{shared}, Hidden: []string{filepath.Join(w.root, "home")}, InPerson: true}
	w.restart()
	return w
}

func (w *world) restart() {
	w.media = New(w.db, w, &w.senses)
	w.off = w.media.Connect(Line{
		Client: w, Outbox: w,
		PlaceOf: func(chat string) (botapi.Place, bool) { return adminTopic, chat == admin.Chat },
		Admin:   func() (botapi.Place, bool) { return adminChat, true },
	})
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) holds(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (w *world) Caller(desk.Party) (*feature.Caller, error) {
	home := config.Home{Dir: filepath.Join(w.root, "home")}
	values, err := config.NewLoader(config.NewSchema(Settings()...), home).Load(config.Input{Getenv: func(name string) string { return w.variables[name] }})
	return &feature.Caller{Home: home, Settings: values, Environ: []string{"OA_API_KEY=" + ownersKey}}, err
}

const ownersKey = "sk-0123456789abcdefghij"

func (w *world) Folder(chat string) (string, error) {
	folder := filepath.Join(w.root, "home", "chats", chat)
	return folder, os.MkdirAll(folder, 0o700)
}

func (w *world) saved(p desk.Party) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(w.root, "home", "chats", p.Chat))
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func (w *world) PartyOf(context.Context) (desk.Party, bool) {
	if w.asking == nil {
		return desk.Party{}, false
	}
	return *w.asking, true
}

// Act has no gate; the built program's tests have the real one.
func (w *world) Act(ctx context.Context, _ desk.Party, name, args string) (tool.Result, error) {
	found, err := tool.NewRegistry(w.media.Tools()...).Find(name)
	if err != nil {
		return tool.Result{}, err
	}
	call, err := found.Prepare(w.env, args)
	if err != nil {
		return tool.Result{}, err
	}
	return call.Run(ctx)
}

func (w *world) Download(_ context.Context, id string, to io.Writer, _ int64) (int64, error) {
	if w.downloads++; len(w.faults) > 0 {
		fault := w.faults[0]
		w.faults = w.faults[1:]
		_, _ = to.Write([]byte("half a file"))
		return 0, fault
	}
	n, err := to.Write(w.files[id])
	return int64(n), err
}

func (w *world) Post(_ func(*sql.Tx) error, letters ...outbox.Letter) error {
	w.posted = append(w.posted, letters...)
	return nil
}

func (w *world) upload(name string, data []byte) *botapi.File {
	id := strings.Repeat("f", len(w.files)+1)
	w.files[id] = data
	return &botapi.File{ID: id, Name: name, Size: int64(len(data))}
}

// message gives m an id, a date and, unless it has them, a chat and a sender.
func (w *world) message(m botapi.Message) *botapi.Message {
	w.messages++
	m.ID, m.Date = w.messages, time.Now().Unix()
	if m.Chat.ID == 0 {
		m.Chat = botapi.Chat{ID: adminChat.Chat, Type: "private"}
	}
	if m.From == nil {
		m.From = &botapi.User{ID: adminChat.Chat, FirstName: "Ann"}
	}
	return &m
}

func (w *world) read(p desk.Party, messages ...botapi.Message) Reading {
	var all []*botapi.Message
	for _, m := range messages {
		all = append(all, w.message(m))
	}
	return w.media.Read(w.Context(), p, all)
}

// quoted is all that the model would be told.
func quoted(r Reading) (text string) {
	for _, q := range r.Quotes {
		text += q.Source + ": " + q.Text + "\n"
	}
	return text
}

func noted(r Reading) string { return strings.Join(r.Notes, "\n") }

func (w *world) png(width, height int) []byte {
	data, err := picture.PNG(image.NewRGBA(image.Rect(0, 0, width, height)))
	w.must(err)
	return data
}

// recording is a file in which senses hears words.
func recording(words string) []byte { return []byte("OggS\x00" + words) }

func film(words string) []byte { return []byte("\x00\x00\x00\x18ftypisom\x00" + words) }

// senses fails all with fault, if that is set.
type senses struct {
	sees          bool
	text          string
	fault, unseen error
	// hearing runs while a recording is read.
	hearing func()
	spoken  []string
}

func (s *senses) Sees(context.Context, *feature.Caller) bool { return s.sees }

func (s *senses) Text(context.Context, *feature.Caller, image.Image) (string, error) {
	return s.text, s.fault
}

func (s *senses) Describe(context.Context, *feature.Caller, image.Image) (string, error) {
	return "A grey cat.", errors.Join(s.unseen, s.fault)
}

func (s *senses) Convert(context.Context, *feature.Caller, []byte) ([]byte, error) {
	data, err := picture.PNG(image.NewRGBA(image.Rect(0, 0, 40, 30)))
	return data, errors.Join(err, s.fault)
}

func (s *senses) Hear(_ context.Context, _ *feature.Caller, path string, _ int) (Excerpt, error) {
	if s.hearing != nil {
		s.hearing()
	}
	data, err := os.ReadFile(path)
	if err = errors.Join(err, s.fault); err != nil {
		return Excerpt{}, err
	}
	words, cut := strings.CutSuffix(string(data[strings.LastIndexByte(string(data), 0)+1:]), "…")
	return Excerpt{Text: words, Whole: !cut}, nil
}

func (s *senses) Stills(_ context.Context, _ *feature.Caller, path string, count int) (stills []Still, _ error) {
	for i := 0; i < count && strings.HasSuffix(path, ".mp4") && s.fault == nil; i++ {
		stills = append(stills, Still{time.Duration(i) * time.Minute, image.NewRGBA(image.Rect(0, 0, 64, 48))})
	}
	return stills, s.fault
}

func (s *senses) Document(context.Context, *feature.Caller, document.Source, int) (Excerpt, error) {
	if s.text == "crash" {
		panic("a fault in a parser")
	}
	return Excerpt{Text: s.text}, s.fault
}

func (s *senses) Record(_ context.Context, _ *feature.Caller, markdown string, _ time.Duration) (VoiceNote, error) {
	s.spoken = append(s.spoken, markdown)
	return VoiceNote{Data: recording(markdown), Length: time.Second}, s.fault
}
