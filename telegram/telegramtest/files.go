package telegramtest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // Telegram takes a photo in these formats.
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"strings"
)

// The limits of files, in bytes.
const (
	MaxDownload = 20 << 20
	MaxUpload   = 50 << 20
	MaxPhoto    = 10 << 20
)

// A File is a message's media.
type File struct {
	// Kind is photo, document, voice, audio, video or video_note.
	Kind       string
	Name, MIME string
	Data       []byte
	// Size and Seconds are the sender's claims. Size is that of Data unless it is set.
	Size, Seconds int
}

// Photo returns a photo. The bot is offered a thumbnail too, whose bytes are no picture.
func Photo(data []byte) File { return File{Kind: "photo", Data: data} }

// Voice returns a voice note.
func Voice(ogg []byte) File { return File{Kind: "voice", MIME: "audio/ogg", Data: ogg} }

// Document returns a file that is sent as it is.
func Document(name, mime string, data []byte) File {
	return File{Kind: "document", Name: name, MIME: mime, Data: data}
}

func (s *Server) store(f File) attachment {
	id := fmt.Sprint("file-", len(s.files)+1)
	s.files[id] = f
	return attachment{ID: id, UniqueID: "unique-" + id, Size: cmp.Or(f.Size, len(f.Data))}
}

func (s *Server) attach(m *message, f File) {
	a, seconds := s.store(f), max(f.Seconds, 1)
	switch f.Kind {
	case "photo":
		thumbnail := s.store(Photo([]byte("thumbnail")))
		size, _, _ := image.DecodeConfig(bytes.NewReader(f.Data))
		thumbnail.Width, thumbnail.Height, a.Width, a.Height = 1, 1, max(size.Width, 2), max(size.Height, 2)
		m.Photo = []attachment{thumbnail, a}
	case "voice":
		a.MIME, a.Seconds, m.Voice = f.MIME, seconds, &a
	case "audio":
		a.Name, a.MIME, a.Seconds, m.Audio = f.Name, f.MIME, seconds, &a
	case "video":
		a.Name, a.MIME, a.Seconds, a.Width, a.Height, m.Video = f.Name, f.MIME, seconds, 640, 360, &a
	case "video_note":
		a.Diameter, a.Seconds, m.VideoNote = 240, seconds, &a
	default:
		a.Name, a.MIME, m.Document = f.Name, f.MIME, &a
	}
}

const filesFolder = "files/"

func (s *Server) getFile(r *Request) (any, error) {
	id := r.Params.String("file_id")
	f, known := s.files[id]
	size := cmp.Or(f.Size, len(f.Data))
	switch {
	case !known:
		return nil, refuse(http.StatusBadRequest, "invalid file_id")
	case size > MaxDownload:
		return nil, refuse(http.StatusBadRequest, "file is too big")
	}
	return attachment{ID: id, UniqueID: "unique-" + id, Size: size, Path: filesFolder + id}, nil
}

func (s *Server) download(r *Request) (any, error) {
	id, below := strings.CutPrefix(r.Params.String("file_path"), filesFolder)
	f, known := s.files[id]
	if !below || !known {
		return nil, refuse(http.StatusNotFound, "Not Found")
	}
	return f.Data, nil
}

// upload returns the file of a request such as sendPhoto.
func (s *Server) upload(r *Request) (*File, error) {
	kind := strings.ToLower(strings.TrimPrefix(r.Method, "send"))
	f := r.Params[kind].Upload
	if stored, known := s.files[r.Params.String(kind)]; known {
		return &stored, nil
	}
	switch {
	case f == nil:
		return nil, fmt.Errorf("there is no %s in the request", kind)
	case len(f.Data) == 0:
		return nil, errors.New("file must be non-empty")
	case len(f.Data) > MaxUpload:
		return nil, errors.New("file is too big to upload")
	case kind == "photo":
		return f, checkPhoto(f.Data)
	case kind == "voice" && !playsAsVoice(f.Data):
		return nil, errors.New("a voice note must be Ogg Opus, MP3 or M4A")
	}
	return f, nil
}

func checkPhoto(data []byte) error {
	const maxSides, maxRatio = 10000, 20
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case len(data) > MaxPhoto:
		return errors.New("file is too big for a photo")
	case err != nil:
		return refuse(http.StatusBadRequest, "IMAGE_PROCESS_FAILED")
	case size.Width+size.Height > maxSides, max(size.Width, size.Height) > maxRatio*min(size.Width, size.Height):
		return refuse(http.StatusBadRequest, "PHOTO_INVALID_DIMENSIONS")
	}
	return nil
}

func playsAsVoice(data []byte) bool {
	head := string(data[:min(len(data), 64)])
	opus := strings.HasPrefix(head, "OggS") && strings.Contains(head, "OpusHead")
	mp3 := strings.HasPrefix(head, "ID3") || len(head) > 1 && head[0] == 0xFF && head[1]&0xE0 == 0xE0
	return opus || mp3 || strings.Index(head, "ftyp") == 4
}
