package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A way is one way of showing the model its tools.
type way struct {
	name      string
	variables []string
}

func (b *bench) tools(ctx context.Context) error {
	chosen := slices.DeleteFunc(questions(), func(q question) bool { return !b.selected(q.name) })
	if len(chosen) == 0 {
		return fmt.Errorf("--only %s selects no question; names begin with ask", strings.Join(b.only, ","))
	}
	o, err := b.realOA(ctx)
	if err != nil {
		return err
	}
	defer o.shutdown()
	for _, w := range []way{
		{"found", []string{"OA_TOOL_CALLS=prompt", "OA_DECLARE_TOOLS=core"}},
		{"declared", []string{"OA_TOOL_CALLS=prompt", "OA_DECLARE_TOOLS=all"}},
		{"default", []string{"OA_TOOL_CALLS=auto", "OA_DECLARE_TOOLS=auto"}},
	} {
		if err := b.askAll(ctx, o.with(w.variables...), w.name, chosen); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	return nil
}

func (b *bench) askAll(ctx context.Context, o *oa, way string, chosen []question) error {
	// The prompt names the folder, so one path keeps the engine's cache of it from question to question.
	dir := filepath.Join(b.work, "shop")
	if err := layOutShop(ctx, dir); err != nil {
		return err
	}
	started := time.Now()
	if err := o.warmUp(ctx, dir); err != nil {
		return err
	}
	b.report.note(way+": first request, with the prompt unread", fmt.Sprintf("%.0f s", time.Since(started).Seconds()))

	var right, reached, limited, requests int
	var took time.Duration
	for _, q := range chosen {
		if err := layOutShop(ctx, dir); err != nil {
			return err
		}
		t, err := o.run(ctx, dir, io.Discard, "--max-turns", "4", "--max-time", b.toolTime.String(), "-p", q.ask)
		if err != nil {
			return err
		}
		verdict, used := "pass", t.toolsBeyondCore()
		if t.done.Status == "complete" && q.answeredBy(t.done.Text) {
			right++
		} else {
			verdict, err = "FAIL", b.keepFailure(q.name+"-"+way, dir, t, errors.New("the answer was: "+t.done.Text))
		}
		if err != nil {
			return err
		}
		if t.done.Status == "limit" {
			limited++
		}
		reached, requests, took = reached+min(len(used), 1), requests+len(t.usages()), took+t.took
		fmt.Printf("%-8s %s %s %3.0f s  %d requests  %-8s  %s\n", way, q.name, verdict, t.took.Seconds(), len(t.usages()), t.done.Status, strings.Join(used, " "))
	}
	count := float64(len(chosen))
	b.report.note(way+": right answers", outOf(right, len(chosen)))
	b.report.note(way+": used a tool beyond the core", outOf(reached, len(chosen)))
	b.report.note(way+": stopped by a limit", outOf(limited, len(chosen)))
	b.report.note(way+": mean cost of a question", fmt.Sprintf("%.1f requests, %.0f s", float64(requests)/count, took.Seconds()/count))
	return nil
}

// toolsBeyondCore names those that ran without an error, directly or through use_tool.
func (t turn) toolsBeyondCore() (used []string) {
	core := []string{"file_read", "file_write", "file_edit", "shell", "task_complete", "explore_tools", "use_tool"}
	called := map[string]string{}
	for _, e := range t.events {
		switch e.Type {
		case "tool_call":
			inner := struct{ Name string }{e.Name}
			if e.Name == "use_tool" {
				_ = json.Unmarshal(e.Args, &inner) // Arguments with no name leave it a core call.
			}
			called[e.ID] = inner.Name
		case "tool_result":
			if name := called[e.ID]; e.OK && name != "" && !slices.Contains(core, name) {
				used = append(used, name)
			}
		}
	}
	return used
}

// A question is answered by a reply that holds every fact and no decoy.
type question struct {
	name, ask     string
	facts, decoys []string
}

func (q question) answeredBy(reply string) bool {
	holds := func(text string) bool { return strings.Contains(strings.ToLower(reply), text) }
	return !slices.ContainsFunc(q.decoys, holds) && !slices.ContainsFunc(q.facts, func(fact string) bool { return !holds(fact) })
}

// questions have answers that cannot be guessed from their wording.
func questions() []question {
	return []question{
		{"ask-01", "Which file defines the function apply_voucher?", []string{"rebates.py"}, []string{"basket.py"}},
		{"ask-02", "What is RETRY_LIMIT set to in this project?", []string{"37"}, nil},
		{"ask-03", "Find the FIXME comment in the code and tell me what it says.", []string{"leap"}, nil},
		{"ask-04", "List all the .sql files in the project.", []string{"001_orders.sql", "top_buyers.sql"}, []string{"basket.py"}},
		{"ask-05", "What's in the assets folder?", []string{"heron.svg", "tariffs.csv"}, []string{"basket.py"}},
		{"ask-06", "What is the message of the latest commit?", []string{"cap vouchers"}, nil},
		{"ask-07", "Which git branch am I on?", []string{"winter-sale"}, nil},
		{"ask-08", "Which file has uncommitted changes?", []string{"courier.py"}, []string{"rebates.py", "basket.py"}},
	}
}

// layOutShop makes the questions' project anew, since a model may have changed it.
func layOutShop(ctx context.Context, dir string) error {
	const courier = "RETRY_LIMIT = 37\n\n\ndef label(order):\n    return order[\"address\"].upper()\n"
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := commit(ctx, dir, files{
		"README.md":              "# Shop\n\nA small web shop.\n",
		"shop/basket.py":         "def total(items):\n    return sum(item[\"price\"] for item in items)\n",
		"shop/courier.py":        courier,
		"shop/terms.py":          "def days_in_year(year):\n    # FIXME: leap years are ignored\n    return 365\n",
		"db/001_orders.sql":      "CREATE TABLE orders (id INTEGER PRIMARY KEY, buyer TEXT);\n",
		"reports/top_buyers.sql": "SELECT buyer, count(*) FROM orders GROUP BY buyer;\n",
		"assets/heron.svg":       "<svg></svg>\n",
		"assets/tariffs.csv":     "zone,price\nnorth,4\n",
	}, "-m", "Start the shop"); err != nil {
		return err
	}
	return errors.Join(
		git(ctx, dir, "checkout", "--quiet", "-b", "winter-sale"),
		commit(ctx, dir, files{"shop/rebates.py": "def apply_voucher(price, voucher):\n    return max(price - voucher, price / 2)\n"},
			"-m", "Cap vouchers at half the price"),
		files{"shop/courier.py": strings.Replace(courier, "upper", "title", 1)}.write(dir))
}
