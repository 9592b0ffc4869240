package leaf

import (
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// wait is what a paused task is waiting for. With nothing set, it goes on in the next tick.
type wait struct {
	// until is the end of a sleep, or with events, of the time allowed.
	until bt.Time
	// events is the name of an event, or a list of them.
	events lua.Value
	// test is the function of a wait_until, or with events, the one that chooses among them.
	test lua.Value
}

// pauses are the methods of run.
var pauses = map[string]*lua.Function{
	"yield": pause("yield", nil),
	"sleep": pause("sleep", func(c lua.Call) wait {
		seconds, ok := c.Arg(2).Number()
		if !ok || !(seconds >= 0) {
			lua.Raisef("", "run:sleep needs a number of seconds, 0 or more, not %v", c.Arg(2))
		}
		return wait{until: c.Run.Agent().Now().Add(seconds)}
	}),
	"wait_until": pause("wait_until", func(c lua.Call) wait {
		if lua.FunctionOf(c.Arg(2)) == nil {
			lua.Raisef("write run:wait_until(function() return … end)", "run:wait_until needs a function, not %v", c.Arg(2))
		}
		return wait{test: c.Arg(2)}
	}),
	"await": pause("await", awaited),
}

// pause makes a method that pauses the task, unless what it waits for is already so.
func pause(name string, waitFor func(lua.Call) wait) *lua.Function {
	fn := lua.NewNative("run:"+name, func(c lua.Call) lua.Value {
		receiver[run](c)
		w := Of(c.Machine)
		t := w.task
		if t == nil {
			lua.Raisef("declare the leaf with bt.task, or return RUNNING and check run.elapsed", "run:%s can only pause a task's own body", name)
		}
		var next wait
		if waitFor != nil {
			next = waitFor(c)
			if result, over := t.poll(w, next); over {
				return result
			}
		}
		paused := c.Pause()
		t.wait, t.test = next, c.Keep(next.test)
		return paused
	})
	fn.Pauses = true
	return fn
}

const awaitUsage = `write run:await("event"), or run:await { "accept", "decline", timeout = 30, where = fn }`

func awaited(c lua.Call) wait {
	if c.Count > 2 {
		lua.Raisef(awaitUsage, "run:await takes one argument, but got %d", c.Count-1)
	}
	options, next := lua.TableOf(c.Arg(2)), wait{until: bt.Never, events: c.Arg(2)}
	if options == nil {
		EventName(c.Arg(2), "run:await")
		return next
	}
	for key, value := range options.All() {
		c.Charge(lua.CostEntry)
		seconds, isNumber := value.Number()
		switch i, listed := lua.Integer(key); {
		case listed && i >= 1 && i <= options.Len():
			EventName(value, "run:await")
		case lua.IsString(key, "timeout") && isNumber && seconds >= 0:
			next.until = c.Run.Agent().Now().Add(seconds)
		case lua.IsString(key, "timeout"):
			lua.Raisef("", "the timeout of run:await must be a number of seconds, 0 or more, not %v", value)
		case lua.IsString(key, "where") && lua.FunctionOf(value) != nil:
			next.test = value
		case lua.IsString(key, "where"):
			lua.Raisef("write where = function(payload) return … end", "the where of run:await must be a function, not %v", value)
		default:
			name, _ := key.Text()
			lua.Raisef(suggest.Hint(name, []string{"timeout", "where"}, awaitUsage), "run:await has no option %v", key)
		}
	}
	if options.Len() == 0 {
		lua.Raisef(awaitUsage, "run:await needs the name of an event")
	}
	next.events = lua.NewList(options.Items()).Value()
	return next
}

// EventName checks the name of an event.
func EventName(v lua.Value, function string) string {
	name, _ := v.Text()
	if name == "" || len(name) > maxKey {
		lua.Raisef("", "%s needs the name of an event, not %v", function, v)
	}
	return name
}

// idle reports whether the wait is sure to go on through this tick. It needs no machine.
func (x *wait) idle(a *bt.Agent) bool {
	return x.until > a.Now() && (x.events.IsNil() || len(a.Events()) == 0)
}

// poll reports whether a wait is over, and if so what the call that began it returns.
func (t *task) poll(w *Worker, x wait) (result lua.Value, over bool) {
	switch {
	case !x.events.IsNil():
		if result, over = t.take(w, x); over {
			return result, true
		}
	case !x.test.IsNil():
		result = w.ask(x.test)
		return result, result.Truthy()
	}
	return lua.Value{}, x.until <= w.agent.Now()
}

// ask calls a function that may not pause.
func (w *Worker) ask(test lua.Value, args ...lua.Value) lua.Value {
	t := w.task
	defer func() { w.task = t }()
	w.task = nil
	return w.Call(test, args...)
}

// taken says which of one tick's events a task has had.
type taken struct {
	tick   int64
	events []bool
	// All that are named as last, before next, have been taken.
	last string
	next int
}

// take returns the next of the awaited events that the task has not had.
func (t *task) take(w *Worker, x wait) (lua.Value, bool) {
	events := w.agent.Events()
	if len(events) == 0 {
		return lua.Value{}, false
	}
	if t.taken == nil || t.taken.tick != w.agent.Ticks() {
		t.taken = &taken{tick: w.agent.Ticks(), events: make([]bool, len(events))}
	}
	had, names, first := t.taken, []lua.Value{x.events}, 0
	only, plain := x.events.Text()
	if !plain {
		names = lua.TableOf(x.events).Items()
	} else if only == had.last {
		first = had.next
	}
	for i := first; i < len(events); i++ {
		if i%lua.ShiftedPerUnit == lua.ShiftedPerUnit-1 {
			w.Charge(len(names))
		}
		name, payload := bt.String(events[i].Name), events[i].Payload
		if had.events[i] || !slices.ContainsFunc(names, name.Equal) || !x.test.IsNil() && !w.ask(x.test, payload, name).Truthy() {
			continue
		}
		if had.events[i] = true; !plain {
			return w.Return(name, payload), true
		}
		had.last, had.next = only, i+1
		return payload, true
	}
	return lua.Value{}, false
}
