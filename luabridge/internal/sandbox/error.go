package sandbox

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox/layout"
)

// Error is any failure to load or run a script.
type Error struct {
	File      string // the innermost script position; "" if no script was running
	Line      int
	Message   string // without the position
	Hint      string
	Traceback []string   // the innermost few calls, innermost first
	Cause     error      // the Go error behind it, if any
	Value     lua.LValue // what the script gave to error(), if it did
	Exhausted bool       // the budget is spent

	thrown lua.LValue // what pcall returns, when that is not Error()
}

// Error returns the message after its position, as Lua writes it.
func (e *Error) Error() string { return prefix(e.File, e.Line) + e.Message }

// Unwrap returns the Cause.
func (e *Error) Unwrap() error { return e.Cause }

func prefix(file string, line int) string {
	switch {
	case file == "":
		return ""
	case line == 0:
		return file + ": "
	}
	return file + ":" + strconv.Itoa(line) + ": "
}

// Exhausted returns the error for a spent budget, without a position.
func Exhausted() *Error {
	return &Error{
		Message:   "the script ran past its budget",
		Hint:      "look for a loop that never ends; spread long work over several ticks with a task, or raise the budget",
		Exhausted: true,
	}
}

// Raise reports a script error from a Go function or an Object. It panics.
func Raise(message, hint string) { panic(&Error{Message: message, Hint: hint}) }

// failure returns an Error to panic with.
func failure(format string, args ...any) *Error {
	return &Error{Message: fmt.Sprintf(format, args...)}
}

func (e *Error) hint(hint string) *Error {
	e.Hint = hint
	return e
}

// Where returns the innermost script position on L, or "" and 0.
func Where(L *lua.LState) (file string, line int) {
	return position(scriptFrame(layout.OfState(L).CurrentFrame, nil))
}

// scriptFrame returns the first Lua frame from f outward, stopping before base.
func scriptFrame(f, base *layout.Frame) *layout.Frame {
	for ; f != nil && f != base; f = f.Parent {
		if !f.Fn.IsG {
			return f
		}
	}
	return nil
}

func position(f *layout.Frame) (file string, line int) {
	if f == nil || f.Fn.IsG {
		return "", 0
	}
	proto := f.Fn.Proto
	return proto.SourceName, proto.DbgSourcePositions[max(f.Pc-1, 0)]
}

// explain turns a panic into an Error placed in the frames above base, which
// must still be on the stack.
func (s *state) explain(recovered any, base *layout.Frame) *Error {
	var e Error
	switch r := recovered.(type) {
	case *Error:
		e = *r
	case *lua.ApiError:
		e = *s.reword(r)
	case error:
		e = Error{Message: "panic: " + r.Error(), Cause: r}
		// gopher-lua trips over its own message when a tail call overflows.
		if _, ok := errors.AsType[runtime.Error](r); ok && s.CurrentFrame != nil && !s.CurrentFrame.Fn.IsG && s.CurrentFrame.Pc == 0 {
			e = *s.overflow()
		}
	default:
		e = Error{Message: fmt.Sprint("panic: ", r)}
	}
	e.Message = shorten(e.Message, maxMessage)
	if e.File == "" {
		e.File, e.Line = position(scriptFrame(s.CurrentFrame, base))
	}
	return &e
}

// reword replaces a message of gopher-lua's with one that names the culprit.
func (s *state) reword(err *lua.ApiError) *Error {
	text, ok := err.Object.(lua.LString)
	if !ok {
		return thrown(err.Object)
	}
	message := strings.TrimPrefix(string(text), prefix(Where(s.L)))
	message = strings.TrimPrefix(message, " ")
	if message == "stack overflow" || message == "registry overflow" {
		return s.overflow()
	}
	if f := s.CurrentFrame; f != nil && !f.Fn.IsG && f.Pc > 0 {
		switch in := instruction(f.Fn.Proto.Code[f.Pc-1]); in.op() {
		case lua.OP_ADD, lua.OP_SUB, lua.OP_MUL, lua.OP_DIV, lua.OP_POW:
			return s.arithmeticError(s.operand(f, in.b()), s.operand(f, in.c()))
		case lua.OP_UNM:
			return s.misuse("perform arithmetic on", s.operand(f, in.b()), 0)
		case lua.OP_CALL, lua.OP_TAILCALL:
			return s.misuse("call", s.operand(f, in.a()), 0)
		}
	}
	return &Error{Message: message, Cause: err.Cause}
}

func (s *state) overflow() *Error {
	s.vm.Fuel -= costOverflow
	return failure("stack overflow").hint(fmt.Sprintf("look for a function that calls itself without end; calls nest %d deep at most", MaxCalls))
}

// thrown returns the Error for a value given to error().
func thrown(v lua.LValue) *Error {
	e := &Error{Value: v, thrown: v}
	if text, ok := asString(v); ok {
		e.Message = text
		return e
	}
	e.Message = "error called with " + kind(v)
	if t, ok := v.(*lua.LTable); ok {
		if text, ok := t.RawGetString("message").(lua.LString); ok {
			e.Message = string(text)
		}
	}
	return e
}

// traceback lists the innermost script frames above base.
func (s *state) traceback(base *layout.Frame) []string {
	var lines []string
	for f := scriptFrame(s.CurrentFrame, base); f != nil; f = scriptFrame(f.Parent, base) {
		if len(lines) == maxTraceback {
			return append(lines, "...")
		}
		name := "a function"
		if info := infoOf(f.Fn); info != nil {
			name = info.name
		}
		lines = append(lines, prefix(position(f))+"in "+name)
	}
	return lines
}

// TracebackLine returns the line of a traceback for fn, which a Chunk made, at a line of its source.
func TracebackLine(fn *lua.LFunction, line int) string {
	return prefix(fn.Proto.SourceName, line) + "in " + infoOf(fn).name
}

// misuse returns the error for doing something to v that its type does not
// allow. v is the given operand of the innermost script operation.
func (s *state) misuse(verb string, v lua.LValue, operand int) *Error {
	var name string
	if at := s.site(); at != nil {
		name = operandName(at.node, operand)
	}
	return misuse(verb, v, name)
}

func misuse(verb string, v lua.LValue, name string) *Error {
	if name == "" {
		return failure("attempt to %s a %s value", verb, v.Type())
	}
	e := failure("attempt to %s `%s`, which is %s", verb, name, kind(v))
	if name == "arg" && v == lua.LNil {
		e.Hint = "for a function's extra arguments, write `local arg = {...}`"
	}
	return e
}

// kind names the type of v, with its article.
func kind(v lua.LValue) string {
	if v == lua.LNil {
		return "nil"
	}
	return "a " + v.Type().String()
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "..."
}
