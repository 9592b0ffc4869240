package survey

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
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
	squad         // is bt.squad
	node          // is a kind of node, or a leaf
	iterator      // goes through the value that is in lua
)

// value is what is known of an expression. The zero value is nothing.
type value struct {
	kind kind
	// lua is a constant, as bt.Value.Interface gives it.
	lua  any
	name string
	// may is zero if the value may be anything.
	may Results
	// scripted says that the type is one that a script declares, and so binds nobody.
	scripted bool
	// from is the indexing that gave it, if it may be a method or a name that a frozen table lacks.
	from *syntax.Expr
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
	case nil:
		return Nil
	case false:
		return False
	case bt.Failure.String():
		return Failure
	case bt.Running.String():
		return Running
	}
	return Success
}

func (v value) text() (string, bool) {
	s, ok := v.lua.(string)
	return s, ok
}

func (v value) value() lua.Value {
	if v.kind != constant {
		return lua.Value{}
	}
	return bt.ValueOf(v.lua)
}

func ofType(luaType string) value {
	if luaType == "" {
		return value{}
	}
	return value{kind: typed, name: luaType}
}

func (s *Survey) constant(v lua.Value) value {
	if _, isNode := v.Object().(script.Element); isNode {
		return value{kind: node}
	}
	if _, isSquad := v.Object().(leaf.Squad); isSquad {
		return value{kind: squad}
	}
	if kind := lua.Type(v); kind == "userdata" || kind == "function" && s.handles[lua.Address(v)] != "" {
		return s.gameValue(s.handles[lua.Address(v)])
	}
	return value{kind: constant, lua: v.Interface()}
}

// item returns what is known of any one item of v.
func (s *Survey) item(v value) value {
	switch t, isTable := v.lua.(*lua.Table); {
	case isTable && s.onlyData(t), v.kind == frozen:
		return value{kind: frozen}
	case v.kind == param || v.kind == inParam:
		return value{kind: inParam, name: v.name}
	case v.kind == typed:
		return ofType(definitions.Item(v.name))
	}
	return value{}
}

// onlyData reports whether a write to anything inside t is sure to fail: it holds no Go value, and no metatable steps in.
func (s *Survey) onlyData(t *lua.Table) bool {
	if plain, done := s.plain[t]; done {
		return plain
	}
	tables, seen, plain := []*lua.Table{t}, map[*lua.Table]bool{t: true}, true
	for i := 0; i < len(tables) && plain; i++ {
		plain = refusesWrites(tables[i]) && lua.Type(metafield(tables[i], "__index")) != "function"
		for _, v := range tables[i].All() {
			if inner, ok := v.Object().(*lua.Table); ok && !seen[inner] {
				tables, seen[inner] = append(tables, inner), true
			}
			plain = plain && lua.Type(v) != "userdata"
		}
	}
	s.plain[t] = plain
	return plain
}

func metafield(t *lua.Table, name string) lua.Value {
	if meta := t.Meta(); meta != nil {
		return meta.Named(name)
	}
	return lua.Value{}
}

func refusesWrites(t *lua.Table) bool {
	return t.Frozen() && metafield(t, "__newindex").IsNil()
}

// maxInheritance ends the search through metatables that lead back to themselves.
const maxInheritance = 16

// field returns t[key], and whether that is known without running code.
func field(t *lua.Table, key lua.Value) (lua.Value, bool) {
	for range maxInheritance {
		v, index := t.Get(key), metafield(t, "__index")
		if !v.IsNil() || index.IsNil() {
			return v, t.Frozen()
		}
		var inherits bool
		if t, inherits = index.Object().(*lua.Table); !inherits {
			break
		}
	}
	return lua.Value{}, false
}
