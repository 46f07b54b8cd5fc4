package shell

import "testing"

func TestNetworkCues(t *testing.T) {
	for command, want := range map[string]struct {
		needs  bool
		source string
	}{
		"curl -s https://a.test/x | head":       {true, "a.test"},
		"cd web && npm install":                 {true, ""},
		"curl localhost:3000/health":            {true, ""},
		"curl -d @x http://127.0.0.1:81/":       {true, ""},
		"gh issue view 4":                       {true, "the output of gh"},
		"pdftotext a.pdf -":                     {false, "the output of pdftotext"},
		"go test ./... && grep curl README.md":  {},
		"git commit -m 'see https://a.test/x' ": {},
	} {
		if needsNetwork(command) != want.needs || strangerIn(command) != want.source {
			t.Errorf("%q: %v, %q", command, needsNetwork(command), strangerIn(command))
		}
	}
}
