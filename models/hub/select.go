package hub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/oa/oa/models/engine/gguf"
)

// Files finds the named files of a repository.
func (c *Client) Files(ctx context.Context, repo string, names []string) ([]File, error) {
	files := make([]File, len(names))
	for i, name := range names {
		var err error
		if files[i], err = c.Stat(ctx, repo, name); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Select finds the files that make up a language model, weights first. The
// choice is a GGUF file's name, a quantisation such as Q8_0, or "" for a 4-bit
// GGUF. A repository with no GGUF gives its safetensors, whatever the quantisation.
func (c *Client) Select(ctx context.Context, repo, choice string) ([]File, error) {
	if gguf.IsName(choice) {
		return c.Files(ctx, repo, gguf.Shards(choice))
	}
	// A plain mirror cannot list, but the names of a safetensors model are known.
	names, listErr := c.list(ctx, repo)
	weights := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !gguf.IsName(name) || gguf.Shards(name)[0] != name || strings.Contains(strings.ToLower(name), "mmproj")
	})
	if len(weights) == 0 {
		files, err := c.safetensors(ctx, repo, names)
		if errors.Is(err, ErrUnavailable) && listErr != nil {
			err = fmt.Errorf("%w; if the repository holds GGUF files, name one, as in %s:FILE.gguf", err, repo)
		}
		return files, err
	}
	name, ok := pick(weights, choice)
	if !ok {
		return nil, fmt.Errorf("%s has no %s file; add one of these after a colon: %s", repo, strings.TrimSpace(choice+" GGUF"), strings.Join(weights, ", "))
	}
	return c.Files(ctx, repo, gguf.Shards(name))
}

func pick(names []string, quantisation string) (string, bool) {
	wanted := []string{quantisation}
	if quantisation == "" {
		if len(names) == 1 {
			return names[0], true
		}
		wanted = []string{"Q4_K_M", "Q4_K_XL", "Q4_K_S", "Q4_0", "MXFP4", "Q5_K_M", "Q6_K", "Q8_0", "F16", "BF16"}
	}
	// Dashes round each word keep F16 from matching BF16, and Q6_K from matching Q6_K_L.
	words := func(s string) string { return "-" + strings.ToLower(strings.ReplaceAll(s, ".", "-")) + "-" }
	for _, want := range wanted {
		for _, name := range names {
			if strings.Contains(words(path.Base(name)), words(want)) {
				return name, true
			}
		}
	}
	return "", false
}

// Safetensors finds a model's weights in that format, whole or in shards, and what describes them.
func (c *Client) Safetensors(ctx context.Context, repo string) ([]File, error) {
	return c.safetensors(ctx, repo, nil)
}

// safetensors finds the weights and what describes them. listed is nil when the hub cannot list.
func (c *Client) safetensors(ctx context.Context, repo string, listed []string) ([]File, error) {
	const index = "model.safetensors.index.json"
	var described []File
	weights := []string{"model.safetensors"}
	for _, name := range []string{
		"config.json", index, "tokenizer.json", "tokenizer.model", "tokenizer_config.json",
		"special_tokens_map.json", "added_tokens.json", "generation_config.json", "chat_template.jinja",
	} {
		optional := name != "config.json"
		if optional && listed != nil && !slices.Contains(listed, name) {
			continue
		}
		f, err := c.Stat(ctx, repo, name)
		if optional && errors.Is(err, ErrUnavailable) {
			continue
		}
		if err == nil && name == index {
			weights, err = c.shards(ctx, f)
		}
		if err != nil {
			return nil, err
		}
		described = append(described, f)
	}
	files, err := c.Files(ctx, repo, weights)
	if err != nil {
		return nil, err
	}
	return append(files, described...), nil
}

func (c *Client) shards(ctx context.Context, index File) (names []string, err error) {
	var data []byte
	if index.cached != "" {
		data, err = os.ReadFile(index.cached)
	} else {
		_, data, err = c.web.Get(ctx, c.url(index.Repo, index.Name))
	}
	if err != nil {
		return nil, explain(err, index.Repo+"/"+index.Name)
	}
	var content struct {
		WeightMap map[string]string `json:"weight_map"`
	}
	if json.Unmarshal(data, &content) != nil || len(content.WeightMap) == 0 {
		return nil, fmt.Errorf("%s/%s names no weights", index.Repo, index.Name)
	}
	return slices.Compact(slices.Sorted(maps.Values(content.WeightMap))), nil
}

// list names a repository's files, or those of it in the user's cache when the hub does not answer.
func (c *Client) list(ctx context.Context, repo string) (names []string, err error) {
	if c.offline {
		return c.cache.list(repo), errOffline
	}
	const mostPages = 50
	next := c.endpoint + "/api/models/" + repo + "/tree/main?recursive=true"
	// The token goes with each request, so a link to another host is not followed.
	for page := 0; page < mostPages && strings.HasPrefix(next, c.endpoint+"/"); page++ {
		var entries []struct{ Type, Path string }
		header, body, err := c.web.Get(ctx, next)
		if err == nil {
			err = json.Unmarshal(body, &entries)
		}
		if err != nil {
			return c.cache.list(repo), err
		}
		for _, entry := range entries {
			if entry.Type == "file" {
				names = append(names, entry.Path)
			}
		}
		link, relation, _ := strings.Cut(header.Get("Link"), ">")
		if !strings.Contains(relation, `rel="next"`) {
			break
		}
		next = strings.TrimPrefix(link, "<")
	}
	return names, nil
}
