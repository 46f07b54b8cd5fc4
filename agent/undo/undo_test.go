//go:build unix

package undo

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oa/oa/agent/tool"
)

const sample = `echo a >a; echo b >b; mkdir -p d/e empty; echo c >d/e/c; chmod 750 d; ln -s a link; echo h >h1; ln h1 h2`

func TestCommandsGoBackAndForth(t *testing.T) {
	for _, script := range []string{
		"echo x >a", "echo y >t; mv t a", "rm a", "chmod 755 a", "chmod 500 d/e", "mv a b", "mv d moved", "rm -r d empty",
		"mkdir -p n/m; echo n >n/m/n; chmod 700 n", "ln -sf b link", "rm link; echo x >link", "rm a; ln -s b a",
		"rm -r d; echo x >d", "rm -r d; ln -s empty d", "rm a; mkdir a; echo x >a/x",
		"echo x >>h1", "rm h1", "rm h1 h2", "echo x >t; mv t h1", "ln a a2", "ln a a2; echo x >a2", "ln -f h1 a",
		`echo x >"$(printf 'new\nline')"`, "touch -r a t; echo z >a; touch -r t a; rm t",
	} {
		t.Run(script, func(t *testing.T) {
			eachScan(t, sample, func(b *bench) {
				b.Cleanup(func() { b.sh("chmod -R u+w .") })
				before := b.picture()
				b.command("turn", script)
				after := b.picture()
				b.undo()
				b.looksLike(before)
				b.redo()
				b.looksLike(after)
				b.undo()
				b.looksLike(before)
			})
		})
	}
}

func TestRandomTurnsUnwindAcrossRestarts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	b := newBench(t, sample)
	b.limits.slackBytes = 0
	names := []string{"a", "b", "d", "d/e", "d/e/c", "d/f", "n", "n/m", "empty/x"}
	pictures := []map[string]string{b.picture()}
	for turn := range 40 {
		for range 1 + random.IntN(3) {
			script := []string{"echo $N >$X", "echo $N >>$X", "rm -r $X", "mv $X $Y", "mkdir -p $X", "cp -R $X $Y", "chmod 700 $X"}[random.IntN(7)]
			b.command(fmt.Sprint(turn), fmt.Sprintf("N=%d X=%s Y=%s; (%s) || true", turn, names[random.IntN(len(names))], names[random.IntN(len(names))], script))
		}
		b.write(fmt.Sprint(turn), "count", fmt.Sprint(turn))
		if pictures = append(pictures, b.picture()); turn%9 == 8 {
			b.start()
			b.limits.slackBytes = 0
		}
	}
	for i := len(pictures) - 2; i >= 0; i-- {
		b.undo()
		b.looksLike(pictures[i])
	}
	b.equal(b.undo(), "Nothing to undo.")
	b.Release()
	for _, want := range pictures[1:] {
		b.redo()
		b.looksLike(want)
	}
	b.equal(b.redo(), "Nothing to redo.")
}

func TestNamedWritesAndTheReport(t *testing.T) {
	b := newBench(t, "echo .env >.gitignore; echo key >.env")
	before := b.picture()
	b.equal(b.write("fix it", ".env", "new"), ".env")
	b.equal(b.write("fix it", "x/y", "new"), "x/y")
	b.equal(b.write("no change", "x/y", "new"), "")
	b.equal(b.undo(), "Undid \"fix it\".\n  restored .env\n  removed  x\n  removed  x/y")
	b.looksLike(before)
	b.write("later", "z", "z")
	b.equal(b.redo(), "Nothing to redo.")
}

func TestOthersEditsAreNeverOverwritten(t *testing.T) {
	eachScan(t, sample, func(b *bench) {
		b.command("turn", "echo 1 >a; echo 1 >b; mkdir n; echo 1 >n/n")
		b.sh("echo mine >a; echo mine >n/mine")
		b.refused("a")
		b.says(b.undo(Rest), "restored b", "a (changed since)", "n (the folder holds other files)")
		b.holds("a", "mine")
		b.holds("b", "b")
		b.holds("n/mine", "mine")
		b.sh("echo again >b")
		if _, err := b.Redo(b.Context(), b.root); err == nil {
			b.Error("Redo overwrote an edit")
		}
		b.sh("echo b >b")
		b.redo()
		b.holds("a", "mine")
		b.holds("n/n", "1")
	})
}

func TestEditsBetweenCallsAreTheOwners(t *testing.T) {
	eachScan(t, sample, func(b *bench) {
		b.command("turn", "echo 1 >a")
		b.sh("echo mine >b; echo mine >new")
		b.equal(b.command("turn", "echo 2 >a"), "a")
		b.undo()
		b.holds("a", "a")
		b.holds("b", "mine")
		b.holds("new", "mine")

		b.write("next", "a", "1")
		b.sh("echo mine >>a")
		b.command("next", "echo 2 >>a")
		b.refused("a")
	})
}

func TestNeverWritesThroughANewLink(t *testing.T) {
	for _, script := range []string{"echo 1 >d/e/c", "rm d/e/c"} {
		b := newBench(t, sample)
		b.command("turn", script)
		b.sh("mv d elsewhere; ln -s elsewhere d")
		b.refused("d/e/c")
	}
	b := newBench(t, sample)
	b.write("turn", "a", "1")
	b.sh("mv a other; ln -s other a")
	b.refused("a")
}

func TestChangedIgnoreRulesLoseNothing(t *testing.T) {
	const setup = `printf '.env\nbuild/\n' >.gitignore; echo key >.env; mkdir build src; echo o >build/o; echo s >src/s; echo t >src/t`
	eachScan(t, setup, func(b *bench) {
		before := b.picture()
		b.equal(b.command("swap", "echo src >.gitignore; echo 1 >src/t"), ".gitignore src/t")
		b.undo()
		b.looksLike(before)

		b.command("open and change", ": >.gitignore; echo new >.env; echo new >build/o")
		b.says(b.undo(), ".env (ignored)", "build/o (ignored)")
		b.holds(".env", "new")
		b.holds("build/o", "new")

		b.command("move", "mv .env plain; mv build out")
		b.says(b.undo(), "plain (moved in")
		b.holds("plain", "new")
		b.holds("out/o", "new")
	})
}

func TestFileMovedInFromOutsideIsKept(t *testing.T) {
	b := newBench(t, "")
	outside := filepath.Join(tempDir(t), "notes")
	b.check(os.WriteFile(outside, []byte("mine"), 0o600))
	time.Sleep(2 * tick)
	b.command("warm", "true")
	if !bornBefore(outside, time.Now()) || !b.projects[b.root].watch.isLocal() {
		t.Skip("no birth times here")
	}
	b.command("turn", "mv "+outside+" .")
	b.says(b.undo(), "notes (moved in")
	b.holds("notes", "mine")
}

func TestGitAndHiddenFilesAreLeftAlone(t *testing.T) {
	eachScan(t, "mkdir .git secrets; echo 1 >.git/index; echo hunter2 >secrets/key; echo a >a", func(b *bench) {
		b.equal(b.command("turn", "echo 2 >.git/index; touch .git/new; echo hunter3 >secrets/key; echo 2 >a"), "a")
		b.equal(b.undo(), "Undid \"turn\".\n  restored a")
		b.holds(".git/index", "2")
		pack := b.projects[b.root].pack.path
		content, err := os.ReadFile(pack)
		b.check(err)
		if info, _ := os.Stat(pack); strings.Contains(string(content), "hunter") || info.Mode().Perm() != 0o600 {
			b.Error("the pack holds a secret or is not private")
		}
	})
}

func TestTurnThatChangedOnlyIgnoredFilesIsPassedOver(t *testing.T) {
	b := newBench(t, "echo log >.gitignore")
	b.write("edit", "a", "1")
	b.command("test", "echo 1 >log")
	b.equal(b.undo(), "Undid \"edit\".\n  removed  a\n  left     log (ignored)")
	b.command("test again", "echo 22 >log")
	b.says(b.redo(), "restored a")
}

func TestLimits(t *testing.T) {
	b := newBench(t, "echo 0123456789 >big; echo a >a")
	b.limits.fileBytes, b.limits.treeFiles = 8, 4
	b.command("turn", "mv big big2; echo 1 >a")
	b.says(b.undo(), "restored a", "big (too large)", "big2 (too large)")
	b.holds("big2", "0123456789")

	b.command("outgrow", "touch 1 2 3 4; echo 1 >a")
	b.says(b.undo(), "restored a", "too large to track")
	b.command("huge", "touch 5")
	b.write("huge", "a", "2")
	b.says(b.undo(), "restored a", "too large to track")
	b.holds("5", "")
}

func TestOldTurnsAndGarbageGo(t *testing.T) {
	b := newBench(t, "")
	b.limits.turns = 3
	for turn := range 5 {
		b.write(fmt.Sprint(turn), "a", fmt.Sprint(turn))
	}
	for range 4 {
		b.undo()
	}
	b.holds("a", "1")

	b.limits.turns, b.limits.slackBytes, b.limits.historyBytes = 100, 0, 5000
	for turn := range 60 {
		b.write(fmt.Sprint("big", turn), "a", strings.Repeat(fmt.Sprint(turn), 500))
	}
	b.undo()
	b.undo()
	b.holds("a", strings.Repeat("57", 500))
	pack := b.projects[b.root].pack
	if pack.written > 20_000 {
		t.Errorf("the pack has %d bytes", pack.written)
	}

	b.Release()
	b.check(os.Chtimes(pack.path, time.Time{}, time.Now().Add(-2*b.limits.unused)))
	_, err := b.Undo(t.Context(), tempDir(t))
	b.check(err)
	if !isMissing(pack.path) {
		t.Error("an unused project's pack stays")
	}
	b.equal(b.undo(), "Nothing to undo.")
}

func TestCallDoesNotRunWhenNothingCanBeSaved(t *testing.T) {
	for _, command := range []string{"", "true"} {
		b := newBench(t, sample)
		b.write("first", "x", "x")
		pack := b.projects[b.root].pack
		writable := pack.file
		var err error
		pack.file, err = os.Open(pack.path)
		b.check(err)
		_, err = b.Track(t.Context(), Scope{Project: b.root}, tool.Access{Command: command, Writes: []string{b.path("a")}}, func() { t.Error("it ran") })
		if !errors.Is(err, ErrNotRun) || !strings.Contains(err.Error(), "disk has room") {
			t.Errorf("got %v", err)
		}
		pack.close()
		pack.file = writable
		b.command("second", "rm a")
		b.undo()
		b.holds("a", "a")
	}
}

func TestDamagedCopyIsNeverRestored(t *testing.T) {
	b := newBench(t, "echo precious >a")
	b.write("turn", "a", "new")
	pack := b.projects[b.root].pack
	_, err := pack.file.WriteAt([]byte("X"), packHeader+itemHeader)
	b.check(err)
	b.check(pack.file.Truncate(pack.written - 1))
	b.start()
	b.refused("a")
}

func TestInterruptedUndoCanBeRunAgain(t *testing.T) {
	b := newBench(t, sample)
	before := b.picture()
	b.command("turn", "echo 1 >a; echo 1 >b; echo 1 >new")
	b.sh("echo a >a; rm new")
	b.undo()
	b.looksLike(before)
}

// die runs a command whose daemon never records its end.
func (b *bench) die(script string) {
	p := b.acquire(b.root)
	defer b.letGo(p)
	_, err := p.begin(b.Context(), Scope{Project: b.root, Turn: "cut"}, tool.Access{Command: script})
	b.check(err)
	stop := p.heartbeat()
	b.sh(script)
	for ended := time.Now(); ; time.Sleep(beat / 5) {
		if info, err := os.Stat(p.base + aliveSuffix); err == nil && info.ModTime().After(ended) {
			break
		}
	}
	stop()
	b.start()
}

func TestDaemonKilledDuringACall(t *testing.T) {
	b := newBench(t, sample)
	before := b.picture()
	b.die("echo 1 >a; rm b; echo 1 >new")
	b.says(b.undo(), "oa stopped during a command")
	b.looksLike(before)

	b.die("echo 1 >a; echo 1 >b")
	time.Sleep(4 * beat)
	b.sh("echo mine >>b")
	b.refused("b")
	b.undo(Rest)
	b.holds("a", "a")
	b.holds("b", "1\nmine")
}

func TestConversationsAtTheSameTime(t *testing.T) {
	eachScan(t, sample, func(b *bench) {
		b.equal(b.track("slow", tool.Access{Command: "slow"}, func() {
			b.sh("echo 1 >a")
			b.equal(b.write("edit", "n/new", "1"), "n/new")
			b.equal(b.command("quick", "echo 1 >b"), "b")
			if _, err := b.Undo(b.Context(), b.root); !errors.Is(err, ErrBusy) {
				b.Errorf("Undo during a call: %v", err)
			}
			b.sh("echo 2 >a")
		}), "a")
		b.says(b.undo(), `"slow"`, "restored a")
		b.holds("b", "1")
		b.says(b.undo(), `"quick"`, "restored b", "another conversation")
		b.equal(b.undo(), "Undid \"edit\".\n  removed  n\n  removed  n/new")
	})
}

func TestParallelTurnsAllUnwind(t *testing.T) {
	b := newBench(t, sample)
	before := b.picture()
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			b.write(fmt.Sprint("write", i), "a", fmt.Sprint(i))
			b.command(fmt.Sprint("run", i), fmt.Sprint("touch file", i))
			b.Release()
		})
	}
	group.Wait()
	for range 16 {
		b.undo()
	}
	b.looksLike(before)
}

func TestWatchSparesTheWalkAndSurvivesOverflow(t *testing.T) {
	b := newBench(t, sample)
	b.command("warm", "true")
	p := b.projects[b.root]
	if runtime.GOOS != "linux" || !p.watch.isLocal() {
		t.Skip("no watch here")
	}
	walkTime := b.limits.walkTime
	b.limits.walkTime = 0
	b.equal(b.command("turn", "echo 1 >t; mv t a; rm b"), "a b")
	if p.isHuge() {
		t.Error("the project was walked")
	}
	b.limits.walkTime = walkTime
	b.equal(b.track("flood", tool.Access{Command: "flood"}, func() {
		for range 10_000 {
			b.check(errors.Join(os.Chmod(b.path("a"), 0o644), os.Chmod(b.path("d/e/c"), 0o644)))
		}
		b.sh("echo 1 >late")
	}), "late")
}

func TestAFileIsUndoneThoughALaterCommandSawItFirst(t *testing.T) {
	eachScan(t, sample, func(b *bench) {
		before := b.picture()
		b.track("long", tool.Access{Command: "long"}, func() {
			b.track("short", tool.Access{Command: "short"}, func() {
				// The later command's start is stamped after its scan, which can be long after the file was made.
				b.projects[b.root].running[1].Started = time.Now().Add(time.Hour)
				b.sh("touch new")
			})
		})
		b.undo()
		b.looksLike(before)
	})
}
