package eval

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// A loop that some paths leave in each round is followed for this many rounds.
const (
	maxEndlessRounds = 4 // where nothing else can end it
	maxFlagRounds    = 6
	maxCountedRounds = 200
	maxLoopQuestions = 100 // or until it has asked this many
)

// repeatedly runs do as if any number of times, because of cause. The numbers
// and strings that it stores become unknown, and the items it appends Many.
func (m *Machine) repeatedly(cause Value, do func()) {
	outer, site, asked := m.vague, m.Site, m.newest()
	if m.loopSpent() {
		m.Abridged = true
		return
	}
	defer func() { m.loopQuestions[site] += m.newest() - asked }()
	m.When(m.Maybe(cause), func() {
		m.vague = m.pc
		flips := m.flips
		do()
		// A second round sees what the first made unknown. Nested loops go without,
		// or the work would double at each level, unless a flag has a new value.
		again := outer == cond.True && !m.Explore
		for round := 0; round < maxFlagRounds && (again || m.flips > flips && !m.Explore); round++ {
			again, flips = false, m.flips
			m.When(m.Maybe(cause), do)
		}
		m.Abridged = m.Abridged || m.flips > flips
	})
	m.vague = outer
}

// loopSpent reports whether to stop following the loop at this site over unknown
// data. That is done only when exploring, where settings such as a proxy's address
// feed much text processing, and only after it was followed at length.
func (m *Machine) loopSpent() bool { return m.Explore && m.loopQuestions[m.Site] > maxLoopQuestions }

func (m *Machine) round(j *jump, body ir.Stmt) {
	m.Exec(body)
	m.pc, j.continued = m.Or(m.pc, j.continued), cond.False
}

func (m *Machine) loop(s *ir.Loop) {
	m.At(s.Pos)
	j := &jump{label: s.Label, unlabeled: true, loop: true}
	scope := m.Scope
	m.breakable(j, func() {
		m.rounds(s, j)
		m.Exec(s.Else)
	})
	m.Scope = scope
}

func (m *Machine) rounds(s *ir.Loop, j *jump) {
	ended := cond.False
	// test ends the loop where its test fails. It returns the test's value if
	// that turned on something newly unknown, or else nil.
	test := func() Value {
		if s.Test == nil {
			return nil
		}
		asked := len(m.questions)
		v := m.Eval(s.Test)
		holds := m.Decide(m.Truth(v))
		ended, m.pc = m.Or(ended, m.And(m.pc, holds.Not())), m.And(m.pc, holds)
		if _, unknown := v.(*Unknown); unknown || holds > cond.False && len(m.questions) > asked {
			return v
		}
		return nil
	}
	step := func() {
		m.Spend(1)
		m.round(j, s.Body)
		if s.Fresh {
			m.renew()
		}
		if s.Post != nil {
			m.Eval(s.Post)
		}
	}
	if s.BodyFirst {
		step()
	}
	limit := maxCountedRounds
	_, constant := s.Test.(*ir.Const)
	endless := constant || s.Test == nil
	if endless {
		limit = maxEndlessRounds
	}
	site, start, asked := m.Site, m.pc, m.newest()
	if m.loopSpent() {
		limit = 1
	}
	r := m.region()
	for m.Running() {
		m.untangle(&r)
		before := m.pc
		cause := test()
		if cause == nil && limit == 0 {
			cause = m.Derive(Any, &Choice{[]Alt{{m.Simplify(m.pc, start), true}}})
		}
		if cause != nil {
			m.Site = site
			m.loopQuestions[site] += m.newest() - asked
			m.repeatedly(cause, func() { step(); test() })
			if endless {
				// These paths leave in a later round, as the ones just followed did.
				m.pc = cond.False
			}
			break
		}
		step()
		if m.pc != before {
			limit--
			if m.newest()-asked > maxLoopQuestions {
				limit = 0
			}
		}
	}
	m.pc = m.Or(m.pc, ended)
}

// A Container, as the Host of an object, says how many elements it ever had.
type Container interface{ Len() int }

func extent(v Value) int {
	if l, ok := v.(*List); ok {
		return len(l.items)
	} else if o := Fields(v); o != nil {
		if c, ok := o.Host.(Container); ok {
			return c.Len()
		}
	}
	return 0
}

// A Producer, as the Host of an object, hands a loop its elements one at a time,
// as a generator does. A path that leaves the loop does not return from yield.
type Producer interface{ Produce(yield func(Value)) }

func isProducer(v Value) bool {
	return slices.ContainsFunc(Alts(v), func(alt Alt) bool { return producerOf(alt.Value) != nil })
}

func producerOf(v Value) (p Producer) {
	if o := Fields(v); o != nil {
		p, _ = o.Host.(Producer)
	}
	return p
}

// consume calls visit in the current frame, whichever frame yields. What visit
// throws passes the producer's handlers by.
func (m *Machine) consume(of Value, visit func(Value)) {
	p := producerOf(of)
	if p == nil {
		m.ForEach(m.Elements(of), visit)
		return
	}
	consumer := m.thread
	var thrown []Thrown
	p.Produce(func(v Value) {
		producer := m.thread
		m.Frame, m.Scope, m.Site, m.Handling, m.Guards = consumer.Frame, consumer.Scope, consumer.Site, consumer.Handling, consumer.Guards
		if t := m.Catch(func() { visit(v) }); t.When != cond.False {
			thrown = append(thrown, t)
		}
		producer.pc, producer.awake = m.pc, m.awake
		m.thread = producer
	})
	for _, t := range thrown {
		m.Rethrow(t)
	}
}

func (m *Machine) each(s *ir.Each) {
	of := m.Eval(s.Of)
	m.At(s.Pos)
	j := &jump{label: s.Label, unlabeled: true, loop: true}
	scope := m.Scope
	visit := func(v Value) {
		if s.Fresh {
			m.Scope = m.NewScope(scope)
		}
		m.Bind(s.Target, v, s.Declare)
		m.round(j, s.Body)
		m.Scope = scope
	}
	m.breakable(j, func() {
		if isProducer(of) {
			m.Each(of, func(of Value) { m.consume(of, visit) })
			m.Exec(s.Else)
			return
		}
		// What grows meanwhile, as a queue does, is followed to its end.
		for done, size := 0, -1; size != extent(of) && m.Running(); {
			size = extent(of)
			items := m.Elements(of)
			added := items[min(done, len(items)):]
			l, _ := of.(*List)
			live := l != nil && !l.inexact && len(l.items) == len(items)
			m.Enumerate(added, func(i int, v Value) {
				if live {
					v = m.Reread(l, done+i, v)
				}
				if v != Missing {
					visit(v)
				}
			})
			done = len(items)
			if slices.ContainsFunc(added, func(it Item) bool { return it.Many }) {
				break
			}
		}
		m.Exec(s.Else)
	})
}
