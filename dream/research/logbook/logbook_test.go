package logbook

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func folderWith(t *testing.T, files ...string) Folder {
	t.Helper()
	f := Folder{Project: t.TempDir()}
	for i := 0; i < len(files); i += 2 {
		must(t, f.WriteFile(files[i], []byte(files[i+1]), 0o644))
	}
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sound(t *testing.T, f Folder) Book {
	t.Helper()
	b, err := f.Sound()
	must(t, err)
	return b
}

func measured(n int, id string, d Decision, s Status, value float64) Run {
	return Run{
		Number: n, ID: id, At: time.UnixMilli(1.8e12), Description: "try", Decision: d, Status: s, Value: &value,
		Metrics: []Metric{{Name: "ms", Value: value}, {Name: "kb", Value: 3}}, Detail: Detail{Samples: []float64{value}, Gain: s == Kept},
	}
}

const flatLog = `{"type":"hook","stage":"before","exit_code":0}
{"type":"config","name":"old","metric_name":"size","direction":"higher"}
{"run":1,"metric":"5","status":"baseline","timestamp":1700000000}
{"type":"config","name":"Sort","metricName":"ms","metricUnit":"ms","bestDirection":"lower","target":null}

{"run":2,"commit":"abc1234","metric":40,"metrics":{"kb":9},"status":"keep","description":"baseline","timestamp":1700000000000,"confidence":null}
{"run":3,"commit":"abc1234","metric":0,"metrics":{},"status":"crash","description":"oops"}
{"run":4,"commit":"def5678","metric":30,"status":"keep","description":"heap","asi":{"hypothesis":"less copying"},"theirs":[1]}
`

const nestedLog = `{"type":"session","at":"2026-01-01T00:00:00Z","config":{"name":"Sort","command":"./autoresearch.sh","createdAt":"x","primaryMetric":"ms","maxIterations":9}}
{"type":"mode","at":"2026-01-01T00:00:00Z","mode":"active"}
{"type":"run","at":"x","run":{"id":"a","iteration":2,"status":"kept","decision":"keep","metrics":[{"name":"ms","value":40,"unit":"ms","higherIsBetter":false}]}}
{"type":"run","at":"x","run":{"id":"b","iteration":3,"status":"crashed","exitCode":124,"metrics":[]}}
{"type":"run","at":"x","run":{"id":"c","iteration":4,"status":"completed","decision":"pending","metrics":[{"name":"ms","value":30}]}}
{"type":"run","at":"x","run":{"id":"c","iteration":4,"status":"kept","decision":"keep","commit":"def5678","metrics":[{"name":"ms","value":30}]}}
`

func TestOtherProgramsLogsAreReadAndContinuedInTheirForm(t *testing.T) {
	for name, c := range map[string]struct{ log, added string }{
		"flat":        {flatLog, `{"run":5,"status":"keep","metric":20,"metrics":{"kb":3}`},
		"windows":     {bom + strings.ReplaceAll(flatLog, "\n", "\r\n"), "}}\r\n"},
		"no last end": {strings.TrimSpace(flatLog), "\n{\"run\":5"},
		"nested":      {nestedLog, `"run":{"iteration":5,"status":"kept"`},
	} {
		t.Run(name, func(t *testing.T) {
			f := folderWith(t, LogFile, c.log)
			e := sound(t, f).Current()
			if e.Name != "Sort" || e.Unit != "ms" || len(e.Runs) != 3 || e.Runs[1].Status != Crashed || e.Runs[1].Value != nil || e.Gain() != 0.25 || e.Head() != "def5678" {
				t.Fatalf("read as %+v", e)
			}
			for range 2 {
				must(t, f.Append(measured(5, "new", Keep, Kept, 20)))
			}
			data, _ := f.ReadFile(LogFile)
			added, whole := strings.CutPrefix(string(data), c.log)
			if e = sound(t, f).Current(); !whole || strings.Count(added, c.added) != 1 || len(e.Runs) != 4 || e.Gain() != 0.5 || len(e.Kept()) != 2 {
				t.Errorf("the log is now:\n%s", data)
			}
		})
	}
}

func TestAHookIsGivenAnotherProgramsFields(t *testing.T) {
	e := sound(t, folderWith(t, LogFile, flatLog)).Current()
	if entry := string(e.Entry(e.Last())); !strings.Contains(entry, `"theirs":[1]`) {
		t.Errorf("entry = %s", entry)
	}
}

func TestAPendingRunIsOneRunLine(t *testing.T) {
	f := folderWith(t, LogFile, flatLog)
	for _, run := range []Run{measured(5, "x", Pending, Completed, 20), measured(5, "x", Retry, Completed, 20), measured(5, "x", Pending, Completed, 20)} {
		must(t, f.Append(run))
	}
	text, _ := f.Text(LogFile)
	if e := sound(t, f).Current(); len(e.Runs) != 4 || e.Last().Decision != Retry || e.Last().Status != Completed || strings.Count(text, "\n{\"run\":5") != 1 {
		t.Errorf("the log is:\n%s", text)
	}
}

func TestATornLastLineBlocksNothingAndIsSaved(t *testing.T) {
	const torn = `{"run":5,"metric":2`
	f := folderWith(t, LogFile, flatLog+torn)
	if b := sound(t, f); b.Warning == "" || b.Next() != 5 {
		t.Errorf("read as %+v", b)
	}
	must(t, f.Append(measured(5, "x", Discard, Discarded, 50)))
	saved, _ := filepath.Glob(filepath.Join(f.Project, BackupsFolder, "*-torn", LogFile))
	if b := sound(t, f); b.Warning != "" || b.Next() != 6 || len(saved) != 1 {
		t.Errorf("afterwards it reads as %+v, with backups %v", b, saved)
	}
}

func TestDamageBlocksAndNamesTheBackup(t *testing.T) {
	for name, harm := range map[string]func(Folder) error{
		"a line in the middle": func(f Folder) error { return f.WriteFile(LogFile, []byte("<<<<<<< HEAD\n"+flatLog), 0o644) },
		"emptied":              func(f Folder) error { return f.WriteFile(LogFile, nil, 0o644) },
		"deleted":              func(f Folder) error { return os.Remove(f.Abs(LogFile)) },
	} {
		t.Run(name, func(t *testing.T) {
			f := folderWith(t, LogFile, flatLog)
			must(t, f.Append(measured(5, "x", Keep, Kept, 20)))
			must(t, harm(f))
			if err := f.Append(measured(6, "y", Keep, Kept, 10)); err == nil || !strings.Contains(err.Error(), "/autoresearch restore automatic") {
				t.Fatalf("err = %v", err)
			}
			_, _, err := f.Restore("", time.Now())
			if must(t, err); sound(t, f).Next() != 6 {
				t.Error("a run was lost")
			}
		})
	}
}

func TestBackupsSurviveClear(t *testing.T) {
	f := folderWith(t, LogFile, flatLog, NotesFile, "mine")
	must(t, f.Derive())
	name, err := f.Clear(time.Now())
	if must(t, err); len(sound(t, f).Experiments) != 0 || f.Has(StateFile) || !f.Has(NotesFile) {
		t.Fatal("the wrong files were cleared")
	}
	must(t, f.Begin(Header{ID: "n", Name: "next"}, time.Now()))
	if _, _, err := f.Restore("../..", time.Now()); err == nil {
		t.Error("a path was taken for a backup")
	}
	_, before, err := f.Restore(name, time.Now())
	if must(t, err); sound(t, f).Next() != 5 || before == "" {
		t.Errorf("restored %+v, after backup %q", sound(t, f), before)
	}
}

func TestNoLinkIsFollowedOutOfTheProject(t *testing.T) {
	f, outside := folderWith(t), folderWith(t, "file", flatLog)
	if os.Symlink(outside.Abs("file"), f.Abs(LogFile)) != nil {
		t.Skip("there are no links")
	}
	if err := f.Append(measured(5, "x", Keep, Kept, 1)); err == nil {
		t.Error("the log was written through the link")
	}
}

func TestConfig(t *testing.T) {
	for text, want := range map[string]string{
		bom + "{\r\n\"maxIterations\": 3, \"theirs\": {}, \"workingDir\": \".\"}\r\n": "",
		`{"maxIterations": "many"}`: "maxIterations cannot be a JSON string",
		`{"maxIterations": -1}`:     "above 0",
		`{"workingDir": "../x"}`:    "no folder inside",
		`{`:                         "not valid JSON",
	} {
		f, err := Open(folderWith(t, ConfigFile, text).Project)
		if want == "" && (err != nil || f.Config.MaxIterations != 3) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: %+v, %v", text, f.Config, err)
		}
	}
}

func TestMetricLines(t *testing.T) {
	got := ParseMetrics([]string{
		"METRIC total_µs=9", "METRIC accuracy=0.91 higher\r", "50%\rMETRIC latency=1.2e2 ms lower", "METRIC total_µs=-15", "METRIC size=12kb",
		"METRIC loss=1", "METRIC loss=nan", "METRIC big=1e999", "METRIC empty=", "METRICS x=1", "a METRIC y=1", "METRIC comma=1,5",
	})
	want := []Metric{{"total_µs", -15, "", ""}, {"accuracy", 0.91, "", Higher}, {"latency", 120, "ms", Lower}, {"size", 12, "kb", ""}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRunsThatGitTookFromTheLogStayInABackup(t *testing.T) {
	f := folderWith(t, LogFile, flatLog)
	must(t, f.Append(measured(5, "lost", Keep, Kept, 20)))
	must(t, f.WriteFile(LogFile, []byte(flatLog), 0o644))
	must(t, f.Append(measured(5, "next", Discard, Discarded, 50)))
	for _, backup := range f.Backups() {
		if text, _ := f.Text(BackupsFolder + "/" + backup.Name + "/" + LogFile); strings.Contains(text, `"lost"`) {
			return
		}
	}
	t.Errorf("none of %v has the run", f.Backups())
}

func TestAConfigThatPowerShellWrote(t *testing.T) {
	text := "\xff\xfe" + strings.Join(strings.Split("{\"maxIterations\": 3}\r\n", ""), "\x00") + "\x00"
	if f, err := Open(folderWith(t, ConfigFile, text).Project); err != nil || f.Config.MaxIterations != 3 {
		t.Errorf("%+v, %v", f.Config, err)
	}
}
