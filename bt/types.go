package bt

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/suggest"
)

// Types says how Go types convert to and from Values where their kinds and tags do not. Package luabridge makes one
// from what the host exposes. It must not change once it is in use. A nil Types goes by kinds and tags alone.
type Types map[reflect.Type]Form

// Form says how one Go type converts; see [Types].
type Form struct {
	// Fields, if set, takes the place of the tagged fields. A table then stands for a pointer to the type too.
	Fields []Field
	// Names makes the type an enum, and Named holds the name of each of its values.
	Names map[string]any
	Named map[any]string
	// An ID stays a Go value even if it is a number or a string.
	// With Handle, a pointer to the type stays a pointer, instead of becoming what it points to.
	ID, Handle bool
}

// Fields returns the fields that scripts and tables may name in a struct, or in an array that is a vector.
func (ts Types) Fields(t reflect.Type) []Field {
	if fields := ts[t].Fields; fields != nil || t.Kind() != reflect.Struct {
		return fields
	}
	return Fields(t)
}

// Optional reports whether t is a pointer to a number, a string, a boolean or an id, which converts to that value or nil.
func (ts Types) Optional(t reflect.Type) bool {
	return ts != nil && t.Kind() == reflect.Pointer && (isScalar(t.Elem()) && !ts[t.Elem()].Handle || ts[t.Elem()].ID)
}

func isScalar(t reflect.Type) bool { return t.Kind() <= reflect.Float64 || t.Kind() == reflect.String }

// ValueOf is the function of that name, but keeps ids, names the values of enums, and follows pointers to scalars.
func (ts Types) ValueOf(x any) Value {
	v := ValueOf(x)
	if ts == nil || v.IsNil() {
		return v
	}
	t := reflect.TypeOf(x)
	if ts.Optional(t) {
		return ts.reflected(reflect.ValueOf(x).Elem())
	}
	if v.Object() != nil {
		return v
	}
	if form := ts[t]; form.ID {
		return Object(x)
	} else if form.Named != nil {
		if name, ok := form.Named[x]; ok {
			return String(name)
		}
	}
	return v
}

// Handle is [Types.ValueOf] for an entity, which stays a pointer whatever it points to.
func (ts Types) Handle(actor any) Value {
	if v := ValueOf(actor); v.Object() != nil {
		return v
	}
	return ts.ValueOf(actor)
}

// Handle returns the agent's actor as scripts see it.
func (a *Agent) Handle() Value { return a.crowd.Types.Handle(a.actor) }

func (ts Types) reflected(r reflect.Value) Value {
	if !r.IsValid() {
		return Value{}
	}
	return ts.ValueOf(r.Interface())
}

// Decode is [Value.Decode], but takes names for enums and scalars for pointers to them.
func (ts Types) Decode(v Value, dst reflect.Value) error { return decoder{Types: ts}.value(v, dst) }

// Table is [Value.Table], but converts the entries of a Go slice, array or map as ts does.
func (ts Types) Table(v Value) (Table, bool) {
	t, ok := v.Table()
	if g, isGo := t.(goTable); isGo {
		g.types = ts
		return g, true
	} else if view, wraps := t.(interface{ Through(Types) Table }); wraps {
		return view.Through(ts), true
	}
	return t, ok
}

// Member returns the entry of a table or the field of a Go value that has that name, or nil.
func (ts Types) Member(v Value, name string) Value {
	if r := reflect.Indirect(reflect.ValueOf(v.Object())); r.IsValid() {
		for _, f := range ts.Fields(r.Type()) {
			if field, err := f.in(r); f.Key == name && err == nil {
				return ts.reflected(field)
			}
		}
	}
	if table, ok := ts.Table(v); ok {
		return table.Get(String(name))
	}
	return Value{}
}

// Describe is [Value.String], but shows a struct by the fields that ts gives it.
func (ts Types) Describe(v Value) string {
	if x := v.Object(); x != nil && ts[pointee(reflect.TypeOf(x))].Fields != nil {
		return string(ts.describeObject(nil, x, 2))
	}
	return v.String()
}

func (f Form) decodeName(v Value, dst reflect.Value) error {
	name, named := v.Text()
	if x, ok := f.Names[name]; ok && named {
		dst.Set(reflect.ValueOf(x))
		return nil
	}
	names := slices.Sorted(maps.Keys(f.Names))
	hint := suggest.Hint(name, names, "")
	if hint == "" {
		const shown = 12
		hint = `it has "` + strings.Join(names[:min(len(names), shown)], `", "`) + `"`
		if len(names) > shown {
			hint += ", …"
		}
	}
	return fmt.Errorf("%v is not the name of a %s (%s)", v, dst.Type().Name(), hint)
}

// Axes returns the fields x, y, z and w of a struct or an array of two to four numbers, and nil for any other type.
// They follow the order of a struct's fields, unless those are all named for axes.
func Axes(t reflect.Type) (axes []Field) {
	switch {
	case t.Kind() == reflect.Array && t.Len() <= len(axisNames):
		for i := range t.Len() {
			axes = append(axes, Field{StructField: reflect.StructField{Type: t.Elem(), Index: []int{i}, Offset: uintptr(i) * t.Elem().Size()}})
		}
	case t.Kind() == reflect.Struct && t.NumField() <= len(axisNames):
		for f := range t.Fields() {
			axes = append(axes, Field{StructField: f, Key: strings.ToLower(f.Name)})
		}
	}
	if len(axes) < 2 || slices.ContainsFunc(axes, func(f Field) bool { return !f.IsExported() || TypeOf(reflected(reflect.Zero(f.Type))) != NumberType }) {
		return nil
	}
	if slices.ContainsFunc(axes, func(f Field) bool { return !slices.Contains(axisNames[:], f.Key) }) {
		for i := range axes {
			axes[i].Key = axisNames[i]
		}
	}
	slices.SortFunc(axes, func(a, b Field) int {
		return cmp.Compare(slices.Index(axisNames[:], a.Key), slices.Index(axisNames[:], b.Key))
	})
	return axes
}

var axisNames = [...]string{"x", "y", "z", "w"}

// guessFields is Fields. Without a Types to ask, it takes a short array, or a struct of X, Y and Z, for a vector.
func (ts Types) guessFields(t reflect.Type) []Field {
	if fields := ts.Fields(t); len(fields) > 0 || ts != nil {
		return fields
	}
	axes := Axes(t)
	if slices.ContainsFunc(axes, func(f Field) bool { return f.Name != "" && !strings.EqualFold(f.Name, f.Key) }) {
		return nil
	}
	return axes
}
