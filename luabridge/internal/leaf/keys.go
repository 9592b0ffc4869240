package leaf

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// keyFinder gives slots to the keys that a leaf plainly names, also in the functions that it hands its bb to. A key
// that it misses works all the same, from the agent's overflow.
type keyFinder struct {
	// byName holds the scripts' functions by the last word of their names.
	byName map[string][]*syntax.Func
	found  map[*lua.Function]*keyUses
}

// keyUses is what a leaf's function does with its bb.
type keyUses struct {
	// keys lists those that it names, and params the parameters that name others. With computed, any parameter may.
	keys, params []string
	computed     bool
	followed     map[*syntax.Var]bool
}

// maxFollowed bounds the search.
const maxFollowed = 64

func newKeyFinder() keyFinder {
	return keyFinder{byName: map[string][]*syntax.Func{}, found: map[*lua.Function]*keyUses{}}
}

// Learn tells the binder of a file whose functions a leaf may call as methods, or take from a table.
func (b *Binder) Learn(chunk *syntax.Chunk) {
	for _, fn := range chunk.Funcs {
		if name := fn.Name[strings.LastIndex(fn.Name, ".")+1:]; name != "" {
			b.keys.byName[name] = append(b.keys.byName[name], fn)
		}
	}
}

func (k *keyFinder) reserve(fn *lua.Function, u *bt.Use) {
	if fn == nil || fn.Source == nil {
		return
	}
	uses := k.found[fn]
	if uses == nil {
		uses = &keyUses{followed: map[*syntax.Var]bool{}}
		k.follow(uses, fn, fn.Source, 1, 2)
		k.found[fn], uses.followed = uses, nil
	}
	for _, name := range uses.keys {
		u.Key(name)
	}
	params := uses.params
	if uses.computed {
		params = u.Options()
	}
	for _, param := range params {
		if name, _ := u.Option(param).Text(); plainKey(name) && (!uses.computed || syntax.IsName(name)) {
			u.Key(name)
		}
	}
}

// follow reads a function that has bb and p as those parameters. If fn is nil, what it captures is not known.
func (k *keyFinder) follow(uses *keyUses, fn *lua.Function, source *syntax.Func, bbAt, pAt int) {
	if bbAt >= len(source.Params) || uses.followed[source.Params[bbAt]] || len(uses.followed) == maxFollowed {
		return
	}
	uses.followed[source.Params[bbAt]] = true
	is := func(i int) func(*syntax.Expr) bool {
		return func(e *syntax.Expr) bool {
			return e.Op == syntax.Variable && i >= 0 && i < len(source.Params) && e.Var == source.Params[i]
		}
	}
	note := func(key *syntax.Expr) {
		name, named := valueOf(fn, key).Text()
		switch {
		case named && plainKey(name) && !slices.Contains(uses.keys, name):
			uses.keys = append(uses.keys, name)
		case key.Op == syntax.Index && is(pAt)(key.X) && key.Y.Op == syntax.Constant:
			name, _ = key.Y.Value.Text()
			uses.params = append(uses.params, name)
		case !named:
			uses.computed = true
		}
	}
	var visit func(e *syntax.Expr)
	visit = func(e *syntax.Expr) {
		switch {
		case e.Op == syntax.Closure:
			syntax.Walk(e.Func.Body, visit)
		case e.Op == syntax.Index && is(bbAt)(e.X):
			note(e.Y)
		case e.Op == syntax.Call && e.Y != nil && is(bbAt)(e.X) && len(e.List) > 0:
			note(e.List[0])
		case e.Op == syntax.Call && slices.ContainsFunc(e.List, is(bbAt)):
			k.followCall(uses, fn, e, slices.IndexFunc(e.List, is(bbAt)), slices.IndexFunc(e.List, is(pAt)))
		}
	}
	syntax.Walk(source.Body, visit)
}

func (k *keyFinder) followCall(uses *keyUses, fn *lua.Function, call *syntax.Expr, bbAt, pAt int) {
	callee := call.X
	if call.Y != nil {
		if callee, bbAt = (&syntax.Expr{Op: syntax.Index, X: call.X, Y: call.Y}), bbAt+1; pAt >= 0 {
			pAt++
		}
	}
	if known := lua.FunctionOf(valueOf(fn, callee)); known != nil && known.Source != nil {
		k.follow(uses, known, known.Source, bbAt, pAt)
		return
	}
	var name string
	if callee.Op == syntax.Index && callee.Y.Op == syntax.Constant {
		name, _ = callee.Y.Value.Text()
	} else if callee.Op == syntax.Variable {
		name = callee.Var.Name
	}
	for _, namesake := range k.byName[name] {
		k.follow(uses, nil, namesake, bbAt, pAt)
	}
}

// valueOf returns what a literal is, or a path from a variable that fn captures or a global; or else nil.
func valueOf(fn *lua.Function, e *syntax.Expr) (v lua.Value) {
	switch {
	case e.Op == syntax.Constant:
		v = e.Value
	case fn == nil:
	case e.Op == syntax.Variable:
		if i := slices.Index(fn.Source.Captures, e.Var); i >= 0 {
			v = lua.Unbox(fn.Captured[i])
		}
	case e.Op == syntax.Global:
		v = fn.Env.Get(e.Value)
	case e.Op == syntax.Index:
		v, _ = lua.TableOf(valueOf(fn, e.X)).LookUp(valueOf(fn, e.Y))
	}
	return v
}
