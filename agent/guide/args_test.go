package guide

import (
	"testing"

	"github.com/oa/oa/agent/tool"
)

func TestInventedOptionalArgumentsAreDropped(t *testing.T) {
	search := &tool.Tool{Params: []tool.Param{{Name: "pattern", Required: true}, {Name: "path"}, {Name: "glob"}, {Name: "context"}}}
	got := withoutInventions(search, `{"pattern":"def f","path":"path/to/project","glob":"*.py","context":2}`, "Where is f in the .py files?")
	if want := `{"context":2,"glob":"*.py","pattern":"def f"}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
