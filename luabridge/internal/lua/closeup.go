package lua

import (
	"slices"
	"unsafe"
)

// Mark stamps a holder, and reports whether it is yet to be looked into: it is no constant, and had another stamp.
// That is a set of holders at no cost, for one caller at a time. A holder that takes no stamp has only one owner.
func Mark(h Holder, stamp uint32) bool {
	switch h := h.(type) {
	case *Table:
		return h.Mark(stamp)
	case *Function:
		return h.mark != stamp && !IsConstant(h) && swap(&h.mark, stamp)
	case *Box:
		return h.mark != stamp && !h.frozen && swap(&h.mark, stamp)
	}
	return true
}

// Mark is the function of that name.
func (t *Table) Mark(stamp uint32) bool {
	return t.mark != stamp && !t.Constant() && swap(&t.mark, stamp)
}

func swap(mark *uint32, stamp uint32) bool {
	*mark = stamp
	return true
}

// Rest returns what is outside the list, for looking only: a record's values, or else each key and then its value.
// Keys that were set to nil may be among them.
func (t *Table) Rest() []Value {
	if t.shape != hashShape {
		return t.values()
	}
	entries := t.more.hash.entries
	return unsafe.Slice((*Value)(unsafe.Pointer(unsafe.SliceData(entries))), 2*len(entries))
}

// Sparse reports whether the table has keys that are numbers, and they are not simply 1 to its length.
func (t *Table) Sparse() bool {
	if t.more != nil && t.more.holes > 0 {
		return true
	}
	return t.shape == hashShape && t.more.hash.numbers > 0 && slices.ContainsFunc(t.more.hash.entries, func(e entry) bool {
		_, isNumber := e.key.Number()
		return isNumber && !e.value.IsNil()
	})
}

// Loops calls each with the list that each of the task's loops is going through, and with its place in that.
func (t *Task) Loops(each func(list Value, place *Value)) {
	for i := 0; i+4 <= len(t.Values); i++ { // a loop is its iterator, state, control and position
		switch fn, isFunction := AsFunction(t.Values[i]); {
		case !isFunction:
		case fn == NextItem:
			each(t.Values[i+1], &t.Values[i+2])
		case fn == NextEntry && t.Values[i+2].Identical(t.Values[i+3]):
			each(t.Values[i+1], &t.Values[i+2])
			each(t.Values[i+1], &t.Values[i+3])
		case fn.Unit == NextKey && len(fn.Captured) == 2:
			each(fn.Captured[0], &fn.Captured[1])
		}
	}
}

// CloseUp keeps the task's loops on their items, after lists have closed up over some. For a list, lost gives the
// places that those had, from 1 and in order.
func (t *Task) CloseUp(lost func(list Value) []int) {
	t.Loops(func(list Value, place *Value) {
		if at, ok := Integer(*place); ok && at > 0 {
			before, _ := slices.BinarySearch(lost(list), at+1)
			*place = Int(at - before)
		}
	})
}
