package syntax

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"
)

// Resumable returns the function's body in a form that can pause at any call, and its [Pause] statements in order.
// It does and costs the same as the plain body.
//
// Each call becomes a statement of its own, and what was evaluated before it in its expression a variable.
func (f *Func) Resumable() (body, pauses []*Stmt) {
	f.resumable.Do(func() {
		w := rewrite(f, f.Variadic)
		const mostPauses = 16 // of a function for which it is worth looking
		if f.Variadic && len(w.pauses) <= mostPauses && !slices.ContainsFunc(w.pauses, func(pause *Stmt) bool {
			used := map[*Var]bool{}
			usesAfter(w.out, pause, used)
			return used[w.varargs]
		}) {
			w = rewrite(f, false)
		}
		f.rewritten, f.pauses = w.out, w.pauses
	})
	return f.rewritten, f.pauses
}

// rewrite keeps `...` in a variable if it is needed after a pause.
func rewrite(f *Func, keepVarargs bool) *rewriter {
	w := &rewriter{fn: f}
	if w.note(f.Params...); keepVarargs {
		w.varargs = &Var{Name: varargsName, Owner: f}
		all := &Expr{Op: Pack, X: &Expr{Op: Varargs, Open: true, Source: f.Source}, Source: f.Source}
		w.emit(declare(f.Source, w.varargs, all))
	}
	w.stmts(f.Body)
	return w
}

type rewriter struct {
	fn      *Func
	out     []*Stmt
	pauses  []*Stmt
	varargs *Var
	// live lists the variables in scope, and then the parts of the current statement that are waiting to be used.
	live      []*Var
	statement ast.PositionHolder
	// methods are those of the calls whose arguments are being evaluated.
	methods []*Expr
}

func (w *rewriter) note(vars ...*Var) {
	for _, v := range vars {
		if !v.transient {
			w.live = append(w.live, v)
		}
	}
}

func (w *rewriter) emit(s *Stmt) {
	if w.out = append(w.out, s); s.Kind == Local {
		w.note(s.Vars...)
	}
}

// nested returns what rewrite emits, as a scope of its own.
func (w *rewriter) nested(rewrite func()) []*Stmt {
	outer, live := w.out, len(w.live)
	w.out = nil
	rewrite()
	inner := w.out
	w.out, w.live = outer, w.live[:live]
	return inner
}

func (w *rewriter) block(stmts []*Stmt) []*Stmt { return w.nested(func() { w.stmts(stmts) }) }

func (w *rewriter) stmts(stmts []*Stmt) {
	for _, plain := range stmts {
		s, live := *plain, len(w.live)
		w.statement = s.Source
		switch s.Kind {
		case Do:
			w.pause(s.X, false, false)
			continue
		case Tail:
			s = Stmt{Kind: Return, List: []*Expr{w.pause(s.X, true, true)}, Source: s.Source}
		case Assign:
			w.assign(&s)
		default:
			s.X, s.List = w.expr(s.X), w.exprs(s.List)
		}
		w.live = w.live[:live]
		s.Body, s.Else = w.block(s.Body), w.block(s.Else)
		w.emit(&s)
	}
}

func (w *rewriter) assign(s *Stmt) {
	if target := *s.X; target.Op == Index {
		if s.X = &target; s.Y.Calls || target.Y.Calls {
			target.X = holdPlace(target.X, w.hold)
		} else {
			target.X = w.expr(target.X)
		}
		if s.Y.Calls {
			target.Y = w.hold(target.Y)
		} else {
			target.Y = w.expr(target.Y)
		}
	}
	s.Y = w.expr(s.Y)
}

func (w *rewriter) temporary(e *Expr) *Var {
	v := &Var{Name: "()", Owner: w.fn, Holds: e}
	if source, ok := e.Source.(ast.Expr); ok {
		v.Name = "(" + Describe(source) + ")"
	}
	v.Declared, _ = w.statement.(ast.Stmt)
	return v
}

// hold evaluates e now, and returns what stands for its value from then on.
func (w *rewriter) hold(e *Expr) *Expr {
	live, calls := len(w.live), e.Calls
	if e = w.expr(e); e.Op == Constant || e.Op == Variable && (!e.Var.Assigned || e.Var.Owner == w.fn && !e.Var.Boxed()) {
		return e
	}
	if e.Op == Index {
		e.Access = Read
	}
	v := w.temporary(e)
	held := v.hold(e.Source, e, !calls && len(w.live) == live)
	w.live = w.live[:live]
	w.emit(held)
	return use(v, e.Source)
}

// exprs rewrites expressions that are evaluated in order. Some may be nil.
func (w *rewriter) exprs(exprs []*Expr) []*Expr {
	last := len(exprs) - 1
	for last >= 0 && (exprs[last] == nil || !exprs[last].Calls) {
		last--
	}
	out := make([]*Expr, len(exprs))
	for i, e := range exprs {
		if e != nil && i < last {
			out[i] = w.hold(e)
		} else {
			out[i] = w.expr(e)
		}
	}
	return out
}

// expr emits the calls in e, and returns a copy of the rest.
func (w *rewriter) expr(plain *Expr) *Expr {
	if plain == nil {
		return nil
	}
	e := *plain
	e.Calls = false
	switch {
	case e.Op == Call:
		return w.pause(plain, true, false)
	case e.Op == Varargs && w.varargs != nil:
		e.Op, e.X = Spread, use(w.varargs, e.Source)
	case (e.Op == And || e.Op == Or) && e.Y.Calls:
		return w.shortCircuit(plain)
	case e.Op == Charged && plain.Calls:
		w.emit(&Stmt{Kind: Charge, Cost: int(e.Cost), Source: e.Source})
		return w.expr(e.X)
	case e.Op == Let:
		w.emit(declare(e.Source, e.Var, w.expr(e.X)))
		return w.expr(e.Y)
	case e.Op == Table:
		var parts []*Expr
		for i := range e.List {
			parts = append(parts, e.Keys[i], e.List[i])
		}
		e.Keys, e.List = nil, nil
		for entry := range slices.Chunk(w.exprs(parts), 2) {
			e.Keys, e.List = append(e.Keys, entry[0]), append(e.List, entry[1])
		}
	case e.Op == Index && e.X.Access == Place && e.Y.Calls:
		e.X = holdPlace(e.X, w.hold)
		e.Y = w.expr(e.Y)
	default:
		parts := w.exprs(append([]*Expr{e.X, e.Y}, e.List...))
		e.X, e.Y, e.List = parts[0], parts[1], parts[2:]
	}
	return &e
}

func (w *rewriter) shortCircuit(e *Expr) *Expr {
	live, v := len(w.live), w.temporary(e)
	first := w.expr(e.X)
	v.Assigned, v.transient = true, true // a pause in the second operand has no use for the first
	w.live = w.live[:live]
	w.emit(declare(e.Source, v, first))
	second := w.nested(func() { w.emit(&Stmt{Kind: Assign, X: use(v, e.Source), Y: w.expr(e.Y), Source: e.Source}) })
	choice := &Stmt{Kind: If, X: use(v, e.Source), Body: second, Source: e.Source}
	if e.Op == Or {
		choice.Body, choice.Else = nil, second
	}
	w.emit(choice)
	w.live = append(w.live, v)
	return use(v, e.Source)
}

// pause emits a call, and returns what stands for its results, if they are wanted. A pause among the arguments does not
// keep a method, or a global function such as math.floor, which may have been edited by the time that it is called.
func (w *rewriter) pause(plain *Expr, wanted, tail bool) *Expr {
	call, live := *plain, len(w.live)
	switch callee := call.X; {
	case !anyCalls(call.List):
		call.X, call.List = w.expr(callee), w.exprs(call.List)
	case call.Y != nil:
		call.X, call.Var = w.hold(callee), &Var{Name: "(method)", Owner: w.fn, transient: true}
		w.emit(declare(call.Source, call.Var, &Expr{Op: Method, X: call.X, Y: call.Y, Source: call.Source}))
		w.methods = append(w.methods, use(call.Var, call.Source))
		call.List = w.exprs(call.List)
		w.methods = w.methods[:len(w.methods)-1]
	case callee.Op == Global || callee.Op == Index && callee.X.Op == Global && callee.Y.Op == Constant:
		// It is also looked up and dropped before them, so that an undefined one fails before they run.
		w.emit(declare(callee.Source, &Var{Owner: w.fn, transient: true}, w.expr(callee)))
		call.List = w.exprs(call.List)
	default:
		parts := w.exprs(append([]*Expr{callee}, call.List...))
		call.X, call.List = parts[0], parts[1:]
	}
	w.live = w.live[:live]
	s := &Stmt{Kind: Pause, X: &call, IsTail: tail, Cost: len(w.pauses) + 1, Vars: slices.Clone(w.live), Source: w.statement, In: w.fn}
	s.List = slices.Clone(w.methods)
	w.pauses = append(w.pauses, s)
	if w.emit(s); !wanted {
		return nil
	}
	s.Y = use(w.temporary(plain), call.Source)
	if w.note(s.Y.Var); call.Open {
		return &Expr{Op: Spread, X: s.Y, Open: true, Source: call.Source}
	}
	return s.Y
}
