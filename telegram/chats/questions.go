package chats

import (
	"database/sql"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/markup"
	"github.com/oa/oa/telegram/remote"
)

// staleAfter is the age from which an order of the admin's may no longer be wanted.
const staleAfter = 10 * time.Minute

// askIfStale parks an old order of the admin's behind a question, and reports whether it did.
// One that a turn has worked on is old only if it has waited long since it was put back.
func (e *engine) askIfStale(j *job) bool {
	age := time.Since(j.sent())
	if j.Round > 0 {
		age = time.Since(j.Active)
	}
	if j.Rank != desk.Admin || age <= staleAfter || time.Since(j.Confirmed) <= staleAfter {
		return false
	}
	text := fmt.Sprintf("You sent this %s ago, and I have not acted on it. Shall I now?", roughly(age))
	if j.Round > 0 {
		text = fmt.Sprintf("This was to go on %s ago, and has not. Shall it now?", roughly(age))
	} else if len(j.Pieces) == 0 {
		text = fmt.Sprintf("You chose %s %s ago, and I have not acted on it. Shall I now?", markup.Code(j.Command.String()), roughly(age))
	}
	j.chat.remove(j)
	j.Accepted = false
	j.Asked++
	e.ask(j, nil, remote.Question{Text: text, Yes: "Run it", No: "Drop it"})
	return true
}

func roughly(age time.Duration) string {
	switch {
	case age < 2*time.Hour:
		return fmt.Sprintf("%d minutes", int(age.Minutes()))
	case age < 48*time.Hour:
		return fmt.Sprintf("%d hours", int(age.Hours()))
	}
	return fmt.Sprintf("%d days", int(age.Hours()/24))
}

// ask parks a job until its question is answered, in one commit with the change of others.
func (e *engine) ask(j *job, others []*job, q remote.Question) {
	j.stage, j.Flying = parked, false
	q.To, q.ReplyTo, q.Key, q.Ref = j.chat.place, j.messageID(), j.letterKey("question"), strconv.FormatInt(j.seq, 10)
	e.send(j.chat, append(others, j), func(also func(*sql.Tx) error) error { return e.Remote.Confirm(also, q) })
}

// offerToContinue tells what an interrupted turn had changed. The chat's later messages do not wait for the answer.
func (e *engine) offerToContinue(t *turn, fate desk.Fate, taken, rest []*job) {
	open := unanswered(fate, taken)
	ch, first := t.chat, open[0]
	letters := t.answersSoFar(fate, taken)
	text := "⚠️ **oa was interrupted** while it worked on this"
	if later := len(open) - 1; later > 0 {
		text += " and the " + count(later, "message") + " after it"
	}
	if len(fate.Changed) > 0 {
		text += ". It may have changed something already (it used " + markup.Escape(listCalls(fate.Changed)) + "), so I did not start it over."
	} else {
		text += ". It had changed nothing, but that was " + roughly(time.Since(taken[0].Active)) + " ago, so it did not go on by itself."
	}
	if len(open) > 1 {
		text += " None of them has been answered."
	}
	if t.rank == desk.Public {
		offer := first.markdown(text + " Write again, and I go on from there.")
		offer.ReplyTo = first.messageID()
		letters = append(letters, offer)
		told := map[int64]bool{first.Sender: true}
		for _, j := range open {
			if !told[j.Sender] {
				told[j.Sender] = true
				letters = append(letters, j.pointing("⚠️ This got no answer, as oa was interrupted. Send it again."))
			}
		}
		t.release(taken, rest)
		e.post(ch, slices.Concat(taken, rest), letters...)
		return
	}
	// The question is a commit of its own. After a crash before it, the answers that this one sends must stay.
	for _, j := range t.jobs {
		if j.Shown == t.shown {
			j.Shown = ""
			j.Asked++
		}
	}
	e.post(ch, t.jobs, letters...)
	t.release(taken, rest)
	// Should the task go on in another conversation, it must not do so without what steered it.
	for _, j := range open[1:] {
		if len(first.Pieces) > 0 {
			first.Pieces = append(first.Pieces, j.Pieces...)
		}
	}
	if len(rest) == 0 {
		ch.Offer = first.letterKey("question")
	}
	e.ask(first, slices.Concat(taken, rest), offerOf(text))
}

func offerOf(text string) remote.Question {
	return remote.Question{Text: text, Yes: "Continue", No: "Leave it"}
}

func count(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// pressed acts on a press of the admin's at once, whatever its chat is doing. A picker's choice becomes a command.
func (e *engine) pressed(j *job) {
	var press remote.Pressed
	err := e.insist(func() error {
		return survive(func() (err error) {
			press, err = e.Remote.Press(*j.Press)
			return err
		})
	})
	if err != nil {
		log.Printf("telegram: a button press is dropped: %v", err)
	}
	j.stage = done
	switch command := parseSlash(strings.TrimSpace(press.Command)); {
	case press.Ref != "":
		e.answered(j, press)
	case command != nil:
		e.chosen(j, press, command)
	default:
		e.save(nil, j)
	}
}

func (e *engine) chosen(j *job, press remote.Pressed, command *slash) {
	var name string
	e.must(func() error {
		return e.DB.Write(store.Committed, func(tx *sql.Tx) (err error) {
			name, err = e.owner.enter(tx, press.Place, desk.Admin)
			return err
		})
	})
	if ch := e.chatNamed(name); ch != nil {
		j.stage, j.Rank, j.Press, j.Command = waiting, desk.Admin, nil, command
		ch.add(j)
		e.save(ch, j)
	}
}

// answered revives or ends the job that a question was about.
func (e *engine) answered(answer *job, press remote.Pressed) {
	var found []storedJob
	e.must(func() (err error) {
		found, err = e.owner.jobs(`seq = CAST(? AS INTEGER) AND stage = ?`, press.Ref, parked)
		return err
	})
	if len(found) == 0 || e.chatNamed(found[0].chatName) == nil {
		e.save(nil, answer)
		return
	}
	j, ch := found[0].job, e.chats[found[0].chatName]
	lastTurn := ch.Offer == j.letterKey("question")
	if age := time.Since(answer.Received); press.Yes && j.Accepted && age > staleAfter {
		j.chat = ch
		if j.Asked++; lastTurn {
			ch.Offer = j.letterKey("question")
		}
		e.ask(j, []*job{answer}, offerOf(fmt.Sprintf("You chose to continue this %s ago, and I have not acted on it. Shall I now?", roughly(age))))
		return
	}
	ch.add(j)
	if lastTurn {
		ch.Offer = ""
	}
	switch j.Crashes, j.Confirmed = 0, answer.Received; {
	case !press.Yes:
		j.finish()
	case !j.Accepted:
		j.stage, j.Accepted = waiting, true
	case lastTurn:
		j.stage, j.Approved, j.doubtful = working, true, true
	case len(j.Pieces) == 0:
		// A command that was chosen with a button has no words to say anew.
		j.finish()
		e.post(ch, []*job{answer, j}, j.cannotGoOn())
		return
	default:
		e.goOnAnew(j)
	}
	e.save(ch, answer, j)
}

// goOnAnew continues an interrupted task with a message, since its conversation has had other turns.
func (e *engine) goOnAnew(j *job) {
	preface := "Go on with this earlier task, which was interrupted. Look at what is done first, and repeat nothing."
	if fate, err := e.fate(j); err == nil && len(fate.Changed) > 0 {
		preface += " These calls had begun: " + listCalls(fate.Changed) + "."
	}
	j.Command = nil
	j.sayAnew(preface)
}
