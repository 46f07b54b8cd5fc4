package outbox

// A record is what a chat shows of one key, or of one letter without a key. Every request is worked out
// afresh from the record and the wanted pieces, so that a restart, a retry and a newer text are all the same case.
type record struct {
	Messages []shown `json:"messages,omitempty"`
	// Stale messages are to be deleted, once what replaces them is there.
	Stale []int64 `json:"stale,omitempty"`
	// Stuck is set when the first of them cannot be deleted, as after 48 hours. It is emptied instead.
	Stuck bool `json:"stuck,omitempty"`
	// Newest is the id of the last message that was sent for the record.
	Newest int64 `json:"newest,omitempty"`
	// Letter is the posted letter that was begun last.
	Letter int64  `json:"letter,omitempty"`
	Layout layout `json:"layout,omitzero"`
}

// A shown message has no ID if it is out of reach: refused for good, or left behind by a migration.
type shown struct {
	ID int64 `json:"id,omitempty"`
	// Sum is that of the piece which it shows, and empty while an edit may or may not have been made.
	Sum  string `json:"sum,omitempty"`
	File bool   `json:"file,omitempty"`
}

func (r *record) begin(letter int64, anew bool) {
	r.Letter, r.Layout = letter, layout{Limit: r.Layout.Limit}
	if anew {
		r.retire(0)
	}
}

// retire gives up the messages from an index on. Those after it go too, because a new message can only come last.
func (r *record) retire(from int) {
	if from >= len(r.Messages) {
		return
	}
	for _, m := range r.Messages[from:] {
		if m.ID != 0 {
			r.Stale = append(r.Stale, m.ID)
		}
	}
	r.Messages = r.Messages[:from]
}

func (r *record) forgetIDs() {
	r.Stale, r.Stuck, r.Newest = nil, false, 0
	for i := range r.Messages {
		r.Messages[i].ID = 0
	}
}

// A verb is the kind of a request.
type verb int

const (
	nothing verb = iota
	send
	edit
	empty
	remove
)

// plan returns the next request towards showing the pieces, and for which of them. It looks from the piece at start
// on and then round, so that a draft whose beginning keeps changing still gets its end shown.
func (r *record) plan(pieces []piece, start int) (verb, int) {
	r.retire(len(pieces))
	for i, m := range r.Messages {
		if m.Sum != pieces[i].sum && (m.ID == 0 || m.File || pieces[i].file) {
			r.retire(i)
			break
		}
	}
	for n := range len(pieces) + 1 {
		switch i := (start + n) % (len(pieces) + 1); {
		case i < len(r.Messages) && r.Messages[i].Sum != pieces[i].sum:
			return edit, i
		case i == len(r.Messages) && i < len(pieces):
			return send, i
		case i == len(r.Messages) && len(r.Stale) > 0 && r.Stuck:
			return empty, i
		case i == len(r.Messages) && len(r.Stale) > 0:
			return remove, i
		}
	}
	return nothing, 0
}
