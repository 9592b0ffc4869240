package definitions

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// Misfit says why the game would refuse a value.
type Misfit struct{ Message, Hint string }

// maxFitted limits the entries of tables that are looked at for one value, which may contain itself.
const maxFitted = 2000

// Fit returns why the game would not take v as a value of that type, or nil if it would, or might.
func (d *Declarations) Fit(luaType string, v lua.Value) *Misfit {
	return (&fitting{d, maxFitted}).fit(luaType, v)
}

type fitting struct {
	*Declarations
	left int
}

func (f *fitting) fit(luaType string, v lua.Value) *Misfit {
	var inside *Misfit
	for _, t := range f.alternatives(luaType) {
		if !f.admits(t, v) {
			continue
		}
		table := lua.TableOf(v)
		if table == nil {
			return nil
		}
		misfit := f.entries(t, table, f.Optional(luaType))
		if misfit == nil {
			return nil
		}
		inside = cmp.Or(inside, misfit)
	}
	if inside != nil {
		return inside
	}
	misfit := &Misfit{Message: fmt.Sprintf("want %s, got %v", f.wanted(luaType), v)}
	if names := f.Names(luaType); names != nil {
		name, _ := v.Text()
		misfit.Hint = NameHint(name, names)
	}
	return misfit
}

// NameHint says which of an enum's names was meant.
func NameHint(name string, names []string) string {
	const shown = 12
	listed := `it is one of "` + strings.Join(names[:min(len(names), shown)], `", "`) + `"`
	if len(names) > shown {
		listed += ", …"
	}
	return suggest.Hint(name, names, listed)
}

// admits reports whether v is of a type that is no union, leaving aside what a table holds.
func (f *fitting) admits(t string, v lua.Value) bool {
	kind := lua.Type(v)
	_, _, isID := lua.ID(v)
	if limits, whole := integers[t]; whole {
		n, isNumber := v.Number()
		return isID || isNumber && n == math.Trunc(n) && limits[0] <= n && n <= limits[1]
	}
	if name, ok := literal(t); ok {
		return lua.IsString(v, name)
	}
	switch c := f.classes[t]; {
	case t == "nil" || t == "number" || t == "string" || t == "boolean":
		return kind == t
	case c != nil && slices.Contains(c.parents, idClass):
		return f.admits("integer", v) || kind == "userdata" || kind == "table"
	case t == "function" || isFunction(t):
		return kind == "function" || kind == "userdata" || kind == "nil"
	case t == "table" || Item(t) != "" || c != nil && !c.open && f.Describes(t):
		return kind == "table" || kind == "userdata" || kind == "nil" && f.Dimensions(t) == 0
	}
	return true
}

// entries checks what a table holds. An object with a metatable, or one given for a handle, stands in for a Go value,
// and may have fields of its own.
func (f *fitting) entries(t string, table *lua.Table, handle bool) *Misfit {
	keyType, itemType := container(t)
	if itemType == "" && (f.classes[t] == nil || table.Intercepted()) {
		return nil
	}
	for key, item := range table.All() {
		if f.left--; f.left < 0 {
			return nil
		}
		misfit, want := f.fit(keyType, key), itemType
		if name, named := key.Text(); itemType == "" && (named || !f.hasItems(t)) {
			if !named {
				name = key.String()
			}
			member, missing := f.Member(t, name)
			if want = member.Type; missing != nil && !handle && table.Meta() == nil {
				return &Misfit{missing.Message, missing.Hint}
			}
		}
		if misfit == nil {
			misfit = f.fit(want, item)
		}
		if misfit != nil {
			return &Misfit{fmt.Sprintf("at %v: %s", key, misfit.Message), misfit.Hint}
		}
	}
	return nil
}

func (d *Declarations) hasItems(luaType string) bool {
	return d.Dimensions(luaType) > 0 || slices.ContainsFunc(d.lineage(luaType), func(c *class) bool { return c.listed })
}

func (d *Declarations) wanted(luaType string) string {
	t := d.plain(luaType)
	switch _, whole := integers[t]; {
	case t == "integer":
		return "a whole number"
	case whole:
		return "a whole number that fits " + t
	case t == "number" || t == "string":
		return "a " + t
	case t == "boolean":
		return "true or false"
	}
	return strings.TrimSuffix(t, "?")
}

func mayBeLeftOut(t string) bool { return t == "nil" || t == "any" || t == "unknown" || t == "" }

// Miscount returns what is wrong with giving a function that many arguments, or "". The receiver is not counted.
func (d *Declarations) Miscount(s Signature, count int) string {
	least, most := len(s.Params), len(s.Params)
	if s.Variadic {
		least, most = least-1, math.MaxInt
	}
	for least > 0 && slices.ContainsFunc(d.alternatives(s.Params[least-1]), mayBeLeftOut) {
		least--
	}
	if !s.Known || least <= count && count <= most {
		return ""
	}
	takes, bound := least, "at least "
	if count > most {
		takes, bound = most, "at most "
	}
	if least == most {
		bound = ""
	}
	if takes == 1 {
		return fmt.Sprintf("takes %s1 argument, but got %d", bound, count)
	}
	return fmt.Sprintf("takes %s%d arguments, but got %d", bound, takes, count)
}

// Zero returns what a field of that type holds in a new Go value, as far as the type tells.
func (d *Declarations) Zero(luaType string) lua.Value {
	t := d.plain(luaType)
	switch _, whole := integers[t]; {
	case d.Optional(luaType):
	case whole || t == "number":
		return bt.Number(0)
	case t == "string":
		return bt.String("")
	case t == "boolean":
		return bt.Bool(false)
	case Item(t) != "" || d.Dimensions(t) > 0:
		return lua.NewTable().Value()
	}
	return lua.Value{}
}
