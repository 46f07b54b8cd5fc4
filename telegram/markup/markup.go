package markup

import "strings"

// Telegram's limits on a text once its markup is parsed, in UTF-16 code units.
const (
	MessageLimit = 4096
	CaptionLimit = 1024
)

// The limits that callers do not choose.
const (
	leastLimit   = 16
	mostBytes    = 32768 // of a message's HTML
	mostEntities = 100   // Telegram drops the formatting of any beyond these
)

// A Part is one message. Both of its forms are within the limit.
type Part struct {
	HTML  string // to be sent with parse_mode HTML
	Plain string // the same words with the links' addresses, to be sent with no parse_mode if Telegram refuses HTML
}

// Render shows Markdown (GitHub's dialect) as messages.
func Render(markdown string) []Part { return RenderWithin(markdown, MessageLimit) }

// Plain shows text as it is written.
func Plain(text string) []Part { return PlainWithin(text, MessageLimit) }

// Columns shows text that is aligned with spaces, such as a command's output, in a fixed-width font.
func Columns(text string) []Part { return ColumnsWithin(text, MessageLimit) }

// RenderWithin is Render with parts of at most limit UTF-16 code units. The limit is kept between 16 and MessageLimit.
func RenderWithin(markdown string, limit int) []Part {
	markdown = clean(markdown)
	p := layOut(markdown, bounded(limit))
	if len(p.text) == 0 {
		// An answer that is all marks, such as "#", is still an answer.
		return PlainWithin(markdown, limit)
	}
	return p.split(bounded(limit))
}

// PlainWithin is Plain with a limit, as for RenderWithin.
func PlainWithin(text string, limit int) []Part { return verbatim(text, nil, limit) }

// ColumnsWithin is Columns with a limit, as for RenderWithin.
func ColumnsWithin(text string, limit int) []Part { return verbatim(text, style{preTag("")}, limit) }

// ProseWithin is PlainWithin for oa's own words, which set a command between two backticks. Nothing else in them is markup.
func ProseWithin(text string, limit int) []Part {
	var p page
	for line := range strings.Lines(strings.TrimRight(clean(text), spaces)) {
		pieces := strings.Split(line, "`")
		if len(pieces)%2 == 0 || strings.Contains(line, "``") {
			pieces = []string{line}
		}
		for i, piece := range pieces {
			if i%2 == 1 {
				p.add(piece, style{newTag(code)})
			} else if piece != "" {
				p.add(piece, nil)
			}
		}
	}
	return p.split(bounded(limit))
}

func verbatim(text string, s style, limit int) []Part {
	var p page
	p.add(strings.TrimRight(clean(text), spaces), s)
	return p.split(bounded(limit))
}

func bounded(limit int) int { return min(max(limit, leastLimit), MessageLimit) }
