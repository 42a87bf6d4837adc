package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/netip"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/roster/internal/start"
)

// An Image is a server to run. Where it repeats a value of Env, Args or Mounts,
// the reading has a name such as "${API_KEY}" instead.
type Image struct {
	// Files is the verified, merged filesystem. It should implement
	// [fs.ReadLinkFS].
	Files  fs.FS
	Config *v1.Image
	// Env holds NAME=value pairs to set besides the image's own.
	Env []string
	// Args, unless nil, replaces the image's Cmd.
	Args []string
	// Mounts holds the content of further files, by absolute path.
	Mounts map[string][]byte
	// Public holds those values of Env and Args that are known to be no secret.
	Public []string
}

// A guest is an image's command, running in the emulator or in a sandbox.
type guest interface {
	scheduler
	// write sends to stdin, and pending reports whether some of that is unread.
	write(line []byte)
	pending() bool
	// stdout is for a task. It fails only once the guest has ended, with the cause.
	stdout() io.Reader
	// listeners returns the guest's TCP ports, in order.
	listeners() []netip.AddrPort
	// dial is for a task. The connection ends with ctx.
	dial(ctx context.Context, address netip.AddrPort) (io.ReadWriteCloser, error)
	// attempts returns what the guest has tried to reach, where that is known.
	attempts() []string
	close()
}

// A process is what a guest starts as.
type process struct {
	start.Process
	start.User
}

// A starter starts a guest, which ends with ctx at the latest.
type starter func(ctx context.Context, p process, stderr io.Writer) (guest, error)

// A run is what it takes to start and ask an image's server.
type run struct {
	process process
	start   starter
	masker  *secret.Masker
	opts    Options
	// attempts are those of the last guest.
	attempts []string
}

func (img Image) read(ctx context.Context, reading roster.Reading, opts Options, starter starter) (*roster.Roster, error) {
	config := img.Config.Config
	user, err := start.LookUpUser(img.Files, config.User)
	if err != nil {
		return nil, &Error{Err: err}
	}
	p := process{start.New(config, start.Options{Env: img.Env, Args: img.Args, Hostname: "localhost", Home: user.Home}), user}
	if len(p.Args) == 0 {
		return nil, &Error{Err: errors.New("the image has no command to run"), Advice: "give one after --"}
	}
	given := secret.Given(img.Env, img.Args, img.Mounts, img.Public)
	masker := secret.NewMasker(given, secret.FoundIn(config.Env, slices.Concat(config.Entrypoint, config.Cmd)))
	r := &run{process: p, start: starter, masker: masker, opts: opts}
	rec, err := r.ask(ctx, true)
	if is[chokeError](err) {
		if rec, err = r.ask(ctx, false); err == nil {
			rec.facts.Notes = append(rec.facts.Notes, "the server did not survive server/discover, and was started again")
		}
	}
	if err != nil {
		return nil, err
	}
	rec.facts.Network = "none"
	// The image's own secrets are masked only in logs, or it could hide a description
	// from its reviewers by keeping that in a variable named TOKEN.
	inImage := func(texts []string) []string { return published(ctx, img.Files, texts) }
	served := rec.roster(reading, secret.NewMasker(given).Sparing(rec.data(), inImage))
	served.Assumptions = append(served.Assumptions, "the server had no network; with one it may list other tools")
	for _, attempt := range r.attempts {
		served.Assumptions = append(served.Assumptions, "before it listed, the server tried in vain: "+masker.Text(attempt))
	}
	if len(served.Tools) == 0 && len(r.attempts) > 0 {
		// That is how a relay behaves when it cannot reach its server.
		served.Status = roster.Partial
		served.Gaps = append(served.Gaps, roster.Gap{Reason: "the server listed no tools after it had failed to reach a network", Network: true})
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return served, nil
}

// ask starts the server, and asks it on stdio or else on a port that it opens.
func (r *run) ask(ctx context.Context, discover bool) (*recording, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stderr, stdout := &tail{flood: stop}, &tail{flood: stop}
	g, err := r.start(running, r.process, stderr)
	if err != nil {
		return nil, r.masker.Err(err)
	}
	s, t := newServer(g, r.masker, r.opts).newSession("stdio"), &stdio{guest: g, logs: stdout}
	ports := &portSearch{guest: g, stdio: s, discover: discover, ports: map[uint16]*port{}}
	ports.logs = func() string { return stderr.String() + "\n" + stdout.String() }
	s.transport, s.whileSilent = t, ports.look
	g.spawn(func() { s.end(t.receive(s)) })

	var rec *recording
	hello, err := s.shakeHands(running, discover)
	if err == nil {
		rec, err = s.record(running, hello)
	}
	r.attempts = g.attempts()
	g.close()
	switch {
	case ports.found != nil:
		return ports.found, nil
	case err == nil && t.strayLines > 0:
		rec.facts.Notes = append(rec.facts.Notes, fmt.Sprintf("lines on stdout that were not protocol messages: %d", t.strayLines))
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		if ports.failure != nil && !s.answered && (errors.Is(err, s.late) || errors.Is(err, errSilence)) {
			err = fmt.Errorf("%w; %v", err, ports.failure) //nolint:errorlint // its hint is for hosted servers
		}
		return nil, r.explain(r.masker.Err(err), r.masker.Text(stderr.String()), r.masker.Text(stdout.String()))
	}
	return rec, nil
}

// explain adds the end of the server's log, and what to try.
func (r *run) explain(err error, stderr, stdout string) error {
	if why, found := strings.CutPrefix(stderr, "bwrap: execvp "); found {
		return &Error{Err: fmt.Errorf("the image's command cannot be started: %s", lastLines(why)), Advice: adviceCommand}
	}
	log, stream := stderr, "stderr"
	if log == "" {
		log, stream = stdout, "stdout"
	}
	advice := adviceFor(log, r.process.Env)
	if known, ok := errors.AsType[*Error](err); ok && known.Advice != "" {
		advice = known.Advice + "; " + advice
	}
	if len(r.attempts) > 0 {
		err = fmt.Errorf("%w; it had no network, and tried: %s", err, r.masker.Text(r.attempts[0]))
	}
	if log != "" {
		err = fmt.Errorf("%w; its %s ends:\n%s", err, stream, lastLines(log))
	}
	return &Error{Err: err, Advice: advice}
}

const adviceCommand = "rollcall inspect shows the command; the image must hold it, and its interpreter or libraries"
