// Package syntax turns Lua source into the tree that both the VM and the compiler run.
//
// gopher-lua parses it. The resolver then binds each name to its variable, reduces the statements to a few kinds, and
// prices each stretch of code, so that what a script spends depends on its source and not on how it is run.
// [Func.Resumable] rewrites a function so that it can pause at any call and go on from there.
package syntax

import (
	"sync"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
)

// Func is a function as it is written.
type Func struct {
	Chunk  *Chunk
	Source *ast.FunctionExpr
	// Name is what it is assigned to, such as "Vector.new", or "". A method's parameters include self.
	Name     string
	Params   []*Var
	Variadic bool
	// Captures lists the variables of outer functions that it, or a function inside it, uses.
	Captures []*Var
	Body     []*Stmt
	// Outer is nil for a file's own function. Index is this one's place in Outer.Inner.
	Outer *Func
	Inner []*Func
	Index int
	// Cost is charged as a call begins. Size counts its nodes, and Calls the calls among them.
	Cost, Size, Calls int
	// Prototypes lists the variables and globals x for which it says `x.__index = x`.
	Prototypes []*Expr
	// Brief says that it is not worth compiling.
	Brief bool

	resumable sync.Once
	rewritten []*Stmt
	pauses    []*Stmt
	// written is the function in the file's syntax, which for a method lacks self.
	written ast.PositionHolder
	// Cache holds what has been worked out from the function, such as the VM's bytecode.
	Cache sync.Map
}

// Line returns the line on which the function begins.
func (f *Func) Line() int { return f.Source.Line() }

// Title names the function in a traceback.
func (f *Func) Title() string {
	switch {
	case f.Outer == nil:
		return "the main chunk"
	case f.Name == "":
		return "a function"
	}
	return "`" + Shorten(f.Name, maxDescription) + "`"
}

// Var is a local variable. One that the source does not name has a name in parentheses.
type Var struct {
	Name  string
	Owner *Func
	// Declared is the statement that declares it, or nil for a parameter.
	Declared ast.Stmt
	// Place is its place among the names that are declared together. Init has their values, if they are a `local`'s,
	// or those of a temporary that needs no call.
	Place int
	Init  *Stmt
	// Assigned says that it is assigned after its declaration, and Captured that an inner function uses it.
	Assigned, Captured bool
	// Stepped variables are written by their loop, and lie side by side in the frame.
	Stepped bool
	// Holds is what a temporary has the value of, or what the counter or the limit of a numeric for starts as.
	Holds *Expr
	// transient ones are copied at once, so a pause need not keep them.
	transient bool
}

// Hidden reports whether the source has no name for the variable.
func (v *Var) Hidden() bool { return v.Name[0] == '(' }

// IteratorName is that of the first of the four variables in which a generic for has its state.
const IteratorName = "(iterator)"

// CounterName is that of the first of the three of a numeric for.
const CounterName = "(counter)"

const varargsName = "(...)"

// Boxed reports whether closures share the variable. Any other that they capture, they copy.
func (v *Var) Boxed() bool { return v.Assigned && v.Captured }

// Op is a kind of expression.
type Op uint8

// The expressions, with the fields of [Expr] that each uses.
const (
	Constant Op = iota // Value
	Variable           // Var
	Global             // Value, the name
	Varargs            // Open
	Index              // X[Y]; Access
	Call               // X(List), or with Y, X:Y(List), whose method may be in Var; Open
	Closure            // Func
	Table              // List, and Keys, in which a list item has nil
	Concat             // List
	And                // X, Y
	Or
	Not // X
	Length
	Negate
	Add // X, Y
	Subtract
	Multiply
	Divide
	Modulo
	Power
	Less
	AtMost
	Greater
	AtLeast
	Equal
	Unequal
	Charged   // X, after Cost is charged
	Let       // Y, after Var is given X
	Reference // X if it is a table or a handle, and otherwise nil
	Pack      // all the values of X as one
	Spread    // the values that were packed in X; Open
	Method    // X's method Y
)

// Access says what is done with the result of an indexing, which for a part of a Go value decides whether it is copied.
type Access uint8

// The accesses.
const (
	Read    Access = iota // it may be kept
	Borrow                // it is only indexed or measured
	Subject               // a method is called on it
	Place                 // it is on the way to an assignment's target
)

// Expr is an expression.
type Expr struct {
	Op     Op
	Access Access
	// Open says that all of its values are wanted, and Calls that evaluating it may make a call.
	Open, Calls bool
	Cost        int32
	X, Y        *Expr
	List, Keys  []*Expr
	Value       bt.Value
	Var         *Var
	Func        *Func
	// Source is where it is written.
	Source ast.PositionHolder
}

// Kind is a kind of statement.
type Kind uint8

// The statements, with the fields of [Stmt] that each uses.
const (
	Local  Kind = iota // Vars = List
	Assign             // X = Y
	Do                 // X, for its effects
	Block              // Body
	If                 // X, Body, Else
	Loop               // Body, for ever, with Cost for each turn
	Break
	Return // List
	Tail   // return X, a call
	Charge // Cost
	// Bounds checks the counter, limit and step in Vars. Count then steps the counter into the fourth, or breaks.
	Bounds
	Count
	// Next steps the iterator, state, control and position in Vars into the variables after them, or breaks.
	Next
	// Pause is the call X, numbered Cost, at which a task may pause with the variables in Vars. Its result goes to the
	// new variable Y, if there is one. With IsTail, a Lua function that it calls takes this one's place. List has the
	// variables that hold methods, which the task does not keep: once it has paused, those are looked up again.
	Pause
)

// Stmt is a statement.
type Stmt struct {
	Kind       Kind
	IsTail     bool
	Cost       int
	X, Y       *Expr
	Vars       []*Var
	List       []*Expr
	Body, Else []*Stmt
	Source     ast.PositionHolder
	// In is the function of a Pause.
	In *Func
}

// Walk calls visit with each expression in stmts, parents first. It does not enter inner functions.
func Walk(stmts []*Stmt, visit func(*Expr)) {
	for _, s := range stmts {
		walk(visit, s.X, s.Y)
		walk(visit, s.List...)
		Walk(s.Body, visit)
		Walk(s.Else, visit)
	}
}

func walk(visit func(*Expr), exprs ...*Expr) {
	for _, e := range exprs {
		if e != nil {
			visit(e)
			walk(visit, e.X, e.Y)
			walk(visit, e.Keys...)
			walk(visit, e.List...)
		}
	}
}

func use(v *Var, at ast.PositionHolder) *Expr { return &Expr{Op: Variable, Var: v, Source: at} }

// hold declares a temporary. If it is repeatable, its value can be worked out after a pause too.
func (v *Var) hold(at ast.PositionHolder, value *Expr, repeatable bool) *Stmt {
	s := declare(at, v, value)
	if v.Holds = value; repeatable {
		v.Init = s
	}
	return s
}

func declare(at ast.PositionHolder, v *Var, value *Expr) *Stmt {
	return &Stmt{Kind: Local, Vars: []*Var{v}, List: []*Expr{value}, Source: at}
}
