package web

import (
	"encoding/base64"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/research/chart"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/web/webtest"
)

var hostile = `"'></title></pre></svg><img class=evil src=/evil onerror=alert(1)><script class=evil>alert(1)</script>` +
	"\n\n<form class=evil data-say=/stop><button>x</button></form>\n\n[a](javascript:alert(1)) ![b](/evil) \u202e\x1b[31m `<b class=evil>` " + strings.Repeat("W", 200)

// fill puts hostile text in every string that a value can hold, and gives each list some members.
func fill(v reflect.Value) {
	switch v.Interface().(type) {
	case time.Time:
		v.Set(reflect.ValueOf(time.Now()))
		return
	case json.RawMessage:
		text, _ := json.Marshal(map[string]string{hostile: hostile})
		v.SetBytes(text)
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(hostile)
	case reflect.Int, reflect.Int64:
		v.SetInt(3)
	case reflect.Float64:
		v.SetFloat(1.5)
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 3, 3))
		for i := range v.Len() {
			fill(v.Index(i))
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field)
			}
		}
	default:
	}
}

func hostileUpdate() (u api.DashboardUpdate) {
	fill(reflect.ValueOf(&u).Elem())
	b := u.Dashboard
	b.Changes[0].State, b.Work[0].State, b.Session.Status, b.Approvals[0].Diff, b.Experiments[0].Earlier = lucid.Ready, shift.Running, history.Running, "", false
	b.Experiments[0].Runs[0].Verdict, b.Reports[0].Ended = chart.Kept, time.Time{}
	event := u.Events[0]
	u.Closing, u.Events, event.Diff = false, nil, ""
	for _, kind := range []agent.EventType{
		agent.EventUser, agent.EventReasoning, agent.EventToolCall, agent.EventToolResult, agent.EventRetry, agent.EventText, agent.EventNotice, agent.EventDone,
	} {
		event.Type = kind
		u.Events = append(u.Events, event)
	}
	return u
}

func checkInert(t *testing.T, p *webtest.Page) {
	t.Helper()
	p.Eval(`document.querySelectorAll("details").forEach((e) => e.open = true)`)
	for fault, expression := range map[string]string{
		"an element of the text's": `!!document.querySelector(".evil, main img, main script, [onerror], [style]")`,
		"a link of the text's":     `[...document.querySelectorAll("a")].some((a) => !a.getAttribute("href").startsWith("#"))`,
		"a part that failed":       `document.body.textContent.includes("cannot be shown")`,
		"more width than a phone":  `document.documentElement.scrollWidth > document.documentElement.clientWidth`,
		"no sign of the text":      `!document.body.innerText.includes("<img class=evil")`,
	} {
		if p.Eval(expression) != "false" {
			t.Errorf("the page has %s", fault)
		}
	}
	if faults := p.Faults(); len(faults) > 0 {
		t.Errorf("the browser says %q", faults)
	}
}

func TestBrowserShowsHostileTextInEveryFieldAsText(t *testing.T) {
	for _, place := range []string{"", "#conversation=c"} {
		s := newStage(t)
		p := webtest.Open(t, s.link.URL)
		p.Size(360, 700, "light")
		<-s.watches
		if place != "" {
			p.Eval(`location.hash = ` + webtest.Quote(place))
			<-s.watches
		}
		s.updates <- hostileUpdate()
		p.Until(`document.querySelectorAll("#log > li").length >= 5`)
		if checkInert(t, p); p.Eval(`/[\u202e\x1b]/.test(document.body.textContent)`) != "false" {
			t.Error("the page has a character that turns a line round")
		}
		p.Go("data:text/html;base64," + base64.StdEncoding.EncodeToString(chart.Page(hostileUpdate().Dashboard.Experiments[0].Experiment)))
		p.Until(`document.querySelector(".exported .runs")`)
		checkInert(t, p)
	}
}

func TestBrowserKeepsFocusAndTypingThroughUpdates(t *testing.T) {
	s := newStage(t)
	change := func(id int64, title string) api.Change {
		return api.Change{Record: lucid.Record{ID: id, State: lucid.Ready, Proposal: lucid.Proposal{Title: title}}}
	}
	p := webtest.Open(t, "file://"+s.link.File)
	s.updates <- api.DashboardUpdate{Dashboard: &api.Dashboard{Changes: []api.Change{change(1, "Mine")}}}
	p.Click("Reject…")
	p.Type("input", "too risky")
	asked := []api.Approval{{Event: agent.Event{ID: "q", Session: "s", Name: "shell"}}}
	for _, next := range []struct {
		board api.Dashboard
		shows string
	}{
		{api.Dashboard{Approvals: asked, Changes: []api.Change{change(2, "Newer"), change(1, "Mine")}}, "1 approval to answer and 2 changes"},
		{api.Dashboard{Changes: []api.Change{change(1, "Mine")}}, "You have 1 change to review."},
	} {
		s.updates <- api.DashboardUpdate{Dashboard: &next.board}
		if p.Shows(next.shows); p.Eval(`document.activeElement.value + document.activeElement.checkVisibility()`) != "too riskytrue" {
			t.Errorf("with %q, the field has lost its focus or its text", next.shows)
		}
		var tree struct {
			Nodes []struct{ Role, Name struct{ Value string } }
		}
		_ = json.Unmarshal(p.Send("Accessibility.getFullAXTree", `{}`), &tree)
		controls := 0
		for _, node := range tree.Nodes {
			if slices.Contains(strings.Fields("button link textbox combobox region heading"), node.Role.Value) {
				if controls++; node.Name.Value == "" {
					t.Errorf("a %s has no name for a screen reader", node.Role.Value)
				}
			}
		}
		if controls == 0 {
			t.Error("a screen reader finds nothing")
		}
	}
	if got := p.Eval(`document.querySelectorAll("article").length + " " + document.title + " " + location.hash + document.cookie`); got != "1 (1) oa morning page " {
		t.Errorf("cards, title, fragment and cookies: %q", got)
	}
}
