// Package inline reads the Markdown within a line in the same way wherever an answer is shown.
package inline

import (
	"bufio"
	"bytes"
	"html"
	"strings"

	tohtml "github.com/yuin/goldmark/renderer/html"
)

// Unescape resolves backslashes and entities, which only goldmark's HTML writer does in one pass.
// An entity may stand for a control code.
func Unescape(source []byte) string {
	if !bytes.ContainsAny(source, `\&`) {
		return string(source)
	}
	var escaped strings.Builder
	out := bufio.NewWriterSize(&escaped, len(source))
	tohtml.DefaultWriter.Write(out, source)
	_ = out.Flush() // A builder takes everything.
	return html.UnescapeString(escaped.String())
}
