package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/wire"
)

// listenCommand is what --voice begins with.
const listenCommand = "/listen auto"

// wantsVoice reads --voice or its variable. That is not left to readFlags, since `oa say` has a --voice of its own.
func (a *app) wantsVoice(cmd *cobra.Command, args []string) (bool, error) {
	value := strings.TrimSpace(os.Getenv(variableOf("voice")))
	if _, _, slash := api.SplitCommand(a.taskIn(args)); cmd.Flags().Changed("voice") || value == "" || slash {
		// With the variable set, `oa "/listen stop"` must still do just that.
		return a.voice, nil
	}
	wanted, err := strconv.ParseBool(value)
	if err != nil {
		return false, feature.Usagef("%s is %q; make it 1 or 0", variableOf("voice"), value)
	}
	return wanted, nil
}

// runVoice holds a spoken conversation, on the screen if there is one.
func (a *app) runVoice(cmd *cobra.Command, args []string, view *view) error {
	ctx := cmd.Context()
	a.settings[senses.Speak.Name()] = "true"
	if a.hasScreen() {
		if err := refuseMisspelt(cmd, args); err != nil {
			return err
		}
		return a.runTerminal(ctx, a.taskIn(args))
	}
	var request api.Submit
	var err error
	switch {
	case a.taskIn(args) != "":
		request, err = a.readTask(cmd, args)
	case len(a.images) > 0:
		err = feature.Usagef("--image needs a task to go with; give one in quotes")
	default:
		// Whatever started this may hold stdin open for good.
		request.Place, err = a.place()
	}
	if err == nil {
		err = a.checkVoice(ctx)
	}
	if err != nil {
		return err
	}
	return a.talkHeadless(ctx, request, view)
}

// checkVoice sees to all that would need a key later: the project's trust, the set-up, a microphone and a speaker.
func (a *app) checkVoice(ctx context.Context) error {
	if err := a.trustIfTold(); err != nil {
		return err
	}
	c, err := a.caller()
	if err != nil {
		return err
	}
	root := c.Project.Root
	trusted, err := project.NewTrust(c.Home).Trusted(root)
	if err == nil && !trusted {
		err = a.provide(ctx, &api.Error{Code: api.NeedsTrust, Subject: root,
			Message: root + " is not trusted yet; pass --trust-project (or --yes) to let oa read its settings and work in it"})
	}
	if err != nil {
		return err
	}
	return a.withSenses(ctx, senses.Talking, func(c *feature.Caller, link senses.Link) error {
		devices, err := senses.Call(ctx, link, wire.Devices, wire.None{}, nil)
		if err != nil {
			return err
		}
		return checkDevices(devices, senses.Microphone.Get(c.Settings), senses.Output.Get(c.Settings))
	})
}

// checkDevices takes the names that the settings give, or "" for the defaults.
func checkDevices(devices []wire.Device, microphone, speaker string) error {
	for _, want := range []struct {
		kind, name, setting string
		input               bool
	}{{"microphone", microphone, senses.Microphone.Name(), true}, {"speaker", speaker, senses.Output.Name(), false}} {
		fits := func(d wire.Device) bool {
			return d.Input == want.input && strings.Contains(strings.ToLower(d.Name+"\n"+d.Description), strings.ToLower(want.name))
		}
		switch {
		case slices.ContainsFunc(devices, fits):
		case want.name == "":
			return fmt.Errorf("--voice needs a %s, and there is none; plug one in, and check that the system's sound settings show it", want.kind)
		default:
			return fmt.Errorf("there is no %s named %q; plug it in, or set %s to one that `oa listen --devices` lists", want.kind, want.name, want.setting)
		}
	}
	return nil
}
