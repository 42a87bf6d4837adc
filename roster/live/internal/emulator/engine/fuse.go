package engine

// fuse links the operations of a block, and gives the commonest a faster form.
// Each still means what it did, so the slow path can do it alone: see [Code.plain].
func fuse(ops []Op) {
	for i := len(ops) - 2; i >= 0; i-- {
		op, next := &ops[i], &ops[i+1]
		op.next = next
		switch {
		case op.Code == Load64 && op.B == Zero:
			op.Code = loadWord
		case op.Code == Store64 && op.B == Zero:
			op.Code = storeWord
		case op.Code == Push:
			op.startRun(pushes, Push)
		case op.Code == Pop:
			op.startRun(pops, Pop)
		}
	}
}

// startRun joins a push or a pop to those after it, so that they share one look-up
// of their page. Aux becomes the size of them all, and taken what follows them.
func (op *Op) startRun(run, single Code) {
	switch next := op.next; {
	case next.Code != run && next.Code != single, next.A != op.A, op.D == op.A, next.D == op.A:
	case next.Code == run:
		op.Code, op.Aux, op.taken = run, next.Aux+8, next.taken
	default:
		op.Code, op.Aux, op.taken = run, 16, next.next
	}
}

var plainCodes = [...]Code{loadWord: Load64, storeWord: Store64, pushes: Push, pops: Pop, stale: 0}

// plain returns what an operation's code was before fuse.
func (c Code) plain() Code {
	if plainCodes[c] != 0 {
		return plainCodes[c]
	}
	return c
}
