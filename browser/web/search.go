package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/extract"
	"github.com/oa/oa/browser/web/search"
	"github.com/oa/oa/internal/netenv"
)

const (
	usualResults = 8
	maxResults   = 20
	// leastSnippet is what each result is given before another is added.
	leastSnippet = 80
)

type searchArgs struct {
	Query   string `json:"query" alias:"q,search,text,keywords,terms,search_query"`
	Count   int    `json:"max_results,omitempty" alias:"count,num_results,limit,n"`
	Recency string `json:"recency,omitempty" enum:"day,week,month,year" alias:"time_range,freshness,period"`
	Offset  int    `json:"offset,omitempty" alias:"skip,start"`
}

func (s *Service) search(ctx context.Context, env *tool.Env, args searchArgs) (tool.Result, error) {
	c := s.callerOf(ctx)
	switch {
	case c == nil:
		return tool.Result{}, errors.New("this call has no caller")
	case strings.TrimSpace(args.Query) == "":
		return tool.Result{}, errors.New("query is empty; give a few words to look for")
	}
	s.KeepKeys(c)
	offset := min(max(args.Offset, 0), maxResults)
	count := min(offset+min(cmp.Or(max(args.Count, 0), usualResults), maxResults), maxResults)
	answer, err := s.searcher.Search(ctx, c, search.Query{Text: args.Query, Count: count, Recency: args.Recency})
	if err != nil {
		return tool.Result{}, err
	}
	var failures []string
	for _, f := range answer.Failures {
		failures = append(failures, f.Provider+" "+f.Reason+".")
	}
	if answer.Provider == "" {
		return tool.Result{Data: answer, Failed: true, Output: unanswered(answer.Failures, failures, env.Limit)}, nil
	}
	var header string
	if failures != nil {
		header = "[" + extract.Clip("From "+answer.Provider+", as "+strings.Join(failures, " "), env.Limit/4) + "]\n"
	}
	if len(answer.Results) <= offset {
		none := "No results. Try fewer or other words."
		if len(answer.Results) > 0 {
			none = fmt.Sprintf("There are only %d results.", len(answer.Results))
		}
		return tool.Result{Data: answer, Output: header + none}, nil
	}
	answer.Results = answer.Results[offset:]
	list, links := listResults(answer.Results, offset, env.Limit-len(header))
	source := "a web search"
	if netenv.Local(answer.Host) {
		// Like a local page, it may lead to others.
		source = answer.Host
	}
	return tool.Result{Output: header + list, Data: answer, Untrusted: source, Links: links}, nil
}

func unanswered(failures []search.Failure, reasons []string, limit int) string {
	repair := "Try later, or use web_fetch on a known address."
	if len(failures) == 0 {
		return "No search provider is set up. The owner can set search.url, or export TAVILY_API_KEY."
	}
	if len(failures) == 1 && slices.ContainsFunc(failures, func(f search.Failure) bool { return f.Blocked }) {
		repair += " The owner can add a provider with TAVILY_API_KEY, BRAVE_API_KEY or JINA_API_KEY."
	}
	return extract.Clip("The search failed: "+strings.Join(reasons, " "), limit-len(repair)-1) + " " + repair
}

// listResults shortens snippets before it leaves results out.
func listResults(results []search.Result, offset, limit int) (list string, links []string) {
	const footerRoom = 50
	var heads, snippets []string
	room := limit - footerRoom
	for i, r := range results {
		head := fmt.Sprintf("%d. %s\n%s\n", offset+i+1, extract.Clip(r.Title, limit/6), r.URL)
		if room < len(head)+1+leastSnippet*(i+1) && i > 0 {
			break
		}
		room -= len(head) + 2
		heads, snippets, links = append(heads, head), append(snippets, r.Snippet), append(links, r.URL)
	}
	share := fairShare(snippets, room)
	for i, head := range heads {
		list += strings.TrimSpace(head+extract.Clip(snippets[i], share)) + "\n\n"
	}
	list = extract.Clip(list, limit-footerRoom+2)
	if left := len(results) - len(heads); left > 0 {
		list += fmt.Sprintf("[%d more: call again with offset=%d.]", left, offset+len(heads))
	}
	return strings.TrimSpace(list), links
}

// fairShare returns the length to which the longer texts have to be cut for all to fit in room.
func fairShare(texts []string, room int) int {
	lengths := make([]int, len(texts))
	for i, text := range texts {
		lengths[i] = len(text)
	}
	slices.Sort(lengths)
	for i, length := range lengths {
		if share := room / (len(lengths) - i); length > share {
			return max(share, 0)
		}
		room -= length
	}
	return math.MaxInt
}
