// Package forget takes entities that have died out of all that agents and squads keep.
//
// Hosts forget entities one at a time, many times in a frame. So the first call after a tick surveys everyone, and notes
// which table, task or agent holds what. Each call then scrubs only those, after surveying again the few that have
// been touched since.
package forget

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/btlua/btlua/bt"
)

// Forgetter serves one crowd.
type Forgetter struct {
	scrubber

	mu      sync.Mutex
	pending []bt.Value
}

// New returns a forgetter, which costs nothing until it is used.
func New(crowd *bt.Crowd) *Forgetter {
	f := &Forgetter{scrubber: scrubber{index: newIndex(crowd, &sorts{forms: crowd.Types})}}
	f.reset()
	return f
}

// Check says why a value cannot stand for an entity, or returns nil.
func Check(v bt.Value) error {
	switch x := v.Interface().(type) {
	case nil, string, float64, int64, uint64:
		return nil
	case bool:
		return fmt.Errorf("cannot forget %v, which is neither a handle nor an id", v)
	default:
		if !reflect.ValueOf(x).Comparable() {
			return fmt.Errorf("cannot forget a %T, which has no identity", x)
		}
		return nil
	}
}

// Forget takes values that have passed [Check]. It acts at once, or in a tick, where any worker may call it, as that ends.
func (f *Forgetter) Forget(values ...bt.Value) {
	f.mu.Lock()
	first := len(f.pending) == 0
	f.pending = append(f.pending, values...)
	f.mu.Unlock()
	if first {
		f.crowd.AfterTick(f.flush)
	}
}

// Distrust drops what is known of who holds what, for a caller that is about to tick everyone, or that changes scripts'
// tables itself.
func (f *Forgetter) Distrust() {
	if f.valid {
		f.release()
	}
}

func (f *Forgetter) flush() {
	dead := slices.DeleteFunc(f.pending, bt.Value.IsNil)
	for _, v := range dead {
		if f.add(v) {
			f.Distrust()
		}
	}
	if len(dead) > 0 {
		f.update()
		f.scrub(dead)
	}
	clear(dead)
	f.pending = dead[:0]
}
