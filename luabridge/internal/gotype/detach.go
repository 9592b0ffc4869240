package gotype

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// The limits of one copy of Go data, which may contain itself.
const (
	maxDetached    = 100_000
	maxDetachDepth = 32
)

// What converting costs, in units of the budget: for a container and each of its entries, for each entry of a map that
// is put in order, and the bytes that are copied for a unit.
const (
	tableCost    = 16
	entryCost    = 8
	sortCost     = 64
	bytesPerUnit = 32
)

// mayHoldViews reports whether a script could reach a slice or a map in a value of type t, other than through a handle.
func (r *Registry) mayHoldViews(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Slice, reflect.Map, reflect.Interface:
		return true
	case reflect.Array:
		return r.mayHoldViews(t.Elem())
	case reflect.Struct:
		for _, f := range r.Forms.Fields(t) {
			if behindPointer(t, f.Index) || r.mayHoldViews(f.Type) {
				return true
			}
		}
	default:
	}
	return false
}

func behindPointer(t reflect.Type, path []int) bool {
	for _, i := range path[:len(path)-1] {
		if t = t.Field(i).Type; t.Kind() == reflect.Pointer {
			return true
		}
	}
	return false
}

func isView(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map
}

// detacher gives Go data slices and maps of its own, so that nobody who holds the original can change it.
type detacher struct {
	*Registry
	// sharing says that the copy goes to other agents.
	sharing bool
	items   int
	err     error
}

// detach works in place, on a value that can be set.
func (d *detacher) detach(v reflect.Value, depth int) {
	if d.items++; d.items > maxDetached || depth > maxDetachDepth {
		d.err = errors.New("it is too large to copy")
	}
	if d.err != nil {
		return
	}
	switch t := v.Type(); t.Kind() {
	case reflect.Pointer:
		if d.sharing && d.Isolated && !v.IsNil() && d.exposed[t.Elem()].Owned {
			d.err = fmt.Errorf("a %s belongs to one agent", t.Elem().Name())
		}
	case reflect.Interface:
		if !v.IsNil() {
			if inner := d.copyOf(v.Interface(), depth+1); inner.Type().AssignableTo(t) {
				v.Set(inner)
			}
		}
	case reflect.Struct:
		for _, f := range d.Forms.Fields(t) {
			if !behindPointer(t, f.Index) {
				d.detach(v.FieldByIndex(f.Index), depth+1)
			}
		}
	case reflect.Slice, reflect.Array:
		if t.Kind() == reflect.Slice && v.Len() > 0 && v.Len() <= maxDetached {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(t, 0, v.Len()), v))
		}
		for i := 0; i < v.Len() && d.err == nil; i++ {
			d.detach(v.Index(i), depth+1)
		}
	case reflect.Map:
		if v.IsNil() {
			return
		}
		fresh, item := reflect.MakeMap(t), reflect.New(t.Elem()).Elem()
		for entry := v.MapRange(); d.err == nil && entry.Next(); d.items += entryCost {
			item.SetIterValue(entry)
			d.detach(item, depth+1)
			fresh.SetMapIndex(entry.Key(), item)
		}
		v.Set(fresh)
	default:
	}
}

// copyOf returns a detached copy of x, or if x is a view, of what it shows.
func (d *detacher) copyOf(x any, depth int) reflect.Value {
	from := reflect.ValueOf(Unseal(bt.Object(x)).Object())
	if !from.IsValid() {
		from = reflect.ValueOf(x)
	}
	if from.Kind() == reflect.Pointer && isView(from.Type()) && !from.IsNil() {
		from = from.Elem()
	}
	out := reflect.New(from.Type()).Elem()
	out.Set(from)
	d.detach(out, depth)
	return out
}

// detaches reports whether storing v in a t takes a copy: of a slice, so that two fields never share
// one, and of whatever else would open a way to write what is read-only.
func (r *Registry) detaches(v bt.Value, t reflect.Type) bool {
	_, isSealed := v.Object().(sealed)
	copies := isSealed || r.Isolated || t.Kind() == reflect.Slice && lua.TableOf(v) == nil
	return v.Object() != nil && copies && r.mayHoldViews(t)
}

// store is bt.Value.Decode for memory that scripts can write.
func (r *Registry) store(v bt.Value, dst reflect.Value) error {
	t, x := dst.Type(), v.Object()
	if r.Isolated && x != nil && reflect.TypeOf(x) == reflect.PointerTo(t) && !r.TypeFor(reflect.TypeOf(x)).Free {
		return fmt.Errorf("with workers, a whole %s cannot be copied through a handle", t.Name())
	}
	if !r.detaches(v, t) {
		return r.Forms.Decode(v, dst)
	}
	scratch, d := reflect.New(t).Elem(), detacher{Registry: r}
	if d.err = r.Forms.Decode(Unseal(v), scratch); d.err == nil {
		d.detach(scratch, 0)
	}
	if d.err == nil {
		dst.Set(scratch)
	}
	return d.err
}

// chargeFor pays for converting v to a Go value of type t, in proportion to the entries that it takes.
func (r *Registry) chargeFor(m *lua.Machine, v bt.Value, t reflect.Type, depth int) {
	if text, ok := v.Text(); ok && t.Kind() == reflect.Slice {
		m.Charge(len(text) / bytesPerUnit)
	}
	x := Unseal(v).Object()
	if x == nil || t.Kind() == reflect.Interface || t == reflect.TypeFor[bt.Value]() || depth > maxDetachDepth {
		return
	}
	from := reflect.TypeOf(x)
	if from == t || from.Kind() == reflect.Pointer && from.Elem() == t {
		return
	}
	table, ok := v.Table()
	if !ok {
		return
	}
	m.Charge(tableCost)
	if view := reflect.Indirect(reflect.ValueOf(x)); view.Kind() == reflect.Map {
		m.Charge(view.Len() * sortCost)
	}
	if t = pointee(t); t.Kind() == reflect.Struct {
		for _, f := range r.Forms.Fields(t) {
			m.Charge(entryCost)
			r.chargeFor(m, table.Get(bt.String(f.Key)), f.Type, depth+1)
		}
	} else if isView(t) {
		cost := entryCost + int(t.Elem().Size()/bytesPerUnit)
		if t.Kind() == reflect.Map {
			cost += tableCost
		}
		for _, item := range table.All() {
			m.Charge(cost)
			r.chargeFor(m, item, t.Elem(), depth+1)
		}
	}
}

// chargeForStore is chargeFor with the copy that a store may take.
func (r *Registry) chargeForStore(m *lua.Machine, v bt.Value, t reflect.Type) {
	if r.chargeFor(m, v, t, 0); r.detaches(v, t) {
		d := detacher{Registry: r}
		if table, ok := v.Object().(*lua.Table); ok {
			d.weigh(table, 0)
		} else {
			d.copyOf(v.Object(), 0)
		}
		m.Charge(d.items * entryCost)
	}
}

// weigh counts the Go data in a table.
func (d *detacher) weigh(t *lua.Table, depth int) {
	for _, v := range t.All() {
		if d.items++; d.items > maxDetached || depth > maxDetachDepth {
			return
		}
		if inner, ok := v.Object().(*lua.Table); ok {
			d.weigh(inner, depth+1)
		} else if v.Object() != nil {
			d.copyOf(v.Object(), depth)
		}
	}
}

// Share returns a Go value as several agents may hold it at once: with read-only copies of its slices and maps.
func (r *Registry) Share(m *lua.Machine, v lua.Value) lua.Value {
	d := detacher{Registry: r, sharing: true}
	copied := d.copyOf(m.Keep(v).Object(), 0)
	if m.Charge(d.items * entryCost); d.err != nil {
		lua.Raisef("send plain data", "this %s cannot be shared with other agents: %v", r.TypeFor(copied.Type()).Name, d.err)
	}
	if copied.Kind() != reflect.Pointer && r.mayHoldViews(copied.Type()) {
		m.Allocate(d.items * entryCost)
		return Seal(bt.Object(copied.Interface()))
	}
	return m.Keep(v)
}
