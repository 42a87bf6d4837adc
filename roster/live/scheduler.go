package live

import (
	"context"
	"errors"
	"sync"
	"time"
)

// A scheduler is the clock of a conversation, and runs the tasks that wait for
// the server. The recorder waits in no other way, so that it runs alike on the
// host's clock and on the emulator's.
type scheduler interface {
	// now is the time since the server was started.
	now() time.Duration
	// spawn starts a task, which may block on the server's streams.
	spawn(task func())
	// post, called by a task, runs f while the recorder is waiting in step.
	post(f func())
	// step returns once something was posted, or errSilence at the time until.
	step(ctx context.Context, until time.Duration) error
}

var errSilence = errors.New("the server did not answer")

// realTime is the scheduler whose tasks are goroutines.
type realTime struct {
	started time.Time
	posted  chan func()
	stopped chan struct{}
	tasks   sync.WaitGroup
}

func newRealTime() *realTime {
	return &realTime{started: time.Now(), posted: make(chan func()), stopped: make(chan struct{})}
}

func (r *realTime) now() time.Duration { return time.Since(r.started) }

func (r *realTime) spawn(task func()) { r.tasks.Go(task) }

func (r *realTime) post(f func()) {
	select {
	case r.posted <- f:
	case <-r.stopped:
	}
}

func (r *realTime) step(ctx context.Context, until time.Duration) error {
	select {
	case f := <-r.posted:
		f()
		return nil
	case <-time.After(until - r.now()):
		return errSilence
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// stop waits for the tasks, whose streams must have been closed.
func (r *realTime) stop() {
	close(r.stopped)
	r.tasks.Wait()
}
