package scenario

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// actorFor returns the actor for what sim:spawn is given: a Go one if the host makes those, and else a stand-in.
func (s *sim) actorFor(tree string, given lua.Value) any {
	if given.IsNil() {
		given = lua.NewTable().Value()
	}
	table := lua.TableOf(given)
	if table == nil {
		return given.Interface()
	}
	var actor any
	var err error
	switch config, values := s.suite.config, (spawned{table, s.Types, &s.machine.Machine}); {
	case config.Actor != nil:
		actor, err = config.Actor(tree, bt.Object(values))
	case len(config.Actors) > 0:
		actor, err = values.makeBestOf(config.Actors)
	}
	if err != nil {
		lua.Check(fmt.Errorf("cannot make a Go actor for %s: %w", tree, err))
	}
	if actor != nil {
		return actor
	}
	class := definitions.Actor
	if hasMethods(table) {
		class += "?" // as for a handle, fields that the class lacks are then the table's own
	}
	refuse(s.declared.Fit(class, given), "this table cannot stand in for %s", s.declared.Title(class))
	s.standFor(given, definitions.Actor)
	return table
}

// spawned is the table that sim:spawn was given, with what the host says of its types.
type spawned struct {
	*lua.Table
	types   *gotype.Registry
	machine *lua.Machine
}

// ActorsOf is a [Config.Actor] that makes each actor a new *T, with its fields and properties set from the scenario's
// table. A field that T lacks is an error in a plain table. In an object with a metatable, which stands in for a T
// where there is no Go, it is the object's own and is left out, as any function is.
func ActorsOf[T any](_ string, given bt.Value) (any, error) {
	if values, ok := given.Object().(spawned); ok {
		return values.make(reflect.TypeFor[T]())
	}
	actor := new(T)
	return actor, given.Decode(reflect.ValueOf(actor).Elem())
}

// makeBestOf makes an actor of the first of the types that has the most of the table's fields.
func (v spawned) makeBestOf(actors []any) (any, error) {
	var best reflect.Type
	most := -1
	for _, actor := range actors {
		t := reflect.TypeOf(actor)
		if t != nil && t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t == nil || t.Kind() != reflect.Struct {
			return nil, fmt.Errorf("a %T is not a struct, and needs a function that makes it: set Actor", actor)
		}
		count, seen := 0, v.types.TypeFor(reflect.PointerTo(t))
		for key := range v.All() {
			if name, _ := key.Text(); seen.Field(name) != nil {
				count++
			}
		}
		if count > most {
			best, most = t, count
		}
	}
	return v.make(best)
}

func (v spawned) make(t reflect.Type) (any, error) {
	actor, standsIn := reflect.New(t), v.Meta() != nil || hasMethods(v.Table)
	if t.Kind() != reflect.Struct {
		return actor.Interface(), v.types.Forms.Decode(v.Value(), actor.Elem())
	}
	for key, value := range v.All() {
		if lua.FunctionOf(value) != nil {
			continue
		}
		name, _ := key.Text()
		switch known, err := v.types.Fill(v.machine, actor.Interface(), name, value); {
		case err != nil:
			return nil, fmt.Errorf("at %v: %w", key, err)
		case !known && !standsIn:
			message := fmt.Sprintf("%s has no field %v", t.Name(), key)
			if hint := suggest.Hint(name, v.types.TypeFor(actor.Type()).Members(), ""); hint != "" {
				message += " (" + hint + ")"
			}
			return nil, errors.New(message)
		}
	}
	return actor.Interface(), nil
}
