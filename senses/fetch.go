package senses

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/netenv"
)

const (
	// maxDownload and downloadTime end a stream that has no end.
	maxDownload  = 2_000_000_000
	downloadTime = 15 * time.Minute
	stallTime    = time.Minute

	maxRedirects = 10
)

func parseURL(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, errors.New("url must begin with http:// or https://; for a file on this machine, use transcribe_file")
	}
	return address, nil
}

// fetch saves a recording in dir, since some formats cannot be read in one pass and ffmpeg is kept off the network.
func fetch(ctx context.Context, web *http.Client, address *url.URL, dir string, limit int64) (path string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, downloadTime, fmt.Errorf("the download had not ended after %s; a live stream cannot be transcribed", downloadTime))
	defer cancel()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	stalled := time.AfterFunc(stallTime, func() { giveUp(fmt.Errorf("the server sent nothing for %s", stallTime)) })
	defer stalled.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return "", err
	}
	guarded := *web
	guarded.CheckRedirect, guarded.Transport = checkRedirect, &dialGuard{next: web.Transport, host: address.Host}
	response, err := guarded.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		// The wrapper repeats the URL with its query.
		err = failed.Err
	}
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	tooLarge := fmt.Errorf("it is over %s; download it with a command, and use transcribe_file", download.Size(limit))
	switch {
	case response.StatusCode != http.StatusOK:
		return "", fmt.Errorf("the server answered %s", response.Status)
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"):
		return "", errors.New("it is a web page; give the address of the audio or video file itself")
	case response.ContentLength > limit:
		return "", tooLarge
	}
	// A daemon that was killed leaves its download behind.
	removeOlder(dir, time.Now().Add(-24*time.Hour))
	if err := errors.Join(download.CheckSpace(dir, response.ContentLength), os.MkdirAll(dir, 0o700)); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, "recording-")
	if err != nil {
		return "", download.DiskError(err, dir)
	}
	size, err := io.Copy(file, io.LimitReader(lively{response.Body, stalled}, limit+1))
	if size > limit {
		err = tooLarge
	} else if err != nil {
		err = fmt.Errorf("the download broke off after %s: %w", download.Size(size), cmp.Or(context.Cause(ctx), download.DiskError(err, dir)))
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// checkRedirect keeps the host that the gate saw from passing the request on to the owner's own network.
// It goes by name, which is all that can be done behind a proxy; a dialGuard has the last word otherwise.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return fmt.Errorf("the server redirected %d times", maxRedirects)
	}
	if strings.EqualFold(next.URL.Host, via[0].URL.Host) {
		return nil
	}
	// Behind a proxy, only the proxy may be able to look a public name up.
	addresses, _ := net.DefaultResolver.LookupNetIP(next.Context(), "ip", next.URL.Hostname())
	if next.URL.Host != "" && next.URL.Hostname() == "" || netenv.Loopback(next.URL.Hostname()) || slices.ContainsFunc(addresses, isPrivate) {
		return privateRedirect(next.URL.Host)
	}
	return nil
}

func privateRedirect(host string) error {
	return fmt.Errorf("it redirects to %s, a private address; if that is meant, give its URL directly", host)
}

// A dialGuard judges the addresses that one download connects to, since a name may stand for another at each look-up.
type dialGuard struct {
	next http.RoundTripper
	// host is the one that the gate saw. private is set if the first request found it at a private address.
	host    string
	private atomic.Bool
}

func (g *dialGuard) RoundTrip(r *http.Request) (*http.Response, error) {
	return g.next.RoundTrip(r.WithContext(netenv.WithDialCheck(r.Context(), func(to netip.Addr) error { return g.check(r, to) })))
}

func (g *dialGuard) check(r *http.Request, to netip.Addr) error {
	switch redirected := r.Response != nil; {
	case !isPrivate(to):
	case !redirected:
		g.private.Store(true)
	case !g.private.Load() || !strings.EqualFold(r.URL.Host, g.host):
		return privateRedirect(r.URL.Host)
	}
	return nil
}

func isPrivate(address netip.Addr) bool {
	address = address.Unmap()
	// Carriers and VPNs such as Tailscale use this range.
	shared := netip.MustParsePrefix("100.64.0.0/10")
	return !address.IsGlobalUnicast() || address.IsPrivate() || shared.Contains(address)
}

// lively puts a timer off with each read.
type lively struct {
	io.Reader
	stalled *time.Timer
}

func (l lively) Read(data []byte) (int, error) {
	l.stalled.Reset(stallTime)
	return l.Reader.Read(data)
}
