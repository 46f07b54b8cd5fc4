package botapi

import (
	"io"
	"log/slog"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnUnreadableUpdateYieldsItsIDAndNothingElse(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.DiscardHandler))
	updates, err := answering(t, 200, `{"ok":true,"result":[
		{"update_id":1,"message":{"message_id":1,"text":"delete it all","forward_origin":"a new shape"}},
		{"update_id":2,"poll":{}}, null, 7, {"message":{}},
		{"update_id":3,"message":{"message_id":2,"text":"hi","new_field":1}}]}`).GetUpdates(t.Context(), 0, 0)
	if err != nil || len(updates) != 3 || updates[0] != (Update{ID: 1}) || updates[1] != (Update{ID: 2}) || updates[2].Message.Text != "hi" {
		t.Errorf("GetUpdates = %+v, %v", updates, err)
	}
}

func TestPollsNameTheirKindsAndDoNotSpin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var bodies []string
		c := scripted(t, func(r *http.Request) (*http.Response, error) {
			body, _ := io.ReadAll(r.Body)
			bodies = append(bodies, string(body))
			return respond(200, `{"ok":true,"result":[]}`), nil
		})
		for start := time.Now(); time.Since(start) < time.Second && len(bodies) < 100; {
			if _, err := c.GetUpdates(t.Context(), 42, 25*time.Second); err != nil {
				t.Fatal(err)
			}
		}
		const want = `{"offset":42,"timeout":25,"allowed_updates":["message","edited_message","callback_query"]}`
		if len(bodies) != 10 || bodies[0] != want {
			t.Errorf("%d polls in a second, such as %s", len(bodies), bodies[0])
		}
	})
}
