package provider

import "encoding/json"

// An openAIUsage is a reply's counts. Servers give its later fields shapes of their own, and none of those may fail a reply.
type openAIUsage struct {
	Prompt  count           `json:"prompt_tokens"`
	Output  count           `json:"completion_tokens"`
	Details json.RawMessage `json:"prompt_tokens_details"`
	// The rest is OpenRouter's. With the user's own key for the model, Cost is only OpenRouter's fee.
	Cost        json.RawMessage `json:"cost"`
	CostDetails json.RawMessage `json:"cost_details"`
	OwnKey      json.RawMessage `json:"is_byok"`
}

func (u openAIUsage) cached() int {
	if !present(u.Details) {
		return 0
	}
	var details struct {
		Cached count `json:"cached_tokens"`
	}
	_ = json.Unmarshal(u.Details, &details)
	return int(details.Cached)
}

func (u openAIUsage) cost() *float64 {
	cost := dollars(u.Cost)
	if cost == nil || string(u.OwnKey) != "true" {
		return cost
	}
	var details struct {
		Upstream json.RawMessage `json:"upstream_inference_cost"`
	}
	_ = json.Unmarshal(u.CostDetails, &details)
	if upstream := dollars(details.Upstream); upstream != nil {
		return new(*cost + *upstream)
	}
	return nil
}

// maxDollars is far above any request's cost, and keeps every sum finite.
const maxDollars = 1e6

func dollars(raw json.RawMessage) (amount *float64) {
	if len(raw) == 0 || json.Unmarshal(raw, &amount) != nil || amount == nil || *amount < 0 || *amount > maxDollars {
		return nil
	}
	return amount
}
