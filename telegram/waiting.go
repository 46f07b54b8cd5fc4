package telegram

import "github.com/oa/oa/internal/config"

// Waiting is Parts.Waiting for a home that no daemon serves.
func Waiting(home config.Home) []string {
	kept, _ := readRecord(home)
	return waiting(kept.On)
}

func waiting(on bool) []string {
	if !on {
		return nil
	}
	return []string{"the Telegram bot"}
}
