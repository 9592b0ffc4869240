package bt

import "math"

// read is a built-in node's look at the blackboard.
func (a *Agent) read(k Key) Value {
	if a.explained {
		a.tellRead(k)
	}
	return a.slots[k.slot]
}

func (a *Agent) value(s *setting) Value {
	if s.from {
		return a.read(s.key)
	}
	return s.value
}

// number returns the node's i'th option, or infinity if it was left out. One from the blackboard is read at the first
// call in a run, and held in a cell as its inverted bits, so that 0 is free to mean that it has not been read.
func (a *Agent) number(n *Use, i int) float64 {
	s := &n.settings[i]
	if !s.from {
		if f, ok := s.value.Number(); ok {
			return f
		}
		return math.Inf(1)
	}
	if a.state[s.latch] == 0 {
		v, want := a.read(s.key), n.kind.Options[i].Type
		f, _ := v.Number()
		if !want.accepts(v) && (want != CountType || !v.Equal(Number(0))) {
			a.abort(n, wrongKey{s.key, want})
		}
		a.state[s.latch] = int64(^math.Float64bits(f))
	}
	return math.Float64frombits(^uint64(a.state[s.latch]))
}

// span is number for a time.
func (a *Agent) span(n *Use, i int) Time {
	if s := &n.settings[i]; !s.from {
		return s.span
	}
	return span(a.number(n, i))
}
