package outbox

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/telegramtest"
)

func (r *rig) wantSpooled(want int) {
	r.t.Helper()
	if entries, _ := os.ReadDir(string(r.spool)); len(entries) != want {
		r.t.Fatalf("the spool holds %d files, want %d", len(entries), want)
	}
}

func (r *rig) fileOfSize(name string, size int64) string {
	r.t.Helper()
	path := filepath.Join(r.dir, name)
	if err := errors.Join(os.WriteFile(path, []byte("content"), 0o600), os.Truncate(path, size)); err != nil {
		r.t.Fatal(err)
	}
	return path
}

func TestAFileOutlivesItsOriginalAndACrash(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		lift, path := r.outage(), r.fileOfSize("résumé.txt", 7)
		r.post(Letter{To: toAnn, Text: "**here**", Buttons: yesOrNo, File: &File{Path: path}})
		if err := os.WriteFile(path, []byte("changed"), 0o600); err != nil {
			t.Fatal(err)
		}
		r.crash()
		lift()
		r.flush()
		r.shows(ann.ID, "here")
		post := r.telegram.Posts(ann.ID)[0]
		if f := post.File; f == nil || f.Name != "résumé.txt" || string(f.Data) != "content" || len(post.Buttons) != 1 {
			t.Errorf("the chat has %+v with buttons %v", f, post.Buttons)
		}
		r.wantSpooled(0)
	})
}

func TestATextTooLongForACaptionFollowsItsFile(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		long, file := strings.TrimSpace(words("a", 200)), &File{Name: "a.txt", Data: []byte("x")}
		r.deliver(Letter{To: toAnn, Text: long, File: file})
		r.refuse("sendDocument", 1, "message caption is too long")
		r.deliver(Letter{To: toAnn, Text: "short", File: file})
		r.shows(ann.ID, "", long, "", "short")
	})
}

func TestAPhotoOrVoiceThatIsRefusedGoesAsADocument(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.refuse("sendPhoto", 1, "PHOTO_INVALID_DIMENSIONS")
		r.refuse("sendVoice", 1, "VOICE_MESSAGES_FORBIDDEN")
		r.deliver(Letter{To: toAnn, Text: "wide", File: &File{Kind: botapi.Photo, Name: "a.png", Data: []byte("x")}},
			Letter{To: toAnn, Text: "heavy", File: &File{Kind: botapi.Photo, Path: r.fileOfSize("b.png", botapi.PhotoLimit+1)}},
			Letter{To: toAnn, Text: "spoken", File: &File{Kind: botapi.Voice, Name: "c.ogg", Data: []byte("OggS")}})
		r.shows(ann.ID, "wide", "heavy", "spoken")
		r.wantRequests("sendDocument", 3)
		r.wantRequests("sendPhoto", 1)
		r.wantRefused()
	})
}

func TestTheChatIsToldOfAFileThatCannotGo(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		letter := Letter{To: toAnn, Text: "the report", File: &File{Name: "a.txt", Data: []byte("x")}}
		r.telegram.Inject(telegramtest.Match{Method: "sendDocument"}, telegramtest.Fault{Status: 413, Description: "Request Entity Too Large"})
		r.deliver(letter)
		r.stop()
		r.post(letter)
		if err := os.RemoveAll(string(r.spool)); err != nil {
			t.Fatal(err)
		}
		r.start()
		r.flush()
		r.shows(ann.ID, "Could not send a.txt: sendDocument: Request Entity Too Large (413)", "the report",
			"Could not send a.txt: its copy cannot be read", "the report")
		r.wantRefused(botapi.ErrFileTooBig, os.ErrNotExist)
	})
}

func TestAnUploadOutwaitsAnOutageButNotALineThatCutsOnlyUploads(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		lift := r.outage()
		r.telegram.Inject(telegramtest.Match{Method: "sendDocument", Times: telegramtest.Always}, telegramtest.Fault{CutBefore: true})
		r.post(Letter{To: toAnn, File: &File{Name: "a.zip", Data: []byte("x")}}, Letter{To: toAnn, Text: "next"})
		pass(time.Hour)
		r.wantRefused()
		lift()
		r.flush()
		r.shows(ann.ID, "Could not send a.zip: its upload keeps breaking off, though messages get through; try a smaller file", "next")
		r.wantRefused(botapi.ErrUnavailable)
	})
}

func TestAFileTakesThePlaceOfItsKeysDraft(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.draft(Letter{To: toAnn, Key: "k", Text: "packing"})
		r.deliver(Letter{To: toAnn, Key: "k", Text: "packed", File: &File{Name: "a.zip", Data: []byte("x")}})
		r.shows(ann.ID, "packed")
		r.wantRequests(editMessage, 0)
	})
}

func TestPostRefusesAFileThatCouldNeverGo(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		for want, path := range map[string]string{
			"big has 50 MiB":      r.fileOfSize("big", botapi.UploadLimit+1),
			"nothing is empty":    r.fileOfSize("nothing", 0),
			"is not a plain file": r.dir,
			"send missing.txt: ":  filepath.Join(r.dir, "missing.txt"),
		} {
			if err := r.Post(nil, Letter{To: toAnn, File: &File{Path: path}}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("Post = %v, want %q", err, want)
			}
		}
		r.wantSpooled(0)
	})
}

func TestCopiesWithoutALetterAreSwept(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		lift := r.outage()
		r.post(Letter{To: toAnn, Text: "waits", File: &File{Data: []byte("x")}})
		r.fileOfSize(filepath.Join("spool", "orphan"), 7)
		entries, _ := os.ReadDir(string(r.spool))
		for _, entry := range entries {
			if err := os.Chtimes(filepath.Join(string(r.spool), entry.Name()), time.Time{}, time.Now().Add(-2*time.Hour)); err != nil {
				t.Fatal(err)
			}
		}
		r.crash()
		r.wantSpooled(1)
		lift()
		r.flush()
		r.shows(ann.ID, "waits")
	})
}
