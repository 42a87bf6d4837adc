package python

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// maxSleeps is how often one place may sleep before it is taken to wait for good.
const maxSleeps = 200

// A job is something that runs beside the main flow: a task, a thread, or a
// function that unread code was handed.
type job struct {
	when     cond.Cond // where it has yet to run
	callback eval.Value
	// cause is that unread code. A job without one certainly runs.
	cause *eval.Unknown
	site  eval.Site
}

func serverNatives() map[string]native {
	return map[string]native{
		// new_server takes a low-level server and the name of its SDK.
		"new_server": effect(func(r *runtime, o *eval.Object, c *eval.Call) {
			sdk, _ := c.Arg(1).(string)
			s := r.m.NewServer(sdk)
			o.Host, s.Host = s, o
		}),
		// belongs marks an object as part of a server.
		"belongs": effect(func(_ *runtime, o *eval.Object, c *eval.Call) { o.Host = hostOf(c.Arg(1)) }),
		"serve":   effect(func(r *runtime, o *eval.Object, c *eval.Call) { r.serve(o, c.Arg(1)) }),
		// absorb notes that a server only answers through another.
		"absorb": effect(func(r *runtime, o *eval.Object, _ *eval.Call) {
			if s, ok := o.Host.(*eval.Server); ok {
				s.Made = r.m.And(s.Made, r.m.PC().Not())
			}
		}),
		// mount notes that a server is part of a web application.
		"mount": effect(func(r *runtime, o *eval.Object, _ *eval.Call) {
			r.mounted = append(r.mounted, &job{when: r.m.PC(), callback: o})
		}),
		"host": func(r *runtime, _ *eval.Call) eval.Value {
			r.wait()
			return eval.Null
		},
		"declare": effect((*runtime).declare),
		"here":    func(r *runtime, _ *eval.Call) eval.Value { return r.m.Site },
		"gap":     effect(func(r *runtime, reason string, c *eval.Call) { r.m.Gap(reason, c.Args[1:]...) }),

		"assume": effect(func(r *runtime, text string, _ *eval.Call) { r.m.Assume("%s", text) }),

		"library": effect(func(r *runtime, name string, c *eval.Call) { r.m.Libraries[name], _ = c.Arg(1).(string) }),

		"spawn": effect(func(r *runtime, callback eval.Value, _ *eval.Call) {
			task := &job{when: r.m.PC(), callback: callback, site: r.m.Site}
			r.jobs, r.started = append(r.jobs, task), append(r.started, task)
		}),
		// later takes a function that only a request can have called.
		"later": effect(func(r *runtime, callback eval.Value, _ *eval.Call) {
			r.jobs = append(r.jobs, &job{when: r.m.PC(), callback: callback, cause: r.m.NewUnknown("a request to the application"), site: r.m.Site})
		}),
		"sleep": func(r *runtime, _ *eval.Call) eval.Value {
			if r.interleave(); r.deadline != nil {
				r.mayFail(r.deadline)
			}
			if r.sleeps[r.m.Site]++; r.sleeps[r.m.Site] > maxSleeps {
				r.wait()
			}
			return eval.Null
		},
		"in_coroutine": func(r *runtime, _ *eval.Call) eval.Value {
			f := r.m.Frame
			for f != nil && (f.Fn == nil || !f.Fn.Code.Async) {
				f = f.Caller
			}
			return f != nil
		},
		"exit": func(r *runtime, _ *eval.Call) eval.Value {
			r.m.Exit()
			return eval.Null
		},
	}
}

// serve lists a server now, since that is when a client would ask, and ends
// start-up on the running paths.
func (r *runtime) serve(o *eval.Object, transport eval.Value) {
	m := r.m
	s, ok := o.Host.(*eval.Server)
	if !ok {
		m.Gap("a server is started that was never initialised")
		return
	}
	if m.Send(o, "_open", transport); m.Running() {
		name, _ := transport.(string)
		m.Serve(s, name)
		r.interleave()
		r.runJobs(true)
		paths := m.PC()
		m.Catch(func() { r.list(s) })
		m.Resume(paths)
		r.m.Park()
	}
}

func (r *runtime) list(s *eval.Server) {
	m := r.m
	if s.Served == cond.False {
		m.Send(s.Host, "_open", eval.Null)
	}
	m.Send(s.Host, "_declare")
	if !m.Running() {
		return
	}
	for name, part := range map[string]*eval.Value{"name": &s.Name, "version": &s.Version, "instructions": &s.Instructions} {
		v := m.Split(m.Own(s.Host.(*eval.Object), name), unbox)
		if *part != nil {
			v = m.Select(m.PC(), v, *part)
		}
		*part = v
	}
	m.Listed(s)
}

// declare takes a server, a place, and the parts of [eval.Tool] in their order.
func (r *runtime) declare(server *eval.Object, c *eval.Call) {
	site, _ := c.Arg(1).(eval.Site)
	off, _ := c.Arg(8).(string)
	r.m.Declare(server.Host.(*eval.Server), eval.Tool{
		Site: site, Name: c.Arg(2), Title: c.Arg(3), Description: c.Arg(4), Schema: c.Arg(5), Annotations: c.Arg(6),
		Extra: c.Arg(7), Off: off,
	})
}

func (r *runtime) serving() bool {
	return slices.ContainsFunc(r.m.Servers, func(s *eval.Server) bool { return s.Served != cond.False })
}

// wait is what a program does that only waits, or runs a web server, from now on.
func (r *runtime) wait() {
	r.finish()
	r.m.Park()
}

// finish runs what is left once the main flow is over.
func (r *runtime) finish() {
	m := r.m
	r.runJobs(false)
	// Which of several servers in one application answers depends on the URL.
	for i := 0; i < len(r.mounted); i++ {
		mount, others := r.mounted[i], cond.False
		for _, later := range r.mounted[i+1:] {
			m.Spend(1)
			others = m.Or(others, later.when)
		}
		m.When(m.And(mount.when, m.And(others, m.Maybe()).Not()), func() {
			m.Uncaught(func() { r.serve(mount.callback.(*eval.Object), "http") })
		})
	}
}

// runJobs runs those that could matter. While a server is answering, even one
// that is sure to run may not have done so yet.
func (r *runtime) runJobs(racing bool) {
	m := r.m
	callbacks := make([]eval.Value, len(r.jobs))
	for i, j := range r.jobs {
		callbacks[i] = j.callback
	}
	// One search for all is enough where none matters.
	matter := r.reachOf(callbacks...).server
	for i := 0; i < len(r.jobs) && m.Running(); i++ {
		j := r.jobs[i]
		m.Spend(1)
		paths := m.And(j.when, m.PC())
		if paths == cond.False {
			continue
		}
		j.when = m.And(j.when, paths.Not())
		site := m.Site
		m.Site = j.site
		m.When(paths, func() {
			run := func() { r.drive(j.callback) }
			switch {
			case j.cause == nil && !racing:
				m.On(m.PC(), func() { m.Catch(run) })
			case i < len(callbacks) && !matter, !r.reachOf(j.callback).server:
			case j.cause == nil:
				m.Perhaps(m.NewUnknown("how far a background task has got"), run)
			default:
				m.Perhaps(j.cause, run)
			}
		})
		m.Site = site
	}
}

// drive runs a job, whose errors are nobody else's.
func (r *runtime) drive(callback eval.Value) {
	guards, deadline := r.m.Guards, r.deadline
	r.m.Guards, r.deadline = 0, nil
	r.callModel("_runner", "drive", callback)
	r.m.Guards, r.deadline = guards, deadline
}

// interleave lets the tasks and threads that were started get some way, as they
// may whenever the running one waits.
func (r *runtime) interleave() {
	started := r.started
	r.started = nil
	for _, task := range started {
		s := r.reachOf(task.callback)
		if assigned, changed := s.targets(); !s.server && (len(assigned)+len(changed) > 0 || s.setsVariables()) {
			r.m.When(task.when, func() {
				r.m.Perhaps(r.m.NewUnknown("how far a background task has got"), func() { r.drive(task.callback) })
			})
		}
		if !r.m.Implies(task.when, r.m.PC()) {
			r.started = append(r.started, task)
		}
	}
}

// exitsCleanly says when what was thrown is a SystemExit that reports no failure.
func (r *runtime) exitsCleanly(thrown eval.Value) cond.Cond {
	return r.m.Where(thrown, func(v eval.Value) cond.Cond {
		o, ok := v.(*eval.Object)
		if !ok || r.classOf(o).name != "SystemExit" {
			return cond.False
		}
		return r.m.Where(r.m.Own(o, "code"), func(code eval.Value) cond.Cond {
			return cond.Of(code == eval.Null || code == 0 || isUnknown(code))
		})
	})
}
