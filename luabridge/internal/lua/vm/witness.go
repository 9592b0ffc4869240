package vm

import (
	"slices"

	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// body emits a function's statements, and tells the machine's [lua.Witness] as each of a file's own begins.
func (b *builder) body(stmts []*syntax.Stmt) {
	if b.fn.Outer != nil || lastPause(stmts...) > 0 {
		b.stmts(stmts)
		return
	}
	for _, s := range stmts {
		b.do(func(m *lua.Machine) {
			if m.Witness != nil {
				m.Witness.Begin()
			}
		})
		b.stmt(s)
	}
}

// witness tells the machine's [lua.Witness] that a variable gets the value in a slot, if it is one of a file's own.
func (b *builder) witness(v *syntax.Var, slot int, from *syntax.Expr) {
	if v.Owner.Outer != nil || from.Op == syntax.Constant {
		return
	}
	b.do(func(m *lua.Machine) {
		if m.Witness != nil {
			m.Witness.Assigned(v, *m.Slot(slot), from)
		}
	})
}

// construct makes the table of e, and tells the machine's [lua.Witness] of its entries.
func construct(m *lua.Machine, c *lua.Constructor, e *syntax.Expr, parts []lua.Value) lua.Value {
	if m.Witness == nil {
		return m.Construct(c, parts)
	}
	values := slices.Clone(parts)
	t := m.Construct(c, parts)
	m.Witness.Made(t)
	for i, at, items := 0, 0, 0; at < len(values); i, at = i+1, at+1 {
		var key lua.Value
		last := min(i, len(e.List)-1)
		switch keyFrom := e.Keys[last]; keyFrom {
		case nil:
			items++
			key = lua.Int(items)
		case c.Parts[at]:
			key, at = values[at], at+1
		default:
			key = keyFrom.Value
		}
		m.Witness.Stored(lua.TableOf(t), key, values[at], e.Keys[last], e.List[last])
	}
	return t
}
