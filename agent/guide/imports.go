package guide

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The standard modules that a weak model uses and forgets to import.
const (
	pythonModules = "argparse collections csv functools itertools json math os random re shutil subprocess sys"
	goPackages    = "bufio bytes errors fmt io log math os regexp slices sort strconv strings sync time unicode encoding/json net/http path/filepath"
)

// withPythonImports imports each standard module whose name the text uses only as a module.
func withPythonImports(text string) string {
	code := regexp.MustCompile(`(?s)""".*?"""|#[^\n]*|\B(?:"[^"\n]*"|'[^'\n]*')`).ReplaceAllString(text, "")
	var missing strings.Builder
	for module := range strings.FieldsSeq(pythonModules) {
		if !strings.Contains(code, module+".") {
			continue
		}
		uses := regexp.MustCompile(`(?:^|[^\w.])`+module+`\b(\.\w+(?: +import\b)?)?`).FindAllStringSubmatch(code, -1)
		other := func(use []string) bool { return use[1] == "" }
		if len(uses) > 0 && !slices.ContainsFunc(uses, other) && !strings.Contains(code, "import "+module+".") {
			missing.WriteString("import " + module + "\n")
		}
	}
	if missing.Len() == 0 {
		return text
	}
	head := regexp.MustCompile(`^(?s)(?:#![^\n]*\n+)?(?:""".*?"""\n+)?(?:from __future__[^\n]*\n+)*`).FindString(text)
	body := text[len(head):]
	if !strings.HasPrefix(body, "import ") && !strings.HasPrefix(body, "from ") {
		missing.WriteString("\n")
	}
	return head + missing.String() + body
}

// withGoImports imports the standard packages that the text uses, and no others of them. It formats the text as gofmt does.
func withGoImports(text string) string {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
	if err != nil {
		return text
	}
	// A name that stands anywhere but before a dot is a variable's.
	selected, named := map[string]int{}, map[string]int{}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if name, ok := node.X.(*ast.Ident); ok {
				selected[name.Name]++
			}
			named[node.Sel.Name]--
		case *ast.Ident:
			named[node.Name]++
		}
		return true
	})
	standard := strings.Fields(goPackages)
	var imports []string
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name != nil {
			imports = append(imports, spec.Name.Name+" "+spec.Path.Value)
		} else if selected[path.Base(imported)] > 0 || !slices.Contains(standard, imported) {
			imports = append(imports, spec.Path.Value)
			delete(selected, path.Base(imported))
		}
	}
	kept := len(imports)
	for _, candidate := range standard {
		if name := path.Base(candidate); selected[name] > 0 && selected[name] == named[name] {
			imports = append(imports, strconv.Quote(candidate))
		}
	}
	if kept != len(file.Imports) || kept != len(imports) {
		start := files.Position(file.Name.End()).Offset
		end := start
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
				end = files.Position(group.End()).Offset
			}
		}
		block := ""
		if len(imports) > 0 {
			block = "\n\nimport (\n" + strings.Join(imports, "\n") + "\n)"
		}
		text = text[:start] + block + text[end:]
	}
	if formatted, err := format.Source([]byte(text)); err == nil {
		return string(formatted)
	}
	return text
}
