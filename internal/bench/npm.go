package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// npmInstall puts a peer into a folder of the cache, once, and returns that. It runs none of the package's scripts.
func (b *bench) npmInstall(ctx context.Context, folder, pinned string) (string, error) {
	prefix := filepath.Join(b.cache, "bench", folder)
	// npm writes the lock file last.
	if _, err := os.Stat(filepath.Join(prefix, "package-lock.json")); err != nil {
		progress("installing %s into %s", pinned, prefix)
		npm := exec.CommandContext(ctx, "npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", pinned)
		if out, err := npm.CombinedOutput(); err != nil {
			return "", fmt.Errorf("install %s: %w: %s; pass --no-peer to go without it", pinned, err, out)
		}
	}
	return prefix, nil
}
