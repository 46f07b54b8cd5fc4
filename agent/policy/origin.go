package policy

import (
	"fmt"
	"slices"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/suggest"
)

// An Origin is where a request came from: a row of the rights table.
type Origin string

// The origins.
const (
	Terminal           Origin = "terminal"
	Voice              Origin = "voice"
	Web                Origin = "web"
	ACP                Origin = "acp"
	Stdio              Origin = "stdio"
	TelegramAdminDM    Origin = "telegram-admin-dm"
	TelegramAdminGroup Origin = "telegram-admin-group"
	TelegramPublic     Origin = "telegram-public"
	MCP                Origin = "mcp"
	Schedule           Origin = "schedule"
	Delegate           Origin = "delegate"
	Dream              Origin = "dream"
	DMN                Origin = "dmn"
	Lucid              Origin = "lucid"
)

// Origins lists the names of all origins.
func Origins() []string {
	var names []string
	for _, row := range table {
		for _, origin := range row.origins {
			names = append(names, string(origin))
		}
	}
	return names
}

// ParseOrigin checks a name that the user gave.
func ParseOrigin(name string) (Origin, error) {
	if rowOf(Origin(name)) == nil {
		nearest, _ := suggest.Nearest(name, Origins())
		return "", fmt.Errorf("unknown origin %q; did you mean %q?", name, nearest)
	}
	return Origin(name), nil
}

// A Mode says what becomes of writes and commands.
type Mode string

// The approval modes.
const (
	ModeAuto     Mode = "auto"
	ModeAsk      Mode = "ask"
	ModeReadonly Mode = "readonly"
)

// A Right is one cell of the rights table.
type Right int

// The values of a cell.
const (
	No Right = iota
	Yes
	// ByMode runs in auto, asks in ask and is refused in readonly.
	ByMode
	// Asks asks in auto too.
	Asks
	// OncePerProgram and OncePerTask ask, and say how long the answer may be kept.
	OncePerProgram
	OncePerTask
	// IfEnabled depends on Rights.WebEnabled.
	IfEnabled
	// Confined holds only inside Rights.Confine.
	Confined
	// PublicAddresses and ThatChat pass the gate. The tool holds the limit, as only
	// it knows the address that it dials or the memory that it opens.
	PublicAddresses
	ThatChat
)

type row struct {
	origins                                                    []Origin
	read, web, memory, write, command, screen, input, settings Right
}

var table = []row{
	{[]Origin{Terminal, Voice, Web, ACP, Stdio}, Yes, Yes, Yes, ByMode, ByMode, Yes, OncePerProgram, Yes},
	{[]Origin{TelegramAdminDM}, Yes, Yes, Yes, ByMode, Asks, Yes, OncePerTask, Yes},
	{[]Origin{TelegramAdminGroup, TelegramPublic}, No, PublicAddresses, ThatChat, No, No, No, No, No},
	// This row holds only for the tools that the owner lists.
	{[]Origin{MCP}, Yes, Yes, Yes, ByMode, ByMode, Yes, OncePerProgram, No},
	// These two take the row of their starter.
	{[]Origin{Schedule, Delegate}, No, No, No, No, No, No, No, No},
	{[]Origin{Dream, DMN}, Yes, IfEnabled, Yes, Confined, No, No, No, No},
	{[]Origin{Lucid}, Yes, IfEnabled, Yes, Confined, Confined, No, No, No},
}

func rowOf(origin Origin) *row {
	for i := range table {
		if slices.Contains(table[i].origins, origin) {
			return &table[i]
		}
	}
	return nil
}

// starter returns the rights whose row of the table counts.
func (r *Rights) starter() *Rights {
	if r.Parent != nil && (r.Origin == Schedule || r.Origin == Delegate) {
		return r.Parent.starter()
	}
	return r
}

// Right returns the table's cell for an effect. An unknown origin or effect has none.
func (r *Rights) Right(effect tool.Effect) Right {
	r = r.starter()
	row := rowOf(r.Origin)
	if row == nil {
		return No
	}
	switch effect {
	case tool.None:
		return Yes
	case tool.Read:
		return row.read
	case tool.Web:
		return row.web
	case tool.Memory:
		return row.memory
	case tool.Write:
		return row.write
	case tool.Command:
		if r.Origin == TelegramAdminDM && r.CommandsUnasked {
			return ByMode
		}
		return row.command
	case tool.Screen:
		return row.screen
	case tool.Input:
		return row.input
	case tool.Settings:
		return row.settings
	}
	return No
}

// attended reports whether the owner is at this machine's own controls.
func (o Origin) attended() bool { return slices.Contains(table[0].origins, o) }

// InPerson reports whether the owner is the one who asks, and nobody else sees the answer.
func (o Origin) InPerson() bool { return o.attended() || o == TelegramAdminDM }

// Lesser reports whether others than the owner speak or read along, so that nothing of the owner's may be shown.
func (o Origin) Lesser() bool { return o == TelegramAdminGroup || o == TelegramPublic }
