package proxy

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
)

// Words are the two words of an interface value. Thunks test the first and read through the second.
type Words struct {
	Type uintptr
	Data unsafe.Pointer
}

// Split returns the words of x.
func Split(x any) Words { return *(*Words)(unsafe.Pointer(&x)) }

func (w Words) join() any { return *(*any)(unsafe.Pointer(&w)) }

func wordOf(t reflect.Type) uintptr { return Split(reflect.Zero(t).Interface()).Type }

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
	recent  [64]atomic.Pointer[Type]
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

// TypeOf returns how scripts see the dynamic type of x.
func (r *Registry) TypeOf(x any) *Type {
	word := Split(x).Type
	slot := &r.recent[word>>5%uintptr(len(r.recent))]
	t := slot.Load()
	if t == nil || t.Word != word {
		t = r.TypeFor(reflect.TypeOf(x))
		slot.Store(t)
	}
	return t
}

// TypeFor is TypeOf for a type.
func (r *Registry) TypeFor(goType reflect.Type) *Type {
	known, ok := r.types.Load(goType)
	if !ok {
		known, _ = r.types.LoadOrStore(goType, r.newType(goType))
	}
	t, _ := known.(*Type)
	return t
}

type typeKind uint8

const (
	// opaqueType values can be held and passed back, and have only the methods that the host lists.
	opaqueType typeKind = iota
	structType
	listType
	mapType
	funcType
)

// Type is a Go type as scripts see it. T and *T are two Types: the first is a copy, the second a handle or a live view.
type Type struct {
	Name string
	// Go is the type that is pointed to, or the type itself.
	Go   reflect.Type
	Word uintptr
	// Free says that any agent may do as it likes with a value of this type.
	Free bool

	kind    typeKind
	pointer bool
	// inline types are stored in the interface's data word itself, rather than behind it.
	inline  bool
	fields  map[string]*Field
	methods map[string]*Method
	// item reads and writes the items of a list.
	item *Cell
	// find, if it is not nil, reads the entries of a map.
	find     finder
	registry *Registry
}

func (r *Registry) newType(goType reflect.Type) *Type {
	t := &Type{
		Go: goType, Word: wordOf(goType), pointer: goType.Kind() == reflect.Pointer, registry: r,
		fields: map[string]*Field{}, methods: map[string]*Method{},
	}
	if t.pointer {
		t.Go = goType.Elem()
	}
	t.inline = !t.pointer && Split(reflect.Zero(goType).Interface()).Data == nil
	if t.Name = t.Go.Name(); t.Name == "" {
		t.Name = t.Go.String()
	}
	switch t.Go.Kind() {
	case reflect.Struct:
		t.kind = structType
	case reflect.Slice, reflect.Array:
		t.kind, t.item = listType, r.newCell(t.Go.Elem(), !t.pointer && t.Go.Kind() == reflect.Array)
	case reflect.Map:
		t.kind, t.find = mapType, newFinder(t.Go)
	case reflect.Func:
		t.kind = funcType
	default:
	}
	// A slice or a map is known to be the agent's own only when it is seen in place, through a field that is.
	refers := t.Go.Kind() == reflect.Slice || t.kind == mapType
	t.Free = !r.Isolated || t.pointer == refers || t.Go.Kind() == reflect.Array || r.exposed[t.Go].Owned
	if t.kind == structType {
		for _, f := range bt.Fields(t.Go) {
			t.fields[f.Key] = newField(t, f)
		}
	}
	for _, source := range append([]reflect.Type{t.Go}, embeddedTypes(t.Go)...) {
		t.addMethods(r.exposed[source])
	}
	for _, e := range r.interfacesOf(t.Go) {
		t.addMethods(e)
	}
	return t
}

// interfacesOf returns the exposed interfaces that a pointer to t implements, by name.
func (r *Registry) interfacesOf(t reflect.Type) (found []Exposure) {
	for _, e := range r.exposed {
		if e.Type.Kind() == reflect.Interface && reflect.PointerTo(t).Implements(e.Type) {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, func(a, b Exposure) int { return strings.Compare(a.Type.String(), b.Type.String()) })
	return found
}

func (t *Type) addMethods(e Exposure) {
	for name, fn := range e.Methods {
		if t.fields[name] == nil && t.methods[name] == nil {
			t.methods[name] = newMethod(t, name, fn, slices.Contains(e.Shared, name))
		}
	}
}

// Handle reports whether values of the type are pointers to structs, which are equal only if they are the same.
func (t *Type) Handle() bool { return t.pointer && t.kind == structType }

// Field returns the field of that name, or nil.
func (t *Type) Field(name string) *Field { return t.fields[name] }

// Method returns the method of that name, or nil.
func (t *Type) Method(name string) *Method { return t.methods[name] }

// Members returns the names of the fields and methods, in order.
func (t *Type) Members() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(t.fields)), maps.Keys(t.methods))
	slices.Sort(names)
	return names
}

func (t *Type) unknown(m *Machine, name string) {
	m.VM.Charge(tableCost * (len(t.fields) + len(t.methods)))
	hint := "scripts see only fields with a `lua:\"name\"` tag, and the methods given to Expose"
	Raisef(suggest.Hint(name, t.Members(), hint), "%s has no field or method %v", t.Name, bt.String(name))
}
