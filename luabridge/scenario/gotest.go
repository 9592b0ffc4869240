package scenario

import (
	"io/fs"
	"reflect"
	"testing"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// Test runs every scenario in fsys as a subtest of t, named after its file and itself. What scripts print goes to the
// subtest's log. It fails t if the scripts do not load, or have no scenario.
func Test(t *testing.T, fsys fs.FS, config Config) {
	t.Helper()
	suite, err := Load(fsys, nil, config)
	if err != nil {
		t.Fatalf("the scripts do not load:\n%v", err)
	}
	if len(suite.scenarios) == 0 {
		t.Fatal("there is no scenario: they are in files whose names end in _scenario.lua")
	}
	for _, scenario := range suite.scenarios {
		t.Run(scenario.file.name+"/"+scenario.Name, func(t *testing.T) {
			t.Helper()
			result := suite.Run(t.Context(), scenario)
			if result.Output != "" {
				t.Log(result.Output)
			}
			if err := result.Err(); err != nil {
				t.Errorf("the scenario at %v failed:\n%v", scenario.Pos, err)
			}
		})
	}
}

// ActorsOf is a [Config.Actor] that makes each actor a new *T, with its tagged fields set from the scenario's table.
// A field that T lacks is an error in a plain table. In an object with a metatable, which stands in for a T where there
// is no Go, it is the object's own and is left out.
func ActorsOf[T any](_ string, given bt.Value) (any, error) {
	actor := new(T)
	if standIn, ok := given.Object().(*lua.Table); ok && standIn.Meta() != nil {
		fields := map[string]bt.Value{}
		for _, field := range bt.Fields(reflect.TypeFor[T]()) {
			if v := standIn.Get(bt.String(field.Key)); !v.IsNil() {
				fields[field.Key] = v
			}
		}
		given = bt.ValueOf(fields)
	}
	return actor, given.Decode(reflect.ValueOf(actor).Elem())
}
