package scenario

import (
	"fmt"
	"reflect"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// standIn holds a table to the class that the definitions give the Go value for which it stands. The table stays
// itself, so it is equal to the one that the story made.
//
// The story, its stubs and the table's own methods play the game's part: they may set read-only fields, and use fields
// that the class lacks. Leaves may not.
type standIn struct {
	sim   *sim
	table *lua.Table
	class string
}

// The vectors of stand-ins are Go values, as the game's are. A cell's axes are whole numbers.
type (
	vector2 [2]float64
	vector3 [3]float64
	vector4 [4]float64
	cell2   [2]int64
	cell3   [3]int64
	cell4   [4]int64
)

var vectors = []reflect.Type{
	reflect.TypeFor[vector2](), reflect.TypeFor[vector3](), reflect.TypeFor[vector4](),
	reflect.TypeFor[cell2](), reflect.TypeFor[cell3](), reflect.TypeFor[cell4](),
}

// vectorType returns the Go type that serves for a class of vectors, or nil for any other type.
func (st *stage) vectorType(luaType string) reflect.Type {
	axes := st.declared.Dimensions(luaType)
	if axes < 2 {
		return nil
	}
	for _, e := range st.Exposures {
		if e.Vector && e.Type.Name() == st.declared.Title(luaType) {
			return e.Type // the host has the real one
		}
	}
	if x, _ := st.declared.Member(luaType, "x"); x.Type != "number" {
		return vectors[len(vectors)/2+axes-2]
	}
	return vectors[axes-2]
}

func refuse(misfit *definitions.Misfit, format string, args ...any) {
	if misfit != nil {
		lua.Raisef(misfit.Hint, "%s: %s", fmt.Sprintf(format, args...), misfit.Message)
	}
}

// standFor makes v a stand-in for a value of that type, if it is a table and the type is a class.
func (s *sim) standFor(v lua.Value, luaType string) {
	t := lua.TableOf(v)
	if t == nil || t.Frozen() || t.Intercepted() || !s.declared.Describes(luaType) {
		return
	}
	t.Intercept(standIn{s, t, luaType})
	s.stops = append(s.stops, func() { t.Intercept(nil) })
	for key, value := range t.All() {
		name, _ := key.Text()
		if member, _ := s.declared.Member(luaType, name); member.Type != "" {
			t.Put(key, s.asField(value, member.Type, true))
		}
	}
}

// asVector returns a pointer to a new vector if that is what the type is, and v is not an object of the story's own.
func (s *sim) asVector(v lua.Value, luaType string) (reflect.Value, bool) {
	if t := lua.TableOf(v); v.Object() == nil || t != nil && t.Meta() != nil {
		return reflect.Value{}, false
	}
	goType := s.vectorType(luaType)
	if goType == nil {
		return reflect.Value{}, false
	}
	vector := reflect.New(goType)
	return vector, s.Types.Forms.Decode(v, vector.Elem()) == nil
}

// asValue returns v as the game would hand a value of that type to scripts.
func (s *sim) asValue(v lua.Value, luaType string) lua.Value {
	if vector, ok := s.asVector(v, luaType); ok {
		return bt.Object(vector.Elem().Interface())
	}
	return v
}

// asField returns v as a stand-in keeps it. A table of the story's becomes a stand-in too.
func (s *sim) asField(v lua.Value, luaType string, fromStory bool) lua.Value {
	if vector, ok := s.asVector(v, luaType); ok {
		return bt.Object(vector.Interface())
	}
	if fromStory {
		s.standFor(v, luaType)
	}
	return v
}

// inLeaf reports whether the running code is one that the game would run too.
func (s *sim) inLeaf(m *lua.Machine) bool {
	if m.Run.Agent() == nil || s.inMethods > 0 {
		return false
	}
	l := m.Run.Use().Leaf()
	return l == nil || s.stubs[l.Name] == nil || !s.stubs[l.Name].made[l]
}

// member looks a key up, and if it must be in the class, raises the error for one that is not.
func (o standIn) member(key lua.Value, must bool) (name string, member definitions.Member) {
	name, named := key.Text()
	if !named {
		return "", member
	}
	member, missing := o.sim.declared.Member(o.class, name)
	if missing != nil && must {
		panic(&lua.Error{Message: missing.Message, Hint: missing.Hint, Code: "unknown-member"})
	}
	return name, member
}

// Read implements lua.Interceptor.
func (o standIn) Read(m *lua.Machine, key, found lua.Value, access syntax.Access) lua.Value {
	s, inLeaf := o.sim, o.sim.inLeaf(m)
	name, member := o.member(key, inLeaf)
	switch {
	case inLeaf && (lua.FunctionOf(found) != nil || found.IsNil() && definitions.SignatureOf(member.Type).Method):
		return s.method(method{lua.FunctionOf(m.Keep(found)), o.class, name, member.Type})
	case inLeaf && member.ReadOnly && access == syntax.Place && s.declared.Dimensions(member.Type) > 0:
		o.readOnly(name)
	case found.IsNil() && member.Type != "":
		found = s.asField(s.declared.Zero(member.Type), member.Type, true)
		if found.Object() != nil {
			o.table.Put(key, found)
		}
	}
	if access != syntax.Place && s.inMethods == 0 {
		return s.asValue(found, member.Type)
	}
	return found
}

func (o standIn) readOnly(name string) {
	lua.Raisef("", "cannot set %q of %s: it is read-only", name, o.sim.declared.Title(o.class))
}

// Write implements lua.Interceptor.
func (o standIn) Write(m *lua.Machine, key, value lua.Value) lua.Value {
	s, inLeaf, inStory := o.sim, o.sim.inLeaf(m), m.Run.Agent() == nil
	plainData := inStory && o.table.Meta() == nil && o.table.Get(key).IsNil() && lua.FunctionOf(value) == nil && !hasMethods(o.table)
	name, member := o.member(key, inLeaf || plainData)
	switch misfit := s.declared.Fit(member.Type, value); {
	case inLeaf && member.ReadOnly:
		o.readOnly(name)
	case inLeaf && definitions.SignatureOf(member.Type).Method:
		lua.Raisef("", "cannot set %q of %s: it is a method", name, s.declared.Title(o.class))
	case misfit != nil:
		refuse(misfit, "cannot set %q of %s", name, s.declared.Title(o.class))
	}
	return s.asField(m.Keep(value), member.Type, inStory)
}

func hasMethods(t *lua.Table) bool {
	for _, v := range t.All() {
		if lua.FunctionOf(v) != nil {
			return true
		}
	}
	return false
}

// method is a function of the story's, or nil, that stands for one of the game's. A global has no class.
type method struct {
	fn                   *lua.Function
	class, name, luaType string
}

// method returns the function that leaves call. It checks their arguments as the game would.
func (s *sim) method(f method) lua.Value {
	if wrapper, made := s.methods[f]; made {
		return wrapper
	}
	signature, title := definitions.SignatureOf(f.luaType), f.name
	if f.class != "" {
		title = s.declared.Title(f.class) + ":" + f.name
	}
	via := lua.Via(title)
	s.methods[f] = lua.NewNative(title, func(c lua.Call) lua.Value {
		args := make([]lua.Value, c.Count)
		for i, arg := range c.Args() {
			args[i] = c.Keep(arg)
		}
		// Definitions that are written by hand often leave self out, and then say nothing sure about arguments.
		if signature.Method || f.class == "" {
			s.checkArguments(title, signature, args)
		}
		if f.fn == nil {
			lua.Raisef("give it one, or else "+definitions.BuildHint, "the stand-in for %s has no method %q", s.declared.Title(f.class), f.name)
		}
		s.inMethods++
		defer func() { s.inMethods-- }()
		result := c.Callback(via, f.fn.Value(), args...)
		if lua.Several.Is(result) {
			return result
		}
		return s.asValue(c.Keep(result), signature.Result)
	}).Value()
	return s.methods[f]
}

// checkArguments also turns the tables that stand for vectors into vectors.
func (s *sim) checkArguments(title string, signature definitions.Signature, args []lua.Value) {
	if signature.Method {
		if len(args) == 0 || lua.TableOf(args[0]) == nil || !lua.TableOf(args[0]).Intercepted() {
			lua.Raisef("call a method with a colon, as in actor:move(…)", "%s was not called on its object", title)
		}
		args = args[1:]
	}
	if problem := s.declared.Miscount(signature, len(args)); problem != "" {
		lua.Raisef("", "%s %s", title, problem)
	}
	for i, arg := range args {
		refuse(s.declared.Fit(signature.Param(i), arg), "bad argument #%d to %s", i+1, title)
		args[i] = s.asValue(arg, signature.Param(i))
	}
}
