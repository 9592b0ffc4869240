package host

import (
	"cmp"
	"errors"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/constant"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

func (h heap) Import(int) bt.Importer {
	return &importer{rt: h.rt, code: leaf.Importer{Binder: h.rt.Current().binder}}
}

// importer makes the scripts' values from one save.
type importer struct {
	rt   *Runtime
	code leaf.Importer
	// frozen and copies list the tables that are to be frozen, and those that imitate constants.
	frozen, copies []*lua.Table
	// closed has the indexes that lists have lost.
	closed map[*lua.Table][]int
	// lacking has the error for each stand-in for a constant that is gone, and for each object that has one as a part.
	lacking map[any]error
}

// absent stands in for a constant that is gone.
type absent struct{ name string }

// Constant leaves its error to Finish, since a constant that only a task holds costs no more than that task.
func (im *importer) Constant(name string) (bt.Value, error) {
	v, err := im.find(name)
	if err != nil {
		if v = bt.Object(&absent{name}); im.lacking == nil {
			im.lacking = map[any]error{}
		}
		im.lacking[v.Object()] = err
	}
	return v, nil
}

// lacks returns the error for a value that is among those lacking.
func (im *importer) lacks(v lua.Value) error {
	switch x := v.Object().(type) {
	case lua.Holder, lua.Object, *absent:
		return im.lacking[x]
	}
	return nil
}

func (im *importer) find(name string) (bt.Value, error) {
	version := im.rt.Current()
	if global, ok := strings.CutPrefix(name, globalPrefix); ok {
		if x, found := im.rt.Globals[global]; found {
			return gotype.Seal(im.rt.Types.Forms.ValueOf(x)), nil
		}
	} else if builtin, ok := strings.CutPrefix(name, builtinPrefix); ok {
		if v := version.builtin(builtin); !v.IsNil() {
			return v, nil
		}
	} else if method, ok := strings.CutPrefix(name, methodPrefix); ok {
		if fn := im.rt.method(method); fn != nil {
			return fn.Value(), nil
		}
	} else if v, found := version.constants.Restore(name, func(gone string) {
		im.rt.Logger.Warn("a save refers to a constant that the scripts no longer define; it keeps its saved contents", "name", gone)
	}); found {
		return v, nil
	}
	return bt.Value{}, &bt.Diagnostic{
		Message: "it refers to \"" + constant.Describe(name) + "\", which the scripts no longer define", Hint: "keep that name until old saves are gone",
	}
}

var errDamaged = errors.New("an object in it is damaged")

func (im *importer) Make(_ *bt.Agent, tag string) (bt.Value, error) {
	if name, ok := strings.CutPrefix(tag, optionalPrefix); ok {
		if v, err := im.find(name); err == nil {
			return v, nil
		}
		return leaf.Missing, nil
	}
	if kind, frozen := strings.CutPrefix(tag, frozenPrefix); kind == recordTag || kind == hashTag || kind == oldTableTag {
		t := lua.NewTable()
		if frozen {
			im.frozen = append(im.frozen, t)
		}
		return t.Value(), nil
	}
	if v := im.code.Make(tag); !v.IsNil() {
		return v, nil
	}
	return bt.Value{}, errDamaged
}

func (im *importer) Fill(holder *bt.Agent, object bt.Value, tag string, parts []bt.Value, gone []int) error {
	for i := 0; im.lacking != nil && i < len(parts); i++ {
		if _, isAbsent := parts[i].Object().(*absent); isAbsent && !leaf.IsTask(object) {
			im.lacking[object.Object()] = im.lacks(parts[i])
		}
	}
	var ok bool
	switch t := lua.TableOf(object); {
	case strings.HasPrefix(tag, optionalPrefix):
		ok = true
	case t == nil:
		ok = im.code.Fill(holder, object, tag, parts)
	case strings.HasSuffix(tag, oldTableTag):
		ok = fillOld(t, parts)
	default:
		ok = len(parts) >= 2 && im.fill(t, strings.HasSuffix(tag, recordTag), parts, gone)
	}
	if !ok {
		return errDamaged
	}
	return nil
}

func (im *importer) fill(t *lua.Table, record bool, parts []bt.Value, gone []int) bool {
	const header = 2
	t.SetMeta(lua.TableOf(parts[0]))
	places := make([]int, len(gone))
	for i, place := range gone {
		places[i] = place - header
	}
	closed, ok := t.Fill(parts[header:], record, places)
	if original := lua.TableOf(parts[1]); original != nil && original.Constant() && len(gone) == 0 {
		t.Imitate(original)
		im.copies = append(im.copies, t)
	}
	if len(closed) > 0 {
		if im.closed == nil {
			im.closed = map[*lua.Table][]int{}
		}
		im.closed[t] = closed
	}
	return ok
}

// fillOld takes a metatable, and then keys and values. It drops an entry whose key is gone, and closes the list up over
// a value that is.
func fillOld(t *lua.Table, parts []bt.Value) bool {
	if len(parts)%2 == 0 {
		return false
	}
	listed, kept := 0.0, 0.0
	for i := 1; i < len(parts); i += 2 {
		key, value := parts[i], parts[i+1]
		if key.Equal(bt.Number(listed + 1)) {
			if listed++; !value.IsNil() {
				kept++
				key = bt.Number(kept)
			}
		}
		if !key.IsNil() && key.Equal(key) && !value.IsNil() {
			t.Put(key, value)
		}
	}
	t.SetMeta(lua.TableOf(parts[0]))
	return true
}

// dropLacking takes from tasks what leads to a constant that is gone. It is an error if anything else does.
func (im *importer) dropLacking(held []bt.Value) (err error) {
	walker := lua.Walker{Visit: func(v lua.Value) lua.Value {
		err = cmp.Or(err, im.lacks(v))
		return v
	}}
	for _, v := range held {
		if !leaf.IsTask(v) {
			walker.Walk(v)
		}
	}
	if err != nil {
		return err
	}
	im.code.Drop(func(v lua.Value) bool {
		err = nil
		if walker.Walk(v); err != nil {
			walker.Reset()
		}
		return err != nil
	})
	return nil
}

func (im *importer) Finish(held []bt.Value) error {
	if im.lacking != nil {
		if err := im.dropLacking(held); err != nil {
			return err
		}
	}
	for _, t := range im.copies {
		t.LinkCopies()
	}
	for _, t := range im.frozen {
		t.Freeze()
	}
	im.code.Finish(im.closed)
	return nil
}
