package engine

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/models/engine/gguf"
)

// Convert has a running Ollama turn a safetensors model into a quantised GGUF file at target, which either engine can run.
func (p *Process) Convert(ctx context.Context, files []Input, quantize, target string) error {
	weights, err := p.create(ctx, files, createRequest{Quantize: quantize})
	if err != nil {
		return err
	}
	header, err := gguf.Read(weights)
	if err != nil {
		return err
	}
	// Ollama writes "default" for a pre-tokenizer that it does not recognise. Text
	// is then split into tokens that the model never saw, and it writes stray spaces.
	const key = "tokenizer.ggml.pre"
	if own := preTokenizer(files); own != "" && header.Text[key] == "default" {
		return download.DiskError(gguf.CopyWith(weights, target, key, own), target)
	}
	return download.Place(weights, target)
}

// preTokenizer gives llama.cpp's name for the way that tokenizer.json splits text, for the ways that Ollama misses.
func preTokenizer(files []Input) string {
	at := slices.IndexFunc(files, func(f Input) bool { return filepath.Base(f.Path) == "tokenizer.json" })
	if at < 0 {
		return ""
	}
	type step struct {
		Type             string
		IndividualDigits bool   `json:"individual_digits"`
		UseRegex         *bool  `json:"use_regex"`
		Steps            []step `json:"pretokenizers"`
	}
	var tokenizer struct {
		Pre step `json:"pre_tokenizer"`
	}
	if data, err := os.ReadFile(files[at].Path); err != nil || json.Unmarshal(data, &tokenizer) != nil {
		return ""
	}
	steps := tokenizer.Pre.Steps
	if tokenizer.Pre.Type != "Sequence" {
		steps = []step{tokenizer.Pre}
	}
	gpt2 := func(s step) bool { return s.Type == "ByteLevel" && (s.UseRegex == nil || *s.UseRegex) }
	switch {
	case len(steps) == 1 && gpt2(steps[0]):
		return "gpt-2"
	case len(steps) == 2 && steps[0].Type == "Digits" && steps[0].IndividualDigits && gpt2(steps[1]):
		return "smollm"
	}
	return ""
}
