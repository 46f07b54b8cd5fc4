package page

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

// A journal is a tab's latest console messages, uncaught errors and failed requests.
type journal struct {
	entries []entry
	dropped int
	// errors counts those that the model has not been told of.
	errors int
}

type entry struct {
	text  string
	times int
}

const (
	mostEntries  = 1000
	longestEntry = 16 << 10
)

func (j *journal) add(text string, failure bool) {
	if failure {
		j.errors++
	}
	text = strings.Clone(outline.Clip(text, longestEntry))
	if last := len(j.entries) - 1; last >= 0 && j.entries[last].text == text {
		j.entries[last].times++
		return
	}
	if j.entries = append(j.entries, entry{text, 1}); len(j.entries) > mostEntries {
		j.entries, j.dropped = slices.Delete(j.entries, 0, 1), j.dropped+1
	}
}

func isFavicon(url string) bool { return strings.HasSuffix(url, "/favicon.ico") }

func (d *Driver) followConsole(t *tab, s *chrome.Session) {
	listen(d, s, runtime.ConsoleAPICalled, func(e runtime.EventConsoleAPICalled) {
		failure := e.Type == runtime.ConsoleAPICalledTypeError || e.Type == runtime.ConsoleAPICalledTypeAssert
		t.journal.add(string(e.Type)+": "+message(e.Args), failure)
	})
	listen(d, s, runtime.ExceptionThrown, func(e runtime.EventExceptionThrown) {
		text := "uncaught: " + thrown(e.ExceptionDetails)
		if url := e.ExceptionDetails.URL; url != "" {
			text += fmt.Sprintf(" (%s:%d)", outline.Clip(path.Base(url), 60), e.ExceptionDetails.LineNumber+1)
		}
		t.journal.add(text, true)
	})
	listen(d, s, cdplog.EntryAdded, func(e cdplog.EventEntryAdded) {
		// Failed requests are noted from the traffic, which knows their method.
		// A sandboxed frame complains of the driver's own timers.
		if e.Entry.Source != cdplog.EntrySourceNetwork && e.Entry.Level != cdplog.EntryLevelVerbose && !strings.HasPrefix(e.Entry.Text, "Blocked script execution") {
			t.journal.add(string(e.Entry.Level)+": "+e.Entry.Text, e.Entry.Level == cdplog.EntryLevelError)
		}
	})
}

// message writes the arguments of console.log as the console would.
func message(args []*runtime.RemoteObject) string {
	var parts []string
	for _, arg := range args {
		parts = append(parts, preview(arg))
	}
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	var b strings.Builder
	format, rest := parts[0], parts[1:]
	for i := 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) || len(rest) == 0 || strings.IndexByte("sdifoOc", format[i+1]) < 0 {
			b.WriteByte(format[i])
			continue
		}
		if i++; format[i] != 'c' {
			b.WriteString(rest[0])
		}
		rest = rest[1:]
	}
	return strings.Join(append([]string{b.String()}, rest...), " ")
}

func preview(o *runtime.RemoteObject) string {
	var text string
	if json.Unmarshal(o.Value, &text) == nil && o.Type == runtime.RemoteObjectTypeString {
		return text
	}
	list := o.Subtype == runtime.RemoteObjectSubtypeArray
	if o.Preview == nil || o.Subtype != "" && !list {
		return cmp.Or(string(o.Value), o.Description, string(o.Subtype), string(o.Type))
	}
	var parts []string
	for _, p := range o.Preview.Properties {
		if list {
			parts = append(parts, p.Value)
		} else {
			parts = append(parts, p.Name+": "+p.Value)
		}
	}
	if o.Preview.Overflow {
		parts = append(parts, "…")
	}
	if list {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// thrown returns an exception's message without its stack.
func thrown(e *runtime.ExceptionDetails) string {
	if e.Exception == nil {
		return e.Text
	}
	text, _, _ := strings.Cut(preview(e.Exception), "\n    at ")
	return text
}

// Console lists the tab's console messages, uncaught errors and failed requests, newest first.
// With networkOnly it lists the requests alone.
func (d *Driver) Console(ctx context.Context, call Call, networkOnly bool) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		var lines []string
		d.update(func() {
			j := &a.tab.journal
			for _, e := range slices.Backward(j.entries) {
				if e.times > 1 {
					e.text += fmt.Sprintf(" (%d times)", e.times)
				}
				if !networkOnly || strings.HasPrefix(e.text, "network: ") {
					lines = append(lines, e.text)
				}
			}
			if j.errors = 0; j.dropped > 0 {
				lines = append(lines, fmt.Sprintf("(%d older messages were dropped)", j.dropped))
			}
		})
		switch {
		case len(lines) > 1:
			a.note("Newest first:")
		case len(lines) == 1:
		case networkOnly:
			a.note("No request has failed.")
		default:
			a.note("No console messages, errors or failed requests.")
		}
		name := "console"
		if networkOnly {
			name = "network"
		}
		return a.print(name, d.scrub(strings.Join(lines, "\n")))
	})
}
