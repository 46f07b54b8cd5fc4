package jargon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/oa/oa/senses/wire"
)

func write(t testing.TB, root string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func (n *Names) learn(t testing.TB, j wire.Jargon) *Names {
	t.Helper()
	n.Expect(j)
	if err := n.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	return n
}

func (n *Names) texts() (texts []string) {
	for _, name := range n.now().project.table.names {
		texts = append(texts, name.text)
	}
	slices.Sort(texts)
	return texts
}

func sample(t testing.TB) *Names {
	return New().learn(t, wire.Jargon{Project: write(t, t.TempDir(), map[string]string{
		"README.md": "", "Makefile": "", "TODO": "", "AGENTS.md": "", ".gitignore": "", "package.json": "", "lib/main.go": "", "users.go": "", "stacks_test.go": "", "nav-bar.css": ".side-panel {}",
		"web/auth.ts": "function getUserById() {}\nclass TokenStore {}\nconst tokenStore = tokenStore || tokenStore, MAX_RETRY_COUNT = 3",
		"src/main.go": "func runTests(); func readFile(); var ErrFix; func Stop(); func goToSleep(); func runAllTests(); func parseHTTPURL()\n" +
			"func sha256Sum(); var errorHandling, fixError, errMsg, userInput, doSomething, isNew, DiffHunk, addSideBar, sideBars\nfunc (s *S) Unmarshal()",
		"tools/build_env.py": "def load_config():\ndef loadConfig(): loadConfig()\ndef combine_headers():\nget_loop, _get_loop, _get_loop, writeBufferSize, defaultLinkHandler, ______",
	})})
}

func TestSpokenFormsResolve(t *testing.T) {
	names := sample(t)
	for heard, want := range map[string]string{
		"auth dot t s":                              "auth.ts",
		"Open off dot T.S., please.":                "Open auth.ts., please.",
		"What's in Auth.TS?":                        "What's in auth.ts?",
		"get user by id":                            "getUserById",
		"Where is get user by ID defined?":          "Where is getUserById defined?",
		"Check get user by ID's result.":            "Check getUserById's result.",
		"Open source slash main dot go.":            "Open src/main.go.",
		"Open main dot go.":                         "Open main.go.",
		"Open build underscore env dot pie":         "Open build_env.py",
		"Fix buildnv.py and nav dash bar.css.":      "Fix build_env.py and nav-bar.css.",
		"Update the read me.":                       "Update the README.md.",
		"Look in the make file.":                    "Look in the Makefile.",
		"Add it to dot git ignore.":                 "Add it to .gitignore.",
		"Open package dot Jason.":                   "Open package.json.",
		"Who calls, parse H T T P U R L?":           "Who calls, parseHTTPURL?",
		"Rename shaw two fifty-six sum.":            "Rename sha256Sum.",
		"Explain the Combine Hitters function":      "Explain the combine_headers function",
		"Explain the run tests function.":           "Explain the runTests function.",
		"What does read file do?":                   "What does readFile do?",
		"Find the method called un marshal.":        "Find the method called Unmarshal.",
		"Raise the max retry count constant.":       "Raise the MAX_RETRY_COUNT constant.",
		"Log the error message variable.":           "Log the errMsg variable.",
		"Hide the side panel class.":                "Hide the side-panel class.",
		"Open the token store class.":               "Open the TokenStore class.",
		"Rename token store.":                       "Rename tokenStore.",
		"Rename load config.":                       "Rename loadConfig.",
		"Rename load underscore config.":            "Rename load_config.",
		"Move right buffer size up.":                "Move writeBufferSize up.",
		"There is a bug in the fault link handler.": "There is a bug in defaultLinkHandler.",
		"Rename get loop.":                          "Rename get_loop.",
		"Rename underscore get loop.":               "Rename _get_loop.",
		"FormatBuildenv.py and go.":                 "Format build_env.py and go.",
		"Open source slash. main.go":                "Open src/main.go",
		"Simplify the class, diff hunk.":            "Simplify the class, DiffHunk.",
		"Refactor add side barso, that it works.":   "Refactor addSideBar, that it works.",
		"Open orf.ts.":                              "Open auth.ts.",
		"Fix the bug in orth.ts.":                   "Fix the bug in auth.ts.",
		"Open user.go.":                             "Open users.go.",
	} {
		if got := names.Resolve(heard, "en"); got != want {
			t.Errorf("%q became %q, want %q", heard, got, want)
		}
		if got := names.Resolve(want, "en"); got != want && !strings.Contains(want, "load_config") {
			t.Errorf("%q changed again, to %q", want, got)
		}
	}
	long := strings.Repeat("and then some more words ", 9)
	if got := names.Resolve(long+"in off dot T S "+long, "en"); got != long+"in auth.ts "+long {
		t.Errorf("a long text became %q", got)
	}
}

func TestPlainSpeechSurvives(t *testing.T) {
	names := sample(t)
	for _, said := range []string{
		"", "Run the tests.", "Run tests.", "Run all tests.", "Read the file and fix the error.", "Stop.", "Please stop.", "Go to sleep.",
		"Read me the error.", "Can you read me that?", "I want to run tests.", "Refactor error handling.", "Check for user input.",
		"Tell me what you read. File it.", "Show the error message.", "Make a file.", "Rename this variable to something.", "Go on to do so.", "Formatter.go is new.", "Take the agent's lock.", "Pass --run-tests to it.", "Take a file that is new.", "Fix the function, run tests.",
		// These name what the project lacks.
		"Create a file called user.go.", "Rename users.go to user.go.", "Open auth.js.", "Open utils.ts.", "Open app.ts.", "Open env.ts.", "Open api.ts.", "Open db.ts.", "Open sample_test.go.",
	} {
		if got := names.Resolve(said, "en"); got != said {
			t.Errorf("%q became %q", said, got)
		}
	}
	if got, want := names.Resolve("Öffne Auth.TS, was read file so tut.", "de"), "Öffne auth.ts, was read file so tut."; got != want {
		t.Errorf("German became %q, want %q", got, want)
	}
}

func TestAnyTextIsSafe(t *testing.T) {
	names := sample(t)
	word := rapid.OneOf(rapid.String(), rapid.SampledFrom(strings.Fields("dot slash underscore 's _ . , \xff ٣ 007 auth.ts get user by id the function read me é")))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(word).Draw(t, "words"), " ")
		if got := names.Resolve(text, "en"); (got == "") != (text == "") {
			t.Errorf("%q became %q", text, got)
		}
		if favour := names.Bias("")(text, " "+word.Draw(t, "piece")); favour < 0 || favour > 1 {
			t.Errorf("the favour is %v", favour)
		}
		if lettersOf(text) != "" && !SoundAlike(text, text) {
			t.Errorf("%q does not sound like itself", text)
		}
	})
}

func TestRecentComesBeforeFrequent(t *testing.T) {
	root := write(t, t.TempDir(), map[string]string{"a.js": "getUser(getUser(getUser()))", "b.py": "get_user()", "c.go": "GetUser()"})
	names := New()
	for want, recent := range map[string][]string{"getUser": {"gone.go"}, "get_user": {"c.go", filepath.Join(root, "b.py")}, "GetUser": {"b.py", "./c.go"}} {
		if got := names.learn(t, wire.Jargon{Project: root, Recent: recent}).Resolve("Rename get user", ""); got != "Rename "+want {
			t.Errorf("after %v it is %q, want %s", recent, got, want)
		}
	}
}

func TestWhatIsNotRead(t *testing.T) {
	outside := write(t, t.TempDir(), map[string]string{"far.go": "farAway"})
	root := write(t, t.TempDir(), map[string]string{
		".gitignore": "ignored.go", "ignored.go": "ignoredName", "keys/k.go": "hiddenName", "node_modules/m.js": "foreignName", ".env": "DB_PASSWORD=hunterTwo",
		"binary.c": "\x00binaryName", "made.go": "// Code generated by x. DO NOT EDIT.\nmadeName", "min.js": strings.Repeat("smallName;", 200),
		"ok.go": `goodName = "quoted \" hunterTwo" // AKIAIOSFODNN7EXAMPLE a9Xk2Lq8Zp4Rw7Tb d41d8cd98f00b204e9800998ecf8427e plain`,
	})
	if err := errors.Join(os.Symlink(outside, filepath.Join(root, "out")), os.Symlink(filepath.Join(outside, "far.go"), filepath.Join(root, "link.go"))); err != nil {
		t.Skip(err)
	}
	got := New().learn(t, wire.Jargon{Project: root, Hidden: []string{filepath.Join(root, "keys")}}).texts()
	if want := strings.Fields(".env .gitignore binary.c goodName made.go min.js ok.go"); !slices.Equal(got, want) {
		t.Errorf("the names are %v, want %v", got, want)
	}
}

func TestChangesArePickedUp(t *testing.T) {
	j := wire.Jargon{Project: write(t, t.TempDir(), map[string]string{"same.go": "sameName", "edit.go": "oldName", "gone.go": "goneName", "notes.txt": ""})}
	names := New().learn(t, j)
	before := names.now().project
	if names.learn(t, j).now().project.table != before.table {
		t.Error("the table was made again with no change")
	}
	write(t, j.Project, map[string]string{"edit.go": "editedName", "new.go": "newName"})
	if err := os.Remove(filepath.Join(j.Project, "gone.go")); err != nil {
		t.Fatal(err)
	}
	if got, want := names.learn(t, j).texts(), strings.Fields("edit.go editedName new.go newName notes.txt same.go sameName"); !slices.Equal(got, want) {
		t.Errorf("the names are %v, want %v", got, want)
	}
	if names.now().project.files["same.go"] != before.files["same.go"] {
		t.Error("an unchanged file was read again")
	}
	var switches sync.WaitGroup
	for range 4 {
		switches.Go(func() { names.Expect(j); names.Resolve("same dot go", "") })
	}
	switches.Wait()
	if names.Expect(wire.Jargon{Project: filepath.Join(j.Project, "missing")}); names.texts() != nil || names.Wait(t.Context()) != nil || names.texts() != nil {
		t.Errorf("another project has the names %v", names.texts())
	}
}

func TestAHugeProjectIsCut(t *testing.T) {
	files := map[string]string{"top.go": "oftenUsed oftenUsed seldomUsed", "large.go": strings.Repeat("largeName\n", 20)}
	for i := range 20 {
		files[fmt.Sprintf("d/f%d.go", i)] = fmt.Sprintf("deep%d deep%[1]d", i)
	}
	names := New()
	names.most.files, names.most.identifiers, names.most.fileSize = 3, 2, 100
	got := names.learn(t, wire.Jargon{Project: write(t, t.TempDir(), files), Recent: []string{"d/f7.go"}}).texts()
	if want := strings.Fields("d d/f7.go deep7 f7.go large.go oftenUsed top.go"); !slices.Equal(got, want) {
		t.Errorf("the names are %v, want %v", got, want)
	}
}

func TestVocabularyResolves(t *testing.T) {
	dir := write(t, t.TempDir(), map[string]string{"v": "Kubernetes\nnginx = engine x\nSiobhan = shivon\ncache\nMark\nPostgreSQL\nWeather Service"})
	names := New()
	names.Expect(wire.Jargon{Vocabulary: filepath.Join(dir, "v")})
	for heard, want := range map[string]string{
		"Deploy to Cooper Netties.":       "Deploy to Kubernetes.",
		"Restart Engine X, and tell her.": "Restart nginx, and tell her.",
		"Shivon likes postgresql.":        "Siobhan likes PostgreSQL.",
		"Mark the cash and mark it.":      "Mark the cash and mark it.",
		"Tell Shivorn.":                   "Tell Siobhan.",
		"Cache it.":                       "Cache it.",
	} {
		if got := names.Resolve(heard, "en"); got != want {
			t.Errorf("%q became %q, want %q", heard, got, want)
		}
	}
}

func TestBiasFavoursWhatGoesOnWithAName(t *testing.T) {
	if New().Bias("") != nil {
		t.Error("there is a bias with no names")
	}
	bias := sample(t).Bias("")
	if waking := sample(t).Bias("Arthur."); waking(" Hey", " auth") != 0 || waking(" Hey Arthur, open", " auth") == 0 {
		t.Error("the bias does not begin right after the wake phrase")
	}
	if bias(" Open main.go", "to") != 0 {
		t.Error("the bias goes on after an extension")
	}
	for _, c := range [][3]string{{" Explain combine", " headers", " hitters"}, {" Open", " auth", " off"}, {" Open main.", "go", "co"}, {" Open build", " env", " and"}} {
		if right, wrong := bias(c[0], c[1]), bias(c[0], c[2]); right <= 0 || wrong != 0 {
			t.Errorf("after %q, %q has %v and %q has %v", c[0], c[1], right, c[2], wrong)
		}
	}
}
