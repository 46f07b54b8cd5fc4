package files

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
)

type writeArgs struct {
	Path    string `json:"path" alias:"file_path,file,filename,filepath"`
	Content string `json:"content" alias:"text,contents,file_text,data,code"`
	judged  place.Judged
}

func (a *writeArgs) Access(env *tool.Env) (tool.Access, error) {
	if strings.HasSuffix(a.Path, "/") {
		return tool.Access{}, fmt.Errorf("%s names a folder; give a file's path, and its folders are made", a.Path)
	}
	return a.judged.Writing(env, a.Path)
}

func (f *Files) write(ctx context.Context, env *tool.Env, args writeArgs) (tool.Result, error) {
	return f.transact(ctx, env, func(t *transaction) error {
		c, err := t.open(args.judged[args.Path])
		if err != nil {
			return err
		}
		if err := documentError(c.shown, c.before); err != nil {
			return err
		}
		c.after, c.exists, t.idempotent = []byte(args.Content), true, true
		doc, _ := textfile.Parse(c.before)
		if doc != nil && len(c.before) > 0 {
			content := withFinalNewlineOf(doc.Text, strings.TrimPrefix(args.Content, "\ufeff"))
			if err := c.apply(doc, textfile.Edit{End: len(doc.Text), New: content}); err != nil {
				return err
			}
		}
		switch {
		case len(c.before) == 0 || bytes.Equal(c.before, c.after):
		case c.known == stale:
			return staleError(c)
		case c.known == unread && !strings.HasPrefix(env.Session, tool.OwnerSession):
			return tool.Lesson{Err: unreadError(ctx, env, c, doc), Learn: func() { f.remember(env, c.path, c.before) }}
		}
		c.known = current
		return nil
	})
}

// withFinalNewlineOf ends content as old ends. A single unended line shows no
// habit, and content that only adds the newline is meant to.
func withFinalNewlineOf(old, content string) string {
	switch {
	case content == "" || !strings.Contains(old, "\n"):
		return content
	case strings.HasSuffix(old, "\n"):
		return strings.TrimSuffix(content, "\n") + "\n"
	case textfile.ToLF(content) == old+"\n":
		return content
	}
	return strings.TrimSuffix(textfile.ToLF(content), "\n")
}

func staleError(c *change) error {
	return fmt.Errorf("%s has changed since you read it, so nothing was written; read it again with file_read, then redo your change", c.shown)
}

func unreadError(ctx context.Context, env *tool.Env, c *change, doc *textfile.File) error {
	if doc == nil {
		return fmt.Errorf("%s exists and is binary, so nothing was written; to replace it, call file_write again", c.shown)
	}
	advice := c.shown + " exists, so nothing was written. Change it with file_edit, or call file_write again to replace all of it. It holds:\n"
	data := ReadData{TotalLines: countLines(doc.Text)}
	if err := data.page(ctx, bufio.NewReader(strings.NewReader(doc.Text)), readArgs{}, max(place.Room(env)-len(advice), 8)); err != nil {
		return err
	}
	return fmt.Errorf("%s%s", advice, data.output())
}
