package price

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/models/chat"
)

var million = chat.Usage{Prompt: 1e6, Output: 1e6}

func withRules(t *testing.T, rules string) (*config.Values, error) {
	t.Helper()
	return config.NewLoader(config.NewSchema(Setting), config.Home{Dir: t.TempDir()}).Load(config.Input{Flags: map[string]string{"prices": rules}})
}

func TestListIsWhole(t *testing.T) {
	list := Builtin()
	if _, err := time.Parse(time.DateOnly, list.Date); err != nil || list.Source == "" || len(list.Providers) < 15 {
		t.Fatalf("%d providers from %q on %q", len(list.Providers), list.Source, list.Date)
	}
	for _, p := range list.Providers {
		if len(p.Models) == 0 || len(p.Hosts) == 0 {
			t.Fatalf("%s has no model or no host", p.Name)
		}
		for name, rates := range p.Models {
			want := (rates[0].Input*1000 + rates[0].Output*10) / 1e6
			got, source := Of(nil, p.Hosts[0], strings.ToUpper(name), chat.Usage{Prompt: 1000, Output: 10}, 1)
			if want <= 0 || math.Abs(got-want) > 1e-12 || !strings.Contains(source, list.Date) {
				t.Errorf("%s at %s costs %g (%s), want %g", name, p.Name, got, source, want)
			}
		}
	}
}

func TestNamesNeverGetANeighboursPrice(t *testing.T) {
	p := Provider{Name: "acme", Models: map[string][]Rate{}}
	for name, input := range map[string]float64{
		"big": 10, "big-2024-05-13": 20, "big-mini": 1, "big-mini-2024-07-18": 1, "dated-20250101": 3,
		"maker/solo-8b": 4, "one/twin": 5, "two/twin": 6,
	} {
		p.Models[name] = []Rate{{Input: input}}
	}
	for name, want := range map[string]float64{
		"big": 10, "big-2024-05-13": 20, "models/big": 10, "acme/big-mini": 1, "big-mini-2026-01-02": 1, "dated": 3, "solo-8b": 4, "two/twin": 6,
		"big-2026-01-02": 0, "big-nano": 0, "big-mini-high": 0, "bi": 0, "big:free": 0, "solo": 0, "solo-8b-0528": 0, "twin": 0, "mine/solo-8b": 0, "": 0,
	} {
		var got float64
		if rates := p.find(name); rates != nil {
			got = rates[0].Input
		}
		if got != want {
			t.Errorf("%q is priced at %g, want %g", name, got, want)
		}
	}
}

func TestOnlyOwnMachinesAreFree(t *testing.T) {
	for host, want := range map[string]string{
		"": "local", "127.0.0.1:11434": "local", "localhost": "local", "[::1]:80": "local", "192.168.1.9:8000": "local", "10.0.0.2": "local",
		"100.101.1.2": "local", "[fd00::1]:8080": "local", "box.lan": "local", "gpu:8000": "local",
		"203.0.113.9": "", "[2001:db8::1]": "", "llm.example.com": "", "api.openai.com.example.com": "", "api.openai.com": "", OllamaCloud: "",
	} {
		if cost, source := Of(nil, host, "some-model", million, 1); cost != 0 || source != want {
			t.Errorf("%q costs %g (%q), want %q", host, cost, source, want)
		}
	}
	for _, model := range []string{"gpt-oss:120b-cloud", "glm:cloud"} {
		if _, source := Of(nil, "127.0.0.1:11434", model, million, 1); source != "" {
			t.Errorf("%s is priced as %q", model, source)
		}
	}
}

func TestLongPromptsAndMissingCounts(t *testing.T) {
	checked := 0
	for _, p := range Builtin().Providers {
		for name, rates := range p.Models {
			if _, source := Of(nil, p.Hosts[0], name, chat.Usage{}, 1); source != "" {
				t.Fatalf("%s with no counts is priced as %q", name, source)
			}
			if len(rates) != 2 {
				continue
			}
			checked++
			long := chat.Usage{Prompt: rates[1].Above + 2}
			once, _ := Of(nil, p.Hosts[0], name, long, 1)
			inHalves, _ := Of(nil, p.Hosts[0], name, long, 2)
			if once != rates[1].cost(long) || inHalves != rates[0].cost(long) {
				t.Errorf("%s: %g at once and %g in halves, with rates %+v", name, once, inHalves, rates)
			}
		}
	}
	if checked == 0 {
		t.Error("no model has a rate for long prompts")
	}
}

func TestOwnPrices(t *testing.T) {
	settings, err := withRules(t, `[
		{"provider": "Groq", "model": "*/gpt-*-120b", "input": 1, "output": 2, "cached": 0.5},
		{"provider": "127.0.0.1:4000", "input": 3, "output": 4},
		{"provider": "*.example.com", "input": 0, "output": 0},
		{"provider": "*", "model": "any", "input": 5, "output": 5}]`)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		host, model string
		usage       chat.Usage
		want        string
	}{
		{"api.groq.com", "openai/GPT-oss-120b", million, "3 your price"},
		{"api.groq.com", "openai/gpt-oss-120b", chat.Usage{Prompt: 1e6, Cached: 5e5, Cost: new(9.0)}, "0.75 your price"},
		{"127.0.0.1:4000", "m", chat.Usage{Prompt: 1e6, Cached: 5e5}, "3 your price"},
		{"127.0.0.1:4000", "m", chat.Usage{}, "0 "},
		{"127.0.0.1:4001", "any", million, "0 local"},
		{"llm.example.com:8443", "m", chat.Usage{}, "0 your price"},
		{"example.org", "any", million, "10 your price"},
		{"example.org", "any-mini", million, "0 "},
		{"openrouter.ai", "m", chat.Usage{Prompt: 5, Cost: new(0.25)}, "0.25 as the server reported"},
	} {
		if cost, source := Of(settings, c.host, c.model, c.usage, 1); fmt.Sprint(cost, " ", source) != c.want {
			t.Errorf("%s at %s: %g %s, want %s", c.model, c.host, cost, source, c.want)
		}
	}
}

func TestBadRulesAreRefused(t *testing.T) {
	for rules, want := range map[string]string{
		`[{"provider": "groq", "input": 1}]`:                           "entry 1 needs provider, input and output",
		`[{"provider": "groq", "input": -1, "output": 1}]`:             "from 0 up",
		`[{"provider": "https://a.example", "input": 1, "output": 1}]`: "not a URL",
		`[{"provider": "groq", "input": 1, "output": 1, "modl": "a"}]`: `"model"`,
	} {
		if _, err := withRules(t, rules); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", rules, err)
		}
	}
}
