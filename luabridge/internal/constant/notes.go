package constant

import (
	"strings"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Notes is the [lua.Witness] of a load. It knows what the finished tables do not show: which of a constant's names
// defined it, which numbers are keys rather than positions, and what the files' variables held. The zero value is empty.
type Notes struct {
	// born numbers the values as they are made, and since is the first that the statement in progress has made.
	born  map[any]int
	since int
	// placed holds the values that have been given a home.
	placed map[any]bool
	// stores holds only those that are not definitions under a string, nor items of a list.
	stores    map[store]note
	variables map[*syntax.Var]*variable
	declared  []*syntax.Var
	// outermost holds, for each file, the declaration of each variable outside any block, or nil for a name that has two.
	outermost map[*syntax.Chunk]map[string]ast.Stmt
}

type store struct {
	table      *lua.Table
	key, value any
}

type note struct {
	rank rank
	// keyed says that a number was meant as a key.
	keyed bool
}

type variable struct {
	value any
	rank  rank
	// reused says that it has held several values, and so names none.
	reused bool
}

// These bound what a load, and one statement that makes garbage without end, keep alive.
const (
	maxNotes      = 1 << 20
	maxMadeAtOnce = 1 << 17
)

func (n *Notes) flooded() bool { return len(n.born)-n.since >= maxMadeAtOnce }

// object returns the table or Lua function in v, or nil.
func object(v lua.Value) any {
	switch x := v.Object().(type) {
	case *lua.Table:
		return x
	case *lua.Function:
		if x.Source != nil {
			return x
		}
	}
	return nil
}

// Begin implements lua.Witness.
func (n *Notes) Begin() { n.since = len(n.born) + 1 }

// Made implements lua.Witness. A call that gives what an earlier statement made only looks it up.
func (n *Notes) Made(v lua.Value) {
	if n.born == nil {
		n.born = map[any]int{}
	}
	if len(n.born) < maxNotes && !n.flooded() {
		n.born[v.Object()] = len(n.born) + 1
	}
}

// Suspend is called before another file runs, and what it returns after that.
func (n *Notes) Suspend() (resume func()) {
	since := n.since
	return func() { n.since = since }
}

// note ranks the putting of a value somewhere, and reports false for one that is of no interest.
func (n *Notes) note(value any, from *syntax.Expr, home bool) (rank, bool) {
	if value == nil || len(n.placed)+len(n.stores) > maxNotes || n.flooded() {
		return 0, false
	}
	if n.placed == nil {
		n.placed, n.stores, n.variables = map[any]bool{}, map[store]note{}, map[*syntax.Var]*variable{}
	}
	old, through := n.born[value] != 0 && n.born[value] < n.since, n.variables[from.Var]
	if through != nil && through.rank == defined {
		old = false
	}
	switch {
	case from.Op == syntax.Index || from.Op == syntax.Global || from.Op == syntax.Call && old || through != nil && through.rank == alias:
		n.placed[value] = true
		return alias, true
	case n.placed[value] || old:
		return repeated, true
	}
	n.placed[value] = home
	return defined, true
}

// Assigned implements lua.Witness. A variable that may be assigned again is no home, unless it is a function's.
func (n *Notes) Assigned(v *syntax.Var, value lua.Value, from *syntax.Expr) {
	x := object(value)
	if x == nil || !n.isOutermost(v) {
		return
	}
	r, ok := n.note(x, from, !v.Assigned || from.Op == syntax.Closure)
	if known := n.variables[v]; known != nil {
		known.rank, known.reused = r, known.reused || known.value != x
	} else if ok {
		n.variables[v], n.declared = &variable{value: x, rank: r}, append(n.declared, v)
	}
}

// Stored implements lua.Witness.
func (n *Notes) Stored(t *lua.Table, key, value lua.Value, keyFrom, from *syntax.Expr) {
	if key.Object() != nil && object(key) == nil {
		return
	}
	text, _ := key.Text()
	_, isNumber := key.Number()
	keyed := keyFrom != nil && (!isNumber || n.namesAKey(keyFrom))
	home := keyFrom == nil || from.Op == syntax.Table || keyed && t != object(value) && !strings.HasPrefix(text, "__")
	r, ok := n.note(object(value), from, home)
	if r >= repeated && keyed && keyFrom.Op != syntax.Constant && key.Object() == nil {
		r = indexed
	}
	if ok && (r != defined || isNumber && keyed) {
		n.stores[store{t, key.Interface(), object(value)}] = note{r, keyed}
	}
}

// namesAKey reports whether a number is written as an id is, rather than counted off along another list.
func (n *Notes) namesAKey(e *syntax.Expr) bool {
	if e.Op != syntax.Variable {
		return e.Op == syntax.Constant || e.Op == syntax.Index || e.Op == syntax.Global
	}
	switch declared := e.Var.Declared.(type) {
	case nil:
		return true
	case *ast.NumberForStmt:
		_, from := declared.Init.(*ast.NumberExpr)
		_, to := declared.Limit.(*ast.NumberExpr)
		return from && to
	case *ast.GenericForStmt:
		call, _ := declared.Exprs[0].(*ast.FuncCallExpr)
		return e.Var.Name != declared.Names[0] || call != nil && call.Func != nil && syntax.Describe(call.Func) == "pairs"
	}
	return !e.Var.Assigned && n.isOutermost(e.Var)
}

func (n *Notes) of(t *lua.Table, key, value lua.Value) note {
	if key.Object() == nil || object(key) != nil {
		if known, ok := n.stores[store{t, key.Interface(), object(value)}]; ok {
			return known
		}
	}
	return note{rank: defined}
}

// isOutermost reports whether a variable's name alone tells it from all others of its file.
func (n *Notes) isOutermost(v *syntax.Var) bool {
	chunk := v.Owner.Chunk
	if n.outermost[chunk] == nil {
		declarations := map[string]ast.Stmt{}
		for _, stmt := range chunk.Stmts {
			if local, ok := stmt.(*ast.LocalAssignStmt); ok {
				for _, name := range local.Names {
					_, again := declarations[name]
					if declarations[name] = stmt; again {
						declarations[name] = nil
					}
				}
			}
		}
		if n.outermost == nil {
			n.outermost = map[*syntax.Chunk]map[string]ast.Stmt{}
		}
		n.outermost[chunk] = declarations
	}
	return v.Declared != nil && v.Owner.Outer == nil && n.outermost[chunk][v.Name] == v.Declared
}
