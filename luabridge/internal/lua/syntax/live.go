package syntax

import "slices"

// Needs reports whether the code that may run after a pause uses a variable that is in scope there.
func (s *Stmt) Needs(v *Var) bool {
	type needs struct{ *Stmt }
	return v.Stepped && v.Hidden() || remember(s.In, needs{s}, func() map[*Var]bool {
		body, _ := s.In.Resumable()
		used := map[*Var]bool{}
		usesAfter(body, s, used)
		return used
	})[v]
}

// usesAfter reports whether the pause is among stmts, and if so notes the variables that they use after it.
func usesAfter(stmts []*Stmt, pause *Stmt, used map[*Var]bool) bool {
	for i, s := range stmts {
		if s != pause && !usesAfter(s.Body, pause, used) && !usesAfter(s.Else, pause, used) {
			continue
		}
		if s.Kind == Loop { // its next turn, which has variables of its own
			own := declared(s.Body)
			Uses(s.Body, func(v *Var) { used[v] = used[v] || !slices.Contains(own, v) })
		}
		Uses(stmts[i+1:], func(v *Var) { used[v] = true })
		return true
	}
	return false
}

func declared(stmts []*Stmt) (vars []*Var) {
	for _, s := range stmts {
		if s.Kind != Pause {
			vars = append(vars, s.Vars...)
		}
		vars = append(append(vars, declared(s.Body)...), declared(s.Else)...)
	}
	return vars
}

// Uses calls visit with each variable that stmts read, assign or capture.
func Uses(stmts []*Stmt, visit func(*Var)) {
	Walk(stmts, func(e *Expr) {
		switch e.Op {
		case Variable:
			visit(e.Var)
		case Closure:
			for _, v := range e.Func.Captures {
				visit(v)
			}
		default:
		}
	})
}

// Varargs returns the variable in which a pause has `...` packed, or nil.
func (s *Stmt) Varargs() *Var {
	if i := slices.IndexFunc(s.Vars, func(v *Var) bool { return v.Name == varargsName }); i >= 0 {
		return s.Vars[i]
	}
	return nil
}

// Call returns the call of a pause as it is written, with the calls among its arguments still in it.
func (s *Stmt) Call() *Expr {
	return remember(s.In, s.X, func() (call *Expr) {
		Walk(s.In.Body, func(e *Expr) {
			if e.Op == Call && e.Source == s.X.Source {
				call = e
			}
		})
		return call
	})
}

// Initialiser returns a function that captures what the Init of a variable uses, and returns what that gives.
// Its closures are those of the variable's owner. It is variadic if the Init uses `...`.
func (v *Var) Initialiser() *Func {
	type initialiser struct{ *Stmt }
	return remember(v.Owner, initialiser{v.Init}, func() *Func {
		owner := v.Owner
		f := &Func{Chunk: owner.Chunk, Source: owner.Source, Name: owner.Name, Outer: owner, Brief: true}
		f.Body = []*Stmt{{Kind: Return, List: v.Init.List, Source: v.Init.Source}}
		Walk(f.Body, func(e *Expr) { f.Variadic = f.Variadic || e.Op == Varargs })
		Uses(f.Body, func(used *Var) {
			if !slices.Contains(f.Captures, used) {
				f.Captures = append(f.Captures, used)
			}
		})
		return f
	})
}
