// Package tool defines what the agent can call: a typed function with a name,
// a schema and a declared effect. A call is prepared, then judged by the gate
// from its Access, then run.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/oa/oa/models/chat"
)

// An Effect is the kind of thing that a tool does: a column of the rights table.
type Effect string

// The effects that the gate knows.
const (
	// None touches nothing outside the conversation.
	None     Effect = "none"
	Read     Effect = "read"
	Web      Effect = "web"
	Memory   Effect = "memory"
	Write    Effect = "write"
	Command  Effect = "command"
	Screen   Effect = "screen"
	Input    Effect = "input"
	Settings Effect = "settings"
)

// Changes reports whether a call with this effect may change something. Such a
// call is synced to disk before it runs, and runs alone.
func (e Effect) Changes() bool {
	return e != None && e != Read && e != Web && e != Screen
}

// A Group is the pack that a tool is declared with.
type Group string

// The groups that exist.
const (
	Core        Group = "core"
	Code        Group = "code"
	MemoryGroup Group = "memory"
	Senses      Group = "senses"
	Desktop     Group = "desktop"
	WebGroup    Group = "web"
	Documents   Group = "documents"
	Time        Group = "time"
	Unattended  Group = "unattended"
)

// A Spec describes a tool to the model and to the gate.
type Spec struct {
	Name string
	// Doc is one short sentence. Every byte is paid for in each first request.
	Doc string
	// Keywords help explore_tools find the tool and are never sent to the model.
	Keywords string
	Group    Group
	Effect   Effect
	// Previews is set for a tool that heeds Env.DryRun.
	Previews bool
	// Permits is set for a tool that learns only as it runs which program or host it will reach, and calls Permit before it does.
	Permits bool
	// Offered, when set, says whether the tool is of any use at present. It hides the tool, and refuses no call.
	Offered func() bool
}

// Access is what one call would touch.
type Access struct {
	// Reads and Writes are absolute paths with symbolic links resolved.
	Reads, Writes []string
	// Command is the shell text that the call would run.
	Command string
	// Unsandboxed is set when the command would run outside the sandbox.
	Unsandboxed bool
	// Host would be sent something of the model's choosing: a URL, typed text or a file. It has the port if its URL has one.
	Host string
	// URL is set beside Host when that address is all that would be sent.
	URL string
	// Vouched is set when the owner has themselves opened Host for the agent to work at.
	Vouched bool
	// Network is set when the call would run the model's code, which can reach any host.
	Network bool
	// Acts is set when a call whose effect is Web may change something there, as a click can.
	Acts bool
	// Looks is set when a call whose effect is Settings only shows them, as a list of the jobs does.
	Looks bool
	// OwnerFacts is set when the call would show what the owner has oa remember in every project.
	OwnerFacts bool
	// Program is the one on the desktop that would get input or be opened.
	Program string
	// Terminal is set when that input could run a command there.
	Terminal bool
}

// An Accessor is an argument type that knows what its call would touch.
// The argument type of every tool that takes a path or a command is one.
type Accessor interface {
	Access(env *Env) (Access, error)
}

// A Result is what a call gives back.
type Result struct {
	// Output is what the model reads. The loop clips it to Env.Limit and archives the whole.
	Output string
	// Data is the same in structure, for `oa tool --json`: each tool has a struct of its own.
	Data any
	// Failed marks a call that ran and did not succeed, such as a command with status 1.
	Failed bool
	// Diff is the unified diff of what a file tool changed on disk.
	Diff string
	// Changed lists the absolute paths that the call changed.
	Changed []string
	// Images are shown to the model with Output. A tool gives them only where Env.Sees is set.
	Images []chat.Image
	// Untrusted names the source of an Output that strangers may have written: a host or a file's name. It counts beside an error too.
	// The loop marks the text for the model, and from then on the gate is warier of the conversation.
	Untrusted string
	// Links are the absolute URLs that the source itself offers in Output. The model may follow them unasked.
	Links []string
}

// A Tool is a Spec with its code. Make one with New.
type Tool struct {
	Spec
	Params []Param

	bind func(args json.RawMessage) (bound, error)
}

// bound is a tool's function with its decoded arguments.
type bound struct {
	accessor Accessor
	run      func(context.Context, *Env) (Result, error)
}

// New makes a tool from a function whose arguments are the struct A. A field's
// json tag names the argument, omitempty makes it optional, desc describes it,
// enum lists its values, each with any synonyms after a bar, and alias lists
// other names that models use for it.
// The function's errors go to the model, so they should name the repair.
func New[A any](spec Spec, run func(context.Context, *Env, A) (Result, error)) Tool {
	return Tool{Spec: spec, Params: paramsOf[A](), bind: func(raw json.RawMessage) (bound, error) {
		var args A
		if err := json.Unmarshal(raw, &args); err != nil {
			return bound{}, err
		}
		accessor, _ := any(&args).(Accessor)
		return bound{accessor, func(ctx context.Context, env *Env) (Result, error) { return run(ctx, env, args) }}, nil
	}}
}

// A Call is a tool with valid arguments, ready for the gate.
type Call struct {
	Spec
	// Args is the repaired, compact JSON object.
	Args   json.RawMessage
	Access Access

	env *Env
	run func(context.Context, *Env) (Result, error)
}

// Changes reports whether this very call may change something.
func (c *Call) Changes() bool {
	return c.Effect.Changes() && !c.Access.Looks || c.Access.Acts || len(c.Access.Writes) > 0
}

// Run carries the call out. The caller has asked the gate.
func (c *Call) Run(ctx context.Context) (Result, error) {
	result, err := c.run(ctx, c.env)
	return result, Teach(err)
}

// Prepare repairs and decodes the arguments and works out what the call would
// touch. An error in the arguments shows the model the right call.
func (t *Tool) Prepare(env *Env, args string) (*Call, error) {
	repaired, err := t.repair(args)
	if err != nil {
		return nil, t.misuse(err)
	}
	b, err := t.bind(repaired)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%q cannot take this %s", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return nil, t.misuse(err)
	}
	call := &Call{Spec: t.Spec, Args: repaired, env: env, run: b.run}
	if b.accessor != nil {
		if call.Access, err = b.accessor.Access(env); err != nil {
			return nil, err
		}
	}
	return call, nil
}

func (t *Tool) misuse(err error) error {
	return fmt.Errorf("%s: %w. A right call: %s", t.Signature(), err, t.Example())
}
