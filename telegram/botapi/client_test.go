package botapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const (
	testSecret = "AAHsecret_secret-secret0123456789abc"
	testToken  = "123456:" + testSecret
)

type roundTrip func(*http.Request) (*http.Response, error)

func (f roundTrip) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// scripted returns a client whose requests never leave the process.
func scripted(t *testing.T, answer roundTrip) *Client {
	t.Helper()
	c, err := New("http://telegram.invalid/", testToken, &http.Client{Transport: answer})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func respond(status int, body string) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), ContentLength: -1}
}

func answering(t *testing.T, status int, body string) *Client {
	t.Helper()
	return scripted(t, func(*http.Request) (*http.Response, error) { return respond(status, body), nil })
}

func served(t *testing.T, server *httptest.Server) *Client {
	t.Helper()
	t.Cleanup(server.Close)
	c, err := New(server.URL, testToken, server.Client())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func failure(t *testing.T, c *Client) *Error {
	t.Helper()
	_, err := c.SendMessage(t.Context(), Outgoing{To: Place{Chat: 1}, Text: "x"})
	e, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("error = %v, want an *Error", err)
	}
	return e
}

func TestRefusalsAreSorted(t *testing.T) {
	for _, c := range []struct {
		code        int
		description string
		kind        error
	}{
		{401, "Unauthorized", ErrUnauthorized},
		{404, "Not Found", ErrUnauthorized},
		{404, "Not Found: method not found", ErrUnsupported},
		{409, "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running", ErrOtherPoller},
		{409, "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first", ErrWebhook},
		{429, "Too Many Requests: retry after 7", ErrRateLimited},
		{400, "Bad Request: message is not modified: specified new message content and reply markup are exactly the same", ErrNotModified},
		{400, "Bad Request: CAN'T PARSE ENTITIES: Unsupported start tag", ErrBadMarkup},
		{400, "Bad Request: message is too long", ErrTooLong},
		{400, "Bad Request: text is too long", ErrTooLong},
		{400, "Bad Request: MESSAGE_TOO_LONG", ErrTooLong},
		{400, "Bad Request: reply markup is too long", nil},
		{400, "Bad Request: message thread not found", ErrTopicGone},
		{400, "Bad Request: TOPIC_CLOSED", ErrTopicGone},
		{400, "Bad Request: message to be replied not found", ErrReplyGone},
		{400, "Bad Request: message to edit not found", ErrMessageGone},
		{400, "Bad Request: file is too big", ErrFileTooBig},
		{400, "Bad Request: query is too old and response timeout expired or query ID is invalid", ErrQueryTooOld},
		{400, "Bad Request: chat not found", ErrChatGone},
		{400, "Bad Request: not enough rights to send text messages to the chat", ErrForbidden},
		{400, "Bad Request: not enough rights to send photos to the chat", nil},
		{403, "Forbidden: bot was blocked by the user", ErrBlocked},
		{403, "Forbidden: bot was kicked from the supergroup chat", ErrKicked},
		{403, "Forbidden: user is deactivated", ErrChatGone},
		{403, "Forbidden: bot can't initiate conversation with a user", ErrForbidden},
		{500, "Internal Server Error: restart", ErrUnavailable},
	} {
		e := failure(t, answering(t, c.code, fmt.Sprintf(`{"ok":false,"error_code":%d,"description":%q}`, c.code, c.description)))
		if !errors.Is(e.Kind, c.kind) || e.Code != c.code || e.Description != c.description {
			t.Errorf("%d %s: got %v of kind %v, want %v", c.code, c.description, e, e.Kind, c.kind)
		}
	}
}

func TestAnAnswerThatIsNotTelegramsBlamesNeitherTokenNorChat(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		kind   error
	}{
		{502, "<html>Bad Gateway</html>", ErrUnavailable},
		{200, "<html>Log in to the hotel's network</html>", ErrUnavailable},
		{200, `{"ok":true,"result":{"message_id"`, ErrUnavailable},
		{200, "", ErrUnavailable},
		{401, "<html>Who are you?</html>", ErrUnavailable},
		{403, `{"error":"blocked by policy"}`, ErrUnavailable},
		{404, "404 page not found", ErrUnavailable},
		{413, "<html>Too large</html>", ErrFileTooBig},
		{429, "slow down", ErrRateLimited},
		{500, `{"message":"API method 'sendMessage' is not supported."}`, ErrUnsupported},
	} {
		if e := failure(t, answering(t, c.status, c.body)); !errors.Is(e, c.kind) || Unreachable(e) {
			t.Errorf("%d %s: got %v of kind %v, want %v", c.status, c.body, e, e.Kind, c.kind)
		}
	}
}

func TestParametersOfARefusal(t *testing.T) {
	for fields, want := range map[string]time.Duration{
		`"parameters":{"retry_after":7}`:                   7 * time.Second,
		`"description":"Too Many Requests: retry after 9"`: 9 * time.Second,
		`"parameters":{"retry_after":-1}`:                  unstatedWait,
		`"parameters":{"retry_after":1e30}`:                longestWait,
	} {
		if got := RetryAfter(failure(t, answering(t, 429, `{"ok":false,"error_code":429,`+fields+`}`))); got != want {
			t.Errorf("%s: wait %s, want %s", fields, got, want)
		}
	}
	e := failure(t, answering(t, 400, `{"ok":false,"error_code":400,"parameters":{"migrate_to_chat_id":-1001234567890123}}`))
	if !errors.Is(e, ErrMigrated) || e.MigrateTo != -1001234567890123 {
		t.Errorf("got %#v", e)
	}
}

func TestNoErrorHoldsTheToken(t *testing.T) {
	for name, answer := range map[string]roundTrip{
		"transport": func(r *http.Request) (*http.Response, error) { return nil, fmt.Errorf("cannot reach %s", r.URL) },
		"escaped":   func(r *http.Request) (*http.Response, error) { return nil, errors.New(url.QueryEscape(r.URL.String())) },
		"page":      func(r *http.Request) (*http.Response, error) { return respond(404, "no "+r.URL.Path), nil },
		"description at the cut": func(r *http.Request) (*http.Response, error) {
			return respond(400, `{"ok":false,"description":"`+strings.Repeat("x", 360)+r.URL.Path+`"}`), nil
		},
	} {
		c := scripted(t, func(r *http.Request) (*http.Response, error) {
			if strings.HasSuffix(r.URL.Path, "/getFile") {
				return respond(200, `{"ok":true,"result":{"file_path":"a"}}`), nil
			}
			return answer(r)
		})
		_, poll := c.GetUpdates(t.Context(), 0, 0)
		_, upload := c.SendFile(t.Context(), Outgoing{}, Upload{Content: strings.NewReader("x"), Size: 1})
		_, download := c.Download(t.Context(), "f", io.Discard, 1)
		for _, err := range []error{poll, upload, download} {
			if err == nil {
				t.Fatalf("%s: no error", name)
			}
			for ; err != nil; err = errors.Unwrap(err) {
				if text := fmt.Sprintf("%v %#v %+v", err, err, c); strings.Contains(text, testSecret[:10]) {
					t.Errorf("%s: %s", name, text)
				}
			}
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	var followed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	defer elsewhere.Close()
	c := served(t, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.URL+r.URL.Path, http.StatusTemporaryRedirect)
	})))
	if e := failure(t, c); !errors.Is(e, ErrUnavailable) || !strings.Contains(e.Error(), "telegram.apiUrl") || followed.Load() {
		t.Errorf("error = %v, followed = %t", e, followed.Load())
	}
}

func TestTheCallersContextEndsARequestWithItsOwnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := scripted(t, func(r *http.Request) (*http.Response, error) {
		cancel()
		return nil, r.Context().Err()
	}).GetMe(ctx)
	if !errors.Is(err, context.Canceled) || errors.Is(err, ErrUnavailable) || strings.Contains(err.Error(), testSecret) {
		t.Errorf("error = %v", err)
	}
}

func TestBadTokensAndAddresses(t *testing.T) {
	if id, err := BotID(testToken); id != 123456 || err != nil {
		t.Errorf("BotID = %d, %v", id, err)
	}
	for _, token := range []string{"", "123456", "123456:", "bot" + testToken, "-1:" + testSecret, testToken + "\n", testToken + "/../x"} {
		if _, err := BotID(token); err == nil || strings.Contains(err.Error(), testSecret) {
			t.Errorf("BotID(%q) = %v", token, err)
		}
	}
	for _, c := range [][2]string{{"http://a.invalid", ""}, {"http://a.invalid", "1:a?b"}, {"a.invalid", testToken}, {"ftp://a.invalid", testToken}, {"http://a.invalid?x=", testToken}} {
		if _, err := New(c[0], c[1], &http.Client{}); err == nil {
			t.Errorf("New(%q, %q) succeeds", c[0], c[1])
		}
	}
}
