package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/tool"
)

// The tools that the loop itself knows by name.
const (
	taskComplete = "task_complete"
	exploreTools = "explore_tools"
	useTool      = "use_tool"
)

type completeArgs struct {
	Summary string `json:"summary" alias:"result,answer,message,text"`
}

type exploreArgs struct {
	Query string `json:"query,omitempty"`
}

type useArgs struct {
	Name string          `json:"name" alias:"tool,tool_name"`
	Args json.RawMessage `json:"args,omitempty" alias:"arguments,parameters,input"`
}

type retrieveArgs struct {
	ID     string `json:"id"`
	Offset int    `json:"offset,omitempty" desc:"First byte"`
}

func (a *Agent) builtins() []tool.Tool {
	core := func(name, doc string) tool.Spec {
		return tool.Spec{Name: name, Doc: doc, Group: tool.Core, Effect: tool.None}
	}
	return []tool.Tool{
		tool.New(core(taskComplete, "Finish, with your answer to the user."), complete),
		tool.New(core(exploreTools, "Find more tools: search, git, web, documents and others."), a.explore),
		tool.New(core(useTool, "Call memex_retrieve, or a tool that explore_tools found."), useNested),
		tool.New(tool.Spec{
			Name: "memex_retrieve", Doc: "Read output or steps that were cut or left out, by the id in their note.",
			Keywords: "archive truncated rest full long result compacted earlier history", Group: tool.MemoryGroup, Effect: tool.None,
		}, a.retrieve),
	}
}

func complete(_ context.Context, _ *tool.Env, args completeArgs) (tool.Result, error) {
	return tool.Result{Output: args.Summary, Data: args}, nil
}

// useNested runs only for a use_tool inside a use_tool: prepare unwraps the outer one.
func useNested(context.Context, *tool.Env, useArgs) (tool.Result, error) {
	return tool.Result{}, errors.New("use_tool cannot call itself; give it the name of the tool that you want")
}

// A ToolInfo describes a tool to a person or a script.
type ToolInfo struct {
	Name       string          `json:"name"`
	Signature  string          `json:"signature"`
	Doc        string          `json:"description"`
	Group      tool.Group      `json:"group"`
	Effect     tool.Effect     `json:"effect"`
	Parameters json.RawMessage `json:"parameters"`
}

// ToolList is the result of explore_tools.
type ToolList struct {
	Tools []ToolInfo `json:"tools"`
}

type gateKey struct{}

const foundTools = 5

// Explore returns the tools that a gate offers: those that fit a query, best first, or all.
func (a *Agent) Explore(gate Gate, query string) []*tool.Tool {
	found := slices.Clone(a.tools.All())
	if query != "" {
		found = a.tools.Search(query, len(found))
	}
	found = slices.DeleteFunc(found, func(t *tool.Tool) bool { return !gate.Offers(t.Spec) })
	if query != "" {
		found = found[:min(len(found), foundTools)]
	}
	return found
}

func (a *Agent) explore(ctx context.Context, _ *tool.Env, args exploreArgs) (tool.Result, error) {
	gate, _ := ctx.Value(gateKey{}).(Gate)
	var lines []string
	found := a.Explore(gate, strings.TrimSpace(args.Query))
	if len(found) == 0 {
		found = a.Explore(gate, "")
		lines = append(lines, "No tool matches that. These are all there are:")
	}
	var list ToolList
	for _, t := range found {
		list.Tools = append(list.Tools, ToolInfo{t.Name, t.Signature(), t.Doc, t.Group, t.Effect, t.Declaration().Parameters})
		lines = append(lines, describe(t))
		if len(found) <= foundTools {
			lines = append(lines, argumentNotes(t)...)
		}
	}
	lines = append(lines, "Call one with use_tool(name, args).")
	return tool.Result{Output: strings.Join(lines, "\n"), Data: list}, nil
}

func argumentNotes(t *tool.Tool) []string {
	var notes []string
	for _, p := range t.Params {
		var fields []string
		if p.Items != nil {
			for _, field := range p.Items.Fields {
				fields = append(fields, field.Name)
			}
		}
		note := strings.TrimSpace(p.Doc + " " + strings.Join(p.Enum, "|"))
		if len(fields) > 0 {
			note = strings.TrimSpace(note + " [{" + strings.Join(fields, ", ") + "}]")
		}
		if note != "" {
			notes = append(notes, "  "+p.Name+": "+note)
		}
	}
	return notes
}

// Retrieved is the result of memex_retrieve.
type Retrieved struct {
	Text  string `json:"text"`
	Bytes int    `json:"bytes"`
	// NextOffset fetches the next page, if there is one.
	NextOffset int `json:"nextOffset,omitempty"`
}

func (a *Agent) retrieve(_ context.Context, env *tool.Env, args retrieveArgs) (tool.Result, error) {
	session := env.Session
	if strings.HasPrefix(session, tool.OwnerSession) && !env.PublicOnly {
		session = ""
	}
	text, err := a.history.Retrieve(session, strings.TrimSpace(args.ID))
	if err != nil {
		return tool.Result{}, err
	}
	if args.Offset < 0 || args.Offset > len(text) {
		return tool.Result{}, fmt.Errorf("%s has %d bytes; give an offset from 0 to that", args.ID, len(text))
	}
	start := history.Boundary(text, args.Offset)
	end := history.Boundary(text, start+env.Limit)
	page := Retrieved{Text: text[start:end], Bytes: len(text)}
	output := page.Text
	if end < len(text) {
		page.NextOffset = end
		output += fmt.Sprintf("\n[%d bytes follow; use offset=%d.]", len(text)-end, end)
	}
	return tool.Result{Output: output, Data: page}, nil
}
