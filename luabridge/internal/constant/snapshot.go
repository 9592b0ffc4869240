package constant

import "github.com/btlua/btlua/luabridge/internal/lua"

// Snapshot returns a function that undoes, for this version's constants, every [Patch.Swap] made since.
func (x *Index) Snapshot() (restore func()) {
	tables, functions := map[*lua.Table]lua.Table{}, map[*lua.Function]lua.Function{}
	for _, value := range x.values {
		switch v := value.Object().(type) {
		case *lua.Table:
			tables[v] = *v
		case *lua.Function:
			functions[v] = *v
		}
	}
	return func() {
		for t, contents := range tables {
			*t = contents
		}
		for fn, contents := range functions {
			*fn = contents
			fn.Forget() // its code may have taken a swapped table as constant
		}
	}
}
