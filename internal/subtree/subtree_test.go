package subtree

import "testing"

func TestHidden(t *testing.T) {
	hidden, open := []string{"/h/.oa", "/h/p/keys", ""}, []string{"/h/p", "/h/.oa/work", ""}
	for path, want := range map[string]bool{
		"/h/.oa": true, "/h/.oa/x": true, "/h/p/keys/x": true, "/h/.OA/x": FoldsCase,
		"/h/.oa2": false, "/h/.oa/work/x": false, "/h/p/x": false, "/h": false,
	} {
		if got := Hidden(path, hidden, open); got != want {
			t.Errorf("Hidden(%s) = %v", path, got)
		}
	}
}
