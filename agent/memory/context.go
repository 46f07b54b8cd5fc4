package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
)

const contextUsage = "[show | save [NOTE] | restore [N… | none]]"

func (b *Bank) contextCommand() feature.Command {
	return feature.Command{
		Name: "context", Usage: contextUsage, Doc: "Show the summaries of the last tasks, save one now, or send some with the next message.",
		Run: b.runContext, Choices: b.contextChoices,
	}
}

func (b *Bank) runContext(_ context.Context, c *feature.Caller, args string) (string, error) {
	switch verb, rest := cutWord(args); {
	case verb == "save":
		return b.save(c, rest)
	case verb == "restore":
		return b.restore(c.Project.Root, rest)
	case (verb == "" || verb == "show") && rest == "":
		return b.showSummaries(c.Project.Root)
	}
	return "", feature.Usagef("usage: /context %s", contextUsage)
}

const noSummaries = "No task has been summarised in this project yet."

func (s summary) title() string { return history.Title(cmp.Or(s.Note, s.Task)) }

func (s summary) detail() string {
	state := string(s.Status)
	if s.saved {
		state = "saved"
	}
	return s.Time.Local().Format("2006-01-02 15:04") + " · " + state
}

func (b *Bank) showSummaries(root string) (string, error) {
	all, err := b.summaries(root)
	if len(all) == 0 {
		return noSummaries, err
	}
	var lines []string
	for i, s := range all {
		heading := fmt.Sprintf("%2d. %s", i+1, s.detail())
		if s.session != "" {
			heading += " · conversation " + s.session
		}
		if s.restored {
			heading += " · goes with the next message"
		}
		lines = append(lines, heading+"\n    "+strings.Join(s.fields(headBytes), "\n    "))
	}
	return strings.Join(append(lines, "/context restore sends the last ten with the next message, and /context restore N one of them."), "\n"), err
}

func (b *Bank) contextChoices(_ context.Context, c *feature.Caller) ([]feature.Choice, error) {
	all, err := b.summaries(c.Project.Root)
	if len(all) == 0 {
		return nil, err
	}
	all = all[:min(len(all), offeredSummaries)]
	choices := []feature.Choice{{Label: "Restore all", Detail: counted(len(all)), Command: "/context restore"}}
	for i, s := range all {
		choices = append(choices, feature.Choice{Label: s.title(), Detail: s.detail(), Command: "/context restore " + strconv.Itoa(i+1)})
	}
	return choices, err
}

func counted(summaries int) string {
	if summaries == 1 {
		return "1 task summary"
	}
	return strconv.Itoa(summaries) + " task summaries"
}

func (b *Bank) save(c *feature.Caller, note string) (string, error) {
	if len(note) > maxNoteBytes {
		return "", feature.Usagef("the note is over %d bytes; shorten it, or keep it with /memory add", maxNoteBytes)
	}
	redactor, err := c.Redactor()
	if err != nil {
		return "", err
	}
	s := summary{session: c.Session, saved: true, Time: time.Now(), Note: oneLine(redactor.Redact(note), maxNoteBytes)}
	if c.Session != "" {
		session, err := b.history.Find(c.Session)
		if err != nil {
			return "", err
		}
		state, err := b.stateOf(c.Session, redactor.Redact)
		if err != nil {
			return "", err
		}
		s.Task, s.Outcome, s.Status = state.Task, state.Outcome, session.Status
		s.addFiles(c.Project.Root, state.Files)
		if s.Exposed, err = b.history.ExposedTo(c.Session); err != nil {
			return "", err
		}
		if policy.Origin(session.Origin).Lesser() {
			// Even where only the admin spoke, the answers draw on a memory that others write to.
			s.Exposed = cmp.Or(s.Exposed, "a Telegram chat")
		}
	} else if note == "" {
		return "", feature.Usagef("there is no conversation to summarise; give a note: /context save the parser is half done")
	}
	return "Saved.\n  " + strings.Join(s.fields(headBytes), "\n  "), b.addSummary(store.Synced, c.Project.Root, s)
}

// restore chooses the summaries that go with the next message, in place of any chosen before.
func (b *Bank) restore(root, which string) (string, error) {
	all, err := b.summaries(root)
	if len(all) == 0 {
		return noSummaries, err
	}
	var chosen []summary
	switch which {
	case "none":
	case "", "all":
		chosen = all[:min(len(all), offeredSummaries)]
	default:
		for word := range strings.FieldsSeq(strings.ReplaceAll(which, ",", " ")) {
			number, err := strconv.Atoi(word)
			if err != nil || number < 1 || number > len(all) {
				return "", feature.Usagef("there is no summary %s; /context show numbers them from 1 to %d", word, len(all))
			}
			if s := all[number-1]; !slices.ContainsFunc(chosen, func(other summary) bool { return other.id == s.id }) {
				chosen = append(chosen, s)
			}
		}
	}
	ids, lines := []int64{}, []string{"The next message takes along " + counted(len(chosen)) + "."}
	for _, s := range chosen {
		ids, lines = append(ids, s.id), append(lines, "  "+s.title())
	}
	list, _ := json.Marshal(ids) // Numbers always encode.
	return strings.Join(lines, "\n"),
		b.host.DB.Exec(store.Synced, `UPDATE task_summaries SET restored = id IN (SELECT value FROM json_each(?)) WHERE project = ?`, string(list), root)
}
