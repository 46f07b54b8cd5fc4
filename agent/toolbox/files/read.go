package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/internal/document"
)

type readArgs struct {
	Path   string `json:"path" alias:"file_path,file,filename,filepath"`
	Offset int    `json:"offset,omitempty" desc:"First line" alias:"start_line,line,start"`
	Limit  int    `json:"limit,omitempty" desc:"Lines" alias:"lines,max_lines,num_lines"`
	Column int    `json:"column,omitempty"`
	judged place.Judged
}

func (a *readArgs) Access(env *tool.Env) (tool.Access, error) { return a.judged.Reading(env, a.Path) }

// ReadData is the result of file_read.
type ReadData struct {
	Path string `json:"path"`
	// Content is the page's text, without the note that follows it in the output.
	Content   string            `json:"content"`
	Encoding  textfile.Encoding `json:"encoding"`
	Bytes     int64             `json:"bytes"`
	FirstLine int               `json:"firstLine"`
	LastLine  int               `json:"lastLine"`
	// TotalLines is left out for a file too large to count.
	TotalLines int `json:"totalLines,omitempty"`
	// NextOffset and NextColumn are the arguments that fetch the next page, if there is one.
	NextOffset int `json:"nextOffset,omitempty"`
	NextColumn int `json:"nextColumn,omitempty"`
}

func (f *Files) read(ctx context.Context, env *tool.Env, args readArgs) (tool.Result, error) {
	if args.Offset < 0 {
		return tool.Result{}, errors.New("offset cannot be negative; the first line is 1")
	}
	path := args.judged[args.Path]
	file, info, err := place.Open(env, path)
	if other, ok := errors.AsType[*place.NotFileError](err); ok && other.Type.IsDir() {
		return tool.Result{}, folderError(env, path)
	}
	if err != nil {
		return tool.Result{}, place.Explain(ctx, env, path, err)
	}
	defer file.Close()

	data := ReadData{Path: env.Display(path), Bytes: info.Size()}
	whole := io.NewSectionReader(file, 0, info.Size())
	if kind := document.KindOf(whole); kind != document.Other {
		return f.readDocument(ctx, env, args, data, kind, whole)
	}
	var text io.Reader
	raw, err := readWhole(file, info)
	if errors.Is(err, errTooLarge) {
		text, data.Encoding, err = textfile.Stream(file)
	} else if err == nil {
		var doc *textfile.File
		if doc, err = textfile.Parse(raw); err == nil {
			text, data.Encoding, data.TotalLines = strings.NewReader(doc.Text), doc.Encoding, countLines(doc.Text)
		}
	}
	if errors.Is(err, textfile.ErrBinary) {
		return tool.Result{}, binaryError(data.Path, info.Size())
	}
	if err == nil {
		err = data.page(ctx, bufio.NewReader(text), args, place.Room(env))
	}
	if err != nil {
		return tool.Result{}, place.Explain(ctx, env, path, err)
	}
	f.remember(env, path, raw)
	return tool.Result{Output: data.output(), Data: data}, nil
}

var errTooLarge = fmt.Errorf("it is over %d MiB, too large to change with this tool; use shell", textfile.MaxSize>>20)

// readWhole does not trust the size: a log grows, and files in /proc claim to be empty.
func readWhole(file *os.File, info fs.FileInfo) ([]byte, error) {
	if info.Size() > textfile.MaxSize {
		return nil, errTooLarge
	}
	// Some of the kernel's files wait for news, as a pipe does. Ordinary ones take no deadline.
	_ = file.SetReadDeadline(time.Now().Add(2 * time.Second))
	raw := make([]byte, info.Size()+1)
	n, err := io.ReadFull(file, raw)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return raw[:n], nil
	}
	if err != nil {
		return nil, err
	}
	rest, err := io.ReadAll(io.LimitReader(file, textfile.MaxSize))
	if len(raw)+len(rest) > textfile.MaxSize {
		return nil, errTooLarge
	}
	return append(raw, rest...), err
}

func binaryError(shown string, size int64) error {
	return fmt.Errorf("%s is a binary file (%s), not text; use a tool made for its format", shown, humanize.IBytes(uint64(size)))
}

// folderError names the folder's entries, as the model will want one of them next.
func folderError(env *tool.Env, path string) error {
	entries, err := place.List(env, path)
	if err != nil {
		return fmt.Errorf("%s is a folder that cannot be listed: %w", env.Display(path), err)
	}
	if len(entries) == 0 {
		return fmt.Errorf("%s is an empty folder", env.Display(path))
	}
	var names strings.Builder
	for i, entry := range entries {
		if names.Len()+len(entry.Name()) > place.Room(env) {
			fmt.Fprintf(&names, "\n[%d more; list_directory shows them]", len(entries)-i)
			break
		}
		names.WriteString("\n" + entry.Name())
		if entry.IsDir() {
			names.WriteString("/")
		}
	}
	return fmt.Errorf("%s is a folder, not a file. It holds:%s", env.Display(path), &names)
}

func countLines(text string) int {
	n := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		n++
	}
	return n
}
