package cycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
)

const (
	// These bound one cycle.
	passagesRead   = 6
	leadsScanned   = 3
	leadsFollowed  = 8
	inquiryRounds  = 25
	inquiryTokens  = 400_000
	inquiryTimeout = 30 * time.Minute
)

// A round is one cycle. Each stage leaves in it what the next needs.
type round struct {
	*dream
	survey   survey
	earlier  []proposal.Proposal
	patterns []string
	reading  reading
	// leads are problems, and ideas have a change too.
	leads, ideas []lead
	// done has the keys of the passages and leads that the model has dealt with.
	done []string
	// filed counts its proposals, and open all that wait afterwards.
	filed, open int
	// allowed is what was left of the budget when it began.
	allowed shift.Spent
}

// How much of its budget a cycle may have used when it still begins to read, to imagine or to mend. The rest is for pruning.
const readingShare, imaginingShare, mendingShare = 0.35, 0.45, 0.7

// late is a step that says whether a cycle has used a share of its budget. It then hurries on, so that what it has found is not lost.
func (c *round) late(r *shift.Run, share float64) (bool, error) {
	late, err := shift.Step(r, "late", func(context.Context) (bool, error) {
		left, err := r.Available()
		return min(float64(left.Time)/float64(c.allowed.Time), float64(left.Tokens)/float64(c.allowed.Tokens), left.Money/c.allowed.Money) < 1-share, err
	})
	if late {
		c.note("Its budget was running out, so it left some steps out.")
	}
	return late || err != nil, err
}

func (c *round) lightSleep(r *shift.Run) (err error) {
	r.Doing("light sleep")
	if c.allowed, err = shift.Step(r, "budget", func(context.Context) (shift.Spent, error) { return r.Available() }); err != nil {
		return err
	}
	if c.survey, err = shift.Step(r, "survey", func(ctx context.Context) (survey, error) { return c.Service.survey(ctx, c.maker) }); err != nil {
		return err
	}
	r.Say("Light sleep: %s.", c.survey.words())
	c.earlier, err = shift.Step(r, "earlier", func(context.Context) ([]proposal.Proposal, error) {
		if err := c.Proposals.Sync(c.maker.Project); err != nil {
			return nil, err
		}
		return c.Proposals.Earlier(c.maker.Project)
	})
	return err
}

// withFiles is a step that looks at the project's files as they are now.
func withFiles[T any](c *round, r *shift.Run, name string, look func(files shelf, seen map[string]bool) (T, error)) (T, error) {
	return shift.Step(r, name, func(ctx context.Context) (result T, _ error) {
		files, err := c.load(ctx, c.maker)
		if err != nil {
			return result, err
		}
		seen, err := c.seen(c.maker.Project)
		if err != nil {
			return result, err
		}
		return look(files, seen)
	})
}

type patternsAnswer struct {
	Patterns []struct {
		Pattern string
		Files   []string
	}
}

func (c *round) findPatterns(r *shift.Run) (err error) {
	r.Doing("looking for patterns")
	if c.leads, err = withFiles(c, r, "scan", c.scan); err != nil {
		return err
	}
	in := interest{question: proposal.TermsOf(c.Question), changed: c.survey.Changed}
	talked := strings.Join(c.survey.Talks, "\n")
	for _, name := range c.survey.Outline {
		if strings.Contains(talked, name) {
			in.named = append(in.named, name)
		}
	}
	// A small model sees patterns in anything.
	if !c.model.Guided && c.survey.Texts > 0 {
		answer, _, err := ask[patternsAnswer](c.dream, r, "patterns", c.overview(), object("patterns", list(object("pattern", words(300), "files", list(words(200), 4)), 3)))
		if err != nil {
			return err
		}
		for _, p := range answer.Patterns[:min(len(answer.Patterns), 3)] {
			c.patterns, in.named = append(c.patterns, shift.OneLine(p.Pattern, 300)), append(in.named, p.Files...)
		}
	}
	r.Say("Patterns: %s from the scan, %d from the model.", english.Plural(len(c.leads), "lead", ""), len(c.patterns))
	c.reading, err = withFiles(c, r, "choose", func(files shelf, seen map[string]bool) (reading, error) {
		in.seen = seen
		return in.choose(files, c.passageSize(), passagesRead), nil
	})
	return err
}

// scan takes a few leads that were never proposed, those that no dream has followed first.
func (c *round) scan(files shelf, seen map[string]bool) ([]lead, error) {
	leads, err := scan(c.maker.Project, files, c.Clock.Now())
	question := proposal.TermsOf(c.Question)
	var fresh, followed []lead
	for _, l := range leads {
		at := l.Evidence[0]
		switch {
		case c.proposed(at), c.Question != "" && question.Shared(proposal.TermsOf(at.Path+" "+at.Quote+" "+l.Problem)) == 0:
		case seen[l.key()]:
			followed = append(followed, l)
		default:
			fresh = append(fresh, l)
		}
	}
	leads = slices.Concat(fresh, followed)
	return leads[:min(len(leads), leadsScanned)], err
}

func (c *round) proposed(at proposal.Citation) bool {
	return slices.ContainsFunc(c.earlier, func(p proposal.Proposal) bool { return p.Cites(at) })
}

// focus begins each question that should heed the owner's.
func (c *round) focus() string {
	if c.Question == "" {
		return ""
	}
	return "The owner asks: " + clip(c.Question, c.room()/6) + "\n\n"
}

// taken lists the earlier proposals that cite a file, or with "" all, the newest first.
func (c *round) taken(path string) string {
	var lines []string
	for _, p := range c.earlier {
		if path == "" || len(p.Evidence) > 0 && p.Evidence[0].Path == path {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s (%s) %s", p.Title, p.State, p.Reason)))
		}
	}
	if c.model.Guided {
		// It would copy them.
		return ""
	}
	return listed("Proposed before, and not to be repeated", lines, c.room()/10)
}

func (c *round) overview() string {
	share := c.room() / 10
	var leads, changed []string
	for _, l := range c.leads {
		// An unchecked finding would come back as the next role's idea.
		if l.Sure {
			leads = append(leads, l.Evidence[0].String()+": "+l.Problem)
		}
	}
	if !c.survey.First {
		changed = c.survey.Changed
	}
	return c.focus() + listed("The project", []string{c.survey.About}, share) + listed("Files", c.survey.Outline, share) + listed("Changed lately", changed, share) +
		listed("The owner's latest conversations", c.survey.Talks, share) + listed("The owner's notes", c.survey.Notes, share) +
		listed("Patterns", c.patterns, share) + listed("Leads", leads, share) + c.taken("")
}

// A claim is a model's finding or idea, before anything has checked it.
type claim struct {
	File, Quote, Problem, Change, Title string
	Line                                int
}

func (cl claim) lead(role string) lead {
	return lead{Idea: proposal.Idea{
		Title: titleOf(cl.Title), Problem: shift.OneLine(cl.Problem, 800), Change: shift.OneLine(cl.Change, 1200), Role: role,
		Evidence: []proposal.Citation{{Path: cl.File, Line: cl.Line, Quote: clip(cl.Quote, 1000)}},
	}}
}

func titleOf(text string) string { return strings.TrimSuffix(shift.OneLine(text, 72), ".") }

type findingsAnswer struct {
	Answer   string
	Findings []claim
}

func (c *round) deepSleep(r *shift.Run) error {
	r.Doing("deep sleep")
	r.Say("Deep sleep: reading %s.", english.Plural(len(c.reading.Passages), "passage", ""))
	if err := c.inquire(r); err != nil {
		return err
	}
	most := 2
	if c.model.Guided {
		most = 1
	}
	for i, p := range c.reading.Passages {
		r := r.In("passage %d", i+1)
		if late, err := c.late(r, readingShare); err != nil {
			return err
		} else if late && i > 0 {
			c.reading.Unread += len(c.reading.Passages) - i
			break
		}
		r.Say("Reading %s, lines %d to %d.", p.Path, p.First, p.First+len(p.Lines)-1)
		shape := object("findings", list(object("quote", c.quotes(p), "line", integer, "problem", words(400)), most))
		answer, ok, err := ask[findingsAnswer](c.dream, r, "analyse", c.focus()+c.taken(p.Path)+p.String(), shape)
		if err != nil {
			return err
		}
		if ok {
			c.read, c.done = c.read+1, append(c.done, p.key())
		}
		for _, finding := range answer.Findings[:min(len(answer.Findings), most)] {
			finding.File = p.Path
			c.leads = append(c.leads, finding.lead(""))
		}
	}
	return c.consolidate(r.In("memory"))
}

// inquire lets a model that can call tools follow the leads through the project. Another only answers the owner's question.
func (c *round) inquire(r *shift.Run) (err error) {
	var answer findingsAnswer
	switch {
	case len(c.reading.Passages) == 0:
	case !c.model.Guided:
		budget := desk.Budget{Time: min(inquiryTimeout, c.allowed.Time/4), Tokens: min(inquiryTokens, c.allowed.Tokens/4+1), Money: c.allowed.Money / 4}
		result, err := r.Turn("inquiry", desk.Turn{
			Place: desk.Place{Origin: desk.Dream, Web: c.Web}, Task: prompt("investigate"), Input: c.overview(),
			Rounds: inquiryRounds, Budget: budget, Source: guessSource(c.id),
		})
		if err != nil {
			return err
		}
		if result.State != desk.Complete && result.State != desk.Interrupted {
			c.note("The model's own search of the project ended early: " + cmp.Or(result.Error, string(result.State)))
		}
		answer, _ = decode[findingsAnswer](result.Answer)
	case c.Question != "" && c.reply == "":
		answer, _, err = ask[findingsAnswer](c.dream, r, "answer", c.reading.Passages[0].String()+"\n"+c.focus(), object("answer", words(400)))
	}
	if c.Question != "" {
		c.reply = cmp.Or(c.reply, shift.OneLine(answer.Answer, 1000))
	}
	for _, finding := range answer.Findings[:min(len(answer.Findings), 4)] {
		finding.File = strings.TrimPrefix(finding.File, c.maker.Project+"/")
		c.leads = append(c.leads, finding.lead(""))
	}
	return err
}
