package eval

import (
	"errors"
	"unsafe"
)

const (
	// MaxSteps is the budget of one run.
	MaxSteps = 30_000_000
	// MaxText is the length past which a string becomes unknown.
	MaxText = 16 << 20

	// maxWork on conditions takes about three seconds. A run that needs more seldom
	// ends with an answer.
	maxWork = 10_000_000

	reserveSteps = MaxSteps / 10
	maxNesting   = 40_000 // calls and expressions within each other
	checkEvery   = 1 << 12
	bytesPerStep = 256 // that are compared or hashed
)

// What values weigh, in bytes. All count until the run is released, though many
// are garbage by then. A scope counts only through a function that keeps it.
const (
	objectBytes   = 96
	funcBytes     = 320
	unknownBytes  = 288
	entryBytes    = 32
	questionBytes = 64
	nodeBytes     = 28
)

// A budget is what a run has spent, and may spend.
type budget struct {
	steps, limit, nextCheck int
	// Of the bytes that were allocated, those that the meter has counted.
	allocated, metered int64
	full               bool
}

// A stop is the value of a panic that ends a run.
type stop struct{ error }

func (m *Machine) spent() int { return m.steps + m.Work() }

func (m *Machine) grant(steps int) {
	m.limit = m.spent() + steps
	if m.Explore {
		steps = min(steps, maxWork/3)
	}
	m.Allow(min(steps, maxWork))
}

// Spend charges the budget, and ends the run once it is spent.
func (m *Machine) Spend(steps int) {
	m.steps += steps
	if m.steps >= m.nextCheck {
		m.check()
	}
}

func (m *Machine) allocate(bytes int) {
	m.allocated += int64(bytes)
	m.Spend(1 + bytes/objectBytes)
}

// scan charges for comparing or hashing v, if that is a string.
func (m *Machine) scan(v Value) {
	if text, ok := v.(string); ok && len(text) >= bytesPerStep {
		m.Spend(len(text) / bytesPerStep)
	}
}

func (m *Machine) scanShorter(x, y Value) {
	if a, ok := x.(string); ok && len(a) >= bytesPerStep {
		b, _ := y.(string)
		m.scan(a[:min(len(a), len(b))])
	}
}

// made charges for the result of an operation, if that is a string that lies in
// none of the operands, and returns it.
func (m *Machine) made(result, operand Value, more ...Value) Value {
	text, ok := result.(string)
	if !ok || len(text) < objectBytes || liesIn(text, operand) {
		return result
	}
	for _, v := range more {
		if liesIn(text, v) {
			return result
		}
	}
	m.allocate(len(text))
	return result
}

func liesIn(part string, v Value) bool {
	whole, _ := v.(string)
	return uintptr(unsafe.Pointer(unsafe.StringData(part)))-uintptr(unsafe.Pointer(unsafe.StringData(whole))) < uintptr(len(whole))
}

func (m *Machine) check() {
	m.nextCheck = m.steps + checkEvery
	if err := m.ctx.Err(); err != nil {
		panic(stop{err})
	}
	m.checkPatience()
	if m.spent() > m.limit {
		panic(stop{errors.New("start-up takes more steps than the budget allows")})
	}
	held := m.allocated + int64(nodeBytes*m.Nodes())
	err := m.Memory.Take(held - m.metered)
	if err == nil {
		m.metered = held
		return
	}
	// What was found until then may still be listed, with a little more.
	const grace = 32 << 20
	if !m.full || held > m.metered+grace {
		m.full = true
		panic(stop{err})
	}
}

// Descend guards a recursion, and must be paired with [Machine.Ascend].
func (m *Machine) Descend() {
	m.Spend(1)
	m.nesting++
	if m.nesting > maxNesting {
		panic(stop{errors.New("start-up nests calls too deeply")})
	}
}

// Ascend undoes [Machine.Descend].
func (m *Machine) Ascend() { m.nesting-- }
