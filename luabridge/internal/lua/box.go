package lua

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Box holds a variable that closures share and assign.
type Box struct {
	Value  Value
	frozen bool
	// A young box is recycled as the tick ends, unless it is kept.
	young bool
	// mark is for [Mark].
	mark uint32
}

// Frozen reports whether the variable can no longer be assigned.
func (b *Box) Frozen() bool { return b.frozen }

// AsBox returns the box that a boxed variable's slot holds.
func AsBox(v Value) *Box { return (*Box)(split(v).ptr) }

// NewBox returns a new variable.
func (m *Machine) NewBox(site *Site, v Value) Value {
	m.allocate(site, 24)
	b, young := m.nursery.boxes.take(m, 0, func(int) *Box { return &Box{} })
	if b.young = young; !young {
		v = m.Keep(v)
	}
	b.Value = v
	return bt.Object(b)
}

// SetBox assigns to a boxed variable.
func (m *Machine) SetBox(site *Site, b *Box, name string, v Value) {
	Do(func() {
		if !b.young {
			v = m.forOldBox(site, b, name, v)
		}
		b.Value = v
	})
}

func (m *Machine) forOldBox(site *Site, b *Box, name string, v Value) Value {
	if b.frozen {
		m.At = site
		Raisef(StateHint, "cannot assign to `%s`: a script's variables are frozen once it has loaded", syntax.Shorten(name, syntax.MaxName))
	}
	return m.Keep(v)
}

func (b *Box) reset(int) bool {
	if b.young {
		b.Value = Value{}
	}
	return b.young
}
