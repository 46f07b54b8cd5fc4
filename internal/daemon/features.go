package daemon

import (
	"slices"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/ledger"
	"github.com/oa/oa/agent/memory"
	"github.com/oa/oa/agent/mood"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/team"
	"github.com/oa/oa/agent/toolbox"
	"github.com/oa/oa/agent/toolbox/documents"
	"github.com/oa/oa/browser"
	"github.com/oa/oa/browser/share"
	"github.com/oa/oa/browser/web"
	"github.com/oa/oa/desktop"
	"github.com/oa/oa/dream"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models"
	"github.com/oa/oa/scheduler"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/vision"
	"github.com/oa/oa/telegram"
)

var linger = config.Duration("linger", 5*time.Minute, "How long the daemon stays after its last client and task.").HomeOnly()

// features holds the capabilities, with those that the loop itself needs by name.
type features struct {
	models  *models.Router
	toolbox *toolbox.Box
	memory  *memory.Bank
	ledger  *ledger.Ledger
	voice   *senses.Service
	vision  *vision.Service
	desktop *desktop.Service
	// documents and browser also serve web_fetch.
	documents *documents.Service
	browser   *browser.Service
	share     *share.Service
	web       *web.Service
	mood      *mood.Keeper
	telegram  *telegram.Service
	scheduler *scheduler.Service
	dreams    *dream.Service
	team      *team.Service
	reach     *reach
	retention *retention
	all       []feature.Feature
	// companions are those of all that follow turns.
	companions []companion
}

func newFeatures() features {
	f := features{models: new(models.Router), toolbox: new(toolbox.Box), voice: new(senses.Service)}
	f.all = []feature.Feature{
		f.models.Feature(),
		f.toolbox.Feature(),
	}
	f.add(voice{f.voice})
	f.addVision()
	f.addDesktop()
	f.addDocuments()
	f.addTables()
	f.addBrowser()
	f.addWeb()
	f.addMemory()
	f.addCharacter()
	f.addTelegram()
	f.addScheduler()
	f.addDreams()
	f.addTeam()
	f.addNotices()
	f.retention = new(retention)
	f.all = append(f.all, f.retention.Feature())
	return f
}

func (f *features) add(companions ...companion) {
	for _, c := range companions {
		f.all, f.companions = append(f.all, c.Feature()), append(f.companions, c)
	}
}

// Features returns every feature, for a client to check and set up.
func Features() []feature.Feature { return newFeatures().all }

// Schema returns every setting.
func Schema() *config.Schema {
	settings := slices.Concat(agent.Settings(), policy.Settings(), []config.Setting{linger, KeepAwake, chatCommands, chatPatience})
	for _, f := range Features() {
		settings = append(settings, f.Settings...)
	}
	return config.NewSchema(settings...)
}
