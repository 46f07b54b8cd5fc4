package cycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/scheduler/when"
)

const (
	usage       = "[deep] [lucid] [QUESTION] [--until TIME] [--web] [--proposal FILE] | stop | status | report | review [N] | accept [N] | reject [N] | undo [N] | auto [WHEN|off]"
	maxQuestion = 4000
)

// Commands returns the slash command. service is asked only when it runs, since clients list it too.
func Commands(service func() *Service) []feature.Command {
	return []feature.Command{{
		Name: "dream", Usage: usage, Doc: "Read the project and propose a few changes; a lucid dream implements them on branches.", Long: true,
		Run: func(ctx context.Context, c *feature.Caller, line string) (string, error) {
			return service().command(ctx, c, line)
		},
	}}
}

func (s *Service) command(ctx context.Context, c *feature.Caller, line string) (string, error) {
	verb, rest := firstWord(line)
	which, more := firstWord(rest)
	project, words := c.Project.Root, len(strings.Fields(rest))
	if most, known := map[string]int{"status": 0, "report": 0, "review": 1, "accept": 1, "undo": 1}[verb]; known && words > most {
		return "", feature.Usagef("`/dream %s` was given too many words; put a question that begins with %q in quotes", verb, verb)
	}
	switch verb {
	case "stop":
		return s.stop(ctx, project)
	case "status":
		return s.status(project)
	case "report":
		night, err := s.Reports.Night(project)
		return night.Markdown(), err
	case "review":
		return s.review(project, which)
	case "accept":
		return s.accept(ctx, project, which)
	case "reject":
		return s.reject(ctx, project, which, more)
	case "undo":
		return s.undo(ctx, project, which)
	case "auto":
		return s.auto(ctx, c, rest)
	}
	verbs := []string{"deep", "lucid", "stop", "status", "report", "review", "accept", "reject", "undo", "auto"}
	if nearest, edits := suggest.Nearest(verb, verbs); words <= 1 && !strings.ContainsAny(verb, `"'“‘`) && verb != nearest && edits <= len(nearest)/3 {
		return "", feature.Usagef("did you mean `/dream %s`? If %q is your question, put it in quotes", nearest, line)
	}
	return s.start(ctx, c, line)
}

func (s *Service) start(ctx context.Context, c *feature.Caller, line string) (string, error) {
	q, err := parse(line, "until", "proposal")
	if err != nil {
		return "", err
	}
	if q.Question = q.text; len(q.text) > maxQuestion {
		return "", feature.Usagef("a question has at most %d letters; describe a larger change in a file, for `/dream lucid --proposal FILE`", maxQuestion)
	}
	var budget shift.Budget
	if text := q.options["until"]; text != "" {
		if budget.Until, err = s.Shifts.Until(c, text); err != nil {
			return "", err
		}
	}
	if name := q.options["proposal"]; name != "" {
		if !q.Lucid || q.Deep || q.Question != "" {
			return "", feature.Usagef("--proposal implements just that file, and takes no question: `/dream lucid --proposal %s`", name)
		}
		if q.Only, err = s.named(c, name); err != nil {
			return "", err
		}
	}
	return s.launch(ctx, q.spec, budget)
}

func (s *Service) mayStart(m desk.Maker, sp spec) error {
	if err := s.Desk.MayRun(desk.Place{Maker: m, Origin: desk.Dream, Web: sp.Web}); err != nil {
		return err
	}
	if sp.Lucid {
		if err := s.Lucid.MayImplement(m); err != nil {
			return err
		}
	}
	return proposal.Prepare(m.Project)
}

func (s *Service) launch(ctx context.Context, sp spec, budget shift.Budget) (string, error) {
	maker, err := s.Desk.MakerOf(ctx)
	if err == nil {
		err = s.mayStart(maker, sp)
	}
	if err != nil {
		return "", err
	}
	order := shift.Order{Kind: Kind, Maker: maker, Subject: sp.subject(), Budget: budget}
	started, err := s.Shifts.Start(order, sp)
	if errors.Is(err, shift.ErrRunning) && started.Automatic {
		if _, err = s.Shifts.Stop(ctx, started.ID, "you asked for another dream"); err == nil {
			started, err = s.Shifts.Start(order, sp)
		}
	}
	if errors.Is(err, shift.ErrRunning) {
		err = fmt.Errorf("%w; `/dream status` shows it, and `/dream stop` ends it", err)
	}
	if err != nil {
		return "", err
	}
	desk.Follow(ctx, s.Shifts.Followed(started))
	return fmt.Sprintf("%s has started. Its report will be in %s/REPORT.md.", started.Name(), proposal.Folder), nil
}

func (s *Service) stop(ctx context.Context, project string) (string, error) {
	last, err := s.Shifts.Latest(Kind, project)
	if errors.Is(err, shift.ErrNoShift) || err == nil && last.State != shift.Running {
		return "No dream is running here.", nil
	}
	if err == nil {
		last, err = s.Shifts.Stop(ctx, last.ID, "you stopped it")
	}
	if err != nil {
		return "", err
	}
	return last.Headline() + ". What it has proposed stays.", nil
}

func (s *Service) status(project string) (string, error) {
	text := "There has been no dream here yet."
	if last, err := s.Shifts.Latest(Kind, project); err == nil {
		text = last.Headline() + ".\nSpent: " + last.Usage() + "."
	} else if !errors.Is(err, shift.ErrNoShift) {
		return "", err
	}
	open, err := s.Proposals.List(project, proposal.Open)
	if len(open) > 0 {
		text += fmt.Sprintf("\nOpen proposals: %d. `/dream review` lists them.", len(open))
	}
	automatic, autoErr := s.automatic(project)
	return text + "\n" + automatic, cmp.Or(err, autoErr)
}

// undo takes back one dream's changes to the memory: with no number, the latest that made any.
func (s *Service) undo(ctx context.Context, project, which string) (string, error) {
	maker, err := s.Desk.MakerOf(ctx)
	if err != nil {
		return "", err
	}
	dreams, err := s.Shifts.List(shift.Filter{Kind: Kind, Project: project})
	if err != nil {
		return "", err
	}
	dreams = slices.DeleteFunc(dreams, func(d shift.Shift) bool { return which != "" && which != strconv.FormatInt(d.ID, 10) })
	if len(dreams) == 0 && which != "" {
		return "", feature.Usagef("this project has had no dream %q; `/dream undo` alone takes the latest that changed the memory", which)
	}
	for _, d := range dreams {
		if d.State == shift.Running {
			return "", fmt.Errorf("%s is still running; `/dream stop` ends it", d.Name())
		}
		merged, err := s.Desk.Undo(maker, mergeSource(d.ID))
		noted, notedErr := s.Desk.Undo(maker, guessSource(d.ID))
		if err := cmp.Or(err, notedErr); err != nil {
			return "", err
		}
		if topics := slices.Concat(merged, noted); len(topics) > 0 {
			return fmt.Sprintf("Took back what %s did to the memory: %s.", d.Name(), strings.Join(topics, ", ")), nil
		}
	}
	return "There is no change to the memory to take back. One that has been edited since stays as it is.", nil
}

func (s *Service) auto(ctx context.Context, c *feature.Caller, line string) (string, error) {
	if line == "" {
		return s.automatic(c.Project.Root)
	}
	maker, err := s.Desk.MakerOf(ctx)
	if err != nil {
		return "", err
	}
	s.arming.Lock()
	defer s.arming.Unlock()
	if line == "off" {
		return "Automatic dreams are off here.", s.disarm(maker.Project)
	}
	t, err := s.readTrigger(c, line)
	if err == nil {
		t.Maker = maker
		err = s.mayStart(maker, t.Spec)
	}
	if err == nil {
		err = s.saveTrigger(t)
	}
	if err != nil {
		return "", err
	}
	s.setArmed(true)
	return s.automatic(maker.Project)
}

func (s *Service) readTrigger(c *feature.Caller, line string) (t trigger, _ error) {
	q, err := parse(line, "idle", "until", "question")
	if err != nil {
		return t, err
	}
	q.Question = clip(q.options["question"], maxQuestion)
	t = trigger{Spec: q.spec, Until: q.options["until"], Handled: s.Clock.Now()}
	if item, err := c.Settings.Lookup("timeZone"); err != nil || item.Value == "" {
		t.Zone = strings.TrimPrefix(c.Getenv("TZ"), ":")
	}
	if text := q.options["idle"]; text != "" {
		if t.Idle, err = time.ParseDuration(text); err != nil || t.Idle < time.Second {
			return t, feature.Usagef("--idle takes a length of time, such as 45m or 2h; not %q", text)
		}
	}
	if q.text != "" {
		if t.Schedule, err = when.Parse(q.text, t.Handled, s.zoneOf(t)); err != nil {
			return t, feature.Usagef("%v", err)
		}
	} else if t.Idle == 0 {
		return t, feature.Usagef("say when: `/dream auto every day at 03:00`, `/dream auto \"0 3 * * *\"` or `/dream auto --idle 45m`")
	}
	if t.Until != "" {
		if _, err := when.ParseMoment(t.Until, t.Handled, s.zoneOf(t)); err != nil {
			return t, feature.Usagef("--until: %v", err)
		}
	}
	return t, nil
}
