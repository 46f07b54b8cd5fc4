package visit

import (
	"bytes"
	"slices"
	"strings"
)

// maxWallText is more than a page that only turns robots away has to say.
const maxWallText = 1200

// Walled reports whether the reply is a check for robots in place of the page. text is what it shows.
func (r *Reply) Walled(text string) bool {
	if r.Header.Get("Cf-Mitigated") == "challenge" || r.Header.Get("X-Amzn-Waf-Action") != "" {
		return true
	}
	if len(text) > maxWallText || r.Kind() != HTML {
		return false
	}
	inSource := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(r.Data, []byte(mark)) })
	}
	// Pages that are let through carry the same makers' scripts and widgets, so those count only in a refusal.
	refused := slices.Contains([]int{401, 403, 405, 429, 503}, r.StatusCode)
	return SaysWall(text) || inSource("_cf_chl_opt", "px-captcha", "anubis_challenge", "/errors/validateCaptcha") ||
		refused && inSource("captcha", "_Incapsula_Resource", "challenge-platform", "cf-turnstile", "cf-error-details")
}

// SaysWall reports whether a text is a short demand to prove that one is no robot.
func SaysWall(text string) bool {
	if len(text) > maxWallText {
		return false
	}
	text = strings.ReplaceAll(strings.ToLower(text), "’", "'")
	return slices.ContainsFunc([]string{
		"verify you are human", "verifying you are human", "verify that you are human", "confirm you are a human", "are you a robot",
		"you're not a robot", "you are not a robot", "you're not a bot", "checking your browser", "unusual traffic from your",
		"enable javascript and cookies to continue", "complete the security check", "pardon our interruption",
	}, func(phrase string) bool { return strings.Contains(text, phrase) })
}
