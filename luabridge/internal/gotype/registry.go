// Package gotype is how scripts see the host's Go values: fields, methods, lists and maps, and with workers, who may
// use which.
//
// A pointer is a handle. A struct or an array is a copy, which lies in the machine's arena until it is stored. A slice
// or a map that came from a field is a pointer to a copy of its header, and is wrapped if it is read-only.
package gotype

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/btlua/btlua/bt"
)

// Exposure is what a host says about one of its types.
type Exposure struct {
	Type    reflect.Type
	Methods map[string]any
	// Shared names the methods that any agent may call at any time, and Owned says that no two agents reach one value.
	Shared []string
	Owned  bool
}

// Registry knows the Go types that scripts meet. It is safe for concurrent use.
type Registry struct {
	// Isolated says that agents tick on several goroutines, so that one may see only the shared members of another.
	Isolated bool

	exposed map[reflect.Type]Exposure
	types   sync.Map
}

// NewRegistry checks what the host has exposed.
func NewRegistry(exposures []Exposure, isolated bool) (*Registry, error) {
	r := &Registry{Isolated: isolated, exposed: map[reflect.Type]Exposure{}}
	var problems bt.Diagnostics
	for _, e := range exposures {
		if e.Type.Kind() == reflect.Pointer {
			e.Type = e.Type.Elem()
		}
		problems = append(problems, e.check()...)
		merged := r.exposed[e.Type]
		methods := map[string]any{}
		maps.Copy(methods, merged.Methods)
		maps.Copy(methods, e.Methods)
		r.exposed[e.Type] = Exposure{e.Type, methods, slices.Concat(merged.Shared, e.Shared), merged.Owned || e.Owned}
	}
	return r, problems.Err()
}

func (e Exposure) check() (problems bt.Diagnostics) {
	fail := func(format string, args ...any) {
		problems = append(problems, &bt.Diagnostic{Code: "bad-exposure", Message: fmt.Sprintf("cannot expose %v: ", e.Type) + fmt.Sprintf(format, args...)})
	}
	var fields []bt.Field
	if e.Type.Kind() == reflect.Struct {
		fields = bt.Fields(e.Type)
		for _, f := range reflect.VisibleFields(e.Type) {
			if tag := f.Tag.Get("lua"); tag != "" && tag != "-" && !f.IsExported() {
				fail("the field %s has a tag, but is not exported", f.Name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Methods)) {
		fn := reflect.ValueOf(e.Methods[name])
		switch {
		case fn.Kind() != reflect.Func || fn.IsNil():
			fail("the method %q is not a function", name)
		case fn.Type().NumIn() == 0 || !receives(fn.Type().In(0), e.Type):
			fail("the method %q must take the receiver first, as (*%s).Method does", name, e.Type.Name())
		case slices.ContainsFunc(fields, func(f bt.Field) bool { return f.Key == name }):
			fail("%q is both a field and a method", name)
		}
	}
	for _, name := range e.Shared {
		if e.Methods[name] == nil {
			fail("%q is marked shared, but is not one of its methods", name)
		}
	}
	for _, f := range fields {
		for _, flag := range f.Flags {
			if flag != "readonly" && flag != "shared" && flag != "optional" {
				fail("the tag of %s has the flag %q; there are readonly and shared", f.Name, flag)
			}
		}
	}
	return problems
}

// receives reports whether a value of type t, a pointer to one or a part that it embeds can be the parameter.
func receives(param, t reflect.Type) bool {
	return fits(t, param) || slices.ContainsFunc(embeddedFields(t), func(f reflect.StructField) bool { return fits(f.Type, param) })
}

// embeddedTypes lists the types that t embeds, the nearest first.
func embeddedTypes(t reflect.Type) (types []reflect.Type) {
	for _, f := range embeddedFields(t) {
		if f.Type.Kind() == reflect.Pointer {
			types = append(types, f.Type.Elem())
		} else {
			types = append(types, f.Type)
		}
	}
	return types
}

// Exposed returns the exposed types, as pointers to them are seen, by name.
func (r *Registry) Exposed() []*Type {
	var types []*Type
	for t := range r.exposed {
		types = append(types, r.TypeFor(reflect.PointerTo(t)))
	}
	slices.SortFunc(types, func(a, b *Type) int { return strings.Compare(a.Name, b.Name) })
	return types
}

// TypeFor returns how scripts see a type.
func (r *Registry) TypeFor(goType reflect.Type) *Type {
	known, ok := r.types.Load(goType)
	if !ok {
		known, _ = r.types.LoadOrStore(goType, r.newType(goType))
	}
	t, _ := known.(*Type)
	return t
}
