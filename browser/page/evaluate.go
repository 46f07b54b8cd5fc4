package page

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"github.com/oa/oa/browser/chrome"
)

//go:embed scripts/show.js
var showScript string

// A Script is JavaScript for the page's own world.
type Script struct {
	// Source is an expression, statements, or a function, which is called.
	Source string
	// Target, if any, is passed to a function, and the script runs in its frame.
	Target string
	// Pure has Chrome refuse, with ErrSideEffect, whatever might change or send something. Such a script needs no Permit.
	Pure bool
}

// Evaluate returns a script's value as JSON, or a string as it is, and after it what the script changed in the page.
// A call for a further page or a search of the same script does not run it again.
func (d *Driver) Evaluate(ctx context.Context, call Call, script Script) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		if (call.Page > 1 || call.Find != "") && d.evaluated.script == script.Source {
			return a.print("evaluate", d.evaluated.text)
		}
		if strings.TrimSpace(script.Source) == "" {
			return errors.New("give a script, such as document.title")
		}
		if err := a.passDialog(false); err != nil {
			return err
		}
		text, err := a.evaluate(script)
		switch {
		case errors.Is(err, ErrDialog):
			return a.conclude(err)
		case errors.Is(err, errThrew):
			return errors.New(d.scrub(err.Error()))
		case err != nil:
			return err
		}
		text = d.scrub(text)
		d.evaluated.script, d.evaluated.text = script.Source, text
		if script.Pure || len(text) > a.call.Limit/4 || call.Find != "" {
			return a.print("evaluate", text)
		}
		a.note("%s", text)
		if err = a.conclude(nil); a.body == unchanged {
			a.body = ""
		}
		return err
	})
}

func (a *action) evaluate(script Script) (string, error) {
	// The capture also learns what the password fields hold.
	if err := a.capture(); err != nil {
		return "", err
	}
	n := a.page.Top.Root
	if script.Target != "" {
		var err error
		if n, err = a.locate(script.Target, nil); err != nil {
			return "", err
		}
		if n.Tag == "" {
			n = n.Parent
		}
	}
	if !script.Pure {
		if err := a.permit(n.Doc.Host()); err != nil {
			return "", err
		}
	}
	s := a.sessions[n.Doc.Frame]
	a.began, a.touched = time.Now(), n.Doc
	var result *runtime.RemoteObject
	var err error
	if script.Target == "" {
		result, err = a.evaluateInPage(s, script)
	} else {
		var held dom.ResolveNodeResult
		if held, err = ask(a, s, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: n.ID.Node, ObjectGroup: objectGroup}); err == nil {
			result, err = a.evaluateOn(s, held.Object, script)
		}
	}
	if err != nil {
		return "", err
	}
	return a.show(s, result, script.Pure)
}

func (a *action) evaluateInPage(s *chrome.Session, script Script) (*runtime.RemoteObject, error) {
	var reply runtime.EvaluateResult
	var err error
	for _, source := range readings(script) {
		reply, err = ask(a, s, runtime.Evaluate, runtime.EvaluateParams{
			Expression: source, ObjectGroup: objectGroup, ThrowOnSideEffect: &script.Pure, ReplMode: new(!script.Pure), UserGesture: new(!script.Pure),
		})
		if err != nil || !unparsed(reply.ExceptionDetails) {
			break
		}
	}
	result, err := outcome(reply.Result, reply.ExceptionDetails, err)
	if err != nil || result.Type != runtime.RemoteObjectTypeFunction {
		return result, err
	}
	return a.callOn(s, result, "function () { return this() }", script.Pure)
}

// readings are the ways to parse what a model may write, the likeliest first: an object or a function is no statement, and "return" needs a function.
func readings(script Script) []string {
	source := strings.TrimSpace(script.Source)
	expression, statements := "("+strings.TrimRight(source, ";")+"\n)", source
	if script.Pure {
		// A declaration outside a block would be a side effect.
		statements = "{" + source + "\n}"
	}
	return []string{expression, statements, "(() => {" + source + "\n})", "(async () => {" + source + "\n})"}
}

func (a *action) evaluateOn(s *chrome.Session, node *runtime.RemoteObject, script Script) (result *runtime.RemoteObject, err error) {
	const prologue = "function () { const element = this, el = this; "
	for _, source := range []string{
		prologue + "const value = (" + strings.TrimRight(script.Source, "; \n") + "\n); return typeof value === 'function' ? value.call(this, this) : value }",
		prologue + script.Source + "\n}",
	} {
		if result, err = a.callOn(s, node, source, script.Pure); !errors.Is(err, errUnparsed) {
			break
		}
	}
	return result, err
}

func (a *action) callOn(s *chrome.Session, this *runtime.RemoteObject, function string, pure bool) (*runtime.RemoteObject, error) {
	reply, err := ask(a, s, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: function, ObjectID: this.ObjectID, ObjectGroup: objectGroup, ThrowOnSideEffect: &pure, UserGesture: new(!pure),
	})
	return outcome(reply.Result, reply.ExceptionDetails, err)
}

var (
	errUnparsed = errors.New("the script is not valid JavaScript")
	errThrew    = errors.New("the script threw")
)

// unparsed tells a script that never began from one that threw a SyntaxError half way, which must not run twice.
func unparsed(e *runtime.ExceptionDetails) bool {
	return e != nil && e.Exception != nil && e.Exception.ClassName == "SyntaxError" && !strings.Contains(e.Exception.Description, "\n    at ")
}

func outcome(result *runtime.RemoteObject, e *runtime.ExceptionDetails, err error) (*runtime.RemoteObject, error) {
	switch {
	case err != nil || e == nil:
		return result, err
	case unparsed(e):
		return nil, fmt.Errorf("%w: %s", errUnparsed, thrown(e))
	case strings.Contains(thrown(e), "Possible side-effect in debug-evaluate"):
		return nil, ErrSideEffect
	}
	return nil, fmt.Errorf("%w %s", errThrew, thrown(e))
}

// show writes a value out. That runs the value's getters, so it is held to the same rule as the script.
func (a *action) show(s *chrome.Session, result *runtime.RemoteObject, pure bool) (string, error) {
	if result.Subtype == runtime.RemoteObjectSubtypePromise {
		if pure {
			return "", ErrSideEffect
		}
		reply, err := ask(a, s, runtime.AwaitPromise, runtime.AwaitPromiseParams{PromiseObjectID: result.ObjectID})
		if errors.Is(err, ErrHung) && a.answers(s, a.options.Hang/5) {
			return "", fmt.Errorf("the script's promise did not settle within %v", a.options.Hang)
		}
		if result, err = outcome(reply.Result, reply.ExceptionDetails, err); err != nil {
			return "", err
		}
	}
	if result.ObjectID == "" || result.Type == runtime.RemoteObjectTypeSymbol {
		if text := preview(result); text != "" {
			return text, nil
		}
		return `""`, nil
	}
	written, err := a.callOn(s, result, showScript, pure)
	if err != nil {
		return "", err
	}
	var text string
	err = json.Unmarshal(written.Value, &text)
	return text, err
}
