package lua

import (
	"slices"
)

// guard says what a write to a table must attend to.
type guard struct {
	// A frozen table cannot change. A constant one is frozen as a part of the scripts.
	frozen, constant bool
	// A prototype is its own __index, as a constructor would have made it had it not been frozen.
	prototype bool
	// original is the constant that this table is an unchanged copy of, and within the copies that hold this one.
	original *Table
	within   []*Table
	// declared holds the globals that a script set to nil.
	declared    map[string]bool
	interceptor Interceptor
}

var (
	frozenGuard   = &guard{frozen: true}
	constantGuard = &guard{frozen: true, constant: true}
	noGuard       = &guard{}
)

const (
	// StateHint says where a script keeps what changes.
	StateHint = "keep what changes in the blackboard, or in `run`"
	// constantSerials keeps the serials that Freeze gives apart from a Host's.
	constantSerials = 0xf0000000
)

func (t *Table) guarded() bool { return t.more != nil && t.more.guard != nil }

func (t *Table) guard() *guard {
	if t.guarded() {
		return t.more.guard
	}
	return noGuard
}

// Frozen reports whether scripts are barred from changing t.
func (t *Table) Frozen() bool { return t.guard().frozen }

// Constant reports whether t was frozen by [Freeze].
func (t *Table) Constant() bool { return t.guard().constant }

// Freeze freezes t, but nothing that it refers to.
func (t *Table) Freeze() {
	if g := t.guard(); g.original != nil {
		t.more.guard = &guard{frozen: true, original: g.original}
	} else if !g.frozen {
		t.extra().guard = frozenGuard
	}
}

// Original returns the constant that t is an unchanged copy of, or else t.
func (t *Table) Original() *Table {
	if original := t.guard().original; original != nil {
		return original
	}
	return t
}

// Same reports whether other is t, or whether the two are one constant and its unchanged copies.
func (t *Table) Same(other any) bool {
	u, ok := other.(*Table)
	return ok && t.Original() == u.Original()
}

// Imitate makes t equal to a constant until t, or a table in it that imitates another, is changed.
func (t *Table) Imitate(constant *Table) {
	if g := t.guard(); g.original == nil {
		t.extra().guard = &guard{frozen: g.frozen, original: constant}
	}
}

// Succeed makes a constant, and the copies that are made of it, equal to the older one that is to take on its contents.
func (t *Table) Succeed(older *Table) {
	if older != t {
		g := *t.guard()
		g.frozen, g.constant, g.original, t.more.guard = true, true, older, &g
	}
}

// LinkCopies tells the tables in t that imitate constants that t holds them. It follows Imitate, once they all do.
func (t *Table) LinkCopies() {
	for _, v := range t.All() {
		if inner, ok := AsTable(v); ok && inner.guard().original != nil {
			inner.more.guard.within = append(inner.more.guard.within, t)
		}
	}
}

// Touch notes that t is about to change.
func (t *Table) Touch() {
	for pending := []*Table{t}; len(pending) > 0; pending = pending[1:] {
		if g := pending[0].guard(); g.original != nil && !g.frozen {
			pending[0].more.guard, pending = nil, append(pending, g.within...)
		}
	}
}

// Open readies t for a change, or raises the error for a frozen table. If expression is not nil, it says how the script
// came by t, or returns "".
func (t *Table) Open(expression func() string) {
	switch {
	case !t.guarded():
	case !t.Frozen():
		t.Touch()
	case expression == nil || expression() == "":
		Raisef(tableHint, "cannot change a table that is frozen")
	default:
		Raisef(tableHint, "cannot change `%s`, which is frozen", expression())
	}
}

const tableHint = StateHint + "; bt.copy(t) gives a copy that can be changed"

// Freeze makes constants of all that can be reached from roots: tables, with their keys and metatables, and functions,
// with their globals and captured variables. It does not write to a constant, so other machines may be using that.
func Freeze(roots ...Value) {
	pending, count := slices.Clone(roots), uint32(0)
	var found prototypes
	defer found.mark()
	for i := 0; i < len(pending); i++ {
		switch x := pending[i].Object().(type) {
		case *Table:
			if x.Constant() {
				continue
			}
			g := constantGuard
			if declared := x.guard().declared; declared != nil {
				g = &guard{frozen: true, constant: true, declared: declared}
			}
			if x.extra().guard, count = g, count+1; x.more.serial == 0 {
				x.more.serial = constantSerials + count
			}
			found.tables = append(found.tables, x)
			x.Map(func(v Value) Value {
				if v.Object() != nil {
					found.note(x, FunctionOf(v))
					pending = append(pending, v)
				}
				return v
			})
		case *Function:
			if !x.frozen && (x.Native == nil || len(x.Captured) > 0) {
				x.freeze()
				found.note(nil, x)
				pending = append(append(pending, x.Env.Value()), x.Captured...)
			}
		case *Box:
			if !x.frozen {
				x.frozen, pending = true, append(pending, x.Value)
			}
		}
	}
}
