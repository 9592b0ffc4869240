package proxy

import (
	"iter"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Record is a small table with names for keys, far cheaper to make than the VM's. It serves the fields of run, and
// the constructors of specialised leaves. When the VM must see one it spills into a real table, which from then on
// holds its contents and is its identity. A record is never stored anywhere without being spilled: see [Registry.Keep].
type Record struct {
	// names may be shared with other records, so it is only ever appended to with a copy.
	names  []string
	values []bt.Value
	table  *lua.LTable
}

// MaxRecord is the most fields that a record holds.
const MaxRecord = 8

// NewRecord returns a record with those names, and the values for the caller to fill in with ones that are not nil.
func NewRecord(names []string) (*Record, []bt.Value) {
	r := &Record{names: names[:len(names):len(names)], values: make([]bt.Value, len(names))}
	return r, r.values
}

// Spilled returns the table that the record has become, or nil.
func (r *Record) Spilled() *lua.LTable { return r.table }

// Field returns the value under a name. The record must not have spilled.
func (r *Record) Field(name string) bt.Value {
	for i, n := range r.names {
		if len(n) == len(name) && (n == "" || n[0] == name[0] && (len(n) == 1 || n == name)) {
			return r.values[i]
		}
	}
	return bt.Value{}
}

// SetField stores a value that has been through [Registry.Keep], unless the record has spilled or is full.
func (r *Record) SetField(name string, v bt.Value) (stored bool) {
	if i := slices.Index(r.names, name); i >= 0 {
		r.values[i] = v
		return true
	}
	if r.table != nil || len(r.names) == MaxRecord {
		return false
	}
	if !v.IsNil() {
		r.names, r.values = append(r.names, name), append(r.values, v)
	}
	return true
}

func (r *Record) spill(types *Registry) *lua.LTable {
	if r.table == nil {
		r.table = NewTable(0, len(r.names))
		for i, name := range r.names {
			if r.values[i].IsNil() {
				sandbox.Put(r.table, lua.LString(name), lua.LTrue) // a cleared key keeps its place in the order
			}
			sandbox.Put(r.table, lua.LString(name), types.ToLua(r.values[i]))
		}
		r.names, r.values = nil, nil
	}
	return r.table
}

// Keep returns v in the form in which it may be stored.
func (r *Registry) Keep(v bt.Value) bt.Value {
	if record, ok := v.Object().(*Record); ok {
		return bt.Object(Table{record.spill(r)})
	}
	return v
}

// Len implements bt.Table.
func (r *Record) Len() int {
	if r.table != nil {
		return sandbox.Len(r.table)
	}
	return 0
}

// Get implements bt.Table.
func (r *Record) Get(key bt.Value) bt.Value {
	if r.table != nil {
		return Table{r.table}.Get(key)
	}
	if name, ok := key.Text(); ok {
		return r.Field(name)
	}
	return bt.Value{}
}

// All implements bt.Table.
func (r *Record) All() iter.Seq2[bt.Value, bt.Value] {
	if r.table != nil {
		return Table{r.table}.All()
	}
	return func(yield func(bt.Value, bt.Value) bool) {
		for i, name := range r.names {
			if !r.values[i].IsNil() && !yield(bt.String(name), r.values[i]) {
				return
			}
		}
	}
}

// Clone implements bt.Table.
func (r *Record) Clone() bt.Value {
	if r.table != nil {
		return Table{r.table}.Clone()
	}
	c, values := NewRecord(r.names)
	for i, v := range r.values {
		values[i] = v.Clone()
	}
	return bt.Object(c)
}
