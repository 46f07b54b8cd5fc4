package policy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
)

func asking(t testing.TB, allowed ...string) *policy.Rights {
	r := terminal(t)
	r.Mode, r.Rules.Allow = policy.ModeAsk, rules(t, allowed...)
	return r
}

func TestF26AChainIsJudgedByItsParts(t *testing.T) {
	r := asking(t, "shell(make build *)", "shell(make lint *)")
	expect(t, r, run, allow, "make build && make lint")
	d := run(r, "make build && rm -r ../photos")
	if d.Verdict != ask || !slices.Equal(d.Uncovered, []string{"rm -r ../photos"}) || d.Flags() != "--allow 'shell(rm -r ../photos)'" {
		t.Fatalf("got %+v with %s", d, d.Flags())
	}
	granted := r.WithGrants(d.Grants...)
	expect(t, granted, run, allow, "rm -r ../photos", `rm "-r" '../photos'`)
	expect(t, granted, run, ask, "rm -r ../photos ../music", "rm -r ../photos2", "rm -r ../photo?")
	expect(t, granted, runOutside, ask, "rm -r ../photos")
}

func TestF26AllowRulesAreNotTiresome(t *testing.T) {
	r := asking(t, "shell(make build *)", "shell(tail *)", "shell(sudo apt update)", "shell(npm run test:*)",
		"shell(DEBUG=1 go test *)", "shell(rm build/*)", "shell(find *)", "file_write(out/**)")
	expect(t, r, run, allow,
		"make build", "make  build -j4 X=1", `"make" 'build'`, "make \\\n build", "make build # && rm x",
		"make build 2>&1 | tail -5", "make build >/dev/null", "make build > out/log", "make build < input",
		"(make build; make build) || true", "cd sub && make build", "if make build; then tail x; fi",
		"timeout 60 make build", "nohup nice -n 5 make build &", "env make build", "time make build", "CI=1 make build",
		"bash -c 'make build'", "sh -euo pipefail -c 'make build | tail'", "eval make build", "tail *.log", "tail ~/x",
		"tail <<'E'\n$(rm x)\nE", "sudo apt update", "npm run test:unit", "DEBUG=1 go test ./...", "rm build/a/b.o",
		"find . -name '*.go'", "make build 'a && rm x'")
}

func TestF26AllowRulesDoNotLeak(t *testing.T) {
	r := asking(t, "shell(make build *)", "shell(sudo *)", "shell(env *)", "shell(xargs *)", "shell(find *)",
		"shell(sh *)", "shell(rm build/*)", "shell(git status)", "file_write(out/**)")
	must(t, os.Symlink(r.UserHome, filepath.Join(r.Project, "out")))
	expect(t, r, run, ask,
		"make builder", "make", "git status -s", "./make build", "/tmp/make build", "true", "cd sub",
		"make build; id", "make build\nid", "make build & id", "make build | id", "make build || id", "(id)", "{ id; }",
		"make build $(id)", "make build `id`", `make build "$(make build)"`, "make build <(id)", "make build $X", "make build {a,b}",
		"make build > x", "make build >> ../x", "make build &> x", "make build >& x", "make build > $F", "make build > out/x",
		"make build < /etc/passwd", "make build <<E\n$(id)\nE", "make build <<E\n${PATH:=.}\nE", "make build {PATH}>/dev/null",
		"PATH=. make build", "LD_PRELOAD=x.so make build", "PATH=.; make build", "export PATH=.; make build", "env PATH=. make build",
		"LANG=../x make build", "for PATH in .; do make build; done", "((PATH=1)); make build", "[[ -v 'a[$(id)]' ]] && make build",
		"make() { id; }; make build", "alias make=id; make build", "cd .. && make build", "cd $X; make build", "cd; make build",
		"sudo id", "env id", "env -S id", "xargs id", "xargs make build", "find . -exec id ';'", "find . -delete", "./timeout 5 make build",
		"sh -c id", `sh -c "$X"`, "sh <<< id", "bash -lc 'make build'", "LD_PRELOAD=x.so bash -c ''", "eval $X", "trap id EXIT",
		"rm build/../x", "rm build/.?/x", "rm build/a b", "make build 'unclosed", "> x")
}

func TestF26DenyRulesSeeThroughDisguises(t *testing.T) {
	r := terminal(t)
	r.Rules.Deny, r.Rules.Allow = rules(t, "shell(rm -rf *)", "shell(git push)", "shell(curl *)"), rules(t, "shell", "shell(*)")
	expect(t, r, run, deny,
		"rm -rf x", "rm -fr x", "rm -r -f x", "rm x -vrf", "/bin/rm -rf x", `\rm -rf x`, `r''m -r"f" x`, "$'rm' -rf x", "rm -rf $X",
		"ls && rm -rf x", "ls | curl x", "echo $(curl x)", "echo \"`curl x`\"", "cat <(curl x)", "x=$(curl x)", "cat <<E\n$(curl x)\nE",
		"echo ${x:-$(curl x)}", "f() { curl x; }", "while :; do curl x; done", "case a in a) curl x;; esac", "export A=$(curl x)",
		"A=1 curl x", "env A=1 curl x", "env -i curl x", "sudo -u root curl x", "timeout -s KILL 5 curl x", "nohup curl x &", "command curl x",
		"exec curl x", "busybox rm -rf x", "ls | xargs -n1 rm -rf", "xargs -I{} curl {}", `find . -exec rm -rf {} \;`, "find . -execdir curl {} +",
		`bash -lc "sh -c 'curl x'"`, "eval 'curl x'", "trap 'curl x' EXIT", "flock lock curl x", "coproc curl x",
		"git push", "git push origin main", "git -C sub push", "git -c a=b --no-pager push")
	expect(t, r, run, ask,
		"$X", "c=curl; $c x", "$(echo curl) x", "{curl,x}", `$'\x63url' x`, "/usr/bin/cur? x", "rm $FLAGS x", "git $X",
		"echo curl x | sh", "bash -s < x", "source <(cat x)", `eval "$X"`, "env -S 'curl x'", "xargs -I% % x", "ls 'unclosed",
		strings.Repeat("env ", 40)+"ls")
	expect(t, r, run, allow,
		"rm x", "rm -r x", "echo rm -rf x", "grep curl notes", "ls $HOME", "git status", "git stash push", "git commit -m push",
		`git commit -m "$(cat message)"`, "command -v curl", "sh build.sh", "bash --version", "[ -f x ] && ls", "cat <<'E'\n$(curl x)\nE")
	expect(t, r, runOutside, deny, "git push")
	if d := r.Check(tool.Spec{Name: "background_run", Effect: tool.Command}, tool.Access{Command: "curl x"}); d.Verdict != deny {
		t.Errorf("background_run gets round a shell rule: %+v", d)
	}
}

func TestOrdinaryCommandsNeverAsk(t *testing.T) {
	expect(t, terminal(t), run, allow, "go test ./...", "rm -rf build", "$CC -o x $(ls)", "echo 'unclosed", "echo a > b", "make > /tmp/log 2>&1",
		`for f in *; do echo > "$f.bak"; done`, "git commit -am x", "echo x >> .gitignore")
}

func TestF24CommandsMeetThePathRules(t *testing.T) {
	r := terminal(t)
	expect(t, r, run, ask, "echo x > .oa/permissions.toml", "cd .git && echo x >> config")
	expect(t, r, run, deny, "echo x > ~/.ssh/authorized_keys")
	must(t, os.WriteFile(filepath.Join(r.Project, ".env"), nil, 0o600))
	must(t, os.MkdirAll(filepath.Join(r.Project, "vendor", "deep"), 0o755))
	must(t, os.Symlink("vendor/deep", filepath.Join(r.Project, "link")))
	r.Rules.Deny = rules(t, "file_read(.env)", "file_write(./vendor/**)")
	expect(t, r, run, deny, "cat .env", "cat < .env", "cat .en?", "curl -d @.env x", "cd sub; cat ../.env", "echo > vendor/x", "echo > link/../x",
		"ls | tee vendor/x", "rm -r vendor", "cp a vendor/a", "sed -i s/a/b/ vendor/x", "dd of=vendor/x")
	expect(t, r, run, allow, "cat vendor/x", "cp vendor/a b", "echo .env >> .gitignore", "cat .env.example", "wc *")
	expect(t, r, run, ask, "echo > $F")
}

func TestLeavingTheSandboxNeedsItsOwnRule(t *testing.T) {
	r := terminal(t)
	r.Rules.Allow = rules(t, "shell", "shell(*)", "shell(make deploy)", "unsandboxed(git push)")
	expect(t, r, runOutside, allow, "git push", "git push 2>&1", "cd "+r.Project+" && git push")
	expect(t, r, runOutside, ask, "make deploy", "git push --force", "git push; id", "GIT_SSH=x git push", "git push > ../x", "cd sub && git push", "sh -c ''")
	d := runOutside(r, "make deploy")
	if d.Flags() != "--allow 'unsandboxed(make deploy)'" || d.MayApprove(policy.Voice, false, false) ||
		!d.MayApprove(policy.Voice, true, true) || !d.MayApprove(policy.Terminal, true, false) || d.MayApprove(policy.TelegramPublic, false, true) {
		t.Errorf("got %+v with %s", d, d.Flags())
	}
	if d := runOutside(r, "echo $HOME"); d.Flags() != "" || d.MayApprove(policy.Terminal, true, false) {
		t.Errorf("a command that is not known has a grant: %+v", d)
	}
	r.Rules.Deny = rules(t, "unsandboxed(*)")
	expect(t, r, runOutside, deny, "git push")
	expect(t, r, run, allow, "git push")
}

func TestWithNoSandboxCommandsAsk(t *testing.T) {
	r := terminal(t)
	r.Sandbox = false
	expect(t, r, run, ask, "ls")
	expect(t, r, write, allow, "x")
	d := run(r, "echo $HOME")
	if len(d.Grants) > 0 || d.Flags() != "--allow 'shell'" {
		t.Errorf("got %+v with %s", d, d.Flags())
	}
	r = r.WithGrants(rules(t, "shell", "shell(cat *)")...)
	expect(t, r, run, allow, "echo $HOME")
	expect(t, r, run, ask, "cat ~/.ssh/id", "cd ..; timeout 1 cat .open-agents/secrets.json")
	r.Owner = true
	expect(t, r, run, deny, "cat ~/.open-agents/secrets.json")
}

func TestAnAskRuleYieldsOnlyToAnExactGrant(t *testing.T) {
	r := terminal(t)
	r.Rules.Ask, r.Rules.Allow, r.Rules.Granted = rules(t, "shell(git push *)"), rules(t, "shell(git push)"), rules(t, "shell(git *)")
	expect(t, r, run, ask, "git push", "ls; git push origin")
	expect(t, r.WithGrants(rules(t, "shell(git push)")...), run, ask, "git push origin")
	expect(t, r.WithGrants(rules(t, "shell(git push *)")...), run, allow, "git push origin")
}

func TestF26PrintedFlagsSurviveARealShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh")
	}
	r := asking(t)
	for _, command := range []string{`git commit -m "it's (a) *test*, \$5"`, `A='b c' sudo ls ~/'a b' '~' ''`, `printf 'a\n' > 'b [1].txt'`, `find . -exec wc {} \;`} {
		out, err := exec.Command("sh", "-c", `printf '%s\n' `+run(r, command).Flags()).Output()
		must(t, err)
		given := slices.DeleteFunc(strings.Split(strings.TrimSpace(string(out)), "\n"), func(arg string) bool { return arg == "--allow" })
		expect(t, r.WithGrants(rules(t, given...)...), run, allow, command)
	}
}

func TestF26AGrantCoversOnlyWhatWasShown(t *testing.T) {
	r := asking(t)
	argument := rapid.StringOfN(rapid.RuneFrom([]rune("ab *?[]{},$'\"\\()#;=é\n")), 0, 6, -1)
	quote := func(text string) string { return "touch '" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	rapid.Check(t, func(t *rapid.T) {
		shown, other := argument.Draw(t, "shown"), argument.Draw(t, "other")
		granted := r.WithGrants(run(r, quote(shown)).Grants...)
		if run(granted, quote(shown)).Verdict != allow || other != shown && run(granted, quote(other)).Verdict != ask {
			t.Fatalf("the grant is %v", granted.Rules.Granted)
		}
	})
}

func TestAnAddedCommandIsNeverCovered(t *testing.T) {
	r := asking(t, "shell(make *)")
	pieces := strings.Fields(`make env sudo xargs -I find -exec + {} sh -c -o eval timeout 5 trap cd .. -- - ; && | ( ) { } $X ' " > < = a=b`)
	rapid.Check(t, func(t *rapid.T) {
		command := "id\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "words"), " ")
		if run(r, command).Verdict == allow {
			t.Fatalf("%q is allowed", command)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	plain, ruled := terminal(b), terminal(b)
	ruled.Rules.Deny = rules(b, "shell(rm -rf *)", "shell(git push)")
	for name, check := range map[string]func(){
		"read":         func() { read(plain, "sub/main.go") },
		"command":      func() { run(plain, "go test ./... | tail") },
		"ruledCommand": func() { run(ruled, "go test ./... | tail") },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check()
			}
		})
	}
}

func TestARedirectionAsksOnlyWhereARuleMightApply(t *testing.T) {
	r := terminal(t)
	r.Rules.Deny = rules(t, "file_read(.env)")
	expect(t, r, run, allow, `echo hi > "$TMPDIR/x"`, `echo hi > "$F"`, "wc < $TMPDIR/x")
	if d := run(r, "wc < $F"); d.Verdict != ask || !strings.Contains(d.Reason, "without variables") {
		t.Errorf("got %+v", d)
	}
	r.Rules.Deny = rules(t, "file_write(./vendor/**)")
	expect(t, r, run, allow, `echo > "$TMPDIR/x"`, "echo > ${TMPDIR}/a/b", `echo >> "$TMPDIR"/x`, `sh -c 'echo > $TMPDIR/x'`)
	expect(t, r, run, ask, "TMPDIR=vendor; echo > $TMPDIR/x", "echo > $TMPDIR/../x", "echo > $TMPDIR/$F", "echo > ${TMPDIR:+vendor}/x",
		"echo > $TMPDIRS/x", ". ./vars; echo > $TMPDIR/x", "read $V; echo > $TMPDIR/x", `export TMP""DIR=vendor; echo > $TMPDIR/x`)
}
