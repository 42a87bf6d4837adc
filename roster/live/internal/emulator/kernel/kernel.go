// Package kernel is as much of Linux as a guest's processes need: one processor
// on a virtual clock, files in memory, and a network that is only its own loopback.
//
// Nothing in it depends on the host, so a run repeats exactly. table.go lists the
// system calls, and each sys_ file holds one family of them.
package kernel

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

// Limits are the budgets of a machine.
type Limits struct {
	// Instructions counts those that are run, and the kernel's work in the same unit.
	Instructions int64
	// Memory bounds all that the guest makes the host hold, in bytes.
	Memory int64
	// Written bounds the bytes that go to files, pipes and sockets.
	Written int64
	// Translated bounds the instructions that are translated.
	Translated int64
	// Threads and Processes bound how many exist at once.
	Threads, Processes int64
	// Time bounds the virtual clock.
	Time time.Duration
}

// Config says what a kernel starts with.
type Config struct {
	Architecture *engine.Architecture
	Files        fs.FS
	// Mounts holds files to add, by absolute path.
	Mounts    map[string][]byte
	Args, Env []string
	Dir       string
	UID, GID  uint32
	Stderr    io.Writer
	Limits    Limits
	// Reserve, if set, is told the bytes in use as they grow, and may wait.
	Reserve func(total int64) error
}

// A Kernel runs the processes of one guest, only while it is in [Kernel.Run].
type Kernel struct {
	config Config
	abi    *abi
	pool   *memory.Pool
	files  *overlay.Tree
	// proc is the folder /proc.
	proc   *overlay.Node
	random *rand.ChaCha8

	work, written, translated, threadCount, processCount halt.Budget
	// executed counts instructions alone, and slept is how far the clock has jumped.
	executed int64
	slept    time.Duration
	reserved int64

	// threads is in the order of their turns.
	threads   []*thread
	current   *thread
	processes []*process
	lastID    int32
	timers    []*timer
	futexes   []*futexWaiter
	network

	stdio *Conn
	// news is set once the host has something to look at.
	news bool
	// ended is why the machine has stopped.
	ended error
}

// An ExitError says how the first process ended.
type ExitError struct {
	// Signal is 0 if the process exited with Code.
	Code, Signal int
}

func (e *ExitError) Error() string {
	if e.Signal != 0 {
		return fmt.Sprintf("the server was ended by signal %d", e.Signal)
	}
	return fmt.Sprintf("the server exited with status %d", e.Code)
}

// New loads the first process.
func New(config Config) (*Kernel, error) {
	limits := config.Limits
	k := &Kernel{
		config:       config,
		abi:          newABI(config.Architecture.Machine),
		pool:         memory.NewPool(limits.Memory),
		random:       rand.NewChaCha8([32]byte{}),
		work:         halt.Budget{Limit: limits.Instructions, Unit: "instructions"},
		written:      halt.Budget{Limit: limits.Written, Unit: "bytes written"},
		translated:   halt.Budget{Limit: limits.Translated, Unit: "translated instructions"},
		threadCount:  halt.Budget{Limit: limits.Threads, Unit: "threads"},
		processCount: halt.Budget{Limit: limits.Processes, Unit: "processes"},
	}
	k.files = overlay.New(config.Files, k.pool, config.UID, config.GID)
	err := halt.Catch(func() {
		k.addSystemFiles()
		k.startFirstProcess()
	})
	if err != nil {
		k.Close()
		return nil, err
	}
	return k, nil
}

// Run returns nil when the host has something new to look at, or when the clock
// has reached until. Any error is final.
func (k *Kernel) Run(ctx context.Context, until time.Duration) error {
	err := halt.Catch(func() {
		for k.ended == nil && !k.news && k.Now() < until {
			k.takeTurn(until)
			k.checkHost(ctx)
		}
	})
	if err != nil {
		k.ended = err
	}
	if k.news {
		k.news = false
		return nil
	}
	return k.ended
}

// takeTurn runs the next thread that can run, or else moves the clock on.
func (k *Kernel) takeTurn(until time.Duration) {
	k.fireTimers()
	if i := slices.IndexFunc(k.threads, (*thread).canRun); i >= 0 {
		t := k.threads[i]
		k.threads = append(slices.Delete(k.threads, i, i+1), t)
		k.current = t
		t.resume()
	} else {
		k.slept += max(0, min(until, k.nextDeadline(), k.config.Limits.Time)-k.Now())
	}
	const turnWork, workPerThread = 300, 10
	k.pool.Work += turnWork + workPerThread*int64(len(k.threads)+len(k.timers))
	k.account()
	if limit := k.config.Limits.Time; k.Now() >= limit {
		halt.With(&halt.LimitError{Limit: int64(limit / time.Second), Unit: "seconds on its own clock"})
	}
}

// account moves the work that was done for the guest to its budget, and so to its clock.
func (k *Kernel) account() {
	k.work.Spend(k.pool.Work)
	k.pool.Work = 0
}

func (k *Kernel) checkHost(ctx context.Context) {
	const step = 4 << 20
	if used := k.pool.Budget.Used; used >= k.reserved+step && k.config.Reserve != nil {
		k.reserved = used
		if err := k.config.Reserve(used); err != nil {
			halt.With(err)
		}
	}
	if ctx.Err() != nil {
		k.news = false
		halt.With(context.Cause(ctx))
	}
}

// Idle reports whether every thread waits.
func (k *Kernel) Idle() bool { return !slices.ContainsFunc(k.threads, (*thread).canRun) }

// Instructions returns how many the guest has run.
func (k *Kernel) Instructions() uint64 { return uint64(k.executed) }

// Close ends every thread.
func (k *Kernel) Close() {
	for _, t := range k.threads {
		t.stop()
	}
	k.threads = nil
	if k.ended == nil {
		k.ended = &ExitError{Signal: sigKill}
	}
}
