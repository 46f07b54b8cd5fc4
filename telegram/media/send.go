package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/outbox"
)

// The tools' names.
const (
	SendFile  = "send_file"
	SendVoice = "send_voice"
)

// Tools returns those that send to the admin. Their effect is Read, which no lesser origin has.
func (m *Media) Tools() []tool.Tool {
	return []tool.Tool{
		tool.New(tool.Spec{
			Name: SendFile, Doc: "Send a file or picture to the user on Telegram.", Group: tool.WebGroup, Effect: tool.Read, Offered: m.isOn,
			Keywords: "telegram phone chat share attach upload deliver screenshot photo document",
		}, m.sendFile),
		tool.New(tool.Spec{
			Name: SendVoice, Doc: "Say a text to the user as a voice note on Telegram.", Group: tool.WebGroup, Effect: tool.Read, Offered: m.isOn,
			Keywords: "telegram phone chat voice note message audio speak aloud",
		}, m.sendVoice),
	}
}

type fileArgs struct {
	Path    string `json:"path" alias:"file,file_path,filename,name,image,photo,document"`
	Caption string `json:"caption,omitempty" alias:"text,message"`
	judged  place.Judged
}

// Access has Acts, so that a turn which sent a file is not run again after a crash.
func (a *fileArgs) Access(env *tool.Env) (tool.Access, error) {
	if strings.TrimSpace(a.Path) == "" {
		return tool.Access{}, errors.New("path is empty; name the file")
	}
	access, err := a.judged.Reading(env, a.Path)
	if err != nil {
		return access, err
	}
	// One who approves a name in the project does not expect a file from elsewhere.
	named := a.Path
	if !filepath.IsAbs(named) && !strings.HasPrefix(named, "~") {
		named = filepath.Join(env.Dir, named)
	}
	if isOpen(env, filepath.Clean(named)) && !isOpen(env, a.judged[a.Path]) {
		return access, fmt.Errorf("%s is a link that leads out of the project and the shared folders, so it is not sent", a.Path)
	}
	access.Acts = true
	return access, nil
}

func openFolders(env *tool.Env) []string { return append([]string{env.Project}, env.Shared...) }

func isOpen(env *tool.Env, path string) bool {
	return slices.ContainsFunc(openFolders(env), func(folder string) bool { return tool.Within(folder, path) })
}

// Sent is the result of send_file.
type Sent struct {
	Path  string `json:"path"`
	Bytes int    `json:"bytes"`
	// As is photo or document.
	As string `json:"as"`
}

func (m *Media) sendFile(ctx context.Context, env *tool.Env, args fileArgs) (tool.Result, error) {
	if errand, ok := ctx.Value(errandKey{}).(*errand); ok {
		return tool.Result{}, errand.run(ctx, env, args.Path, args.judged[args.Path])
	}
	line, to, _, err := m.recipient(ctx, env)
	if err != nil {
		return tool.Result{}, err
	}
	path := args.judged[args.Path]
	file, err := load(env, path)
	if errors.Is(err, fs.ErrNotExist) {
		err = missing(ctx, env, args.Path, path)
	}
	if err != nil {
		return tool.Result{}, err
	}
	switch secret, err := m.secretIn(file); {
	case err != nil:
		return tool.Result{}, err
	case secret != "":
		return tool.Result{}, fmt.Errorf("%s %s, so it was not sent; do not send a copy. The user can fetch it with /get", env.Display(path), secret)
	}
	if err := line.Outbox.Post(nil, outbox.Letter{To: to, Text: m.redacted(args.Caption), File: file}); err != nil {
		return tool.Result{}, fmt.Errorf("%s was not sent: %w", env.Display(path), err)
	}
	sent := Sent{Path: env.Display(path), Bytes: len(file.Data), As: "document"}
	if file.Kind == botapi.Photo {
		sent.As = "photo"
	}
	output := fmt.Sprintf("%s (%s) is on its way to the user on Telegram, as a %s.", sent.Path, humanize.Bytes(uint64(sent.Bytes)), sent.As)
	return tool.Result{Output: output, Data: sent}, nil
}

// recipient is the chat that asked, or the admin's for the owner at the desk. It is never one that others read.
func (m *Media) recipient(ctx context.Context, env *tool.Env) (line *Line, to botapi.Place, p desk.Party, err error) {
	if line = m.line.Load(); line == nil {
		return nil, to, p, errors.New("the Telegram bridge is off, so there is no chat to send to; the user can switch it on with /telegram start")
	}
	p, fromChat := m.desk.PartyOf(ctx)
	var found bool
	switch {
	case fromChat && p.Rank == desk.Admin:
		if to, found = line.PlaceOf(p.Chat); !found {
			err = errors.New("the chat that asked is no longer known, so nothing was sent")
		}
	case fromChat:
		err = errors.New("only the admin's private chat can be sent to")
	case !env.InPerson:
		err = errors.New("no Telegram chat asked for this work, so there is none to send to; name the file in your answer")
	default:
		p = desk.Party{Rank: desk.Admin}
		if to, found = line.Admin(); !found {
			err = errors.New("the Telegram bridge has no admin yet; /telegram status shows how to pair")
		}
	}
	return line, to, p, err
}

// redacted takes the owner's keys out of a text that the model wrote.
func (m *Media) redacted(text string) string {
	if text == "" {
		return ""
	}
	c, err := m.desk.Caller(desk.Party{Rank: desk.Admin})
	if err != nil {
		return ""
	}
	redactor, _ := c.Redactor()
	return redactor.Redact(text)
}

// load reads the very file that the gate judged, so that no link can take its place before the outbox has its copy.
func load(env *tool.Env, path string) (*outbox.File, error) {
	shown := env.Display(path)
	opened, info, err := place.Open(env, path)
	if other, ok := errors.AsType[*place.NotFileError](err); ok && other.Type.IsDir() {
		return nil, fmt.Errorf("%s is a folder; send a file in it, or pack it into an archive first", shown)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", shown, err)
	}
	defer opened.Close()
	var data bytes.Buffer
	if info.Size() <= botapi.UploadLimit {
		data.Grow(int(info.Size()) + bytes.MinRead)
		_, err = data.ReadFrom(io.LimitReader(opened, botapi.UploadLimit+1))
	}
	switch size := max(info.Size(), int64(data.Len())); {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", shown, err)
	case size > botapi.UploadLimit:
		return nil, fmt.Errorf("%s has %d MB, and Telegram takes at most %d MB from a bot; compress or split it", shown, (size-1)>>20+1, botapi.UploadLimit>>20)
	case data.Len() == 0:
		return nil, fmt.Errorf("%s is empty, and Telegram takes no empty file", shown)
	}
	file := &outbox.File{Kind: botapi.Document, Name: filepath.Base(path), Data: data.Bytes()}
	if fitsAsPhoto(file.Data) {
		file.Kind = botapi.Photo
	}
	return file, nil
}

// fitsAsPhoto is false for a GIF, which would stop moving.
func fitsAsPhoto(data []byte) bool {
	const mostSides, mostRatio = 10_000, 20
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	return err == nil && format != "gif" && len(data) <= botapi.PhotoLimit &&
		size.Width+size.Height <= mostSides && max(size.Width, size.Height) <= mostRatio*min(size.Width, size.Height)
}

// missing names the files that a wrong path may have meant.
func missing(ctx context.Context, env *tool.Env, name, path string) error {
	const shown = 5
	var names []string
	for _, found := range search(ctx, env, filepath.Base(name)) {
		if !found.folder && len(names) < shown {
			names = append(names, `"`+env.Display(found.path)+`"`)
		}
	}
	if names == nil {
		return place.Explain(ctx, env, path, fs.ErrNotExist)
	}
	return fmt.Errorf("%s does not exist; did you mean %s?", env.Display(path), strings.Join(names, " or "))
}
