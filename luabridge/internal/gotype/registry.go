// Package gotype is how scripts see the host's Go values: fields, methods, lists and maps, and with workers, who may
// use which.
//
// A pointer is a handle. A struct, an array or an id is a copy, which lies in the machine's arena until it is stored.
// A slice or a map that came from a field is a pointer to a copy of its header, and is wrapped if it is read-only.
package gotype

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/btlua/btlua/bt"
)

// Registry knows the Go types that scripts meet. It is safe for concurrent use.
type Registry struct {
	// Isolated says that agents tick on several goroutines, so that one may see only the shared members of another.
	Isolated bool
	// Forms converts values by reflection, and layouts are short cuts for it.
	Forms bt.Types
	// Report, if set, is told of the errors that have no script to end. Any goroutine may call it.
	Report func(*bt.Diagnostic)

	exposed map[reflect.Type]Exposure
	types   sync.Map
}

// NewRegistry checks what the host has exposed.
func NewRegistry(exposures []Exposure, isolated bool) (*Registry, error) {
	r := &Registry{Isolated: isolated, Forms: bt.Types{}, exposed: map[reflect.Type]Exposure{}}
	var order []reflect.Type
	for _, e := range exposures {
		if e.Type = pointee(e.Type); r.exposed[e.Type].Type == nil {
			order = append(order, e.Type)
		}
		r.exposed[e.Type] = r.exposed[e.Type].merge(e)
	}
	seen := map[reflect.Type]bool{}
	for _, tagged := range []bool{true, false} { // a Tag covers a struct, however else that is reached
		for _, t := range order {
			if tagged == (r.exposed[t].Tag != "") {
				r.findFields(t, "", seen)
			}
		}
	}
	var problems bt.Diagnostics
	for _, t := range order {
		r.Forms[t] = r.form(r.exposed[t])
		c := checker{Exposure: r.exposed[t], fields: r.Forms.Fields(t)}
		c.checkMarks()
		c.checkFields()
		c.checkMembers()
		problems = append(problems, c.problems...)
	}
	return r, problems.Err()
}

// receives reports whether a value of type t, a pointer to one or a part that it embeds can be the parameter.
func receives(param, t reflect.Type) bool {
	return fits(t, param) || slices.ContainsFunc(embeddedFields(t), func(f reflect.StructField) bool { return fits(f.Type, param) })
}

// embeddedTypes lists the types that t embeds, the nearest first.
func embeddedTypes(t reflect.Type) (types []reflect.Type) {
	for _, f := range embeddedFields(t) {
		types = append(types, pointee(f.Type))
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
