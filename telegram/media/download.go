package media

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

const (
	downloadTries = 5
	// downloadTime admits the largest file at 70 kB/s.
	downloadTime = 5 * time.Minute
)

// download tries again after a fault that may pass, so that a message is not spoilt by one bad moment.
func (m *Media) download(ctx context.Context, file *botapi.File) ([]byte, error) {
	tooBig := plainf("it is over %d MB, the most that Telegram lets a bot fetch; send a smaller one, or a link to it", botapi.DownloadLimit>>20)
	line := m.line.Load()
	if line == nil {
		return nil, plainf("the bridge is off")
	}
	if file.Size > botapi.DownloadLimit {
		return nil, tooBig
	}
	ctx, cancel := context.WithTimeout(ctx, downloadTime)
	defer cancel()
	var data bytes.Buffer
	for try, pause := 1, time.Second/2; ; try, pause = try+1, 2*pause {
		data.Reset()
		_, err := line.Client.Download(ctx, file.ID, &data, botapi.DownloadLimit)
		switch {
		case err == nil:
			return data.Bytes(), nil
		case errors.Is(err, botapi.ErrFileTooBig):
			return nil, tooBig
		case try < downloadTries && (errors.Is(err, botapi.ErrUnavailable) || errors.Is(err, botapi.ErrRateLimited)):
			select {
			case <-time.After(max(pause, botapi.RetryAfter(err))):
				continue
			case <-ctx.Done():
			}
		}
		// The error of a connection may name the owner's proxy.
		if refusal, ok := errors.AsType[*botapi.Error](err); ok && refusal.Code != 0 {
			return nil, plainf("Telegram did not hand it over (error %d); please send it again", refusal.Code)
		}
		return nil, plainf("the connection to Telegram failed while it was fetched; please send it again")
	}
}
