package lua

import "slices"

// Each is a quicker [Table.Map], for looking only. It gives the keys that are ids too, and with texts those that are
// strings. It leaves out numbers.
func (t *Table) Each(texts bool, look func(Value) Value) {
	show := func(v Value) {
		if _, isNumber := v.Number(); !isNumber && !v.IsNil() {
			look(v)
		}
	}
	show(t.meta.Value())
	for _, v := range t.Items() {
		show(v)
	}
	if t.shape == hashShape {
		for _, e := range t.more.hash.entries {
			if !e.value.IsNil() {
				show(e.key)
				show(e.value)
			}
		}
		return
	}
	for i, v := range t.values() {
		if show(v); texts {
			look(t.shape.names[i].Key)
		}
	}
}

// CloseUp keeps the task's loops on their items, after lists have closed up over some. For a list, lost gives the
// places that those had, from 1 and in order.
func (t *Task) CloseUp(lost func(list Value) []int) {
	back := func(place *Value, list Value) {
		if at, ok := Integer(*place); ok && at > 0 {
			before, _ := slices.BinarySearch(lost(list), at+1)
			*place = Int(at - before)
		}
	}
	for i := 0; i+4 <= len(t.Values); i++ { // a loop is its iterator, state, control and position
		switch loop, fn := t.Values[i:], FunctionOf(t.Values[i]); {
		case fn == NextItem:
			back(&loop[2], loop[1])
		case fn == NextEntry && loop[2].Identical(loop[3]):
			back(&loop[2], loop[1])
			back(&loop[3], loop[1])
		case fn != nil && fn.Unit == NextKey && len(fn.Captured) == 2:
			back(&fn.Captured[1], fn.Captured[0])
		}
	}
}
