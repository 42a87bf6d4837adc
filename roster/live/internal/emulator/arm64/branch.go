package arm64

func (i instruction) next() uint64 { return i.PC + instructionSize }

// relative returns the address that an offset in words leads to.
func (i instruction) relative(high, low int) uint64 {
	return i.PC + i.signedField(high, low)*instructionSize
}

// branch translates B and BL.
func (i instruction) branch() bool {
	if i.bit(31) {
		i.set(lr, i.next())
	}
	i.Jump(i.relative(25, 0))
	return true
}

func (i instruction) branchConditional() bool {
	i.BranchIf(i.condition(0), i.relative(23, 5), i.next())
	return true
}

// branchOnBits translates CBZ, CBNZ, TBZ and TBNZ.
func (i instruction) branchOnBits() bool {
	mask, ifAny, ifNone := ones(i.width().Bits()), i.relative(23, 5), i.next()
	if i.bit(25) {
		mask, ifAny = 1<<(i.field(31, 31)<<5|i.field(23, 19)), i.relative(18, 5)
	}
	if !i.bit(24) {
		ifAny, ifNone = ifNone, ifAny
	}
	i.BranchIfAny(i.source(rd), mask, ifAny, ifNone)
	return true
}

func (i instruction) branchRegister() bool {
	target := i.source(rn)
	switch i.field(22, 21) {
	case 0b00, 0b10: // BR, RET
	case 0b01: // BLR
		if target == lr {
			i.move(temp, lr, 0)
			target = temp
		}
		i.set(lr, i.next())
	default:
		return false
	}
	i.JumpTo(target)
	return true
}
