package evaluate

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/oa/oa/agent/character"
)

var criteria = [...]string{"correctness", "completeness", "efficiency", "quality", "communication"}

const best = 5

// A verdict has a score for each of criteria.
type verdict struct {
	scores [len(criteria)]int
	reason string
}

// schema is written out because the order of its keys is the order in which the model answers.
func schema() json.RawMessage {
	var properties, required string
	for _, name := range criteria {
		properties += `"` + name + `":{"type":"integer","enum":[1,2,3,4,5]},`
		required += `"` + name + `",`
	}
	return json.RawMessage(`{"type":"object","properties":{` + properties + `"reason":{"type":"string"}},"required":[` + required + `"reason"],"additionalProperties":false}`)
}

// parseVerdict reads JSON, whole or not, and also lists and tables such as "**Quality**: 4/5".
func parseVerdict(answer string) (v verdict, err error) {
	for i, name := range criteria {
		// The second group takes in what would make the number something else: 4.5, 3-4, 4/10.
		pattern := regexp.MustCompile(`(?i)\b` + name + `["'*_ ]*(?::\s*\{\s*"score")?(?:[:=|]| [-–] )["'*_\s]*(\d+)((?:[.,\-–]\d+| ?/ ?\d+| (?:to|out of) \d+)?)`)
		m := pattern.FindStringSubmatch(answer)
		if m == nil {
			return v, fmt.Errorf("the model gave no score for %s", name)
		}
		v.scores[i], _ = strconv.Atoi(m[1])
		rest := strings.ReplaceAll(m[2], " ", "")
		if v.scores[i] < 1 || v.scores[i] > best || rest != "" && rest != ".0" && rest != "/5" && rest != "outof5" {
			return v, fmt.Errorf("the model gave %s %.20s, which is no whole number from 1 to 5", name, m[1]+m[2])
		}
	}
	if m := regexp.MustCompile(`(?i)\breason["'* ]*:[* ]*(?:("(?:[^"\\]|\\.)*")|([^"\s].*))`).FindStringSubmatch(answer); m != nil {
		v.reason = m[2]
		_ = json.Unmarshal([]byte(m[1]), &v.reason) // A reason that cannot be read is left out.
	}
	return v, nil
}

func (v verdict) report(title string, kind character.TaskType) string {
	lines := []string{fmt.Sprintf("%q, by the %s rubric:", title, kind)}
	sum := 0
	for i, score := range v.scores {
		lines = append(lines, fmt.Sprintf("  %-13s  %d/5  %s%s", criteria[i], score, strings.Repeat("●", score), strings.Repeat("○", best-score)))
		sum += score
	}
	lines = append(lines, fmt.Sprintf("  %-13s  %.1f", "mean", float64(sum)/float64(len(criteria))))
	if words := strings.FieldsFunc(v.reason, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }); len(words) > 0 {
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(append(lines, "These scores are the model's opinion, not a test."), "\n")
}
