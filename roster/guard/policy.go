package guard

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/internal/lazy"
	"github.com/rollcall/rollcall/roster/lock"
	"github.com/rollcall/rollcall/roster/review"
)

// A policy is an approval as one version of the lock file has it.
type policy struct {
	*lock.Approval
	name, lockPath string
	// tools holds each name's definitions, of which there is one for each setting
	// that changes it.
	tools   map[string][]*lock.Tool
	scanner func() *review.Scanner
}

func newPolicy(server *lock.Server, lockPath string) *policy {
	p := &policy{Approval: &server.Approval, name: server.Name, lockPath: lockPath, tools: map[string][]*lock.Tool{}}
	for i := range p.Tools {
		tool := &p.Tools[i]
		p.tools[tool.Name] = append(p.tools[tool.Name], tool)
	}
	p.scanner = sync.OnceValue(func() *review.Scanner { return review.NewScanner(p.Roster()) })
	return p
}

// The reasons for which a tool is withheld. They reach the model, so they quote
// nothing of the server's.
var (
	errUnapproved = errors.New("it is not among the approved tools")
	errUnexposed  = errors.New("it is approved, but not exposed")
	errUnlisted   = errors.New("the server does not list it")
	errChanged    = errors.New("its definition has changed since it was approved")
	errUnread     = errors.New("part of its definition could not be read when it was approved")
)

// exposes returns why agents may not have a tool of that name, or nil.
func (p *policy) exposes(name string) error {
	if p.tools[name] == nil {
		return errUnapproved
	}
	for _, tool := range p.tools[name] {
		if tool.Exposed {
			return nil
		}
	}
	return errUnexposed
}

// plainName matches a tool's name that means nothing more to a shell, or as a pattern.
var plainName = lazy.Regexp(`^\w[\w./-]*$`)

// remedy says how to approve a tool that was withheld for that reason.
func (p *policy) remedy(reason error, tool string) string {
	command := "rollcall pin " + p.Image.Reference + " --name " + p.name + " --approver NAME"
	if p.lockPath != lock.DefaultPath {
		command += " --lock " + p.lockPath
	}
	switch {
	case errors.Is(reason, errUnexposed) && plainName().MatchString(tool):
		command += " --expose " + tool
	case errors.Is(reason, errUnexposed), errors.Is(reason, errUnapproved):
		command += " --expose TOOL"
	case errors.Is(reason, errUnread):
		command += " --emulate"
	case errors.Is(reason, errCannotAsk):
		command += " --client-confirms"
	case errors.Is(reason, errRate):
		command += " --rate-limit CALLS"
	case !errors.Is(reason, errChanged):
		return ""
	}
	for _, name := range p.Reading.Env {
		command += " --env " + name
	}
	for _, header := range p.Reading.Headers {
		command += " --header '" + header + "'"
	}
	if p.Reading.Args != nil {
		command += " -- " + strings.Join(p.Reading.Args, " ")
	}
	return "a reviewer can approve that with: " + command
}

// A watch follows a server's approval in the lock file, so that a withdrawal
// takes effect in sessions that are under way. It is safe for concurrent use.
type watch struct {
	path, name string

	mu sync.Mutex
	// file is the version that policy and err come from.
	file   os.FileInfo
	policy *policy
	err    error
}

// current returns the policy, and an error unless it stands now. With an error,
// the policy is the last one that was read, if any.
func (w *watch) current() (*policy, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	info, _ := os.Stat(w.path) // load says what is wrong
	if info == nil || w.file == nil || !os.SameFile(info, w.file) || info.Size() != w.file.Size() || !info.ModTime().Equal(w.file.ModTime()) {
		w.file, w.err = info, w.load()
	}
	if w.err != nil {
		return w.policy, w.err
	}
	if err := w.policy.Lapse(time.Now()); err != nil {
		return w.policy, &ociread.Error{Err: fmt.Errorf("%s: %w", w.name, err), Advice: w.policy.remedy(errChanged, "")}
	}
	return w.policy, nil
}

func (w *watch) load() error {
	file, err := lock.Load(w.path)
	if err != nil {
		return err
	}
	server, err := file.One(w.name)
	if err != nil {
		return err
	}
	if old := w.policy; old != nil && (old.Image.Digest != server.Image.Digest || old.IsHosted() && old.Image.Reference != server.Image.Reference) {
		return fmt.Errorf("another version of %s has been approved since this one started, so restart it", w.name)
	}
	w.name, w.policy = server.Name, newPolicy(server, w.path)
	return nil
}
