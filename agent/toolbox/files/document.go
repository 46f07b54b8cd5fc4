package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/internal/document"
)

// Documents turns PDF and DOCX files into text.
type Documents interface {
	// Head may stop, with whole unset, once it has a number of lines and then size bytes.
	Head(ctx context.Context, src document.Source, lines, size int) (text string, whole bool, err error)
}

func (f *Files) readDocument(ctx context.Context, env *tool.Env, args readArgs, data ReadData, kind document.Kind, src document.Source) (tool.Result, error) {
	text, whole, err := "", false, kind.Refusal()
	if err == nil && f.Documents == nil {
		err = fmt.Errorf("it is %s, which cannot be read here", kind)
	}
	if err == nil {
		text, whole, err = f.Documents.Head(ctx, src, max(args.Offset-1, 0), place.Room(env)+utf8.UTFMax*max(args.Column, 0))
	}
	if err == nil && !whole && countLines(text) < args.Offset {
		err = errors.New("that offset is too far in to reach by lines; call pdf_to_text with pages")
	}
	if data.Encoding = textfile.UTF8; whole {
		data.TotalLines = countLines(text)
	}
	if err == nil {
		err = data.page(ctx, bufio.NewReader(strings.NewReader(text)), args, place.Room(env))
	}
	if err != nil {
		return tool.Result{}, fmt.Errorf("%s: %w", data.Path, err)
	}
	if text == "" {
		return tool.Result{Output: "[The document has no text]", Data: data}, nil
	}
	return tool.Result{Output: data.output(), Data: data, Untrusted: data.Path}, nil
}

// documentError refuses to treat a document as text, which a PDF may well look like. It is nil for any other content.
func documentError(shown string, content []byte) error {
	switch kind := document.KindOf(bytes.NewReader(content)); kind {
	case document.Other, document.Picture:
		return nil
	case document.Workbook:
		return fmt.Errorf("%s is %s, which an edit as text would wreck, so nothing was written; structured_file writes one", shown, kind)
	default:
		return fmt.Errorf("%s is %s, which an edit as text would wreck, so nothing was written; put your text in a new .md file", shown, kind)
	}
}

// checkDocuments keeps text from replacing a document, or from being given the name of one that no program would then open.
func checkDocuments(changed []*change) error {
	for _, c := range changed {
		if !c.exists || bytes.Equal(c.before, c.after) {
			continue
		}
		if err := documentError(c.shown, c.before); err != nil {
			return err
		}
		if len(c.before) > 0 || documentError(c.shown, c.after) != nil {
			continue
		}
		switch strings.ToLower(filepath.Ext(c.path)) {
		case ".xlsx":
			return fmt.Errorf("text named %s would not open, so nothing was written; structured_file writes a real workbook", c.shown)
		case ".docx", ".pdf", ".pptx", ".odt":
			return fmt.Errorf("text named %s would not open, so nothing was written; write a .md or .html file, and convert that", c.shown)
		}
	}
	return nil
}
