package remote

import (
	"time"

	"github.com/oa/oa/internal/config"
)

var (
	tellTasks = config.Bool("telegram.notify.tasks", true, "Tell the admin when a long task at the desk has ended.").HomeOnly()
	longTask  = config.Duration("telegram.notify.longTask", 5*time.Minute, "How long a task at the desk must have run for the admin to hear of its end.").HomeOnly()

	tellApprovals = config.Bool("telegram.notify.approvals", true, "Send the admin an approval that waits at the desk.").HomeOnly()
	approvalGrace = config.Duration("telegram.notify.approvalAfter", 45*time.Second, "How long an approval waits at the desk before the admin is sent it.").HomeOnly()

	tellMoods = config.Bool("telegram.notify.mood", true, "Tell the admin of the mood's extremes, at most once in five minutes.").HomeOnly()

	quietHours = config.String("telegram.quietHours", "", "When the bot begins no conversation, such as 22:00-07:00. A zone such as Europe/Rome may follow.").
			HomeOnly().Check(checkHours)
)

// Settings lists the settings of outreach.
func Settings() []config.Setting {
	return []config.Setting{tellTasks, longTask, tellApprovals, approvalGrace, tellMoods, quietHours}
}
