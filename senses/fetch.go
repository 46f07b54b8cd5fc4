package senses

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/netenv"
)

const (
	// maxDownload and downloadTime end a stream that has no end.
	maxDownload  = 2_000_000_000
	downloadTime = 15 * time.Minute
	stallTime    = time.Minute
)

func parseURL(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, errors.New("url must begin with http:// or https://; for a file on this machine, use transcribe_file")
	}
	return address, nil
}

// guarded returns a client that reaches no private address but the named host's, and that only if the conversation may.
func guarded(getenv func(string) string, network netenv.Network, env *tool.Env, address *url.URL) *http.Client {
	var reach netenv.Reach
	if !env.PublicOnly {
		reach = netenv.Named(address, env.MayBePrivate(address.Host))
	}
	return netenv.NewGuard(getenv, network, reach).Client()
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
	response, err := web.Do(request)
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

// lively puts a timer off with each read.
type lively struct {
	io.Reader
	stalled *time.Timer
}

func (l lively) Read(data []byte) (int, error) {
	l.stalled.Reset(stallTime)
	return l.Reader.Read(data)
}
