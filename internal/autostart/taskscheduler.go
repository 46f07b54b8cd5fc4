package autostart

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// taskScheduler restarts only a task that failed to launch, so as with cron a second task looks each minute for a crash.
type taskScheduler struct{ Service }

// An interactive token has the desktop. The defaults would skip a start on battery, and lower the priority.
// A headless conhost keeps a console window from opening.
const taskText = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>oa, the always-on assistant</Description></RegistrationInfo>
  <Triggers>%s</Triggers>
  <Principals><Principal id="Owner"><UserId>%s</UserId><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal></Principals>
  <Settings>
    <MultipleInstancesPolicy>Parallel</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="Owner"><Exec><Command>%%SystemRoot%%\System32\conhost.exe</Command><Arguments>%s</Arguments></Exec></Actions>
</Task>
`

var taskModes = []Mode{Start, Revive}

func taskName(r Record, mode Mode) string {
	if mode == Start {
		return r.Name
	}
	return r.Name + "-" + string(mode)
}

// windowsQuote is for paths, which hold no quote. Backslashes before the closing one would escape it.
func windowsQuote(path string) string {
	return `"` + path + path[len(strings.TrimRight(path, `\`)):] + `"`
}

func task(r Record, mode Mode, user string) string {
	user = escapeXML(user)
	trigger := "<LogonTrigger><UserId>" + user + "</UserId></LogonTrigger>"
	if mode == Revive {
		trigger = "<TimeTrigger><Repetition><Interval>PT1M</Interval></Repetition><StartBoundary>2000-01-01T00:00:00</StartBoundary></TimeTrigger>"
	}
	// A task has no variables of its own.
	arguments := []string{"--headless", windowsQuote(r.Program), "serve", mode.Argument()}
	for _, v := range r.variables() {
		arguments = append(arguments, "--service-env", windowsQuote(v[0]+"="+v[1]))
	}
	return fmt.Sprintf(taskText, trigger, user, escapeXML(strings.Join(arguments, " ")))
}

func (m taskScheduler) install(ctx context.Context, r *Record, boot bool) error {
	if boot {
		return errors.New("a task that starts before the logon needs an administrator and has no desktop; leave out --boot, and turn on automatic sign-in")
	}
	for _, path := range []string{r.Program, r.Home, r.Cache} {
		if parts := strings.Split(path, "%"); len(parts) > 2 && m.getenv(parts[1]) != "" {
			return fmt.Errorf("the Task Scheduler would take %%%s%% in %s for a variable; rename that folder", parts[1], path)
		}
	}
	file := filepath.Join(r.Home, "task.xml")
	defer os.Remove(file)
	for _, mode := range taskModes {
		text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(task(*r, mode, m.getenv("USERDOMAIN")+`\`+m.getenv("USERNAME")))
		if err == nil {
			err = writeFile(file, text)
		}
		if err == nil {
			_, err = m.run(ctx, "", "schtasks", "/Create", "/F", "/TN", taskName(*r, mode), "/XML", file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m taskScheduler) query(ctx context.Context, name string) (definition string, exists bool) {
	definition, err := m.run(ctx, "", "schtasks", "/Query", "/TN", name, "/XML")
	return definition, err == nil
}

func (m taskScheduler) remove(ctx context.Context, r Record) (found bool, err error) {
	for _, mode := range taskModes {
		if _, exists := m.query(ctx, taskName(r, mode)); exists {
			_, deleteErr := m.run(ctx, "", "schtasks", "/Delete", "/F", "/TN", taskName(r, mode))
			found, err = true, errors.Join(err, deleteErr)
		}
	}
	return found, err
}

func (m taskScheduler) inspect(ctx context.Context, r Record) (state State, _ error) {
	for _, mode := range taskModes {
		if definition, exists := m.query(ctx, taskName(r, mode)); !exists || strings.Contains(definition, "<Enabled>false</Enabled>") {
			state.fault("the scheduled task "+taskName(r, mode)+" is gone or disabled", reinstall)
		}
	}
	return state, nil
}
