package bt

import "math"

// read is a built-in node's look at the blackboard.
func (a *Agent) read(k Key) Value {
	if a.explained {
		a.tellRead(k)
	}
	return a.slots[k.slot]
}

func (s *setting) valueFor(a *Agent) Value {
	if s.from {
		return a.read(s.key)
	}
	return s.value
}

// number returns the node's i'th option, or infinity if it was left out. One from the blackboard is read at the first
// call in a run, and held in a cell as its inverted bits, so that 0 is free to mean that it has not been read.
func (u *Use) number(a *Agent, i int) float64 {
	s := &u.settings[i]
	if !s.from {
		if f, ok := s.value.Number(); ok {
			return f
		}
		return math.Inf(1)
	}
	if a.state[s.latch] == 0 {
		v, want := a.read(s.key), u.kind.Options[i].Type
		f, _ := v.Number()
		if !want.accepts(v) && (want != CountType || !v.Equal(Number(0))) {
			u.abort(a, wrongKey{s.key, want})
		}
		a.state[s.latch] = int64(^math.Float64bits(f))
	}
	return math.Float64frombits(^uint64(a.state[s.latch]))
}

// span is number for a time.
func (u *Use) span(a *Agent, i int) Time {
	if s := &u.settings[i]; !s.from {
		return s.span
	}
	return span(u.number(a, i))
}

// converted is a [From] for a node's number option, whose key holds the number in other terms, such as milliseconds.
// Package btxml makes them.
type converted interface {
	// Key names the blackboard key.
	Key() string
	// Convert gives the option's value for what the key holds, or NaN if that is out of range.
	Convert(held float64) float64
}

// converting makes run latch the node's converted options as it starts, where it would latch the keys' own values.
func converting(run ticker) ticker {
	return func(a *Agent, n *Use) Status {
		for i := range n.settings {
			s := &n.settings[i]
			if by, ok := s.value.Object().(converted); ok && s.latch != 0 && a.state[s.latch] == 0 {
				held, isNumber := a.read(s.key).Number()
				f := by.Convert(held)
				if !isNumber || math.IsNaN(f) {
					n.abort(a, wrongKey{s.key, n.kind.Options[i].Type})
				}
				a.state[s.latch] = int64(^math.Float64bits(f))
			}
		}
		return run(a, n)
	}
}

func isConverted(s setting) bool {
	_, ok := s.value.Object().(converted)
	return ok
}
