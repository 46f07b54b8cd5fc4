package botapi

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
)

// withFile returns a client whose getFile claims one byte at path.
func withFile(t *testing.T, path string, download roundTrip) *Client {
	t.Helper()
	return scripted(t, func(r *http.Request) (*http.Response, error) {
		if r.Method == http.MethodPost {
			return respond(200, fmt.Sprintf(`{"ok":true,"result":{"file_size":1,"file_path":%q}}`, path)), nil
		}
		return download(r)
	})
}

func TestDownloadKeepsToItsLimitWhateverIsClaimed(t *testing.T) {
	for limit, want := range map[int64]error{0: ErrFileTooBig, 9: ErrFileTooBig, 10: nil} {
		var got strings.Builder
		_, err := withFile(t, "a", func(*http.Request) (*http.Response, error) { return respond(200, "0123456789"), nil }).
			Download(t.Context(), "f", &got, limit)
		if !errors.Is(err, want) || int64(got.Len()) != limit {
			t.Errorf("limit %d: %q, %v", limit, got.String(), err)
		}
	}
}

func TestAFilesPathStaysAPathOnTheSameServer(t *testing.T) {
	for path, want := range map[string]string{
		"photos/a b?#.jpg": "http://telegram.invalid/file/bot" + testToken + "/photos/a%20b%3F%23.jpg",
		"//other.invalid/": "http://telegram.invalid/file/bot" + testToken + "/other.invalid/",
		"../../x":          "",
		"":                 "",
	} {
		var got string
		_, err := withFile(t, path, func(r *http.Request) (*http.Response, error) {
			got = r.URL.String()
			return respond(200, "x"), nil
		}).Download(t.Context(), "f", io.Discard, 1)
		if got != want || (err == nil) != (want != "") {
			t.Errorf("%q: fetched %q, %v", path, got, err)
		}
	}
}

func TestDownloadTellsWhoseFaultItWas(t *testing.T) {
	full := errors.New("disk full")
	unread, closed := io.Pipe()
	unread.CloseWithError(full)
	_, err := withFile(t, "a", func(*http.Request) (*http.Response, error) { return respond(200, "x"), nil }).Download(t.Context(), "f", closed, 9)
	if !errors.Is(err, full) {
		t.Errorf("with a failing writer: %v", err)
	}
	_, err = withFile(t, "a", func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF))}, nil
	}).Download(t.Context(), "f", io.Discard, 9)
	if !errors.Is(err, ErrUnavailable) {
		t.Errorf("with a cut body: %v", err)
	}
	_, err = withFile(t, "a", func(*http.Request) (*http.Response, error) {
		return respond(404, `{"ok":false,"error_code":404,"description":"Not Found"}`), nil
	}).Download(t.Context(), "f", io.Discard, 9)
	if err == nil || errors.Is(err, ErrUnauthorized) {
		t.Errorf("with an expired file: %v", err)
	}
}

func TestAnUploadOfAShortFileIsNoCutConnection(t *testing.T) {
	c := served(t, httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })))
	_, err := c.SendFile(t.Context(), Outgoing{}, Upload{Name: "a.txt", Content: strings.NewReader("short"), Size: 100})
	if !errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, ErrUnavailable) {
		t.Errorf("SendFile = %v", err)
	}
}
