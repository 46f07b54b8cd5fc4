package senses

import (
	"fmt"
	"slices"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/media"
)

const featureName = "voice"

// Feature returns voice's place in oa.
func Feature() feature.Feature {
	return feature.Feature{Name: featureName, Settings: settings(), Check: check, Setup: setUp, OnDemand: true, Expect: expect, Start: start}
}

// expect has the first recording in a message offer the set-up, as the daemon cannot once the turn has begun.
func expect(c *feature.Caller, files []string) (err error) {
	if slices.ContainsFunc(files, media.IsRecording) {
		_, err = locate(c, Transcribing)
	}
	return err
}

func start(host feature.Host) (feature.Parts, error) {
	client := NewClient(host.Children)
	return feature.Parts{Tools: toolbox{client, host.CallerOf}.tools(), Status: client.status}, nil
}

func (c *Client) status() feature.Status {
	if pid := c.pid(); pid != 0 {
		return feature.Status{Healthy: true, State: "running", Detail: fmt.Sprintf("%s is process %d", programName, pid)}
	}
	return feature.Status{Healthy: true, State: "idle"}
}
