package sandbox

import (
	"errors"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// instruction is one word of gopher-lua's code.
type instruction uint32

const (
	opShift     = 26
	constantBit = 1 << 8 // in an operand: a constant, not a register
	jumpBias    = 1<<17 - 1

	// opPlace is OP_GETTABLE inside an assignment's target. It is only ever
	// trapped, so gopher-lua never sees it.
	opPlace = lua.OP_NOP + 1
	nop     = instruction(lua.OP_NOP) << opShift
)

func (i instruction) op() int   { return int(i >> opShift) }
func (i instruction) a() int    { return int(i>>18) & 0xff }
func (i instruction) b() int    { return int(i) & 0x1ff }
func (i instruction) c() int    { return int(i>>9) & 0x1ff }
func (i instruction) bx() int   { return int(i) & 0x3ffff }
func (i instruction) jump() int { return i.bx() - jumpBias }

func (i instruction) as(op int) instruction { return i&(1<<opShift-1) | instruction(op)<<opShift }

// functionInfo is what the sandbox knows of a compiled function. It travels as
// the last constant of the prototype.
type functionInfo struct {
	private
	chunk    *Chunk
	syntax   *ast.FunctionExpr
	name     string
	captured map[string]*variable
	sites    []*site // by instruction
}

// private lets a Go value be kept among Lua values, where no script sees it.
type private struct{}

func (private) String() string       { return "private" }
func (private) Type() lua.LValueType { return lua.LTUserData }

func infoOf(fn *lua.LFunction) *functionInfo {
	if fn.IsG || len(fn.Proto.Constants) == 0 {
		return nil
	}
	info, _ := fn.Proto.Constants[len(fn.Proto.Constants)-1].(*functionInfo)
	return info
}

// build compiles and links a repaired function that captures nothing.
func (r *repairer) build(fn *ast.FunctionExpr) *lua.FunctionProto {
	outer, err := lua.Compile([]ast.Stmt{&ast.ReturnStmt{Exprs: []ast.Expr{fn}}}, r.chunk.Name)
	if bad, ok := errors.AsType[*lua.CompileError](err); ok {
		at := r.sites[max(bad.Line, 1)-1].node
		if strings.Contains(bad.Message, "too many local") {
			panic(refuse(at, "a function has too many local variables or too long an expression", "split it up"))
		}
		panic(refuse(at, bad.Message, ""))
	}
	proto := outer.FunctionPrototypes[0]
	r.link(proto)
	return proto
}

// link restores true line numbers and traps instructions. The linked code has
// two halves: gopher-lua runs the first, in which a trapped instruction is a
// no-op, and the second holds the real instruction at the same offset.
func (r *repairer) link(proto *lua.FunctionProto) {
	info := r.sites[proto.LineDefined-1].info
	n := len(proto.Code)
	code, lines := make([]uint32, 2*n), make([]int, n)
	info.sites = make([]*site, n)
	for pc, number := range proto.DbgSourcePositions {
		info.sites[pc] = r.sites[number-1]
		lines[pc] = info.sites[pc].node.Line()
	}
	for pc, word := range proto.Code {
		in := mend(instruction(word), pc, info.sites)
		code[pc], code[n+pc] = uint32(in), uint32(in)
		if trapped(in.op()) {
			code[pc] = uint32(nop)
		}
	}
	proto.Code, proto.DbgSourcePositions = code, lines
	proto.LineDefined, proto.LastLineDefined = info.syntax.Line(), info.syntax.LastLine()
	proto.Constants = slices.Concat(proto.Constants, []lua.LValue{info})
	proto.IsVarArg &^= lua.VarArgNeedsArg // a table on every call, which the budget would not see
	proto.DbgCalls, proto.DbgLocals = nil, nil
	for _, inner := range proto.FunctionPrototypes {
		r.link(inner)
	}
}

// mend applies the role of its site to the instruction at pc.
func mend(in instruction, pc int, sites []*site) instruction {
	switch op, role := in.op(), sites[pc].role; {
	case op == lua.OP_LOADNIL && role&roleLoopExit != 0:
		return in.as(lua.OP_CLOSE)
	case op == lua.OP_JMP && in.jump() < 0 && sites[pc+1+in.jump()].role&roleLoopHead != 0:
		return in + 1
	case op == lua.OP_SETLIST && role&roleNoItems != 0:
		return nop
	case op == lua.OP_TAILCALL && role&rolePlainCall != 0:
		return in.as(lua.OP_CALL)
	case (op == lua.OP_GETTABLE || op == lua.OP_GETTABLEKS) && role&rolePlace != 0:
		return in.as(opPlace)
	}
	return in
}

// trapped reports whether the sandbox performs op in gopher-lua's place.
func trapped(op int) bool {
	switch op {
	case lua.OP_GETGLOBAL, lua.OP_GETTABLE, lua.OP_GETTABLEKS, lua.OP_SELF, opPlace,
		lua.OP_SETGLOBAL, lua.OP_SETTABLE, lua.OP_SETTABLEKS, lua.OP_SETLIST,
		lua.OP_MOD, lua.OP_LEN, lua.OP_CONCAT, lua.OP_EQ, lua.OP_LT, lua.OP_LE, lua.OP_TFORLOOP:
		return true
	}
	return false
}
