package media

import (
	"context"
	"slices"
)

func (r *reader) readRecording(ctx context.Context, f *received) {
	stills, unseen := r.stills(ctx, f)
	if len(stills) > 0 {
		f.name = "a video"
	}
	// Telegram calls a film with no sound an animation.
	if f.sentAs != animation {
		room := f.room
		if len(stills) > 0 && !r.sees() {
			room -= room / 3
		}
		heard, err := r.senses.Hear(ctx, r.caller, f.path, room)
		switch {
		case heard.Text != "":
			f.show("What is said in it:", clip(heard.Text, room))
			f.cut = len(heard.Text) > room || !heard.Whole
			// A recorder that leaves out an Ogg stream's last page has cut nothing off.
			if heard.Warning != "" && f.sentAs != voice {
				f.say(sentence(heard.Warning))
			}
		case err != nil:
			// Many a film has no sound track.
			r.lack(f, "Its sound could not be read", err, len(stills) == 0)
		default:
			f.known = true
			f.say("No speech was found in it.")
		}
	}
	if unseen != nil && (f.known || len(f.failures) == 0) {
		r.lack(f, "Its picture could not be read", unseen, true)
	}
	for _, still := range stills {
		r.look(ctx, f, still.Picture, "The frame at "+clock(still.At), len(stills))
	}
}

func (r *reader) stills(ctx context.Context, f *received) ([]Still, error) {
	if f.sentAs == voice || slices.Contains([]string{".mp3", ".wav", ".flac", ".aac", ".amr", ".aiff", ".caf", ".m4a"}, f.extension) {
		return nil, nil
	}
	// A model that cannot see needs OCR and a vision model's answer for each frame, and a video note is one face.
	count := 1
	if f.sentAs != videoNote && r.files <= 2 && r.sees() {
		count = 3
	}
	return r.senses.Stills(ctx, r.caller, f.path, count)
}
