// Package inspect checks every blob of an image, and describes its index, config
// and layers, with the bytes that they waste. What looks like a secret in the
// config, the history or an annotation is masked.
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/tarwalk"
)

// Options say what to inspect.
type Options struct {
	// Platform is as [ociread.Root.Select] takes it, or [extract.AllPlatforms].
	Platform string
	// WastedFiles is how many of the largest to list.
	WastedFiles int
	// Usage fills in [Layer.Usage].
	Usage bool
}

// A Report describes an index or a manifest.
type Report struct {
	Format      int               `json:"format"`
	Reference   string            `json:"reference"`
	IndexDigest digest.Digest     `json:"indexDigest,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	// InventedManifest is set for a legacy docker save archive, which holds none.
	InventedManifest bool `json:"inventedManifest,omitempty"`
	// Platforms are all that are offered, and Images those that were checked.
	Platforms []Manifest `json:"platforms"`
	Images    []Image    `json:"images"`
}

// A Manifest names the image of one platform.
type Manifest struct {
	Platform       string        `json:"platform"`
	ManifestDigest digest.Digest `json:"manifestDigest"`
}

// An Image is a platform whose blobs all matched their digests.
type Image struct {
	Manifest
	ConfigDigest digest.Digest     `json:"configDigest"`
	Created      *time.Time        `json:"created,omitempty"`
	Annotations  map[string]string `json:"annotations,omitempty"`
	Config       v1.ImageConfig    `json:"config"`
	Layers       []Layer           `json:"layers"`
	// FileBytes counts the files of all layers, and WastedBytes those of them that
	// a later layer deletes or replaces.
	FileBytes   int64        `json:"fileBytes"`
	WastedBytes int64        `json:"wastedBytes"`
	WastedFiles []WastedFile `json:"wastedFiles"`
}

// A Layer is one layer of an [Image].
type Layer struct {
	Digest      digest.Digest `json:"digest"`
	DiffID      digest.Digest `json:"diffId"`
	MediaType   string        `json:"mediaType"`
	Compression string        `json:"compression"`
	Size        int64         `json:"size"`
	TarSize     int64         `json:"tarSize"`
	Files       int           `json:"files"`
	Folders     int           `json:"folders"`
	Whiteouts   int           `json:"whiteouts"`
	// WastedBytes counts the files that it stores and a later layer hides.
	WastedBytes int64  `json:"wastedBytes"`
	CreatedBy   string `json:"createdBy,omitempty"`
	// Usage is the tree of what it stores, if [Options] asked for it.
	Usage *tarwalk.DiskUsage `json:"-"`
}

// A WastedFile is a [tarwalk.WastedFile] whose layers count from 1 at the base.
type WastedFile struct {
	Path     string             `json:"path"`
	Size     int64              `json:"size"`
	StoredIn int                `json:"storedIn"`
	HiddenBy int                `json:"hiddenBy"`
	Change   tarwalk.ChangeKind `json:"change"`
}

// Root inspects the images of root that opts select.
func Root(ctx context.Context, reader *extract.Reader, root *ociread.Root, opts Options) (*Report, error) {
	report := &Report{
		Format:           roster.Format,
		Reference:        root.Reference.String(),
		IndexDigest:      root.IndexDigest(),
		InventedManifest: root.Source.InventsManifests(),
	}
	children, err := root.Platforms(ctx)
	if err != nil {
		return nil, err
	}
	for _, child := range children {
		report.Platforms = append(report.Platforms, Manifest{child.Platform, child.Digest})
	}
	// Selecting what is plainly the only child would fetch its config again.
	alone := len(children) == 1 && children[0].Platform == cmp.Or(opts.Platform, ociread.DefaultPlatform)
	if opts.Platform != extract.AllPlatforms && !alone {
		child, err := root.Select(ctx, opts.Platform)
		if err != nil {
			return nil, err
		}
		children = []ociread.Child{child}
	}
	if len(children) == 0 {
		return nil, fmt.Errorf("%s holds no image", root.Reference)
	}
	for _, child := range children {
		image, err := inspectImage(ctx, reader, root, child, opts)
		if err != nil {
			return nil, err
		}
		report.Images = append(report.Images, *image)
	}
	if root.Index != nil {
		report.Annotations = root.Index.Annotations
	}
	report.mask()
	return report, nil
}

func inspectImage(ctx context.Context, reader *extract.Reader, root *ociread.Root, child ociread.Child, opts Options) (*Image, error) {
	opened, err := root.Open(ctx, child)
	if err != nil {
		return nil, err
	}
	fsys, err := reader.Files(ctx, opened, extract.FileOptions{Gate: true, NamesOnly: true})
	if err != nil {
		return nil, err
	}
	defer fsys.Close()
	config, configErr := opened.Config(ctx)
	waste, wasteErr := fsys.Waste()
	if err := cmp.Or(configErr, wasteErr); err != nil {
		return nil, err
	}
	image := &Image{
		Manifest:     Manifest{child.Platform, child.Digest},
		ConfigDigest: opened.Manifest.Config.Digest,
		Created:      config.Created,
		Annotations:  opened.Manifest.Annotations,
		Config:       config.Config,
		Layers:       []Layer{},
		FileBytes:    waste.Stored,
		WastedBytes:  waste.Bytes,
		WastedFiles:  []WastedFile{},
	}
	for _, file := range waste.Files[:max(0, min(opts.WastedFiles, len(waste.Files)))] {
		image.WastedFiles = append(image.WastedFiles, WastedFile{file.Path, file.Size, file.Layer + 1, file.By + 1, file.Kind})
	}
	steps := slices.DeleteFunc(slices.Clone(config.History), func(step v1.History) bool { return step.EmptyLayer })
	for i, info := range fsys.Layers() {
		layer := Layer{
			Digest: info.Digest, DiffID: info.DiffID, MediaType: opened.Manifest.Layers[i].MediaType, Compression: info.Compression,
			Size: info.Size, TarSize: info.TarSize, Files: info.Files, Folders: info.Folders, Whiteouts: info.Whiteouts, WastedBytes: waste.Layers[i],
		}
		// A history with steps missing cannot say which one made which layer.
		if len(steps) == len(opened.Manifest.Layers) {
			layer.CreatedBy = steps[i].CreatedBy
		}
		if opts.Usage {
			layer.Usage, err = waste.Usage(i)
			if err != nil {
				return nil, err
			}
		}
		image.Layers = append(image.Layers, layer)
	}
	return image, nil
}

// Size returns the bytes that a pull fetches, but for the config.
func (image Image) Size() int64 {
	var size int64
	for _, layer := range image.Layers {
		size += layer.Size
	}
	return size
}

// WastedPercent returns the wasted share of the files' bytes.
func (image Image) WastedPercent() float64 {
	return 100 * float64(image.WastedBytes) / float64(max(image.FileBytes, 1))
}
