package gotype

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
)

// Exposure is what a host says about one of its types. See the marks of package luabridge.
type Exposure struct {
	Type       reflect.Type
	Methods    map[string]any
	Properties map[string]Property
	Fields     map[string]string
	Tag        string
	// Names is set for an enum.
	Names map[string]any
	// Shared names the members that any agent may use at any time, and Owned says that no two agents reach one value.
	Shared            []string
	Owned, Vector, ID bool
}

// Property is a field that functions read and write. Set may be nil.
type Property struct{ Get, Set any }

func (p Property) writable() bool { return !bt.ValueOf(p.Set).IsNil() }

func (e Exposure) merge(more Exposure) Exposure {
	return Exposure{
		Type: more.Type, Methods: union(e.Methods, more.Methods), Properties: union(e.Properties, more.Properties),
		Fields: union(e.Fields, more.Fields), Tag: cmp.Or(more.Tag, e.Tag), Names: union(e.Names, more.Names),
		Shared: slices.Concat(e.Shared, more.Shared), Owned: e.Owned || more.Owned, Vector: e.Vector || more.Vector, ID: e.ID || more.ID,
	}
}

func union[V any](a, b map[string]V) map[string]V {
	if a == nil {
		return maps.Clone(b)
	}
	maps.Copy(a, b)
	return a
}

func isInteger(t reflect.Type) bool { return reflect.Int <= t.Kind() && t.Kind() <= reflect.Uintptr }

// isName reports whether t may be an enum, or an id that is no struct.
func isName(t reflect.Type) bool {
	return (isInteger(t) || t.Kind() == reflect.String) && t.PkgPath() != "" && t != durationType
}

// receiver returns the first parameter of a function, or nil.
func receiver(fn any) reflect.Type {
	if v := reflect.ValueOf(fn); v.Kind() == reflect.Func && !v.IsNil() && v.Type().NumIn() > 0 {
		return v.Type().In(0)
	}
	return nil
}

// isID reports whether the type's values stand for something else. A setter that takes a copy can mean nothing but that.
func (e Exposure) isID() bool {
	byPointer, id := false, false
	for _, fn := range e.Methods {
		byPointer, id = byPointer || receiver(fn) == reflect.PointerTo(e.Type), isInteger(e.Type)
	}
	for _, p := range e.Properties {
		byPointer = byPointer || receiver(p.Get) == reflect.PointerTo(e.Type) || receiver(p.Set) == reflect.PointerTo(e.Type)
		id = id || isName(e.Type) || p.writable()
	}
	return e.ID || id && !byPointer && e.mayBeID()
}

func (e Exposure) mayBeID() bool {
	aggregate := e.Type.Kind() == reflect.Struct || e.Type.Kind() == reflect.Array
	return (isName(e.Type) || aggregate && e.Type.Comparable()) && !e.Vector && e.Names == nil
}

// form works out how an exposed type converts.
func (r *Registry) form(e Exposure) bt.Form {
	form := bt.Form{Fields: r.Forms[e.Type].Fields, Names: e.Names, ID: e.isID()}
	form.Handle = !form.ID && e.Names == nil && len(e.Methods)+len(e.Properties) > 0
	if e.Names != nil && isName(e.Type) {
		form.Named = map[any]string{}
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(e.Names))) {
			form.Named[e.Names[name]] = name
		}
	}
	return form
}

// findFields gives a form to t if it has fields beyond those with a lua tag, and then to the types in them.
// The tag is that of the struct that holds t.
func (r *Registry) findFields(t reflect.Type, tag string, seen map[reflect.Type]bool) {
	for !seen[t] && !r.exposed[t].Vector && (t.Kind() == reflect.Pointer || isView(t)) {
		seen[t], t = true, t.Elem()
	}
	e := r.exposed[t]
	if e.Vector {
		r.Forms[t] = bt.Form{Fields: bt.Axes(t)}
	}
	if e.Vector || seen[t] || t.Kind() != reflect.Struct {
		return
	}
	seen[t] = true
	tagged := bt.Fields(t)
	if e.Tag != "" || len(tagged)+len(e.Fields) > 0 {
		tag = e.Tag
	}
	var fields []bt.Field
	add := func(f reflect.StructField, key string, flags []string) {
		if f.IsExported() && !slices.ContainsFunc(fields, func(g bt.Field) bool { return g.Key == key }) {
			fields = append(fields, bt.Field{StructField: f, Key: key, Flags: flags})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(e.Fields)) {
		words := strings.Split(e.Fields[key], ",")
		if f, ok := t.FieldByName(words[0]); ok {
			add(f, key, words[1:])
		}
	}
	slices.SortStableFunc(fields, func(a, b bt.Field) int { return slices.Compare(a.Index, b.Index) })
	for _, f := range tagged {
		add(f.StructField, f.Key, f.Flags)
	}
	visible := reflect.VisibleFields(t)
	slices.SortStableFunc(visible, func(a, b reflect.StructField) int { return len(a.Index) - len(b.Index) })
	for _, f := range visible {
		text, ok := f.Tag.Lookup(tag)
		key, _, _ := strings.Cut(text, ",")
		named := slices.ContainsFunc(fields, func(g bt.Field) bool { return slices.Equal(g.Index, f.Index) })
		if ok && key != "-" && !named && f.Tag.Get("lua") != "-" {
			add(f, cmp.Or(key, f.Name), nil)
		}
	}
	for _, part := range embeddedFields(t) {
		r.findFields(part.Type, "", seen)
		if inner := pointee(part.Type); inner.Kind() == reflect.Struct {
			for _, f := range r.Forms[inner].Fields {
				f.Index = slices.Concat(part.Index, f.Index)
				add(f.StructField, f.Key, f.Flags)
			}
		}
	}
	if len(fields) > len(tagged) || len(e.Fields) > 0 {
		r.Forms[t] = bt.Form{Fields: fields}
	}
	for _, f := range fields {
		r.findFields(f.Type, tag, seen)
	}
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// checker lists what is wrong with an exposure.
type checker struct {
	Exposure
	fields   []bt.Field
	problems bt.Diagnostics
}

func (c *checker) failIf(wrong bool, hint, format string, args ...any) bool {
	if wrong {
		c.problems = append(c.problems, &bt.Diagnostic{
			Code: "bad-exposure", Message: fmt.Sprintf("cannot expose %v: ", c.Type) + fmt.Sprintf(format, args...), Hint: hint,
		})
	}
	return wrong
}

func (c *checker) isField(name string) bool {
	return slices.ContainsFunc(c.fields, func(f bt.Field) bool { return f.Key == name })
}

func (c *checker) checkMarks() {
	c.failIf(c.Vector && bt.Axes(c.Type) == nil, "", "a vector must be an array of two to four numbers, or a struct that exports as many")
	c.failIf(c.Vector && (len(c.Fields) > 0 || c.Tag != ""), "", "a vector's fields are x, y, z and w, so it takes no Fields or Tag")
	c.failIf(c.ID && !c.mayBeID(), "", "an id must be a named integer or string, or a struct that Go can compare")
	c.failIf(c.Tag != "" && len(c.fields) == 0, "", "it has no exported field with a %q tag", c.Tag)
	if c.Names != nil {
		c.failIf(!isName(c.Type), "convert the values to the type that fields and methods have", "an enum must be a named integer or string")
		c.failIf(len(c.Names) == 0, "", "the enum has no names")
		c.failIf(len(c.Properties) > 0, "", "an enum is a string in scripts, and has no properties")
	}
	for _, name := range c.Shared {
		c.failIf(c.Methods[name] == nil && c.Properties[name].Get == nil && !c.isField(name), "", "%q is marked shared, but is not one of its members", name)
	}
}

func (c *checker) checkFields() {
	if c.Type.Kind() != reflect.Struct {
		c.failIf(len(c.Fields) > 0, "", "only a struct has fields")
		return
	}
	var names []string
	for _, f := range reflect.VisibleFields(c.Type) {
		tag := f.Tag.Get("lua")
		c.failIf(tag != "" && tag != "-" && !f.IsExported(), "", "the field %s has a tag, but is not exported", f.Name)
		if f.IsExported() {
			names = append(names, f.Name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.Fields)) {
		name, _, _ := strings.Cut(c.Fields[key], ",")
		c.failIf(!slices.Contains(names, name), suggest.Hint(name, names, "Fields maps the name in scripts to the name in Go"), "it has no exported field %q", name)
	}
	for _, f := range c.fields {
		for _, flag := range f.Flags {
			c.failIf(flag != "readonly" && flag != "shared" && flag != "optional", "", "the tag of %s has the flag %q; there are readonly and shared", f.Name, flag)
		}
	}
}

func (c *checker) checkFunc(what, name string, fn any) (ok bool) {
	v := reflect.ValueOf(fn)
	return !c.failIf(v.Kind() != reflect.Func || v.IsNil(), "", "the %s %q is not a function", what, name) &&
		!c.failIf(receiver(fn) == nil || !receives(receiver(fn), c.Type), "",
			"the %s %q must take the receiver first, as (*%s).Method does", what, name, c.Type.Name())
}

func (c *checker) checkMembers() {
	for _, name := range slices.Sorted(maps.Keys(c.Methods)) {
		if c.checkFunc("method", name, c.Methods[name]) {
			c.failIf(c.isField(name), "", "%q is both a field and a method", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Properties)) {
		p := c.Properties[name]
		c.failIf(c.isField(name) || c.Methods[name] != nil, "", "%q is both a property and a field or a method", name)
		if c.checkFunc("getter of", name, p.Get) {
			t := reflect.TypeOf(p.Get)
			c.failIf(t.NumIn() != 1 || results(t) != 1 && (results(t) != 2 || t.Out(1).Kind() != reflect.Bool), "",
				"the getter of %q must take only the receiver and return a value, not be a %v", name, t)
		}
		if p.writable() && c.checkFunc("setter of", name, p.Set) {
			t := reflect.TypeOf(p.Set)
			c.failIf(t.NumIn() != 2 || t.IsVariadic(), "", "the setter of %q must take the receiver and a value, not be a %v", name, t)
		}
	}
}

// results counts those of a function, without a trailing error.
func results(t reflect.Type) int {
	if n := t.NumOut(); n > 0 && t.Out(n-1) == reflect.TypeFor[error]() {
		return n - 1
	}
	return t.NumOut()
}
