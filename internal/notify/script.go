package notify

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// appleScript passes the words as arguments of the script's run handler.
func appleScript(n Note) *exec.Cmd {
	show := "display notification (item 2 of argv) with title (item 1 of argv)"
	if n.Urgency >= High {
		show += ` sound name "Glass"`
	}
	return exec.Command("/usr/bin/osascript", "-e", "on run argv", "-e", show, "-e", "end run", "--", n.Title, n.Body)
}

const toastVariable = "OA_TOAST"

// toastScript has no double quote, which PowerShell's command line would eat. Windows shows toasts only for a
// program that is in the Start menu, so they go under PowerShell's own id.
const toastScript = `$ErrorActionPreference = 'Stop'; ` +
	`$null = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]; ` +
	`$null = [Windows.Data.Xml.Dom.XmlDocument, Windows.Data.Xml.Dom.XmlDocument, ContentType = WindowsRuntime]; ` +
	`$xml = New-Object Windows.Data.Xml.Dom.XmlDocument; $xml.LoadXml($env:` + toastVariable + `); ` +
	`$id = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'; ` +
	`[Windows.UI.Notifications.ToastNotificationManager]::CreateToastNotifier($id).Show([Windows.UI.Notifications.ToastNotification]::new($xml))`

// toast passes the words as XML in a variable.
func toast(n Note) *exec.Cmd {
	var scenario, rest string
	switch n.Urgency {
	case High, Critical:
		// A reminder stays on the screen only if it has a button.
		scenario, rest = ` scenario="reminder"`, `<actions><action activationType="system" arguments="dismiss" content=""/></actions>`
	case Low:
		rest = `<audio silent="true"/>`
	case Normal:
	}
	cmd := exec.Command("powershell.exe", "-NoProfile", "-NonInteractive", "-Command", toastScript)
	cmd.Env = append(os.Environ(), fmt.Sprintf(`%s=<toast%s><visual><binding template="ToastGeneric"><text>%s</text><text>%s</text></binding></visual>%s</toast>`,
		toastVariable, scenario, asXML(n.Title), asXML(n.Body), rest))
	return cmd
}

func asXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A builder takes everything.
	return escaped.String()
}

func (d Desktop) run(ctx context.Context, cmd *exec.Cmd) error {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	if err := d.Run(ctx, cmd); err != nil {
		return fmt.Errorf("%s showed no notification (%w): %s", filepath.Base(cmd.Path), err, oneLine(complaint.String(), bodyLength))
	}
	return nil
}
