package lua

import (
	"iter"
	"slices"

	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// maxBookmark is how many of a constant's keys a paused loop may have passed, and still be told them apart from others.
const maxBookmark = 256

// loops yields the state of each generic for over a constant, from its iterator on, among a frame's values.
func (f Frame) loops(values []Value) iter.Seq2[int, *Table] {
	return func(yield func(int, *Table) bool) {
		for i, v := range f.At.Vars {
			if v.Name != syntax.IteratorName {
				continue
			}
			if t := TableOf(values[i+1]); t != nil && t.Constant() && !yield(i, t) {
				return
			}
		}
	}
}

// Bookmark returns the frame's values, in which each loop over the pairs of a constant has, in place of its position,
// the keys that it has passed. Those hold when the constant is edited.
func (f Frame) Bookmark(values []Value) []Value {
	for i, t := range f.loops(values) {
		position, _ := Integer(values[i+3])
		if FunctionOf(values[i]) != NextEntry || position >= 0 || t.Len()-position > maxBookmark {
			continue
		}
		passed := NewTable()
		for key, _, at, _ := t.step(0); at != 0 && at >= position; key, _, at, _ = t.step(at) {
			passed.Append(key)
		}
		values = slices.Clone(values)
		values[i+3] = passed.Value()
	}
	return values
}

// FindPlace makes the frame's loops over constants go on with what they have not had, wherever an edit has put that.
func (f Frame) FindPlace(values []Value) {
	for i, t := range f.loops(values) {
		loop := values[i:]
		if passed := TableOf(loop[3]); passed != nil {
			findKeys(loop, t, passed)
		} else if i+5 < len(values) && f.At.Vars[i+5].Declared == f.At.Vars[i].Declared && !f.At.Vars[i+5].Assigned {
			findItem(loop, t)
		}
	}
}

func findKeys(loop []Value, t, passed *Table) {
	had, left := NewTable(), NewTable()
	for _, key := range passed.All() {
		had.Put(key, key)
	}
	for key := range t.All() {
		if had.Get(key).IsNil() {
			left.Append(key)
		}
	}
	loop[0], loop[3] = (&Function{Unit: NextKey, Captured: []Value{left.Value(), Int(0)}}).Value(), Value{}
}

// findItem follows the item that a loop over a list is at. If that is an object that has gone, the next has its place.
func findItem(loop []Value, t *Table) {
	index, _ := Integer(loop[2])
	is := func(item Value) bool { return RawEqual(item, loop[5]) }
	if fn := FunctionOf(loop[0]); fn != NextItem && fn != NextEntry || index < 1 || is(t.Get(loop[2])) {
		return
	}
	if now := slices.IndexFunc(t.Items(), is); now >= 0 && !slices.ContainsFunc(t.Items()[now+1:], is) {
		index = now + 1
	} else if now < 0 && loop[5].Object() != nil {
		index--
	}
	if loop[2] = Int(index); !loop[3].IsNil() {
		loop[3] = loop[2]
	}
}
