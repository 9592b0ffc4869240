package luacats

import (
	"cmp"
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// ReadDefinitions takes in a file of definitions: its classes, globals, leaves, kinds and trees.
func (d *Declarations) ReadDefinitions(file *script.File) (problems bt.Diagnostics) {
	r := &reader{Declarations: d, lines: Lines(file.Source), definitions: true, types: map[int]string{}}
	r.read(file.Chunk.Name)
	for i, line := range r.lines {
		if match := entryLine.FindStringSubmatch(line); match != nil {
			pos := bt.Pos{File: file.Chunk.Name, Line: i + 1}
			if err := d.readEntry(match[1], []byte(match[2]), pos); err != nil {
				problems = append(problems, &bt.Diagnostic{
					Pos: pos, Code: "bad-definitions", Message: "cannot read this " + match[1] + ": " + err.Error(),
					Hint: `write it as {"name": "go_to"}, or have the game write the file again`,
				})
			}
		}
	}
	d.readGlobals(file.Chunk, r.types)
	return problems
}

// readGlobals keeps the values of the globals that are plain data, and makes stand-ins for the others.
func (d *Declarations) readGlobals(chunk *syntax.Chunk, types map[int]string) {
	globals := library.Globals()
	builtin := func(name string) bool {
		return !globals.Named(name).IsNil() || slices.Contains([]string{"require", "SUCCESS", "FAILURE", "RUNNING"}, name)
	}
	env := lua.NewScope(globals)
	_, _ = leaf.NewWorker(leaf.Settings{Types: &gotype.Registry{}, Print: func(*bt.Agent, bt.Pos, string) {}}).Try(lua.Load(chunk, env).Value()) // definitions need not run, and then give no values
	for _, stmt := range chunk.Stmts {
		var targets []ast.Expr
		switch stmt := stmt.(type) {
		case *ast.AssignStmt:
			targets = stmt.Lhs
		case *ast.FuncDefStmt:
			targets = []ast.Expr{stmt.Name.Func}
		}
		for _, target := range targets {
			if name, ok := target.(*ast.IdentExpr); ok && !builtin(name.Value) {
				g := Global{Type: types[stmt.Line()], Value: env.Named(name.Value)}
				if !isData(g.Value) || d.classes[required(g.Type)] != nil {
					g.Value = d.standIn(g.Type)
				}
				d.Globals[name.Value] = g
			}
		}
	}
}

func isData(v lua.Value) bool {
	if t, ok := v.Object().(*lua.Table); ok {
		for _, first := range t.All() {
			return lua.Type(first) != "function"
		}
		return false
	}
	return !v.IsNil() && lua.Type(v) != "function"
}

// standIn is a value of the game's, of which only the type is known. It lets scripts that use it load.
type standIn struct {
	declarations *Declarations
	luaType      string
}

func (d *Declarations) standIn(luaType string) lua.Value {
	switch required(luaType) {
	case "number", "integer":
		return bt.Number(1)
	case "string":
		return bt.String("text")
	case "boolean":
		return bt.Bool(true)
	}
	return bt.Object(standIn{declarations: d, luaType: luaType})
}

func (s standIn) String() string { return "the game's " + cmp.Or(s.luaType, "value") }

func (s standIn) Describe() string { return s.String() }

func (s standIn) Index(_ *lua.Machine, key lua.Value) lua.Value {
	name, named := key.Text()
	if !named {
		return s.declarations.standIn(Item(s.luaType))
	}
	member, missing := s.declarations.Member(s.luaType, name)
	if missing != nil {
		panic(&lua.Error{Message: missing.Message, Hint: missing.Hint, Code: "unknown-member"})
	}
	return s.declarations.standIn(cmp.Or(member.Type, Item(s.luaType)))
}

func (standIn) SetIndex(*lua.Machine, lua.Value, lua.Value) {}

func (s standIn) Call(c lua.Call) lua.Value {
	return s.declarations.standIn(Result(s.luaType))
}

func (standIn) Len(*lua.Machine) int { return 0 }

func (standIn) Keys(*lua.Machine) []lua.Value { return nil }

func (standIn) Entry(*lua.Machine, lua.Value) lua.Value { return lua.Value{} }
