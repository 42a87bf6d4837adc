package arm64

import "github.com/rollcall/rollcall/roster/live/internal/emulator/engine"

// The condition flags, in the order that instructions and PSTATE hold them.
const (
	flagV = 1 << iota
	flagC
	flagZ
	flagN

	nzcvShift = 28
)

// status converts NZCV. The engine's Carry tells of a borrow, so it is the inverse of C.
func status(nzcv uint64) engine.Status {
	return engine.Negative.When(nzcv&flagN != 0) | engine.IsZero.When(nzcv&flagZ != 0) |
		engine.Carry.When(nzcv&flagC == 0) | engine.Overflow.When(nzcv&flagV != 0)
}

func setNZCV(s *engine.State, nzcv uint64) { s.Flags().Set(status(nzcv)) }

func getNZCV(s *engine.State) uint64 {
	f := s.Flags().Status()
	return flagN*bitOf(f.Has(engine.Negative)) | flagZ*bitOf(f.Has(engine.IsZero)) |
		flagC*bitOf(!f.Has(engine.Carry)) | flagV*bitOf(f.Has(engine.Overflow))
}

var conditions = [16]engine.Condition{
	engine.IfEqual, ^engine.IfEqual, // EQ, NE
	^engine.IfBelow, engine.IfBelow, // CS, CC
	engine.IfNegative, ^engine.IfNegative, // MI, PL
	engine.IfOverflow, ^engine.IfOverflow, // VS, VC
	^engine.IfBelowOrEqual, engine.IfBelowOrEqual, // HI, LS
	^engine.IfLess, engine.IfLess, // GE, LT
	^engine.IfLessOrEqual, engine.IfLessOrEqual, // GT, LE
	engine.Always, engine.Always, // AL, NV
}

// condition returns the condition in the four bits from low.
func (i instruction) condition(low int) engine.Condition { return conditions[i.field(low+3, low)] }

// compareIf emits a conditional comparison whose flags come from a function.
func (i instruction) compareIf(compare func(*engine.State) (nzcv uint64)) {
	condition, otherwise := i.condition(12), i.field(3, 0)
	i.Call(func(c *engine.CPU) {
		nzcv := otherwise
		if c.Flags().Holds(condition) {
			nzcv = compare(&c.State)
		}
		setNZCV(&c.State, nzcv)
	})
}
