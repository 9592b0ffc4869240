package behavior3

import (
	"math"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
)

// standard is one of behavior3's own nodes, and the way to say it in ours.
type standard struct {
	// title is the one that the editor gives, if that is not the name.
	title string
	// children is 0, 1 or bt.Many.
	children int
	build    func(*site) *bt.Node
}

var standardNodes = map[string]standard{
	"Sequence":    {"", bt.Many, composite("sequence", "succeed", false)},
	"Priority":    {"", bt.Many, composite("selector", "fail", false)},
	"MemSequence": {"", bt.Many, composite("sequence", "succeed", true)},
	"MemPriority": {"", bt.Many, composite("selector", "fail", true)},

	"Inverter":           {"", 1, as("inverter")},
	"MaxTime":            {"Max <maxTime>ms", 1, timed("timeout", "maxTime")},
	"Limiter":            {"Limit <maxLoop> Activations", 1, counted(limiter)},
	"Repeater":           {"Repeat <maxLoop>x", 1, counted(loop("Repeater", 0))},
	"RepeatUntilFailure": {"Repeat Until Failure", 1, counted(loop("RepeatUntilFailure", bt.Failure))},
	"RepeatUntilSuccess": {"Repeat Until Success", 1, counted(loop("RepeatUntilSuccess", bt.Success))},

	"Wait":      {"Wait <milliseconds>ms", 0, timed("wait", "milliseconds")},
	"Succeeder": {"", 0, as("succeed")},
	"Failer":    {"", 0, as("fail")},
	"Runner":    {"", 0, as("idle")},
	"Error":     {"", 0, raise},
}

func (s *site) standard(std standard) *bt.Node {
	switch count := len(s.nodes); {
	case std.children == 0 && count > 0:
		return s.refuse("child-count", "", "%s takes no children, but has %d", s.Name, count)
	case std.children == 1 && count != 1:
		return s.refuse("child-count", "", "%s takes exactly 1 child, but has %d", s.Name, count)
	}
	n := std.build(s)
	if v := s.property(editor.Interruptible.Name, editor.FormOf(editor.Interruptible)); n != nil && !v.IsNil() {
		n.Options[editor.Interruptible.Name] = v
	}
	return n
}

func as(kind string) func(*site) *bt.Node {
	return func(s *site) *bt.Node { return s.build(kind, s.nodes...) }
}

func composite(kind, whenEmpty string, memory bool) func(*site) *bt.Node {
	return func(s *site) *bt.Node {
		switch {
		case len(s.nodes) == 0:
			return s.build(whenEmpty)
		case memory:
			return s.build(kind, s.nodes...).Memory()
		}
		return s.build(kind, s.nodes...)
	}
}

// number reads a property that must be a number for which fits holds.
func (s *site) number(name, wanted string, fits func(float64) bool) float64 {
	before := len(s.problems)
	v := s.property(name, editor.Form{Of: bt.NumberType})
	f, ok := v.Number()
	if (!ok || !fits(f)) && len(s.problems) == before {
		s.refuse("bad-parameter", "", "the property %q of %s must be %s, not %v", name, s.Name, wanted, v)
	}
	return f
}

func timed(kind, property string) func(*site) *bt.Node {
	return func(s *site) *bt.Node {
		milliseconds := s.number(property, "a number of milliseconds, 0 or more", func(f float64) bool { return f >= 0 })
		return s.build(kind, s.nodes...).With("seconds", milliseconds/1000)
	}
}

func counted(kind *bt.Kind) func(*site) *bt.Node {
	return func(s *site) *bt.Node {
		if !s.sketching && s.Library.Kind(kind.Name) == nil {
			s.problems = append(s.problems, bt.DiagnosticsOf(s.Library.AddKind(kind))...)
		}
		n := s.build(kind.Name, s.nodes...)
		if s.Properties[maxLoop] == nil {
			return n
		}
		whole := func(f float64) bool { return f != 0 && f == math.Trunc(f) }
		if times := s.number(maxLoop, "a whole number from 1, or -1 for ever", whole); times > 0 {
			return n.With(maxLoop, times)
		}
		return n
	}
}

// raise stands for the status ERROR, which no node of behavior3's stops, and so ends the tick.
func raise(s *site) *bt.Node {
	n := s.build("leaf")
	n.Leaf = &bt.Leaf{Name: s.Name, Pos: s.pos, Behavior: bt.Behavior{Tick: func(r bt.Run) bt.Status {
		r.Abort(&bt.Diagnostic{Pos: n.Pos, Code: "b3-error", Message: "the tree has reached an Error node"})
		return bt.Failure
	}}}
	return n
}

const maxLoop = "maxLoop"

func decorator(name, doc string, cells []bt.Cell, tick func(bt.Control) bt.Status) *bt.Kind {
	return &bt.Kind{
		Name: editor.Behavior3Prefix + name, Doc: doc, MinChildren: 1, MaxChildren: 1, Cells: cells, Tick: tick,
		Options: []bt.Param{{Name: maxLoop, Type: bt.CountType, Doc: "No limit, if left out."}},
	}
}

var limiter = decorator("Limiter", "Fails once its child has finished that many times. The count is kept.", []bt.Cell{{Kept: true}},
	func(c bt.Control) bt.Status {
		if float64(c.Cell(0)) >= c.Number(maxLoop) {
			return bt.Failure
		}
		s := c.Tick(0)
		if s != bt.Running {
			c.SetCell(0, c.Cell(0)+1)
		}
		return s
	})

// turnsInATick limits a loop over all its runs in one tick, so that loops within loops add up and do not multiply.
const turnsInATick = 100

// loop makes a kind that runs its child again at once, until that gives the status or has finished often enough, and
// then gives its last result. One without an end takes one turn a tick.
func loop(name string, until bt.Status) *bt.Kind {
	const finished, tick, turns = 0, 1, 2
	cells := []bt.Cell{finished: {}, tick: {Kept: true}, turns: {Kept: true}}
	return decorator(name, "Runs its child again within the tick.", cells, func(c bt.Control) bt.Status {
		if now := c.Agent().Ticks(); c.Cell(tick) != now {
			c.SetCell(tick, now)
			c.SetCell(turns, 0)
		}
		for times := c.Number(maxLoop); c.Cell(turns) < turnsInATick; {
			c.SetCell(turns, c.Cell(turns)+1)
			s := c.Tick(0)
			if s == bt.Running || s == until {
				return s
			}
			if c.SetCell(finished, c.Cell(finished)+1); float64(c.Cell(finished)) >= times {
				return s
			} else if math.IsInf(times, 1) {
				break
			}
		}
		return bt.Running
	})
}
