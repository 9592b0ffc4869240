package sandbox

import (
	"fmt"
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// repairer copies a syntax tree into one that gopher-lua compiles correctly.
// In the copy a node's line is the number of its site, which is how link finds
// the source of each instruction. It refuses a script by panicking with an *Error.
type repairer struct {
	chunk     *Chunk
	sites     []*site
	scope     *scope // the function being copied
	depth     int
	functions int
	searches  int // steps that the compiler will spend looking up constants and names
}

// site is the origin of some instructions.
type site struct {
	node ast.PositionHolder // as written
	role role
	// stored is how many list items precede those that a constructor stores here.
	stored int
	info   *functionInfo // for a function
}

type role uint8

const (
	rolePlace     role = 1 << iota // an inner indexing of an assignment's target
	roleLoopHead                   // a filler that jumps may skip
	roleLoopExit                   // a filler that must close the loop's upvalues
	roleNoItems                    // a constructor has nothing to store here
	rolePlainCall                  // not a tail call, whatever it looks like
)

// scope tracks the variables of one function.
type scope struct {
	outer     *scope
	info      *functionInfo
	locals    []*variable
	constants map[lua.LValue]int
	breaks    int
}

type variable struct {
	name     string
	assigned bool // after its declaration
}

const (
	// An elseif nests in the syntax tree, but counts for less than real nesting.
	nestingWeight = 5
	maxSearches   = 50_000_000
	maxUpvalues   = 255
	maxLocals     = 200
)

func refuse(at ast.PositionHolder, message, hint string) *Error {
	return &Error{Line: at.Line(), Message: message, Hint: hint}
}

// from gives the new node n a site of its own, at the written node.
func from[N ast.PositionHolder](r *repairer, written ast.PositionHolder, n N) N {
	r.sites = append(r.sites, &site{node: written})
	n.SetLine(len(r.sites))
	n.SetLastLine(len(r.sites))
	return n
}

func (r *repairer) siteOf(n ast.PositionHolder) *site { return r.sites[n.Line()-1] }

func (r *repairer) descend(at ast.PositionHolder, weight int) {
	if r.depth += weight; r.depth > MaxNesting*nestingWeight {
		panic(refuse(at, fmt.Sprintf("the code nests more than %d levels deep", MaxNesting),
			"a chain of operators nests too: use local variables for the parts"))
	}
}

func (r *repairer) declare(at ast.PositionHolder, names ...string) {
	for _, name := range names {
		r.scope.locals = append(r.scope.locals, &variable{name: name})
	}
	if len(r.scope.locals) > maxLocals {
		panic(refuse(at, fmt.Sprintf("a function has more than %d local variables", maxLocals), "keep some of them in a table"))
	}
}

// resolve returns the variable of that name, or nil for a global.
func (s *scope) resolve(name string) *variable {
	if s == nil {
		return nil
	}
	for _, v := range slices.Backward(s.locals) {
		if v.name == name {
			return v
		}
	}
	v := s.info.captured[name]
	if v == nil {
		if v = s.outer.resolve(name); v != nil {
			s.info.captured[name] = v
		}
	}
	return v
}

func (r *repairer) function(fn *ast.FunctionExpr, name string) *ast.FunctionExpr {
	if r.functions++; r.functions > MaxFunctions {
		panic(refuse(fn, fmt.Sprintf("the file has more than %d functions", MaxFunctions), "split it into modules"))
	}
	info := &functionInfo{chunk: r.chunk, syntax: fn, name: name, captured: map[string]*variable{}}
	r.scope = &scope{outer: r.scope, info: info, constants: map[lua.LValue]int{}}
	r.declare(fn, fn.ParList.Names...)
	if fn.ParList.HasVargs && r.scope.outer != nil {
		r.declare(fn, "arg")
	}
	out := from(r, fn, &ast.FunctionExpr{ParList: fn.ParList})
	r.siteOf(out).info = info
	out.Stmts = r.block(fn.Stmts)
	if len(info.captured) > maxUpvalues {
		panic(refuse(fn, fmt.Sprintf("a function captures more than %d variables", maxUpvalues), "keep some of them in a table"))
	}
	r.scope = r.scope.outer
	return out
}

func (r *repairer) block(stmts []ast.Stmt) []ast.Stmt {
	locals := len(r.scope.locals)
	out := r.stmts(stmts)
	r.scope.locals = r.scope.locals[:locals]
	return out
}

func (r *repairer) stmts(stmts []ast.Stmt) []ast.Stmt {
	out := make([]ast.Stmt, len(stmts))
	for i, s := range stmts {
		r.descend(s, nestingWeight)
		out[i] = r.stmt(s)
		r.depth -= nestingWeight
	}
	return out
}

func (r *repairer) stmt(stmt ast.Stmt) ast.Stmt {
	switch s := stmt.(type) {
	case *ast.AssignStmt:
		return r.assign(s)
	case *ast.LocalAssignStmt:
		return r.local(s)
	case *ast.FuncCallStmt:
		return from(r, s, &ast.FuncCallStmt{Expr: r.expr(s.Expr)})
	case *ast.DoBlockStmt:
		return r.do(s, r.block(s.Stmts)...)
	case *ast.IfStmt:
		return r.branch(s)
	case *ast.WhileStmt, *ast.RepeatStmt, *ast.NumberForStmt, *ast.GenericForStmt:
		return r.closedLoop(s)
	case *ast.FuncDefStmt:
		return r.definition(s)
	case *ast.ReturnStmt:
		if len(s.Exprs) == 1 {
			if call, ok := s.Exprs[0].(*ast.FuncCallExpr); ok && !call.AdjustRet {
				r.chunk.tailCalls[call] = true
			}
		}
		return from(r, s, &ast.ReturnStmt{Exprs: r.exprs(s.Exprs)})
	case *ast.BreakStmt:
		r.scope.breaks++
		return from(r, s, &ast.BreakStmt{})
	}
	panic(refuse(stmt, "`goto` and labels are not supported", gotoHint))
}

func (r *repairer) do(at ast.PositionHolder, stmts ...ast.Stmt) ast.Stmt {
	return from(r, at, &ast.DoBlockStmt{Stmts: stmts})
}

func (r *repairer) branch(s *ast.IfStmt) ast.Stmt {
	out := from(r, s, &ast.IfStmt{Condition: r.expr(s.Condition), Then: r.block(s.Then)})
	discount := 0
	if len(s.Else) == 1 {
		if _, ok := s.Else[0].(*ast.IfStmt); ok {
			discount = nestingWeight - 1
		}
	}
	r.depth -= discount
	out.Else = r.block(s.Else)
	r.depth += discount
	return out
}

func (r *repairer) local(s *ast.LocalAssignStmt) ast.Stmt {
	out := from(r, s, &ast.LocalAssignStmt{Names: s.Names})
	if s.LastLine() != 0 { // only `local function` has one
		r.declare(s, s.Names...)
		out.Exprs = []ast.Expr{r.value(s.Exprs[0], s.Names[0])}
		return out
	}
	out.Exprs = r.exprs(s.Exprs)
	if len(s.Names) == 1 && len(s.Exprs) == 1 {
		// gopher-lua takes `local f = function` for `local function f`.
		if fn, ok := out.Exprs[0].(*ast.FunctionExpr); ok {
			r.siteOf(fn).info.name = functionName(s.Names[0])
			out.Exprs = append(out.Exprs, from(r, s, &ast.NilExpr{}))
		}
	}
	r.declare(s, s.Names...)
	return out
}

// definition turns `function a.b:c()` into the assignment that it stands for.
func (r *repairer) definition(s *ast.FuncDefStmt) ast.Stmt {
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
	return r.store(s, r.target(target), r.value(fn, Describe(target)))
}

func (r *repairer) store(at ast.PositionHolder, target, value ast.Expr) ast.Stmt {
	return from(r, at, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{value}})
}

// assign leaves gopher-lua only single assignments that are safe to compile
// straight into their target. The rest go through temporaries: objects and
// keys, then values, then the stores from right to left.
func (r *repairer) assign(s *ast.AssignStmt) ast.Stmt {
	if len(s.Lhs) == 1 && len(s.Rhs) == 1 && !clobbers(s.Lhs[0], s.Rhs[0]) {
		return r.store(s, r.target(s.Lhs[0]), r.expr(s.Rhs[0]))
	}
	var stmts []ast.Stmt
	hold := func(e ast.Expr) ast.Expr {
		name := "(target " + strconv.Itoa(len(stmts)) + ")"
		stmts = append(stmts, from(r, s, &ast.LocalAssignStmt{Names: []string{name}, Exprs: []ast.Expr{e}}))
		return r.name(s, name)
	}
	targets, names := make([]ast.Expr, len(s.Lhs)), make([]string, len(s.Lhs))
	if len(targets) > maxLocals {
		panic(refuse(s, "an assignment has too many targets", ""))
	}
	for i, target := range s.Lhs {
		targets[i], names[i] = r.target(target), "(value "+strconv.Itoa(i)+")"
		if field, ok := targets[i].(*ast.AttrGetExpr); ok {
			field.Object = hold(field.Object)
			if _, constant := field.Key.(ast.ConstExpr); !constant {
				field.Key = hold(field.Key)
			}
		}
	}
	stmts = append(stmts, from(r, s, &ast.LocalAssignStmt{Names: names, Exprs: r.exprs(s.Rhs)}))
	for i, target := range slices.Backward(targets) {
		stmts = append(stmts, r.store(s, target, r.name(s, names[i])))
	}
	return r.do(s, stmts...)
}

// clobbers reports whether compiling value straight into the register of a
// variable may skip the store, or overwrite registers that are still in use.
func clobbers(target, value ast.Expr) bool {
	if _, ok := target.(*ast.IdentExpr); !ok {
		return false
	}
	switch v := value.(type) {
	case *ast.LogicalOpExpr, *ast.Comma3Expr:
		return true
	case *ast.FuncCallExpr:
		return v.AdjustRet
	}
	return false
}

func (r *repairer) target(e ast.Expr) ast.Expr {
	if name, ok := e.(*ast.IdentExpr); ok {
		if v := r.scope.resolve(name.Value); v != nil {
			v.assigned = true
		}
	}
	out := r.expr(e)
	if field, ok := out.(*ast.AttrGetExpr); ok {
		for inner, ok := field.Object.(*ast.AttrGetExpr); ok; inner, ok = inner.Object.(*ast.AttrGetExpr) {
			r.siteOf(inner).role |= rolePlace
		}
		if _, constant := field.Object.(ast.ConstExpr); constant {
			field.Object = r.opaque(e, field.Object)
		}
	}
	return out
}

// closedLoop follows a loop with an instruction that closes its upvalues, as
// gopher-lua's `break` closes only those of the outermost block.
func (r *repairer) closedLoop(s ast.Stmt) ast.Stmt {
	locals, breaks, functions := len(r.scope.locals), r.scope.breaks, r.functions
	out := r.loop(s)
	if r.scope.breaks > breaks && r.functions > functions {
		out = r.do(s, out, r.filler(s, roleLoopExit))
	}
	r.scope.locals, r.scope.breaks = r.scope.locals[:locals], breaks
	return out
}

// loop starts each loop that jumps backward with a filler, because gopher-lua
// misdirects a backward jump that lands on another jump.
func (r *repairer) loop(stmt ast.Stmt) ast.Stmt {
	head := []ast.Stmt{r.filler(stmt, roleLoopHead)}
	switch s := stmt.(type) {
	case *ast.WhileStmt:
		test := from(r, s, &ast.IfStmt{Condition: r.expr(s.Condition), Then: r.stmts(s.Stmts)})
		test.Else = []ast.Stmt{from(r, s, &ast.BreakStmt{})}
		return from(r, s, &ast.WhileStmt{Condition: from(r, s, &ast.TrueExpr{}), Stmts: append(head, test)})
	case *ast.RepeatStmt:
		body := r.stmts(s.Stmts)
		return from(r, s, &ast.RepeatStmt{Stmts: append(head, body...), Condition: r.expr(s.Condition)})
	case *ast.NumberForStmt:
		out := from(r, s, &ast.NumberForStmt{Name: s.Name, Init: r.expr(s.Init), Limit: r.expr(s.Limit)})
		if s.Step != nil {
			out.Step = r.expr(s.Step)
		}
		r.declare(s, s.Name)
		out.Stmts = r.stmts(s.Stmts)
		return out
	}
	// gopher-lua miscounts a for-in's expressions unless they are three names.
	s := stmt.(*ast.GenericForStmt)
	names := []string{"(iterator)", "(state)", "(control)"}
	start := from(r, s, &ast.LocalAssignStmt{Names: names, Exprs: r.exprs(s.Exprs)})
	out := from(r, s, &ast.GenericForStmt{Names: s.Names})
	for _, name := range names {
		out.Exprs = append(out.Exprs, r.name(s, name))
	}
	r.declare(s, s.Names...)
	out.Stmts = slices.Concat(head, r.stmts(s.Stmts))
	return r.do(s, start, out)
}

// filler compiles to one instruction, which clears the first free register.
func (r *repairer) filler(at ast.Stmt, role role) ast.Stmt {
	s := from(r, at, &ast.LocalAssignStmt{Names: []string{"(filler)"}})
	r.siteOf(s).role = role
	return r.do(at, s)
}
