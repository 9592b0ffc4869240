package host

import (
	"errors"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/constant"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// globalPrefix begins the name under which one of the host's globals is saved.
const globalPrefix = "the global "

// heap is the scripts' tables, for saves.
type heap struct{ rt *Runtime }

func (h heap) Name(v bt.Value) (string, bool) {
	switch x := v.Object().(type) {
	case *lua.Table:
		if !x.Frozen() {
			return "", false
		}
		return h.rt.Current().constants.Save(v)
	case *lua.Function:
		return h.rt.Current().constants.Save(v)
	}
	first := ""
	for name, x := range h.rt.Globals {
		if gotype.Unseal(v).Identical(bt.Object(x)) && (first == "" || name < first) {
			first = name
		}
	}
	return globalPrefix + first, first != ""
}

// The tags of the objects in a save. Their parts are the metatable, and then each key and its value.
const (
	tableTag  = "table"
	frozenTag = "frozen table"
)

func (heap) Identify(v bt.Value) (any, error) {
	switch x := v.Object().(type) {
	case *lua.Table:
		return x, nil
	case *lua.Function:
		return nil, errors.New("it is a function, and not one that a module or one of its local variables holds")
	case lua.Holder:
		return x, nil
	case lua.Object, bt.From:
		return nil, errors.New("it is neither data nor a Go value")
	}
	return nil, nil
}

func (heap) Export(_ *bt.Agent, v bt.Value, parts []bt.Value) (string, []bt.Value, error) {
	tag, meta := tableTag, bt.Value{}
	if t := lua.TableOf(v); t != nil {
		if t.Frozen() {
			tag = frozenTag
		}
		if class := t.Meta(); class != nil {
			meta = class.Value()
		}
	}
	parts = append(parts, meta)
	table, ok := v.Table()
	if !ok {
		return tag, parts, nil // a coroutine cannot be saved, so its task is halted and starts again
	}
	for key, value := range table.All() {
		parts = append(parts, key, value)
	}
	return tag, parts, nil
}

func (h heap) Import(int) bt.Importer { return &importer{rt: h.rt} }

type importer struct {
	rt     *Runtime
	frozen []*lua.Table
}

func (im *importer) Constant(name string) (bt.Value, error) {
	if global, ok := strings.CutPrefix(name, globalPrefix); ok {
		if x, found := im.rt.Globals[global]; found {
			return gotype.Seal(im.rt.Types.Forms.ValueOf(x)), nil
		}
	} else if v, found := im.rt.Current().constants.Restore(name, func(gone string) {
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
	t := lua.NewTable()
	if tag == frozenTag {
		im.frozen = append(im.frozen, t)
	} else if tag != tableTag {
		return bt.Value{}, errDamaged
	}
	return t.Value(), nil
}

// Fill drops an entry whose key is gone, and closes the list part up over a value that is.
func (im *importer) Fill(_ *bt.Agent, object bt.Value, _ string, parts []bt.Value, _ []int) error {
	if len(parts)%2 == 0 {
		return errDamaged
	}
	t, listed, kept := lua.TableOf(object), 0.0, 0.0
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
	if meta := lua.TableOf(parts[0]); meta != nil {
		t.SetMeta(meta)
	}
	return nil
}

func (im *importer) Finish() error {
	for _, t := range im.frozen {
		t.Freeze()
	}
	return nil
}
