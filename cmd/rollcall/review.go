package main

import (
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/findings"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/lock"
	"github.com/rollcall/rollcall/roster/review"
)

func newReviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review {IMAGE... | --config FILE} [-- ARG...]",
		Short: "Say what to know before installing a server",
		Long: `Review each IMAGE, or each server of an MCP client's config, and print the
findings, worst first: text that is aimed at the model, annotations that mislead,
floating tags, risky launches, secrets in the config, and what the servers add up
to in one agent. With a lock file, also what departs from its approvals. Entries
that are not images are never started or contacted.

This is a check of one moment, not a guarantee.

Exits with 1 on a finding of the --fail-on severity or worse, and otherwise with
2 if an image could not be read, or 3 if a roster is partial or absent or no
server was read.`,
		Example: `  rollcall review ghcr.io/acme/server:1.2
  rollcall review --config .mcp.json --fail-on medium
  rollcall review --config .mcp.json --fix
  rollcall review --config .vscode/mcp.json --format sarif > review.sarif`,
	}
	var flags rosterFlags
	flags.register(cmd)
	format := formatFlag(cmd, "text", "json", "markdown", "sarif")
	failOn := choiceFlag(cmd, "fail-on", "exit with 1 on a finding of at least this severity:", "high", "medium", "low", "never")
	configs := cmd.Flags().StringArray("config", nil, "review the servers of this client config `file` (repeatable)")
	lockPath := cmd.Flags().String("lock", lock.DefaultPath, "hold configs against the approvals in this `file`, and take its classes and marks")
	fix := cmd.Flags().Bool("fix", false, "rewrite approved entries to launch by digest, through the guard")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, err := flags.parse(cmd, args)
		if err != nil {
			return err
		}
		if len(args)+len(*configs) == 0 {
			return usageErrorf(cmd, "missing IMAGE or --config")
		}
		if len(args) == 0 && flags.args != nil {
			return usageErrorf(cmd, "the servers of a config take their arguments from it, not from after --")
		}
		approvals, err := lock.Load(*lockPath)
		if err != nil && (cmd.Flags().Changed("lock") || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
		if *fix && (approvals == nil || len(*configs) == 0) {
			return usageErrorf(cmd, "--fix needs --config, and a lock file that approves its servers")
		}
		r := flags.newReader(cmd, true)
		defer r.Close()
		request := review.Request{Sources: args, Configs: *configs, Platform: r.platform, Options: r.options, Lock: approvals}
		servers, err := review.Read(cmd.Context(), r.extract, request)
		if err == nil && *fix {
			if err = fixConfigs(cmd, *configs, servers); err == nil {
				servers, err = review.Read(cmd.Context(), r.extract, request)
			}
		}
		if err != nil {
			return err
		}
		report := review.Review(servers...)
		switch out := cmd.OutOrStdout(); *format {
		case "json":
			err = plain.JSON(out, report)
		case "markdown":
			err = findings.Markdown(markdown.NewPrinter(out), report)
		case "sarif":
			err = findings.SARIF(out, report, version())
		default:
			err = findings.Text(term.NewPrinter(out), report)
		}
		if err != nil {
			return err
		}
		return reviewOutcome(report, servers, *failOn)
	}
	return cmd
}

func reviewOutcome(report *review.Report, servers []review.Server, failOn string) exitCode {
	code := exitOK
	if failOn != "never" && report.Reaches(review.Severity(failOn)) {
		code = exitFalse
	}
	if !report.Conclusive() {
		code = worst(code, exitUnknown)
	}
	for _, server := range servers {
		code = worst(code, codeOf(server.Err))
	}
	return code
}

// fixConfigs tells of its changes on stderr, since stdout may be for a program.
func fixConfigs(cmd *cobra.Command, paths []string, servers []review.Server) error {
	for _, path := range paths {
		fixes, err := review.FixConfig(path, servers)
		if err != nil {
			return err
		}
		for _, fix := range fixes {
			if fix.Err != nil {
				warnf(cmd, "%s in %s is left as it is: %v", fix.Server, path, fix.Err)
			} else {
				printMessage(cmd, term.Green, "fixed:", fix.Server+" in "+path+" now launches "+fix.Image+" through the guard")
			}
		}
	}
	return nil
}
