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
		"gh issue view 4 | grep localhost":      {true, "the output of gh"},
		"curl localhost:81 a.test/x":            {true, "a.test"},
		`curl "localhost:$PORT" -o out.json`:    {true, ""},
		`for u in $all; do curl "$u"; done`:     {true, "the output of curl"},
		`A=1 bash -c 'curl https://a.test'`:     {true, "a.test"},
		"watch -g curl https://a.test":          {true, "a.test"},
		"git -C web pull":                       {true, ""},
		"head inbox/today.eml":                  {false, "today.eml"},
		"pandoc offer.docx -t plain":            {false, "offer.docx"},
		`node -e 'fetch("https://a.test/x")'`:   {true, "a.test"},
		"cat >x <<E\ncurl https://a.test\nE":    {},
		"pandoc README.md -o README.docx":       {},
		"curl --version; ls *.eml":              {},
		"go test ./... && grep curl README.md":  {},
		"git commit -m 'see https://a.test/x' ": {},
	} {
		if needsNetwork(command) != want.needs || strangerIn(command) != want.source {
			t.Errorf("%q: %v, %q", command, needsNetwork(command), strangerIn(command))
		}
	}
}

func TestAPipeDoesNotHideTheWantOfANetwork(t *testing.T) {
	run := &Run{Output: "dial tcp: lookup proxy.test: no such host"}
	if !missedNetwork("go build ./... 2>&1 | tail", run) || missedNetwork("grep -r 'no such host' . | tail", run) {
		t.Error("a build's errors are not told from a search's matches")
	}
}
