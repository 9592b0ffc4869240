package luacats

import (
	"cmp"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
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
func (d *Declarations) readGlobals(chunk *sandbox.Chunk, types map[int]string) {
	library := sandbox.NewGlobals()
	builtin := func(name string) bool {
		return library.RawGetString(name) != lua.LNil || slices.Contains([]string{"require", "SUCCESS", "FAILURE", "RUNNING"}, name)
	}
	env := sandbox.NewScope(library)
	_, _ = sandbox.New(nil).Call(chunk.Function(env)) // definitions need not run, and then give no values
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
				g := Global{Type: types[stmt.Line()], Value: env.RawGetString(name.Value)}
				if !isData(g.Value) || d.classes[required(g.Type)] != nil {
					g.Value = d.standIn(g.Type)
				}
				d.Globals[name.Value] = g
			}
		}
	}
}

func isData(v lua.LValue) bool {
	if t, ok := v.(*lua.LTable); ok {
		_, first := sandbox.Next(t, lua.LNil)
		return first != lua.LNil && first.Type() != lua.LTFunction
	}
	return v != lua.LNil && v.Type() != lua.LTFunction
}

// standIn is a value of the game's, of which only the type is known. It lets scripts that use it load.
type standIn struct {
	proxy.Opaque
	declarations *Declarations
	luaType      string
}

func (d *Declarations) standIn(luaType string) lua.LValue {
	switch required(luaType) {
	case "number", "integer":
		return lua.LNumber(1)
	case "string":
		return lua.LString("text")
	case "boolean":
		return lua.LTrue
	}
	return standIn{declarations: d, luaType: luaType}
}

func (s standIn) String() string { return "the game's " + cmp.Or(s.luaType, "value") }

func (s standIn) Describe() string { return s.String() }

func (s standIn) Index(_ *lua.LState, key lua.LValue) lua.LValue {
	name, named := key.(lua.LString)
	if !named {
		return s.declarations.standIn(Item(s.luaType))
	}
	member, missing := s.declarations.Member(s.luaType, string(name))
	if missing != nil {
		panic(&sandbox.Error{Message: missing.Message, Hint: missing.Hint, Cause: &bt.Diagnostic{Code: "unknown-member"}})
	}
	return s.declarations.standIn(cmp.Or(member.Type, Item(s.luaType)))
}

func (standIn) SetIndex(*lua.LState, lua.LValue, lua.LValue) {}

func (s standIn) Call(L *lua.LState) int {
	L.Push(s.declarations.standIn(Result(s.luaType)))
	return 1
}

func (standIn) Len(*lua.LState) int { return 0 }

func (standIn) Range(*lua.LState) func() (key, value lua.LValue) {
	return func() (key, value lua.LValue) { return lua.LNil, lua.LNil }
}
