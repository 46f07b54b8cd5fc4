package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/models/chat"
)

// The failures that a caller may want to mend by itself. Each is wrapped in an error that names the repair.
var (
	ErrUnreachable = errors.New("cannot reach the model server")
	ErrNoModel     = errors.New("no such model")
	ErrKey         = errors.New("not authorised")
)

const (
	keyFlags   = "`oa \"/endpoint URL --auth KEY\"` or --api-key"
	urlFlags   = "`oa \"/endpoint URL\"` or --backend-url"
	modelFlags = "`oa \"/model NAME\"` or --model"
)

// A phrasebook holds the ways in which servers word their errors, in lower case.
type phrasebook struct {
	overflow, window, prompt, noTools, noSchema, badCall, rawCall *regexp.Regexp
	noModel, noCredit, badKey, noImages, noMemory, lasting, wait  *regexp.Regexp
}

var phrases = sync.OnceValue(func() phrasebook {
	anyOf := func(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }
	const unsupported = `(?:not supported|unsupported|not enabled|not allowed|not permitted|not available|unavailable)`
	const rejects = `(?:not support|n't support|unsupported|unknown|unrecognized|unexpected)`
	return phrasebook{
		overflow: anyOf(`exceed_context_size`, `context.length.exceeded`, `maximum (?:context|prompt|model) length`,
			`(?:exceed\w*|greater than|longer than|larger than).{0,40}context (?:size|length|window)`,
			`context (?:size|window) (?:has been |is )?exceeded`, `reduce the length of the (?:messages|prompt)`,
			`(?:prompt|input) (?:is )?too long`, `context (?:overflow|length of only)`, `input token count.*exceeds`),
		window: anyOf(`(?:context|prompt|model) (?:length|size|window)(?: is| of only| of)? \(?(\d+)`, `n_ctx\W+(\d+)`,
			`> (\d+) maximum`, `limit (\d+), requested`),
		prompt: anyOf(`(\d+) (?:in the messages|input tokens|of text input|tokens >)`, `resulted in (\d+)`, `(?:request|input|prompt) \((\d+) tokens`,
			`(?:n_keep|n_prompt_tokens)\W+(\d+)`, `keep the first (\d+)`, `limit \d+, requested (\d+)`),
		noTools: anyOf(rejects+`[^.]{0,40}\b(?:tools|tool[ _](?:use|call\w*|choice)|function call\w*)(?:$|[^.\[\w]|\.(?:\s|$))`,
			`\b(?:tools|tool[ _](?:use|calls?|calling)|function calling)\W{1,3}(?:\w+ ){0,3}`+unsupported,
			`enable-auto-tool-choice`, `tool-call-parser`, `--jinja`, `support tool use`),
		noSchema: anyOf(`response.format`, `json.schema`, `structured output`, `grammar`, `guided.(?:json|decoding)`, `invalid format`, `\.format of type`),
		badCall: anyOf(`tool_use_failed`, `(?:pars\w+|invalid|malformed) (?:the )?tool.call(?:\W|$)`, `failed to parse input at pos`,
			`xml syntax error`, `tool call validation failed`),
		rawCall: anyOf(`(?s)raw='(.*)', err=`, `(?s)at pos \d+: (.*)`),
		noModel: anyOf(`model_not_found`, `\bmodel\b.{0,200}(?:not found|not exist|decommissioned)`,
			`(?:invalid|not a valid|no such|unknown) model`, `no models loaded`, `no endpoints found for`),
		noCredit: anyOf(`insufficient.(?:quota|credit|balance|funds)`, `credit balance`, `out of credit`),
		badKey:   anyOf(`(?:invalid|incorrect|wrong|missing|valid).api.key`, `api key (?:is )?(?:not valid|invalid)`),
		noImages: anyOf(rejects+`.{0,30}(?:image|vision|multimodal)`, `image.{0,30}`+unsupported, `(?:required for|support) image input`, `not a multimodal`),
		noMemory: anyOf(`more system memory`, `out of memory`, `insufficient (?:memory|system resources)`),
		lasting:  anyOf(`(?:unable|failed) to load model`, `error loading model`, `jinja`, `raise_exception`),
		wait:     anyOf(`(?:try again|retry) in ((?:[\d.]+(?:ms|h|m|s))+)`),
	}
})

// explain turns a refusal of a chat request into an error that the agent or the user can act on.
func (x *exchange) explain(ctx context.Context, r *refusal) error {
	p, words, detail := phrases(), r.words(), x.scrub(r.message)
	switch {
	case r.status == http.StatusUnauthorized, r.status == http.StatusPaymentRequired, r.status == http.StatusTooManyRequests:
	case p.overflow.MatchString(words), r.status == http.StatusRequestEntityTooLarge:
		return &chat.OverflowError{
			Window: cmp.Or(r.window, number(p.window, words)),
			Prompt: cmp.Or(r.prompt, number(p.prompt, words)),
			Detail: cmp.Or(detail, "the request is too large"),
		}
	case p.badCall.MatchString(words):
		return &chat.BadCallError{Generated: x.redact(cmp.Or(r.generated, captured(p.rawCall, r.message))), Detail: detail}
	case len(x.req.Tools) > 0 && p.noTools.MatchString(words):
		return fmt.Errorf("%w: %s", chat.ErrNoTools, detail)
	case len(x.req.Schema) > 0 && p.noSchema.MatchString(words):
		return fmt.Errorf("%w: %s", chat.ErrNoSchema, detail)
	case p.noImages.MatchString(words):
		return fmt.Errorf("the model %s cannot see images (%s); choose a vision model with %s", x.Name, detail, modelFlags)
	case p.noMemory.MatchString(words):
		return fmt.Errorf("the server has too little memory for %s (%s); close other programs, lower --context-tokens, or choose a smaller model with %s",
			x.Name, detail, modelFlags)
	case r.lacksModel():
		return x.missingModel(x.Name, x.survey(ctx))
	}
	return x.explainStatus(r)
}

func (r *refusal) lacksModel() bool {
	return r.status < http.StatusInternalServerError && phrases().noModel.MatchString(r.words())
}

func (r *refusal) lacksRoute() bool {
	return r.header != nil && !r.lacksModel() &&
		(r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed || r.status == http.StatusNotImplemented)
}

// explainStatus explains the refusals that any route may give.
func (s *server) explainStatus(r *refusal) error {
	p, words := phrases(), r.words()
	said := cmp.Or(s.scrub(r.message), http.StatusText(r.status))
	if r.status != 0 {
		said = fmt.Sprintf("HTTP %d: %s", r.status, said)
	}
	switch {
	case r.status == http.StatusPaymentRequired, p.noCredit.MatchString(words):
		return fmt.Errorf("the account at %s is out of credit (%s); add credit there, or switch with %s", s.URL, said, urlFlags)
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden, p.badKey.MatchString(words):
		if s.Key == "" {
			return fmt.Errorf("%w: %s wants an API key (%s); give one with %s", ErrKey, s.URL, said, keyFlags)
		}
		return fmt.Errorf("%w: %s refused the API key (%s); give a valid one with %s", ErrKey, s.URL, said, keyFlags)
	case r.status/100 == 3:
		target, _, _ := strings.Cut(r.header.Get("Location"), "?")
		return fmt.Errorf("%s redirects to %s, where neither key nor prompt is sent unasked; if you trust that address, name it with %s",
			s.URL, s.scrub(target), urlFlags)
	case r.lacksRoute():
		return s.noAPI(said)
	case r.status == http.StatusTooManyRequests:
		return r.passing(afterLimit, fmt.Errorf("%s is limiting requests (%s); try later, or switch with %s", s.URL, said, urlFlags))
	case r.loading():
		return r.passing(whileLoading, fmt.Errorf("%s is still loading its model; try later", s.URL))
	case (r.status == 0 || r.status == http.StatusRequestTimeout || r.status >= http.StatusInternalServerError) && !p.lasting.MatchString(words):
		return r.passing(afterFault, fmt.Errorf("the model server at %s failed (%s); look at its log, or try later", s.URL, said))
	}
	return fmt.Errorf("the model server at %s refused the request (%s); look at its log, or choose another model with %s", s.URL, said, modelFlags)
}

func (r *refusal) loading() bool {
	return r.status == http.StatusServiceUnavailable && strings.Contains(r.words(), "loading model")
}

func (s *server) noAPI(said string) error {
	return fmt.Errorf("%s has no chat API (%s); check the address and --backend, and set it with %s", s.URL, said, urlFlags)
}

func (s *server) missingModel(name string, found survey) error {
	const shown = 12
	var names []string
	for _, m := range found.models {
		if m.Chat {
			names = append(names, m.Name)
		}
	}
	has := ""
	switch {
	case len(names) > shown:
		has = fmt.Sprintf(", which has %s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	case len(names) > 0:
		has = ", which has " + strings.Join(names, ", ")
	}
	has = s.scrub(has + suggest.Hint(name, names))
	if found.backend == Ollama {
		return fmt.Errorf("%w: %q is not at %s%s; get it with `ollama pull %[2]s`, or choose another with %[5]s", ErrNoModel, name, s.URL, has, modelFlags)
	}
	return fmt.Errorf("%w: %q is not at %s%s; choose another with %s", ErrNoModel, name, s.URL, has, modelFlags)
}

// captured returns the text of whichever group matched.
func captured(pattern *regexp.Regexp, text string) string {
	if groups := pattern.FindStringSubmatch(text); groups != nil {
		return cmp.Or(groups[1:]...)
	}
	return ""
}

func number(pattern *regexp.Regexp, text string) int {
	n, _ := strconv.Atoi(captured(pattern, text))
	return n
}
