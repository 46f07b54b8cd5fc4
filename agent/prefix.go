package agent

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/models/chat"
)

// The ways in which a model calls tools.
const (
	// nativeStyle declares them to the server, whose template shows them.
	nativeStyle = "native"
	// promptStyle lists them in the prompt and reads calls from the reply's text.
	promptStyle = "prompt"
	// guidedStyle asks for one small thing at a time; see package guide.
	guidedStyle = "guided"
)

// guidedParameters is the size below which a model with no tool template cannot write calls unaided.
const guidedParameters = 3.5e9

// adoptPrefix keeps the conversation's prefix unless the user has changed the model, its window or a setting that shapes it.
func (t *turn) adoptPrefix() error {
	// From here on the window is known, so the turn's end has something to keep.
	closeSetup := t.Close
	t.Close = func() {
		t.settleWindow()
		closeSetup()
	}
	v := t.Settings
	key := fmt.Sprint(t.Model.Identity(), " ", tierFor(tierName.Get(v), t.info).name, " ", toolCalls.Get(v), " ", declareTools.Get(v), t.companionPrompt())
	prefix := t.conv.Prefix()
	if prefix.Gauge.Model == t.Model.Identity() {
		t.info.Window = cmp.Or(prefix.Window, t.info.Window)
		t.meter.prior = prefix.Gauge.Scale
	}
	if prefix.Key == key {
		t.use(prefix)
		return nil
	}
	return t.freeze(key)
}

// refreeze rebuilds the prefix after the server has shown that it was made for another model than the real one.
func (t *turn) refreeze() error { return t.freeze(t.conv.Prefix().Key) }

func (t *turn) freeze(key string) error {
	size := tierFor(tierName.Get(t.Settings), t.info)
	prefix := history.Prefix{Key: key, Tier: size.name, Style: styleFor(t.Settings, t.info), Gauge: history.Gauge{Window: t.info.Window, Model: t.Model.Identity()}}
	if old := t.conv.Prefix(); old.Gauge.Model == prefix.Gauge.Model {
		prefix.Window = old.Window
	}
	system := []string{assets.Prompt(size.prompt, "system", systemName(), "folder", t.Env.Dir)}
	example := `{"name": "file_read", "arguments": {"path": "README.md"}}`
	if t.Env.Sealed {
		system, example = t.sealedPrompt(), `{"name": "web_search", "arguments": {"query": "tides in Lisbon"}}`
	}
	var listed []string
	for _, declared := range t.declared(size) {
		if prefix.Style == nativeStyle {
			prefix.Tools = append(prefix.Tools, declared.Declaration())
		}
		listed = append(listed, describe(declared))
	}
	switch prefix.Style {
	case promptStyle:
		system = append(system, assets.Prompt("tools-in-prompt", "tools", strings.Join(listed, "\n"), "example", example))
	case guidedStyle:
		if system = []string{assets.Prompt("system-guided")}; t.Env.Sealed {
			system = []string{assets.Prompt("system-chat-guided")}
		}
	}
	if prompt := t.companionPrompt(); prompt != "" {
		system = append(system, prompt)
	}
	if t.Instructions != "" {
		system = append(system, assets.Prompt("instructions", "instructions", t.Instructions))
	}
	prefix.System = strings.Join(system, "\n\n")
	t.use(prefix)
	return t.conv.Freeze(prefix)
}

func (t *turn) use(prefix history.Prefix) {
	t.tier = tierFor(prefix.Tier, t.info)
	t.style = prefix.Style
	t.Env.Sees = t.info.Vision
	t.Env.Limit = t.tier.resultLimit(t.info.Window)
	if Deep.Get(t.Settings) {
		t.Env.Limit *= 2
	}
}

// IsGuided reports whether a model would be led, and call no tool by itself.
func IsGuided(settings *config.Values, info chat.Info) bool {
	return styleFor(settings, info) == guidedStyle
}

func styleFor(settings *config.Values, info chat.Info) string {
	switch setting := toolCalls.Get(settings); {
	case setting != auto:
		return setting
	case info.Tools:
		return nativeStyle
	case info.Parameters > 0 && info.Parameters < guidedParameters:
		return guidedStyle
	}
	return promptStyle
}

func systemName() string {
	switch runtime.GOOS {
	case "darwin":
		return "macOS"
	case "windows":
		return "Windows"
	}
	return "Linux"
}
