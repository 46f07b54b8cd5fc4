package policy

import (
	"strings"
	"testing"
)

func TestADenyRuleMeansTheSameHoweverItsFileWasSaved(t *testing.T) {
	const rule = "shell(rm Müll *)"
	for _, saved := range []string{
		"deny = [\"shell(rm M\xfcll *)\"]\r\n",
		"# mine\rdeny = [\"" + rule + "\"]\r",
		"deny\u00a0= [\"shell(rm\u00a0Müll *)\"]",
		"deny = [“" + rule + "”]",
	} {
		file, err := parseRuleFile("permissions.toml", []byte(saved), nil)
		if err != nil || len(file.deny) != 1 || file.deny[0].String() != rule {
			t.Errorf("%q: %v, %v", saved, file.deny, err)
		}
	}
	if _, err := parseRuleFile("permissions.toml", []byte(`deny = ["file_read(docs\taxes)"]`), nil); err == nil || !strings.Contains(err.Error(), "write the path with /") {
		t.Errorf("a path with a backslash: %v", err)
	}
}
