package chart

import (
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	webassets "github.com/oa/oa/assets/web"
)

// Style is the style sheet of SVG and Figure. Its colours are the dashboard's.
//
//go:embed chart.css
var Style string

// Figure is the chart with its figures, its key and a table of the runs, newest first.
func Figure(e Experiment) string { return figure(e, "") }

func figure(e Experiment, tableAttribute string) string {
	if len(e.Runs) == 0 {
		return `<p class="quiet">No run has been made yet.</p>`
	}
	var b strings.Builder
	way := map[bool]string{true: "higher", false: "lower"}[e.Higher]
	b.WriteString(`<figure class="chart"><dl class="figures">`)
	fact := func(name, value string) {
		fmt.Fprintf(&b, "<div><dt>%s</dt><dd>%s</dd></div>", html.EscapeString(name), html.EscapeString(value))
	}
	kept := e.kept()
	if len(kept) > 0 {
		fact("Baseline", e.amount(kept[0]))
		fact("Now", e.amount(kept[len(kept)-1]))
		fact("Change", e.change(kept[0], kept[len(kept)-1]))
	}
	changed, tried := e.changes()
	fact("Changes kept", fmt.Sprintf("%d of %d", changed, tried))
	fmt.Fprintf(&b, `</dl>%s<figcaption><span>%s by run; %s is better</span>`, SVG(e), html.EscapeString(e.Metric), way)
	for _, key := range [][2]string{{Kept, "kept"}, {Discarded, "discarded"}, {"open", "undecided"}, {"failed", "failed"}} {
		if slices.ContainsFunc(e.Runs, func(r Run) bool { return r.mark() == key[0] }) {
			fmt.Fprintf(&b, `<span class="key %s">%s</span>`, key[0], key[1])
		}
	}
	if e.noise() > 0 && len(kept) > 0 {
		fmt.Fprintf(&b, `<span class="key noise">noise, ±%s</span>`, html.EscapeString(strings.TrimSpace(number(e.Noise, 2)+" "+e.Unit)))
	}
	fmt.Fprintf(&b, `</figcaption></figure><details%s><summary>%s</summary><table class="runs"><thead><tr>`+
		`<th scope="col">Run</th><th scope="col">Value</th><th scope="col">Verdict</th><th scope="col">What was tried</th></tr></thead><tbody>`,
		tableAttribute, english.Plural(len(e.Runs), "run", ""))
	for _, r := range slices.Backward(e.Runs) {
		fmt.Fprintf(&b, `<tr class="%s"><th scope="row">%d</th><td>%s</td><td>%s</td><td>%s`, r.mark(), r.Number,
			html.EscapeString(e.valueOf(r)), html.EscapeString(strings.ReplaceAll(r.Verdict, "_", " ")), html.EscapeString(r.Description))
		if r.Commit != "" {
			fmt.Fprintf(&b, " <code>%s</code>", html.EscapeString(fmt.Sprintf("%.8s", r.Commit)))
		}
		if !r.At.IsZero() {
			fmt.Fprintf(&b, " <small>%s</small>", r.At.Local().Format("2 Jan 15:04"))
		}
		b.WriteString("</td></tr>")
	}
	return b.String() + "</tbody></table></details>"
}

// Page shows the experiments in the order given. It loads nothing and runs nothing.
func Page(experiments ...Experiment) []byte {
	title := "Experiments"
	if len(experiments) == 1 {
		title = cmp.Or(experiments[0].Name, title)
	}
	page := fmt.Appendf(nil, `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>%[1]s</title><style>%[2]s%[3]s</style></head><body><main class="exported"><h1>%[1]s</h1>
`, html.EscapeString(title), webassets.Base, Style)
	for _, e := range experiments {
		page = append(page, `<section class="card">`...)
		if len(experiments) > 1 {
			page = fmt.Appendf(page, "<h2>%s</h2>", html.EscapeString(cmp.Or(e.Name, e.Metric)))
		}
		page = fmt.Appendf(page, `<p>%s <span class="quiet">%s</span></p>%s</section>`+"\n", html.EscapeString(e.Summary()), html.EscapeString(e.State), figure(e, " open"))
	}
	return append(page, "</main></body></html>\n"...)
}
