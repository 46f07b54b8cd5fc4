package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/feature"
)

// A Gate tells a tool whose call it runs. The daemon's gates are such, and behind any other the tools refuse.
type Gate interface {
	Caller() *feature.Caller
	Right(tool.Effect) policy.Right
	// MemorySource names the work of a dream, dmn or lucid origin, and is "" for any other.
	MemorySource() string
}

type writeArgs struct {
	Topic   string `json:"topic" alias:"name,key,title" desc:"A few words; the same topic replaces its fact"`
	Content string `json:"content" alias:"text,fact,value"`
	Scope   string `json:"scope,omitempty" enum:"project,owner" desc:"owner holds in every project"`
}

type topicArgs struct {
	Topic string `json:"topic" alias:"name,key,title"`
	Scope string `json:"scope,omitempty" enum:"project,owner"`
}

type searchArgs struct {
	Query string `json:"query" alias:"text,topic"`
}

func (b *Bank) tools() []tool.Tool {
	spec := func(name, doc, keywords string, effect tool.Effect) tool.Spec {
		return tool.Spec{Name: name, Doc: doc, Keywords: keywords, Group: tool.MemoryGroup, Effect: effect, Permits: effect == tool.None}
	}
	// The Memory effect would sync each reading to disk and refuse it in a plan, so visit holds the right for those.
	return []tool.Tool{
		tool.New(spec("memory_write", "Remember one fact for later conversations.", "note preference", tool.Memory), b.writeTool),
		tool.New(spec("memory_read", "Get a remembered fact by its topic.", "note recall", tool.None), b.readTool),
		tool.New(spec("memory_search", "Recall remembered facts and past conversations.", "note earlier discussed decided", tool.None), b.searchTool),
		tool.New(spec("memory_forget", "Forget a remembered fact.", "note", tool.Memory), b.forgetTool),
	}
}

// A visit is what one call may reach.
type visit struct {
	folders []*folder
	// project is the one whose history it may search, or "".
	project string
	redact  func(string) string
	// source is set for unattended work.
	source string
}

func visitOf(ctx context.Context, env *tool.Env, scope string) (visit, error) {
	gate, ok := agent.GateOf(ctx).(Gate)
	if !ok {
		return visit{}, errNoMemory
	}
	c, right := gate.Caller(), gate.Right(tool.Memory)
	redactor, err := c.Redactor()
	v := visit{folders: foldersFor(c, right, env.Session), redact: redactor.Redact}
	switch {
	case len(v.folders) == 0:
		return v, errNoMemory
	case right == policy.Yes:
		v.project, v.folders = c.Project.Root, within(v.folders, Scope(scope))
	}
	if v.source = gate.MemorySource(); v.source != "" {
		v.folders = within(v.folders, Project)
	}
	return v, err
}

var errNoMemory = errors.New("a request from this origin is not allowed to use the memory")

// within returns the folders of a scope, or with "" all.
func within(folders []*folder, scope Scope) []*folder {
	return slices.DeleteFunc(folders, func(f *folder) bool { return scope != "" && f.scope != scope })
}

func (b *Bank) writeTool(ctx context.Context, env *tool.Env, args writeArgs) (tool.Result, error) {
	v, err := visitOf(ctx, env, args.Scope)
	if err != nil {
		return tool.Result{}, err
	}
	before, err := b.load(v.folders...)
	if err != nil {
		return tool.Result{}, err
	}
	var written Fact
	if topic, content := v.redact(args.Topic), v.redact(args.Content); v.source != "" {
		written, err = b.rememberUnattended(v, topic, content)
	} else {
		written, err = b.remember(v.folders, topic, content)
	}
	if err != nil {
		return tool.Result{}, err
	}
	written.Replaced = v.redact(written.Replaced)
	return tool.Result{Output: written.remembered(), Data: written, Untrusted: b.taintAt(before, written.Path)}, nil
}

// remember writes to the folder that has the topic already, or else to the first.
func (b *Bank) remember(folders []*folder, topic, content string) (Fact, error) {
	l, err := b.load(folders...)
	if err != nil {
		return Fact{}, err
	}
	if found := l.named(topic); len(found) > 0 {
		return b.write(found[0].folder, topic, content)
	}
	return b.write(folders[0], topic, content)
}

// Facts are the result of memory_read: one, or the project's and the owner's when both have the topic.
type Facts struct {
	Facts []Fact `json:"facts"`
}

func (b *Bank) readTool(ctx context.Context, env *tool.Env, args topicArgs) (tool.Result, error) {
	// The SNR is measured against every scope, whichever is read.
	v, err := visitOf(ctx, env, "")
	if err != nil {
		return tool.Result{}, err
	}
	all, err := b.load(v.folders...)
	if err != nil {
		return tool.Result{}, err
	}
	l := all.within(Scope(args.Scope))
	found := l.named(args.Topic)
	if len(found) == 0 {
		return tool.Result{}, b.missing(l, args.Topic)
	}
	if slices.ContainsFunc(found, isOwners) {
		if _, err := tool.Permit(ctx, tool.Access{OwnerFacts: true}); err != nil {
			return tool.Result{}, err
		}
	}
	b.fetched(env.Session, all, found)
	var data Facts
	var texts []string
	for _, f := range found {
		data.Facts, texts = append(data.Facts, f.public()), append(texts, f.show(f.body))
	}
	return tool.Result{Output: strings.Join(texts, "\n\n"), Data: data, Untrusted: b.taintOf(found)}, nil
}

func isOwners(f fact) bool { return f.folder.scope == Owner }

// show gives a fact to the model in the form that a briefing looks for.
func (f fact) show(body string) string {
	return f.topic() + ": " + body + "\n(" + string(f.folder.scope) + " memory, " + f.modified.Format(time.DateOnly) + f.credit() + ")"
}

func (b *Bank) forgetTool(ctx context.Context, env *tool.Env, args topicArgs) (tool.Result, error) {
	v, err := visitOf(ctx, env, args.Scope)
	if err != nil {
		return tool.Result{}, err
	}
	before, err := b.load(v.folders...)
	if err != nil {
		return tool.Result{}, err
	}
	var forgotten Fact
	if v.source != "" {
		forgotten, err = b.forgetUnattended(v, before, args.Topic)
	} else {
		forgotten, err = b.forget(v.folders, args.Topic)
	}
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Output: forgotten.forgotten(), Data: forgotten, Untrusted: b.taintAt(before, forgotten.Path)}, nil
}

// searched is how many facts, and how many passages of the history, the model gets.
const searched = 5

func (b *Bank) searchTool(ctx context.Context, env *tool.Env, args searchArgs) (tool.Result, error) {
	v, err := visitOf(ctx, env, "")
	if err != nil {
		return tool.Result{}, err
	}
	l, err := b.load(v.folders...)
	if err != nil {
		return tool.Result{}, err
	}
	query := shorten(args.Query, taskBytes)
	whole, _ := l.search(query)
	// A model's query is a guess at the wording, so any of its words will do.
	partial := slices.DeleteFunc(l.rank(query, time.Now()), func(f fact) bool { return slices.Contains(whole, f) })
	var withheld error
	if slices.ContainsFunc(slices.Concat(whole, partial), isOwners) {
		if _, withheld = tool.Permit(ctx, tool.Access{OwnerFacts: true}); withheld != nil {
			whole, partial = slices.DeleteFunc(whole, isOwners), slices.DeleteFunc(partial, isOwners)
		}
	}
	whole = whole[:min(len(whole), searched)]
	partial = partial[:min(len(partial), searched-len(whole))]
	var texts []string
	for _, f := range slices.Concat(whole, partial) {
		texts = append(texts, f.show(shorten(v.redact(f.body), max(env.Limit/(2*searched), headBytes))))
	}
	b.fetched(env.Session, l, slices.Concat(whole, partial))

	past, err := b.searchPast(ctx, env.Session, v, query)
	if err != nil {
		return tool.Result{}, err
	}
	results := recall.Results{Hits: append(hitsOf(whole, query, v.redact, false), slices.Concat(hitsOf(partial, query, v.redact, true), past)...)}
	if len(past) > 0 {
		texts = append(texts, recall.Format(past, false))
	}
	if results.Notices = l.notices(); len(texts) == 0 {
		texts = append(texts, "Nothing matches; try fewer or other words.")
	}
	if withheld != nil {
		texts = append(texts, "The owner's own facts are left out. "+withheld.Error())
	}
	source, err := b.sourceOf(past)
	return tool.Result{
		Output: strings.Join(append(texts, results.Notices...), "\n\n"), Data: results,
		Untrusted: cmp.Or(b.taintOf(slices.Concat(whole, partial)), source),
	}, err
}

func (b *Bank) searchPast(ctx context.Context, session string, v visit, query string) ([]recall.Hit, error) {
	if v.project == "" {
		return nil, nil
	}
	began := b.signals.get(session).started.Truncate(time.Millisecond)
	hits, _, err := b.index.Search(ctx, recall.Search{
		Text: query, Project: v.project, Limit: searched, Redact: v.redact,
		Skip: func(h recall.Hit) bool {
			// Other people's words must not reach a model with the owner's rights as if the owner had said them.
			rights := policy.Rights{Origin: policy.Origin(h.Origin)}
			if v.source != "" && rights.Origin == policy.Schedule {
				// Unattended work must not feed on its own words.
				return true
			}
			// The question that is being answered would be its own best match.
			return rights.Right(tool.Memory) == policy.ThatChat || h.Session == session && h.Speaker == "user" && !h.Time.Before(began)
		},
	})
	for i, h := range hits {
		if h.Session != session && !strings.HasPrefix(session, tool.OwnerSession) {
			// memex_retrieve reaches only the conversation's own.
			hits[i].ID = ""
		}
	}
	return hits, err
}
