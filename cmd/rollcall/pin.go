package main

import (
	"bufio"
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/approvals"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/lock"
)

type pinFlags struct {
	rosterFlags
	signatures    signatureFlags
	decisions     lock.Decisions
	path, name    string
	yes, withdraw bool
	format        *string
}

func newPinCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pin {IMAGE | URL} --approver NAME [-- ARG...]",
		Short: "Approve a server's tool definitions in a lock file",
		Long: `Record in a lock file that you approve an image or a hosted server: its digests,
the definition of each tool, and what you make of them. From then on, "rollcall
verify --claim rollcall.lock.json" fails when any of that changes, and "rollcall
guard" enforces it.

Pinning a server again shows what changed and asks before it writes. Earlier
approvals are kept, and so are the decisions that you do not give anew. No tool
is exposed until --expose says so.

Exits with 3, and writes nothing, if the roster is partial or absent.`,
		Example: `  rollcall pin ghcr.io/acme/server:1.2 --approver "$USER"
  rollcall pin ghcr.io/acme/server:1.3 --approver "$USER" --trust vendor \
      --class 'get_*=read' --expose 'get_*' --egress send_mail
  rollcall pin ghcr.io/acme/server --approver "$USER" --withdraw`,
		Args: operands("IMAGE", "--"),
	}
	var f pinFlags
	f.register(cmd)
	f.signatures.register(cmd)
	parseDecisions := decisionFlags(cmd, &f.decisions)
	lockFlag(cmd, &f.path)
	cmd.Flags().StringVar(&f.name, "name", "", "the server's `name` in the lock file (default its repository or URL)")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "replace an earlier approval without asking")
	cmd.Flags().BoolVar(&f.withdraw, "withdraw", false, "end the approval of IMAGE, or of the server of that name, without a new one")
	f.format = formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, err := f.parse(cmd, args)
		if err = cmp.Or(err, parseDecisions(), f.signatures.parse(cmd)); err != nil {
			return err
		}
		if !f.withdraw {
			return f.pin(cmd, args[0])
		}
		server, err := lock.Withdraw(cmd.Context(), f.path, cmp.Or(f.name, args[0]), f.decisions)
		switch {
		case err != nil:
			return err
		case *f.format == "json":
			return plain.JSON(cmd.OutOrStdout(), lock.Server{Name: server.Name, Approval: server.Approval})
		}
		p := term.NewPrinter(cmd.OutOrStdout())
		p.Printf("withdrew the approval of %s in %s\n", server.Name, f.path)
		return p.Flush()
	}
	return cmd
}

func lockFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "lock", lock.DefaultPath, "the lock `file`")
}

// decisionFlags adds the flags that fill d, once parse is called.
func decisionFlags(cmd *cobra.Command, d *lock.Decisions) (parse func() error) {
	flags := cmd.Flags()
	flags.StringVar(&d.Approver, "approver", "", "the `name` of the person who approves")
	date := flags.String("date", "", "record an approval that was given on this earlier `day`, as 2027-03-15")
	trust := choiceFlag(cmd, "trust", "who stands behind the server:", string(lock.Community), string(lock.Vendor), string(lock.FirstParty))
	every := flags.String("review-every", "", "the approval lasts this many `days` (default 90, 180 or 365, by --trust)")
	standings := []string{string(lock.Deferred), string(lock.Confirmed)}
	publisher := choiceFlag(cmd, "publisher", "the check of who publishes it is", standings...)
	artefact := choiceFlag(cmd, "artefact", "the check that the image is theirs is", standings...)
	endpoint := choiceFlag(cmd, "endpoint", "the check of what it connects to is", standings...)
	transport := choiceFlag(cmd, "transport", "clients reach it by", lock.UnknownTransport, "stdio", "http", "sse")
	credentials := flags.String("credentials", "", "`text` on which credentials it holds, where, and what they reach")
	flags.StringSliceVar(&d.Endpoints, "backs", nil, "the `endpoints` or agents that it backs")
	flags.StringVar(&d.Note, "note", "", "any other `text` to keep with this approval")
	flags.StringSliceVar(&d.Classes, "class", nil, "class tools, as `TOOL=CLASS`: read, write or destructive; TOOL may be a pattern such as 'get_*'")
	flags.StringSliceVar(&d.Expose, "expose", nil, "let agents have these `tools`")
	flags.StringSliceVar(&d.Hide, "hide", nil, "keep these `tools` from agents, even if --expose matches them")
	flags.StringSliceVar(&d.PrivateData, "private-data", nil, "mark `tools` that read private data; TOOL=no says that one does not")
	flags.StringSliceVar(&d.OutsideContent, "outside-content", nil, "mark `tools` that return what outsiders wrote; TOOL=no likewise")
	flags.StringSliceVar(&d.Egress, "egress", nil, "mark `tools` that can send data out; TOOL=no likewise")
	confirms := flags.Bool("client-confirms", false, "trust a client that the guard cannot have ask the user to confirm destructive calls by itself")
	rate := flags.Uint32("rate-limit", 0, "let the guard pass on this many `calls` a minute (default no limit)")

	return func() (err error) {
		days, daysErr := strconv.Atoi(strings.TrimSuffix(*every, "d"))
		for flag, set := range map[string]func(){
			"trust":           func() { d.Trust = lock.Trust(*trust) },
			"review-every":    func() { d.ReviewEveryDays = &days },
			"publisher":       func() { d.Publisher = lock.Standing(*publisher) },
			"artefact":        func() { d.Artefact = lock.Standing(*artefact) },
			"endpoint":        func() { d.Endpoint = lock.Standing(*endpoint) },
			"transport":       func() { d.Transport = *transport },
			"credentials":     func() { d.Credentials = credentials },
			"client-confirms": func() { d.ClientConfirms = confirms },
			"rate-limit":      func() { d.CallsPerMinute = new(int(*rate)) },
		} {
			if flags.Changed(flag) {
				set()
			}
		}
		d.Approver = strings.TrimSpace(d.Approver)
		d.At, err = lock.Moment(*date)
		switch {
		case d.Approver == "":
			return usageErrorf(cmd, "missing --approver NAME")
		case err != nil:
			return usageErrorf(cmd, "--date %w", err)
		case d.ReviewEveryDays != nil && daysErr != nil:
			return usageErrorf(cmd, "--review-every %q is not a number of days", *every)
		}
		return d.Check()
	}
}

func (f *pinFlags) pin(cmd *cobra.Command, source string) error {
	file, err := lock.Open(f.path)
	if err != nil {
		return err
	}
	r := f.newReader(cmd, true)
	r.options.Verify = f.signatures.verify()
	subject, err := lock.Read(cmd.Context(), r.extract, lock.Request{Source: source, Platform: r.platform, Options: r.options, Headers: f.live.headerSpecs})
	r.Close()
	switch {
	case errors.Is(err, lock.ErrIncomplete):
		return withCode(err, exitUnknown)
	case errors.Is(err, lock.ErrPlatformsDiffer):
		return withCode(err, exitFalse)
	case err != nil:
		return err
	}
	if names := subject.Reading.Placeholders; names != nil {
		warnf(cmd, "the lock file keeps no secrets, so verify will need %s from --env", term.List(names, "and"))
	}
	shown, err := file.Propose(f.name, subject, f.decisions)
	if err != nil {
		return err
	}
	// Where stdout is for a program, the person is shown the change on stderr.
	p := term.NewPrinter(cmd.OutOrStdout())
	if *f.format == "json" {
		p = term.NewPrinter(cmd.ErrOrStderr())
	}
	if shown.Previous != nil {
		approvals.Step(p, shown.Name, shown.Previous, shown.Approval)
		if err := errors.Join(p.Flush(), f.confirm(cmd)); err != nil {
			return err
		}
	}
	if f.yes {
		shown = nil
	}
	written, err := lock.Pin(cmd.Context(), f.path, f.name, subject, f.decisions, shown)
	switch {
	case err != nil:
		return err
	case *f.format == "json":
		return plain.JSON(cmd.OutOrStdout(), lock.Server{Name: written.Name, Approval: *written.Approval})
	}
	approvals.Pinned(p, f.path, written.Name, written.Approval)
	return p.Flush()
}

func (f *pinFlags) confirm(cmd *cobra.Command) error {
	if f.yes {
		return nil
	}
	if !term.IsTerminal(cmd.InOrStdin()) {
		return withHint(errors.New("replacing an approval needs a confirmation, so nothing was written"), "read the change above, and add --yes; to keep both approvals, give this one a --name")
	}
	p := term.NewPrinter(cmd.ErrOrStderr())
	p.Printf("Approve this? [y/N] ")
	if err := p.Flush(); err != nil {
		return err
	}
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // the end of input is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-cmd.Context().Done():
		return cmd.Context().Err()
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
		return errors.New("not approved, so nothing was written")
	}
}
