package leaf

import (
	"maps"
	"slices"
	"sync"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// The tags of what scripts hold besides tables. docs/formats.md gives their parts.
const (
	taskTag     = "task"
	closureTag  = "closure"
	sharedTag   = "shared closure"
	iteratorTag = "iterator"
	boxTag      = "variable"
	packedTag   = "values"
	paramsTag   = "parameters"
)

// Builtins returns, by name, the values that are the same in every runtime.
var Builtins = sync.OnceValue(func() map[string]lua.Value {
	all := map[string]lua.Value{}
	for _, v := range []lua.Value{runValue, bt.Object(Squad{}), unset, Missing, ownBody, ownParams} {
		all[v.Object().(interface{ Describe() string }).Describe()] = v
	}
	for _, fn := range slices.Concat(library.Functions(), slices.Collect(maps.Values(pauses)), slices.Collect(maps.Values(squadMethods)), []*lua.Function{boardGet, boardSet}) {
		all[fn.Name] = fn.Value()
	}
	return all
})

// Saveable reports whether [Export] takes an object that has no name.
func Saveable(object any) bool {
	switch x := object.(type) {
	case *lua.Function:
		return isClosure(x) || x.Source != nil && x.Frozen() || x.Native != nil && len(x.Captured) > 0
	case *task, *lua.Box, *lua.Packed, *params:
		return true
	}
	return false
}

// Exporter says how a task's variables and a closure's home are saved.
type Exporter interface {
	// Optional returns what stands for a constant that is to come back as [Missing] if it is gone. It returns any other
	// value as it is.
	Optional(lua.Value) lua.Value
	// Refuses reports whether the save would fail on a value that holds no others.
	Refuses(holder *bt.Agent, v lua.Value) bool
}

// Export returns the tag of an object that is [Saveable], and appends its parts.
func Export(e Exporter, holder *bt.Agent, v lua.Value, parts []lua.Value) (string, []lua.Value) {
	switch x := v.Object().(type) {
	case *task:
		return taskTag, x.export(e, holder, parts)
	case *lua.Box:
		return boxTag, append(parts, x.Value)
	case *lua.Packed:
		return packedTag, append(parts, x.Values...)
	case *params:
		for _, name := range x.names {
			parts = append(parts, bt.String(name), bt.String(x.ports[name]), x.constants.Named(name))
		}
		return paramsTag, parts
	}
	fn, first := lua.FunctionOf(v), len(parts)
	if fn.Source != nil && !isClosure(fn) { // the scripts no longer have it
		return closureTag, append(parts, Missing, lua.Value{})
	} else if !isClosure(fn) {
		return iteratorTag, append(append(parts, bt.String(fn.Name)), fn.Captured...)
	}
	parts = strand(parts, fn)
	parts[first] = e.Optional(parts[first])
	if fn.Shared {
		return sharedTag, parts
	}
	return closureTag, parts
}

// taskHeader counts the parts of a task that come before its frames.
const taskHeader = 5

func (t *task) export(e Exporter, holder *bt.Agent, parts []lua.Value) []lua.Value {
	first := len(parts)
	parts = append(parts, bt.ValueOf(int64(t.until)), t.events, e.Optional(t.test), t.fields.Value(), lua.Value{})
	// The parameters are saved only if a closure has them.
	note := func(v lua.Value) {
		fn := lua.FunctionOf(lua.Unbox(v))
		if fn != nil && !fn.Frozen() && slices.ContainsFunc(fn.Captured, t.p.Identical) || lua.Unbox(v).Identical(t.p) && !v.Identical(t.p) {
			parts[first+taskHeader-1] = t.p
		}
	}
	note(t.test)
	for i, f := range t.frames(make([]frame, 0, 4)) {
		switch fn := lua.FunctionOf(f.function); {
		case fn == nil || isClosure(fn):
			note(f.function)
		case t.leaf != nil && fn.Home == t.leaf.Tick.Home:
			f.function = ownBody
		default:
			f.function = e.Optional(fn.Home.Value())
		}
		parts = append(parts, f.function, bt.String(string(f.at)), lua.Int(len(f.values)))
		for j, v := range f.values {
			switch {
			case v.Object() == nil:
			case v.Identical(t.p):
				v = ownParams
			case t.saved == nil && !t.Frames[i].At.Needs(t.Frames[i].At.Vars[j]) && e.Refuses(holder, v):
				v = Missing
			default:
				note(v)
				v = e.Optional(v)
			}
			parts = append(parts, v)
		}
	}
	return parts
}

// Importer makes what [Export] took apart, for one save.
type Importer struct {
	*Binder
	closures []held
	tasks    []*task
}

type held struct {
	*lua.Function
	holder *bt.Agent
}

// Make returns an empty object, or nil for an unknown tag.
func (*Importer) Make(tag string) lua.Value {
	switch tag {
	case taskTag:
		return bt.Object(&task{saved: []frame{}})
	case closureTag, sharedTag, iteratorTag:
		return bt.Object(&lua.Function{Unit: stranded, Captured: []lua.Value{Missing, {}}, Shared: tag == sharedTag})
	case boxTag:
		return bt.Object(&lua.Box{})
	case packedTag:
		return bt.Object(&lua.Packed{})
	case paramsTag:
		return bt.Object(&params{constants: lua.NewTable(), ports: map[string]string{}})
	}
	return lua.Value{}
}

// Fill gives an object its parts, and reports whether they are well formed.
func (im *Importer) Fill(holder *bt.Agent, object lua.Value, tag string, parts []lua.Value) bool {
	switch x := object.Object().(type) {
	case *task:
		im.tasks = append(im.tasks, x)
		return x.fill(slices.Clone(parts))
	case *lua.Box:
		if len(parts) == 1 {
			x.Value = parts[0]
		}
		return len(parts) == 1
	case *lua.Packed:
		x.Values = slices.Clone(parts)
	case *params:
		for ; len(parts) >= 3; parts = parts[3:] {
			name, _ := parts[0].Text()
			if port, _ := parts[1].Text(); port != "" {
				x.ports[name] = port
			}
			x.names = append(x.names, name)
			x.constants.Put(bt.String(name), parts[2])
		}
		x.constants.Freeze()
	case *lua.Function:
		if len(parts) < 2 {
			return false
		}
		if tag != iteratorTag {
			x.Captured, im.closures = slices.Clone(parts), append(im.closures, held{x, holder})
			return true
		}
		name, _ := parts[0].Text()
		kind := lua.FunctionOf(Builtins()[name])
		if kind != nil {
			x.Unit, x.Captured = kind.Unit, slices.Clone(parts[1:])
		}
		return kind != nil
	}
	return true
}

func (t *task) fill(parts []lua.Value) bool {
	if len(parts) < taskHeader {
		return false
	}
	until, isNumber := parts[0].Number()
	if _, bits, isID := lua.ID(parts[0]); isNumber {
		t.until = bt.Time(until)
	} else if isID {
		t.until = bt.Time(bits)
	}
	t.events, t.test, t.fields, t.p = parts[1], parts[2], lua.TableOf(parts[3]), parts[4]
	for parts = parts[taskHeader:]; len(parts) >= 3; {
		at, _ := parts[1].Text()
		count, _ := lua.Integer(parts[2])
		if count < 0 || count > len(parts)-3 || len(t.saved) == lua.MaxTaskCalls {
			return false
		}
		t.saved, parts = append(t.saved, frame{parts[0], syntax.Locator(at), parts[3:][:count]}), parts[3+count:]
	}
	return len(parts) == 0 && (t.events.IsNil() || lua.IsText(t.events) || lua.TableOf(t.events) != nil)
}

// IsTask reports whether a value is the state of a task.
func IsTask(v lua.Value) bool {
	_, ok := v.Object().(*task)
	return ok
}

// Drop takes the values that are of no use from the tasks. One that needs such a value will be abandoned.
func (im *Importer) Drop(useless func(lua.Value) bool) {
	drop := func(v lua.Value) lua.Value {
		if useless(v) {
			return Missing
		}
		return v
	}
	for _, t := range im.tasks {
		for i, f := range t.saved {
			t.saved[i].function = drop(f.function)
			lua.Replace(f.values, drop)
		}
		if t.test = drop(t.test); useless(t.fields.Value()) {
			t.fields, t.test = nil, Missing
		}
	}
}

// Finish gives the closures their code. Closed has, for each list that lost items, the indexes that those had.
func (im *Importer) Finish(closed map[*lua.Table][]int) {
	im.boxes = nil
	for _, c := range im.closures {
		m := mover{Binder: im.Binder, agent: c.holder}
		if next := m.closure(c.Function); next != nil {
			*c.Function = *next
		}
	}
	for i := 0; i < len(im.tasks) && len(closed) > 0; i++ {
		for _, f := range im.tasks[i].saved {
			(&lua.Task{Values: f.values}).CloseUp(func(list lua.Value) []int { return closed[lua.TableOf(list)] })
		}
	}
}
