package lua

import (
	"errors"
	"fmt"
	"iter"
	"runtime"
	"strings"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Site is a place in a script, or with no Func, the inside of a Go function.
type Site struct {
	Func *syntax.Func
	Node ast.PositionHolder
	// Env is the function's globals, if the code serves only one such table.
	Env *Table
	// Caller is the call into which the function is compiled, if it is, and Tail says that that is a tail call.
	// Depth counts the calls that are so made without a frame.
	Caller *Site
	Depth  int
	Tail   bool
	// Pausable says that this is a call at which a task may pause.
	Pausable bool
	// native names the Go function.
	native string
}

// caller is what made a call. With tail, the function that it called has since given way to another.
type caller struct {
	site *Site
	tail bool
}

// Pos returns the site's file and line.
func (s *Site) Pos() bt.Pos {
	if s == nil || s.Func == nil {
		return bt.Pos{}
	}
	return bt.Pos{File: s.Func.Chunk.Name, Line: s.Node.Line()}
}

// frameless returns the Depth of a site, which may be nil.
func (s *Site) frameless() int {
	if s == nil {
		return 0
	}
	return s.Depth
}

// operand describes one of the operation's operands, if it is a variable, a field or a call.
func (s *Site) operand(i int) string {
	if s == nil {
		return ""
	}
	return syntax.OperandName(s.Node, i)
}

// outer returns the call that is waiting for the site's function, among those that are compiled in.
func (s *Site) outer() caller {
	tail := false
	for ; s.Tail && s.Caller != nil; s = s.Caller {
		tail = true
	}
	return caller{s.Caller, tail}
}

// levels yields the operation in progress, and then the callers above the depth.
func (m *Machine) levels(above int) iter.Seq[caller] {
	return func(yield func(caller) bool) {
		at, depth := caller{site: m.At}, m.depth
		for depth > above || above == 0 {
			if !yield(at) {
				return
			}
			var outer caller
			if at.site != nil {
				outer = at.site.outer()
			}
			if outer.site == nil {
				if depth == 0 {
					return
				}
				outer.site, outer.tail = m.calls[depth].site, outer.tail || m.calls[depth].tail
				if depth--; outer.site != nil {
					depth -= outer.site.Depth
				}
			}
			at = outer
		}
	}
}

func (m *Machine) script(above int) *Site {
	for level := range m.levels(above) {
		if level.site != nil && level.site.Func != nil {
			return level.site
		}
	}
	return nil
}

// Where returns the innermost place in a script, if there is one.
func (m *Machine) Where() bt.Pos { return m.script(0).Pos() }

// Level returns the place that the error function means by a level from 1. A Go function has none, and nor has one
// that left by a tail call.
func (m *Machine) Level(level int) bt.Pos {
	for at := range m.levels(0) {
		m.Charge(1)
		if level--; at.tail {
			level--
		}
		if level == 0 {
			return at.site.Pos()
		} else if level < 0 {
			break
		}
	}
	return bt.Pos{}
}

// CallSite returns, from inside a Go function, the call that a script is making of it, or nil.
func (m *Machine) CallSite() *ast.FuncCallExpr {
	if m.At == nil {
		return nil
	}
	call, _ := m.At.Node.(*ast.FuncCallExpr)
	return call
}

// Error is any failure to run a script.
type Error struct {
	bt.Pos           // the innermost place in a script
	Message   string // without the position
	Hint      string
	Code      string   // that of its diagnostic, if it has one of its own
	Traceback []string // the innermost few calls, innermost first
	Cause     error    // the Go error behind it, if any
	Value     Value    // what the script gave to error(), if it did
	// Thrown is what pcall returns, if IsThrown; otherwise that is the text of the error.
	Thrown   Value
	IsThrown bool
	// Fatal errors are not caught by pcall. Exhausted says that the budget is spent.
	Fatal, Exhausted bool
}

// Error returns the message after its position, as Lua writes it.
func (e *Error) Error() string {
	if e.File == "" {
		return e.Message
	}
	return e.String() + ": " + e.Message
}

// Unwrap returns the Cause.
func (e *Error) Unwrap() error { return e.Cause }

// Diagnostic returns the error as hosts get it.
func (e *Error) Diagnostic() *bt.Diagnostic {
	d := &bt.Diagnostic{Pos: e.Pos, Code: e.Code, Message: e.Message, Hint: e.Hint, Traceback: e.Traceback, Cause: e.Cause}
	if d.Code == "" {
		d.Code = "script-error"
	}
	if _, crashed := errors.AsType[runtime.Error](e.Cause); crashed && d.Hint == "" && strings.Contains(e.Message, "nil pointer") {
		d.Hint = "a Go function met a nil pointer: see that no argument on this line is nil"
	}
	return d
}

// Exhausted returns the error for a spent budget, without a position.
func Exhausted() *Error {
	return &Error{
		Code: "budget", Message: "the script ran past its budget", Fatal: true, Exhausted: true,
		Hint: "look for a loop that never ends; spread long work over several ticks with a task, or raise the budget",
	}
}

// Raisef ends the script with an error at its current line.
func Raisef(hint, format string, args ...any) {
	panic(&Error{Message: fmt.Sprintf(format, args...), Hint: hint})
}

// Check ends the script with err, if there is one.
func Check(err error) {
	if d, ok := err.(*bt.Diagnostic); ok { //nolint:errorlint // a wrapped one keeps its wrapper's words
		panic(&Error{Message: d.Message, Hint: d.Hint, Cause: d.Cause})
	} else if err != nil {
		panic(&Error{Message: err.Error(), Cause: err})
	}
}

// Thrown returns the Error for a value given to error().
func Thrown(v Value) *Error {
	e, ok := &Error{Value: v, Thrown: v, IsThrown: true}, false
	if t := TableOf(v); t != nil {
		e.Message, ok = t.Named("message").Text()
	} else {
		e.Message, ok = AsText(v)
	}
	if !ok {
		e.Message = "error called with " + Kind(v)
	}
	return e
}

// Explain turns a panic into an Error that is placed in the calls above a depth, which must not have been unwound.
func (m *Machine) Explain(panicked any, above int, traced bool) *Error {
	var e Error
	switch p := panicked.(type) {
	case *Error:
		e = *p
	case error:
		e = Error{Message: "panic: " + p.Error(), Cause: p}
	default:
		e = Error{Message: fmt.Sprint("panic: ", p)}
	}
	if e.Message = syntax.Shorten(e.Message, maxMessage); e.File == "" {
		e.Pos = m.script(above).Pos()
	}
	if e.Traceback == nil && (traced || e.Fatal) {
		if m.Run.Agent() != nil { // all of a leaf's calls are of one piece
			above = 0
		}
		e.Traceback = m.traceback(above)
	}
	return &e
}

func (m *Machine) traceback(above int) (lines []string) {
	for level := range m.levels(above) {
		if s := level.site; s != nil && s.Func != nil {
			if len(lines) == maxTraceback {
				return append(lines, "...")
			}
			lines = append(lines, s.Pos().String()+": in "+s.Func.Title())
		}
	}
	return lines
}

// Spell gives an error whose value has a __tostring that text as its message.
func (m *Machine) Spell(err *Error) {
	if metamethod(err.Value, &events.tostring).IsNil() {
		return
	}
	if m.Protect(false, func() { err.Message = syntax.Shorten(m.ToString(err.Value), maxMessage) }) != nil {
		err.Hint = "the value's __tostring failed too"
	}
}

func (m *Machine) overflow() {
	m.Fuel -= costOverflow
	Raisef(fmt.Sprintf("look for a function that calls itself without end; calls nest %d deep at most", MaxCalls), "stack overflow")
}

// misuse returns the error for doing something to v that its type does not allow. The name of v may be "".
func misuse(verb string, v Value, name string) *Error {
	if name == "" {
		return &Error{Message: "attempt to " + verb + " a " + Type(v) + " value"}
	}
	e := &Error{Message: "attempt to " + verb + " `" + name + "`, which is " + Kind(v)}
	if name == "arg" && v.IsNil() {
		e.Hint = "for a function's extra arguments, write `local arg = {...}`"
	}
	return e
}

func (e *Error) hint(hint string) *Error {
	e.Hint = hint
	return e
}
