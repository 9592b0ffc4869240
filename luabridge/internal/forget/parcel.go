package forget

import (
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// bulk is a long Go slice or map. Many agents may hold one, such as all the players, so it is surveyed only once, as a
// container of its own. Its holders have a note of its address.
type bulk struct {
	parcel bt.Value
	hash   uint32
}

type bulkKey struct {
	typ     reflect.Type
	address uintptr
	length  int
}

const leastBulk = 16

func asBulk(r reflect.Value) (bulkKey, bool) {
	if r.Kind() != reflect.Slice && r.Kind() != reflect.Map || r.Len() < leastBulk {
		return bulkKey{}, false
	}
	return bulkKey{r.Type(), r.Pointer(), r.Len()}, true
}

// pointersIn takes a slice of pointers, with or without its header.
func pointersIn(v bt.Value) []unsafe.Pointer { return *(*[]unsafe.Pointer)(lua.Address(v)) }

func (x *index) meetParcel(v bt.Value, is sort) {
	if is&pointers != 0 && len(pointersIn(v)) < leastBulk {
		x.scanParcel(v, is)
		return
	}
	key, isBulk := asBulk(reflect.Indirect(reflect.ValueOf(gotype.Unseal(v).Object())))
	if !isBulk {
		x.scanParcel(v, is)
		return
	}
	hash := spread(uint64(key.address))
	if x.note(hash); !x.bulks[key] {
		x.bulks[key] = true
		x.changed(bt.Object(&bulk{v, hash}))
	}
}

func (x *index) scanParcel(v bt.Value, is sort) {
	if is&pointers != 0 {
		for _, p := range pointersIn(v) {
			x.note(spread(uint64(uintptr(p))))
		}
		return
	}
	x.filter(v, nil, func(inner bt.Value) bool {
		x.note(hashOf(inner, x.of(inner)))
		return false
	})
}

// filtered is what has become of a bulk, which those who shared it go on sharing.
type filtered struct {
	left    reflect.Value
	changed bool
	lost    []int
}

// filter returns a parcel without the entities for which gone is true, and the places from 1 of the items that it has
// lost, if it is a list. A parcel that has none is returned as it is, and one that has is copied.
func (s *sorts) filter(v bt.Value, bulks map[bulkKey]filtered, gone func(bt.Value) bool) (bt.Value, []int) {
	inner := gotype.Unseal(v)
	r := reflect.ValueOf(inner.Object())
	headed := withoutHeader(r.Type()) != r.Type()
	if headed {
		r = r.Elem()
	}
	if !r.IsValid() {
		return v, nil
	}
	key, isBulk := asBulk(r)
	f, met := bulks[key]
	if !met {
		search := filter{sorts: s, gone: gone}
		f.left, f.changed = search.contents(r, maxDepth)
		if f.lost = search.lost; isBulk && bulks != nil {
			bulks[key] = f
		}
	}
	if !f.changed {
		return v, nil
	}
	left := f.left
	if left.Kind() == reflect.Slice {
		left = left.Slice3(0, left.Len(), left.Len())
	}
	if headed {
		header := reflect.New(left.Type())
		header.Elem().Set(left)
		left = header
	}
	if !inner.Identical(v) {
		return gotype.Seal(bt.Object(left.Interface())), f.lost
	}
	return bt.Object(left.Interface()), f.lost
}

type filter struct {
	*sorts
	gone func(bt.Value) bool
	lost []int
}

// part returns the zero Value for an entity that is gone.
func (f *filter) part(r reflect.Value, depth int) (left reflect.Value, changed bool) {
	if r.Kind() == reflect.Interface {
		r = r.Elem()
	}
	if !r.IsValid() || depth == 0 {
		return r, false
	}
	switch v := f.forms.Handle(r.Interface()); {
	case f.of(v)&entity != 0:
		return reflect.Value{}, f.gone(v)
	case f.of(v)&parcel != 0:
		return f.contents(r, depth-1)
	}
	return r, false
}

func (f *filter) contents(r reflect.Value, depth int) (reflect.Value, bool) {
	switch r.Kind() {
	case reflect.Struct:
		return f.inPlaces(r, r.NumField(), reflect.Value.Field, depth)
	case reflect.Array:
		return f.inPlaces(r, r.Len(), reflect.Value.Index, depth)
	case reflect.Slice:
		return f.items(r, depth)
	case reflect.Map:
		return f.entries(r, depth)
	default:
	}
	return r, false
}

func (f *filter) inPlaces(r reflect.Value, count int, at func(reflect.Value, int) reflect.Value, depth int) (reflect.Value, bool) {
	copied := false
	for i := range count {
		if !at(r, i).CanInterface() {
			continue
		}
		left, changed := f.part(at(r, i), depth)
		if !changed {
			continue
		}
		if !copied {
			fresh := reflect.New(r.Type()).Elem()
			fresh.Set(r)
			r, copied = fresh, true
		}
		if at(r, i).SetZero(); left.IsValid() {
			at(r, i).Set(left)
		}
	}
	return r, copied
}

func (f *filter) items(r reflect.Value, depth int) (reflect.Value, bool) {
	var list reflect.Value
	for i := range r.Len() {
		left, changed := f.part(r.Index(i), depth)
		if !changed {
			left = r.Index(i)
		} else if !list.IsValid() {
			list = reflect.AppendSlice(reflect.MakeSlice(r.Type(), 0, r.Len()), r.Slice(0, i))
		}
		if !left.IsValid() && depth == maxDepth {
			f.lost = append(f.lost, i+1)
		} else if left.IsValid() && list.IsValid() {
			list = reflect.Append(list, left)
		}
	}
	return list, list.IsValid()
}

func (f *filter) entries(r reflect.Value, depth int) (reflect.Value, bool) {
	var copied reflect.Value
	for key, value := range r.Seq2() {
		left, changed := f.part(value, depth)
		if name, lost := f.part(key, depth); lost && !name.IsValid() {
			left, changed = name, true
		}
		if changed && !copied.IsValid() {
			copied = reflect.MakeMapWithSize(r.Type(), r.Len())
			for key, value := range r.Seq2() {
				copied.SetMapIndex(key, value)
			}
		}
		if changed {
			copied.SetMapIndex(key, left)
		}
	}
	return copied, copied.IsValid()
}
