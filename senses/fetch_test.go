package senses

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

func TestADownloadThatIsNoRecordingSaysWhyAndLeavesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/page":
			_, _ = io.WriteString(w, "<html><body>")
		case "/cut":
			w.Header().Set("Content-Length", "90")
			_, _ = io.WriteString(w, "RIFF")
		case "/endless":
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, "ID3")
			}
		case "/local":
			http.Redirect(w, r, "file:///a.wav", http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	dir := t.TempDir()
	for path, want := range map[string]string{"/page": "web page", "/cut": "broke off", "/endless": "over 100 B", "/gone": "404", "/local": "scheme"} {
		address, _ := parseURL(server.URL + path + "?signature=private")
		_, err := fetch(t.Context(), server.Client(), address, dir, 100)
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private") || len(left) > 0 {
			t.Errorf("%s gives %v, and leaves %v", path, err, left)
		}
	}
	for _, text := range []string{"file:///a.wav", "a.wav", "http://", "concat:a|b"} {
		if _, err := parseURL(text); err == nil {
			t.Errorf("%q is taken for a URL", text)
		}
	}
}
