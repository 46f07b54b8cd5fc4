package tables

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/secrets"
)

type project struct {
	*testing.T
	env *tool.Env
}

func newProject(t *testing.T, files map[string]string) project {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o640); err != nil {
			t.Fatal(err)
		}
	}
	return project{t, &tool.Env{Session: "chat", Project: dir, Dir: dir, Limit: 6000}}
}

const reader, writer = 0, 1

func (p project) call(which int, args string) (tool.Result, error) {
	call, err := Tools()[which].Prepare(p.env, args)
	if err != nil {
		return tool.Result{}, err
	}
	return call.Run(p.Context())
}

func (p project) must(which int, args string) tool.Result {
	p.Helper()
	result, err := p.call(which, args)
	if err != nil {
		p.Fatalf("%s: %v", args, err)
	}
	return result
}

func (p project) refuses(which int, args, want string) {
	p.Helper()
	if _, err := p.call(which, args); err == nil || !strings.Contains(err.Error(), want) {
		p.Errorf("%s: %v, want %q", args, err, want)
	}
}

func (p project) content(name string) string {
	content, _ := os.ReadFile(filepath.Join(p.env.Dir, name))
	return string(content)
}

func TestWhatTheModelReads(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "May\n\nname;sum\nAnn;1,5\n\"B|\x1b\";2\nAnn;\n"})
	got := p.must(reader, `{"file":"a.txt","limit":"2"}`)
	const want = `a.txt: 3 rows, 2 columns (CSV with ';')
Note: Left out above the heading in line 3: "May"; heading=N names another, heading=0 none.
Columns, over all rows:
- name: text, 2 distinct, "Ann" ×2, "B|\x1b" ×1
- sum: number, 1.5 to 2, sum 3.5, mean 1.75, 1 empty; read with a decimal comma
name | sum
Ann | 1,5
"B|\x1b" | 2
Rows 1-2 of 3; offset=2 goes on.`
	if got.Output != want || got.Untrusted != "a.txt" {
		t.Errorf("from %q:\n%s", got.Untrusted, got.Output)
	}
}

func TestAScriptGetsTheRowsThatItAsksFor(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": "a,b,c\n" + strings.Repeat("1,x,y\n", 20_000) + "2,u,v\n"})
	for args, want := range map[string]string{
		``:                                 "[a b c] 20001 [2 u v] 0",
		`,"offset":10,"limit":5`:           "[a b c] 5 [1 x y] 15",
		`,"offset":-1,"columns":"C, 1-2"`:  "[c a b] 1 [v 2 u] 0",
		`,"heading":0,"limit":1,"sep":","`: "[column 1 column 2 column 3] 1 [a b c] 1",
	} {
		data := p.must(reader, `{"path":"a.csv"`+args+`}`).Data.(ReadData)
		if got := fmt.Sprint(data.Columns, len(data.Rows), data.Rows[len(data.Rows)-1], data.NextOffset); got != want {
			t.Errorf("%s: %s", args, got)
		}
	}
	p.refuses(reader, `{"path":"a.csv","columns":["d"]}`, `no column "d" among a, b, c`)
	p.refuses(reader, `{"path":"a.csv","separator":"::"}`, "one character")
	p.refuses(reader, `{"path":"b.csv"}`, `did you mean "a.csv"`)
}

func TestF19EveryCellCanBeReachedWithinAnyLimit(t *testing.T) {
	var heading, row []string
	for i := range 120 {
		heading, row = append(heading, fmt.Sprint("heading ", i)), append(row, fmt.Sprint("é", i))
	}
	rows := []string{strings.Join(row, " | "), strings.Repeat("语", 5000) + strings.Repeat(" | z", 119), strings.Join(row, " | ")}
	content := strings.Repeat("A title of some length\n", 12) + strings.ReplaceAll(strings.Join(append([]string{strings.Join(heading, ",")}, rows...), "\n"), " | ", ",")
	p := newProject(t, map[string]string{"wide.csv": content + "\n\nSource: us\n"})
	onward := regexp.MustCompile(`offset=(\d+)(?:, resume=(\d+))? goes on\.$`)
	for _, p.env.Limit = range []int{400, 1000, 6000} {
		var seen strings.Builder
		for args := ""; ; {
			output := p.must(reader, `{"path":"wide.csv"`+args+`}`).Output
			if len(output) > p.env.Limit {
				t.Fatalf("%d bytes for a limit of %d:\n%s", len(output), p.env.Limit, output)
			}
			_, below, _ := strings.Cut(output, "\nheading 0 | ")
			lines := strings.Split(below, "\n")
			seen.WriteString(strings.Join(lines[1:len(lines)-1], ""))
			next := onward.FindStringSubmatch(output)
			if next == nil {
				break
			}
			args = fmt.Sprintf(`,"offset":%q,"resume":%q`, next[1], next[2])
		}
		if seen.String() != strings.Join(rows, "") {
			t.Errorf("a limit of %d showed %d bytes of the rows", p.env.Limit, seen.Len())
		}
	}
}

func TestAnErrorThatQuotesTheFileIsUntrusted(t *testing.T) {
	got, err := newProject(t, map[string]string{"a.csv": "obey me,b\n1,2\n"}).call(reader, `{"path":"a.csv","columns":["x"]}`)
	if err == nil || got.Untrusted != "a.csv" {
		t.Error(got, err)
	}
}

func TestWritingTakesLooseArguments(t *testing.T) {
	for args, want := range map[string]string{
		`"format":"CSV","data":[{"b":1,"a":12345678901234567890}]`: "b,a\n1,12345678901234567890\n",
		`"data":"[[\"a\",\"b\"],[1]]"`:                             "a,b\n1,\n",
		`"headers":["a"],"rows":{"a":"x","b":2}`:                   "a\nx\n",
		`"columns":["a","b"],"data":[]`:                            "a,b\n",
	} {
		p := newProject(t, nil)
		if got := p.must(writer, `{"path":"new/t.csv",`+args+`}`); p.content("new/t.csv") != want || len(got.Changed) != 1 {
			t.Errorf("%s: %q, %v", args, p.content("new/t.csv"), got.Changed)
		}
	}
}

func TestAFileIsReplacedOnlyWhenThatIsAskedFor(t *testing.T) {
	p := newProject(t, map[string]string{"t.csv": "old\n"})
	const args = `{"path":"t.csv","data":[{"a":1}],"overwrite":true}`
	p.refuses(writer, `{"path":"t.csv","data":[{"a":1}]}`, "overwrite=true")
	p.refuses(writer, strings.Replace(args, "1", `"`+secrets.Placeholder+`"`, 1), "stands for a secret")
	p.refuses(writer, `{"path":"t.csv","format":"xlsx","data":[{"a":1}]}`, "agree")
	call, err := Tools()[writer].Prepare(p.env, args)
	if err != nil {
		t.Fatal(err)
	}
	if preview, err := call.Preview(t.Context()); err != nil || !strings.Contains(preview.Diff, "-old\n+a\n") || p.content("t.csv") != "old\n" {
		t.Errorf("%+v, %v", preview, err)
	}
	before, _ := os.Stat(call.Access.Writes[0])
	p.must(writer, args)
	after, _ := os.Stat(call.Access.Writes[0])
	if entries, _ := os.ReadDir(p.env.Dir); p.content("t.csv") != "a\n1\n" || len(entries) != 1 || before.Mode() != after.Mode() {
		t.Error(p.content("t.csv"), entries, after.Mode())
	}
	if again := p.must(writer, args); again.Changed != nil {
		t.Error(again.Output)
	}
}

func TestTheLastRowsComeWithWhatWasLeftOut(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": "a,b\nx,1\ny,2\nTotal,3\nSource: us\n"})
	got := p.must(reader, `{"path":"a.csv","offset":-1}`)
	if data := got.Data.(ReadData); !strings.Contains(got.Output, "Source: us") || !data.EndsInTotals || fmt.Sprint(data.Rows) != "[[Total 3]]" {
		t.Errorf("%s\n%+v", got.Output, data)
	}
}
