package documents

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/document/pdf"
)

const textTool, ocrTool = "pdf_to_text", "ocr_pdf"

func (s *Service) tools() []tool.Tool {
	reading := func(name string) func(context.Context, *tool.Env, pdfArgs) (tool.Result, error) {
		return func(ctx context.Context, env *tool.Env, args pdfArgs) (tool.Result, error) {
			return s.read(ctx, env, name, args)
		}
	}
	return []tool.Tool{
		tool.New(tool.Spec{
			Name: textTool, Doc: "Read a PDF's text, scans included.", Group: tool.Documents, Effect: tool.Read,
			Keywords: "document extract convert pages paper invoice report",
		}, reading(textTool)),
		tool.New(tool.Spec{
			Name: ocrTool, Doc: "Read a PDF by OCR, ignoring its own text.", Group: tool.Documents, Effect: tool.Read,
			Keywords: "scan scanned document recognise pages image garbled",
		}, reading(ocrTool)),
	}
}

type pdfArgs struct {
	Path   string   `json:"path" alias:"pdf,pdf_path,pdf_file,document,input"`
	Pages  []string `json:"pages,omitempty" desc:"Such as 2-5,9" alias:"page,page_range,range,page_numbers,page_number"`
	First  int      `json:"first_page,omitempty" alias:"start_page,from_page,page_start,start,from,first"`
	Last   int      `json:"last_page,omitempty" alias:"end_page,to_page,page_end,end,to,last"`
	Offset int      `json:"offset,omitempty" desc:"Characters to skip"`
	judged place.Judged
}

func (a *pdfArgs) Access(env *tool.Env) (tool.Access, error) { return a.judged.Reading(env, a.Path) }

func (a *pdfArgs) selection(pages int) (pdf.Selection, error) {
	text := strings.Join(a.Pages, ",")
	if text == "" && (a.First != 0 || a.Last != 0) {
		text = fmt.Sprintf("%d-%d", a.First, cmp.Or(a.Last, max(pages, a.First)))
	}
	return pdf.Select(text, pages)
}

// PDFData is the result of pdf_to_text and ocr_pdf.
type PDFData struct {
	Path       string     `json:"path"`
	TotalPages int        `json:"totalPages"`
	Pages      []PageData `json:"pages"`
	// NextPages and NextOffset are the arguments that fetch the rest, if there is any.
	NextPages  string `json:"nextPages,omitempty"`
	NextOffset int    `json:"nextOffset,omitempty"`
}

// PageData is as much of a page as was shown.
type PageData struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
	OCR    bool   `json:"ocr"`
	Error  string `json:"error,omitempty"`
}

func (s *Service) read(ctx context.Context, env *tool.Env, name string, args pdfArgs) (tool.Result, error) {
	if args.Offset < 0 {
		return tool.Result{}, errors.New("offset cannot be negative")
	}
	path := args.judged[args.Path]
	opened, info, err := place.Open(env, path)
	if err != nil {
		return tool.Result{}, place.Explain(ctx, env, path, err)
	}
	defer opened.Close()
	sheet := sheet{tool: name, room: place.Room(env), PDFData: PDFData{Path: env.Display(path)}}
	if err := s.fill(ctx, &sheet, io.NewSectionReader(opened, 0, info.Size()), args); err != nil {
		return tool.Result{}, fmt.Errorf("%s: %w", sheet.Path, err)
	}
	return tool.Result{Output: sheet.output(), Data: sheet.PDFData, Untrusted: sheet.Path}, nil
}

func (s *Service) fill(ctx context.Context, sheet *sheet, src document.Source, args pdfArgs) error {
	if err := checkIsPDF(src); err != nil {
		return err
	}
	file, options, err := s.open(ctx, s.host.CallerOf(ctx), src, sheet.tool == ocrTool)
	if err != nil {
		return err
	}
	selection, err := args.selection(file.Pages)
	if err != nil {
		return err
	}
	sheet.TotalPages = file.Pages
	var pages []pdf.Page
	began, offset := time.Now(), args.Offset
	for page := range file.Read(ctx, selection, options) {
		if length := utf8.RuneCountInString(page.Text); offset > length && page.Err == nil {
			return fmt.Errorf("page %d has only %d characters; leave offset out, and choose with pages", page.Number, length)
		}
		pages = append(pages, page)
		next, whole := sheet.add(page, offset)
		if offset = 0; !whole {
			sheet.NextPages, sheet.NextOffset = selection.From(page.Number).String(), next
			break
		}
		if isEnough(began, pages) || sheet.isFull() {
			sheet.NextPages = selection.From(page.Number + 1).String()
			break
		}
	}
	return cmp.Or(context.Cause(ctx), failure(pages, "call "+sheet.tool, sheet.NextPages))
}

func checkIsPDF(src document.Source) error {
	switch kind := document.KindOf(src); {
	case kind == document.PDF:
		return nil
	case kind == document.DOCX:
		return fmt.Errorf("it is %s, not a PDF; read it with file_read", kind)
	case kind != document.Other:
		return kind.Refusal()
	case bytes.IndexByte(document.Bytes(src, 0, 1024), 0) < 0:
		return notPDF(src, "it is not a PDF, but seems to be text or a web page; read it with file_read")
	}
	return errors.New("it is not a PDF, or its beginning is damaged")
}

// A sheet is one result, as it fills with pages.
type sheet struct {
	PDFData
	tool string
	room int
	text strings.Builder
}

// isFull spares the reading of a page of which next to nothing could be shown.
func (s *sheet) isFull() bool { return s.text.Len() > s.room-s.room/8 }

// add shows a page from an offset in characters. If that does not fit, it returns the offset of the rest.
func (s *sheet) add(page pdf.Page, offset int) (next int, whole bool) {
	letters := []rune(page.Text)
	offset = min(offset, len(letters))
	rest, mark := string(letters[offset:]), page.Mark(s.TotalPages)
	if offset > 0 {
		mark = strings.TrimSuffix(mark, "]") + ", continued]"
	}
	shown, left := rest, s.room-s.text.Len()-len(mark)-len("\n\n\n")
	if len(rest) > left {
		if len(s.Pages) > 0 && (left < s.room/3 || rest == "") {
			return 0, false
		}
		shown = cut(rest, max(left, utf8.UTFMax))
	}
	s.text.WriteString(strings.TrimRight(mark+"\n"+shown, "\n ") + "\n\n")
	data := PageData{Number: page.Number, Text: shown, OCR: page.OCR}
	if page.Err != nil {
		data.Error = page.Err.Error()
	}
	s.Pages = append(s.Pages, data)
	return offset + utf8.RuneCountInString(shown), shown == rest
}

// cut ends text within size bytes: after a line, which keeps a table's row whole, else after a word.
func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	text = textfile.Clip(text, size)
	for _, end := range []string{"\n", ". ", " "} {
		if at := strings.LastIndex(text, end); at > len(text)/3 {
			return text[:at+len(end)]
		}
	}
	return text
}

func (s *sheet) output() string {
	text := strings.TrimSuffix(s.text.String(), "\n\n")
	pages := fmt.Sprintf("pages=%q", s.NextPages)
	// A long list would crowd out the text.
	if first, _, _ := strings.Cut(s.NextPages, ","); len(pages) > 80 {
		pages = fmt.Sprintf("the same pages from %s on", first)
	}
	switch {
	case s.NextOffset > 0:
		return fmt.Sprintf("%s\n[The page is cut. For more, call %s with %s, offset=%d]", text, s.tool, pages, s.NextOffset)
	case s.NextPages != "":
		return fmt.Sprintf("%s\n[For more, call %s with %s]", text, s.tool, pages)
	}
	return text
}
