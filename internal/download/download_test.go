package download

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

var content = bytes.Repeat([]byte("0123456789"), 10_000)

func serveContent(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func sendHalf(w http.ResponseWriter) {
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	_, _ = w.Write(content[:len(content)/2])
	w.(http.Flusher).Flush()
}

// serve passes each request's number, from 1, to handle.
func serve(t *testing.T, handle func(n int32, w http.ResponseWriter, r *http.Request)) (File, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(requests.Add(1), w, r) }))
	t.Cleanup(server.Close)
	return File{URL: server.URL, Path: filepath.Join(t.TempDir(), "model.bin"), Size: int64(len(content)), Digest: fmt.Sprintf("%x", sha256.Sum256(content))}, &requests
}

func mustFetch(t *testing.T, c Client, f File) {
	t.Helper()
	c.Backoff = time.Millisecond
	if err := c.Fetch(t.Context(), f, nil); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(f.Path)
	if entries, _ := os.ReadDir(filepath.Dir(f.Path)); !bytes.Equal(got, content) || len(entries) != 1 {
		t.Fatalf("got %d bytes and the files %v", len(got), entries)
	}
}

func TestFetchSurvivesFaults(t *testing.T) {
	for name, handle := range map[string]func(int32, http.ResponseWriter, *http.Request){
		"a cut connection is resumed": func(n int32, w http.ResponseWriter, r *http.Request) {
			if n == 1 {
				sendHalf(w)
			} else if r.Header.Get("Range") == "bytes=50000-" {
				serveContent(w, r)
			}
		},
		"a silent connection is dropped": func(n int32, w http.ResponseWriter, r *http.Request) {
			if n > 1 {
				serveContent(w, r)
				return
			}
			sendHalf(w)
			<-r.Context().Done()
		},
		"a range is ignored": func(n int32, w http.ResponseWriter, _ *http.Request) {
			if n == 1 {
				sendHalf(w)
			} else {
				_, _ = w.Write(content)
			}
		},
		"the wrong range is sent": func(n int32, w http.ResponseWriter, r *http.Request) {
			switch n {
			case 1:
				sendHalf(w)
				return
			case 2:
				r.Header.Set("Range", "bytes=7-")
			}
			serveContent(w, r)
		},
		"the server is busy": func(n int32, w http.ResponseWriter, r *http.Request) {
			if n < 3 {
				w.WriteHeader(http.StatusServiceUnavailable)
			} else {
				serveContent(w, r)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, _ := serve(t, handle)
			mustFetch(t, Client{Stall: 500 * time.Millisecond}, f)
		})
	}
}

func TestALaterRunResumes(t *testing.T) {
	var ranges []string
	f, _ := serve(t, func(n int32, w http.ResponseWriter, r *http.Request) {
		switch n {
		case 1:
			sendHalf(w)
		case 2:
			w.WriteHeader(http.StatusForbidden)
		default:
			ranges = append(ranges, r.Header.Get("Range"))
			serveContent(w, r)
		}
	})
	if err := (Client{Backoff: time.Millisecond}).Fetch(t.Context(), f, nil); err == nil || f.Remaining() != 50_000 {
		t.Fatalf("first run: %v, with %d bytes to go", err, f.Remaining())
	}
	mustFetch(t, Client{}, f)
	mustFetch(t, Client{}, f)
	if len(ranges) != 1 || ranges[0] != "bytes=50000-" {
		t.Errorf("ranges = %q", ranges)
	}
}

func TestDamagedAndStaleLeftoversAreReplaced(t *testing.T) {
	f, _ := serve(t, func(_ int32, w http.ResponseWriter, r *http.Request) { serveContent(w, r) })
	for _, path := range []string{f.part(), f.Path + ".part-older"} {
		if err := os.WriteFile(path, make([]byte, 999), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	mustFetch(t, Client{}, f)
}

func TestABadFileIsNamedAndDiscarded(t *testing.T) {
	f, _ := serve(t, func(_ int32, w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, len(content))) })
	err := Client{}.Fetch(t.Context(), f, nil)
	entries, _ := os.ReadDir(filepath.Dir(f.Path))
	if err == nil || !strings.Contains(err.Error(), "model.bin does not match") || len(entries) != 0 {
		t.Errorf("err = %v, files = %v", err, entries)
	}
}

func TestRetriesAreBounded(t *testing.T) {
	f, requests := serve(t, func(_ int32, w http.ResponseWriter, _ *http.Request) { sendHalf(w) })
	if err := (Client{Backoff: time.Microsecond}).Fetch(t.Context(), f, nil); err == nil || requests.Load() != transferAttempts {
		t.Errorf("err = %v after %d requests", err, requests.Load())
	}
}

func TestTheTokenStaysWithItsHost(t *testing.T) {
	storage, _ := serve(t, func(_ int32, w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token followed the redirect")
		}
		serveContent(w, r)
	})
	f, _ := serve(t, func(_ int32, w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer secret" {
			t.Error("the token was not sent")
		}
		http.Redirect(w, r, storage.URL, http.StatusFound)
	})
	mustFetch(t, Client{Token: "secret"}, f)
}

func TestVerifyKnowsGitBlobs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if err := errors.Join(os.WriteFile(path, []byte("hello\n"), 0o644), Verify(path, "ce013625030ba8dba906f756967f9e9ca394464a")); err != nil {
		t.Error(err)
	}
}

func TestAFullDiskNamesTheRepair(t *testing.T) {
	errs := []error{CheckSpace(filepath.Join(t.TempDir(), "not", "yet"), 1<<62)}
	if full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0); err == nil {
		defer full.Close()
		_, err := full.Write(content)
		errs = append(errs, DiskError(err, "model.bin"))
	}
	for _, err := range errs {
		if !errors.Is(err, ErrDiskFull) || !strings.Contains(err.Error(), "OA_CACHE") {
			t.Errorf("err = %v", err)
		}
	}
}

func TestLockExcludes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	unlock, err := Lock(t.Context(), path, func() { t.Error("waited for a free lock") })
	if err != nil {
		t.Fatal(err)
	}
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	if _, err := Lock(ctx, path, giveUp); !errors.Is(err, context.Canceled) {
		t.Errorf("second Lock = %v", err)
	}
	if unlock, err = Lock(t.Context(), path, unlock); err != nil {
		t.Fatal(err)
	}
	unlock()
}

func TestProgressIsSparseUnlessRedrawn(t *testing.T) {
	for terminal, lines := range map[bool]int{false: 10, true: 1} {
		var out strings.Builder
		p, start := NewProgress(&out, terminal, "m", 1000), time.Now()
		for i := range int64(1000) {
			p.advance(i+1, 1, start.Add(time.Duration(i)*10*time.Millisecond))
		}
		p.finishFile(1000)
		p.Close()
		if text := out.String(); strings.Count(text, "\n") != lines || strings.Contains(text, "\r") != terminal || !strings.Contains(text, "100%") {
			t.Errorf("terminal %v: %q", terminal, text)
		}
	}
}
