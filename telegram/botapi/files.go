package botapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// The limits of Telegram's own server, in bytes.
const (
	DownloadLimit = 20 << 20
	UploadLimit   = 50 << 20
	PhotoLimit    = 10 << 20
)

// uploadPatience is long because the system's buffers hide the last megabytes' progress, and Telegram converts a file before it answers.
const uploadPatience = 2 * time.Minute

// A FileKind is how a chat shows a file.
type FileKind int

// The kinds of file. A Voice must be Ogg Opus, MP3 or M4A.
const (
	Document FileKind = iota
	Photo
	Voice
)

func (k FileKind) methodAndField() (method, field string) {
	switch k {
	case Photo:
		return "sendPhoto", "photo"
	case Voice:
		return "sendVoice", "voice"
	default:
		return "sendDocument", "document"
	}
}

// An Upload is a file to send. Content must hold Size bytes.
type Upload struct {
	Kind    FileKind
	Name    string
	Content io.Reader
	Size    int64
}

// SendFile streams a file, with m.Text as its caption, and returns the new message's id.
func (c *Client) SendFile(ctx context.Context, m Outgoing, file Upload) (int64, error) {
	method, field := file.Kind.methodAndField()
	head, tail, contentType, err := formAround(m, field, file.Name)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", method, err)
	}
	w := c.watcher.watch(ctx, uploadPatience)
	defer w.end()
	content := w.reader(&exactReader{file.Content, file.Size})
	request, err := http.NewRequestWithContext(w.ctx, http.MethodPost, c.methodURL(method),
		io.MultiReader(bytes.NewReader(head), content, bytes.NewReader(tail)))
	if err != nil {
		return 0, c.unanswered(w, method, err)
	}
	// Some proxies refuse a body of unknown length.
	request.ContentLength = int64(len(head)+len(tail)) + file.Size
	request.Header.Set("Content-Type", contentType)
	var message sent
	err = c.exchange(w, method, request, &message)
	if unread := content.failure(); err != nil && unread != nil {
		return 0, fmt.Errorf("read %s: %w", file.Name, unread)
	}
	return message.ID, err
}

// formAround returns what comes before and after a file's bytes in a multipart form.
func formAround(m Outgoing, field, name string) (head, tail []byte, contentType string, err error) {
	encoded, err := json.Marshal(struct {
		envelope
		Caption string `json:"caption,omitempty"`
	}{m.envelope(), m.Text})
	if err != nil {
		return nil, nil, "", err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &fields); err != nil {
		return nil, nil, "", err
	}
	var buffer bytes.Buffer
	form := multipart.NewWriter(&buffer)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		// A string goes bare, and anything else as JSON.
		var value string
		if json.Unmarshal(fields[key], &value) != nil {
			value = string(fields[key])
		}
		if err := form.WriteField(key, value); err != nil {
			return nil, nil, "", err
		}
	}
	name = strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune("\x7f\"\\/", r) {
			return '_'
		}
		return r
	}, name)
	if _, err := form.CreateFormFile(field, cmp.Or(name, field)); err != nil {
		return nil, nil, "", err
	}
	split := buffer.Len()
	err = form.Close()
	return buffer.Bytes()[:split], buffer.Bytes()[split:], form.FormDataContentType(), err
}

// An exactReader fails on a file that is shorter than promised, which would otherwise pass for a cut connection.
type exactReader struct {
	from io.Reader
	left int64
}

func (r *exactReader) Read(p []byte) (int, error) {
	if r.left <= 0 {
		return 0, io.EOF
	}
	n, err := r.from.Read(p[:min(int64(len(p)), r.left)])
	if r.left -= int64(n); err == io.EOF && r.left > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// Download streams a file into to and returns its size. One of more than limit bytes is an ErrFileTooBig,
// whatever size was claimed for it. After an error, to may hold a part of the file.
func (c *Client) Download(ctx context.Context, fileID string, to io.Writer, limit int64) (int64, error) {
	const method = "download"
	var file struct {
		Size int64  `json:"file_size"`
		Path string `json:"file_path"`
	}
	err := c.call(ctx, "getFile", patience, struct {
		ID string `json:"file_id"`
	}{fileID}, &file)
	if err != nil {
		return 0, err
	}
	tooBig := &Error{Method: method, Kind: ErrFileTooBig, Description: fmt.Sprintf("the file is too big: the limit is %d bytes", limit)}
	if file.Size > limit {
		return 0, tooBig
	}
	if file.Path == "" || slices.Contains(strings.Split(file.Path, "/"), "..") {
		return 0, &Error{Method: method, Description: "the server gave no usable path for the file; send it again"}
	}
	w := c.watcher.watch(ctx, patience)
	defer w.end()
	address := c.base + "/file/bot" + c.token + (&url.URL{Path: "/" + strings.TrimLeft(file.Path, "/")}).EscapedPath()
	request, err := http.NewRequestWithContext(w.ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, c.unanswered(w, method, err)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return 0, c.unanswered(w, method, err)
	}
	defer response.Body.Close()
	body := w.reader(response.Body)
	if response.StatusCode == http.StatusNotFound {
		// The token has just passed getFile, so this 404 is about the file.
		return 0, &Error{Method: method, Code: response.StatusCode, Description: "the server no longer has the file; send it again"}
	}
	if response.StatusCode != http.StatusOK {
		var a answer
		_ = json.NewDecoder(io.LimitReader(body, answerLimit)).Decode(&a)
		return 0, c.refusal(method, response, a)
	}
	if response.ContentLength > limit {
		return 0, tooBig
	}
	size, err := io.Copy(to, io.LimitReader(body, limit))
	if err == nil {
		if more, _ := io.CopyN(io.Discard, body, 1); more > 0 {
			return size, tooBig
		}
	}
	if cut := body.failure(); cut != nil {
		return size, c.unanswered(w, method, cut)
	}
	return size, err
}
