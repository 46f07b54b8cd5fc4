package web

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"html"
	"html/template"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	webassets "github.com/oa/oa/assets/web"
	"github.com/oa/oa/dream/research/chart"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/display"
)

// A screen knows what one page shows, and sends it only what differs.
type screen struct {
	sight
	// home is the project that `oa web` was run in.
	home  string
	shown map[string]string
	log   transcript
}

// partNames are the templates that fill the frame's elements of the same ids.
var partNames = strings.Fields("greeting projects decide night experiments running agenda conversations spend about asking")

func (s *screen) draw(news api.DashboardUpdate, now time.Time) (u update) {
	if news.Dashboard != nil {
		v := view{Dashboard: *news.Dashboard, Chosen: s.Project, Home: s.home, now: now}
		if s.shown == nil {
			s.shown = map[string]string{}
		}
		u.Parts, u.Title, u.Project = map[string]string{}, v.title(), v.Target()
		for _, name := range partNames {
			content := render(name, v)
			if last, sent := s.shown[name]; !sent || last != content {
				u.Parts[name], s.shown[name] = content, content
			}
		}
	}
	for _, e := range news.Events {
		s.log.add(e)
	}
	u.Log = s.log.news()
	return u
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"markdown": markdown, "diffLines": diffLines, "arguments": display.Arguments,
		"clean": display.Clean, "reveal": display.Reveal, "join": strings.Join,
		"span": shift.Span, "plural": func(n int, noun string) string { return english.Plural(n, noun, "") },
		"count":   func(n int) string { return humanize.Comma(int64(n)) },
		"dollars": dollars, "ticks": ticks,
		"figure": func(e api.Experiment) template.HTML { return template.HTML(chart.Figure(e.Experiment)) },
		"digest": func(texts ...string) string {
			return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(texts, "\x00"))))
		},
		"either": cmp.Or[string],
	}).Parse(webassets.Parts))
})

// render also takes out what could turn a line round or hide a part of it, in whichever field that stands.
func render[Data any](name string, data Data) string {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, data); err != nil {
		return `<p class="problem">` + html.EscapeString("This part cannot be shown: "+err.Error()) + "</p>"
	}
	return strings.TrimSpace(display.Printable(out.String()))
}

// ticks sets what stands between backticks as code.
func ticks(text string) template.HTML {
	parts := strings.Split(html.EscapeString(text), "`")
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}

func dollars(amount float64) string {
	if amount > 0 && amount < 0.005 {
		return "under $0.01"
	}
	return fmt.Sprintf("$%.2f", amount)
}
