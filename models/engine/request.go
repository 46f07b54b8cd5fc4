package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/oa/oa/internal/download"
)

// Try loads the model and has it write one token, which proves that this engine can run it on this machine.
func (p *Process) Try(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	// Both engines have this route, and take the window from their launch.
	_, err := p.post(ctx, "/v1/chat/completions", struct {
		Model     string    `json:"model"`
		Messages  []message `json:"messages"`
		MaxTokens int       `json:"max_tokens"`
	}{p.launch.Model, []message{{"user", "Hello"}}, 1})
	if err != nil {
		return fmt.Errorf("%s cannot load it: %w", p.launch.Engine.Kind, err)
	}
	return nil
}

func (p *Process) post(ctx context.Context, route string, request any) ([]byte, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	reply, err := p.call(ctx, route, body)
	if err != nil && p.Err() != nil {
		return nil, p.Err()
	}
	return reply, err
}

// call posts body, or gets the route when body is nil.
func (p *Process) call(ctx context.Context, route string, body []byte) ([]byte, error) {
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	req, err := http.NewRequestWithContext(ctx, method, p.URL+route, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if p.Key != "" {
		req.Header.Set("Authorization", "Bearer "+p.Key)
	}
	resp, err := p.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(resp.Body, 16<<20))
	if err != nil || resp.StatusCode == http.StatusOK {
		return reply, err
	}
	text := errorText(reply)
	if strings.Contains(text, "no space left") {
		return nil, fmt.Errorf("%w in %s; free some, or set OA_CACHE to a folder on a larger disk", download.ErrDiskFull, p.launch.Store)
	}
	return nil, fmt.Errorf("%.500s", text)
}

// errorText reads {"error":"text"} and {"error":{"message":"text"}}.
func errorText(reply []byte) string {
	var plain struct{ Error string }
	if json.Unmarshal(reply, &plain) == nil && plain.Error != "" {
		return plain.Error
	}
	var nested struct{ Error struct{ Message string } }
	if json.Unmarshal(reply, &nested) == nil && nested.Error.Message != "" {
		return nested.Error.Message
	}
	return strings.TrimSpace(string(reply))
}
