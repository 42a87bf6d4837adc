// Package progress shows a bar for each download and emulation that keeps the user waiting.
package progress

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
)

const (
	// patience is how long a task runs before it gets a bar, so that a quick
	// run draws nothing.
	patience = 250 * time.Millisecond
	refresh  = 50 * time.Millisecond
)

// Bars draws on a terminal. Once every task has ended the bars are gone, and
// the terminal is free for other output. It is safe for concurrent use.
type Bars struct {
	terminal io.Writer

	mu      sync.Mutex
	display *mpb.Progress // nil while no bar shows
	showing map[*item]*mpb.Bar
	stopped bool
}

// New returns bars that draw on terminal.
func New(terminal io.Writer) *Bars {
	return &Bars{terminal: terminal, showing: map[*item]*mpb.Bar{}}
}

// Track returns a reader of r, which holds size bytes, that shows its progress.
func (b *Bars) Track(name string, size int64, r io.ReadCloser) io.ReadCloser {
	counter := func(read int64) string { return term.Size(read) + " of " + term.Size(size) }
	return &stream{ReadCloser: r, item: b.newItem(name, size, counter)}
}

// Emulating shows that the emulator runs an image, for a time that is not known.
func (b *Bars) Emulating(name string) (progress func(instructions uint64), done func()) {
	counter := func(run int64) string { return fmt.Sprintf("%.1f billion instructions", float64(run)/1e9) }
	it := b.newItem(string(term.Sprintf("emulating %.60s", name)), 0, counter)
	return func(instructions uint64) { it.set(int64(instructions)) }, it.end
}

// Stop removes the bars of tasks that are under way, and draws no more.
func (b *Bars) Stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stopped = true
	for it := range b.showing {
		b.remove(it)
	}
}

func (b *Bars) update(it *item, current int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stopped || it.ended {
		return
	}
	if b.display == nil {
		b.display = mpb.New(mpb.WithOutput(b.terminal), mpb.WithAutoRefresh(), mpb.WithRefreshRate(refresh), mpb.WithWidth(40))
	}
	if b.showing[it] == nil {
		var style mpb.BarFillerBuilder = mpb.BarStyle()
		width := 0
		if it.total == 0 {
			style, width = mpb.SpinnerStyle(), 1
		}
		b.showing[it] = b.display.New(it.total, style, mpb.BarRemoveOnComplete(), mpb.BarOptional(mpb.BarWidth(width), width > 0),
			mpb.PrependDecorators(decor.Name(it.name)),
			mpb.AppendDecorators(decor.Any(func(stats decor.Statistics) string { return it.counter(stats.Current) })))
	}
	b.showing[it].SetCurrent(current)
}

func (b *Bars) remove(it *item) {
	bar := b.showing[it]
	if bar == nil {
		return
	}
	bar.Abort(true)
	delete(b.showing, it)
	if len(b.showing) == 0 {
		b.display.Wait()
		b.display = nil
	}
}

// An item is one task. Its total is 0 if that is not known.
type item struct {
	bars    *Bars
	name    string
	total   int64
	counter func(current int64) string
	due     time.Time // of the next update
	ended   bool      // guarded by bars.mu
}

func (b *Bars) newItem(name string, total int64, counter func(int64) string) *item {
	return &item{bars: b, name: name, total: total, counter: counter, due: time.Now().Add(patience)}
}

func (it *item) set(current int64) {
	if now := time.Now(); now.After(it.due) {
		it.due = now.Add(refresh)
		it.bars.update(it, current)
	}
}

func (it *item) end() {
	it.bars.mu.Lock()
	defer it.bars.mu.Unlock()
	it.ended = true
	it.bars.remove(it)
}

type stream struct {
	io.ReadCloser
	*item
	read int64
}

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	s.read += int64(n)
	s.set(s.read)
	return n, err
}

func (s *stream) Close() error {
	s.end()
	return s.ReadCloser.Close()
}
