package vision

import (
	"errors"
	"net/url"
	"time"

	"github.com/oa/oa/internal/config"
)

// cloudName is the vision.url that selects Moondream's cloud.
const cloudName = "moondream-cloud"

// These decide where pictures go and where clicks land, so a project sets them only with the owner's approval.
var (
	serverURL = config.String("vision.url", "",
		"The vision model's server: a URL, the name of a saved endpoint, or "+cloudName+"; empty lets oa choose.").Guarded()
	modelName   = config.String("vision.model", "", "The vision model's name; empty lets oa choose.").Guarded()
	coordinates = config.Enum("vision.coordinates", "", "Whose way of giving positions the vision model has; empty goes by its name.",
		qwen25, qwen3, uiTars10, uiTars15, uGround, fractions).Guarded()
	cloudURL = config.String("vision.cloudUrl", "https://api.moondream.ai/v1",
		"Where Moondream's cloud is. "+keyVariable+" goes nowhere else.").Check(checkURL).HomeOnly()
	patience = config.Duration("vision.timeout", 5*time.Minute, "How long one question to the vision model may take, with its wait in the queue.").Check(checkPositive)
)

func settings() []config.Setting {
	return []config.Setting{serverURL, modelName, coordinates, cloudURL, patience}
}

func checkURL(text string) error {
	if u, err := url.Parse(text); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("must be an http or https URL")
	}
	return nil
}

func checkPositive(d time.Duration) error {
	if d <= 0 {
		return errors.New("must be longer than 0")
	}
	return nil
}
