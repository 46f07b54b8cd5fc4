// Package visit makes single requests to servers that are not trusted to answer, to stop, or to be what they say.
package visit

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/oa/oa/internal/download"
)

// Product is the name by which robots.txt knows oa.
const Product = "oa"

const (
	userAgent = "Mozilla/5.0 (compatible; " + Product + "/1.0; +https://github.com/oa/oa)"

	stallTime = 20 * time.Second
	totalTime = time.Minute

	// MaxText and maxDocument bound a body, counted after decompression.
	MaxText     = 10_000_000
	maxDocument = 40_000_000
)

// A Reply is a response with as much of its body as could be had.
type Reply struct {
	*http.Response
	Data []byte
	// Cut says why Data is not all of the body.
	Cut error
}

// Do sends a request and reads the reply. It follows no redirect, and its errors do not repeat the URL.
func Do(transport http.RoundTripper, jar http.CookieJar, request *http.Request) (*Reply, error) {
	ctx, cancel := context.WithTimeoutCause(request.Context(), totalTime, errors.New("the server had not finished after a minute"))
	defer cancel()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	stalled := time.AfterFunc(stallTime, func() { giveUp(fmt.Errorf("the server sent nothing for %s", stallTime)) })
	defer stalled.Stop()

	request = request.Clone(ctx)
	request.Header.Set("User-Agent", userAgent)
	request.Header.Set("Accept-Encoding", "gzip")
	client := http.Client{Transport: transport, Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, explain(cmp.Or(context.Cause(ctx), err))
	}
	defer response.Body.Close()
	reply := &Reply{Response: response}
	if reply.Redirect() != nil {
		return reply, nil
	}
	body, err := decompress(bufio.NewReader(lively{response.Body, stalled}), response.Header.Get("Content-Encoding"))
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer body.Close()
	reply.Data, reply.Cut = read(bufio.NewReader(body))
	if reply.Cut != nil && ctx.Err() != nil {
		reply.Cut = context.Cause(ctx)
	}
	return reply, nil
}

func explain(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return fmt.Errorf("no host is named %s; check the spelling", lookup.Name)
		}
		return fmt.Errorf("%s could not be looked up; this machine may be offline", lookup.Name)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the server hung up without an answer")
	}
	return err
}

// decompress goes by the first bytes, since servers mislabel what they send, and a sitemap may be a gzip file itself.
func decompress(body *bufio.Reader, encoding string) (io.ReadCloser, error) {
	magic, _ := body.Peek(2)
	switch encoding = strings.ToLower(encoding); {
	case len(magic) < 2:
	case string(magic) == "\x1f\x8b":
		return gzip.NewReader(body)
	case encoding == "deflate" && magic[0]&0x0f == 8 && (int(magic[0])<<8|int(magic[1]))%31 == 0:
		return zlib.NewReader(body)
	case encoding == "deflate":
		return flate.NewReader(body), nil
	case encoding == "zstd":
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	case encoding == "br":
		return nil, errors.New("the server sent Brotli, which was not asked for; browser_action can read it")
	}
	return io.NopCloser(body), nil
}

// sniffBytes is how much of a body tells its kind.
const sniffBytes = 1024

func read(body *bufio.Reader) ([]byte, error) {
	var data bytes.Buffer
	_, err := data.ReadFrom(io.LimitReader(body, sniffBytes))
	limit := int64(MaxText)
	switch KindOf("", data.Bytes()) {
	case Document:
		limit = maxDocument
	case Binary:
		limit = sniffBytes
	default:
	}
	if err == nil {
		_, err = data.ReadFrom(io.LimitReader(body, limit+1-int64(data.Len())))
	}
	if int64(data.Len()) > limit {
		return data.Bytes()[:limit], fmt.Errorf("it is over %s", download.Size(limit))
	}
	if err != nil {
		err = fmt.Errorf("it broke off after %s: %w", download.Size(int64(data.Len())), err)
	}
	return data.Bytes(), err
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

// Redirect returns where the reply sends its reader, or nil.
func (r *Reply) Redirect() *url.URL {
	if r.StatusCode/100 != 3 || r.StatusCode == http.StatusNotModified {
		return nil
	}
	to, _ := r.Location()
	return to
}

// Code is the status in standard words, which the server's own need not be.
func (r *Reply) Code() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", r.StatusCode, http.StatusText(r.StatusCode)))
}

// RetryAfter returns how long the server wants to be left alone, up to an hour, or zero.
func (r *Reply) RetryAfter() time.Duration {
	value := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil {
		return time.Duration(min(seconds, 3600)) * time.Second
	}
	if when, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(when).Round(time.Second), 0), time.Hour)
	}
	return 0
}
