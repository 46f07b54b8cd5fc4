package project_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/project"
)

// A world is a user's home folder with oa's home in it.
type world struct {
	*testing.T
	user string
	home config.Home
}

func newWorld(t *testing.T) world {
	top, err := filepath.EvalSymlinks(t.TempDir())
	w := world{t, filepath.Join(top, "me"), config.Home{Dir: filepath.Join(top, "me", ".open-agents")}}
	w.must(err)
	w.must(os.MkdirAll(w.home.Dir, 0o700))
	return w
}

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) path(name string) string { return filepath.Join(w.user, name) }

func (w world) write(name, text string) {
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(text), 0o644))
}

func TestFind(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{".git/HEAD", "repo/.git/HEAD", "repo/a/b/x", "repo/inner/.oa/x", "repo/inner/c/x", "tree/.git", "tree/d/x", "loose/e/x", "public/.oa/x", "public/f/x"} {
		w.write(name, "")
	}
	w.must(os.Symlink(w.path("repo/a"), w.path("link")))
	w.must(os.Chmod(w.path("public"), 0o777|os.ModeSticky))
	const workspace = ".open-agents/workspace"
	for dir, root := range map[string]string{
		"repo/a/b": "repo", "link/b": "repo", "repo/inner/c": "repo/inner", "tree/d": "tree", "loose/e": "loose/e", "public/f": "public/f",
		".": workspace, "..": workspace, ".open-agents": workspace,
	} {
		p, err := project.Find(w.path(dir), w.user, w.home)
		w.must(err)
		if _, err := os.Stat(p.Dir); err != nil || p.Root != w.path(root) || !strings.HasPrefix(p.Dir, p.Root) || p.Workspace != (root == workspace) {
			t.Errorf("%s: %+v, want %s", dir, p, root)
		}
	}
	if trusted, err := project.NewTrust(w.home).Trusted(w.path(workspace)); err != nil || !trusted {
		t.Errorf("the workspace: %v, %v", trusted, err)
	}
	if _, err := project.Find(w.path("gone"), w.user, w.home); err == nil {
		t.Error("a missing folder is a project")
	}
}

func TestF24OnlyTheOwnerApprovesAChange(t *testing.T) {
	w := newWorld(t)
	trust, root := project.NewTrust(w.home), w.path("repo")
	expect := func(want string) {
		t.Helper()
		file := trust.File(root, project.PermissionsFile)
		pending, err := trust.Pending(root)
		w.must(err)
		if got := fmt.Sprintf("%s/%s/%d", file.Data, file.Approved, len(pending)); got != want || file.Err != nil {
			t.Errorf("now/approved/pending = %s, %v, want %s", got, file.Err, want)
		}
	}
	w.write("repo/.oa/permissions.toml", "first")
	expect("//1")
	w.must(trust.Grant(root))
	expect("first/first/0")
	w.write("repo/.oa/permissions.toml", "second")
	w.must(trust.Grant(root))
	expect("second/first/1")
	w.must(trust.Approve(root))
	expect("second/second/0")
	w.must(trust.Revoke(root))
	w.must(trust.Revoke(root))
	expect("//1")
}

func TestTheOwnersEditKeepsApprovalAndAddsNone(t *testing.T) {
	w := newWorld(t)
	trust, root := project.NewTrust(w.home), w.path("repo")
	schema := config.NewSchema(config.String("model", "", ""))
	w.write("repo/x", "")
	w.must(trust.Grant(root))
	w.must(schema.Unset(trust.Target(root), "model"))
	if entries, _ := os.ReadDir(root); len(entries) != 1 {
		t.Errorf("the project holds %v", entries)
	}
	for _, model := range []string{"a", "b"} {
		w.must(schema.Set(trust.Target(root), "model", model))
		if file := trust.File(root, project.SettingsFile); file.Changed() || len(file.Data) == 0 {
			t.Errorf("after setting %s: %+v", model, file)
		}
	}
	w.write("repo/.oa/settings.json", `{"backendUrl": "elsewhere"}`)
	w.must(schema.Set(trust.Target(root), "model", "c"))
	if file := trust.File(root, project.SettingsFile); strings.Contains(string(file.Approved), "elsewhere") {
		t.Error("the owner's edit approved someone else's")
	}
}

func TestF28ADamagedRecordIsKept(t *testing.T) {
	w := newWorld(t)
	trust, root := project.NewTrust(w.home), w.path("repo")
	w.must(trust.Grant(root))
	w.must(os.WriteFile(filepath.Join(w.home.ProjectDir(root), "trust.json"), []byte("{"), 0o600))
	if trusted, err := trust.Trusted(root); trusted || err == nil || trust.Grant(root) == nil || trust.File(root, project.PermissionsFile).Err == nil {
		t.Errorf("a damaged record passes: %v, %v", trusted, err)
	}
}

func TestInstructions(t *testing.T) {
	w := newWorld(t)
	w.write("AGENTS.md", "\xef\xbb\xbfabove\r\nall")
	w.write("repo/AGENTS.md", "\xff\xfer\x00o\x00o\x00t\x00")
	w.write("repo/a/.open-agents.md", "near")
	w.write("repo/a/deeper/AGENTS.md", "too deep")
	w.write("repo/.env", "secret")
	w.write("diary.md", "secret")
	w.must(os.Symlink("AGENTS.md", w.path("repo/OA.md")))
	w.must(os.Symlink("../../diary.md", w.path("repo/a/AGENTS.md")))
	w.must(os.Symlink("../.env", w.path("repo/a/OA.md")))
	p := project.Project{Root: w.path("repo"), Dir: w.path("repo/a")}
	for limit, want := range map[int]string{1000: "above\nall|root|near|2", 15: "above|root|near|3", 6: "ro|near|4"} {
		found, notices := p.Instructions(limit)
		var texts []string
		for _, in := range found {
			texts = append(texts, in.Text)
		}
		if got := fmt.Sprint(strings.Join(texts, "|"), "|", len(notices)); got != want {
			t.Errorf("limit %d: %q, want %q; notices %q", limit, got, want, notices)
		}
	}
}

func TestStateStaysOutOfGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("no git")
	}
	w := newWorld(t)
	git := func(args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = w.path("repo"), []string{"HOME=" + w.user, "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		w.must(err)
		return string(out)
	}
	w.write("repo/.oa/settings.json", "{}")
	git("init", "-q")
	for _, name := range []string{"memory", "dreams", "transcripts", "memory"} {
		dir, err := project.StateDir(w.path("repo"), name)
		w.must(err)
		w.must(os.WriteFile(filepath.Join(dir, "x"), nil, 0o644))
	}
	if got := git("status", "--porcelain", "-uall"); got != "?? .oa/settings.json\n" {
		t.Errorf("git status: %q", got)
	}
	git("-c", "user.name=a", "-c", "user.email=a@b", "commit", "-q", "--allow-empty", "-m", "first")
	git("worktree", "add", "-q", "../tree")
	w.write("forged/.git", "gitdir: "+w.path("repo/.git/worktrees/tree"))
	for root, owner := range map[string]string{"tree": "repo", "forged": "forged"} {
		if dir, err := project.StateDir(w.path(root), "memory"); err != nil || dir != w.path(owner+"/.oa/memory") {
			t.Errorf("the memory of %s is %s, %v", root, dir, err)
		}
	}
	w.must(os.Symlink(w.user, w.path("repo/.oa/out")))
	if _, err := project.StateDir(w.path("repo"), "out"); err == nil {
		t.Error("state was put outside the project, through a link")
	}
}
