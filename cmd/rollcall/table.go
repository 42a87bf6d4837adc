package main

import (
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/tabulate"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/compare"
)

func newTableCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "table {REPOSITORY | IMAGE...} [-- ARG...]",
		Short: "Tabulate rosters across tags",
		Long: `Show the roster of each tag of a repository, or of each IMAGE, what each step
added, removed or changed, and whether a tool was ever dropped.

A repository's versions come first, oldest first, then its other tags. A tag
that cannot be read gets a row that says why, and the exit code of its failure.
Exits with 3 if a roster is partial or absent.`,
		Example: `  rollcall table ghcr.io/acme/server --last 8
  rollcall table ghcr.io/acme/server --match '1.*' --matrix
  rollcall table ghcr.io/acme/server:1.2 ghcr.io/acme/fork:main
  rollcall table oci:images --format html > history.html`,
		Args: operands("REPOSITORY...", "--"),
	}
	var flags rosterFlags
	flags.register(cmd)
	cmd.Flags().Lookup("platform").Usage = "read the images for this `os/arch` (default linux/amd64)"
	format := formatFlag(cmd, "text", "json", "markdown", "csv", "html")
	var selection compare.Selection
	cmd.Flags().StringArrayVar(&selection.Match, "match", nil, "keep only the tags that match this `glob` (repeatable)")
	cmd.Flags().IntVar(&selection.Last, "last", 0, "keep only the last `N` tags")
	matrix := cmd.Flags().Bool("matrix", false, "show tools by tags")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, err := flags.parse(cmd, args)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("last") && selection.Last < 1 {
			return usageErrorf(cmd, "--last %d would keep no tag", selection.Last)
		}
		r := flags.newReader(cmd, false)
		defer r.Close()
		if err := r.needOnePlatform(); err != nil {
			return err
		}
		t, err := r.comparer().Table(cmd.Context(), args, selection)
		if err != nil {
			return err
		}
		switch out := cmd.OutOrStdout(); *format {
		case "json":
			err = plain.JSON(out, t)
		case "markdown":
			err = tabulate.Markdown(markdown.NewPrinter(out), t, *matrix)
		case "csv":
			err = tabulate.CSV(out, t, *matrix)
		case "html":
			err = tabulate.HTML(out, t)
		default:
			err = tabulate.Text(term.NewPrinter(out), t, *matrix)
		}
		if err != nil {
			return err
		}
		return tableOutcome(cmd, t)
	}
	return cmd
}

// tableOutcome also prints the hint of the first row that has one.
func tableOutcome(cmd *cobra.Command, t *compare.Table) exitCode {
	code, hinted := exitOK, false
	for _, row := range t.Rows {
		hint := row.Hint
		if row.Err != nil {
			code, hint = worst(code, codeOf(row.Err)), roster.Hint(row.Err)
		} else if row.Status != roster.Complete {
			code = worst(code, exitUnknown)
		}
		if hint != "" && !hinted {
			printMessage(cmd, term.Cyan, "hint:", row.Tag+": "+hint)
			hinted = true
		}
	}
	return code
}
