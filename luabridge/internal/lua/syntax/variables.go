package syntax

import (
	"fmt"
	"slices"

	"github.com/yuin/gopher-lua/ast"
)

// varKey is how a variable is known again: by its name, or else by how it is declared and by the statements that may change it.
type varKey struct {
	name    string
	origin  uint32
	changes uint32
}

// key takes a value that a statement has worked out so far to be the same in a statement of the same shape, or where
// it comes from the same expression.
func (v *Var) key() varKey {
	key := varKey{name: v.Name}
	switch local, _ := v.Declared.(*ast.LocalAssignStmt); {
	case v.Name == varargsName || v.Stepped && v.Hidden():
	case v.Hidden():
		key.name = fmt.Sprintf("(%x)", digest(shape, header(v.Declared)...))
		if v.Holds != nil {
			if key.origin = digest(wording, v.Holds.Source); v.Holds.Op == Reference {
				key.origin++
			}
		}
	case v.Init != nil:
		key.origin = digest(exact, local.Exprs...) + uint32(v.Place)
		if !anyCalls(v.Init.List) { // else it must not be taken for a new one, whose calls would be made again
			key.changes = v.changes()
		}
	case v.Declared != nil:
		key.origin = sum("loop") + uint32(v.Place)
	default:
		key.origin = sum("parameter") + uint32(v.Place)
	}
	return key
}

// changes sums up the shapes of the statements that assign a local, or if it is a table, that use it at all.
func (v *Var) changes() uint32 {
	return remember(v.Owner, v, func() (total uint32) {
		isTable, met := v.Place < len(v.Init.List) && v.Init.List[v.Place].Op == Table, map[ast.Stmt]bool{}
		var visit func([]*Stmt)
		visit = func(stmts []*Stmt) {
			for _, s := range stmts {
				changed := s.Kind == Assign && s.X.Var == v
				Walk([]*Stmt{{X: s.X, Y: s.Y, List: s.List}}, func(e *Expr) {
					if changed = changed || isTable && e.Var == v; e.Op == Closure && slices.Contains(e.Func.Captures, v) {
						visit(e.Func.Body)
					}
				})
				if source, ok := s.Source.(ast.Stmt); ok && changed && !met[source] {
					total, met[source] = total+digest(shape, header(source)...), true
				}
				visit(s.Body)
				visit(s.Else)
			}
		}
		visit(v.Owner.Body)
		return total
	})
}

// matchVars pairs variables in order wherever both sides have as many that are alike in one respect.
func matchVars(old, now []varKey) (from []int) {
	from, taken := slices.Repeat([]int{New}, len(now)), make([]bool, len(old))
	byName := func(k varKey) varKey { return varKey{name: k.name} }
	byBoth := func(k varKey) varKey { return varKey{name: k.name, origin: k.origin} }
	byOrigin := func(k varKey) varKey {
		if k.origin != 0 {
			k.name = ""
		}
		return k
	}
	var left map[varKey][]int
	for _, respect := range []func(varKey) varKey{byName, byBoth, byName, byOrigin, byName} {
		wanted := map[varKey][]int{}
		left = map[varKey][]int{}
		for i, k := range old {
			if !taken[i] {
				left[respect(k)] = append(left[respect(k)], i)
			}
		}
		for i, k := range now {
			if from[i] == New {
				wanted[respect(k)] = append(wanted[respect(k)], i)
			}
		}
		for k, places := range wanted {
			for j := 0; j < len(places) && len(places) == len(left[k]); j++ {
				from[places[j]], taken[left[k][j]] = left[k][j], true
			}
		}
	}
	for i, k := range now {
		if from[i] == New && len(left[byName(k)]) > 0 {
			from[i] = Unknown
		}
	}
	return from
}
