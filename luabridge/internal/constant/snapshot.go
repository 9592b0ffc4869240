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
		}
		x.Forget()
	}
}

// Forget drops the code of this version's functions, after a change to what it may have taken as constant.
func (x *Index) Forget() {
	for _, value := range x.values {
		if fn := lua.FunctionOf(value); fn != nil {
			fn.Forget()
		}
	}
}
