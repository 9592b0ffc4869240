package lua

import (
	"slices"

	"github.com/btlua/btlua/bt"
)

// Detached holds copies of constants, which no reload changes. A table's copy equals the table.
type Detached map[any]Value

// Value returns the copy of a constant, and any other value as it is. A class is not copied, since the objects that are
// made of it would never get its new methods.
func (d Detached) Value(v Value) Value {
	switch x := v.Object().(type) {
	case *Function:
		if x.Source != nil && x.frozen {
			return d.Root(x.Unit).Value()
		}
	case *Box:
		if x.frozen {
			return bt.Object(&Box{Value: d.Value(x.Value), frozen: true})
		}
	case *Table:
		if x.Constant() && x.Named("__index").IsNil() {
			return d.table(x)
		}
	}
	return v
}

// Root returns a function with the code of a root unit, whose constants and globals are copies.
func (d Detached) Root(u *Unit) *Function {
	if d[u].IsNil() {
		fn := newHome(u.Source, u.Env, slices.Clone(u.constants))
		d[u], fn.Home, fn.frozen = fn.Value(), u.Home, u.frozen
		d[fn.Unit] = fn.Value()
		fn.Env = TableOf(d.table(u.Env))
		fn.Map(d.Value)
	}
	return FunctionOf(d[u])
}

// Has reports whether a root unit is one of the copies.
func (d Detached) Has(u *Unit) bool { return !d[u].IsNil() && FunctionOf(d[u]).Unit == u }

func (d Detached) table(t *Table) Value {
	if d[t].IsNil() {
		out, g := Copying{}.shallow(nil, t), *t.guard()
		d[t], g.original = out.Value(), t.Original()
		out.mapValues(d.Value)
		out.extra().guard, out.more.serial = &g, t.more.serial
	}
	return d[t]
}
