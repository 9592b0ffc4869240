package bt

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Converted is a [From] for a node's number option, whose key holds the number in other terms, such as milliseconds.
type Converted interface {
	// Key names the blackboard key.
	Key() string
	// Convert gives the option's value for what the key holds, or NaN if that is out of range.
	Convert(held float64) float64
}

// converting makes run latch the node's [Converted] options as it starts, where it would latch the keys' own values.
func converting(run func(*Agent, *Use) Status) func(*Agent, *Use) Status {
	return func(a *Agent, n *Use) Status {
		for i := range n.settings {
			s := &n.settings[i]
			if by, ok := s.value.Object().(Converted); ok && s.latch != 0 && a.state[s.latch] == 0 {
				held, isNumber := a.read(s.key).Number()
				f := by.Convert(held)
				if !isNumber || math.IsNaN(f) {
					a.abort(n, wrongKey{s.key, n.kind.Options[i].Type})
				}
				a.state[s.latch] = int64(^math.Float64bits(f))
			}
		}
		return run(a, n)
	}
}

func isConverted(s setting) bool {
	_, ok := s.value.Object().(Converted)
	return ok
}

// tickLooseSwitch is a switch with the option "loose".
func tickLooseSwitch(a *Agent, n *Use) Status {
	previous := a.place(n)
	if previous >= 0 && a.locked(n.children[previous]) {
		return tickSwitch(a, n)
	}
	held := loosely(a.read(n.settings[0].key))
	chosen := slices.IndexFunc(n.children, func(c *Use) bool {
		return len(c.settings) == 0 || !held.IsNil() && held.Equal(loosely(a.value(&c.settings[0])))
	})
	return a.switchTo(n, previous, chosen)
}

func (a *Agent) switchTo(n *Use, previous, chosen int) Status {
	if previous >= 0 && previous != chosen {
		a.halt(n.children[previous], cause{ByNode, n})
	}
	if chosen < 0 {
		return a.finish(n, Failure)
	}
	return a.finishAt(n, chosen, a.visit(n.children[chosen]))
}

// loosely returns text that spells a number or a boolean as that, and any other value as it is.
func loosely(v Value) Value {
	text, _ := v.Text()
	switch yes := strings.EqualFold(text, "true"); {
	case yes || strings.EqualFold(text, "false"):
		return Bool(yes)
	case text == "" || !strings.Contains("+-.0123456789", text[:1]):
		return v
	}
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Int(i)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return Number(f)
	}
	return v
}
