package cli

import "context"

func awaitForeground(context.Context) bool { return true }
