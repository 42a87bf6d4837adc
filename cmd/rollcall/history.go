package main

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/changes"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/lock"
)

func newHistoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [SERVER]",
		Short: "Show the approvals in a lock file, or those of one day",
		Long: `Show every approval in a lock file, and what each one changed. With --at, show
what stood approved on that day, with the whole definition of each tool.

SERVER is a name in the lock file, or an image. Only the file is read.`,
		Example: `  rollcall history
  rollcall history ghcr.io/acme/server --at 2027-03-15`,
		Args: operands("[SERVER]"),
	}
	var path string
	lockFlag(cmd, &path)
	at := cmd.Flags().String("at", "", "show what was approved on this `day` in UTC, as 2027-03-15, or at a time, as 2027-03-15T09:30:00Z")
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		terms := (*lock.Server).Terms
		if cmd.Flags().Changed("at") {
			from, to, err := parseDay("--at", *at)
			if err != nil {
				return usageErrorf(cmd, "%w", err)
			}
			terms = func(s *lock.Server) []lock.Term { return s.During(from, to) }
		}
		servers, err := loadServers(path, args)
		if err != nil {
			return err
		}
		report := historyReport{Format: roster.Format, At: *at, Servers: []serverHistory{}}
		for _, server := range servers {
			if found := terms(server); len(found) > 0 {
				report.Servers = append(report.Servers, serverHistory{server.Name, found})
			}
		}
		if *format == "json" {
			return plain.JSON(cmd.OutOrStdout(), report)
		}
		return report.print(term.NewPrinter(cmd.OutOrStdout()))
	}
	return cmd
}

func loadServers(path string, names []string) ([]*lock.Server, error) {
	file, err := lock.Load(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, withHint(err, "rollcall pin makes one, and --lock names another")
	case err != nil:
		return nil, err
	case len(names) == 0:
		return file.Servers, nil
	}
	servers := file.Called(names[0])
	if servers == nil {
		return nil, errNoServer(path, names[0])
	}
	return servers, nil
}

func errNoServer(path, name string) error {
	return withHint(fmt.Errorf("%s has no server called %q", path, name), "rollcall history lists them")
}

// parseDay returns the first and last moment of a day in UTC, or one moment twice.
func parseDay(flag, text string) (from, to time.Time, err error) {
	if from, err = time.Parse(time.DateOnly, text); err == nil {
		return from, from.AddDate(0, 0, 1).Add(-time.Nanosecond), nil
	}
	if from, err = time.Parse(time.RFC3339, text); err == nil {
		return from.UTC(), from.UTC(), nil
	}
	return from, to, fmt.Errorf("%s %q is not a day such as 2027-03-15, or a time such as 2027-03-15T09:30:00Z", flag, text)
}

func day(t time.Time) string {
	return t.UTC().Format(time.DateOnly)
}

type historyReport struct {
	Format  int             `json:"format"`
	At      string          `json:"at,omitempty"`
	Servers []serverHistory `json:"servers"`
}

type serverHistory struct {
	Name      string      `json:"name"`
	Approvals []lock.Term `json:"approvals"`
}

func (report historyReport) print(p *term.Printer) error {
	if len(report.Servers) == 0 {
		p.Printf("%s\n", strings.TrimSuffix("nothing was approved on "+report.At, " on "))
	}
	for i, server := range report.Servers {
		if i > 0 {
			p.Printf("\n")
		}
		p.Printf("%s\n", p.Paint(term.Bold, server.Name))
		for _, t := range server.Approvals {
			p.Paragraph("  ", term.Sprintf("%s  %s  %s", p.Paint(term.Cyan, termWords(t)), t.Approver, exposure(t.Approval)))
			if report.At == "" && t.Previous != nil {
				printApprovalChanges(p, "    ", t.Previous, t.Approval)
				if t.Note != "" {
					p.Paragraph("    ", term.Sprintf("%s %s", p.Paint(term.Dim, "note:"), t.Note))
				}
			} else {
				printApproval(p, "    ", t.Approval)
			}
			if !t.WithdrawnAt.IsZero() {
				p.Paragraph("    ", term.Sprintf("%s", withdrawalWords(t.Approval)))
			}
			if report.At != "" {
				printDefinitions(p, t.Approval)
			}
		}
	}
	return p.Flush()
}

func termWords(t lock.Term) string {
	const minute = "2006-01-02 15:04Z"
	if t.Until.IsZero() {
		return "since " + t.ApprovedAt.UTC().Format(minute)
	}
	return t.ApprovedAt.UTC().Format(minute) + " to " + t.Until.UTC().Format(minute)
}

func withdrawalWords(a *lock.Approval) string {
	words := "withdrawn on " + day(a.WithdrawnAt)
	if a.WithdrawnBy != "" {
		words += " by " + a.WithdrawnBy
	}
	return strings.TrimSuffix(words+": "+a.WithdrawnFor, ": ")
}

func printDefinitions(p *term.Printer, a *lock.Approval) {
	p.Printf("\n")
	if a.Instructions != "" {
		p.Printf("    %s\n", p.Paint(term.Cyan, "instructions"))
		p.Paragraph("        ", strings.TrimSpace(a.Instructions))
	}
	for _, tool := range a.Tools {
		p.Paragraph("    ", term.Sprintf("%s  %s", p.Paint(term.Cyan, tool.Name), toolRemark(tool)))
		changes.TextFields(p, "        ", changes.Definition(*tool.Definition, changes.Full))
	}
}
