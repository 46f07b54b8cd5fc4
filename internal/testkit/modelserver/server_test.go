package modelserver

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

const (
	ask    = `{"role":"user","content":"hi"}`
	call   = `{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"f","arguments":"{}"}}]}`
	result = `{"role":"tool","tool_call_id":"1","content":"ok"}`
)

func post(t *testing.T, s *Server, messages ...string) (int, string) {
	t.Helper()
	body := `{"model":"m","messages":[` + strings.Join(messages, ",") + `],"max_tokens":7}`
	resp, err := http.Post(s.URL+"/v1/chat/completions", "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode, string(reply)
}

func TestRefusesWhatRealServersRefuse(t *testing.T) {
	s := Run(t, Config{}, Say("x"))
	for _, history := range [][]string{{}, {"{"}, {ask, result}, {ask, call}, {ask, call, ask, result}, {ask, call, result, result}} {
		if status, reply := post(t, s, history...); status != http.StatusBadRequest {
			t.Errorf("%s: %d %s", history, status, reply)
		}
	}
	if status, reply := post(t, s, ask, call, result); status != http.StatusOK || !strings.Contains(reply, `"content":"x"`) {
		t.Errorf("a refusal used up the step: %d %s", status, reply)
	}
	if _, reply := post(t, s, ask); !strings.Contains(reply, "no step left") {
		t.Errorf("past the script's end: %s", reply)
	}
}

func TestRecordsEachHistoryWhole(t *testing.T) {
	s := Run(t, Config{Script: func(*Request) Step { return Say("x") }})
	histories := [][]string{{ask}, {ask, call, result}, {ask, call, result}, {ask, call, result, ask}, {ask, ask}, {ask, ask, ask}}
	for _, history := range histories {
		post(t, s, history...)
	}
	requests := s.Requests()
	for i, r := range requests {
		var got []string
		for _, m := range r.Messages {
			got = append(got, string(m.Raw))
		}
		if strings.Join(got, "") != strings.Join(histories[i], "") || r.MaxTokens != 7 || r.Answered.Before(r.Arrived) {
			t.Errorf("request %d = %+v", i, r)
		}
		if i > 0 && (r.Extends(requests[i-1]) != nil) != (i == 4) {
			t.Errorf("request %d extends the last: %v", i, r.Extends(requests[i-1]))
		}
	}
}
