package engine

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// llamaFlags lists the words of llama-server's help, since its flags change from month to month.
func llamaFlags(ctx context.Context, path string) ([]string, error) {
	help, err := ask(ctx, path, "--help")
	if err != nil {
		return nil, err
	}
	flags := strings.Fields(strings.ReplaceAll(help, ",", " "))
	if !slices.Contains(flags, "--jinja") {
		return nil, errors.New("it is too old to call tools: it has no --jinja")
	}
	return flags, nil
}

func llamaArgs(l Launch, flags []string) []string {
	args := []string{
		"--host", "127.0.0.1", "--port", strconv.Itoa(l.Port), "--model", l.Weights, "--alias", l.Model,
		"--ctx-size", strconv.Itoa(l.Window), "--parallel", "1", "--jinja",
	}
	if l.Projector != "" {
		args = append(args, "--mmproj", l.Projector)
	}
	// Its saved prompts would otherwise take up to 8 GiB that the choice of window did not count on.
	wanted := [][]string{{"--no-webui"}, {"--offline"}, {"--no-context-shift"}, {"--cache-ram", strconv.FormatInt(min(l.Machine.RAM>>20/16, 8192), 10)}}
	if l.Machine.Cores > 0 {
		wanted = append(wanted, []string{"--threads", strconv.Itoa(l.Machine.Cores)})
	}
	// Builds with --fit place the layers themselves; older ones leave the GPU idle unless told.
	if l.Machine.VRAM > 0 && !slices.Contains(flags, "--fit") {
		wanted = append(wanted, []string{"--n-gpu-layers", "999"})
	}
	for _, option := range wanted {
		if slices.Contains(flags, option[0]) {
			args = append(args, option...)
		}
	}
	return args
}
