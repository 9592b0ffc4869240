// Package forget takes entities that have died out of all that agents and squads keep.
//
// Hosts forget entities one at a time, many times in a frame. So the first call after a tick surveys everyone, and notes
// who may hold what. Each call then scrubs only those holders, after surveying again the few that the host has touched.
package forget

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/btlua/btlua/bt"
)

// Forgetter serves one crowd.
type Forgetter struct {
	crowd *bt.Crowd
	sorts sorts
	index index

	mu      sync.Mutex
	pending []bt.Value
}

// New returns a forgetter, which costs nothing until it is used.
func New(crowd *bt.Crowd) *Forgetter {
	f := &Forgetter{crowd: crowd, sorts: sorts{forms: crowd.Types}}
	f.index.sorts = &f.sorts
	return f
}

// Check says why a value cannot stand for an entity, or returns nil.
func Check(v bt.Value) error {
	switch x := v.Interface().(type) {
	case nil, string, int64, uint64:
		return nil
	case float64, bool:
		return fmt.Errorf("cannot forget %v: scripts cannot tell it from any other %v that they keep", v, v)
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

// Distrust makes the next call survey everyone, for a caller that changes scripts' tables itself.
func (f *Forgetter) Distrust() { f.index.valid = false }

func (f *Forgetter) flush() {
	s := scrubber{sorts: &f.sorts, dead: make(map[any]bool, len(f.pending))}
	for _, v := range f.pending {
		if !v.IsNil() {
			if s.dead[v.Interface()] = true; f.sorts.add(v) {
				f.Distrust()
			}
		}
	}
	if len(s.dead) > 0 {
		f.index.update(f.crowd)
		s.scrub(f.index.holdersOf(f.pending))
	}
	clear(f.pending)
	f.pending = f.pending[:0]
}
