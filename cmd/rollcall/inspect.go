package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/inspection"
	"github.com/rollcall/rollcall/roster/inspect"
)

func newInspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect IMAGE",
		Short: "Check every blob of an image, and show its layers and what they waste",
		Long: `Show the digests of the index and of each platform, and one platform's config
and layers. Every blob of that platform is checked against its digest as the
source serves it now, and every layer against its diff ID.

Wasted bytes are those of files that a later layer deletes or replaces. The HTML
page has a size map of each layer. What looks like a secret is masked.

Signatures and attestations are listed, as unverified unless --key or
--certificate-identity says whose to accept.`,
		Example: `  rollcall inspect ghcr.io/acme/server:1.2
  rollcall inspect oci:./layout:latest --platform all --format json
  rollcall inspect docker-archive:server.tar --max-wasted 20MB
  rollcall inspect ghcr.io/acme/server:1.2 --format html > layers.html`,
		Args: operands("IMAGE"),
	}
	var flags sourceFlags
	flags.register(cmd)
	var signatures signatureFlags
	signatures.register(cmd)
	format := formatFlag(cmd, "text", "json", "html")
	top := cmd.Flags().Uint32("top", 10, "list the `N` largest wasted files")
	most := cmd.Flags().String("max-wasted", "100%", "exit 1 if more is wasted than this `size`, such as 20MB or 5%")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		limit, err := inspect.ParseLimit(*most)
		if err != nil {
			return usageErrorf(cmd, "--max-wasted %q: %w", *most, err)
		}
		if err := signatures.parse(cmd); err != nil {
			return err
		}
		r := flags.newReader(cmd)
		r.verifier = signatures.verifier
		defer r.Close()
		report, err := r.inspect(cmd.Context(), args[0], inspect.Options{Platform: r.platform, WastedFiles: int(*top), Usage: *format == "html"})
		if err != nil {
			return err
		}
		if err := report.Write(cmd.OutOrStdout(), *format); err != nil {
			return err
		}
		var excess []error
		for _, image := range report.Images {
			if !limit.Allows(image) {
				excess = append(excess, fmt.Errorf("%s wastes %s, above the limit of %s", cmp.Or(image.Platform, args[0]), inspection.Waste(image), *most))
			}
		}
		if len(excess) > 0 {
			return withCode(errors.Join(excess...), exitFalse)
		}
		return nil
	}
	return cmd
}

func (r *reader) inspect(ctx context.Context, source string, opts inspect.Options) (report inspection.Report, err error) {
	root, err := r.resolve(ctx, source)
	if err != nil {
		return report, err
	}
	attachments, err := r.attachments(ctx, root)
	if err != nil {
		return report, err
	}
	report.Report, err = inspect.Root(ctx, r.extract, root, opts)
	if err == nil {
		report.Attachments, err = attachments()
	}
	return report, err
}
