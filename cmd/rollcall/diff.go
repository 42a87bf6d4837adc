package main

import (
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/compare"
)

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW [PATH] [-- ARG...]",
		Short: "Say what a release changes, and whether that may break a client",
		Long: `Compare two images, or saved rosters, on every platform that both offer. The
verdict is one of:

  identical       the same bytes
  same-interface  other bytes, with the same tools and instructions
  changed         a tool, the instructions or the set of platforms differs
  unknown         no change was found, but not everything could be read

Exits with 1 on any difference, or on the kind that --fail-on names: a changed
interface, a change that may break a call, or a removed tool or platform. Exits
with 3 if what could not be read leaves that open.

With a PATH, it also lists the files at or beneath that which differ.`,
		Example: `  rollcall diff ghcr.io/acme/server@sha256:… ghcr.io/acme/server:latest
  rollcall diff ./roster.json docker-archive:server.tar --fail-on breaking
  rollcall diff ghcr.io/acme/server:1.2 ghcr.io/acme/server:1.3 /app --patch`,
		Args: operands("OLD", "NEW", "[PATH]", "--"),
	}
	var flags rosterFlags
	flags.register(cmd)
	cmd.Flags().Lookup("platform").Usage = "compare only the images for this `os/arch` (default all)"
	format := formatFlag(cmd, "text", "json", "markdown")
	failOn := choiceFlag(cmd, "fail-on", "exit with 1 on a difference of this kind:", "bytes", "interface", "breaking", "removed")
	files := cmd.Flags().Bool("files", false, "list the files that differ")
	patch := cmd.Flags().Bool("patch", false, "list them with the changed lines of text files")
	quick := cmd.Flags().Bool("quick", false, "leave base images unread, and trust the cache")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, err := flags.parse(cmd, args)
		if err != nil {
			return err
		}
		r := flags.newReader(cmd, !*quick)
		defer r.Close()
		c := r.comparer()
		c.FailOn, c.Patch = compare.Gate(*failOn), *patch
		if len(args) > 2 {
			c.Path = args[2]
		}
		d, err := c.Diff(cmd.Context(), args[0], args[1], *files || *patch || len(args) > 2)
		if err != nil {
			return err
		}
		report := changes.Report{Diff: d, Gate: c.FailOn}
		switch out := cmd.OutOrStdout(); *format {
		case "json":
			err = plain.JSON(out, d)
		case "markdown":
			err = report.Markdown(markdown.NewPrinter(out))
		default:
			err = report.Text(term.NewPrinter(out))
		}
		if err != nil {
			return err
		}
		if hint := report.Hint(); hint != "" {
			printMessage(cmd, term.Cyan, "hint:", hint)
		}
		return map[compare.Outcome]exitCode{compare.Passed: exitOK, compare.Undecided: exitUnknown, compare.Failed: exitFalse}[d.Judge(c.FailOn)]
	}
	return cmd
}

func (r *reader) comparer() *compare.Comparer {
	return &compare.Comparer{Client: r.client, Reader: r.extract, Options: r.options, Platform: r.platform}
}
