//go:build unix

package autostart

import (
	"context"
	"encoding/xml"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/ondisk"
)

// A machine answers for the managers' programs, and runs none.
type machine struct {
	*testing.T
	Service
	env map[string]string
	// answers and refusals go by the start of a command line.
	answers, refusals map[string]string
	calls             []string
	crontab           *string
}

const lasting = "/bin/sh"

func newMachine(t *testing.T, system string) *machine {
	m := &machine{T: t, env: map[string]string{"HOME": t.TempDir()}, refusals: map[string]string{},
		answers: map[string]string{"systemctl --user is-enabled": "enabled\n"}}
	m.Service = Service{home: config.Home{Dir: t.TempDir(), Cache: "/cache"}, system: system, getenv: func(name string) string { return m.env[name] }, run: m.answer}
	return m
}

// withCron has no manager. Its system is one where no cron daemon is looked for.
func withCron(t *testing.T) *machine {
	m := newMachine(t, "freebsd")
	m.refusals["systemctl"] = "Failed to connect to bus"
	return m
}

func (m *machine) answer(_ context.Context, stdin string, argv ...string) (string, error) {
	line := strings.Join(argv, " ")
	m.calls = append(m.calls, line)
	for start, said := range m.refusals {
		if strings.HasPrefix(line, start) {
			return "", &refusal{line, said}
		}
	}
	switch {
	case line == "crontab -":
		m.crontab = &stdin
	case line == "crontab -l" && m.crontab == nil:
		return "", &refusal{line, "no crontab for ann"}
	case line == "crontab -l":
		return *m.crontab, nil
	}
	for start, out := range m.answers {
		if strings.HasPrefix(line, start) {
			return out, nil
		}
	}
	return "", nil
}

func (m *machine) must(err error) {
	if m.Helper(); err != nil {
		m.Fatal(err)
	}
}

func (m *machine) install(o Options) Record {
	m.Helper()
	r, err := m.Install(m.Context(), o)
	m.must(err)
	return r
}

func (m *machine) uninstall() {
	m.Helper()
	if found, err := m.Uninstall(m.Context()); err != nil || !found || m.State(m.Context()).Installed {
		m.Fatalf("uninstall = %v, %v", found, err)
	}
}

func (m *machine) refuses(o Options, words string) {
	m.Helper()
	if _, err := m.Install(m.Context(), o); err == nil || !strings.Contains(err.Error(), words) {
		m.Errorf("install = %v, want %q", err, words)
	}
	if _, ok := m.Installed(); ok {
		m.Error("a refused install left a record")
	}
}

func (m *machine) ran(start string) (times int) {
	for _, line := range m.calls {
		if strings.HasPrefix(line, start) {
			times++
		}
	}
	return times
}

func (m *machine) finds(words string) {
	m.Helper()
	faults := m.State(m.Context()).Faults
	if (words == "") != (len(faults) == 0) || words != "" && !slices.ContainsFunc(faults, func(f Fault) bool { return strings.Contains(f.Detail, words) && f.Repair != "" }) {
		m.Errorf("faults = %q, want %q", faults, words)
	}
}

var oddNames = []string{"plain", "two words", "100%h %%", `it's "so"`, `$HOME ${X} $(id)`, `back\slash\\ \% \`, "a&b<c>;#é*[?"}

// reporter writes a program that prints its variables and arguments.
func reporter(t *testing.T, name string) Record {
	dir := filepath.Join(t.TempDir(), name)
	r := Record{Name: "oa", Program: dir + "/oa", Home: dir, Cache: dir + "/cache"}
	if err := writeFile(r.Program, "#!/bin/sh\nprintf '%s\\n' \"$OA_HOME\" \"$OA_CACHE\" \"$*\" >\"$REPORT\"\n"); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(r.Program, 0o700); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestUnitPassesSystemdAnalyzeVerify(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("systemd-analyze is not installed")
	}
	verify := func(text string) (string, error) {
		dir := t.TempDir()
		if err := writeFile(dir+"/oa.service", text); err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command("systemd-analyze", "--user", "verify", dir+"/oa.service")
		cmd.Env = []string{"HOME=" + dir, "XDG_RUNTIME_DIR=" + dir}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	for _, name := range oddNames {
		// It only warns of a line that it cannot read.
		if out, err := verify(unit(reporter(t, name))); err != nil || strings.Contains(out, "oa.service") {
			t.Errorf("in %q: %v: %s", name, err, out)
		}
	}
	if _, err := verify(unit(Record{Program: "/no/such/oa"})); err == nil {
		t.Error("the verifier passes a unit whose program is missing")
	}
}

func TestCronLinesCarryAnyPathThroughTheShell(t *testing.T) {
	for _, name := range oddNames {
		r, report := reporter(t, name), t.TempDir()+"/report"
		command := strings.TrimPrefix(cronLines(r)[0], "@reboot ")
		if strings.Count(command, "%") != strings.Count(command, `\%`) || strings.Contains(command, `\\`) {
			t.Errorf("cron would cut or change %s", command)
		}
		cmd := exec.Command("/bin/sh", "-c", strings.ReplaceAll(command, `\%`, "%"))
		cmd.Env = []string{"REPORT=" + report}
		err := cmd.Run()
		if got, _ := os.ReadFile(report); err != nil || string(got) != r.Home+"\n"+r.Cache+"\nserve --service=start\n" {
			t.Errorf("%s gives %q, %v", command, got, err)
		}
	}
}

func TestCrontabKeepsOtherLinesByteForByte(t *testing.T) {
	const others = "# mine \r\n\nMAILTO=ann\n5 4 * * *\techo '\xff 100\\%'  \n@reboot oa serve\n"
	m, second := withCron(t), withCron(t)
	second.run, m.crontab = m.answer, new(others)
	m.install(Options{Program: lasting})
	second.install(Options{Program: lasting})
	*m.crontab += "# later\n"
	both, writes := *m.crontab, m.ran("crontab -")-m.ran("crontab -l")
	m.install(Options{Program: lasting})
	if *m.crontab != both || m.ran("crontab -")-m.ran("crontab -l") != writes || strings.Count(both, "--service=") != 4 {
		t.Errorf("a second install gives:\n%s", *m.crontab)
	}
	m.uninstall()
	second.finds("")
	second.uninstall()
	if *m.crontab != others+"# later\n" {
		t.Errorf("what is left: %q", *m.crontab)
	}
}

func TestCrontabThatCannotBeReadIsNotWritten(t *testing.T) {
	for _, said := range []string{"crontabs/ann: Permission denied", "/var/spool/cron: No such file or directory", "signal: killed"} {
		m := withCron(t)
		m.refusals["crontab -l"] = said
		m.refuses(Options{Program: lasting}, said)
		if _, err := m.Uninstall(t.Context()); err == nil || m.crontab != nil {
			t.Errorf("after %q: uninstall = %v, written = %v", said, err, m.crontab != nil)
		}
	}
}

func TestCrontabEdges(t *testing.T) {
	m := withCron(t)
	m.crontab = new("@daily true")
	m.install(Options{Program: lasting})
	if !strings.HasPrefix(*m.crontab, "@daily true\n@reboot ") {
		t.Errorf("after a last line with no end: %q", *m.crontab)
	}
	*m.crontab = strings.Replace(*m.crontab, "@reboot", "#@reboot", 1)
	m.finds("gone or changed")

	m = withCron(t)
	m.refuses(Options{Program: "/" + strings.Repeat("long/", 200)}, "too long")
	m.refuses(Options{Program: "/two\nlines"}, "line break")
}

func TestAnEntryIsRemovedAfterItsHomeWasEmptied(t *testing.T) {
	m := withCron(t)
	m.install(Options{Program: lasting})
	m.must(os.Remove(m.recordPath()))
	if m.uninstall(); *m.crontab != "" {
		t.Errorf("what is left: %q", *m.crontab)
	}
}

func TestSystemdUnitLife(t *testing.T) {
	m := newMachine(t, "linux")
	m.env["OA_API_KEY"], m.env["PATH"] = "hunter2", "/opt/bin"
	r := m.install(Options{Program: lasting})
	if len(m.Environ()) != 1 || m.Environ()[0] != "PATH=/opt/bin" || m.ran("systemctl --user enable "+r.File) != 1 || m.ran("loginctl enable") != 0 {
		t.Errorf("environ = %q, calls = %q", m.Environ(), m.calls)
	}
	m.finds("")
	m.env["DISPLAY"] = ":0"
	m.finds("does not tell systemd")
	m.answers["systemctl --user show-environment"] = "A=b\nDISPLAY=:0\n"
	m.finds("")
	m.answers["systemctl --user is-enabled"] = "disabled\n"
	m.finds("is disabled")
	m.install(Options{Program: "/gone/oa", Boot: true})
	m.finds("/gone/oa, which is gone")
	if m.ran("loginctl enable-linger") != 1 {
		t.Errorf("calls = %q", m.calls)
	}

	m.refusals["systemctl"] = "Failed to connect to bus"
	if _, err := m.Install(t.Context(), Options{Program: lasting}); err == nil || m.crontab != nil || !ondisk.Exists(r.File) {
		t.Errorf("with the manager out of reach: %v, calls = %q", err, m.calls)
	}
	clear(m.refusals)
	if m.install(Options{Program: lasting, Cron: true}); ondisk.Exists(r.File) || m.crontab == nil || m.Supervises() {
		t.Errorf("after a change to cron, calls = %q", m.calls)
	}
}

func TestSystemdRefusalsLeaveNothing(t *testing.T) {
	m := newMachine(t, "linux")
	file := systemd{m.Service}.file(m.newRecord())
	m.refusals["loginctl enable-linger"] = "Access denied"
	m.refuses(Options{Program: lasting, Boot: true}, "sudo loginctl enable-linger")
	m.refusals["systemctl --user enable"] = "Unit is masked"
	if m.refuses(Options{Program: lasting}, "masked"); ondisk.Exists(file) {
		t.Error("the unit is left")
	}
	m.must(writeFile(file, "[Service]\nExecStart=/bin/true\n"))
	m.refuses(Options{Program: lasting}, "not written by oa")
	if found, err := m.Uninstall(t.Context()); found || err != nil || !ondisk.Exists(file) {
		t.Errorf("uninstall of another's unit = %v, %v", found, err)
	}
}

func TestOnlyTheUsualHomeHasThePlainName(t *testing.T) {
	m := newMachine(t, "linux")
	other := m.name()
	m.home.Dir = m.env["HOME"] + "/.open-agents"
	m.must(os.Mkdir(m.home.Dir, 0o700))
	if m.name() != "oa" || !strings.HasPrefix(other, "oa-") {
		t.Errorf("names = %q, %q", m.name(), other)
	}
}

func TestATemporaryProgramIsCopiedAndNeverAdopted(t *testing.T) {
	m := withCron(t)
	built := filepath.Join(t.TempDir(), "go-build123", "oa")
	m.must(writeFile(built, "first"))
	r := m.install(Options{Program: built})
	if text, _ := os.ReadFile(r.Program); r.Program == built || string(text) != "first" || isNewer(r.Program, built) || isNewer(built, r.Program) {
		t.Errorf("%s holds %q", r.Program, text)
	}
	m.must(os.Chtimes(built, time.Time{}, time.Now().Add(time.Hour)))
	if m.Adopt(built) || m.Newest(r.Program) != r.Program {
		t.Error("the service would run a program from a temporary folder")
	}
	m.must(os.Chtimes(r.Program, time.Time{}, time.Unix(0, 0).Add(-time.Hour)))
	if !m.Adopt(lasting) || m.Newest(r.Program) != lasting {
		t.Error("a newer program is not adopted")
	}
	if m.uninstall(); ondisk.Exists(r.Program) {
		t.Error("the copy is left")
	}
}

func TestAdviceEndsWithAnInstall(t *testing.T) {
	m := newMachine(t, "linux")
	before := Advice(m.home)
	r := m.install(Options{Program: lasting})
	installed := Advice(m.home)
	m.must(os.Remove(r.File))
	if !strings.Contains(before, "oa service install") || installed != "" || Advice(m.home) != before {
		t.Errorf("advice = %q, then %q, then %q", before, installed, Advice(m.home))
	}
}

func TestLaunchdAgent(t *testing.T) {
	m := newMachine(t, "darwin")
	m.refuses(Options{Program: lasting, Boot: true}, "--cron")
	m.home.Cache = "/a&b <c>"
	r := m.install(Options{Program: lasting})
	m.install(Options{Program: lasting})
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
		Values    []string `xml:"dict>dict>string"`
	}
	text, _ := os.ReadFile(r.File)
	m.must(xml.Unmarshal(text, &plist))
	if !slices.Equal(plist.Arguments, []string{lasting, "serve", "--service=supervised"}) || !slices.Equal(plist.Values, []string{m.home.Dir, m.home.Cache}) || m.ran("launchctl bootstrap") != 1 {
		t.Errorf("agent = %q, calls = %q", plist, m.calls)
	}
	if m.uninstall(); ondisk.Exists(r.File) {
		t.Error("the agent is left")
	}
}

func TestWindowsTasks(t *testing.T) {
	m := newMachine(t, "windows")
	m.refuses(Options{Program: lasting, Boot: true}, "automatic sign-in")
	m.install(Options{Program: lasting})
	if m.uninstall(); m.ran("schtasks /Create") != 2 || m.ran("schtasks /Delete") != 2 {
		t.Errorf("calls = %q", m.calls)
	}
	var parsed struct {
		User      string `xml:"Triggers>LogonTrigger>UserId"`
		Arguments string `xml:"Actions>Exec>Arguments"`
	}
	decoder := xml.NewDecoder(strings.NewReader(task(Record{Program: `C:\R&D tools\oa.exe`, Home: `C:\my home`, Cache: `D:\`}, Start, `PC\ann`)))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	m.must(decoder.Decode(&parsed))
	if want := `--headless "C:\R&D tools\oa.exe" serve --service=start --service-env "OA_HOME=C:\my home" --service-env "OA_CACHE=D:\\"`; parsed.Arguments != want || parsed.User != `PC\ann` {
		t.Errorf("task = %q", parsed)
	}
}
