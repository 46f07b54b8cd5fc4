package provider

import (
	"fmt"
	"testing"
)

func TestCachedTokensAndCost(t *testing.T) {
	for usage, want := range map[string]string{
		`"prompt_tokens_details":{"cached_tokens":7},"cost":0.25`: "7 0.25",
		`"cost":0`: "0 0",
		`"cost":0.25,"cost_details":{"upstream_inference_cost":1}`:                "0 0.25",
		`"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":1}`: "0 1.25",
		`"cost":0.25,"is_byok":true,"cost_details":null`:                          "0 unknown",
		`"cost":{"total_cost":1},"prompt_tokens_details":[]`:                      "0 unknown",
		`"cost":null,"prompt_tokens_details":null`:                                "0 unknown",
		`"cost":-1`: "0 unknown",
	} {
		var d draft
		if err := decodeOpenAI([]byte(`{"usage":{"prompt_tokens":9,`+usage+`}}`), &d); err != nil || d.usage.Prompt != 9 {
			t.Fatalf("%s: %+v, %v", usage, d.usage, err)
		}
		cost := "unknown"
		if d.usage.Cost != nil {
			cost = fmt.Sprint(*d.usage.Cost)
		}
		if got := fmt.Sprint(d.usage.Cached, " ", cost); got != want {
			t.Errorf("%s gives %s, want %s", usage, got, want)
		}
	}
}
