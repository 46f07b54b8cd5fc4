package telegramtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Download is the Method of a request for a file's bytes.
const Download = "download"

// A Request is one entry of the server's log.
type Request struct {
	// Index counts the requests from 0, in order of arrival.
	Index  int
	Method string
	Params Params
	// Chat and Topic are where it was aimed.
	Chat, Topic int64
	// Answered is zero while the request is open.
	Arrived, Answered time.Time

	// Applied is set once the request has taken effect, whether or not its answer arrives.
	Applied bool
	// Post is the message as an applied request left it.
	Post Post
	// Updates are the ids that an applied getUpdates was to return.
	Updates []int64
	// Status and Description are the answer's. Status is 0 when the connection was Cut or the client had left.
	Status      int
	Description string
	Cut         bool
	// Early is set when the chat's retry_after had not passed, for which the request got another 429.
	Early bool
	// Violation says how the request broke the API's rules. No correct client sends such a one.
	Violation string
}

func (r Request) String() string {
	return fmt.Sprintf("request %d, %s to chat %d with %.200q", r.Index, r.Method, r.Chat, r.Params.String("text")+r.Params.String("caption"))
}

// Requests returns the log, or that of some methods alone.
func (s *Server) Requests(methods ...string) (requests []Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.requests {
		if len(methods) == 0 || slices.Contains(methods, r.Method) {
			requests = append(requests, r)
		}
	}
	return requests
}

// Violations describes each request that broke the API's rules.
func (s *Server) Violations() (violations []error) {
	for _, r := range s.Requests() {
		if r.Violation != "" {
			violations = append(violations, fmt.Errorf("%s: %s", r, r.Violation))
		}
	}
	return violations
}

// A refusal is an answer with ok false.
type refusal struct {
	code        int
	description string
	advice      *advice
}

func (r *refusal) Error() string { return r.description }

// refuse is for what a correct client can meet. Any other error of a method is a violation.
func refuse(code int, reason string) *refusal {
	if code != http.StatusUnauthorized && code != http.StatusNotFound {
		reason = http.StatusText(code) + ": " + reason
	}
	return &refusal{code: code, description: reason}
}

func (s *Server) serve(w http.ResponseWriter, in *http.Request) {
	r := &Request{Arrived: time.Now()}
	var err error
	if r.Params, err = readParams(in); errors.Is(err, errLeft) {
		return
	}
	var token string
	if path, isFile := strings.CutPrefix(in.URL.Path, "/file/bot"); isFile {
		token, path, _ = strings.Cut(path, "/")
		r.Method, r.Params["file_path"] = Download, Param{Raw: path, InForm: true}
	} else {
		token, r.Method, _ = strings.Cut(strings.TrimPrefix(in.URL.Path, "/bot"), "/")
		if err == nil && s.spec != nil {
			err = s.spec.Check(r.Method, r.Params)
		}
	}
	r.Chat, r.Topic = r.Params.Int("chat_id"), r.Params.Int("message_thread_id")
	s.arrive(r)

	ctx, fault := in.Context(), s.faultFor(*r)
	if fault.Before != nil {
		fault.Before(ctx)
	}
	var result any
	if err == nil && fault.Status == 0 && !fault.CutBefore {
		result, err = s.apply(ctx, token, r)
		if r.Applied = err == nil; r.Applied && fault.After != nil {
			s.record(r)
			fault.After(ctx)
		}
	} else if err == nil && fault.Status != 0 {
		err = s.refuseFor(fault, r.Chat)
	}
	answer := conclude(r, result, err)
	if r.Cut = fault.CutBefore || fault.CutAfter; r.Cut || ctx.Err() != nil {
		r.Status = 0
		s.record(r)
		panic(http.ErrAbortHandler)
	}
	s.record(r)
	respond(w, r.Status, answer)
}

func (s *Server) arrive(r *Request) {
	defer s.change()()
	r.Index = len(s.requests)
	s.requests = append(s.requests, *r)
}

func (s *Server) record(r *Request) {
	defer s.change()()
	s.requests[r.Index] = *r
}

// conclude notes a request's outcome in it.
func conclude(r *Request, result any, err error) envelope {
	r.Answered, r.Status = time.Now(), http.StatusOK
	if err == nil {
		return envelope{OK: true, Result: result}
	}
	refused, expected := errors.AsType[*refusal](err)
	if !expected {
		refused, r.Violation = refuse(http.StatusBadRequest, err.Error()), err.Error()
	}
	r.Status, r.Description = refused.code, refused.description
	return envelope{Code: refused.code, Description: refused.description, Advice: refused.advice}
}

func respond(w http.ResponseWriter, status int, answer envelope) {
	data, isFile := answer.Result.([]byte)
	kind := "application/octet-stream"
	switch {
	case status >= http.StatusBadGateway:
		// These come from the proxy in front of the API.
		kind, data = "text/html", fmt.Appendf(nil, "<html><body><h1>%d %s</h1></body></html>", status, http.StatusText(status))
	case !isFile:
		kind = "application/json"
		data, _ = json.Marshal(answer)
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Length", fmt.Sprint(len(data)))
	w.WriteHeader(status)
	_, _ = w.Write(data)
}

func (s *Server) apply(ctx context.Context, token string, r *Request) (any, error) {
	if r.Method == "getUpdates" {
		return s.getUpdates(ctx, token, r)
	}
	defer s.change()()
	if token != s.accepted {
		return nil, unauthorized()
	}
	switch r.Method {
	case "getMe":
		return struct {
			User
			ReadsAll bool `json:"can_read_all_group_messages"`
		}{s.Bot, !s.config.Privacy}, nil
	case "sendMessage", "sendPhoto", "sendDocument", "sendVoice", "sendAudio", "sendVideo":
		return s.sendMessage(r)
	case "editMessageText", "editMessageCaption", "editMessageReplyMarkup":
		return s.editMessage(r)
	case "deleteMessage":
		return true, s.deleteMessage(r)
	case "sendChatAction":
		return true, s.sendChatAction(r)
	case "answerCallbackQuery":
		return true, s.answerPress(r)
	case "setMyCommands", "deleteMyCommands", "getMyCommands":
		return s.menu(r)
	case "setWebhook", "deleteWebhook", "getWebhookInfo":
		return s.webhook(r), nil
	case "getFile":
		return s.getFile(r)
	case Download:
		return s.download(r)
	}
	return nil, fmt.Errorf("telegramtest has no method %q", r.Method)
}

func unauthorized() error { return refuse(http.StatusUnauthorized, "Unauthorized") }
