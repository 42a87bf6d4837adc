// Package start says what a container's first process starts with, as a
// runtime decides it. Every reading takes it from here, so that they agree.
package start

import (
	"path"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// DefaultPath is where programs are looked for unless PATH is set.
const DefaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// A Process is about to start.
type Process struct {
	Args []string
	// Env holds one NAME=value pair for each variable.
	Env []string
	Dir string
}

// Options are what the user and the runtime add to an image's config.
type Options struct {
	// Env holds NAME=value pairs that add to the image's.
	Env []string
	// Args replace the image's Cmd unless they are nil.
	Args []string
	// Hostname and Home are the values of HOSTNAME and HOME, unless those are set.
	Hostname, Home string
}

// New returns the process that config starts.
func New(config v1.ImageConfig, opts Options) Process {
	if opts.Args != nil {
		config.Cmd = opts.Args
	}
	p := Process{Args: slices.Concat(config.Entrypoint, config.Cmd), Dir: path.Join("/", config.WorkingDir)}
	defaults := []string{"PATH=" + DefaultPath, "HOSTNAME=" + opts.Hostname, "HOME=" + opts.Home}
	places := map[string]int{}
	for _, pair := range slices.Concat(defaults, config.Env, opts.Env) {
		name, _, ok := strings.Cut(pair, "=")
		if i, set := places[name]; set && ok {
			p.Env[i] = pair
		} else if ok {
			places[name] = len(p.Env)
			p.Env = append(p.Env, pair)
		}
	}
	return p
}
