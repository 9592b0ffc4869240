package survey

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/check/internal/luacats"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// Results is a set of the values that a leaf's result can mean something by.
type Results uint8

// The members of the set.
const (
	Success Results = 1 << iota // SUCCESS, true, and any other true value
	Failure                     // FAILURE
	Running
	False
	Nil
	// never is the result of a function that does not return.
	never

	Anything = Success | Failure | Running | False | Nil
	falsy    = False | Nil
)

type kind uint8

const (
	unknown  kind = iota
	constant      // is the Lua value
	frozen        // is somewhere inside a frozen table that holds only data
	typed         // has the LuaCATS type name
	board         // is bb
	held          // is what bb holds under the key name
	params        // is p
	param         // is p[name]
	inParam       // is somewhere inside p[name]
	run           // is run
	node          // is a kind of node, or a leaf
)

// value is what is known of an expression. The zero value is nothing.
type value struct {
	kind kind
	lua  lua.LValue
	name string
	// may is zero if the value may be anything.
	may Results
}

func (v value) results() Results {
	switch {
	case v.may != 0:
		return v.may
	case v.kind == typed && v.name == "boolean":
		return Success | False
	case v.kind != constant:
		return Anything
	}
	switch v.lua {
	case lua.LNil:
		return Nil
	case lua.LFalse:
		return False
	case lua.LString(bt.Failure.String()):
		return Failure
	case lua.LString(bt.Running.String()):
		return Running
	}
	return Success
}

func (v value) text() (string, bool) {
	s, ok := v.lua.(lua.LString)
	return string(s), ok
}

func ofType(luaType string) value {
	if luaType == "" {
		return value{}
	}
	return value{kind: typed, name: luaType}
}

func (s *Survey) constant(v lua.LValue) value {
	if _, isNode := v.(script.Element); isNode {
		return value{kind: node}
	}
	if v.Type() == lua.LTUserData {
		return ofType(s.handles[v])
	}
	return value{kind: constant, lua: v}
}

// item returns what is known of any one item of v.
func (s *Survey) item(v value) value {
	switch t, isTable := v.lua.(*lua.LTable); {
	case isTable && s.onlyData(t), v.kind == frozen:
		return value{kind: frozen}
	case v.kind == param || v.kind == inParam:
		return value{kind: inParam, name: v.name}
	case v.kind == typed:
		return ofType(luacats.Item(v.name))
	}
	return value{}
}

// onlyData reports whether a write to anything inside t is sure to fail: it holds no Go value, and no metatable steps in.
func (s *Survey) onlyData(t *lua.LTable) bool {
	if plain, done := s.plain[t]; done {
		return plain
	}
	tables, seen, plain := []*lua.LTable{t}, map[*lua.LTable]bool{t: true}, true
	for i := 0; i < len(tables) && plain; i++ {
		plain = refusesWrites(tables[i]) && metafield(tables[i], "__index").Type() != lua.LTFunction
		for _, v := range proxy.Entries(tables[i]) {
			if inner, ok := v.(*lua.LTable); ok && !seen[inner] {
				tables, seen[inner] = append(tables, inner), true
			}
			plain = plain && v.Type() != lua.LTUserData
		}
	}
	s.plain[t] = plain
	return plain
}

func metafield(t *lua.LTable, name string) lua.LValue {
	if meta := sandbox.Metatable(t); meta != nil {
		return meta.RawGetString(name)
	}
	return lua.LNil
}

func refusesWrites(t *lua.LTable) bool {
	return sandbox.Frozen(t) && metafield(t, "__newindex") == lua.LNil
}

// maxInheritance ends the search through metatables that lead back to themselves.
const maxInheritance = 16

// field returns t[key], and whether that is known without running code.
func field(t *lua.LTable, key lua.LValue) (lua.LValue, bool) {
	for range maxInheritance {
		v, index := sandbox.RawGet(t, key), metafield(t, "__index")
		if v != lua.LNil || index == lua.LNil {
			return v, sandbox.Frozen(t)
		}
		var inherits bool
		if t, inherits = index.(*lua.LTable); !inherits {
			break
		}
	}
	return lua.LNil, false
}
