package constant

import lua "github.com/yuin/gopher-lua"

// Snapshot returns a function that undoes, for this version's constants, every [Patch.Swap] made since.
func (x *Index) Snapshot() (restore func()) {
	tables, functions := map[*lua.LTable]lua.LTable{}, map[*lua.LFunction]lua.LFunction{}
	for _, n := range x.nodes {
		switch v := n.value.(type) {
		case *lua.LTable:
			tables[v] = *v
		case *lua.LFunction:
			functions[v] = *v
		}
	}
	return func() {
		for t, contents := range tables {
			*t = contents
		}
		for fn, contents := range functions {
			*fn = contents
		}
	}
}
