package memory

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/agent/recall/words"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/assets"
)

// Join follows a turn.
func (b *Bank) Join(o agent.Occasion) agent.Companion {
	rights := policy.Rights{Origin: o.Origin}
	right, session := rights.Right(tool.Memory), o.Caller.Session
	if o.Origin == policy.MCP {
		// It has only the tools that the owner lists, and nothing unasked.
		right = policy.No
	}
	if o.Origin == policy.Schedule && o.Exposure.Source() == "" {
		// Only the owner makes jobs. After untrusted text, the task that would choose the facts may be a stranger's.
		right = policy.Yes
	}
	// The summaries are of the owner's own tasks, and background work must not use up a restore.
	byOwner := rights.Right(tool.Settings) == policy.Yes
	folders, recorder := foldersFor(o.Caller, right, session), &recorder{Bank: b, Occasion: o, started: time.Now()}
	if o.Origin.Lesser() {
		// The marks of exposure go by a text's digest alone, so a chat neither sets nor reads them: they are the owner's.
		return agent.Companion{Brief: func(briefing agent.Briefing) string {
			return strings.TrimSpace(strings.Join(b.brief(o, folders, briefing, recorder.started), "\n\n"))
		}}
	}
	tracer := &tracer{Bank: b, Occasion: o, folders: folders}
	b.exposeToInstructions(o)
	return agent.Companion{
		Brief: func(briefing agent.Briefing) string {
			var notes []string
			if byOwner {
				notes = append(notes, b.takeRestored(o, briefing.Limit/2))
			}
			if len(folders) > 0 {
				notes = append(notes, b.brief(o, folders, briefing, recorder.started)...)
			}
			return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "\n\n")
		},
		Observe: func(e agent.Event) {
			tracer.observe(e)
			if byOwner {
				recorder.observe(e)
			}
			if e.Type == agent.EventDone {
				b.indexing.Reset(indexAfter)
				b.judgeLater(o)
			}
		},
	}
}

const (
	// taskBytes bounds the reading of a task: what follows so much is pasted material.
	taskBytes = 2000
	// The facts get a quarter of what one tool result may take, up to maxBrief, and the topics a quarter of that.
	maxBrief = 4000
	maxGiven = 6
	// headBytes is how much of a fact is always shown as it stands, and so tells that a request has it.
	headBytes = 200
)

// A briefer picks the notes for one message.
type briefer struct {
	agent.Briefing
	*library
	redact   func(string) string
	now      time.Time
	text     string
	keywords []string
	// held has the facts that the request holds, by path.
	held map[string]bool
}

func (b *Bank) brief(o agent.Occasion, folders []*folder, briefing agent.Briefing, started time.Time) []string {
	l, err := b.load(folders...)
	if err != nil {
		logError(err)
		return nil
	}
	text := textfile.Clip(task.Typed(briefing.Task), taskBytes)
	r := briefer{Briefing: briefing, library: l, redact: o.Redact, now: time.Now(), text: text, held: map[string]bool{}}
	before := b.signals.get(o.Caller.Session)
	for _, f := range l.facts {
		// After a restart only the use counts tell which facts are worth looking for.
		if (f.uses > 0 || before.recalled[f.path()]) && r.Holds(r.head(f)) {
			r.held[f.path()] = true
		}
	}
	var notes []string
	if len(l.facts) > 0 {
		r.keywords = words.Distinct(words.Keywords(text))
		budget := min(briefing.Limit/4, maxBrief)
		note, given := r.factsNote(budget)
		o.Exposure.Expose(b.taintOf(given))
		b.countUse(slices.DeleteFunc(given, func(f fact) bool { return f.bearing(r.keywords) < relevantFrom })...)
		if o.Exposure.Source() == "" {
			r.library = b.unmarked(l)
		}
		notes = append(notes, note, r.topicsNote(budget/4))
	}
	b.signals.set(o.Caller.Session, signal{task: text, started: started, recalled: r.held}.measured(l))
	if hint := assets.Prompt("memory-hint"); !r.Guided && task.SpeaksOfMemory(text) && !r.Holds(hint) {
		notes = append(notes, hint)
	}
	return notes
}

func (r briefer) head(f fact) string {
	return f.topic() + ": " + textfile.Clip(r.redact(f.body), headBytes)
}

// wanted returns the facts to recall, best first.
func (r briefer) wanted() []fact {
	subject := subjectOf(r.keywords)
	found := slices.DeleteFunc(r.rank(r.text, r.now), func(f fact) bool {
		shared, bearing := f.shared(r.keywords), f.bearing(r.keywords)
		switch {
		case r.Guided:
			// Such a model makes an answer of whatever it is shown.
			shared = f.shared(subject)
			return 2*shared < len(subject) || 2*shared == len(subject) && shared == 1
		case f.stale(r.now):
			return bearing < relevantFrom || shared < min(2, len(r.keywords))
		}
		return bearing < relevantFrom/2
	})
	if len(found) == 0 && task.AsksForMemories(r.text) {
		found = r.strongest(r.now)
	}
	if r.Guided {
		// Shown both, it answers with the older one.
		found = slices.DeleteFunc(found, r.outdated())
	}
	return found[:min(len(found), maxGiven)]
}

// subjectOf leaves out the words that a question has and its answer need not, as in "my dog's name" and "my dog is Rex".
func subjectOf(keywords []string) []string {
	asking := words.Keywords("name called use kind type many much remember remind")
	subject := slices.DeleteFunc(slices.Clone(keywords), func(keyword string) bool { return slices.Contains(asking, keyword) })
	if len(subject) == 0 {
		return keywords
	}
	return subject
}

func (r briefer) factsNote(budget int) (note string, given []fact) {
	note = assets.Prompt("memory-facts")
	lines, left := map[*document]string{}, budget-len(note)
	for _, f := range r.wanted() {
		if r.Holds(r.head(f)) {
			r.held[f.path()] = true
		} else if line := r.line(f, budget/2); len(line) < left {
			lines[f.document], given, left = line, append(given, f), left-len(line)-1
			r.held[f.path()] = true
		}
	}
	if len(given) == 0 {
		return "", nil
	}
	// Where two facts disagree, the model reads the newer one last.
	slices.SortStableFunc(given, func(a, b fact) int { return a.modified.Compare(b.modified) })
	for _, f := range given {
		note += "\n" + lines[f.document]
	}
	return note, given
}

// line gives a fact whole, or a long one's start and the lines that bear on the task.
func (r briefer) line(f fact, size int) string {
	body := r.redact(f.body)
	text, remark := f.topic()+": "+body, f.modified.Format(time.DateOnly)+f.credit()
	if len(body) > max(size, headBytes) {
		text, remark = r.head(f)+"…", remark+"; memory_read has all of it"
		for _, line := range recall.Quote(body[len(textfile.Clip(body, headBytes)):], 1, termsOf(r.keywords)) {
			if len(text)+len(line.Text) < size {
				text += "\n" + line.Text
			}
		}
	}
	if r.Guided {
		return text
	}
	return fmt.Sprintf("- %s (%s)", text, remark)
}

func termsOf(keywords []string) []words.Term {
	terms := make([]words.Term, len(keywords))
	for i, keyword := range keywords {
		terms[i] = words.TermOf(keyword)
	}
	return terms
}

// topicsNote is the index, which a conversation gets once. A guided model could not act on it.
func (r briefer) topicsNote(budget int) string {
	heading := assets.Prompt("memory-topics")
	if r.Guided || r.Holds(heading) {
		return ""
	}
	var listed []string
	left := budget - len(heading)
	for _, f := range r.strongest(r.now) {
		if topic := f.topic(); !f.stale(r.now) && !r.held[f.path()] && len(topic)+2 <= left && !slices.Contains(listed, topic) {
			listed, left = append(listed, topic), left-len(topic)-2
		}
	}
	if len(listed) == 0 {
		return ""
	}
	return heading + " " + strings.Join(listed, ", ")
}
