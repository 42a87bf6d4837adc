package extract

import (
	"context"
	"slices"
	"sync"
)

// docs/limits.md lists sharedMemory.
const (
	// sharedMemory is what all readings but the largest may hold together. The
	// largest is bounded only by its own limits, so it can always finish, and
	// whether a reading finishes never depends on what is read beside it.
	sharedMemory = 192 << 20
	// leastMemory is what a reading counts for from its start.
	leastMemory = 16 << 20
)

// A budget makes readings wait until there is memory for them. The zero value is
// ready for use.
type budget struct {
	mu     sync.Mutex
	leases []*lease
	// freed is closed when a lease ends.
	freed chan struct{}
}

// A lease is the memory of one reading.
type lease struct{ bytes int64 }

// spend runs a reading, which calls reserve with all the bytes that it holds
// whenever they have grown.
func (b *budget) spend(ctx context.Context, read func(reserve func(total int64) error) error) error {
	l := &lease{}
	b.mu.Lock()
	b.leases = append(b.leases, l)
	b.mu.Unlock()
	defer b.release(l)
	reserve := func(total int64) error {
		for {
			freed := b.grow(l, total)
			if freed == nil {
				return nil
			}
			select {
			case <-freed:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
	}
	if err := reserve(leastMemory); err != nil {
		return err
	}
	return read(reserve)
}

// grow returns nil if it could, and otherwise what to wait for.
func (b *budget) grow(l *lease, total int64) <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	total = max(total, l.bytes)
	sum, largest := total, total
	for _, other := range b.leases {
		if other != l {
			sum, largest = sum+other.bytes, max(largest, other.bytes)
		}
	}
	if sum-largest <= sharedMemory {
		l.bytes = total
		return nil
	}
	if b.freed == nil {
		b.freed = make(chan struct{})
	}
	return b.freed
}

func (b *budget) release(l *lease) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.leases = slices.DeleteFunc(b.leases, func(other *lease) bool { return other == l })
	if b.freed != nil {
		close(b.freed)
		b.freed = nil
	}
}
