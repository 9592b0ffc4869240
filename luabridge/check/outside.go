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
	survey.Outside
	// writes holds the keys that are set on a bb or given to sim:spawn, and events those that a scenario sends.
	writes, events []survey.Mention
	// fields holds every name that a scenario puts in a table, since any table may become an agent's starting values.
	fields map[string]bool
}

func readOutside(files map[string]*script.File) outside {
	o := outside{Outside: survey.Outside{Named: map[string]bool{}}, fields: map[string]bool{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if file := files[name]; file.Chunk != nil && !script.IsDefinitions(file.Source) {
			r := outsideReader{&o, name, script.IsScenario(name), map[*syntax.Expr]bool{}}
			for _, fn := range file.Chunk.Funcs {
				r.assignments(fn.Body)
				syntax.Walk(fn.Body, r.visit)
			}
		}
	}
	return o
}

type outsideReader struct {
	*outside
	file     string
	scenario bool
	// lookups holds the names that are only looked up, as in t.name and t:name().
	lookups map[*syntax.Expr]bool
}

func (r outsideReader) mention(e *syntax.Expr, list *[]survey.Mention) {
	if name, ok := e.Value.Text(); ok && e.Op == syntax.Constant {
		*list = append(*list, survey.Mention{Name: name, Pos: bt.Pos{File: r.file, Line: e.Source.Line()}})
	}
}

func (r outsideReader) put(key *syntax.Expr, onBoard bool) {
	if key == nil || key.Op != syntax.Constant {
		return
	}
	name, _ := key.Value.Text()
	if r.Named[name] = true; onBoard {
		r.mention(key, &r.writes)
	} else if r.scenario {
		r.fields[name] = true
	}
}

func (r outsideReader) assignments(stmts []*syntax.Stmt) {
	for _, s := range stmts {
		if s.Kind == syntax.Assign && s.X.Op == syntax.Index {
			r.put(s.X.Y, isBoard(s.X.X))
		}
		r.assignments(s.Body)
		r.assignments(s.Else)
	}
}

func (r outsideReader) visit(e *syntax.Expr) {
	if text, ok := e.Value.Text(); ok && e.Op == syntax.Constant && !r.lookups[e] {
		r.Named[text] = true // it may be used as a key
	}
	for _, key := range e.Keys {
		r.put(key, false)
	}
	if e.Op != syntax.Index && e.Op != syntax.Call || e.Y == nil {
		return
	}
	if r.lookups[e.Y] = true; e.Op != syntax.Call || len(e.List) == 0 {
		return
	}
	method, _ := e.Y.Value.Text()
	switch name, named := e.List[0].Value.Text(); {
	case method == "set":
		r.put(e.List[0], isBoard(e.X))
	case method == "spawn" && len(e.List) == 3 && r.scenario:
		for _, key := range e.List[2].Keys {
			r.put(key, true)
		}
	case method == "global" && named:
		r.Globals = append(r.Globals, name)
	case method == "emit" || method == "interrupt":
		r.mention(e.List[0], &r.events)
	}
}

// isBoard reports whether e is written as bb, or ends in .bb.
func isBoard(e *syntax.Expr) bool {
	switch source := e.Source.(type) {
	case *ast.IdentExpr:
		return source.Value == "bb"
	case *ast.AttrGetExpr:
		key, ok := source.Key.(*ast.StringExpr)
		return ok && key.Value == "bb"
	}
	return false
}
