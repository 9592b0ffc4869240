package syntax

import (
	"fmt"
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
)

// resolver makes the tree from gopher-lua's. It refuses a script by panicking with a *bt.Diagnostic.
type resolver struct {
	chunk *Chunk
	*scope
	depth int
	// weight is that of the current stretch so far, and jumps counts the returns and breaks that have been met.
	weight, jumps int
	statement     ast.Stmt
}

// scope is a function that is being resolved.
type scope struct {
	fn     *Func
	outer  *scope
	locals []*Var
	loops  int
	// afterwards waits until it is known which of the function's variables are boxed.
	afterwards []func()
}

// An elseif nests in the syntax tree, but counts for less than real nesting.
const nestingWeight = 5

func (r *resolver) descend(at ast.PositionHolder) {
	r.weight++
	r.fn.Size++
	if r.depth += nestingWeight; r.depth > MaxNesting*nestingWeight {
		panic(refusal(at.Line(), fmt.Sprintf("the code nests more than %d levels deep", MaxNesting),
			"a chain of operators nests too: use local variables for the parts"))
	}
}

func (r *resolver) hidden(name string) *Var {
	return &Var{Name: name, Owner: r.fn, Declared: r.statement}
}

func (r *resolver) declare(at ast.PositionHolder, names ...string) []*Var {
	vars := make([]*Var, len(names))
	for i, name := range names {
		vars[i] = r.hidden(name)
		vars[i].Place = i
	}
	if r.locals = append(r.locals, vars...); len(r.locals) > maxLocals {
		panic(refusal(at.Line(), fmt.Sprintf("a function has more than %d local variables", maxLocals), "keep some of them in a table"))
	}
	return vars
}

// find returns the variable of that name, or nil for a global.
func (s *scope) find(name string) *Var {
	if s == nil {
		return nil
	}
	for _, v := range slices.Backward(s.locals) {
		if v.Name == name {
			return v
		}
	}
	if i := slices.IndexFunc(s.fn.Captures, func(v *Var) bool { return v.Name == name }); i >= 0 {
		return s.fn.Captures[i]
	}
	v := s.outer.find(name)
	if v == nil {
		return nil
	}
	if v.Captured, s.fn.Captures = true, append(s.fn.Captures, v); len(s.fn.Captures) > maxCaptures {
		panic(refusal(s.fn.Line(), fmt.Sprintf("a function captures more than %d variables", maxCaptures), "keep some of them in a table"))
	}
	return v
}

func (r *resolver) function(source *ast.FunctionExpr, name string) *Func {
	fn := &Func{Chunk: r.chunk, Source: source, written: source, Name: name, Variadic: source.ParList.HasVargs}
	if r.chunk.Funcs = append(r.chunk.Funcs, fn); len(r.chunk.Funcs) > MaxFunctions {
		panic(refusal(source.Line(), fmt.Sprintf("the file has more than %d functions", MaxFunctions), "split it into modules"))
	}
	if r.scope != nil {
		fn.Outer, fn.Index, r.fn.Inner = r.fn, len(r.fn.Inner), append(r.fn.Inner, fn)
	}
	jumps, statement := r.jumps, r.statement
	r.scope, r.statement = &scope{fn: fn, outer: r.scope}, nil
	fn.Params = r.declare(source, source.ParList.Names...)
	var arg []*Var
	if fn.Variadic && fn.Outer != nil {
		arg = r.declare(source, "arg")
	}
	fn.Cost = r.stretch(func() { fn.Body = r.block(source.Stmts, false) })
	if arg != nil {
		fn.Body = slices.Insert(fn.Body, 0, &Stmt{Kind: Local, Vars: arg, Source: source})
	}
	fn.Body = append(r.boxing(source, fn.Params), fn.Body...)
	for _, finish := range r.afterwards {
		finish()
	}
	r.scope, r.jumps, r.statement = r.outer, jumps, statement
	return fn
}

// boxing puts a plain variable in the place of each of vars that is boxed, and returns the statements that box them.
// So only a Local makes a box.
func (r *resolver) boxing(at ast.PositionHolder, vars []*Var) (stmts []*Stmt) {
	for i, v := range vars {
		if v.Boxed() {
			vars[i] = &Var{Name: "(" + v.Name + ")", Owner: v.Owner, transient: true}
			stmts = append(stmts, declare(at, v, use(vars[i], at)))
		}
	}
	return stmts
}

// block resolves a scope, which may be skipped as a whole.
func (r *resolver) block(stmts []ast.Stmt, skippable bool) []*Stmt {
	locals := len(r.locals)
	out := r.stmts(stmts, skippable)
	r.locals = r.locals[:locals]
	return out
}

func (r *resolver) stmts(stmts []ast.Stmt, skippable bool) []*Stmt {
	out, outer := make([]*Stmt, 0, len(stmts)), r.statement
	var forks []fork
	for _, s := range stmts {
		if skippable {
			forks = append(forks, fork{len(out), r.weight, s})
		}
		jumps := r.jumps
		r.descend(s)
		r.statement = s
		out = r.stmt(out, s)
		r.depth -= nestingWeight
		skippable = r.jumps > jumps
	}
	r.statement = outer
	return r.chargeArms(out, forks)
}

// stmt appends what a statement comes to.
func (r *resolver) stmt(out []*Stmt, stmt ast.Stmt) []*Stmt {
	switch s := stmt.(type) {
	case *ast.LocalAssignStmt:
		return r.local(out, s)
	case *ast.AssignStmt:
		return append(out, r.assign(s))
	case *ast.FuncDefStmt:
		return append(out, r.definition(s))
	case *ast.FuncCallStmt:
		return append(out, &Stmt{Kind: Do, X: r.expr(s.Expr), Source: s})
	case *ast.DoBlockStmt:
		return append(out, &Stmt{Kind: Block, Body: r.block(s.Stmts, false), Source: s})
	case *ast.IfStmt:
		return append(out, r.branch(s))
	case *ast.WhileStmt, *ast.RepeatStmt, *ast.NumberForStmt, *ast.GenericForStmt:
		locals := len(r.locals)
		out = append(out, r.loop(s))
		r.locals = r.locals[:locals]
		return out
	case *ast.ReturnStmt:
		r.jumps++
		values := r.values(s.Exprs)
		if len(values) == 1 && values[0].Op == Call && values[0].Open {
			return append(out, &Stmt{Kind: Tail, X: values[0], Source: s})
		}
		return append(out, &Stmt{Kind: Return, List: values, Source: s})
	case *ast.BreakStmt:
		if r.jumps++; r.loops == 0 {
			panic(refusal(s.Line(), "no loop to break", ""))
		}
		return append(out, &Stmt{Kind: Break, Source: s})
	}
	panic(refusal(stmt.Line(), "`goto` and labels are not supported", gotoHint))
}

func (r *resolver) branch(s *ast.IfStmt) *Stmt {
	out := &Stmt{Kind: If, X: r.expr(s.Condition), Body: r.block(s.Then, true), Source: s}
	discount := 0
	if len(s.Else) == 1 {
		if _, ok := s.Else[0].(*ast.IfStmt); ok {
			discount = nestingWeight - 1
		}
	}
	r.depth -= discount
	out.Else = r.block(s.Else, true)
	r.depth += discount
	return out
}

func (r *resolver) local(out []*Stmt, s *ast.LocalAssignStmt) []*Stmt {
	if s.LastLine() == 0 { // only `local function` has one
		values := r.wanted(s.Exprs, len(s.Names))
		for i := range min(len(values), len(s.Names)) {
			name(values[i], s.Names[i])
		}
		local := &Stmt{Kind: Local, Vars: r.declare(s, s.Names...), List: values, Source: s}
		for _, v := range local.Vars {
			v.Init = local
		}
		return append(out, local)
	}
	v := r.declare(s, s.Names...)[0]
	fn := name(r.expr(s.Exprs[0]), v.Name)
	if v.Init = declare(s, v, fn); !v.Captured {
		return append(out, v.Init)
	}
	v.Assigned = true // it captures itself
	return append(out, &Stmt{Kind: Local, Vars: []*Var{v}, Source: s}, &Stmt{Kind: Assign, X: use(v, s), Y: fn, Source: s})
}

// name gives a function the name of what it is assigned to.
func name(value *Expr, name string) *Expr {
	if value.Op == Closure {
		value.Func.Name = name
	}
	return value
}

// definition turns `function a.b:c()` into the assignment that it stands for.
func (r *resolver) definition(s *ast.FuncDefStmt) *Stmt {
	target, fn := s.Name.Func, s.Func
	if target == nil {
		key := &ast.StringExpr{Value: s.Name.Method}
		key.SetLine(s.Line())
		target = &ast.AttrGetExpr{Object: s.Name.Receiver, Key: key}
		target.SetLine(s.Line())
		method := *fn
		method.ParList = &ast.ParList{HasVargs: fn.ParList.HasVargs, Names: append([]string{"self"}, fn.ParList.Names...)}
		fn = &method
	}
	out := &Stmt{Kind: Assign, X: r.target(target), Y: name(r.expr(fn), Describe(target)), Source: s}
	out.Y.Func.written = s.Func
	return out
}

func (r *resolver) target(e ast.Expr) *Expr {
	out := r.expr(e)
	switch out.Op {
	case Variable:
		out.Var.Assigned = true
	case Index:
		for inner := out.X; inner.Op == Index; inner = inner.X {
			inner.Access = Place
		}
	case Global:
	default:
		panic(refusal(e.Line(), "syntax error: `"+Describe(e)+"` cannot be assigned to", ""))
	}
	return out
}

func (r *resolver) assign(s *ast.AssignStmt) *Stmt {
	if len(s.Lhs) > maxLocals {
		panic(refusal(s.Line(), "an assignment has too many targets", ""))
	}
	targets := make([]*Expr, len(s.Lhs))
	for i, target := range s.Lhs {
		targets[i] = r.target(target)
	}
	values := r.wanted(s.Rhs, len(targets))
	if len(targets) > 1 || len(values) > 1 {
		return r.inSteps(s, targets, values)
	}
	out := &Stmt{Kind: Assign, X: targets[0], Y: values[0], Source: s}
	if out.Y.Op == Closure {
		name(out.Y, Describe(s.Lhs[0]))
	}
	if t, x := out.X, out.Y; t.Op == Index && t.Y.Op == Constant && t.Y.Value.Equal(bt.String("__index")) &&
		(x.Op == Variable || x.Op == Global) && x.Op == t.X.Op && x.Var == t.X.Var && x.Value.Equal(t.X.Value) {
		r.fn.Prototypes = append(r.fn.Prototypes, x)
	}
	if out.X.Op == Index && out.Y.Calls {
		r.afterwards = append(r.afterwards, func() {
			if r.readLate(out.X.X) || r.readLate(out.X.Y) {
				*out = *r.inSteps(s, targets, values)
			}
		})
	}
	return out
}

// inSteps evaluates the targets' objects and keys, then the values, and then stores from right to left.
func (r *resolver) inSteps(s *ast.AssignStmt, targets, values []*Expr) *Stmt {
	out := &Stmt{Kind: Block, Source: s}
	hold := func(e *Expr) *Expr {
		own := e.Op == Variable && e.Var.Owner == r.fn
		if e.Op == Constant || own && !slices.ContainsFunc(targets, func(t *Expr) bool { return t.Var == e.Var }) {
			return e
		}
		v := &Var{Name: fmt.Sprintf("(target %d)", len(out.Body)+1), Owner: r.fn, Declared: s}
		out.Body = append(out.Body, v.hold(s, e, !e.Calls))
		return use(v, e.Source)
	}
	pauses, results := anyCalls(values) || anyCalls(targets), make([]*Var, len(targets))
	for i, target := range targets {
		results[i] = &Var{Name: fmt.Sprintf("(value %d)", i+1), Owner: r.fn, Declared: s}
		if target.Op == Index && pauses {
			target.X, target.Y = holdPlace(target.X, hold), hold(target.Y)
		} else if target.Op == Index {
			target.X, target.Y = hold(target.X), hold(target.Y)
		}
	}
	out.Body = append(out.Body, &Stmt{Kind: Local, Vars: results, List: values, Source: s})
	for i, target := range slices.Backward(targets) {
		out.Body = append(out.Body, &Stmt{Kind: Assign, X: target, Y: use(results[i], s), Source: s})
	}
	return out
}

// holdPlace holds the object of an assignment's target across calls. The address of a part of a Go value cannot be
// kept through a pause, so that is found again afterwards.
func holdPlace(e *Expr, hold func(*Expr) *Expr) *Expr {
	if e.Op != Index {
		return hold(e)
	}
	again := *e
	again.X, again.Y, again.Calls = holdPlace(e.X, hold), hold(e.Y), false
	look := again
	look.Access = Borrow
	return &Expr{Op: Or, X: hold(&Expr{Op: Reference, X: &look, Source: e.Source}), Y: &again, Source: e.Source}
}

func (r *resolver) loop(stmt ast.Stmt) *Stmt {
	loop, breaks := &Stmt{Kind: Loop, Source: stmt}, []*Stmt{{Kind: Break, Source: stmt}}
	r.loops++
	defer func() { r.loops-- }()
	// steps makes a for, whose state is followed by the variables that it names.
	steps := func(kind Kind, state, names []string, values []*Expr, body []ast.Stmt) *Stmt {
		var vars []*Var
		for _, name := range state {
			vars = append(vars, r.hidden(name))
		}
		named := r.declare(stmt, names...)
		cost := r.stretch(func() { loop.Body = r.stmts(body, false) }) // paid by each step that finds a turn to take
		boxing := r.boxing(stmt, named)
		vars = append(vars, named...)
		for _, v := range vars {
			v.Stepped = true
		}
		loop.Body = slices.Concat([]*Stmt{{Kind: kind, Vars: vars, Cost: cost, Source: stmt}}, boxing, loop.Body)
		return &Stmt{Kind: Block, Source: stmt, Body: []*Stmt{
			{Kind: Local, Vars: vars[:3], List: values, Source: stmt}, {Kind: Local, Vars: vars[3:], Source: stmt}, loop,
		}}
	}
	switch s := stmt.(type) {
	case *ast.WhileStmt:
		loop.Cost = r.stretch(func() {
			loop.Body = []*Stmt{{Kind: If, X: r.expr(s.Condition), Body: r.stmts(s.Stmts, true), Else: breaks, Source: s}}
		})
	case *ast.RepeatStmt:
		loop.Cost = r.stretch(func() {
			loop.Body = r.stmts(s.Stmts, false)
			loop.Body = append(loop.Body, &Stmt{Kind: If, X: r.expr(s.Condition), Body: breaks, Source: s})
		})
	case *ast.NumberForStmt:
		values := []*Expr{r.expr(s.Init), r.expr(s.Limit), {Value: bt.Number(1), Source: s}}
		if s.Step != nil {
			values[2] = r.expr(s.Step)
		}
		out := steps(Count, []string{CounterName, "(limit)", "(step)"}, []string{s.Name}, values, s.Stmts)
		out.Body[0].Vars[0].Holds, out.Body[0].Vars[1].Holds = values[0], values[1]
		out.Body = slices.Insert(out.Body, 2, &Stmt{Kind: Bounds, Vars: out.Body[0].Vars, Source: s})
		return out
	case *ast.GenericForStmt:
		return steps(Next, []string{IteratorName, "(state)", "(control)", "(position)"}, s.Names, r.wanted(s.Exprs, 3), s.Stmts)
	}
	return loop
}
