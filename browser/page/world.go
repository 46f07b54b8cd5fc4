package page

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

var (
	//go:embed scripts/world.js
	worldScript string
	//go:embed scripts/timers.js
	timersScript string
)

const objectGroup = "oa"

// errGone means that an element or its document went away between two steps.
var errGone = errors.New("the element has gone")

// A world is where the driver's own script runs in a frame. It shares the page's elements, and none of its variables or prototypes.
type world struct {
	session *chrome.Session
	context runtime.ExecutionContextID
}

func (a *action) world(frame cdp.FrameID) (world, error) {
	if w, ok := a.worlds[frame]; ok {
		return w, nil
	}
	s, kept := a.sessions[frame], new(world)
	if frame == a.tab.top() {
		s, kept = a.tab.session, read(a.Driver, func() *world { return a.tab.world })
	}
	if kept.session != nil {
		return *kept, nil
	}
	if s == nil {
		return world{}, errGone
	}
	made, err := ask(a, s, cdppage.CreateIsolatedWorld, cdppage.CreateIsolatedWorldParams{FrameID: frame, WorldName: "oa"})
	if err != nil {
		return world{}, err
	}
	chrome.Send(s, runtime.Evaluate, runtime.EvaluateParams{Expression: worldScript, ContextID: made.ExecutionContextID})
	if a.worlds == nil {
		a.worlds = map[cdp.FrameID]world{}
	}
	if *kept = (world{s, made.ExecutionContextID}); frame != a.tab.top() {
		a.worlds[frame] = *kept
	}
	return *kept, nil
}

// An element is a node with a handle in its frame's world.
type element struct {
	*outline.Node
	world
	object runtime.RemoteObjectID
}

func (a *action) hold(n *outline.Node) (element, error) {
	w, err := a.world(n.Doc.Frame)
	if err != nil {
		return element{}, err
	}
	resolved, err := ask(a, w.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: n.ID.Node, ExecutionContextID: w.context, ObjectGroup: objectGroup})
	if err != nil {
		return element{}, err
	}
	return element{n, w, resolved.Object.ObjectID}, nil
}

func (e element) argument() *runtime.CallArgument { return &runtime.CallArgument{ObjectID: e.object} }

func value[T string | int | int64 | float64 | bool | []int](v T) *runtime.CallArgument {
	encoded, _ := json.Marshal(v)
	return &runtime.CallArgument{Value: encoded}
}

func (w world) invocation(function string, args []*runtime.CallArgument) runtime.CallFunctionOnParams {
	return runtime.CallFunctionOnParams{
		FunctionDeclaration: "(...args) => globalThis[Symbol.for('oa')]." + function + "(...args)",
		ExecutionContextID:  w.context, Arguments: args, ObjectGroup: objectGroup, Silent: new(true),
	}
}

// invoke calls a function of world.js.
func invoke[R any](a *action, w world, function string, args ...*runtime.CallArgument) (R, error) {
	return returned[R](a, w.begin(function, args...))
}

func (w world) begin(function string, args ...*runtime.CallArgument) chrome.Pending[runtime.CallFunctionOnResult] {
	params := w.invocation(function, args)
	params.ReturnByValue, params.AwaitPromise = new(true), new(true)
	return chrome.Send(w.session, runtime.CallFunctionOn, params)
}

func returned[R any](a *action, call chrome.Pending[runtime.CallFunctionOnResult]) (result R, err error) {
	reply, err := await(a, call, a.options.Hang)
	if err != nil || reply.ExceptionDetails != nil {
		// The script may have been stopped before the world was whole.
		a.update(func() { a.tab.world = new(world) })
	}
	switch {
	case err != nil:
		return result, err
	case reply.ExceptionDetails != nil:
		return result, fmt.Errorf("%w: %s", errGone, thrown(reply.ExceptionDetails))
	case len(reply.Result.Value) > 0:
		err = json.Unmarshal(reply.Result.Value, &result)
	}
	return result, err
}

// errSyntax is a selector's.
var errSyntax = errors.New("not a valid selector")

// invokeForNodes calls a function of world.js that returns nodes of the document, and finds them in the latest capture.
func (a *action) invokeForNodes(d *outline.Document, function string, args ...*runtime.CallArgument) (nodes []*outline.Node, err error) {
	w, err := a.world(d.Frame)
	if err != nil {
		return nil, err
	}
	params := w.invocation(function, args)
	params.SerializationOptions = &runtime.SerializationOptions{Serialization: runtime.SerializationOptionsSerializationDeep, MaxDepth: new(int64(2))}
	reply, err := ask(a, w.session, runtime.CallFunctionOn, params)
	switch {
	case err != nil:
		return nil, err
	case reply.ExceptionDetails != nil || reply.Result.DeepSerializedValue == nil:
		return nil, errGone
	case reply.Result.Type != runtime.RemoteObjectTypeObject:
		return nil, errSyntax
	}
	var found []struct {
		Value struct {
			Node cdp.BackendNodeID `json:"backendNodeId"`
		} `json:"value"`
	}
	if err := json.Unmarshal(reply.Result.DeepSerializedValue.Value, &found); err != nil {
		return nil, err
	}
	for _, each := range found {
		if n := a.page.Node(outline.ID{Load: d.Load, Node: each.Value.Node}); n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes, nil
}
