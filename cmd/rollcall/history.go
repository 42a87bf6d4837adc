package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/approvals"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/guard"
)

func newHistoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [SERVER]",
		Short: "Show the approvals in a lock file, and the guard's record",
		Long: `Show every approval in a lock file, what each one changed, and the latest calls
in the guard's record. With --at or --tool, show whole definitions and every call.

SERVER is a name in the lock file, an image or a URL. Only the files are read.`,
		Example: `  rollcall history
  rollcall history ghcr.io/acme/server --at 2027-03-15
  rollcall history --tool note_delete --format json`,
		Args: operands("[SERVER]"),
	}
	var q guard.Query
	lockFlag(cmd, &q.Lock)
	recordFlag(cmd, &q.Record)
	cmd.Flags().StringVar(&q.At, "at", "", "show only this `day` in UTC, as 2027-03-15, or a time, as 2027-03-15T09:30:00Z")
	cmd.Flags().StringVar(&q.Tool, "tool", "", "show only the tool of this `name`")
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("at") && q.At == "" {
			return usageErrorf(cmd, "--at is empty")
		}
		q.Server = strings.Join(args, "")
		history, err := guard.ReadHistory(q)
		if err != nil {
			return err
		}
		if damaged := history.Damaged; damaged != nil {
			warnf(cmd, "%s of the record could not be read, the first being line %d", term.Count(len(damaged), "line"), damaged[0])
		}
		if *format == "json" {
			return plain.JSON(cmd.OutOrStdout(), history)
		}
		return approvals.History(term.NewPrinter(cmd.OutOrStdout()), history)
	}
	return cmd
}
