package script

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

const (
	// maxRequires limits files that are loading inside one another.
	maxRequires   = 200
	maxModuleName = 256
	// lookUpCost is what a budget pays for each folder in a module's name, which may have to be looked at.
	lookUpCost = 400
)

func moduleName(file string) string {
	return strings.ReplaceAll(strings.TrimSuffix(file, path.Ext(file)), "/", ".")
}

// IsDefinitions reports whether a file is only for the editor: its functions are empty, and would hide the real ones.
func IsDefinitions(source []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(source, "\ufeff \t\r\n"), []byte("---@meta"))
}

// Resolve returns the file that a module name means in another file, or "".
func (p *Program) Resolve(from, module string) string {
	relative := strings.ReplaceAll(module, ".", "/")
	found := ""
	for _, folder := range []string{path.Dir(from), "."} {
		for _, ending := range []string{".lua", "/init.lua"} {
			if name := path.Join(folder, relative+ending); p.listed[name] || p.linked(name) {
				if found = name; name != from { // a file may build on its namesake at the root
					return name
				}
			}
		}
	}
	return found
}

// linked reports whether a file is in a folder that is reached by a symbolic link, which listing does not follow.
func (p *Program) linked(name string) bool {
	if p.loaded {
		return p.Files[name] != nil
	}
	for folder := path.Dir(name); folder != "." && fs.ValidPath(name) && !IsScenario(name); folder = path.Dir(folder) {
		if info, err := fs.Lstat(p.fsys, folder); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			_, err = fs.Stat(p.fsys, name)
			return err == nil
		}
	}
	return false
}

func (p *Program) require(L *lua.LState) int {
	module, ok := L.Get(1).(lua.LString)
	if !ok || len(module) > maxModuleName {
		proxy.Raisef("", "require needs the name of a module, not %v", show(L.Get(1)))
	}
	if sandbox.From(L).Charge(proxy.EffectCost); !p.loaded {
		sandbox.From(L).Charge(lookUpCost * strings.Count(string(module), "."))
	}
	from, _ := sandbox.Where(L)
	value := p.Provided[string(module)]
	if module == "bt" {
		value = p.modules.RawGetString("bt")
	}
	if value == nil {
		value = p.requireFile(L, from, string(module))
	}
	L.Push(value)
	return 1
}

func (p *Program) requireFile(L *lua.LState, from, module string) lua.LValue {
	name := p.Resolve(from, module)
	switch i := slices.Index(p.loading, name); {
	case name == "":
		sandbox.From(L).Charge(problemCost + childCost*len(p.listed))
		raise("unknown-module", p.suggestModule(from, module), "there is no module %q", module)
	case p.loaded:
		return p.modules.RawGetString(name)
	case i >= 0:
		raise("cycle", "move what both need into a third file",
			"files require each other: %s", strings.Join(append(slices.Clone(p.loading[i:]), name), " -> "))
	case len(p.loading) >= maxRequires:
		raise("too-large", "", "files require one another more than %d deep", maxRequires)
	}
	if !slices.Contains(p.requiredBy[name], from) {
		p.requiredBy[name] = append(p.requiredBy[name], from)
	}
	value := p.module(name)
	if value == nil {
		panic(&sandbox.Error{Message: name + " did not load", Cause: errReported})
	}
	return value
}

func (p *Program) suggestModule(from, module string) string {
	if module == "scenario" {
		return "only a file whose name ends in _scenario.lua can require it"
	}
	if trimmed, had := strings.CutSuffix(module, ".lua"); had {
		return fmt.Sprintf("leave out the ending: require %q", trimmed)
	}
	modules := []string{"bt"}
	for name, isLua := range p.listed {
		if isLua {
			modules = append(modules, moduleName(name), moduleName(strings.TrimPrefix(name, path.Dir(from)+"/")))
		}
	}
	return suggest.Hint(module, modules, "modules are looked for beside this file, and then from the root of the scripts")
}

// raise ends the script with an error that has a code.
func raise(code, hint, format string, args ...any) {
	panic(&sandbox.Error{Message: fmt.Sprintf(format, args...), Hint: hint, Cause: &bt.Diagnostic{Code: code, Message: code}})
}
