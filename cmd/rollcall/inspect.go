package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/attachments"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/signature"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
)

func newInspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect IMAGE",
		Short: "Check every blob of an image, and show its index, config and layers",
		Long: `Show the digests of the index and of each platform, and one platform's config
and layers. Every blob of that platform is checked against its digest as the
source serves it now, and every layer against its diff ID.

Signatures and attestations are listed, as unverified unless --key or
--certificate-identity says whose to accept.`,
		Example: `  rollcall inspect ghcr.io/acme/server:1.2
  rollcall inspect oci:./layout:latest --platform all --format json`,
		Args: operands("IMAGE"),
	}
	var flags sourceFlags
	flags.register(cmd)
	var signatures signatureFlags
	signatures.register(cmd)
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := signatures.parse(cmd); err != nil {
			return err
		}
		r := flags.newReader(cmd)
		r.verifier = signatures.verifier
		defer r.Close()
		root, err := r.resolve(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		report, err := r.inspect(cmd.Context(), root)
		if err != nil {
			return err
		}
		if *format == "json" {
			return plain.JSON(cmd.OutOrStdout(), report)
		}
		p := term.NewPrinter(cmd.OutOrStdout())
		report.print(p)
		return p.Flush()
	}
	return cmd
}

type inspection struct {
	Format      int               `json:"format"`
	Reference   string            `json:"reference"`
	IndexDigest digest.Digest     `json:"indexDigest,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	// InventedManifest is set for a legacy docker save archive, which holds none.
	InventedManifest bool `json:"inventedManifest,omitempty"`
	// Platforms are all that are offered, and Images those that were checked.
	Platforms   []platformDigest       `json:"platforms"`
	Images      []inspectedImage       `json:"images"`
	Attachments []signature.Attachment `json:"attachments"`
}

type platformDigest struct {
	Platform       string        `json:"platform"`
	ManifestDigest digest.Digest `json:"manifestDigest"`
}

type inspectedImage struct {
	platformDigest
	ConfigDigest digest.Digest     `json:"configDigest"`
	Created      *time.Time        `json:"created,omitempty"`
	Annotations  map[string]string `json:"annotations,omitempty"`
	Config       v1.ImageConfig    `json:"config"`
	Layers       []inspectedLayer  `json:"layers"`
}

type inspectedLayer struct {
	Digest      digest.Digest `json:"digest"`
	DiffID      digest.Digest `json:"diffId"`
	MediaType   string        `json:"mediaType"`
	Compression string        `json:"compression"`
	Size        int64         `json:"size"`
	TarSize     int64         `json:"tarSize"`
	Files       int           `json:"files"`
	Folders     int           `json:"folders"`
	Whiteouts   int           `json:"whiteouts"`
	CreatedBy   string        `json:"createdBy,omitempty"`
}

func (r *reader) inspect(ctx context.Context, root *ociread.Root) (*inspection, error) {
	report := &inspection{
		Format:           roster.Format,
		Reference:        root.Reference.String(),
		IndexDigest:      root.IndexDigest(),
		InventedManifest: root.Source.InventsManifests(),
	}
	if root.Index != nil {
		report.Annotations = root.Index.Annotations
	}
	attachments, err := r.attachments(ctx, root)
	if err != nil {
		return nil, err
	}
	children, err := root.Platforms(ctx)
	if err != nil {
		return nil, err
	}
	for _, child := range children {
		report.Platforms = append(report.Platforms, platformDigest{child.Platform, child.Digest})
	}
	// Selecting what is plainly the only child would fetch its config again.
	alone := len(children) == 1 && children[0].Platform == cmp.Or(r.platform, ociread.DefaultPlatform)
	if r.platform != extract.AllPlatforms && !alone {
		child, err := root.Select(ctx, r.platform)
		if err != nil {
			return nil, err
		}
		children = []ociread.Child{child}
	}
	if len(children) == 0 {
		return nil, fmt.Errorf("%s holds no image", root.Reference)
	}
	for _, child := range children {
		image, err := r.inspectImage(ctx, root, child)
		if err != nil {
			return nil, err
		}
		report.Images = append(report.Images, *image)
	}
	report.Attachments, err = attachments()
	return report, err
}

func (r *reader) inspectImage(ctx context.Context, root *ociread.Root, child ociread.Child) (*inspectedImage, error) {
	image, err := root.Open(ctx, child)
	if err != nil {
		return nil, err
	}
	fsys, err := r.extract.Files(ctx, image, extract.FileOptions{Gate: true, NamesOnly: true})
	if err != nil {
		return nil, err
	}
	defer fsys.Close()
	config, err := image.Config(ctx)
	if err != nil {
		return nil, err
	}
	report := &inspectedImage{
		platformDigest: platformDigest{child.Platform, child.Digest},
		ConfigDigest:   image.Manifest.Config.Digest,
		Created:        config.Created,
		Annotations:    image.Manifest.Annotations,
		Config:         config.Config,
		Layers:         []inspectedLayer{},
	}
	steps := slices.DeleteFunc(slices.Clone(config.History), func(step v1.History) bool { return step.EmptyLayer })
	for i, info := range fsys.Layers() {
		layer := inspectedLayer{
			Digest: info.Digest, DiffID: info.DiffID, MediaType: image.Manifest.Layers[i].MediaType, Compression: info.Compression,
			Size: info.Size, TarSize: info.TarSize, Files: info.Files, Folders: info.Folders, Whiteouts: info.Whiteouts,
		}
		// A history with steps missing cannot say which one made which layer.
		if len(steps) == len(image.Manifest.Layers) {
			layer.CreatedBy = steps[i].CreatedBy
		}
		report.Layers = append(report.Layers, layer)
	}
	return report, nil
}

func (report *inspection) print(p *term.Printer) {
	facts := newFactSheet(p)
	facts.add("image", report.Reference)
	facts.add("index", report.IndexDigest.String())
	for _, platform := range report.Platforms {
		facts.add(cmp.Or(platform.Platform, "manifest"), platform.ManifestDigest.String())
	}
	if report.InventedManifest {
		facts.add("note", "this kind of archive holds no manifest, so no registry knows that digest")
	}
	facts.add("annotations", pairs(report.Annotations)...)
	p.Table(&facts.Table)
	for _, image := range report.Images {
		image.print(p)
	}
	attachments.Text(p, report.Attachments)
}

func (image inspectedImage) print(p *term.Printer) {
	var size int64
	for _, layer := range image.Layers {
		size += layer.Size
	}
	heading(p, "%s: %s, %s, every digest matches", cmp.Or(image.Platform, "no platform"), term.Count(len(image.Layers), "layer"), term.Size(size))
	config := image.Config
	facts := newFactSheet(p)
	facts.Indent = "  "
	facts.add("config", image.ConfigDigest.String())
	if image.Created != nil && !image.Created.IsZero() {
		facts.add("created", image.Created.UTC().Format(time.RFC3339))
	}
	facts.add("entrypoint", term.Command(config.Entrypoint))
	facts.add("cmd", term.Command(config.Cmd))
	facts.add("workdir", config.WorkingDir)
	facts.add("user", cmp.Or(config.User, "root (none is set)"))
	facts.add("ports", strings.Join(slices.Sorted(maps.Keys(config.ExposedPorts)), ", "))
	facts.add("env", config.Env...)
	facts.add("labels", pairs(config.Labels)...)
	facts.add("annotations", pairs(image.Annotations)...)
	p.Table(&facts.Table)

	for i, layer := range image.Layers {
		p.Printf("\n  %s  %s\n", p.Paint(term.Bold, fmt.Sprint("layer ", i+1)), layer.Digest)
		contents := term.Count(layer.Files, "file")
		if layer.Whiteouts > 0 {
			contents += ", " + term.Count(layer.Whiteouts, "whiteout")
		}
		p.Printf("    %s (%s unpacked), %s, %s\n", term.Size(layer.Size), term.Size(layer.TarSize), contents, layer.MediaType)
		if layer.CreatedBy != "" {
			p.Paragraph("    ", p.Paint(term.Dim, strings.Join(strings.Fields(layer.CreatedBy), " ")))
		}
	}
}

// pairs returns NAME=value for each entry, in order of name.
func pairs(values map[string]string) []string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		all = append(all, name+"="+values[name])
	}
	return all
}
