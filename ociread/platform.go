package ociread

import (
	"fmt"
	"path"
	"strings"

	"github.com/containerd/platforms"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// DefaultPlatform is read on every host, so that answers agree.
const DefaultPlatform = "linux/amd64"

// NormalizePlatform returns the usual spelling of "OS/ARCH[/VARIANT]", or of
// "ARCH" on Linux: "linux/arm64/v8" and "aarch64" are both "linux/arm64".
func NormalizePlatform(s string) (string, error) {
	full := s
	if !strings.Contains(s, "/") {
		full = "linux/" + s
	}
	// The library refuses the dot in a variant such as "v8.2".
	p, err := platforms.Parse(strings.ReplaceAll(full, ".", "_"))
	if err != nil {
		return "", &Error{Err: fmt.Errorf("%q is not a platform", s), Advice: "write OS/ARCH[/VARIANT], such as linux/arm64"}
	}
	if parts := strings.Split(full, "/"); len(parts) == 3 {
		p.Variant = parts[2]
	}
	return platformName(p), nil
}

// platformName returns "" for a platform that is not stated.
func platformName(p v1.Platform) string {
	if p.Architecture == "" {
		return ""
	}
	if p.OS == "" {
		p.OS = "linux" // or Normalize would fill in the host's
	}
	p = platforms.Normalize(p)
	return path.Join(p.OS, p.Architecture, p.Variant)
}

// isVariantOf reports whether have is want plus a variant, as linux/amd64/v3 is
// of linux/amd64.
func isVariantOf(have, want string) bool {
	return strings.HasPrefix(have, want+"/")
}
