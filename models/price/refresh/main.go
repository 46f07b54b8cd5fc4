// Refresh prints assets/prices.json anew, for the same providers, from LiteLLM's table of prices:
//
//	go run ./models/price/refresh model_prices_and_context_window.json VERSION > prices.json
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/models/price"
)

// An entry is a model in the source, whose field names hold the sizes of prompt that they are for.
type entry map[string]json.RawMessage

func field[T any](e entry, name string) (value T) {
	_ = json.Unmarshal(e[name], &value)
	return value
}

func (e entry) rate(suffix string, above int) price.Rate {
	perMillion := func(name string) float64 { return math.Round(field[float64](e, name+suffix)*1e12) / 1e6 }
	rate := price.Rate{Input: perMillion("input_cost_per_token"), Output: perMillion("output_cost_per_token"), Above: above}
	if cached := perMillion("cache_read_input_token_cost"); cached > 0 {
		rate.Cached = &cached
	}
	return rate
}

var longPrompt = regexp.MustCompile(`^input_cost_per_token(_above_(\d+)k_tokens)$`)

func (e entry) rates() (rates []price.Rate) {
	for _, tier := range field[[]entry](e, "tiered_pricing") {
		rates = append(rates, tier.rate("", int(field[[2]float64](tier, "range")[0])))
	}
	if rates == nil {
		rates = append(rates, e.rate("", 0))
		for name := range e {
			if m := longPrompt.FindStringSubmatch(name); m != nil {
				thousands, _ := strconv.Atoi(m[2])
				rates = append(rates, e.rate(m[1], thousands*1000))
			}
		}
	}
	slices.SortFunc(rates, func(a, b price.Rate) int { return cmp.Compare(a.Above, b.Above) })
	// The source also writes 0 for a price that it does not know.
	if slices.ContainsFunc(rates, func(r price.Rate) bool { return r.Input == 0 || r.Output == 0 }) {
		return nil
	}
	return rates
}

func modelsOf(provider string, source map[string]entry) map[string][]price.Rate {
	models := map[string][]price.Rate{}
	for _, key := range slices.Sorted(maps.Keys(source)) {
		e := source[key]
		if field[string](e, "litellm_provider") != provider || field[string](e, "mode") != "chat" || strings.HasPrefix(key, "ft:") {
			continue
		}
		if rates := e.rates(); rates != nil {
			models[strings.ToLower(strings.TrimPrefix(key, provider+"/"))] = rates
		}
	}
	return models
}

// innerList matches a list of hosts or of rates, which gets one line so that a change of price is one line of a diff.
var innerList = regexp.MustCompile(`\[[^\[\]]*\]`)

func refresh(path, version string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var source map[string]entry
	if err := json.Unmarshal(data, &source); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	list := price.Builtin()
	list.Source = "model_prices_and_context_window.json of LiteLLM " + version + " (github.com/BerriAI/litellm, MIT licence, copyright Berri AI)"
	list.Date = time.Now().Format(time.DateOnly)
	for i, p := range list.Providers {
		list.Providers[i].Models = modelsOf(p.SourceName, source)
	}
	data, err = json.MarshalIndent(list, "", " ")
	return innerList.ReplaceAllFunc(data, func(list []byte) []byte { return bytes.Join(bytes.Fields(list), nil) }), err
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: refresh FILE VERSION")
	}
	data, err := refresh(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", data)
}
