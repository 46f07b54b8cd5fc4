package cli

import "github.com/spf13/cobra"

func (*app) runTerminal(cmd *cobra.Command) error { return cmd.Help() }
