package autostart

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/ondisk"
)

type launchd struct{ Service }

// An Aqua agent has the screen and the sound. Abandoning the process group lets opened programs stay.
const agentText = xml.Header + `<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key><array><string>%s</string><string>serve</string><string>%s</string></array>
	<key>EnvironmentVariables</key><dict>%s</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>LimitLoadToSessionType</key><string>Aqua</string>
	<key>ProcessType</key><string>Interactive</string>
	<key>AbandonProcessGroup</key><true/>
	<key>ExitTimeOut</key><integer>30</integer>
</dict>
</plist>
`

func label(name string) string { return "open-agents." + name }

func escapeXML(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text))
	return out.String()
}

func agent(r Record) string {
	var variables strings.Builder
	for _, v := range r.variables() {
		fmt.Fprintf(&variables, "<key>%s</key><string>%s</string>", v[0], escapeXML(v[1]))
	}
	return fmt.Sprintf(agentText, label(r.Name), escapeXML(r.Program), Supervised.Argument(), &variables)
}

func guiDomain() string { return fmt.Sprint("gui/", os.Getuid()) }

func target(r Record) string { return guiDomain() + "/" + label(r.Name) }

func (m launchd) file(r Record) string {
	return cmp.Or(r.File, filepath.Join(config.UserHome(m.getenv), "Library", "LaunchAgents", label(r.Name)+".plist"))
}

func (m launchd) control(ctx context.Context, args ...string) (string, error) {
	return m.run(ctx, "", append([]string{"launchctl"}, args...)...)
}

func (m launchd) knows(ctx context.Context, name string) bool {
	_, err := m.control(ctx, "print", name)
	return err == nil
}

func (m launchd) install(ctx context.Context, r *Record, boot bool) error {
	if boot {
		return errors.New("a launchd agent starts only at login; turn on automatic login, or use --cron, which starts oa at boot with no screen and no sound")
	}
	r.File = m.file(*r)
	before, _ := os.ReadFile(r.File)
	loaded := m.knows(ctx, target(*r))
	if loaded && string(before) == agent(*r) {
		return nil
	}
	if err := writeFile(r.File, agent(*r)); err != nil {
		return err
	}
	if !m.knows(ctx, guiDomain()) {
		// Nobody is logged in at the screen. The next login loads the file.
		return nil
	}
	if loaded {
		_, _ = m.control(ctx, "bootout", target(*r))
	}
	_, err := m.control(ctx, "enable", target(*r))
	if err == nil {
		_, err = m.control(ctx, "bootstrap", guiDomain(), r.File)
	}
	if err != nil {
		return fmt.Errorf("%w; allow oa under Login Items in System Settings, and try again", err)
	}
	return nil
}

func (m launchd) remove(ctx context.Context, r Record) (bool, error) {
	found, err := removeFile(m.file(r))
	if err == nil && m.knows(ctx, target(r)) {
		_, err = m.control(ctx, "bootout", target(r))
	}
	return found, err
}

func (m launchd) inspect(ctx context.Context, r Record) (state State, _ error) {
	if !ondisk.Exists(r.File) {
		state.fault(r.File+" is gone", reinstall)
	} else if m.knows(ctx, guiDomain()) && !m.knows(ctx, target(r)) {
		state.fault("launchd has not loaded "+r.File, "allow oa under Login Items in System Settings, then "+reinstall)
	}
	return state, nil
}

func (m launchd) start(ctx context.Context, r Record) error {
	_, err := m.control(ctx, "kickstart", target(r))
	return err
}

func (m launchd) running(ctx context.Context, r Record) bool {
	out, _ := m.control(ctx, "print", target(r))
	return strings.Contains(out, "state = running")
}
