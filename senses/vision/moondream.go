package vision

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/internal/secrets"
)

const (
	maxReply = 1 << 20
	// A busy server is asked busyTries times, with a pause that starts at busyPause and doubles.
	busyTries = 4
	busyPause = 250 * time.Millisecond
)

// A moondream is a Station or, with a key, the cloud.
type moondream struct {
	// base ends before the route's name.
	base, key string
	client    *http.Client
}

// webClient follows no redirect, which would take the picture and the key where the owner did not send them.
func webClient(c *feature.Caller) *http.Client {
	client := netenv.Client(c.Getenv)
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client
}

type moondreamRequest struct {
	Image    string `json:"image_url"`
	Length   string `json:"length,omitempty"`
	Question string `json:"question,omitempty"`
	Object   string `json:"object,omitempty"`
	Stream   bool   `json:"stream"`
	// Timeout is in seconds. It replaces a Station's own 30, which a CPU can exceed.
	Timeout float64 `json:"timeout,omitempty"`
}

type moondreamReply struct {
	Caption, Answer *string
	Points          []struct{ X, Y *float64 }
	Objects         []struct {
		Left   float64 `json:"x_min"`
		Top    float64 `json:"y_min"`
		Right  float64 `json:"x_max"`
		Bottom float64 `json:"y_max"`
	}
	// A Station reports most failures in Error, with status 200.
	Error, Detail json.RawMessage
}

func (m *moondream) String() string {
	if m.key != "" {
		return "Moondream's cloud at " + m.base
	}
	return "Moondream Station at " + m.base
}

func (m *moondream) convention() convention { return fractions }
func (m *moondream) close()                 { m.client.CloseIdleConnections() }

func (m *moondream) caption(ctx context.Context, v view) (string, error) {
	reply, err := m.ask(ctx, "caption", v, moondreamRequest{Length: "normal"})
	if reply.Caption == nil || err != nil {
		return "", cmp.Or(err, m.strange())
	}
	return *reply.Caption, nil
}

func (m *moondream) query(ctx context.Context, v view, question string) (string, error) {
	reply, err := m.ask(ctx, "query", v, moondreamRequest{Question: question})
	if reply.Answer == nil || err != nil {
		return "", cmp.Or(err, m.strange())
	}
	return *reply.Answer, nil
}

func (m *moondream) detect(ctx context.Context, v view, target string) (regions []region, err error) {
	reply, err := m.ask(ctx, "detect", v, moondreamRequest{Object: target})
	if reply.Objects == nil || err != nil {
		return nil, cmp.Or(err, m.strange())
	}
	for _, o := range reply.Objects {
		// A box is worked out from its middle and size, so that of a thing at the edge may reach a little beyond.
		regions = append(regions, region{toEdge(o.Left), toEdge(o.Top), toEdge(o.Right), toEdge(o.Bottom)})
	}
	return regions, nil
}

func toEdge(fraction float64) float64 {
	const slack = 0.02
	if fraction < -slack || fraction > 1+slack {
		return fraction
	}
	return min(max(fraction, 0), 1)
}

func (m *moondream) point(ctx context.Context, v view, target string) (regions []region, err error) {
	reply, err := m.ask(ctx, "point", v, moondreamRequest{Object: target})
	if reply.Points == nil || err != nil {
		return nil, cmp.Or(err, m.strange())
	}
	for _, p := range reply.Points {
		if p.X == nil || p.Y == nil {
			return nil, m.strange()
		}
		regions = append(regions, region{*p.X, *p.Y, *p.X, *p.Y})
	}
	return regions, nil
}

func (m *moondream) strange() error {
	return fmt.Errorf("%s does not answer as Moondream does; check the setting %s, and for a chat server name its model in %s",
		m.base, serverURL.Name(), modelName.Name())
}

var errBusy = errors.New("is busy")

func (m *moondream) ask(ctx context.Context, route string, v view, request moondreamRequest) (moondreamReply, error) {
	jpeg, err := picture.JPEG(v.pixels())
	if err != nil {
		return moondreamReply{}, err
	}
	request.Image = "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(jpeg)
	if deadline, ok := ctx.Deadline(); ok && m.key == "" {
		request.Timeout = time.Until(deadline).Truncate(time.Second).Seconds() + 1
	}
	body, err := json.Marshal(request)
	if err != nil {
		return moondreamReply{}, err
	}
	for try := 1; ; try++ {
		reply, err := m.post(ctx, route, body)
		if !errors.Is(err, errBusy) || try == busyTries {
			return reply, err
		}
		select {
		case <-time.After(busyPause << (try - 1)):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

func (m *moondream) post(ctx context.Context, route string, body []byte) (reply moondreamReply, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, m.base+"/"+route, bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "oa")
	if m.key != "" {
		req.Header.Set("X-Moondream-Auth", m.key)
	}
	resp, err := m.client.Do(req)
	if err != nil {
		return reply, unreachable(m.base, err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if err != nil {
		return reply, unreachable(m.base, err)
	}
	malformed := json.Unmarshal(data, &reply)
	complaint := secrets.NewRedactor(m.key).Redact(cmp.Or(textOf(reply.Error), textOf(reply.Detail)))
	if err = m.failure(resp.StatusCode, complaint); err == nil && malformed != nil {
		err = m.strange()
	}
	return reply, err
}

func textOf(raw json.RawMessage) (text string) {
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

func (m *moondream) failure(status int, complaint string) error {
	switch {
	case status == http.StatusOK && complaint == "":
		return nil
	case status == http.StatusTooManyRequests, strings.Contains(complaint, "Queue is full"):
		return fmt.Errorf("%s %w (%.300s); try again later", m, errBusy, cmp.Or(complaint, http.StatusText(status)))
	case strings.Contains(complaint, "Request timeout"):
		return fmt.Errorf("%s ran out of time; try again, or raise the setting %s", m, patience.Name())
	case (status == http.StatusUnauthorized || status == http.StatusForbidden) && m.key != "":
		return fmt.Errorf("%s refused the key; export a valid one as %s", m, keyVariable)
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%s wants a key; for a chat server, save one with `oa \"/endpoint URL --auth KEY\"`", m.base)
	case status == http.StatusServiceUnavailable && m.key == "":
		return fmt.Errorf("%s is running no model; start one there", m)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		return m.strange()
	case status/100 == 3:
		return fmt.Errorf("%s redirects elsewhere, which oa does not follow with a picture; put the final address in %s", m, serverURL.Name())
	}
	return fmt.Errorf("%s failed: %.300s", m, cmp.Or(complaint, http.StatusText(status)))
}

func unreachable(address string, err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot reach the vision model at %s (%w); start it, or change the setting %s", address, err, serverURL.Name())
}
