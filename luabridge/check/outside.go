package check

import (
	"maps"
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/check/internal/survey"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// outside is what code that no leaf is known to call does on the game's behalf. It is judged by its spelling alone.
type outside struct {
	// globals are those given to sim:global, and writes the keys set on a bb or given to sim:spawn.
	globals []string
	writes  []survey.Mention
	// fields holds every name that a scenario puts in a table, since any table may become an agent's starting values.
	fields map[string]bool
}

func readOutside(files map[string]*script.File) outside {
	o := outside{fields: map[string]bool{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if chunk := files[name].Chunk; chunk != nil {
			syntax.Inspect(chunk.Stmts, func(node ast.PositionHolder) bool {
				o.visit(name, node)
				return true
			})
		}
	}
	return o
}

func (o *outside) visit(file string, node ast.PositionHolder) {
	put := func(key ast.Expr, onBoard bool) {
		if name, ok := key.(*ast.StringExpr); ok && onBoard {
			o.writes = append(o.writes, survey.Mention{Name: name.Value, Pos: bt.Pos{File: file, Line: name.Line()}})
		} else if ok && script.IsScenario(file) {
			o.fields[name.Value] = true
		}
	}
	for _, target := range survey.Targets(node) {
		if field, ok := target.(*ast.AttrGetExpr); ok {
			put(field.Key, isBoard(field.Object))
		}
	}
	putAll := func(e ast.PositionHolder, onBoard bool) {
		if table, ok := e.(*ast.TableExpr); ok {
			for _, field := range table.Fields {
				put(field.Key, onBoard)
			}
		}
	}
	putAll(node, false)
	call, ok := node.(*ast.FuncCallExpr)
	if !ok || len(call.Args) == 0 {
		return
	}
	switch name, named := call.Args[0].(*ast.StringExpr); {
	case call.Method == "set":
		put(call.Args[0], isBoard(call.Receiver))
	case call.Method == "spawn" && len(call.Args) == 3 && script.IsScenario(file):
		putAll(call.Args[2], true)
	case call.Method == "global" && named:
		o.globals = append(o.globals, name.Value)
	}
}

// isBoard reports whether e is bb or ends in .bb.
func isBoard(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.IdentExpr:
		return e.Value == "bb"
	case *ast.AttrGetExpr:
		key, ok := e.Key.(*ast.StringExpr)
		return ok && key.Value == "bb"
	}
	return false
}
