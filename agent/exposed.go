package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/assets"
)

// recallExposure reads from the history what the conversation's branch has been exposed to. A compaction leaves the entries be.
func (t *turn) recallExposure() {
	for _, e := range t.conv.Entries() {
		t.Exposure.Restore(e.Exposure)
	}
	t.hear(t.conv.Entries())
}

// hear takes the hosts that the user has typed as theirs, and what came with their words as a stranger's.
func (t *turn) hear(entries []history.Entry) {
	for _, e := range entries {
		if e.Kind == history.Said {
			if !e.Exposure.Relayed {
				t.Exposure.Hear(task.Typed(e.Text))
			}
			t.Exposure.Restore(e.Exposure)
		}
	}
}

// exposureOf is stored with the message itself, since a turn that calls no tool has no other entry for it.
func exposureOf(m Message) exposure.Record {
	switch {
	case m.Inherited.Source != "":
		return exposure.Record{Source: m.Inherited.Source, Hosts: m.Inherited.Hosts, Relayed: true}
	case m.Untrusted != "":
		return exposure.Record{Source: exposure.Name(m.Untrusted)}
	case task.Typed(m.Text) != m.Text:
		return exposure.Record{Source: "piped input"}
	case len(m.Images) > 0:
		return exposure.Record{Source: "an attached picture"}
	}
	return exposure.Record{}
}

// expose notes what a call has brought into the conversation, and marks a stranger's text for the model.
func expose(site Site, call *tool.Call, result *tool.Result) {
	if result.Untrusted == "" {
		site.Exposure.Expose(site.Redact(impliedSource(site.Env, call)))
		return
	}
	source := exposure.Name(site.Redact(result.Untrusted))
	site.Exposure.Expose(source)
	site.Exposure.Offer(source, call, result.Links)
	if call.Effect != tool.Command {
		result.Output = assets.Prompt("untrusted", "source", source) + "\n" + result.Output
	}
}

// impliedSource covers the tools that show strangers' words without being about them.
func impliedSource(env *tool.Env, call *tool.Call) string {
	received := func(path string) bool {
		_, err := os.Lstat(path)
		own := tool.Within(env.Project, path) || env.Checkout != "" && tool.Within(env.Checkout, path)
		return (!own || exposure.IsMail(path)) && !errors.Is(err, fs.ErrNotExist)
	}
	switch at := slices.IndexFunc(call.Access.Reads, received); {
	case call.Group == tool.Desktop:
		return "the screen"
	case call.Access.Host != "":
		return call.Access.Host
	case at >= 0:
		return filepath.Base(call.Access.Reads[at])
	case call.Group == tool.Senses:
		return "what " + call.Name + " read"
	}
	return ""
}
