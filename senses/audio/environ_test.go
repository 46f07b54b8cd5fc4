//go:build unix

package audio

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFFmpegGetsNoneOfTheLoginEnvironment(t *testing.T) {
	t.Setenv("SSH_AUTH_SOCK", "agent")
	fake := filepath.Join(t.TempDir(), "ffmpeg")
	if err := os.WriteFile(fake, []byte("#!/bin/sh\nexport -p >\"$0.env\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	_, _ = Open(t.Context(), fake, fake)
	got, err := os.ReadFile(fake + ".env")
	if err != nil || strings.Contains(string(got), "SSH_AUTH_SOCK") || !strings.Contains(string(got), "AV_LOG_FORCE_NOCOLOR") {
		t.Errorf("ffmpeg had %s, %v", got, err)
	}
}
