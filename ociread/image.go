package ociread

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// An Image is the verified manifest of one platform. It is safe for concurrent
// use.
type Image struct {
	Root       *Root
	Descriptor v1.Descriptor
	Manifest   v1.Manifest

	// stated is the platform that an index gives, and wanted is one that the
	// config must bear out. Either may be empty.
	stated, wanted string
	config         *lazy[*v1.Image]
}

func isConfigType(mediaType string) bool {
	return mediaType == v1.MediaTypeImageConfig || mediaType == dockerConfig || mediaType == ""
}

// isAttachment recognises what BuildKit and cosign store with an image's config.
func isAttachment(manifest *v1.Manifest) bool {
	return slices.ContainsFunc(manifest.Layers, func(layer v1.Descriptor) bool {
		return strings.HasPrefix(layer.MediaType, "application/vnd.in-toto") ||
			strings.HasPrefix(layer.MediaType, "application/vnd.dsse.") ||
			strings.HasPrefix(layer.MediaType, "application/vnd.dev.cosign.") ||
			strings.HasPrefix(layer.MediaType, "application/vnd.dev.sigstore.")
	})
}

func newImage(ctx context.Context, root *Root, doc *Document, stated, wanted string) (*Image, error) {
	manifest := *doc.Manifest
	if !isConfigType(manifest.Config.MediaType) {
		return nil, fmt.Errorf("%s is not a container image, but an artifact of type %.100q",
			root.Reference, cmp.Or(manifest.ArtifactType, manifest.Config.MediaType))
	}
	if isAttachment(&manifest) {
		return nil, &Error{
			Err:    fmt.Errorf("%s is an attestation or a signature, not a container image", root.Reference),
			Advice: "name the image that it is attached to, by its tag or its own digest",
		}
	}
	if len(manifest.Layers) > maxLayers {
		return nil, &LimitError{What: root.Reference.String(), Limit: maxLayers, Unit: "layers"}
	}
	img := &Image{Root: root, Descriptor: doc.Descriptor, Manifest: manifest, stated: stated, wanted: wanted}
	img.config = newLazy(img.readConfig)
	// Fetched now, the config shares a round trip with the first layers.
	go func() { _, _ = img.config.get(ctx) }()
	return img, nil
}

// Config waits for the image's verified config, which has one diff ID for each
// layer. Start reading layers first, to save a round trip, but report nothing
// of an image until Config has succeeded.
func (img *Image) Config(ctx context.Context) (*v1.Image, error) {
	return img.config.get(ctx)
}

func (img *Image) readConfig(ctx context.Context) (*v1.Image, error) {
	raw, err := img.Root.Source.config(ctx, img.Manifest.Config)
	if err != nil {
		return nil, err
	}
	config, err := parseConfig(raw, len(img.Manifest.Layers))
	if err != nil {
		return nil, fmt.Errorf("config %s: %w", img.Manifest.Config.Digest, err)
	}
	if err := img.Root.checkPlatform(platformName(config.Platform), img.wanted); err != nil {
		return nil, err
	}
	return config, nil
}

func parseConfig(raw []byte, layers int) (*v1.Image, error) {
	var config v1.Image
	if err := json.Unmarshal(raw, &config); err != nil {
		return nil, fmt.Errorf("not a valid image config: %w", err)
	}
	if len(config.RootFS.DiffIDs) != layers {
		return nil, fmt.Errorf("it has %d diff_ids for %d layers", len(config.RootFS.DiffIDs), layers)
	}
	for _, id := range config.RootFS.DiffIDs {
		if err := checkDigest(id); err != nil {
			return nil, err
		}
	}
	return &config, nil
}

// Platform returns the normalized platform that the index states, by which
// runtimes choose, or else the config's. It fails if [Image.Config] does.
func (img *Image) Platform(ctx context.Context) (string, error) {
	config, err := img.Config(ctx)
	if err != nil {
		return "", err
	}
	return cmp.Or(img.stated, platformName(config.Platform)), nil
}

// Blob streams one of the image's layers, as [Source.Blob] does.
func (img *Image) Blob(ctx context.Context, desc v1.Descriptor) (io.ReadCloser, error) {
	return img.Root.Source.verified(ctx, "layer", desc)
}
