// Package guard stands between an MCP client and an approved server, and
// enforces the approval. It is a relay and a record.
//
// [Run] relays one session. The client sees only the tools that are approved,
// exposed and unchanged, and a call to any other never reaches the server.
// [ReadHistory] returns the approvals, and the calls that were allowed and refused.
package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/internal/clientconfig"
	"github.com/rollcall/rollcall/roster/internal/dockerrun"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/roster/lock"
)

// Options say which server to guard. Only the name is required.
type Options struct {
	// Server is a name in the lock file.
	Server string
	// Lock is the lock file's path, by default [lock.DefaultPath].
	Lock string
	// Record is the record's path, by default that of [DefaultRecord].
	Record string
	// Command starts the server. Without one, the approval must be of a hosted server.
	Command []string
	// Headers are sent to a hosted server in place of the approved ones. Each is
	// written as "Name: text with $VARIABLE".
	Headers []string
	// Client, if set, says which certificates of a hosted server to trust.
	Client *ociread.Client
	// Stderr takes the server's, with secrets masked.
	Stderr io.Writer
	// Warn is told what the guard withholds or drops. The text may quote the server.
	Warn func(text string)
}

// Run relays between a client, whose messages it reads from in and to which it
// writes on out, and the server. It returns once either has ended or ctx is done,
// and the server's process is then gone.
//
// It starts nothing unless the approval stands and the record can be written.
func Run(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	opts.Lock = cmp.Or(opts.Lock, lock.DefaultPath)
	watch := &watch{path: opts.Lock, name: opts.Server}
	p, err := watch.current()
	if err != nil {
		return err
	}
	run, err := checkCommand(p, opts.Command)
	if err != nil {
		return err
	}
	given := givenValues(p.Approval, opts.Command, run)
	var hosted *lock.Endpoint
	if len(opts.Command) == 0 {
		if hosted, err = p.Hosted(os.Environ(), opts.Headers); err != nil {
			return err
		}
		given = slices.Concat(secret.FromHeader(hosted.Header), secret.FromURL(hosted.URL), given)
	}
	secrets := secret.NewMasker(given)
	record, err := openRecord(cmp.Or(opts.Record, DefaultRecord(opts.Lock)), p.name)
	if err != nil {
		return err
	}
	r := newRelay(out, watch, record, secrets, opts.Warn)
	if hosted == nil {
		r.server, err = startProcess(opts.Command, r, opts.Stderr)
	} else {
		r.server, err = connect(ctx, hosted, p.Transport == "sse", opts.Client, r)
	}
	if err != nil {
		return secrets.Err(err)
	}
	return secrets.Err(r.run(ctx, in))
}

// checkCommand refuses a container of any bytes but the approved ones. It returns
// nil for a command that starts no container.
func checkCommand(p *policy, command []string) (*dockerrun.Run, error) {
	if len(command) == 0 && !p.IsHosted() {
		return nil, &ociread.Error{
			Err:    fmt.Errorf("%s is an image, so the guard needs a command that starts it", p.name),
			Advice: "add: -- docker run -i --rm " + p.Pinned(),
		}
	}
	run, err := clientconfig.Entry{Command: command}.Run()
	switch {
	case errors.Is(err, dockerrun.ErrNotRun):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("the command is refused: %w", err)
	case p.IsHosted():
		return nil, fmt.Errorf("the command is refused: it runs an image, and %s was approved as a hosted server", p.name)
	}
	if ref, err := ociread.ParseReference(run.Image); err != nil || !p.Covers(ref.Digest.String()) {
		return nil, &ociread.Error{
			Err:    fmt.Errorf("the command is refused: it does not run the approved digest of %s", p.name),
			Advice: "run " + p.Pinned() + ", or approve the other image with rollcall pin",
		}
	}
	return run, nil
}

// givenValues returns what the server is given that may be secret.
func givenValues(a *lock.Approval, command []string, run *dockerrun.Run) []secret.Value {
	var env []string
	passed := slices.Concat(a.Reading.Env, a.Reading.Placeholders)
	if run != nil {
		command = run.Args
		for _, variable := range run.Env() {
			passed = append(passed, variable.Name)
			if !variable.Inherited {
				env = append(env, variable.Name+"="+variable.Value)
			}
		}
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if slices.Contains(passed, name) || secret.Find(name, value) != nil {
			env = append(env, pair)
		}
	}
	return append(secret.FromEnv(env), secret.FromArgs(command)...)
}

// An upstream is a server, as a process or hosted.
type upstream interface {
	// send does not wait for an answer. It is safe for concurrent use.
	send(m *message) error
	// stop ends the server, which may first take that long to end by itself.
	stop(ctx context.Context, grace time.Duration)
}
