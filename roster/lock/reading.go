package lock

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// Reading says how the tools were read, so that they can be read so again. It
// holds no secret.
type Reading struct {
	Kind            roster.Reading `json:"kind"`
	Scheme          string         `json:"scheme"`
	ProtocolVersion string         `json:"protocolVersion,omitempty"`
	// Platform is the one that was read, or [AllPlatforms].
	Platform string `json:"platform"`
	// Args replace the image's Cmd unless they are nil. Each that is not plainly
	// harmless is a placeholder, such as ${API_KEY} or --key=${KEY}.
	Args []string `json:"args,omitzero"`
	// Headers were sent to a hosted server, as in "Authorization: Bearer ${TOKEN}".
	Headers []string `json:"headers,omitempty"`
	// Placeholders names those in the arguments, the headers and the URL.
	Placeholders []string `json:"placeholders,omitempty"`
	// Env names the variables that were set, and Mounts the files that were given.
	Env    []string `json:"env,omitempty"`
	Mounts []string `json:"mounts,omitempty"`
	Marker string   `json:"marker,omitempty"`
	File   string   `json:"file,omitempty"`
}

// readingOf returns what a lock file may keep of the options for an image.
func readingOf(opts extract.Options) Reading {
	r := Reading{Env: names(secret.FromEnv(opts.Env)), Mounts: slices.Sorted(maps.Keys(opts.Mounts)), Marker: opts.Marker, File: opts.File}
	args, values := secret.Placeholders(opts.Args, opts.Env)
	r.Args, r.Placeholders = args, names(values)
	return r
}

func names(values []secret.Value) []string {
	var all []string
	for _, v := range values {
		all = append(all, v.Name)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// options undoes readingOf with the variables and files of given. The server gets
// only those that it had for the approval.
func (r Reading) options(given extract.Options) (extract.Options, error) {
	if err := needValues(slices.Concat(r.Env, r.Placeholders), given.Env); err != nil {
		return given, err
	}
	opts := given
	opts.Args, opts.Marker, opts.File, opts.Mounts = r.Args, r.Marker, r.File, nil
	if r.Placeholders != nil {
		opts.Args, _ = secret.Fill(r.Args, given.Env)
	}
	opts.Env = slices.DeleteFunc(slices.Clone(given.Env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !slices.Contains(r.Env, name)
	})
	if r.Mounts != nil {
		opts.Mounts = map[string][]byte{}
	}
	for _, path := range r.Mounts {
		content, ok := given.Mounts[path]
		if !ok {
			return given, &ociread.Error{
				Err:    fmt.Errorf("it was pinned with %s mounted, and a lock file keeps no contents", path),
				Advice: "give --mount FILE:" + path + " again",
			}
		}
		opts.Mounts[path] = content
	}
	return opts, nil
}

// needValues fails unless env, which holds NAME=value pairs, has all the names.
func needValues(wanted, env []string) error {
	given := names(secret.FromEnv(env))
	lacking := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return slices.Contains(given, name) })
	if len(lacking) == 0 {
		return nil
	}
	slices.Sort(lacking)
	return &ociread.Error{
		Err:    fmt.Errorf("it was pinned with %s set, and a lock file keeps no values", strings.Join(slices.Compact(lacking), " and ")),
		Advice: fmt.Sprintf("give --env %s=VALUE again", lacking[0]),
	}
}

// HasArgs reports whether a server's arguments are the approved ones. A
// placeholder stands for any value, as REDACTED does in the first lock files.
func (r Reading) HasArgs(args []string) bool {
	return slices.EqualFunc(r.Args, args, func(approved, arg string) bool {
		if before, after, masked := strings.Cut(approved, "REDACTED"); masked {
			return strings.HasPrefix(arg, before) && strings.HasSuffix(arg, after)
		}
		flag, _, isPlaceholder := strings.Cut(approved, "${")
		if !isPlaceholder || r.Placeholders == nil {
			return arg == approved
		}
		value, found := strings.CutPrefix(arg, flag)
		return found && (flag != "" || !strings.HasPrefix(value, "--") || !secret.Harmless("", value[2:]))
	})
}
