package compare

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/tarwalk"
)

// A LayerChange is a layer that was replaced, or that only one image has.
type LayerChange struct {
	Old *Layer `json:"old,omitempty"`
	New *Layer `json:"new,omitempty"`
}

// A Layer is one layer of an image.
type Layer struct {
	// Number counts from 1, at the base.
	Number int    `json:"number"`
	Digest string `json:"digest"`
	Size   int64  `json:"size"`
}

// diffImages adds how the configs and files differ, and whether that could have
// changed what was not read.
func (c *Comparer) diffImages(ctx context.Context, p *PlatformDiff, before, after *ociread.Image, listFiles bool) error {
	oldConfig, newConfig, err := both(before, after, func(image *ociread.Image) (*v1.Image, error) { return image.Config(ctx) })
	if err != nil {
		return err
	}
	p.Config = diffConfigs(oldConfig.Config, newConfig.Config)
	mayBeRebuild := p.Verdict == Unknown && !slices.ContainsFunc(p.Config, affectsServer)
	p.Rebuild = mayBeRebuild && p.Layers == nil
	if listFiles || mayBeRebuild && !p.Rebuild {
		was, is, err := both(before, after, func(image *ociread.Image) (*tarwalk.FS, error) {
			return c.Reader.Files(ctx, image, extract.FileOptions{AllLayers: true})
		})
		for _, fsys := range []*tarwalk.FS{was, is} {
			if fsys != nil {
				defer fsys.Close()
			}
		}
		if err == nil && listFiles {
			err = c.listFiles(p, was, is)
		}
		if err == nil && mayBeRebuild {
			p.Rebuild, err = newProgram(p.New, newConfig.Config, c.Options).unaffected(ctx, was, is)
		}
		if err != nil {
			return err
		}
	}
	if p.Rebuild {
		p.compare(p.Old, p.New)
	}
	return nil
}

// diffLayers aligns the stacks, so that one inserted layer does not make all
// those above it look changed.
func diffLayers(before, after []roster.Layer) []LayerChange {
	digests := func(layers []roster.Layer) []string {
		all := make([]string, len(layers))
		for i, layer := range layers {
			all[i] = layer.Digest
		}
		return all
	}
	at := func(layers []roster.Layer, i, end int) *Layer {
		if i >= end {
			return nil
		}
		return &Layer{i + 1, layers[i].Digest, layers[i].Size}
	}
	var changes []LayerChange
	for _, edit := range lcs.DiffLines(digests(before), digests(after)) {
		for i := range max(edit.End-edit.Start, edit.ReplEnd-edit.ReplStart) {
			changes = append(changes, LayerChange{at(before, edit.Start+i, edit.End), at(after, edit.ReplStart+i, edit.ReplEnd)})
		}
	}
	return changes
}

// diffConfigs compares the settings as they are, and shows them without secrets.
func diffConfigs(before, after v1.ImageConfig) []roster.Change {
	was, is := settings(before), settings(after)
	either := maps.Clone(was)
	maps.Copy(either, is)
	var changes []roster.Change
	for _, field := range slices.Sorted(maps.Keys(either)) {
		oldSetting, inOld := was[field]
		newSetting, inNew := is[field]
		switch {
		case !inOld:
			changes = append(changes, roster.Change{Field: field, Kind: roster.Addition, New: newSetting.shown})
		case !inNew:
			changes = append(changes, roster.Change{Field: field, Kind: roster.Removal, Old: oldSetting.shown})
		case oldSetting != newSetting:
			changes = append(changes, roster.Change{Field: field, Kind: roster.Edit, Old: oldSetting.shown, New: newSetting.shown})
		}
	}
	return changes
}

const labelPrefix = "labels."

type setting struct{ value, shown string }

// settings flattens what an image's config says of its container.
func settings(config v1.ImageConfig) map[string]setting {
	all := map[string]setting{}
	for field, value := range map[string]string{
		"user": config.User, "workingDir": config.WorkingDir,
		"ports": list(slices.Sorted(maps.Keys(config.ExposedPorts))), "volumes": list(slices.Sorted(maps.Keys(config.Volumes))),
	} {
		all[field] = setting{value, value}
	}
	// A flag that ends the entrypoint names the first word of the command.
	shown := secret.RedactArgs(slices.Concat(config.Entrypoint, config.Cmd))
	all["entrypoint"] = setting{list(config.Entrypoint), list(shown[:len(config.Entrypoint)])}
	all["cmd"] = setting{list(config.Cmd), list(shown[len(config.Entrypoint):])}
	maps.DeleteFunc(all, func(_ string, s setting) bool { return s.value == "" })
	for _, variable := range config.Env {
		name, value, _ := strings.Cut(variable, "=")
		all["env."+name] = setting{value, secret.Redact(name, value)}
	}
	for name, value := range config.Labels {
		all[labelPrefix+name] = setting{value, secret.Redact(name, value)}
	}
	return all
}

// list spells words as a Dockerfile does.
func list(words []string) string {
	if len(words) == 0 {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(words) // strings always encode
	return strings.TrimSpace(text.String())
}

func affectsServer(change roster.Change) bool {
	return !strings.HasPrefix(change.Field, labelPrefix)
}
