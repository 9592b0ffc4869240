package scenario

import (
	"cmp"
	"fmt"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/host"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// readDefinitions returns what the files of definitions say. A file that does not parse is left for the load to report.
func (s *Suite) readDefinitions(names []string) (*definitions.Declarations, bt.Diagnostics) {
	declared := definitions.New()
	var problems bt.Diagnostics
	for _, name := range names {
		if !script.IsLua(name) || script.IsScenario(name) || script.IsVendored(name) {
			continue
		}
		if file, err := s.read(name); err == nil && script.IsDefinitions(file.Source) {
			problems = append(problems, declared.ReadDefinitions(file)...)
		}
	}
	return declared, problems
}

// useDefinitions gives the scripts what the definitions declare, unless the host is a whole game. It reports whether it did.
func (s *Suite) useDefinitions(config *host.Config, declared *definitions.Declarations) bool {
	whole := len(config.Exposures)+len(config.Globals)+len(config.Leaves)+len(config.Kinds)+len(config.Trees)+len(config.Modules) > 0 && !s.config.Partial
	if declared.Describes(definitions.Actor) || len(declared.Globals) > 0 {
		for _, t := range vectors {
			config.Exposures = append(config.Exposures, gotype.Exposure{Type: t, Vector: true})
		}
	}
	if whole {
		return false
	}
	declared.Complete(config, func(name, luaType string) bt.Value {
		switch {
		case definitions.Item(luaType) != "" && declared.Globals[name].Empty:
			return lua.NewTable().Value()
		case declared.Describes(luaType) || definitions.SignatureOf(luaType).Known:
			return bt.Object(absentee{s, name})
		}
		return bt.Value{}
	})
	return true
}

// absentee is a global of the game's of which the definitions give only the type. A file may keep it in a variable as
// it loads. To use it is to use what the scenario has given to sim:global.
type absentee struct {
	suite *Suite
	name  string
}

func (a absentee) given() lua.Value {
	var given lua.Value
	if s := a.suite.playing; s != nil {
		given = s.globals[a.name]
	}
	if given.IsNil() {
		panic(&lua.Error{
			Code: "undefined-global", Message: fmt.Sprintf("only the game has the value of the global `%s`", a.name),
			Hint: fmt.Sprintf("for leaves, stand in for it with sim:global(%q, …); or %s", a.name, definitions.BuildHint),
		})
	}
	return given
}

// Describe implements lua.Object.
func (a absentee) Describe() string { return "the game's " + a.name }

// Index implements lua.Object. A method gets the scenario's table as self.
func (a absentee) Index(m *lua.Machine, key lua.Value) lua.Value {
	given := a.given()
	v := m.Index(m.At, given, key, syntax.Read)
	if lua.FunctionOf(v) == nil {
		return v
	}
	return lua.NewNative(lua.FunctionOf(v).Name, func(c lua.Call) lua.Value {
		args := append([]lua.Value{}, c.Args()...)
		if c.Arg(1).Object() == a {
			args[0] = given
		}
		return c.Callback(lua.Via(cmp.Or(lua.FunctionOf(v).Name, a.name)), v, args...)
	}).Value()
}

// SetIndex implements lua.Object.
func (a absentee) SetIndex(m *lua.Machine, key, value lua.Value) {
	m.SetIndex(m.At, a.given(), key, value, nil)
}

// Call implements lua.Callable.
func (a absentee) Call(c lua.Call) lua.Value {
	return c.Callback(lua.Via(a.name), a.given(), append([]lua.Value{}, c.Args()...)...)
}
