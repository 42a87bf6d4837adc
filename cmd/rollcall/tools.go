package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/listing"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
)

func newToolsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tools IMAGE [-- ARG...]",
		Short: "List the tools that an image declares",
		Long: `List the MCP tools that the server in IMAGE declares, each with its file and
line, and the digests of the bytes that say so. The image's source is read first.
If that does not tell all, the server is run in rollcall's own emulator, where it
reaches nothing of this machine, and asked.

The list is the one a client gets when the server starts as the image's config
says. --env adds variables, and arguments after -- replace the image's Cmd, as
in docker run.

Exits with 3 if the roster is partial or absent, and with 1 if --platform all
finds that the platforms' rosters differ.`,
		Example: `  rollcall tools ghcr.io/acme/server:1.2
  rollcall tools ghcr.io/acme/server:1.2 --env ADMIN=true -- --toolsets all
  rollcall tools ghcr.io/acme/server:1.2 --platform all
  rollcall tools docker-archive:server.tar --format json > roster.json`,
		Args: operands("IMAGE", "--"),
	}
	var flags rosterFlags
	flags.register(cmd)
	format := formatFlag(cmd, "text", "json", "markdown", "mcp")
	long := cmd.Flags().BoolP("long", "l", false, "show each tool's whole definition, and every gap")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, err := flags.parse(cmd, args)
		if err != nil {
			return err
		}
		r := flags.newReader(cmd, false)
		defer r.Close()
		if *format == "mcp" {
			// Only a running server has the schemas that its SDK generates.
			r.options.Reading = cmp.Or(r.options.Reading, roster.Emulated)
			if err := r.needOnePlatform(); err != nil {
				return err
			}
		}
		rosters, err := r.rosters(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		report, out := roster.ComparePlatforms(rosters), cmd.OutOrStdout()
		code := exitOK
		if report.Differ() {
			code = exitFalse
		} else if !report.Complete() {
			code = exitUnknown
		}
		switch {
		case *format == "json" && r.platform == extract.AllPlatforms:
			return cmp.Or[error](plain.JSON(out, report), code)
		case *format == "json":
			return cmp.Or[error](plain.JSON(out, rosters[0]), code)
		case *format == "markdown":
			err = listing.Markdown(out, report, *long)
		case *format == "mcp":
			var whole bool
			if whole, err = listing.MCP(out, rosters[0], func(text string) { warnf(cmd, "%s", text) }); !whole {
				code = exitUnknown
			}
		default:
			p := term.NewPrinter(out)
			listing.Text(p, report, *long)
			err = p.Flush()
		}
		for _, hint := range report.Hints() {
			printMessage(cmd, term.Cyan, "hint:", hint)
		}
		return cmp.Or[error](err, code)
	}
	return cmd
}
