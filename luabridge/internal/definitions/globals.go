package definitions

import (
	"slices"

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

// readGlobals keeps the type of each global that the file assigns, and the value of one that is plain data.
func (d *Declarations) readGlobals(chunk *syntax.Chunk, types map[int]string) {
	globals := library.Globals()
	builtin := func(name string) bool {
		return !globals.Named(name).IsNil() || slices.Contains([]string{"require", "SUCCESS", "FAILURE", "RUNNING"}, name)
	}
	env := lua.NewScope(globals)
	worker := leaf.NewWorker(leaf.Settings{Types: &gotype.Registry{}, Print: func(*bt.Agent, bt.Pos, string) {}})
	_, _ = worker.Try(lua.Load(chunk, env).Value()) // definitions need not run, and then give no values
	var visit func([]*syntax.Stmt)
	visit = func(stmts []*syntax.Stmt) {
		for _, stmt := range stmts {
			if stmt.Kind == syntax.Block {
				visit(stmt.Body)
			}
			if stmt.Kind != syntax.Assign || stmt.X.Op != syntax.Global {
				continue
			}
			if name, _ := stmt.X.Value.Text(); !builtin(name) {
				g := Global{Type: types[stmt.Source.Line()]}
				if v := env.Named(name); d.isData(v, g.Type) {
					lua.Freeze(v)
					g.Value = v
				} else if t := lua.TableOf(v); t != nil {
					g.Empty = t.Count() == 0
				}
				d.Globals[name] = g
			}
		}
	}
	visit(chunk.Main.Body)
}

// isData tells a global's value from a table that is only there to be annotated.
func (d *Declarations) isData(v lua.Value, luaType string) bool {
	t := lua.TableOf(v)
	if t == nil {
		return !v.IsNil() && lua.Type(v) != "function"
	}
	for _, item := range t.All() {
		if lua.Type(item) == "function" {
			return false
		}
	}
	if c := d.classes[d.plain(luaType)]; c != nil {
		for name, member := range c.members {
			if member.Type != "" && t.Named(name).IsNil() {
				return false
			}
		}
	}
	return t.Count() > 0
}
