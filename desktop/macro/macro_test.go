package macro

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/table"
)

var member = []Step{
	{Do: Click, Program: "club", Target: "New button", Opens: "Member"},
	{Do: Type, Program: "club", Target: "Last name field", Text: "Lee {{1}", Replace: true},
	{Do: Key, Program: "club", Keys: "tab"},
	{Do: Type, Program: "club", Text: "Oslo"},
	{Do: Click, Program: "club", Target: "Active check box", Checked: yes},
	{Do: Click, Program: "club", Target: "Save button", Closes: "Member"},
	{Do: Click, Program: "club", Target: "OK button"},
}

type club struct {
	*testing.T
	shelf Shelf
	db    *store.DB
}

func newClub(t *testing.T) club {
	db, err := store.Open(filepath.Join(t.TempDir(), "state.db"), Tables)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	c := club{t, Shelf(t.TempDir()), db}
	if _, err := c.shelf.Save("member", member); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c club) open(content string) (*Job, error) {
	path := filepath.Join(string(c.shelf), "rows.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		c.Fatal(err)
	}
	return c.shelf.Open(c.Context(), c.db, "member", path, func(string) string { return "" })
}

func (c club) mustOpen(content string) *Job {
	job, err := c.open(content)
	if err != nil {
		c.Fatal(err)
	}
	return job
}

func TestASavedMacroLoadsAsItWas(t *testing.T) {
	if steps, err := newClub(t).shelf.Load("member"); err != nil || !reflect.DeepEqual(steps, member) {
		t.Errorf("%+v, %v", steps, err)
	}
}

func TestAFaultyFileNamesThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"[[step]]\ndo = 'click'\ntargt = 'OK'":                 `line 3: there is no key "targt"; did you mean "target"?`,
		"[[step]]\ndo = 'clack'":                               "step 1: do is click,",
		"[[step]]\ndo = 'key'\nprogram = 'a'\nkeys = 'ctl+s'":  `step 1: there is no key "ctl"`,
		"[[step]]\ndo = 'click'\ntarget = 'OK\n":               "line 3",
		"version = 2\n[[step]]\ndo = 'hover'\nheight = 'high'": "newer oa",
		"": "no [[step]]",
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestColumnsBindByNameOrByTheirFirstCell(t *testing.T) {
	job := newClub(t).mustOpen("last_name,Town,ACTIVE,Notes\nKim,Oslo,x,\n{Ng},Bergen,0,late\n")
	steps, err := job.filled(job.Rows[1].cells)
	if got := fmt.Sprint(steps[1].Text, " ", steps[3].Text, " ", steps[4].Checked, " ", err); got != "{Ng} Bergen no <nil>" {
		t.Error(got)
	}
	if job.Bindings[3] != "Notes is not used" {
		t.Error(job.Bindings)
	}
	if at := commitStep(job.steps); at != 5 {
		t.Errorf("a row is in doubt from step %d", at+1)
	}
}

func TestAWorkbookGivesItsRowsWithoutTheTotals(t *testing.T) {
	grid, err := table.NewGrid([]string{"Last name", "Fee"}, []table.Value{[]byte(`["Kim",5]`), []byte(`["Ng",7]`), []byte(`["Total",12]`)})
	if err != nil {
		t.Fatal(err)
	}
	workbook, err := grid.Encode(table.XLSX, "")
	if err != nil {
		t.Fatal(err)
	}
	job := newClub(t).withOnly(member[1]).mustOpen(string(workbook))
	if len(job.Rows) != 2 || job.Rows[1].cells[0] != "Ng" || !strings.Contains(fmt.Sprint(job.Bindings), "holds the totals") {
		t.Error(job.Rows, job.Bindings)
	}
}

func TestATableThatFitsNothingIsRefused(t *testing.T) {
	if _, err := newClub(t).open("Colour,Size\nred,4\n"); err == nil || !strings.Contains(err.Error(), "no column (Colour, Size)") {
		t.Error(err)
	}
}

func TestRowsKeepTheirStateWhenTheFileIsEdited(t *testing.T) {
	c := newClub(t).withOnly(member[1])
	job := c.mustOpen("Last name,Notes\nKim,\nNg,\nKim,\nRoy,\n")
	if err := job.Mark("1-2", Done); err != nil {
		t.Fatal(err)
	}
	var states []State
	for _, r := range c.mustOpen("Notes,Last name\n,Abe\nsent,Ng \n,Kim\n,Roy\n,Kim\n").Rows {
		states = append(states, r.State)
	}
	if got := fmt.Sprint(states); got != "[todo done done todo todo]" {
		t.Error(got)
	}
	if err := job.Mark("4-5", Done); err == nil {
		t.Error("a row beyond the table was marked")
	}
}

func TestRowsThatDifferOnlyInAnUnusedColumnKeepTheirOwnStates(t *testing.T) {
	c := newClub(t).withOnly(member[1])
	if err := c.mustOpen("Last name,Notes\nKim,a\nKim,b\n").Mark("1", Done); err != nil {
		t.Fatal(err)
	}
	if rows := c.mustOpen("Last name,Notes\nKim,b\nKim,a\n").Rows; rows[0].State != Todo || rows[1].State != Done {
		t.Error(rows)
	}
}

func TestSortingCannotUnbindAColumn(t *testing.T) {
	c := newClub(t).withOnly(member[1], member[3])
	c.mustOpen("Last name,Town\nKim,Oslo\nAbe,Bergen\n")
	if _, err := c.open("Last name,Town\nAbe,Bergen\nKim,Oslo\n"); err == nil || !strings.Contains(err.Error(), "{Town}") {
		t.Error(err)
	}
}

func (c club) withOnly(steps ...Step) club {
	if _, err := c.shelf.Save("member", steps); err != nil {
		c.Fatal(err)
	}
	return c
}

func TestAnUnusedColumnBesideARecordedValueStopsTheRun(t *testing.T) {
	town, post := Step{Do: Type, Target: "Town field", Text: "Oslo"}, Step{Do: Click, Target: "Post radio button", Checked: yes}
	const rows = "Last name,Place,Contact\nKim,Bergen,Phone\nNg,Bodø,Post\n"
	c := newClub(t).withOnly(member[1], town, post)
	if _, err := c.open(rows); err == nil || !strings.Contains(err.Error(), "no step takes the column Place, and step 2") {
		t.Error(err)
	}
	town.Fixed = true
	job := c.withOnly(member[1], town, post).mustOpen(rows)
	if steps, _ := job.filled(job.Rows[0].cells); steps[1].Text != "Oslo" || steps[2].Target != `"Phone" radio button` {
		t.Error(steps)
	}
}
