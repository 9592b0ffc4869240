package luabridge

import (
	"maps"
	"reflect"

	gopher "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/host"
)

// Methods maps the names that scripts use to functions that take the receiver first, such as (*Guard).MoveTowards.
// A trailing error result, or a panic, becomes an error of the script. A name such as "__add" defines that operator.
//
// A parameter that is a func takes a Lua function, which may be called until the method returns, on its goroutine.
// If the Lua function fails, the func returns the error if it can, and else panics: so unlock with defer.
type Methods map[string]any

// Expose lets scripts call those methods on a T or a *T. They see a struct's fields that have a `lua:"name"` tag, and
// may write all but those tagged `lua:"name,readonly"`. The fields and exposed methods of embedded structs are
// promoted, as in Go. If T is an interface, every type that implements it has the methods.
//
// A pointer is a handle. A struct or an array is copied when read, and a slice or a map shares its items, as in Go.
func Expose[T any](methods Methods, marks ...Mark) Option {
	e := gotype.Exposure{Type: reflect.TypeFor[T](), Methods: methods, Fields: map[string]string{}, Properties: map[string]gotype.Property{}}
	for _, mark := range marks {
		mark.apply(&e)
	}
	return func(c *host.Config) { c.Exposures = append(c.Exposures, e) }
}

// Mark says more about an exposed type.
type Mark interface{ apply(*gotype.Exposure) }

type mark func(*gotype.Exposure)

func (m mark) apply(e *gotype.Exposure) { m(e) }

// Fields stands in for the tags of a struct that has none. It maps the names that scripts use to those of Go fields,
// which may be followed by a tag's flags: Fields{"x": "X", "id": "ID,readonly"}.
type Fields map[string]string

func (f Fields) apply(e *gotype.Exposure) { maps.Copy(e.Fields, f) }

// Tag shows a struct's fields under their names in another tag, such as "json". It also covers the structs in those
// fields that have no other way to show theirs.
func Tag(key string) Mark { return mark(func(e *gotype.Exposure) { e.Tag = key }) }

// Vector marks an array or a struct of two to four numbers. It gets the fields x, y, z and w, the operators +, -, *, /
// and ==, and the methods length, distance, dot and normalized. A table such as { x = 1, y = 2 } stands for one.
func Vector() Mark { return mark(func(e *gotype.Exposure) { e.Vector = true }) }

// Property gives the type a field that is read by get, a func(T) V, and written by set, a func(T, V). If set is nil,
// the field is read-only. Either may take a *T and have a trailing error. If get returns (V, bool), false stands for
// nil.
func Property(name string, get, set any) Mark {
	return mark(func(e *gotype.Exposure) { e.Properties[name] = gotype.Property{Get: get, Set: set} })
}

// ID marks an integer, a string or a small struct that stands for an entity. Scripts see it as a handle: it has
// members, [Runtime.Forget] can tell it from a number, and under [Workers] it belongs to the agent whose actor it is.
// An integer with methods or properties, and a type with a setter that takes it by value, need no mark.
func ID() Mark { return mark(func(e *gotype.Exposure) { e.ID = true }) }

// Shared tells [Workers] of methods that any agent may call on any value of the type, and of fields and properties that
// it may read, at the same time as other agents tick. Only the host may change those, between ticks.
// A field may also be marked by its tag, `lua:"pos,shared"`. One tagged `lua:"id,readonly"` is always shared.
func Shared(members ...string) Mark {
	return mark(func(e *gotype.Exposure) { e.Shared = append(e.Shared, members...) })
}

// Owned tells [Workers] that no two agents ever reach the same value of the type, such as an actor's inventory.
func Owned() Mark { return mark(func(e *gotype.Exposure) { e.Owned = true }) }

// Enum makes scripts see the values of T, a named integer or string type, as those names. They may give no other value.
// One that has no name reads as its number, and one that has several as the first in alphabetical order.
func Enum[T comparable](names map[string]T) Option {
	e := gotype.Exposure{Type: reflect.TypeFor[T](), Names: map[string]any{}}
	for name, value := range names {
		e.Names[name] = value
	}
	return func(c *host.Config) { c.Exposures = append(c.Exposures, e) }
}

// Module lets scripts require a module that is written for gopher-lua, by the loader that LState.PreloadModule takes.
// Modules are loaded once, on a state of their own, where workers take turns. They get copies of scripts' values.
func Module(name string, loader gopher.LGFunction) Option {
	return func(c *host.Config) {
		if c.Modules == nil {
			c.Modules = map[string]gopher.LGFunction{}
		}
		c.Modules[name] = loader
	}
}
