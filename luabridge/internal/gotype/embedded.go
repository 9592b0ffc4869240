package gotype

import (
	"reflect"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// embeddedFields lists the fields that t embeds, the nearest first.
func embeddedFields(t reflect.Type) []reflect.StructField {
	if t.Kind() != reflect.Struct {
		return nil
	}
	fields := slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return !f.Anonymous })
	slices.SortStableFunc(fields, func(a, b reflect.StructField) int { return len(a.Index) - len(b.Index) })
	return fields
}

// fits reports whether a value of type t, what it points to or a pointer to it can be the parameter.
func fits(t, param reflect.Type) bool {
	return t.AssignableTo(param) || reflect.PointerTo(t).AssignableTo(param) || t.Kind() == reflect.Pointer && t.Elem() == param
}

// partOf returns the way from an owner to the embedded part that a method receives, or nil if it receives the whole.
func partOf(owner *Type, param reflect.Type) func(*lua.Machine, object) lua.Value {
	fields := embeddedFields(owner.Go)
	i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return fits(f.Type, param) })
	if i < 0 || fits(owner.Go, param) {
		return nil
	}
	part := newField(owner, bt.Field{StructField: fields[i], Key: fields[i].Name}, false)
	inPlace := lua.WordOf(reflect.PointerTo(part.Type))
	return func(m *lua.Machine, whole object) lua.Value {
		if part.Type.Kind() != reflect.Pointer {
			return inPlace.Value(part.address(whole.address()))
		}
		v := part.layout.Load(m, part.address(whole.address()), syntax.Read)
		if v.IsNil() {
			lua.Raisef("", "the %s that this %s embeds is nil", part.Name, owner.Name)
		}
		return v
	}
}
