package ociread

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// A mirrored is the store of a repository in a registry. It asks each mirror in
// turn, and then the registry. Lists come from the registry alone, since a
// mirror knows only what has been pulled through it.
type mirrored struct {
	*registry
	mirrors []mirror
}

type mirror struct {
	*registry
	pulls string
}

// What a mirror may be limited to, as registries.conf spells it.
const (
	digestOnly = "digest-only"
	tagOnly    = "tag-only"
)

func (c *Client) openMirrored(repo Reference) (*mirrored, error) {
	routes, err := c.routes()
	if err != nil {
		return nil, err
	}
	name := canonicalScope(repo.Repository())
	primary, mirrors := locate(routes, name)
	if strings.HasPrefix(name, dockerHub+"/") {
		more, err := dockerMirrors(name)
		if err != nil {
			return nil, err
		}
		mirrors = append(mirrors, more...)
	}
	m := &mirrored{}
	if primary.Location == name {
		primary.Location = repo.Location
	}
	if m.registry, err = c.openRegistry(repo, primary); err != nil {
		return nil, err
	}
	for _, at := range mirrors {
		opened, err := c.openRegistry(repo, at)
		if err != nil {
			return nil, &Error{Err: err, Advice: "correct that mirror in registries.conf or daemon.json"}
		}
		m.mirrors = append(m.mirrors, mirror{opened, at.Pulls})
	}
	return m, nil
}

func (m *mirrored) manifest(ctx context.Context, ref Reference) ([]byte, v1.Descriptor, error) {
	unfit := digestOnly
	if ref.Digest != "" {
		unfit = tagOnly
	}
	for _, mirror := range m.mirrors {
		if mirror.pulls == unfit {
			continue
		}
		if raw, desc, err := mirror.manifest(ctx, ref); err == nil {
			return raw, desc, nil
		}
	}
	return m.registry.manifest(ctx, ref)
}

func (m *mirrored) blob(ctx context.Context, desc v1.Descriptor) (io.ReadCloser, error) {
	for _, mirror := range m.mirrors {
		if body, err := mirror.blob(ctx, desc); err == nil {
			return body, nil
		}
	}
	return m.registry.blob(ctx, desc)
}

func (m *mirrored) holds(ctx context.Context, desc v1.Descriptor) bool {
	return slices.ContainsFunc(m.mirrors, func(mirror mirror) bool { return mirror.holds(ctx, desc) }) || m.registry.holds(ctx, desc)
}

func (m *mirrored) Close() error {
	err := m.registry.Close()
	for _, mirror := range m.mirrors {
		err = errors.Join(err, mirror.Close())
	}
	return err
}
