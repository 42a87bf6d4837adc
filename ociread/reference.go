package ociread

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/opencontainers/go-digest"
)

// A Transport is a kind of place that holds images.
type Transport string

// The transports, as skopeo spells them.
const (
	Registry      Transport = "docker"
	Layout        Transport = "oci"
	OCIArchive    Transport = "oci-archive"
	DockerArchive Transport = "docker-archive"
)

// A Reference names an image, or with neither Tag nor Digest a repository.
type Reference struct {
	Transport Transport
	// Location is the repository or the path, as it was written.
	Location string
	// Tag is empty if none was written. A registry is then asked for "latest",
	// and a local source for its only image, or else for "latest".
	Tag string
	// Digest, if set, is what is read, whatever the Tag.
	Digest digest.Digest
}

// ParseReference parses one of these forms, each of which may end in
// "@sha256:…":
//
//	[docker://][HOST/]REPOSITORY[:TAG]
//	oci:DIR[:TAG]
//	oci-archive:FILE[:TAG]
//	docker-archive:FILE[:TAG]
func ParseReference(s string) (Reference, error) {
	var ref Reference
	var err error
	switch prefix, rest, found := strings.Cut(s, ":"); {
	case found && slices.Contains([]Transport{Layout, OCIArchive, DockerArchive}, Transport(prefix)):
		ref, err = parseLocal(Transport(prefix), rest)
	case prefix == "docker-daemon" || prefix == "containers-storage":
		err = errors.New("images in an engine's own store cannot be read; save one to an archive")
	default:
		ref, err = parseRemote(strings.TrimPrefix(s, "docker://"))
	}
	if err != nil {
		return Reference{}, &Error{
			Err:    fmt.Errorf("%q is not an image reference: %w", withoutSecrets(s), err),
			Advice: "write HOST/REPOSITORY:TAG, REPOSITORY@sha256:…, oci:DIR[:TAG], oci-archive:FILE[:TAG] or docker-archive:FILE[:TAG]",
		}
	}
	return ref, nil
}

func parseRemote(s string) (Reference, error) {
	ref := Reference{Transport: Registry}
	switch {
	case withoutUserinfo(s) != s:
		return ref, errors.New("credentials belong in the Docker config")
	case strings.Contains(s, "://"):
		return ref, errors.New("it is a URL")
	case strings.HasPrefix(s, "/") || strings.HasPrefix(s, "."):
		return ref, errors.New("it is a path")
	}
	s, pinned, found := strings.Cut(s, "@")
	if found {
		ref.Digest = digest.Digest(pinned)
		if err := checkDigest(ref.Digest); err != nil {
			return ref, err
		}
	}
	if _, err := name.NewTag(s); err != nil {
		return ref, err
	}
	ref.Location = s
	if colon := strings.LastIndex(s, ":"); colon > strings.LastIndex(s, "/") {
		ref.Location, ref.Tag = s[:colon], s[colon+1:]
	}
	for part := range strings.SplitSeq(ref.Location, "/") {
		if strings.Trim(part, ".") == "" {
			return ref, errors.New("a part of its name is empty")
		}
	}
	return ref, nil
}

func parseLocal(transport Transport, s string) (Reference, error) {
	ref := Reference{Transport: transport}
	// A path may hold an "@", but no colon after its volume name.
	if at := strings.LastIndex(s, "@"); at >= 0 {
		if algorithm, _, found := strings.Cut(s[at+1:], ":"); found && digest.Algorithm(algorithm).Available() {
			s, ref.Digest = s[:at], digest.Digest(s[at+1:])
			if err := checkDigest(ref.Digest); err != nil {
				return ref, err
			}
		}
	}
	volume := filepath.VolumeName(s)
	path, tag, _ := strings.Cut(s[len(volume):], ":")
	ref.Location, ref.Tag = volume+path, tag
	if ref.Location == "" {
		return ref, errors.New("its path is empty")
	}
	return ref, nil
}

// withoutSecrets also masks the query of a URL.
func withoutSecrets(s string) string {
	if before, _, found := strings.Cut(s, "?"); found && strings.Contains(before, "://") {
		s = before + "?…"
	}
	return withoutUserinfo(s)
}

// withoutUserinfo masks the start of "user:password@host/repository".
func withoutUserinfo(s string) string {
	if at := strings.LastIndex(s[:max(0, strings.LastIndex(s, "/"))], "@"); at >= 0 && strings.Contains(s[:at], ":") {
		return "…" + s[at:]
	}
	return s
}

// String returns the reference in a form that [ParseReference] reads.
func (r Reference) String() string {
	s := r.Location
	if r.Local() {
		s = string(r.Transport) + ":" + s
	}
	if r.Tag != "" {
		s += ":" + r.Tag
	}
	if r.Digest != "" {
		s += "@" + r.Digest.String()
	}
	return s
}

// Local reports whether the reference names a folder or a file.
func (r Reference) Local() bool {
	return r.Transport != Registry
}

// WithTag returns a reference to a tag in the same repository.
func (r Reference) WithTag(tag string) Reference {
	r.Tag, r.Digest = tag, ""
	return r
}

// WithDigest returns the reference pinned to a digest. It keeps its tag.
func (r Reference) WithDigest(d digest.Digest) Reference {
	r.Digest = d
	return r
}

// Repository returns a name that is the same for every spelling of the
// repository: "node" and "docker.io/library/node:22" give one answer.
func (r Reference) Repository() string {
	if r.Local() {
		return string(r.Transport) + ":" + filepath.ToSlash(filepath.Clean(r.Location))
	}
	if repo, err := name.NewRepository(r.Location); err == nil {
		return strings.ToLower(repo.Name())
	}
	return r.Location
}

// Registry returns the host and port of the reference's registry, in one
// spelling, or "" for a local source.
func (r Reference) Registry() string {
	if r.Local() {
		return ""
	}
	host, _, _ := strings.Cut(r.Repository(), "/")
	return host
}
