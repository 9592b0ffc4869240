package bt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Heap is what a scripting layer tells saves about its tables. Package luabridge provides one.
type Heap interface {
	// Name returns the name of a constant of the scripts, and Constant finds it again, perhaps in another version.
	Name(Value) (string, bool)
	Constant(name string) (Value, bool)
	// Inspect returns a script's table and its metatable. The error says why some other script value cannot be saved.
	// For a Go value, all three are nil.
	Inspect(Value) (t Table, meta Value, err error)
	// NewTable, Put and SetMeta build a table, and Freeze makes it read-only.
	NewTable() Value
	Put(table, key, value Value)
	SetMeta(table, meta Value)
	Freeze(table Value)
}

// The tag that begins each value in a save.
const (
	savedNil = iota
	savedFalse
	savedTrue
	savedNumber
	savedSigned
	savedUnsigned
	savedString
	savedTable
	savedConstant
	savedGoValue
	savedOwnActor
	savedItems
)

type queuedTable struct {
	table Table
	meta  Value
	from  origin
}

func (w *saveWriter) value(v Value, from origin) {
	if f, ok := v.Number(); ok {
		w.out = binary.LittleEndian.AppendUint64(append(w.out, savedNumber), math.Float64bits(f))
		return
	}
	switch x := v.Interface().(type) {
	case nil:
		w.number(savedNil)
	case bool:
		w.number(savedFalse + v.bits)
	case int64:
		w.number(savedSigned)
		w.number(uint64(x))
	case uint64:
		w.number(savedUnsigned)
		w.number(x)
	case string:
		w.number(savedString)
		w.text(x)
	case itemList:
		w.items(x, from)
	default:
		w.object(v, from)
	}
}

func (w *saveWriter) items(list itemList, from origin) {
	if w.depth++; w.depth > maxValueDepth {
		w.fail(from, Object(list), errTooDeep, "")
	}
	w.number(savedItems)
	w.number(uint64(len(list)))
	for i := 0; i < len(list) && w.err == nil; i++ {
		w.value(list[i], from)
	}
	w.depth--
}

func (w *saveWriter) object(v Value, from origin) {
	if w.agent != nil && v.Identical(Object(w.agent.actor)) {
		w.number(savedOwnActor)
		return
	}
	if heap := w.crowd.Heap; heap != nil {
		if name, ok := heap.Name(v); ok {
			w.number(savedConstant)
			w.text(name)
			return
		}
		table, meta, err := heap.Inspect(v)
		if err != nil {
			w.fail(from, v, err, "")
			return
		}
		if table != nil {
			w.table(v.Object(), queuedTable{table, meta, from})
			return
		}
	}
	if w.crowd.Codec == nil {
		w.fail(from, v, errors.New("it is a Go value, and there is no codec"), "give the runtime or the crowd a Codec")
		return
	}
	data, err := w.crowd.Codec.Encode(v.Object())
	if err != nil {
		w.fail(from, v, err, "")
	}
	w.number(savedGoValue)
	w.text(string(data))
}

// table writes only a number. Contents follow at the end, so that sharing, cycles and depth all cost nothing.
func (w *saveWriter) table(identity any, t queuedTable) {
	number, met := w.tables[identity]
	if !met {
		if w.tables == nil {
			w.tables = map[any]uint64{}
		}
		number = uint64(len(w.queue))
		w.tables[identity], w.queue = number, append(w.queue, t)
	}
	w.number(savedTable)
	w.number(number)
}

func (w *saveWriter) tableContents() {
	for i := 0; i < len(w.queue) && w.err == nil; i++ {
		t := w.queue[i]
		w.value(t.meta, t.from)
		for key, value := range t.table.All() {
			w.value(key, t.from)
			w.value(value, t.from)
		}
		w.number(savedNil)
	}
}

func (r *saveReader) items() Value {
	r.depth++
	items := make(itemList, r.count())
	for i := range items {
		items[i] = r.value()
	}
	r.depth--
	return Object(items)
}

func (r *saveReader) value() Value {
	switch tag, heap := r.number(), r.crowd.Heap; {
	case tag == savedNil:
	case tag == savedItems && r.depth < maxValueDepth:
		return r.items()
	case tag == savedFalse || tag == savedTrue:
		return Bool(tag == savedTrue)
	case tag == savedNumber:
		return Number(math.Float64frombits(binary.LittleEndian.Uint64(r.bytes(8))))
	case tag == savedSigned:
		return Int(int64(r.number()))
	case tag == savedUnsigned:
		return Uint(r.number())
	case tag == savedString:
		return String(r.text())
	case tag == savedOwnActor && r.agent != nil:
		return ValueOf(r.agent.actor)
	case tag == savedGoValue:
		return r.goValue(r.bytes(r.count()))
	case tag != savedTable && tag != savedConstant:
		r.corrupt()
	case heap == nil:
		r.refuse("it holds scripts' tables, and this crowd runs no scripts", "")
	case tag == savedTable:
		number := int(r.below(uint64(len(r.tables) + 1)))
		if number == len(r.tables) {
			r.tables = append(r.tables, heap.NewTable())
		}
		return r.tables[number]
	default:
		name := r.name()
		v, found := heap.Constant(name)
		if !found {
			r.refuse(fmt.Sprintf("it refers to %s, which the scripts no longer define", name), "keep that name until old saves are gone")
		}
		return v
	}
	return Value{}
}

func (r *saveReader) goValue(data []byte) Value {
	if r.crowd.Codec == nil {
		r.refuse("it holds a Go value, and there is no codec", "give the runtime or the crowd a Codec")
	}
	if r.err != nil {
		return Value{}
	}
	x, err := r.crowd.Codec.Decode(data)
	if err != nil {
		r.refuse(err.Error(), "")
		DiagnosticsOf(r.err)[0].Cause = err
	}
	return ValueOf(x)
}

func (r *saveReader) tableContents() {
	for i := 0; i < len(r.tables) && r.err == nil; i++ {
		meta := r.value()
		for len(r.in) > 0 && r.in[0] != savedNil {
			// A key is nil if the codec says that its entity is gone.
			if key, value := r.value(), r.value(); !key.IsNil() && key.Equal(key) {
				r.crowd.Heap.Put(r.tables[i], key, value)
			}
		}
		if r.number(); !meta.IsNil() {
			r.crowd.Heap.SetMeta(r.tables[i], meta)
		}
	}
}
