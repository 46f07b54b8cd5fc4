package swarm

import (
	"embed"
	"encoding/json"
	"strings"
	"text/template"

	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/feature"
)

//go:embed prompts
var prompts embed.FS

// mostAnswer bounds the tokens of any role's answer.
const mostAnswer = 250

// ask puts the question in a prompt file, as a step of that name. An answer that fails or does not fit is the zero one, and only a halt is an error:
// the shift itself ends when the model fails several times in a row.
func ask[T any](r *shift.Run, prompt string, facts any, schema string) (answer T, _ error) {
	t, err := template.ParseFS(prompts, "prompts/"+prompt+".md")
	if err != nil {
		return answer, err
	}
	var question strings.Builder
	if err := t.Execute(&question, facts); err != nil {
		return answer, err
	}
	text, err := r.Ask(prompt, feature.Question{Text: question.String(), Schema: json.RawMessage(schema), MaxTokens: mostAnswer})
	if shift.Halted(err) {
		return answer, err
	}
	var given T
	if start, end := strings.Index(text, "{"), strings.LastIndex(text, "}"); start >= 0 && start < end && json.Unmarshal([]byte(text[start:end+1]), &given) == nil {
		answer = given
	}
	return answer, nil
}

// sentence tidies what a model wrote. It returns "" for what says nothing, such as the dots of a prompt's example.
func sentence(text string) string {
	if text = shift.OneLine(text, longestText); len(strings.Fields(text)) < 2 && len(text) < 12 {
		return ""
	}
	return text
}

func bullets(notes []Note) string {
	lines := make([]string, len(notes))
	for i, n := range notes {
		lines[i] = "- " + shift.OneLine(n.Text, longestText)
		if n.Evidence != "" {
			lines[i] += " (" + shift.OneLine(n.Evidence, 100) + ")"
		}
	}
	return strings.Join(lines, "\n")
}

func head(text string, most int) string { return strings.ToValidUTF8(text[:min(len(text), most)], "") }
