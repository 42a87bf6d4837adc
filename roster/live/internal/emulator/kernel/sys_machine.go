package kernel

import (
	"time"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
)

// What a guest is told of its machine.
const (
	hostname = "localhost"
	release  = "6.1.0"
	// totalMemory is not the budget, since runtimes size their heaps by it and a
	// reading must not depend on the budget.
	totalMemory = 4 << 30
)

func (t *thread) uname(result word) word {
	var fields [6][65]byte
	for i, text := range []string{"Linux", hostname, release, "#1 SMP", t.k.config.Architecture.Name, "(none)"} {
		copy(fields[i][:], text)
	}
	t.copyOut(result, fields)
	return 0
}

func (t *thread) sysinfo(result word) word {
	const uptime, total, free, processes, unit = 0, 4, 5, 10, 13
	t.copyOut(result, [14]word{
		uptime: word(t.k.readClock(clockMonotonic) / time.Second), total: totalMemory, free: totalMemory / 2,
		processes: word(len(t.k.processes)), unit: 1,
	})
	return 0
}

// randomBytes gives the same bytes in every run.
func (k *Kernel) randomBytes(size word) []byte {
	data := make([]byte, size)
	_, _ = k.random.Read(data)
	k.pool.Work += int64(size)
	return data
}

func (t *thread) getrandom(buffer, size word) word {
	return t.storeBytes(buffer, size, t.k.randomBytes(min(size, maxTransfer)))
}

// zero clears a result that the caller may not have asked for.
func (t *thread) zero(address, size word) word {
	t.offer(address, make([]byte, size))
	return 0
}

func (t *thread) getcpu(cpu, node word) word { return t.zero(cpu, 4) | t.zero(node, 4) }

func (t *thread) getaffinity(_, size, mask word) word {
	failIf(uint32(size) < 8, errno.EINVAL)
	t.copyOut(mask, word(1))
	return 8
}

// A resourceLimit is reported and can be set, but the budgets are what is enforced.
type resourceLimit struct{ Soft, Hard word }

const unlimited = ^word(0)

var defaultLimits = map[word]resourceLimit{
	3: {stackSize, unlimited},           // RLIMIT_STACK
	7: {maxDescriptors, maxDescriptors}, // RLIMIT_NOFILE
}

func (t *thread) prlimit(pid, resource, limit, old word) word {
	const resources = 16
	resource = word(uint32(resource))
	failIf(resource >= resources, errno.EINVAL)
	p := t.find(pid)
	before, known := p.limits[resource]
	if !known {
		before = resourceLimit{unlimited, unlimited}
	}
	if limit != 0 {
		var wanted resourceLimit
		t.copyIn(limit, &wanted)
		failIf(wanted.Soft > wanted.Hard, errno.EINVAL)
		failIf(wanted.Hard > before.Hard, errno.EPERM)
		p.limits[resource] = wanted
	}
	t.offer(old, before)
	return 0
}
