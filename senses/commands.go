package senses

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/senses/jargon"
	"github.com/oa/oa/senses/talk"
	"github.com/oa/oa/senses/wire"
)

func (s *Service) listenCommand(ctx context.Context, c *feature.Caller, args string) (string, error) {
	verbs := []string{"confirm", "auto", "stop", "toggle", "devices", "on", "off"}
	var verb, size string
	for word := range strings.FieldsSeq(args) {
		switch lower := strings.ToLower(word); {
		case slices.Contains(verbs, lower) && verb == "":
			verb = lower
		case checkWhisperName(lower) == nil && size == "":
			if size = lower; strings.Contains(word, "/") {
				size = word
			}
		default:
			return "", feature.Usagef("/listen takes one of confirm, auto, stop, toggle and devices, and a model's size from tiny to large, not %q%s",
				word, suggest.Hint(lower, slices.Concat(verbs, []string{"tiny", "base", "small", "medium", "large"})))
		}
	}
	var lines []string
	if size != "" {
		caveat, err := s.choose(ctx, c, whisperModel, size, Listening)
		if err != nil {
			return "", err
		}
		lines = append(lines, cmp.Or(caveat, "Whisper "+size+" now recognises speech."))
	}
	mode := s.Talk.State().Mode
	var text string
	var err error
	switch {
	case verb == "devices":
		text, err = s.devices(ctx, c)
	case verb == "stop", verb == "off", verb == "toggle" && mode != talk.Off:
		text = s.stopListening(ctx, mode)
	case verb == "toggle":
		text, err = s.startListening(ctx, c, talk.Off)
	case verb == "confirm", verb == "auto":
		text, err = s.startListening(ctx, c, talk.Mode(verb))
	default:
		text, err = s.startListening(ctx, c, cmp.Or(mode, talk.Confirm))
	}
	return strings.Join(append(lines, text), "\n"), err
}

func (s *Service) startListening(ctx context.Context, c *feature.Caller, mode talk.Mode) (string, error) {
	speaks := false
	state, notices, err := s.Talk.Listen(ctx, c, mode, func(seated *feature.Caller) error {
		job := Listening
		if speaks = Speak.Get(seated.Settings); speaks {
			job = Talking
		}
		_, err := locate(seated, job)
		return err
	})
	if err != nil {
		return "", err
	}
	what := `What you say goes to the input line; say "send" or press Enter.`
	switch {
	case state.Mode == talk.Auto:
		what = "What you say is sent when you finish."
	case state.Seat.Terminal == "" && mode == talk.Off:
		what = `What you say is sent when you toggle it again, or say "send".`
	case state.Seat.Terminal == "":
		what = `What you say is sent when you say "send".`
	}
	lines := []string{"The microphone is on. " + what}
	if state.WakePhrase != "" {
		lines[0] += fmt.Sprintf(" Begin with %q.", state.WakePhrase)
	}
	if c.Terminal == "" && !c.Spoken {
		// A terminal shows these by itself.
		lines = slices.Concat(lines, notices, []string{"Speech goes to " + whereTo(state.Seat) + ". `oa /listen stop` switches it off."})
	}
	if !speaks && state.Seat.Terminal == "" {
		lines = append(lines, "Answers are not spoken until `oa /voice`; `oa --continue` shows them.")
	}
	return strings.Join(lines, "\n"), nil
}

func (s *Service) stopListening(ctx context.Context, mode talk.Mode) string {
	switch unsent := s.Talk.Finish(ctx); {
	case mode == talk.Off:
		return "The microphone is off already."
	case unsent != "":
		return "The microphone is off. This was not sent: " + unsent
	}
	return "The microphone is off."
}

func (s *Service) devices(ctx context.Context, c *feature.Caller) (string, error) {
	link, err := s.client.Link(c, Listening)
	if err != nil {
		return "", err
	}
	devices, err := Call(ctx, link, wire.Devices, wire.None{}, nil)
	return DeviceTable(devices) + "`/config voice.microphone NAME` and `/config voice.output NAME` choose; a part of the name is enough.", err
}

// choose saves a model's name once it is installed and loads, so that a mistyped one changes nothing. It returns why the choice does not count, if so.
func (s *Service) choose(ctx context.Context, c *feature.Caller, key config.Key[string], name string, job Job) (caveat string, err error) {
	file, _ := cutSpeaker(name)
	if repo, _ := whisperSize(name); c.Spoken && repo == "" && !isCatalogVoice(file) && !Approve.Get(c.Settings) {
		return "", feature.Usagef("a voice cannot choose a model from a file or an address; type the command")
	}
	if (isPath(name) || isVoiceFile(file)) && !strings.HasPrefix(name, "~") && !filepath.IsAbs(name) {
		// The setting holds in every folder.
		name = filepath.Join(c.Dir, name)
	}
	trial, err := c.With(key.Name(), name)
	if err != nil {
		return "", err
	}
	link, err := s.client.Link(trial, job)
	if need, ok := errors.AsType[*feature.NeedsSetup](err); ok {
		need.Job += " " + key.Name() + "=" + name
	}
	if err != nil {
		return "", err
	}
	if job == Speaking {
		_, err = Say(ctx, link, trial.Settings, strings.NewReader("A"), Listener{Sound: func(wire.Sound) error { return nil }})
	} else {
		_, err = Call(ctx, link, wire.Load, link.Parts, nil)
	}
	if err != nil {
		return "", err
	}
	return s.save(c, key.Name(), name)
}

// save makes a command's choice outrank the flag that its caller started with.
func (s *Service) save(c *feature.Caller, key, value string) (caveat string, err error) {
	if err := c.Schema.Set(c.Target(false), key, value); err != nil {
		return "", err
	}
	s.Talk.Refresh(key)
	fresh, err := c.Without(key)
	if err != nil {
		return "", err
	}
	*c = *fresh
	return c.Report(key, false, ""), nil
}

func (s *Service) voiceCommand(ctx context.Context, c *feature.Caller, args string) (string, error) {
	verb, rest, _ := strings.Cut(args, " ")
	on, done := true, "Answers are spoken. `/voice off` ends that."
	switch verb = strings.ToLower(verb); {
	case verb == "list":
		return listVoices(ctx, c, strings.TrimSpace(rest))
	case args == "", rest == "" && (verb == "on" || verb == "off"):
		if on = verb == "on" || verb == "" && !Speak.Get(c.Settings) && !s.Talk.Speaks(); !on {
			done = "Answers are no longer spoken."
		} else if _, err := locate(c, Speaking); err != nil {
			return "", err
		}
	default:
		name, err := meantVoice(ctx, c, strings.Trim(args, `"'`))
		if err != nil {
			return "", err
		}
		caveat, err := s.choose(ctx, c, VoiceName, name, Speaking)
		if err != nil {
			return "", err
		}
		done = cmp.Or(caveat, "Answers are spoken by "+name+".")
	}
	caveat, err := s.save(c, Speak.Name(), strconv.FormatBool(on))
	if err == nil && on && !c.Spoken {
		// This shows at once whether the speaker is the right one.
		s.Talk.Say(c, "Voice on.")
	}
	return cmp.Or(caveat, done), err
}

func (s *Service) vocabularyCommand(_ context.Context, c *feature.Caller, args string) (string, error) {
	file := jargon.VocabularyFile(c.Home)
	verb, word, _ := strings.Cut(args, " ")
	word = strings.TrimSpace(word)
	defer s.Talk.Expect()
	switch {
	case verb == "add" && word != "":
		err := jargon.Learn(file, "", word)
		entries, _ := jargon.Entries(file)
		if err == nil && !slices.ContainsFunc(entries, func(e jargon.Entry) bool { return strings.EqualFold(e.Meant, word) }) {
			err = feature.Usagef("%q cannot be in the vocabulary, which takes a name or a few words", word)
		}
		return "oa now expects " + word + ".", err
	case verb == "forget" && word != "":
		found, err := jargon.Forget(file, word)
		if err == nil && !found {
			err = feature.Usagef("%q is not in your vocabulary; `oa /vocabulary` lists it", word)
		}
		return "Forgotten.", err
	case args != "":
		return "", feature.Usagef("/vocabulary takes add WORD or forget WORD; alone, it lists the words")
	}
	entries, err := jargon.Entries(file)
	if len(entries) == 0 {
		return `Your vocabulary is empty. Saying "replace X with Y" or "spell …" adds to it.`, err
	}
	var lines []string
	for _, e := range entries {
		if lines = append(lines, e.Meant); len(e.Heard) > 0 {
			lines[len(lines)-1] += ", also for " + strings.Join(e.Heard, ", ")
		}
	}
	return strings.Join(lines, "\n"), err
}
