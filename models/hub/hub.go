// Package hub gets files from Hugging Face, or from the mirror in HF_ENDPOINT,
// and from no other host than those redirect to. It reads the user's Hugging
// Face cache and never writes to it.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/netenv"
)

// ErrUnavailable is wrapped when the hub lacks or refuses something, or may not be asked.
var ErrUnavailable = errors.New("not available")

// A Client reads one hub.
type Client struct {
	endpoint string
	cache    userCache
	offline  bool
	web      download.Client
}

// A File is a file of a repository's main branch.
type File struct {
	Repo, Name string
	Size       int64
	// Digest is "" when the hub publishes no hash.
	Digest string
	// cached is a copy in the user's cache.
	cached string
}

// New reads the HF_* variables, the proxies and the certificate settings from getenv.
func New(getenv func(string) string) *Client {
	user := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	home := getenv("HF_HOME")
	if base := getenv("XDG_CACHE_HOME"); home == "" && (base != "" || user != "") {
		home = filepath.Join(cmp.Or(base, filepath.Join(user, ".cache")), "huggingface")
	}
	c := &Client{
		endpoint: strings.TrimRight(cmp.Or(strings.TrimSpace(getenv("HF_ENDPOINT")), "https://huggingface.co"), "/"),
		cache:    userCache(getenv("HF_HUB_CACHE")),
		offline:  slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(getenv("HF_HUB_OFFLINE"))),
		web:      download.Client{HTTP: netenv.Client(getenv), Token: strings.TrimSpace(getenv("HF_TOKEN"))},
	}
	if !strings.Contains(c.endpoint, "://") {
		c.endpoint = "https://" + c.endpoint
	}
	if c.cache == "" && home != "" {
		c.cache = userCache(filepath.Join(home, "hub"))
	}
	return c
}

// Host names the hub for messages.
func (c *Client) Host() string {
	if u, err := url.Parse(c.endpoint); err == nil {
		return u.Host
	}
	return "HF_ENDPOINT"
}

// Stat finds a file's size and hash. When the hub cannot say, the user's cache may.
func (c *Client) Stat(ctx context.Context, repo, name string) (File, error) {
	if !IsRepo(repo) || !filepath.IsLocal(name) {
		return File{}, fmt.Errorf("%q is not a file of a repository named like org/repo", repo+"/"+name)
	}
	err := errOffline
	var header http.Header
	if !c.offline {
		header, err = c.web.Head(ctx, c.url(repo, name))
	}
	if err != nil {
		if f, ok := c.cache.stat(repo, name); ok && ctx.Err() == nil {
			return f, nil
		}
		return File{}, explain(err, repo+"/"+name)
	}
	f := File{Repo: repo, Name: name}
	f.Size, _ = strconv.ParseInt(cmp.Or(header.Get("X-Linked-Size"), header.Get("Content-Length")), 10, 64)
	tag := strings.Trim(strings.TrimPrefix(cmp.Or(header.Get("X-Linked-Etag"), header.Get("ETag")), "W/"), `"`)
	if download.IsDigest(tag) {
		f.Digest = strings.ToLower(tag)
	}
	f.cached = c.cache.find(f)
	return f, nil
}

// Remaining is the number of bytes that Fetch would download.
func (c *Client) Remaining(files []File, dir string) (bytes int64) {
	for _, f := range files {
		if f.cached == "" {
			bytes += c.transfer(f, dir).Remaining()
		}
	}
	return bytes
}

// Fetch puts the files in dir, each under its base name and checked against its hash.
func (c *Client) Fetch(ctx context.Context, files []File, dir string, progress *download.Progress) error {
	for _, f := range files {
		transfer := c.transfer(f, dir)
		// A cached copy goes through the same check as a download, which replaces it if it is damaged.
		if f.cached != "" {
			if err := download.Place(f.cached, transfer.Path); err != nil {
				return err
			}
		}
		if c.offline {
			if err := download.Verify(transfer.Path, f.Digest); err != nil {
				_ = os.Remove(transfer.Path)
				return fmt.Errorf("in the Hugging Face cache, %w; unset HF_HUB_OFFLINE to download it", err)
			}
		} else if err := c.web.Fetch(ctx, transfer, progress); err != nil {
			return explain(err, f.Repo)
		}
	}
	return nil
}

// Path is where Fetch puts the file.
func (f File) Path(dir string) string { return filepath.Join(dir, filepath.Base(f.Name)) }

func (c *Client) transfer(f File, dir string) download.File {
	return download.File{URL: c.url(f.Repo, f.Name), Path: f.Path(dir), Size: f.Size, Digest: f.Digest}
}

func (c *Client) url(repo, name string) string {
	return c.endpoint + (&url.URL{Path: "/" + repo + "/resolve/main/" + name}).EscapedPath()
}

// IsRepo reports whether name has the form org/repo.
func IsRepo(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789._-"
	word := func(s string) bool {
		return s != "" && s[0] != '.' && strings.Trim(strings.ToLower(s), allowed) == ""
	}
	org, repo, _ := strings.Cut(name, "/")
	return word(org) && word(repo)
}

var errOffline = errors.New("HF_HUB_OFFLINE is set and the Hugging Face cache lacks it")

// explain says what a failure means for the thing asked for, and what would cure it.
func explain(err error, what string) error {
	status, answered := errors.AsType[*download.StatusError](err)
	_, damaged := errors.AsType[*download.HashError](err)
	_, local := errors.AsType[*os.PathError](err)
	switch {
	case damaged || local || errors.Is(err, download.ErrDiskFull) || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, errOffline):
		return fmt.Errorf("%s is %w: %w", what, ErrUnavailable, err)
	case !answered:
		return fmt.Errorf("%w; check the network, HTTPS_PROXY and HF_ENDPOINT", err)
	case status.Header.Get("X-Error-Code") == "GatedRepo":
		return fmt.Errorf("%s is %w: it is gated; accept its terms on its page and set HF_TOKEN", what, ErrUnavailable)
	case status.Code == http.StatusUnauthorized:
		return fmt.Errorf("%s is %w: %w; check the name, and HF_TOKEN if it is private", what, ErrUnavailable, status)
	case status.Code == http.StatusForbidden || status.Code == http.StatusNotFound:
		return fmt.Errorf("%s is %w: %w", what, ErrUnavailable, status)
	}
	return fmt.Errorf("%s: %w; try again later, or set HF_ENDPOINT to a mirror", what, err)
}
