package web

import (
	"bytes"
	"fmt"
	"html"
	"html/template"
	"net/url"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/telegram/markup"
)

var markdownRenderer = sync.OnceValue(func() renderer.Renderer {
	return renderer.NewRenderer(renderer.WithNodeRenderers(
		util.Prioritized(inert{}, 0),
		util.Prioritized(extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), 500),
		util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 500),
		util.Prioritized(extension.NewTaskCheckBoxHTMLRenderer(), 500),
		util.Prioritized(htmlrenderer.NewRenderer(), 1000),
	))
})

// markdown renders text that anyone may have written. HTML in it is shown as text, and a picture as a link.
func markdown(text string) (rendered template.HTML) {
	source := []byte(display.Clean(text))
	rendered = template.HTML("<pre>" + html.EscapeString(string(source)) + "</pre>")
	// The text is then shown as it is, where a panic would blank the page for as long as the text is stored.
	defer func() { _ = recover() }()
	var out bytes.Buffer
	if tree := markup.Tree(source); len(source) > 0 && !tree.HasChildren() || markdownRenderer().Render(&out, source, tree) != nil {
		return rendered
	}
	return template.HTML(out.String())
}

// inert renders the nodes that could load or run something, or pass for a part of the page.
type inert struct{}

// RegisterFuncs is renderer.NodeRenderer.
func (inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindHeading, heading)
	for _, kind := range []ast.NodeKind{ast.KindRawHTML, ast.KindHTMLBlock} {
		r.Register(kind, htmlAsText)
	}
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		r.Register(kind, link)
	}
}

// heading stays below the page's own three levels.
func heading(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	tag := map[bool]string{true: "<h%d>", false: "</h%d>"}[entering]
	_, err := fmt.Fprintf(w, tag, min(max(n.(*ast.Heading).Level+2, 4), 6))
	return ast.WalkContinue, err
}

func htmlAsText(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var err error
	switch n := n.(type) {
	case *ast.RawHTML:
		_, err = w.WriteString(html.EscapeString(string(n.Segments.Value(source))))
	case *ast.HTMLBlock:
		text := string(n.Lines().Value(source))
		if n.HasClosure() {
			text += string(n.ClosureLine.Value(source))
		}
		_, err = w.WriteString("<pre>" + html.EscapeString(text) + "</pre>")
	}
	return ast.WalkSkipChildren, err
}

// link leads only to the web, and names the host, since its words can say anything. Any other is shown as its words.
func link(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	var target, words, out string
	switch n := n.(type) {
	case *ast.Link:
		target = string(util.URLEscape(n.Destination, true))
	case *ast.Image:
		target, words = string(util.URLEscape(n.Destination, true)), "picture: "
	case *ast.AutoLink:
		target, words = string(n.URL(source)), string(n.Label(source))
	}
	address, err := url.Parse(target)
	toWeb := err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
	switch {
	case entering && toWeb:
		out = `<a href="` + html.EscapeString(address.String()) + `" target="_blank" rel="noopener noreferrer">` + html.EscapeString(words)
	case entering:
		out = html.EscapeString(words)
	case toWeb && words == target:
		out = "</a>"
	case toWeb:
		out = `</a> <small class="quiet">(` + html.EscapeString(address.Host) + ")</small>"
	}
	_, err = w.WriteString(out)
	return ast.WalkContinue, err
}
