package remote

import (
	"fmt"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/live"
	"github.com/oa/oa/telegram/markup"
)

// Pressed is what a press leaves for the caller to do. It is the zero value when that is nothing.
type Pressed struct {
	// Place is where the buttons were sent.
	Place botapi.Place
	// Command is a Picker's choice, or a Notice's action.
	Command string
	// Ref is that of a Question, and Yes its answer.
	Ref string
	Yes bool
}

// The toasts of a press that does nothing.
const (
	notYours  = "Only the bot's admin can press this."
	noLonger  = "This button no longer works."
	usedUp    = "This has been settled already."
	notStored = "oa could not record this press. `oa doctor` on its computer says why."
)

// Press handles anyone's press of a button: it answers the press, turns a page or settles an approval, and records a choice.
// It does not wait for the network.
//
// The caller keeps the query until the effect of Pressed is recorded. After a crash the same query gives the same Pressed,
// and no other query gives any. After an error nothing is used up.
func (r *Remote) Press(q botapi.CallbackQuery) (Pressed, error) {
	pressed, toast, err := r.press(q)
	if err != nil {
		r.toast(q.ID, notStored)
		return Pressed{}, fmt.Errorf("record the press of a button: %w", err)
	}
	r.toast(q.ID, toast)
	return pressed, nil
}

func (r *Remote) press(q botapi.CallbackQuery) (_ Pressed, toast string, err error) {
	if admin := r.cfg.Admin(); admin == 0 || q.From.ID != admin {
		return Pressed{}, notYours, nil
	}
	r.keyboards.Lock()
	defer r.keyboards.Unlock()
	id, action, number := parseData(q.Data)
	found, err := r.load(`id = ?`, id)
	// The topic is not compared: Telegram leaves it out for a message that it can no longer show to the bot.
	if len(found) == 0 || q.Message == nil || q.Message.Chat.ID != found[0].To.Chat {
		return Pressed{}, noLonger, err
	}
	switch k := found[0]; {
	case k.Press != "" && k.Press == q.ID:
		return k.pressed(), "", nil
	case k.Press != "":
		return Pressed{}, usedUp, nil
	case k.State != open:
		return Pressed{}, noLonger, nil
	case k.Kind == noticeKind && time.Now().After(k.Expires):
		return Pressed{}, noLonger, r.shut(k, closed, "⌛ These buttons are too old. /agenda shows what is open.")
	case k.Kind != cardKind && time.Now().After(k.Expires):
		return Pressed{}, noLonger, r.shut(k, closed, "⌛ Too old to answer. Send it again.")
	case action == turns && k.Kind == pickerKind && number < k.pages():
		k.Page = number
		return Pressed{}, "", r.save(nil, k, "")
	case action == turns || number >= len(k.Options):
		return Pressed{}, noLonger, nil
	case k.Kind == cardKind:
		k.Press, k.Chosen = q.ID, number
		toast, err = r.answer(k)
		return Pressed{}, toast, err
	default:
		k.Press, k.Chosen = q.ID, number
		label := k.Options[number].Label
		return k.pressed(), live.Line(label, buttonLength), r.shut(k, closed, "→ **"+markup.Escape(label)+"**")
	}
}

func (k keyboard) pressed() Pressed {
	switch value := k.Options[k.Chosen].Value; k.Kind {
	case pickerKind, noticeKind:
		return Pressed{Place: k.To, Command: value}
	case questionKind:
		return Pressed{Place: k.To, Ref: k.Ref, Yes: value == yes}
	default:
		return Pressed{}
	}
}
