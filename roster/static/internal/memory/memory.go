// Package memory bounds the bytes that one reading holds. It counts by
// estimates, so that the same image always meets the limit at the same point.
package memory

import (
	"context"
	"fmt"
)

const (
	// Limit is the most that a reading may hold: its parsed files and its runs.
	Limit = 384 << 20

	reserveEvery = 4 << 20
)

// ErrLimit is returned for what would pass [Limit].
var ErrLimit = fmt.Errorf("reading the program takes more than %d MiB of memory", Limit>>20)

// A Meter counts bytes. The nil Meter allows any number.
type Meter struct {
	ctx            context.Context
	reserve        func(total int64) error
	held, reserved int64
}

// NewMeter returns a meter that fails once ctx ends. It calls reserve, unless
// that is nil, whenever the total has grown by some megabytes.
func NewMeter(ctx context.Context, reserve func(total int64) error) *Meter {
	return &Meter{ctx: ctx, reserve: reserve}
}

// Take counts n more bytes, unless it returns an error.
func (m *Meter) Take(n int64) error {
	switch {
	case m == nil:
		return nil
	case m.ctx.Err() != nil:
		return m.ctx.Err()
	case m.held+n > Limit:
		return ErrLimit
	}
	if total := m.held + n; m.reserve != nil && total >= m.reserved+reserveEvery {
		m.reserved = total
		if err := m.reserve(total); err != nil {
			return err
		}
	}
	m.held += n
	return nil
}

// Release undoes [Meter.Take].
func (m *Meter) Release(n int64) {
	if m != nil {
		m.held -= n
	}
}

// Done is closed once the reading must stop.
func (m *Meter) Done() <-chan struct{} {
	if m == nil {
		return nil
	}
	return m.ctx.Done()
}
