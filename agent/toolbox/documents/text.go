package documents

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/document/docx"
	"github.com/oa/oa/internal/document/pdf"
	"github.com/oa/oa/internal/feature"
)

const (
	// patience is how long one call goes on to further pages. The page in hand is finished.
	patience = 45 * time.Second
	// mostText is that of a very long book.
	mostText = 16 << 20
)

// Text returns a PDF or DOCX file, told by its content, with a mark before each page of a PDF. Where the time for OCR
// runs out, it ends with a line that names the pages that were not read.
func (s *Service) Text(ctx context.Context, c *feature.Caller, name string, data []byte) (string, error) {
	text, _, err := s.head(ctx, c, bytes.NewReader(data), 0, mostText, "save the file and call pdf_to_text")
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

// Head is Text for a tool's call. It stops, with whole unset, once it has a number of lines and then size bytes.
func (s *Service) Head(ctx context.Context, src document.Source, lines, size int) (text string, whole bool, err error) {
	return s.head(ctx, s.host.CallerOf(ctx), src, lines, size, "call pdf_to_text")
}

// Beginning is Text for one who wants only about size bytes. It reads no further page, and then leaves whole unset.
func (s *Service) Beginning(ctx context.Context, c *feature.Caller, src document.Source, size int) (text string, whole bool, err error) {
	return s.head(ctx, c, src, 0, size, "call pdf_to_text")
}

func (s *Service) head(ctx context.Context, c *feature.Caller, src document.Source, lines, size int, advice string) (string, bool, error) {
	kind := document.KindOf(src)
	if kind == document.DOCX {
		text, err := docx.Text(ctx, src)
		return text, true, err
	}
	if kind != document.PDF {
		return "", false, cmp.Or(kind.Refusal(), notPDF(src, "it is neither a PDF nor a Word document"))
	}
	file, options, err := s.open(ctx, c, src, false)
	if err != nil {
		return "", false, err
	}
	var text strings.Builder
	var pages []pdf.Page
	began := time.Now()
	for page := range file.Read(ctx, pdf.Selection{{First: 1, Last: file.Pages}}, options) {
		if page.Number > 1 {
			text.WriteString("\n")
			lines = max(lines-1, 0)
		}
		for line := range strings.Lines(strings.TrimSuffix(page.Mark(file.Pages)+"\n"+page.Text, "\n") + "\n") {
			if text.WriteString(line); lines > 0 {
				lines--
			} else {
				size -= len(line)
			}
		}
		if pages = append(pages, page); page.Number == file.Pages {
			break
		}
		rest := pdf.Selection{{First: page.Number + 1, Last: file.Pages}}.String()
		if size < 0 && text.Len() < mostText {
			return text.String(), false, failure(pages, advice, rest)
		}
		if isEnough(began, pages) || text.Len() >= mostText {
			fmt.Fprintf(&text, "\n[The rest is not read yet: %s with pages=\"%s\"]\n", advice, rest)
			return text.String(), false, failure(pages, advice, rest)
		}
	}
	return text.String(), true, cmp.Or(context.Cause(ctx), failure(pages, advice, ""))
}

// isEnough ends a call whose time is up, or whose pages keep failing.
func isEnough(began time.Time, pages []pdf.Page) bool {
	const mostFailures = 3
	return time.Since(began) > patience ||
		len(pages) >= mostFailures && !slices.ContainsFunc(pages[len(pages)-mostFailures:], func(p pdf.Page) bool { return p.Err == nil || p.Text != "" })
}

// failure is the reason why none of some pages could be read, or nil. It names the rest, which may well read.
func failure(pages []pdf.Page, advice, rest string) (err error) {
	for _, page := range pages {
		if page.Text != "" {
			return nil
		}
		if page.Err != nil && err == nil {
			err = fmt.Errorf("page %d: %w", page.Number, page.Err)
		}
	}
	if err != nil && rest != "" {
		return fmt.Errorf("%w. For the other pages, %s with pages=%q", err, advice, rest)
	}
	return err
}

func notPDF(src document.Source, otherwise string) error {
	if src.Size() == 0 {
		return errors.New("it is empty (0 bytes)")
	}
	return errors.New(otherwise)
}
