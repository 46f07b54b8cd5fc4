package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/extract"
	"github.com/oa/oa/internal/netenv"
)

// footerRoom is kept free for the line that says how to go on.
const footerRoom = 90

type fetchArgs struct {
	URL    string `json:"url" alias:"link,address,uri,href"`
	Page   int    `json:"page,omitempty" alias:"part,page_number"`
	Find   string `json:"find,omitempty" desc:"Show only passages with these words" alias:"search,query,pattern,keyword"`
	Full   bool   `json:"full,omitempty" desc:"Include menus" alias:"whole,all"`
	Render bool   `json:"render,omitempty" desc:"Run scripts first" alias:"javascript,js,browser"`
}

func (a *fetchArgs) Access(*tool.Env) (tool.Access, error) { return accessTo(a.URL) }

// Fetched is the data of web_fetch.
type Fetched struct {
	// URL is where the redirects ended.
	URL      string          `json:"url"`
	Title    string          `json:"title"`
	Content  string          `json:"content"`
	Page     int             `json:"page"`
	Pages    int             `json:"pages"`
	Matches  []extract.Match `json:"matches,omitempty"`
	Rendered bool            `json:"rendered"`
	Note     string          `json:"note,omitempty"`
}

func (s *Service) fetch(ctx context.Context, env *tool.Env, args fetchArgs) (tool.Result, error) {
	address, err := parseAddress(args.URL)
	if err != nil {
		return tool.Result{}, err
	}
	key := keyOf(env, "fetch", address)
	// A call for the address alone always asks the server: the page may be one that is being worked on.
	if kept := s.shelf.get(key); kept != nil && (args.Page > 1 || args.Find != "") && (kept.page.rendered || !args.Render) {
		return show(kept.page, address, args, env.Limit)
	}
	t, err := s.beginTrip(ctx, env, address)
	if err != nil {
		return tool.Result{}, err
	}
	defer t.guard.CloseIdleConnections()
	p, err := t.load(ctx, address, args.Render, anywhere)
	if err != nil {
		return failure(address, err, env)
	}
	p.Links = nil
	s.shelf.put(&shelved{key: key, page: p, bytes: len(p.Main) + len(p.Whole) + 64*len(p.Anchors)})
	return show(p, address, args, env.Limit)
}

// failure counts as untrusted, since nearly any error can repeat something that the server chose.
func failure(address *url.URL, err error, env *tool.Env) (tool.Result, error) {
	if refusal, ok := errors.AsType[*netenv.PrivateError](err); ok && !refusal.Redirected && !env.PublicOnly {
		err = fmt.Errorf("%w; the user can name it in a message", err)
	}
	return tool.Result{Untrusted: address.Host}, fmt.Errorf("%s: %w", extract.Clip(plain(address), env.Limit/5), err)
}

// show returns one page of the text, or the passages that were asked for.
func show(p *page, asked *url.URL, args fetchArgs, limit int) (tool.Result, error) {
	text, note := p.Main, p.note
	if args.Full {
		text = p.Whole
	} else if at := p.Anchors[extract.Place(p.address.Fragment)]; at > 0 && at < len(text) && len(text) > limit {
		text, note = text[at:], cmp.Or(note, "From its #"+extract.Clip(p.address.Fragment, 40)+" on")
	}
	header := headerOf(p, asked, note, limit/3)
	room := limit - len(header) - footerRoom
	pages := extract.Pages(text, room)
	data := Fetched{URL: plain(p.address), Title: p.Title, Page: max(args.Page, 1), Pages: len(pages), Rendered: p.rendered, Note: note}
	result := tool.Result{Untrusted: p.address.Host}
	// The footer says "part", since the text of a PDF has marks for its own pages.
	var footer string
	switch {
	case strings.TrimSpace(args.Find) != "" && args.Page <= 1:
		data.Content, data.Matches, footer = find(pages, p, args, room)
	case data.Page > len(pages):
		return result, fmt.Errorf("there is no page %d: the last is %d", data.Page, len(pages))
	case text == "":
		footer = "[It has no text.]"
	case data.Page < len(pages):
		data.Content = pages[data.Page-1]
		footer = fmt.Sprintf("[Part %d of %d. For more, call again with page=%d, or find=\"words\".]", data.Page, len(pages), data.Page+1)
	default:
		if data.Content = pages[data.Page-1]; len(pages) > 1 {
			footer = fmt.Sprintf("[Part %d of %[1]d, the end.]", len(pages))
		}
	}
	result.Output = header + strings.Trim(data.Content+"\n\n"+footer, "\n")
	result.Data, result.Links = data, extract.Links(data.Content)
	if plain(p.address) != plain(asked) {
		result.Links = append(result.Links, data.URL)
	}
	return result, nil
}

// headerOf says, within limit, what the text lacks, where it came from if that is elsewhere, and its title if the text does not.
func headerOf(p *page, asked *url.URL, note string, limit int) string {
	var header string
	add := func(line string) {
		if room := limit - len(header) - 2; room > 20 {
			header += extract.Clip(line, room) + "\n"
		}
	}
	if note != "" {
		add("[" + note + "]")
	}
	if plain(p.address) != plain(asked) {
		add("URL: " + plain(p.address))
	}
	if first, _, _ := strings.Cut(p.Main, "\n"); p.Title != "" && strings.TrimLeft(first, "# ") != p.Title {
		add("Title: " + p.Title)
	}
	if header == "" {
		return ""
	}
	return header + "\n"
}

// find lists the best passages that fit in room.
func find(pages []string, p *page, args fetchArgs, room int) (content string, shown []extract.Match, footer string) {
	matches := extract.FindToFill(pages, args.Find, room)
	if len(matches) == 0 {
		if !args.Full && len(extract.Find([]string{p.Whole}, args.Find)) > 0 {
			return "", nil, "[That is only outside this part of the page. Call again with full=true.]"
		}
		return "", nil, fmt.Sprintf("[No passage has those words. Try others, or read page=1 to %d.]", len(pages))
	}
	for _, m := range matches {
		entry := fmt.Sprintf("[page=%d] %s\n\n", m.Page, m.Text)
		if len(content)+len(entry) > room && shown != nil {
			break
		}
		content, shown = content+entry, append(shown, m)
	}
	footer = fmt.Sprintf("[%d of %d passages. To read on, call again with page=N in place of find.]", len(shown), len(matches))
	return extract.Clip(strings.TrimSpace(content), room), shown, footer
}
