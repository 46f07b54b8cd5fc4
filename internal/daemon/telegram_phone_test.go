package daemon

import (
	"slices"
	"testing"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestTheWorkspaceCanBeEnteredBeforeItsFirstUse(t *testing.T) {
	o, p := newOffice(t, modelserver.Config{}), admin
	p.Project = o.Projects()[0]
	o.holds(o.command(&p, "/status"), "Project: "+p.Project)
}

func TestAVoiceCanEnterTheWorkspaceBeforeItsFirstUse(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	from, err := o.caller(o.place)
	o.must(err)
	c, err := voiceDesk{o.daemon}.Enter(from, o.Projects()[0])
	if o.must(err); !c.Project.Workspace {
		t.Errorf("the voice is in %+v", c.Project)
	}
}

func TestAChatIsToldThatItsCommandsAskAndCanChangeThat(t *testing.T) {
	o, p := newOffice(t, modelserver.Config{}), admin
	o.holds(o.command(&p, "/status"), "Approvals: auto", "telegram.commands")
	_, picker := o.send(&p, "/approvals")
	if o.holds(picker.Note, "mode is auto", "telegram.commands"); len(picker.Choices) != 4 || !picker.Choices[0].Current {
		t.Fatalf("the choices are %+v", picker.Choices)
	}
	o.command(&p, picker.Choices[3].Command)
	o.lacks(o.command(&p, "/status")+o.command(&p, "/approvals auto"), "telegram.commands")
}

func TestAChatListsSettingsByGroup(t *testing.T) {
	o, p := newOffice(t, modelserver.Config{}), admin
	_, picker := o.send(&p, "/config")
	o.holds(picker.Note, "`discover` = none")
	o.lacks(picker.Note, "telegram.maxChats")
	at := slices.IndexFunc(picker.Choices, func(c feature.Choice) bool { return c.Label == "telegram" })
	group := o.command(&p, picker.Choices[at].Command)
	o.holds(group, "`telegram.maxChats` = 4")
	o.lacks(group, "discover", "  ")
	o.holds(o.command(&p, "/config telegram.maxChats"), "Default:")
}

func TestAFateKnowsOfAPlanThatWaits(t *testing.T) {
	o, p := newOffice(t, modelserver.Config{}), admin
	if plan, work := o.ask(&p, "/plan tidy the shed"), o.ask(&p, "/plan approve"); !plan.Planned || work.Planned {
		t.Errorf("the plan ended as %+v, and its work as %+v", plan, work)
	}
}

func TestChatWordsGiveOneRepairAndNameNoOrigin(t *testing.T) {
	for text, want := range map[string]string{
		"a model is not installed; run `oa setup model`":                        "a model is not installed; run `oa setup model` at the computer",
		"No model is on offer yet. `oa models pull` gets one.":                  "No model is on offer yet. `oa setup model` at the computer gets one.",
		"command tools ask first when the request comes from telegram-admin-dm": "commands from Telegram ask first, which /approvals can change",
	} {
		if got := chatWords(text); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
