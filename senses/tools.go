package senses

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/senses/audio"
)

const transcriptsFolder = "transcripts"

// A toolbox is the tools' share of the daemon.
type toolbox struct {
	client   *Client
	callerOf func(context.Context) *feature.Caller
}

func (b toolbox) tools() []tool.Tool {
	const keywords = "transcribe transcript audio video speech recording voice note listen podcast subtitles mp3 wav mp4"
	return []tool.Tool{
		tool.New(tool.Spec{
			Name: "transcribe_file", Doc: "Turn the speech in an audio or video file into text.",
			Keywords: keywords, Group: tool.Senses, Effect: tool.Read,
		}, b.transcribeFile),
		tool.New(tool.Spec{
			Name: "transcribe_url", Doc: "Download an audio or video file and turn its speech into text.",
			Keywords: keywords, Group: tool.Senses, Effect: tool.Web,
		}, b.transcribeURL),
	}
}

type fileArgs struct {
	Path string `json:"path" alias:"file_path,file,filename,audio"`
	// judged is the place that the gate saw.
	judged string
}

func (a *fileArgs) Access(env *tool.Env) (_ tool.Access, err error) {
	if a.judged, err = env.Resolve(a.Path); err != nil {
		err = fmt.Errorf("cannot use the path %q: %w", a.Path, err)
	}
	return tool.Access{Reads: []string{a.judged}}, err
}

type urlArgs struct {
	URL string `json:"url" alias:"link,address"`
}

// Access names the project, where the transcript will lie. So whoever may reach only public addresses, and no file, is refused.
func (a *urlArgs) Access(env *tool.Env) (tool.Access, error) {
	address, err := parseURL(a.URL)
	if err != nil {
		return tool.Access{}, err
	}
	return tool.Access{Reads: []string{env.Project}, Host: address.Host, URL: address.String()}, nil
}

// SavedTranscript is the result of both tools.
type SavedTranscript struct {
	Transcript
	// Saved is the path of the copy, if there is one.
	Saved string `json:"saved,omitempty"`
}

func (b toolbox) link(ctx context.Context) (*feature.Caller, Link, error) {
	c := b.callerOf(ctx)
	if c == nil {
		return nil, Link{}, errors.New("nothing can be transcribed from here")
	}
	link, err := b.client.Link(c, Transcribing)
	return c, link, err
}

func (b toolbox) transcribeFile(ctx context.Context, env *tool.Env, args fileArgs) (tool.Result, error) {
	shown := env.Display(args.judged)
	if err := audio.Check(args.judged); err != nil {
		return tool.Result{}, fmt.Errorf("%s: %w", shown, err)
	}
	c, link, err := b.link(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	if now, err := env.Resolve(args.judged); err != nil || now != args.judged {
		return tool.Result{}, errors.New("the path was replaced while the call was waiting; call again")
	}
	t, err := Transcribe(ctx, link, args.judged, LanguageOf(c, ""), watched(ctx))
	t.File = shown
	return report(env, t, savedName(filepath.Base(args.judged), args.judged), err)
}

func (b toolbox) transcribeURL(ctx context.Context, env *tool.Env, args urlArgs) (tool.Result, error) {
	address, err := parseURL(args.URL)
	if err != nil {
		return tool.Result{}, err
	}
	c, link, err := b.link(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	// A password or a signed query must not reach the project's folder.
	shown := address.Scheme + "://" + address.Host + address.Path
	web := guarded(c.Getenv, netenv.Network{}, env, address)
	defer web.CloseIdleConnections()
	file, err := fetch(ctx, web, address, inCache(c, "downloads"), maxDownload)
	if err != nil {
		return tool.Result{}, fmt.Errorf("%s: %w", shown, err)
	}
	defer os.Remove(file)
	t, err := Transcribe(ctx, link, file, LanguageOf(c, ""), watched(ctx))
	t.File = shown
	return report(env, t, savedName(path.Base(address.Path), address.String()), err)
}

// watched shows the progress to whoever watches the call.
func watched(ctx context.Context) func(Progress) {
	const interval = time.Second / 4
	view := tool.ViewerOf(ctx)
	var shown time.Time
	return func(p Progress) {
		if view != nil && time.Since(shown) >= interval {
			shown = time.Now()
			view(p.String)
		}
	}
}

// report saves a transcript, even one that failed part way, and words it for the model.
func report(env *tool.Env, t Transcript, name string, failure error) (tool.Result, error) {
	if failure != nil {
		failure = fmt.Errorf("%s: %w", t.File, failure)
	}
	result := SavedTranscript{Transcript: t}
	switch {
	case t.Text == "" && failure != nil:
		return tool.Result{}, failure
	case t.Text == "":
		return tool.Result{Output: t.File + ": " + t.Warning + ".", Data: result}, nil
	}
	var lines strings.Builder
	for i, s := range t.Segments {
		lines.WriteString(Timed.Entry(i+1, s))
	}
	if failure != nil {
		lines.WriteString("(The transcript stops here, before the recording's end.)\n")
	} else if t.Warning != "" {
		lines.WriteString("(Warning: " + t.Warning + ".)\n")
	}
	if env.Sealed {
		// A copy would outlast the recording, which the chat's folder keeps only for a while.
		return tool.Result{Output: fmt.Sprintf("Transcript of %s (language %s):\n%s", t.File, t.Language, &lines), Data: result}, failure
	}
	dir, err := project.StateDir(env.Project, transcriptsFolder)
	if err == nil {
		err = atomicfile.Write(filepath.Join(dir, name), []byte(lines.String()), 0o600)
	}
	kept := fmt.Sprint("not saved (", err, ")")
	if err == nil {
		result.Saved = env.Display(filepath.Join(dir, name))
		kept = "saved as " + result.Saved
	}
	return tool.Result{Output: fmt.Sprintf("Transcript of %s (language %s), %s:\n%s", t.File, t.Language, kept, &lines), Data: result}, failure
}

// savedName is the same each time for one source, and differs between two of one name.
func savedName(base, source string) string {
	stem := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return '-'
	}, strings.TrimSuffix(base, path.Ext(base)))
	sum := sha256.Sum256([]byte(source))
	return fmt.Sprintf("%.50s-%x.txt", cmp.Or(strings.Trim(stem, "-"), "recording"), sum[:3])
}
