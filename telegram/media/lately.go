package media

import (
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/oa/oa/telegram/botapi"
)

const (
	// sharedLife is how long a group's file can be pointed at, and freshLife how long a mere "this" can mean it.
	sharedLife = 30 * time.Minute
	freshLife  = 5 * time.Minute
	// mostBetween is how many messages may lie between "this" and what it means.
	mostBetween = 2
	// Strangers can add a bot to any number of groups, and post without end.
	mostShared, mostGroups = 30, 100
)

// lately remembers what was shared in groups, by its ids alone. It has no timer: what is too old goes at the next message.
type lately struct {
	mu     sync.Mutex
	places map[botapi.Place][]*share
}

type share struct {
	message botapi.Message
	at      time.Time
	// read is set once the conversation has its summary.
	read bool
}

// Notice remembers a group's message, whoever sent it, in case the admin asks about its file. It downloads nothing.
func (m *Media) Notice(message *botapi.Message) {
	if _, file := fileOf(message); file != nil && message.Chat.Type != "private" {
		m.lately.add(message, time.Now())
	}
}

func (l *lately) add(message *botapi.Message, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.places == nil {
		l.places = map[botapi.Place][]*share{}
	}
	l.expire(now)
	place := message.Place()
	shares := l.places[place]
	if slices.ContainsFunc(shares, func(s *share) bool { return s.message.ID == message.ID }) {
		return
	}
	if shares == nil && len(l.places) >= mostGroups {
		delete(l.places, l.quietest())
	}
	kept := &share{message: *message, at: now}
	kept.message.ReplyTo = nil
	l.places[place] = append(slices.Delete(shares, 0, max(len(shares)+1-mostShared, 0)), kept)
}

func (l *lately) expire(now time.Time) {
	for place, shares := range l.places {
		if l.places[place] = slices.DeleteFunc(shares, func(s *share) bool { return now.Sub(s.at) >= sharedLife }); len(l.places[place]) == 0 {
			delete(l.places, place)
		}
	}
}

func (l *lately) quietest() (found botapi.Place) {
	var oldest time.Time
	for place, shares := range l.places {
		if last := shares[len(shares)-1].at; oldest.IsZero() || last.Before(oldest) {
			found, oldest = place, last
		}
	}
	return found
}

// album returns a message with the others of its album, and counts them as read.
func (l *lately) album(place botapi.Place, message *botapi.Message) []*botapi.Message {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expire(time.Now())
	album := []*botapi.Message{message}
	for _, s := range l.places[place] {
		if s.message.ID == message.ID {
			s.read = true
		} else if message.Album != "" && s.message.Album == message.Album {
			s.read, album = true, append(album, &s.message)
		}
	}
	slices.SortFunc(album, func(a, b *botapi.Message) int { return int(a.ID - b.ID) })
	return album
}

// meant returns the file that a message's words point at, unless the conversation has it already.
func (l *lately) meant(asking *botapi.Message, text string) *botapi.Message {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expire(time.Now())
	text = strings.ToLower(text)
	words := wordsOf(text)
	var best *share
	least := 1
	for _, s := range l.places[asking.Place()] {
		// A message that waited for its turn does not mean what came after it.
		if fit := s.fit(asking, text, words); s.message.ID < asking.ID && fit >= least {
			best, least = s, fit
		}
	}
	if best == nil || best.read {
		return nil
	}
	return &best.message
}

// fit is 0 if the words do not point at the share, and the higher the more plainly they do.
func (s *share) fit(asking *botapi.Message, text string, words []string) int {
	among := func(list string) bool {
		return slices.ContainsFunc(strings.Fields(list), func(word string) bool {
			return slices.Contains(words, word) || slices.Contains(words, word+"s")
		})
	}
	sentAs, file := fileOf(&s.message)
	byKind := among(nounsFor(sentAs, file))
	bySharer := s.message.From != nil && (among(strings.Join(wordsOf(strings.ToLower(s.message.From.FirstName)), " ")) ||
		s.message.From.Username != "" && strings.Contains(text, "@"+strings.ToLower(s.message.From.Username)))
	fresh := asking.ID-s.message.ID <= mostBetween+1 && time.Duration(asking.Date-s.message.Date)*time.Second <= freshLife
	switch {
	case strings.Contains(file.Name, ".") && strings.Contains(text, strings.ToLower(file.Name)):
		return 5
	case byKind && bySharer:
		return 4
	case byKind:
		return 3
	case bySharer && among("say said saying send sent share shared post posted"):
		return 2
	// A bare mention of the bot has no words at all.
	case fresh && (len(words) == 0 || among("this that these those it above here summarise summarize translate transcribe describe")):
		return 1
	}
	return 0
}

// wordsOf leaves out mentions and commands.
func wordsOf(text string) (words []string) {
	for field := range strings.FieldsSeq(text) {
		if field[0] != '@' && field[0] != '/' {
			words = append(words, strings.FieldsFunc(field, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })...)
		}
	}
	return words
}

// nounsFor lists what people call a file. Its claimed type will do, since this only chooses what is read.
func nounsFor(sentAs form, file *botapi.File) string {
	const (
		pictures = "photo foto picture pic image screenshot scan meme"
		sounds   = "voice audio recording voicemail song podcast"
		films    = "video clip film movie gif animation recording"
		files    = "file document doc attachment pdf docx spreadsheet sheet table csv xlsx"
	)
	nouns := ""
	if sentAs == anyFile {
		nouns = files + " "
	}
	switch family, _, _ := strings.Cut(file.MIME, "/"); {
	case sentAs == photo, sentAs == anyFile && family == "image":
		return nouns + pictures
	case sentAs == voice, sentAs == audio, sentAs == anyFile && family == "audio":
		return nouns + sounds
	case sentAs != anyFile, family == "video":
		return nouns + films
	}
	return nouns
}
