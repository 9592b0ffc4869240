package leaf

import (
	"strings"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// maxReasons is how many reads of one call are told. A search over a crowd makes thousands, which explain nothing.
const maxReasons = 24

// reasons tells an agent's observers what a leaf reads, in the words of its source.
type reasons struct {
	worker *Worker
	params *params
	told   int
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

func (w *Worker) endReasons() {
	if w.reasons != nil {
		w.reasons.flush()
		w.reasons, w.Watcher = nil, nil
	}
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
		r.worker.Run.Agent().Note(r.last.text, r.last.key, r.worker.Keep(r.last.value))
	}
	r.last = reason{}
}

// name describes an expression that has a value.
func (r *reasons) name(e ast.Expr, v lua.Value) string {
	if v.Object() != nil {
		for _, read := range r.keys {
			if read.value.Identical(v) {
				return read.text
			}
		}
	}
	return syntax.Describe(e)
}

// Indexed leaves out what the blackboard tells by itself, libraries and modules, and parameters that are only names.
func (r *reasons) Indexed(read *syntax.Expr, object, value lua.Value) {
	e, _ := read.Source.(*ast.AttrGetExpr)
	key, named := e.Key.(*ast.StringExpr)
	text := syntax.Describe(e)
	if named {
		text = r.name(e.Object, object) + "." + key.Value
	}
	_, board := object.Object().(bt.Blackboard)
	_, whole := value.Object().(Squad)
	table, isParams := lua.TableOf(object), object.Identical(r.params.value())
	constant := isParams || table != nil && table.Frozen()
	switch kind := lua.Type(value); {
	case r.told >= maxReasons || kind == "function" || whole:
	case board && (!named || !Reserved(key.Value)):
	case constant && (kind == "string" || kind == "table"):
	case isParams && named && r.params.ports[key.Value] != "":
	default:
		r.add(reason{text: text, value: value})
	}
}

// Calling leaves out the library's functions, but for the one whose result cannot be worked out from the others.
func (r *reasons) Calling(call *syntax.Expr, fn lua.Value, args []lua.Value) {
	e, _ := call.Source.(*ast.FuncCallExpr)
	r.calling = ""
	if f := lua.FunctionOf(fn); f != nil && (f == boardGet || library.Has(f) && f.Name != "math.random") {
		return
	}
	callee := ""
	if e.Func == nil {
		callee, args = r.name(e.Receiver, args[0])+":"+e.Method, args[1:]
	} else {
		callee = syntax.Describe(e.Func)
	}
	names := make([]string, len(e.Args))
	for i, arg := range e.Args {
		if names[i] = syntax.Describe(arg); i < len(args) {
			names[i] = r.name(arg, args[i])
		}
	}
	r.calling = callee + "(" + strings.Join(names, ", ") + ")"
}

func (r *reasons) Returned(result lua.Value) {
	if r.calling != "" {
		r.add(reason{text: r.calling, value: result})
	}
	r.calling = ""
}
