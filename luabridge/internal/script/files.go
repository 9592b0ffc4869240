package script

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// File is a Lua or XML file as it was read.
type File struct {
	Source []byte
	// Chunk is nil for XML, and for Lua that does not compile.
	Chunk *syntax.Chunk
}

// Read reads a file, and compiles it if it is Lua, unless it is as it was in known. The error is a *bt.Diagnostic.
func Read(fsys fs.FS, name string, known map[string]*File) (*File, error) {
	source, err := readLimited(fsys, name)
	if err != nil {
		return nil, &bt.Diagnostic{Pos: bt.Pos{File: name}, Code: "unreadable", Message: "cannot read the file: " + err.Error(), Cause: err}
	}
	if old := known[name]; old != nil && old.Chunk != nil && bytes.Equal(old.Source, source) {
		return old, nil
	}
	file := &File{Source: source}
	if !IsLua(name) {
		return file, nil
	}
	if file.Chunk, err = syntax.Parse(name, source); err != nil {
		return file, err
	}
	file.Chunk.Lenient = IsVendored(name)
	return file, nil
}

// readLimit is above the limits of both formats, which their own readers word.
const readLimit = 32 << 20

func readLimited(fsys fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(fsys, name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	} else if info.Size() > readLimit {
		return nil, fmt.Errorf("it is too large: its %d bytes are far past the limit", info.Size())
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, readLimit))
}

// Changed lists the files that differ between two versions, or are in only one.
func (p *Program) Changed(old *Program) []string {
	both := maps.Clone(old.Files)
	maps.Copy(both, p.Files)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool {
		before, after := old.Files[name], p.Files[name]
		return before != nil && after != nil && bytes.Equal(before.Source, after.Source)
	})
}

// Emptied reports the modules that returned a value in the old version, are still required, and now
// return nothing. That is how a file looks half-way through being saved, and every use of it would fail.
func (p *Program) Emptied(old *Program) (problems bt.Diagnostics) {
	for name := range p.silent {
		if old.Files[name] != nil && !old.silent[name] && len(p.requiredBy[name]) > 0 {
			problems = append(problems, &bt.Diagnostic{
				Pos: bt.Pos{File: name, Line: max(bytes.Count(p.Files[name].Source, []byte("\n")), 1)}, Code: "half-written",
				Message: fmt.Sprintf("the file no longer returns anything, but %s requires it", p.requiredBy[name][0]),
				Hint:    "it may be half-written; if it is meant to have no value, end it with `return true`",
			})
		}
	}
	return problems
}

// suggestLocal adds to the error of an undefined global the local variable, such as a leaf, that it may have meant.
func (p *Program) suggestLocal(problem *bt.Diagnostic) {
	name, undefined := strings.CutPrefix(problem.Message, "undefined global `")
	file := p.Files[problem.File]
	if file == nil || !undefined && !strings.HasSuffix(problem.Message, "` is not available to scripts") {
		return
	}
	var locals []string
	syntax.Inspect(file.Chunk.Stmts, func(node ast.PositionHolder) bool {
		if local, ok := node.(*ast.LocalAssignStmt); ok && local.Line() <= problem.Line {
			locals = append(locals, local.Names...)
		}
		return true
	})
	if near := suggest.Nearest(strings.TrimSuffix(name, "`"), locals); undefined && near != "" && !strings.HasPrefix(problem.Hint, "did you mean") {
		problem.Hint = "did you mean `" + near + "`?"
	}
	problem.Hint += " (other people's code, which expects nil for it, belongs in the folder " + vendorFolder + ")"
}

// noteRequires records the modules that a file names, since a function may require one long after loading.
func (p *Program) noteRequires(chunk *syntax.Chunk) {
	syntax.Inspect(chunk.Stmts, func(node ast.PositionHolder) bool {
		if call, ok := node.(*ast.FuncCallExpr); ok && len(call.Args) == 1 {
			callee, _ := call.Func.(*ast.IdentExpr)
			if module, ok := call.Args[0].(*ast.StringExpr); ok && callee != nil && callee.Value == "require" {
				name := p.Resolve(chunk.Name, module.Value)
				p.requiredBy[name] = append(p.requiredBy[name], chunk.Name)
			}
		}
		return true
	})
}
