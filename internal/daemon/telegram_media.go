package daemon

import (
	"context"
	"errors"
	"image"
	"time"

	"github.com/oa/oa/agent/toolbox/documents"
	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/vision"
	"github.com/oa/oa/telegram/media"
)

// telegramSenses is called once vision and documents have been added.
func (f *features) telegramSenses() media.Senses {
	return chatSenses{f.vision, f.documents, senses.Messages{Service: f.voice, Sandbox: f.toolbox.Sandbox}}
}

// chatSenses are the features that read a chat's files, as the bridge needs them.
type chatSenses struct {
	vision    *vision.Service
	documents *documents.Service
	messages  senses.Messages
}

func (chatSenses) Sees(ctx context.Context, c *feature.Caller) bool {
	_, err := models.FindSeer(ctx, c, "", "")
	return err == nil
}

func (s chatSenses) Text(ctx context.Context, c *feature.Caller, picture image.Image) (string, error) {
	return s.vision.Text(ctx, c, picture)
}

func (s chatSenses) Describe(ctx context.Context, c *feature.Caller, picture image.Image) (string, error) {
	return s.vision.Caption(ctx, c, picture)
}

func (s chatSenses) Convert(ctx context.Context, c *feature.Caller, picture []byte) ([]byte, error) {
	return s.messages.Picture(ctx, c, picture)
}

func (s chatSenses) Hear(ctx context.Context, c *feature.Caller, path string, size int) (media.Excerpt, error) {
	t, whole, err := s.messages.Hear(ctx, c, path, size)
	return media.Excerpt{Text: t.Text, Whole: whole, Warning: t.Warning}, err
}

func (s chatSenses) Stills(ctx context.Context, c *feature.Caller, path string, count int) (stills []media.Still, err error) {
	found, err := s.messages.Stills(ctx, c, path, count)
	if errors.Is(err, audio.ErrNoPicture) {
		return nil, nil
	}
	for _, still := range found {
		stills = append(stills, media.Still(still))
	}
	return stills, err
}

func (s chatSenses) Document(ctx context.Context, c *feature.Caller, src document.Source, size int) (media.Excerpt, error) {
	text, whole, err := s.documents.Beginning(ctx, c, src, size)
	return media.Excerpt{Text: text, Whole: whole}, err
}

func (s chatSenses) Record(ctx context.Context, c *feature.Caller, markdown string, longest time.Duration) (media.VoiceNote, error) {
	note, err := s.messages.Record(ctx, c, markdown, longest)
	return media.VoiceNote(note), err
}
