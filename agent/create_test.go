package agent_test

import (
	"strings"
	"testing"

	"github.com/oa/oa/agent/history"
	ms "github.com/oa/oa/internal/testkit/modelserver"
)

func TestNewDataFilesKeepToTheirFormat(t *testing.T) {
	for _, c := range []struct {
		task, file, want string
		replies          []ms.Step
	}{
		{"Create stock.csv with item and price", "stock.csv", "item,price\n\"nuts, salted\",1.50\n",
			[]ms.Step{ms.Say(`{"header":["item","price"],"rows":[["item","price"],["nuts, salted",1.50]]}`)}},
		{"Create stock.tsv with item and price", "stock.tsv", "item\tprice\nnuts\t2\n",
			[]ms.Step{ms.Say(`{"header":["item","price"],"rows":[["nuts"]]}`), block("item\tprice\nnuts\t2\n")}},
		{"Create app.toml with the host example", "app.toml", "host = \"example\"\n",
			[]ms.Step{block("host: example\n"), ms.Say(`{"content":"host = \"example\""}`)}},
		{"Create .gitignore for .cache, .env files and .bak files", ".gitignore", ".cache\n.env\n*.bak\n",
			[]ms.Step{ms.Say(`{"content":".cache\n.env\n.bak"}`)}},
		{"Create .gitignore so that git skips build and log files", ".gitignore", "build/\n*.log\n",
			[]ms.Step{ms.Say(`{"patterns":["build/",".gitignore","log","*.log"]}`)}},
		{"Write tools.txt with saw and awl, each on its own line", "tools.txt", "saw\nawl\n", []ms.Step{ms.Say(`{"lines":["saw","awl"]}`)}},
		{"Create ids.json with a list of the ids 1 and 2", "ids.json", "[\n  1,\n  2\n]\n", []ms.Step{block(`{"ids": [1, 2]}` + "\n")}},
		{"Create ids.json with ids set to a list of 1 and 2", "ids.json", `{"ids": [1, 2]}` + "\n", []ms.Step{block(`{"ids": [1, 2]}` + "\n")}},
		{"Create new.ini with a = 1", "new.ini", "a = 1\n", []ms.Step{ms.Cut(ms.Say("```ini\na =")), ms.Say("new.ini\n```ini\na = 1")}},
		{"The app reads a.json, which doesn't exist yet. It should hold 1.", "a.json", "1\n", []ms.Step{block("1\n")}},
		{"Sketch steps.md with two steps: wake up, set the table.", "steps.md", "wake up\n", []ms.Step{block("wake up\n")}},
		{"Create README.md on how to build", "README.md", "# Build\n\n```sh\nmake\n```\n", []ms.Step{ms.Say("```markdown\n# Build\n\n```sh\nmake\n```")}},
	} {
		w := weakWorld(t, c.replies...)
		if w.run(c.task); w.read(c.file) != c.want {
			t.Errorf("%s holds %q, want %q", c.file, w.read(c.file), c.want)
		}
	}
}

func TestADoubtfulNewFileIsAskedForAgain(t *testing.T) {
	w := weakWorld(t, block("print('Hello')\n"), block("print('Hello from Oslo')\n"))
	turn := w.run("Create hi.py that prints Hello from Oslo and exits")
	wantIn(t, w.heard(1), `lacks "Hello from Oslo"`)
	if w.read("hi.py") != "print('Hello from Oslo')\n" || strings.Contains(turn.done.Said(), "Check") {
		t.Errorf("hi.py holds %q, and the report is %q", w.read("hi.py"), turn.done.Said())
	}
}

func TestStartingSomethingInANewFileMayMeanCreatingIt(t *testing.T) {
	w := weakWorld(t, ms.Say(`"Create the file half.js"`), block("const half = n => n / 2\n"), block("exports.half = n => n / 2\n"))
	w.run("Start a module in half.js that exports half")
	if wantIn(t, w.heard(2), "exports nothing"); w.read("half.js") != "exports.half = n => n / 2\n" {
		t.Errorf("half.js holds %q", w.read("half.js"))
	}
}

func TestAnEditOfAMissingFileCreatesNothing(t *testing.T) {
	for _, order := range []string{"In gone.ini, set the port to 1", "gone.py: change x to 2", "Set x to 2 in the file gone.py"} {
		weakWorld(t).run(order).wantEnd(history.Failed, "does not exist")
	}
}

func TestADoubtThatStaysIsReportedWithTheBestText(t *testing.T) {
	const best = "def main():\n    print(max_size)\n"
	w := weakWorld(t, block("def main():\n    print(1)\n"), block(best), block("def f():\n    pass\n"))
	turn := w.run("Create size.py that prints max_size")
	wantIn(t, turn.done.Said(), "Check size.py: it never calls its function.")
	if w.read("size.py") != best {
		t.Errorf("size.py holds %q", w.read("size.py"))
	}
}
