package extract

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

func TestEveryReadingFinishesWithinTheBudget(t *testing.T) {
	var b budget
	var readings sync.WaitGroup
	for seed := range uint64(64) {
		readings.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			err := b.spend(t.Context(), func(reserve func(int64) error) error {
				for total, most := int64(0), random.Int64N(4*sharedMemory); total < most; total += random.Int64N(sharedMemory / 4) {
					if err := reserve(total); err != nil {
						return err
					}
					if held := besidesLargest(&b); held > sharedMemory {
						t.Errorf("all but the largest hold %d", held)
					}
				}
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	readings.Wait()
}

func besidesLargest(b *budget) (sum int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var sizes []int64
	for _, l := range b.leases {
		sum, sizes = sum+l.bytes, append(sizes, l.bytes)
	}
	return sum - slices.Max(sizes)
}

func TestAWaitForMemoryEndsWithItsContext(t *testing.T) {
	var b budget
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := b.spend(t.Context(), func(reserve func(int64) error) error {
		return errors.Join(reserve(2*sharedMemory), b.spend(ctx, func(reserve func(int64) error) error { return reserve(2 * sharedMemory) }))
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
