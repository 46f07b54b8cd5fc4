package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

// patience bounds the reading of one file. What was read by then is kept.
const patience = 10 * time.Minute

// A received is a file on disk, with its summary as that grows.
type received struct {
	source
	kind
	sentAs  form
	claimed string
	path    string
	data    []byte

	// room is the bytes left for its content.
	room  int
	lines []string
	// failures are those that the sender should hear of.
	failures []error
	// known is set once the model gets something of the content, and cut when tools could read more.
	known, cut bool
}

func (r *reader) readFile(ctx context.Context, s source, sentAs form, file *botapi.File) {
	f := &received{source: s, sentAs: sentAs, claimed: oneLine(file.Name), room: max(sharedRoom/r.files, leastRoom)}
	if err := r.fetch(ctx, f, file); err != nil {
		r.fail(f, err)
		return
	}
	defer r.shelf.release(f.path)
	ctx, cancel := context.WithTimeoutCause(ctx, patience, plainf("reading it takes more than %s", span(patience)))
	defer cancel()
	if s.isOwnVoice() {
		r.listen(ctx, f)
		return
	}
	r.summarise(ctx, f)
	if !f.known && len(f.failures) > 0 {
		// The file is there, and tools can try again once the fault is mended.
		r.fail(f, f.failures[0])
		r.missed[len(r.missed)-1].Text += "\n" + r.heading(f)
		return
	}
	for _, err := range f.failures {
		r.note(fmt.Sprintf("I could read only a part of %s: %s.", f.label(), r.explain(err)))
	}
	r.quote(s, string(sentAs), strings.Join(append(append([]string{r.heading(f)}, f.lines...), r.more(f)...), "\n"))
}

func (r *reader) fetch(ctx context.Context, f *received, file *botapi.File) (err error) {
	if r.folder == "" {
		if r.caller, err = r.desk.Caller(r.party); err != nil {
			return err
		}
		if r.folder, err = r.desk.Folder(r.party.Chat); err != nil {
			return err
		}
	}
	if f.data, err = r.download(ctx, file); err != nil {
		return err
	}
	f.kind = kindOf(bytes.NewReader(f.data), file.Name)
	f.path, err = r.shelf.put(r.folder, stemFor(f.ID, file.Name, f.sentAs), f.extension, f.data, keepFiles.Get(r.caller.Settings))
	if err != nil {
		return fmt.Errorf("it could not be saved: %w", err)
	}
	return nil
}

// listen takes a voice note for the sender's words. Half an order may mean the opposite of the whole, so a part is only quoted.
func (r *reader) listen(ctx context.Context, f *received) {
	heard, err := r.senses.Hear(ctx, r.caller, f.path, wordsRoom)
	switch {
	case heard.Text == "" && err != nil:
		r.fail(f, err)
	case heard.Text == "":
		r.note("I heard no words in that voice note. Please say it again, or type it.")
		r.miss(f.source, f.sentAs, "no speech was found in it")
	case err != nil || !heard.Whole:
		r.note("I could make out only the beginning of that voice note, so I don't take it as an order.")
		f.cut = true
		r.quote(f.source, string(f.sentAs), strings.Join(append([]string{r.heading(f), "It begins:", clip(heard.Text, f.room)}, r.more(f)...), "\n"))
	default:
		r.Words = strings.TrimSpace(r.Words + "\n" + heard.Text)
	}
}

func (r *reader) summarise(ctx context.Context, f *received) {
	// A parser that a stranger's file crashes would do so again at every start, since the message waits in the inbox.
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("reading %s crashed: %v", f.name, cause)
			f.failures = append(f.failures, plainf("it is damaged"))
		}
	}()
	if err := checkPacking(f); err != nil {
		f.failures = append(f.failures, err)
		return
	}
	switch f.class {
	case aPicture:
		r.readPicture(ctx, f)
	case aRecording:
		r.readRecording(ctx, f)
	case aDocument:
		r.readDocument(ctx, f)
	case aTable:
		r.readTable(ctx, f)
	case aText:
		f.readText()
	case unreadable:
		f.say(unreadAdvice(f))
	}
}

func (r *reader) fail(f *received, err error) {
	why := r.explain(err)
	r.note(fmt.Sprintf("I could not read %s: %s.", f.label(), why))
	r.miss(f.source, f.sentAs, why)
}

func (r *reader) explain(err error) string { return explain(r.party, r.caller, err) }

// label is the file as the sender knows it.
func (f *received) label() string {
	if f.claimed != "" {
		return "“" + f.claimed + "”"
	}
	return "the " + string(f.sentAs)
}

func (f *received) say(line string) { f.lines = append(f.lines, line) }

// show adds content under a title, as far as there is room.
func (f *received) show(title, text string) {
	text = strings.TrimSpace(text)
	shown := clip(text, max(f.room, leastRoom/3))
	f.known, f.cut, f.room = true, f.cut || shown != text, f.room-len(shown)
	f.lines = append(f.lines, title, shown)
}

// lack tells the model what is missing. The sender hears of it if it matters to them, as a part that they can install always does.
func (r *reader) lack(f *received, what string, err error, matters bool) {
	f.say(what + ": " + r.explain(err) + ".")
	if _, needed := errors.AsType[*feature.NeedsSetup](err); needed || matters {
		f.failures = append(f.failures, err)
	}
}

// named returns a path as the party's tools take it.
func (r *reader) named(path string) string {
	if r.party.Rank != desk.Admin {
		return filepath.Base(path)
	}
	return path
}

func (r *reader) heading(f *received) string {
	what := f.name
	if f.claimed != "" {
		what = f.label() + ", " + what
	}
	return fmt.Sprintf("It is %s of %s, saved for %s as %s", what, humanize.Bytes(uint64(len(f.data))), span(keepFiles.Get(r.caller.Settings)), r.named(f.path))
}

// more names the tool that reads on, if the party has one.
func (r *reader) more(f *received) []string {
	var reads string
	switch {
	case !f.cut:
		return nil
	case f.class == aPicture:
		reads = "ocr"
	case f.class == aRecording:
		reads = "transcribe_file"
	case r.party.Rank != desk.Admin:
		return []string{"[This is only the beginning.]"}
	case f.class == aTable:
		reads = "read_structured_file"
	case f.extension == ".pdf":
		reads = "pdf_to_text"
	default:
		reads = "file_read"
	}
	return []string{"[This is only the beginning. For the rest, call " + reads + " with that file.]"}
}
