package memory

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/internal/feature"
)

const memoryUsage = "[show TOPIC | add [TOPIC:] TEXT | forget TOPIC | undo SOURCE] [--owner | --project]"

func (b *Bank) memoryCommand() feature.Command {
	return feature.Command{Name: "memory", Usage: memoryUsage, Doc: "List, show, add or forget remembered facts, or take back a dream's changes.", Run: b.runMemory, Arguments: b.topics}
}

func (b *Bank) topics(_ context.Context, c *feature.Caller) (found []feature.Argument, _ error) {
	l, err := b.load(ownFolders(c)...)
	if err != nil {
		return nil, err
	}
	for _, f := range l.strongest(time.Now()) {
		found = append(found, feature.Argument{After: "show", Value: f.topic()}, feature.Argument{After: "forget", Value: f.topic()})
	}
	return found, nil
}

// cutWord parts a text after its first word.
func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	end := strings.IndexFunc(text+" ", unicode.IsSpace)
	return text[:end], strings.TrimSpace(text[end:])
}

// cutFlag takes a flag from either end of a text. In between, the same word is part of the text.
func cutFlag(text, flag string) (string, bool) {
	if first, rest := cutWord(text); first == flag {
		return rest, true
	}
	rest, found := strings.CutSuffix(text, " "+flag)
	return strings.TrimSpace(rest), found
}

func (b *Bank) runMemory(_ context.Context, c *feature.Caller, args string) (string, error) {
	folders := ownFolders(c)
	verb, text := cutWord(args)
	if strings.HasPrefix(verb, "--") {
		flag := verb
		verb, text = cutWord(text)
		text = flag + " " + text
	}
	for _, scope := range []Scope{Project, Owner} {
		if rest, given := cutFlag(text, "--"+string(scope)); given && len(folders) > 1 {
			text, folders = rest, within(folders, scope)
		}
	}
	redactor, err := c.Redactor()
	if err != nil {
		return "", err
	}
	var answer string
	switch {
	case (verb == "" || verb == "list") && text == "":
		answer, err = b.list(folders, redactor.Redact)
	case verb == "show" && text != "":
		answer, err = b.show(folders, strings.Trim(text, `"`))
	case verb == "add" && text != "":
		topic, content := splitTopic(redactor.Redact(text))
		var written Fact
		written, err = b.remember(folders, topic, content)
		written.Replaced = redactor.Redact(written.Replaced)
		answer = written.remembered()
	case verb == "forget" && text != "":
		var forgotten Fact
		forgotten, err = b.forget(folders, strings.Trim(text, `"`))
		answer = forgotten.forgotten()
	case verb == "undo" && text != "":
		answer, err = b.undoCommand(c.Project.Root, strings.Trim(text, `"`))
	default:
		err = feature.Usagef("usage: /memory %s", memoryUsage)
	}
	if err != nil {
		return "", err
	}
	return redactor.Redact(answer), nil
}

// splitTopic reads "topic: text". A text with no such start gets a topic from its words.
func splitTopic(text string) (topic, content string) {
	const mostWords = 4
	if topic, content, found := strings.Cut(text, ": "); found && len(strings.Fields(topic)) <= mostWords && !strings.Contains(topic, "\n") {
		return topic, content
	}
	return task.Topic(text), text
}

func (b *Bank) list(folders []*folder, redact func(string) string) (string, error) {
	l, err := b.load(folders...)
	if err != nil {
		return "", err
	}
	now := time.Now()
	facts := l.strongest(now)
	var lines []string
	for _, in := range folders {
		heading := []string{fmt.Sprintf("The %s's, in %s:", in.scope, in.dir)}
		for _, f := range facts {
			if f.folder != in {
				continue
			}
			mark := ""
			if f.stale(now) {
				mark = " (stale)"
			}
			if f.source != "" {
				mark += " (by " + f.source + ")"
			}
			lines, heading = append(append(lines, heading...), "  "+f.topic()+mark+": "+oneLine(redact(f.body), 80)), nil
		}
	}
	if len(lines) == 0 {
		lines = append(lines, `Nothing is remembered yet. Say "remember that …", or use /memory add TEXT.`)
	}
	return strings.Join(append(lines, l.notices()...), "\n"), nil
}

func (b *Bank) show(folders []*folder, topic string) (string, error) {
	l, err := b.load(folders...)
	if err != nil {
		return "", err
	}
	var texts []string
	for _, f := range l.named(topic) {
		texts = append(texts, fmt.Sprintf("%s (changed %s, uses: %d)\n%s", f.path(), f.modified.Format(time.DateOnly)+f.credit(), f.uses, f.body))
	}
	if len(texts) == 0 {
		return "", l.missing(topic)
	}
	return strings.Join(texts, "\n\n"), nil
}

func (b *Bank) recallCommand() feature.Command {
	return feature.Command{Name: "recall", Usage: "QUERY [--all] [--limit N]", Doc: "Search memories, past conversations and archived output.", Run: b.runRecall}
}

func (b *Bank) runRecall(ctx context.Context, c *feature.Caller, args string) (string, error) {
	q, err := parseQuery(args)
	if err != nil {
		return "", err
	}
	results, err := b.Recall(ctx, c, q)
	text := recall.Format(results.Hits, q.All) + "\n\n" + strings.Join(append(results.Notices, results.Advice(q)), "\n")
	return strings.TrimSpace(text), err
}

// parseQuery keeps quotes, and takes an unknown option as a word to look for.
func parseQuery(args string) (q recall.Query, err error) {
	var kept []string
	for word, rest := cutWord(args); word != ""; word, rest = cutWord(rest) {
		switch option, value, hasValue := strings.Cut(word, "="); option {
		case "--all":
			q.All = true
		case "--limit":
			if !hasValue {
				value, rest = cutWord(rest)
			}
			if q.Limit, err = strconv.Atoi(value); err != nil || q.Limit < 1 {
				return q, feature.Usagef("--limit takes a number from 1 to %d", recall.MaxLimit)
			}
		default:
			kept = append(kept, word)
		}
	}
	if q.Text = strings.Join(kept, " "); q.Text == "" {
		return q, feature.Usagef("say what to look for: /recall staging port")
	}
	return q, nil
}
