package specimen

import "encoding/json"

// Arguments returns the step as a call of browser_action.
func (s Step) Arguments() string {
	call := struct {
		Action Action `json:"action"`
		URL    string `json:"url,omitempty"`
		Target string `json:"target,omitempty"`
		Text   string `json:"text"`
	}{s.Action, s.URL, s.Target, s.Text}
	text, _ := json.Marshal(call) // Strings always encode.
	return string(text)
}
