package cli

import "github.com/spf13/cobra"

func (*app) recallCommand() *cobra.Command { return &cobra.Command{Use: "recall"} }
