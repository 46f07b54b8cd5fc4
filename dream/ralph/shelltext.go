package ralph

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func parse(command string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(command), "")
}

// onlyCall returns the one plain call that a text consists of, or nil.
func onlyCall(file *syntax.File) *syntax.CallExpr {
	if len(file.Stmts) != 1 || file.Stmts[0].Negated {
		return nil
	}
	if call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call
	}
	return nil
}

// firstProgram returns what a command runs first, or "" if it takes the shell to tell.
func firstProgram(command string) string {
	file, err := parse(command)
	if err != nil || len(file.Stmts) == 0 {
		return ""
	}
	for stmt := file.Stmts[0]; ; {
		switch cmd := stmt.Cmd.(type) {
		case *syntax.BinaryCmd:
			if cmd.Op == syntax.OrStmt {
				return ""
			}
			stmt = cmd.X
		case *syntax.CallExpr:
			if len(cmd.Args) == 0 || slices.ContainsFunc(cmd.Assigns, func(a *syntax.Assign) bool { return a.Name.Value == "PATH" }) {
				return ""
			}
			return cmd.Args[0].Lit()
		default:
			return ""
		}
	}
}

// neverFails says why a command exits with 0 whatever the work is like, or returns "". It knows the usual slips, not every one.
func neverFails(command string) string {
	file, err := parse(command)
	if err != nil {
		return ""
	}
	// With these, an earlier part can decide.
	mayLeave := false
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			mayLeave = mayLeave || oneOf(call.Args[0].Lit(), "set exec trap") || call.Args[0].Lit() == "exit" && !exitsWell(call)
		}
		return true
	})
	if mayLeave {
		return ""
	}
	return lastSucceeds(file.Stmts)
}

func exitsWell(call *syntax.CallExpr) bool { return len(call.Args) == 2 && call.Args[1].Lit() == "0" }

func lastSucceeds(stmts []*syntax.Stmt) string {
	if len(stmts) == 0 {
		return "it ends by doing nothing"
	}
	return succeeds(stmts[len(stmts)-1])
}

func succeeds(stmt *syntax.Stmt) string {
	switch {
	case stmt.Background:
		return "it is put in the background"
	case stmt.Negated:
		return ""
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return callSucceeds(cmd)
	case *syntax.Subshell:
		return lastSucceeds(cmd.Stmts)
	case *syntax.Block:
		return lastSucceeds(cmd.Stmts)
	case *syntax.IfClause:
		for branch := cmd; branch != nil; branch = branch.Else {
			if lastSucceeds(branch.Then) == "" {
				return ""
			}
		}
		return "every branch of its `if` succeeds"
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt && succeeds(cmd.X) == "" {
			return ""
		}
		if call, ok := cmd.Y.Cmd.(*syntax.CallExpr); ok && (cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll) &&
			len(call.Args) > 0 && oneOf(call.Args[0].Lit(), "tee cat head tail wc sort uniq cut tr") {
			return "a pipe has the status of its last part, `" + call.Args[0].Lit() + "`"
		}
		return succeeds(cmd.Y)
	}
	return ""
}

func callSucceeds(call *syntax.CallExpr) string {
	if len(call.Args) == 0 {
		return ""
	}
	switch name := call.Args[0].Lit(); {
	case oneOf(name, "true : echo printf pwd sleep"), name == "exit" && exitsWell(call):
		return "it ends with `" + name + "`, which always succeeds"
	case name == "test" && len(call.Args) == 2 && call.Args[1].Lit() != "":
		return "`test` with one word is always true"
	case name == "find" && len(call.Args) > 1 && call.Args[1].Lit() == "." && !slices.ContainsFunc(call.Args, func(w *syntax.Word) bool { return w.Lit() == "+" }):
		return "`find` succeeds whether or not it finds anything"
	}
	return ""
}

// writes reports whether a command plainly changes files, and so could make its own condition true.
func writes(file *syntax.File) (found bool) {
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			output := slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll}, node.Op)
			found = found || output && node.Word.Lit() != "/dev/null"
		case *syntax.CallExpr:
			if len(node.Args) == 0 {
				break
			}
			name := node.Args[0].Lit()
			found = found || oneOf(name, "rm rmdir mv cp touch mkdir tee chmod ln dd truncate sudo") || slices.ContainsFunc(node.Args[1:], func(w *syntax.Word) bool {
				return name == "sed" && strings.HasPrefix(w.Lit(), "-i") || name == "find" && w.Lit() == "-delete" ||
					name == "git" && oneOf(w.Lit(), "add commit checkout restore reset clean stash push rm")
			})
		}
		return true
	})
	return found
}
