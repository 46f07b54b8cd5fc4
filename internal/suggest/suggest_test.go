package suggest

import (
	"testing"
)

func TestHint(t *testing.T) {
	for name, want := range map[string]string{"mdoel": "model", "BACKENDURL": "backendUrl", "l": "ls", "x": "", "": "", "temperature": ""} {
		if want != "" {
			want = `; did you mean "` + want + `"?`
		}
		if got := Hint(name, []string{"model", "backendUrl", "ls"}); got != want {
			t.Errorf("Hint(%q) = %q, want %q", name, got, want)
		}
	}
	if nearest, distance := Nearest("model", nil); nearest != "" || distance != -1 || Hint("model", nil) != "" {
		t.Errorf("with no candidates: %q, %d", nearest, distance)
	}
}
