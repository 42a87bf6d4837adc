package main

import (
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/verdicts"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim"
	"github.com/rollcall/rollcall/roster/verify"
)

type verifyFlags struct {
	rosterFlags
	signatures signatureFlags

	request verify.Request
	images  []string
	count   int
	tools   []string
	digest  string
	list    bool
	quick   bool
}

func newVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [IMAGE] [--claim FILE_OR_DIR]... [-- ARG...]",
		Short: "Check what a catalogue, README or lock file says of an image",
		Long: `Check what is said of a server's tools against what its image declares.

A claim file is known by its content: server.json, Docker's and ToolHive's
catalogues, a bundle or plugin manifest, a README, a list of tools, or a lock
file. Without IMAGE, each record is checked against the image that it names.
With IMAGE, a file about one server is checked against it, and of a catalogue
only that image's record. The image's own labels are checked too.

A server is read as its record says to start it, with a dummy for each required
secret. Your own --env, and arguments after --, win over the record's.

Exits with 1 if a claim is false, and with 3 if one cannot be decided or there
is nothing to check.`,
		Example: `  rollcall verify --claim catalog.yaml
  rollcall verify --claim servers/ --fix
  rollcall verify ghcr.io/acme/server:1.2 --claim README.md --claim server.json
  rollcall verify ghcr.io/acme/server:1.2 --count 15
  rollcall verify --claim catalog.yaml --image acme=docker-archive:build.tar
  rollcall verify --claim rollcall.lock.json
  rollcall verify --claim . --list`,
		Args: operands("[IMAGE]", "--"),
	}
	var f verifyFlags
	f.register(cmd)
	f.signatures.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.request.Paths, "claim", nil, "check the claims in this `file` or folder (repeatable)")
	flags.StringArrayVar(&f.images, "image", nil, "as `NAME=IMAGE`, read IMAGE for the record that has or names NAME, and check no other (repeatable)")
	flags.IntVar(&f.count, "count", 0, "claim that IMAGE lists exactly `N` tools by default")
	flags.StringSliceVar(&f.tools, "tools", nil, "claim that IMAGE lists exactly these `names` by default")
	flags.StringVar(&f.digest, "digest", "", "claim that IMAGE has this index or manifest `digest`")
	flags.BoolVar(&f.request.Strict, "strict", false, "let stale descriptions and parameters make a list false")
	flags.BoolVar(&f.request.Fix, "fix", false, "rewrite false counts and lists in their files")
	flags.BoolVar(&f.list, "list", false, "print the claims that were found, and contact nothing")
	flags.BoolVar(&f.quick, "quick", false, "read as the tools command does, without hashing every layer")
	format := formatFlag(cmd, "text", "json", "markdown", "sarif")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, err := f.parse(cmd, args)
		if err == nil {
			err = f.signatures.parse(cmd)
		}
		if err == nil {
			err = f.complete(cmd, args)
		}
		if err != nil {
			return err
		}
		if f.list {
			return listClaims(cmd, f.request, *format)
		}
		r := f.newReader(cmd, !f.quick)
		defer r.Close()
		f.request.Platform, f.request.Options = r.platform, r.options
		f.request.Options.Verify = f.signatures.verify()
		report, err := verify.Run(cmd.Context(), r.extract, f.request)
		if err != nil {
			return err
		}
		return printVerdicts(cmd, report, *format)
	}
	return cmd
}

// complete fills in the request's targets and claims.
func (f *verifyFlags) complete(cmd *cobra.Command, args []string) (err error) {
	req := &f.request
	for _, image := range args {
		req.Targets = append(req.Targets, verify.Target{Source: image})
	}
	for _, value := range f.images {
		name, image, named := strings.Cut(value, "=")
		if !named || strings.Contains(name, "://") {
			name, image = "", value
		}
		if name != "" && req.Paths == nil {
			return usageErrorf(cmd, "--image NAME=IMAGE needs a --claim in which to find NAME")
		}
		req.Targets = append(req.Targets, verify.Target{Name: name, Source: image})
	}
	req.Claims, err = f.claims(cmd)
	switch {
	case err != nil:
		return err
	case len(req.Targets)+len(req.Paths) == 0:
		return usageErrorf(cmd, "missing IMAGE or --claim")
	case len(req.Targets) == 0 && req.Claims != nil && !f.list:
		return usageErrorf(cmd, "%s needs an IMAGE", req.Claims[0].Origin)
	case slices.ContainsFunc(req.Targets, func(t verify.Target) bool { return t.Source == "" }):
		return usageErrorf(cmd, "the IMAGE is empty")
	case req.Fix && (f.list || req.Paths == nil):
		return usageErrorf(cmd, "--fix needs a --claim to rewrite, and cannot go with --list")
	}
	return nil
}

// claims returns those that are made by flags.
func (f *verifyFlags) claims(cmd *cobra.Command) ([]claim.Claim, error) {
	var claims []claim.Claim
	add := func(flag string, c claim.Claim) {
		c.Origin = "--" + flag
		if cmd.Flags().Changed(flag) {
			claims = append(claims, c)
		}
	}
	add("count", claim.Claim{Kind: claim.Count, Bound: claim.Default, Count: f.count})
	add("tools", claim.NewList(claim.Default, f.tools))
	sum := strings.ToLower(strings.TrimSpace(f.digest))
	add("digest", claim.Claim{Kind: claim.Digest, Value: sum})
	switch {
	case f.count < 0:
		return nil, usageErrorf(cmd, "--count %d is negative", f.count)
	case cmd.Flags().Changed("digest") && digest.Digest(sum).Validate() != nil:
		return nil, usageErrorf(cmd, "--digest %q is not sha256: and 64 hex digits", f.digest)
	}
	return claims, nil
}

func printVerdicts(cmd *cobra.Command, report *verify.Report, format string) (err error) {
	code := map[claim.Outcome]exitCode{claim.False: exitFalse, claim.Unknown: exitUnknown}[report.Verdict]
	for _, result := range report.Results {
		code = worst(code, codeOf(result.Err))
	}
	if code == exitIntegrity {
		report.Verdict = verify.Error
	}
	switch out := cmd.OutOrStdout(); format {
	case "json":
		err = plain.JSON(out, report)
	case "markdown":
		err = verdicts.Markdown(markdown.NewPrinter(out), report)
	case "sarif":
		err = verdicts.SARIF(out, report, version())
	default:
		err = verdicts.Text(term.NewPrinter(out), report)
	}
	if err != nil {
		return err
	}
	return code
}

// listClaims fails only for a file that cannot be read, since one with no claims
// is an answer too.
func listClaims(cmd *cobra.Command, req verify.Request, format string) error {
	records, problems, err := verify.List(req)
	switch out := cmd.OutOrStdout(); {
	case err != nil:
	case format == "json":
		err = plain.JSON(out, map[string]any{"format": roster.Format, "records": records})
	case format == "markdown":
		err = verdicts.ListMarkdown(markdown.NewPrinter(out), records)
	case format == "sarif":
		err = usageErrorf(cmd, "--list has no findings to print as sarif")
	default:
		err = verdicts.ListText(term.NewPrinter(out), records)
	}
	if err != nil {
		return err
	}
	code := exitOK
	for _, problem := range problems {
		code = worst(code, codeOf(problem.Err))
		if problem.Err != nil {
			printError(cmd, problem.Err)
			continue
		}
		warnf(cmd, "%s: %s", problem.Path, problem.Reason)
		if problem.Outcome == claim.Unknown {
			code = worst(code, exitUnknown)
		}
	}
	return code
}
