package js

import (
	"iter"
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// A phase says when a job runs: only once no earlier phase has any.
type phase uint8

const (
	tick phase = iota // of process.nextTick, which waits while microtasks are being run
	microtask
	soon  // a timer that ends before a client would ask for the tools
	event // a listener that unread code may call
	stuck // the waits that can end on some paths only
	// The later phases run only while some path has no server.
	onRequest
	late
	phases
)

const (
	// Once a server is connected, a timer that ends within surelySoon milliseconds
	// comes before a client asks for the tools, and one within maxSoon may.
	surelySoon, maxSoon = 10, 1000

	maxTimers  = 2000 // polling never ends
	maxRepeats = 12   // of an interval
	maxTasks   = 20_000
)

type job struct {
	thread  eval.Thread
	run     func()
	due     float64 // of a timer, in milliseconds since the start
	context value
}

type eventLoop struct {
	queues [phases][]job
	timers int
	latest phase
	now    float64
	// connected is when the first server was, and context holds what AsyncLocalStorage does.
	connected *float64
	context   value
	waits     []*wait
	tasks     map[*task]bool
	current   *task
	// rejected holds the promises that may lack a handler, unless lenient is set.
	rejected []*promise
	lenient  bool
	survives bool // an exception that nothing catches
}

// A task is a call of an async function, which runs as a coroutine.
type task struct {
	resume  func() (struct{}, bool)
	stop    func()
	suspend func(struct{}) bool
}

// cancelled is the value of the panic that unwinds a task at the end of a run.
type cancelled struct{}

// abandon drops all that is scheduled.
func (l *eventLoop) abandon() {
	*l = eventLoop{tasks: l.tasks, lenient: true}
}

func (r *runtime) stopTasks() {
	for t := range r.loop.tasks {
		t.stop()
	}
}

func (r *runtime) schedule(p phase, run func()) { r.scheduleIn(0, p, run) }

// scheduleIn keeps the timers in the order of their ends.
func (r *runtime) scheduleIn(delay float64, p phase, run func()) {
	timed := p == soon || p == late
	if timed {
		if r.loop.timers++; r.loop.timers > maxTimers {
			r.m.Gap("start-up sets too many timers")
			return
		}
	}
	if r.m.Running() {
		queue, due := r.loop.queues[p], r.loop.now+delay
		at := len(queue)
		for timed && at > 0 && queue[at-1].due > due {
			at--
		}
		r.loop.queues[p] = slices.Insert(queue, at, job{r.m.Detach(), run, due, r.loop.context})
	}
}

// runLoop runs jobs until none is left, or until done holds on every path.
func (r *runtime) runLoop(done func() cond.Cond) {
	saved := r.m.Current()
	for !r.m.Implies(r.m.Alive(), done()) && r.step() {
		r.m.Spend(1)
	}
	r.m.Swap(saved)
}

func (r *runtime) step() bool {
	l := &r.loop
	for p := range phases {
		switch {
		case p == tick && l.latest == microtask && len(l.queues[microtask]) > 0:
			continue
		case p == soon:
			r.failUnhandled()
		case p == stuck && r.unstick(false):
			return true
		case p >= onRequest && r.servesEverywhere(), p == late && r.served() != cond.False:
			continue
		}
		if len(l.queues[p]) > 0 {
			next := l.queues[p][0]
			l.queues[p] = l.queues[p][1:]
			r.m.Swap(next.thread)
			l.context, l.latest = next.context, p
			if p == soon || p == late {
				l.now = max(l.now, next.due)
			}
			if r.m.Running() || p == microtask {
				if thrown := r.m.Catch(next.run); !l.survives {
					r.m.Die(thrown.When)
				}
			}
			return true
		}
	}
	return r.unstick(true)
}

func (r *runtime) served() cond.Cond {
	c := cond.False
	for _, s := range r.m.Servers {
		c = r.m.Or(c, s.Served)
	}
	return r.m.And(c, r.m.Alive())
}

func (r *runtime) servesEverywhere() bool {
	return slices.ContainsFunc(r.m.Servers, func(s *eval.Server) bool { return s.Transport == "stdio" }) && !r.m.Explore || r.served() == r.m.Alive()
}

// async runs body as a task, up to its first await, and returns its promise.
func (r *runtime) async(body func() value) value {
	result := r.newPromise()
	if len(r.loop.tasks) >= maxTasks {
		u := r.m.NewUnknown("too many async calls at once")
		r.m.Gap("a function was not run", u)
		return u
	}
	t, thread := &task{}, r.m.NewThread()
	t.resume, t.stop = iter.Pull(func(suspend func(struct{}) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (cancelled{}) {
				panic(cause)
			}
		}()
		t.suspend = suspend
		r.m.Swap(thread)
		r.settleWith(result, body)
		delete(r.loop.tasks, t)
	})
	if r.loop.tasks == nil {
		r.loop.tasks = map[*task]bool{}
	}
	r.loop.tasks[t] = true
	r.resume(t)
	return result
}

func (r *runtime) resume(t *task) {
	thread, outer := r.m.Current(), r.loop.current
	r.loop.current = t
	t.resume()
	r.loop.current = outer
	r.m.Swap(thread)
}

func (r *runtime) await(v value) value {
	if !r.m.Running() {
		return undefined
	}
	p, _ := hostOf[*promise](r.promiseOf(v))
	p.handled = true
	if t := r.loop.current; t != nil {
		r.wait(p, true, func() { r.resume(t) })
		thread := r.m.Current()
		if !t.suspend(struct{}{}) {
			panic(cancelled{})
		}
		r.m.Swap(thread)
	}
	r.m.When(r.m.Decide(p.settled).Not(), r.m.Sleep)
	r.m.When(r.m.Decide(p.rejected), func() { r.m.Raise(r.m.Narrow(p.result)) })
	return r.m.Narrow(p.result)
}

// A wait is a job that is due once its promise is settled on all its paths.
type wait struct {
	job
	promise *promise
	// suspends is set for a task, whose other paths wait along with these.
	suspends bool
	done     bool
}

func (r *runtime) wait(p *promise, suspends bool, run func()) {
	w := &wait{job: job{thread: r.m.Detach(), run: run, context: r.loop.context}, promise: p, suspends: suspends}
	if !r.wake(w) {
		p.waits, r.loop.waits = append(p.waits, w), append(r.loop.waits, w)
	}
}

// wake makes w due if it is ready.
func (r *runtime) wake(w *wait) bool {
	if !w.done && r.m.Implies(r.m.And(w.thread.PC(), r.m.Alive()), w.promise.settled) {
		r.makeDue(w)
	}
	return w.done
}

func (r *runtime) makeDue(w *wait) {
	w.done = true
	r.loop.queues[microtask] = append(r.loop.queues[microtask], w.job)
}

// unstick ends one wait whose promise is settled on some of its paths only. As a
// last resort it ends that of a task on no path, so that the task's others go on.
func (r *runtime) unstick(lastResort bool) bool {
	r.loop.waits = slices.DeleteFunc(r.loop.waits, r.wake)
	r.m.Spend(len(r.loop.waits))
	for _, w := range slices.Backward(r.loop.waits) {
		if len(r.loop.queues[microtask]) > 0 {
			break
		}
		if r.m.Overlap(r.m.And(w.thread.PC(), r.m.Alive()), w.promise.settled) || lastResort && w.suspends {
			r.makeDue(w)
		}
	}
	return len(r.loop.queues[microtask]) > 0
}

// failUnhandled ends the process where a promise was rejected without a handler.
func (r *runtime) failUnhandled() {
	for _, p := range r.loop.rejected {
		if !p.handled && !r.loop.lenient {
			r.m.Die(p.rejected)
		}
	}
	r.loop.rejected = nil
}

// setTimer calls fire after each of count delays, where no client may have come first.
// With a count of 0 it is setImmediate.
func (r *runtime) setTimer(delay value, count int, fire func()) {
	if count == 0 {
		r.schedule(soon, fire)
		return
	}
	l, ms, when := &r.loop, 1.0, soon
	if !eval.Vague(delay) && r.toNumber(delay) > 1 {
		ms = r.toNumber(delay)
	}
	if ms > maxSoon {
		when = late
	}
	r.scheduleIn(ms, when, func() {
		fires := cond.True
		switch {
		case l.connected != nil && l.now-*l.connected > maxSoon && when == soon:
			return
		case eval.Vague(delay):
			fires, count = r.m.Maybe(delay), 1
		case l.connected != nil && l.now-*l.connected > surelySoon:
			fires = r.m.Maybe(r.system("whether a timer ends before a client asks"))
		}
		r.m.When(fires, func() {
			if fire(); count > 1 {
				r.setTimer(delay, count-1, fire)
			}
		})
	})
}

func (r *runtime) installTimers() {
	timer := func(repeats int) func(*eval.Call) value {
		return func(c *eval.Call) value {
			handle := r.record("active", true)
			handle.Proto = r.system("a timer")
			r.methods(handle, natives{"unref": returnThis, "ref": returnThis})
			r.m.Each(c.Arg(1), func(delay value) {
				r.setTimer(delay, repeats, func() {
					r.m.When(r.m.Truth(r.get(handle, "active")), func() { r.m.Invoke(c.Arg(0), c.Args[min(2, len(c.Args)):]...) })
				})
			})
			return handle
		}
	}
	cancel := func(c *eval.Call) value {
		r.m.Each(c.Arg(0), func(handle value) {
			if o, ok := handle.(*eval.Object); ok {
				r.m.Set(o, "active", false)
			}
		})
		return undefined
	}
	immediate := func(c *eval.Call) value {
		return timer(0)(&eval.Call{Args: slices.Insert(slices.Clone(c.Args), min(1, len(c.Args)), undefined)})
	}
	queue := does(func(c *eval.Call) { r.schedule(microtask, func() { r.m.Invoke(c.Arg(0)) }) })
	r.methods(&r.globals.Object, natives{
		"setTimeout": timer(1), "setInterval": timer(maxRepeats), "setImmediate": immediate, "queueMicrotask": queue,
		"clearTimeout": cancel, "clearInterval": cancel, "clearImmediate": cancel,
	})
}
