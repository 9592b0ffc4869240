package proxy

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// maxReasons is how many reads of one call are told. A search over a crowd makes thousands, which explain nothing.
const maxReasons = 24

// reasons tells an agent's observers what a leaf reads, in the words of its source.
type reasons struct {
	machine *Machine
	told    int
	// last is held back, in case the next read goes on from it, as actor.pos.x does from actor.pos.
	last reason
	// keys names the tables and Go values that came from the blackboard, whatever variable they are in by now.
	keys []reason
	// calling is the call in progress, if it is worth telling.
	calling string
}

type reason struct {
	text, key string
	value     bt.Value
}

// Explain begins to tell the current agent's observers what the next call reads, if they want to know.
func (m *Machine) Explain() {
	if m.Run.Agent().Explained() {
		m.reasons = &reasons{machine: m}
		m.VM.Watch(m.reasons)
	}
}

// Explained ends that, with the call's result if it has one.
func (m *Machine) Explained(result lua.LValue, returned bool) {
	if m.reasons == nil {
		return
	}
	if returned {
		m.reasons.Returned(result)
	}
	m.reasons.flush()
	m.reasons = nil
	m.VM.Watch(nil)
}

func (r *reasons) add(next reason) {
	if r.last.key != "" || !strings.HasPrefix(next.text, r.last.text+".") {
		r.flush()
	}
	if r.last = next; next.key != "" && next.value.Object() != nil && len(r.keys) < maxReasons {
		r.keys = append(r.keys, next)
	}
}

func (r *reasons) flush() {
	if r.last.text != "" && r.told < maxReasons {
		r.told++
		r.machine.Run.Agent().Note(r.last.text, r.last.key, r.last.value)
	}
	r.last = reason{}
}

// name describes an expression that has a value.
func (r *reasons) name(e ast.Expr, value lua.LValue) string {
	if v := FromLua(value); v.Object() != nil {
		for _, read := range r.keys {
			if read.value.Identical(v) {
				return read.text
			}
		}
	}
	return sandbox.Describe(e)
}

// Indexed leaves out what the blackboard tells by itself, libraries and modules, and parameters that are only names.
func (r *reasons) Indexed(e *ast.AttrGetExpr, object, value lua.LValue) {
	key, named := e.Key.(*ast.StringExpr)
	text := sandbox.Describe(e)
	if named {
		text = r.name(e.Object, object) + "." + key.Value
	}
	_, board := object.(Board)
	_, whole := value.(Squad)
	table, _ := object.(*lua.LTable)
	constant := object == r.machine.Params.Lua || table != nil && sandbox.Frozen(table)
	switch kind := value.Type(); {
	case r.told >= maxReasons || kind == lua.LTFunction || whole:
	case board && (!named || !Reserved(key.Value)):
	case constant && (kind == lua.LTString || kind == lua.LTTable):
	case object == r.machine.Params.Lua && named && r.machine.Params.Ports[key.Value] != "":
	default:
		r.add(reason{text: text, value: FromLua(value)})
	}
}

// Calling leaves out the library's functions, but for the one whose result cannot be worked out from the others.
func (r *reasons) Calling(e *ast.FuncCallExpr, fn lua.LValue, args []lua.LValue) {
	r.calling = ""
	if f, ok := fn.(*lua.LFunction); ok && (f == boardGet || sandbox.Builtin(f) != "" && sandbox.Builtin(f) != "math.random") {
		return
	}
	callee := ""
	if e.Func == nil {
		callee, args = r.name(e.Receiver, args[0])+":"+e.Method, args[1:]
	} else {
		callee = sandbox.Describe(e.Func)
	}
	names := make([]string, len(e.Args))
	for i, arg := range e.Args {
		if names[i] = sandbox.Describe(arg); i < len(args) {
			names[i] = r.name(arg, args[i])
		}
	}
	r.calling = callee + "(" + strings.Join(names, ", ") + ")"
}

func (r *reasons) Returned(result lua.LValue) {
	if r.calling != "" {
		r.add(reason{text: r.calling, value: FromLua(result)})
	}
	r.calling = ""
}
