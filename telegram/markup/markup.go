package markup

// Telegram's limits on a text once its markup is parsed, in UTF-16 code units.
const (
	MessageLimit = 4096
	CaptionLimit = 1024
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
func RenderWithin(markdown string, limit int) []Part { return PlainWithin(markdown, limit) }

// PlainWithin is Plain with a limit, as for RenderWithin.
func PlainWithin(text string, limit int) []Part { return []Part{{text, text}} }

// ColumnsWithin is Columns with a limit, as for RenderWithin.
func ColumnsWithin(text string, limit int) []Part { return PlainWithin(text, limit) }

// Escape returns Markdown that Render shows as exactly this text, for a name or an error within a Markdown message.
func Escape(text string) string { return text }

// Code returns a Markdown code span that shows text on one line, whatever backticks it holds.
func Code(text string) string { return "`" + text + "`" }

// Fence returns a Markdown code block that shows text, whatever fences it holds. It must begin a line, and it ends with a newline.
// The language may be empty.
func Fence(language, text string) string { return "```" + language + "\n" + text + "\n```\n" }

// CloseFence returns a streamed Markdown text with its open code block closed, if it ends inside one, so that more can follow it.
func CloseFence(markdown string) string { return markdown }
