package btxml

import (
	"math"

	"github.com/btlua/btlua/bt"
)

// unit is what the number in a standard node's port counts.
type unit uint8

const (
	milliseconds unit = iota
	// timeLimit is milliseconds, with 0 for no limit.
	timeLimit
	// cycles has -1 for ever.
	cycles
	// childCount counts back from all the children if it is negative.
	childCount
)

// quantity converts a port's number to that of our option. With a key, it is a value that the engine reads
// through Key and Convert.
type quantity struct {
	key      string
	unit     unit
	children int
}

func (q quantity) Key() string { return q.key }

func (q quantity) Convert(held float64) float64 {
	switch whole := held == math.Trunc(held); {
	case q.unit == timeLimit && held == 0, q.unit == cycles && held == -1:
		return math.Inf(1)
	case (q.unit == milliseconds || q.unit == timeLimit) && held >= 0:
		return held / 1000
	case q.unit == cycles && whole && held >= 0:
		return held
	case q.unit == childCount && whole && held != 0 && math.Abs(held) <= float64(q.children):
		if held < 0 {
			return float64(q.children) + held + 1
		}
		return held
	}
	return math.NaN()
}

// Describe is how the value shows in drawings and traces.
func (q quantity) Describe() string {
	from := bt.ValueOf(bt.From(q.key)).String()
	if q.unit == milliseconds || q.unit == timeLimit {
		return from + " / 1000"
	}
	return from
}

// quantity reads a port that holds a number or a key. It is nil if the port is left unfilled, or has been refused.
func (s *site) quantity(port string, q quantity, wanted string) bt.Value {
	v := s.port(port, form{Of: bt.NumberType})
	if key, isKey := v.From(); isKey {
		q.key = key
		return bt.Object(q)
	}
	if held, ok := v.Number(); ok && !math.IsNaN(q.Convert(held)) {
		return bt.Number(q.Convert(held))
	}
	if !v.IsNil() {
		s.misfit(attribute{port, s.attr(port)}, wanted)
	}
	return bt.Value{}
}
