package script

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
)

const (
	// maxRequires limits files that are loading inside one another.
	maxRequires   = 200
	maxModuleName = 256
)

func moduleName(file string) string {
	file = strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/init")
	return strings.ReplaceAll(strings.TrimPrefix(file, vendorFolder+"/"), "/", ".")
}

// IsDefinitions reports whether a file is only for the editor: its functions are empty, and would hide the real ones.
func IsDefinitions(source []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(source, "\ufeff \t\r\n"), []byte("---@meta"))
}

// Resolve returns the file that a module name means in another file, or "".
func (p *Program) Resolve(from, module string) string {
	relative := strings.ReplaceAll(module, ".", "/")
	found, folders := "", []string{path.Dir(from), ".", vendorFolder}
	if IsVendored(from) { // it was written for a search from that folder, and knows nothing of the project's files
		folders = []string{vendorFolder, path.Dir(from), "."}
	}
	for _, folder := range folders {
		for _, ending := range []string{".lua", "/init.lua"} {
			if name := path.Join(folder, relative+ending); p.listed[name] {
				if found = name; name != from { // a file may build on its namesake at the root
					return name
				}
			}
		}
	}
	return found
}

func (p *Program) require(c lua.Call) lua.Value {
	module, ok := c.Arg(1).Text()
	if !ok || len(module) > maxModuleName {
		lua.Raisef("", "require needs the name of a module, not %v", c.Arg(1))
	}
	c.Charge(leaf.EffectCost)
	if module == "bt" || slices.Contains(p.Modules.Names(), module) {
		return p.modules.Named(module)
	}
	if value, ok := p.Provided[module]; ok {
		return value
	}
	return p.requireFile(c, c.Where().File, module)
}

// moduleForScenario runs a library that only a scenario has asked for. It is not a part of the scripts.
func (p *Program) moduleForScenario(c lua.Call, name, module string) lua.Value {
	if _, loaded := p.borrowed[name]; !loaded {
		file, err := Read(p.fsys, name, nil)
		lua.Check(err)
		p.borrowed[name] = c.First(c.Callback(lua.Via("`require`"), lua.Load(file.Chunk, lua.NewScope(p.Env)).Value(), bt.String(module)))
	}
	return p.borrowed[name]
}

func (p *Program) requireFile(c lua.Call, from, module string) lua.Value {
	name := p.Resolve(from, module)
	switch i := slices.Index(p.loading, name); {
	case (name == "" || name == from) && library.IsModule(module):
		return p.Env.Named(module)
	case name == "":
		c.Charge(problemCost + childCost*len(p.listed))
		raise("unknown-module", p.suggestModule(from, module), "there is no module %q", module)
	case p.loaded && p.failures[name] != nil:
		lua.Raisef("", "%s did not load: %v", name, p.failures[name])
	case p.loaded && p.Files[name] == nil && !p.Open:
		raise("unknown-module", "require it at the top of a file", "the module %q was not loaded with the scripts", module)
	case p.loaded && p.Files[name] == nil:
		return p.moduleForScenario(c, name, module)
	case p.loaded:
		return p.modules.Named(name)
	case i >= 0:
		raise("cycle", "move what both need into a third file",
			"files require each other: %s", strings.Join(append(slices.Clone(p.loading[i:]), name), " -> "))
	case len(p.loading) >= maxRequires:
		raise("too-large", "", "files require one another more than %d deep", maxRequires)
	}
	if !slices.Contains(p.requiredBy[name], from) {
		p.requiredBy[name] = append(p.requiredBy[name], from)
	}
	value := p.module(name, module)
	if value.IsNil() {
		panic(&lua.Error{Message: name + " did not load: " + p.failures[name].Error(), Cause: p.failures[name]})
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
	modules := append([]string{"bt"}, p.Modules.Names()...)
	for name, isLua := range p.listed {
		if isLua {
			modules = append(modules, moduleName(name), moduleName(strings.TrimPrefix(name, path.Dir(from)+"/")))
		}
	}
	return suggest.Hint(module, modules, "modules are looked for beside this file, then from the root of the scripts, and then in lua_modules")
}

// raise ends the script with an error that has a code.
func raise(code, hint, format string, args ...any) {
	panic(&lua.Error{Message: fmt.Sprintf(format, args...), Hint: hint, Code: code})
}

// loadLazyModules loads the libraries that the scripts' functions name in a require, as nothing loads in a tick.
// Those that a library's own functions name are optional to it, and load only if it asks for them as it loads.
func (p *Program) loadLazyModules() {
	for _, name := range slices.Sorted(maps.Keys(p.requiredBy)) {
		own := slices.ContainsFunc(p.requiredBy[name], func(by string) bool { return !IsVendored(by) })
		if own && IsVendored(name) && p.failures[name] == nil && p.module(name, moduleName(name)).IsNil() {
			p.blame(name)
		}
	}
}
