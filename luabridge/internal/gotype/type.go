package gotype

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

type typeKind uint8

const (
	// opaqueType values can be held and passed back, and have only the methods that the host lists.
	opaqueType typeKind = iota
	structType
	listType
	mapType
	funcType
	// wrapperType is sealed and placed, which say something about the value inside them.
	wrapperType
)

// Type is a Go type as scripts see it: its [lua.Class]. T and *T are two Types.
type Type struct {
	Name string
	// Go is the type that is pointed to, or the type itself.
	Go reflect.Type
	// Free says that any agent may do as it likes with a value of this type.
	Free bool
	// Fields lists the fields and the properties.
	Fields []*Field

	word    lua.Word
	kind    typeKind
	pointer bool
	// inline types are stored in the interface's data word itself, rather than behind it.
	inline bool
	// id is that of its form. A wary type is a free struct, except to agents whose actors are of that type.
	id, wary bool
	// reached says that this is a pointer to an array, which any agent may read but only its owner write.
	reached bool
	fields  map[string]*Field
	methods map[string]*Method
	// item reads and writes the items of a list, and sealedItem reads those of one that is read-only.
	item, sealedItem *lua.Layout
	// find, if it is not nil, reads the entries of a map.
	find finder
	// operators holds the metamethods, if there are any.
	operators *lua.Table
	copier    *copier
	vector    *vector
	registry  *Registry
}

func isInline(t reflect.Type) bool {
	_, data := lua.Parts(bt.Object(reflect.Zero(t).Interface()))
	return data == nil
}

func (r *Registry) newType(goType reflect.Type) *Type {
	t := &Type{
		Go: goType, word: lua.WordOf(goType), pointer: goType.Kind() == reflect.Pointer, registry: r,
		fields: map[string]*Field{}, methods: map[string]*Method{},
	}
	if t.word == sealedWord || t.word == placedWord {
		t.kind = wrapperType
		return t
	}
	if t.inline = !t.pointer && isInline(goType); t.pointer {
		t.Go = goType.Elem()
	}
	if t.Name = t.Go.Name(); t.Name == "" {
		t.Name = t.Go.String()
	}
	t.copier = newCopier(t.Go, t.word)
	// A slice or a map is known to be the agent's own only when it has come from a field that is.
	exposure := r.exposed[t.Go]
	refers := t.Go.Kind() == reflect.Slice || t.Go.Kind() == reflect.Map
	t.Free = !r.Isolated || t.pointer == refers || t.Go.Kind() == reflect.Array || exposure.Owned
	if t.id = r.Forms[goType].ID; r.Isolated && !exposure.Owned {
		t.Free, t.wary = t.Free && !t.id, !t.id && goType.Kind() == reflect.Struct && !exposure.Vector
		t.reached = t.pointer && t.Go.Kind() == reflect.Array
	}
	sources := []Exposure{exposure}
	for _, part := range embeddedTypes(t.Go) {
		sources = append(sources, r.exposed[part])
	}
	for _, f := range r.Forms.Fields(t.Go) {
		t.addField(newField(t, f, slices.ContainsFunc(sources, func(e Exposure) bool { return slices.Contains(e.Shared, f.Key) })))
	}
	switch t.Go.Kind() {
	case reflect.Struct:
		t.kind = structType
	case reflect.Slice, reflect.Array:
		t.kind, t.sealedItem = listType, r.newLayout(t.Go.Elem(), readOnly)
		if t.item = t.sealedItem; t.Free && (t.pointer || refers) {
			t.item = r.newLayout(t.Go.Elem(), writable)
		}
	case reflect.Map:
		t.kind, t.find = mapType, r.newFinder(t.Go)
	case reflect.Func:
		t.kind = funcType
		t.addOperator("__call", r.newCaller(t))
	default:
	}
	for _, e := range append(sources, r.interfacesOf(t.Go)...) {
		t.addMembers(e)
	}
	if exposure.Vector {
		t.addVectorMembers()
	} else if t.id {
		t.addIDOperators()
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

func (t *Type) addField(f *Field) { t.fields[f.Name], t.Fields = f, append(t.Fields, f) }

// addMembers adds the properties and methods whose names are still free.
func (t *Type) addMembers(e Exposure) {
	for _, name := range slices.Sorted(maps.Keys(e.Properties)) {
		if t.fields[name] == nil && t.methods[name] == nil {
			t.addField(newProperty(t, name, e.Properties[name], slices.Contains(e.Shared, name)))
		}
	}
	for name, fn := range e.Methods {
		if t.fields[name] == nil && t.methods[name] == nil {
			t.methods[name] = newMethod(t, name, fn, slices.Contains(e.Shared, name))
			if IsOperator(name) {
				t.addOperator(name, t.methods[name].operator(name))
			}
		}
	}
}

// isActorType reports whether a value of a wary type may be another agent's actor.
func (t *Type) isActorType(m *lua.Machine) bool {
	return t.wary && m.Run.Agent() != nil && reflect.TypeOf(m.Run.Actor()) == t.Go
}

// IsVector reports whether the host has marked the type as one.
func (t *Type) IsVector() bool { return t.vector != nil }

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

func (t *Type) unknown(m *lua.Machine, name string) {
	m.Charge(tableCost * (len(t.fields) + len(t.methods)))
	hint := "scripts see only fields with a `lua:\"name\"` tag, and the members given to Expose"
	if t.registry.Forms[t.Go].Fields != nil {
		hint = "it has " + syntax.Shorten(strings.Join(t.Members(), ", "), 200)
	}
	lua.Raisef(suggest.Hint(name, t.Members(), hint), "%s has no field or method %v", t.Name, bt.String(name))
}

// Member implements lua.Class.
func (t *Type) Member(name string) *lua.Member {
	if f := t.fields[name]; f != nil && f.direct {
		return &lua.Member{Layout: f.layout, Offset: f.offset, Guarded: !f.Public, Writable: f.Writable && !t.reached}
	} else if f != nil && f.get != nil && !t.wary {
		return f.member()
	}
	if m := t.methods[name]; m != nil {
		return &lua.Member{Method: m.lua.Value()}
	}
	return nil
}

// Index implements lua.Class.
func (t *Type) Index(m *lua.Machine, v, key lua.Value, access syntax.Access) lua.Value {
	return t.object(m, v).index(m, key, access)
}

// SetIndex implements lua.Class.
func (t *Type) SetIndex(m *lua.Machine, v, key, value lua.Value) {
	t.object(m, v).setIndex(m, key, value)
}

// Entry implements lua.Class.
func (t *Type) Entry(m *lua.Machine, v, key lua.Value) lua.Value {
	o := t.object(m, v)
	if o.kind == mapType {
		return o.entry(m, key)
	}
	return o.index(m, key, syntax.Read)
}

// Keys implements lua.Class.
func (t *Type) Keys(m *lua.Machine, v lua.Value) ([]lua.Value, bool) {
	return t.object(m, v).keys(m), true
}

// List implements lua.Class.
func (t *Type) List(m *lua.Machine, v lua.Value) (lua.List, bool) {
	if o := t.object(m, v); o.kind == listType {
		return o.list(), true
	}
	return lua.List{}, false
}

// Len implements lua.Class.
func (t *Type) Len(m *lua.Machine, v lua.Value) (int, bool) {
	o := t.object(m, v)
	if length, ok := o.operate(m, &lenEvent); ok {
		return lua.Integer(length)
	}
	switch o.kind {
	case listType:
		return o.list().Len(), true
	case mapType:
		return o.reflected().Len(), true
	default:
		lua.Raisef("", "attempt to get the length of %s", o.Name)
		return 0, false
	}
}

// Keep implements lua.Class.
func (t *Type) Keep(m *lua.Machine, v lua.Value) lua.Value {
	m.Allocate(int(t.Go.Size()))
	switch x := v.Object().(type) {
	case sealed:
		return bt.Object(sealed{m.Keep(x.Unwrap()).Object()})
	case placed:
		return bt.Object(placed{x.inner})
	}
	_, data := lua.Parts(v)
	return t.word.Value(t.copier.onHeap(data))
}

// Text implements lua.Class.
func (t *Type) Text(v lua.Value) string {
	if t.kind == wrapperType {
		t = t.registry.TypeFor(reflect.TypeOf(v.Object().(lua.Wrapper).Unwrap().Object()))
	}
	if _, spelt := v.Object().(fmt.Stringer); t.id && (spelt || len(t.registry.Forms.Fields(t.Go)) == 0 && !strings.HasPrefix(v.String(), t.Name+"(")) {
		return fmt.Sprint(v.Object())
	}
	if (t.kind == listType || t.kind == mapType) && t.vector == nil {
		return t.Name
	}
	return t.registry.Forms.Describe(Unseal(v))
}
