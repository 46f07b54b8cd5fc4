package markup

import "github.com/yuin/goldmark/ast"

// Tree parses Markdown as this package does: in bounded time, whoever wrote it. It is empty if the parser failed.
func Tree(source []byte) ast.Node { return parse(source) }
