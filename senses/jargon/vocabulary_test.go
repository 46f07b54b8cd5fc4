package jargon

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func entriesOf(t *testing.T, file string) string {
	t.Helper()
	entries, err := Entries(file)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(entries)
}

func TestLearn(t *testing.T) {
	kube := [2]string{"Cooper Netties,", "Kubernetes."}
	for name, test := range map[string]struct {
		corrections [][2]string
		want        string
	}{
		"a mishearing is rewritten":      {[][2]string{kube, kube}, "[{Kubernetes [cooper netties]}]"},
		"a spelt word is only expected":  {[][2]string{{"", "Siobhan"}}, "[{Siobhan []}]"},
		"a change of mind is not":        {[][2]string{{"Redis", "Postgres"}}, "[{Postgres []}]"},
		"everyday words stay sayable":    {[][2]string{{"cash", "cache"}}, "[{cache []}]"},
		"the other direction undoes":     {[][2]string{{"Jon", "John"}, {"John", "Jon"}}, "[]"},
		"and keeps the other forms":      {[][2]string{{"Jon", "John"}, {"Jonn", "John"}, {"John", "Jon"}}, "[{John [jonn]} {Jon []}]"},
		"the latest meaning holds":       {[][2]string{{"Katrin", "Catrin"}, {"Katrin", "Kathryn"}}, "[{Catrin []} {Kathryn [katrin]}]"},
		"so does the latest spelling":    {[][2]string{{"", "Github"}, {"Github", "GitHub"}}, "[{GitHub []}]"},
		"keys and sentences are not due": {[][2]string{{"", "a9Xk2Lq8Zp4Rw7Tb"}, {"", strings.Repeat("so on ", 20)}, {"", "a = b"}}, "[]"},
	} {
		file := filepath.Join(t.TempDir(), "new", "vocabulary.txt")
		for _, c := range test.corrections {
			if err := Learn(file, c[0], c[1]); err != nil {
				t.Fatal(err)
			}
		}
		if got := entriesOf(t, file); got != test.want {
			t.Errorf("%s: the vocabulary is %s, want %s", name, got, test.want)
		}
	}
}

func TestTheOwnersLinesSurvive(t *testing.T) {
	file := filepath.Join(t.TempDir(), "vocabulary.txt")
	const kept = "# mine\n\n= nothing\n\xff\xfe\x00\nnginx=engine x ,,\n"
	if err := os.WriteFile(file, []byte(kept+"Grafana = gruff anna, graph anna\r\nZig"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, want := entriesOf(t, file), "[{nginx [engine x]} {Grafana [gruff anna graph anna]} {Zig []}]"; got != want {
		t.Errorf("the vocabulary is %s, want %s", got, want)
	}
	for word, want := range map[string]bool{"zig": true, "Gruff Anna": true, "nothing": false, "?": false} {
		if found, err := Forget(file, word); found != want || err != nil {
			t.Errorf("Forget(%q) = %v, %v", word, found, err)
		}
	}
	if got, _ := os.ReadFile(file); string(got) != kept+"Grafana = graph anna\n" {
		t.Errorf("the file is %q", got)
	}
}

func TestLearnersTakeTurns(t *testing.T) {
	file := filepath.Join(t.TempDir(), "vocabulary.txt")
	var learners sync.WaitGroup
	for i := range 8 {
		learners.Go(func() {
			if err := Learn(file, "", fmt.Sprint("word", i)); err != nil {
				t.Error(err)
			}
		})
	}
	learners.Wait()
	if got := entriesOf(t, file); strings.Count(got, "word") != 8 {
		t.Errorf("the vocabulary is %s", got)
	}
}

func TestSoundAlike(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"cooper netties", "Kubernetes"}: true, {"Jason", "JSON"}: true, {"sequel", "SQL"}: true, {"off dot T S", "auth.ts"}: true,
		{"shaw two fifty six", "sha256"}: true, {"their", "there"}: true, {"Müller", "müller"}: true, {"pie test", "pytest"}: true,
		{"Monday", "Friday"}: false, {"cat", "dog"}: false, {"client", "server"}: false, {"", ""}: false, {"東京", "大阪"}: false,
	} {
		if SoundAlike(pair[0], pair[1]) != want {
			t.Errorf("SoundAlike(%q) is not %v", pair, want)
		}
	}
}
