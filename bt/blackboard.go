package bt

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
)

// MaxKeys limits the keys of one blackboard that its tree does not name.
const MaxKeys = 10_000

// Blackboard is a view of an agent's values, from its tree or from inside a subtree. It stays valid across reloads.
// Like the agent, it belongs to the goroutine that ticks.
type Blackboard struct {
	agent *Agent
	owner int32
}

// Get returns the value under a key as any type that it fits; see [Value.Decode].
func Get[T any](b Blackboard, key string) (T, bool) { return as[T](b.agent.crowd.Types, b.Get(key)) }

// Agent returns the agent that the blackboard belongs to.
func (b Blackboard) Agent() *Agent { return b.agent }

func (b Blackboard) scope() *scope {
	if b.owner != 0 {
		if s := b.agent.tree.scopes[b.owner]; s != nil {
			return s
		}
	}
	return b.agent.tree.top
}

// Get returns the value under a key, or nil.
func (b Blackboard) Get(key string) Value {
	if l := &b.agent.crowd.touches; l.on.Load() {
		l.aboutToRun(b.agent) // another agent's leaf may be reaching in
	}
	s := b.scope()
	if k, ok := s.slots[key]; ok {
		return b.agent.slots[k.slot]
	}
	return b.agent.load(s.resolve(key))
}

// Set stores a value, converted by [Crowd.Types]; nil clears the key. It fails only past [MaxKeys].
func (b Blackboard) Set(key string, value any) error {
	return b.SetValue(key, b.agent.crowd.Types.ValueOf(value))
}

// SetValue is [Blackboard.Set] for a Value.
func (b Blackboard) SetValue(key string, value Value) error {
	b.agent.crowd.touch(b.agent)
	s := b.scope()
	if k, ok := s.slots[key]; ok {
		b.agent.set(k, value)
		return nil
	}
	at := s.resolve(key)
	if e := b.agent.extra; e != nil && len(e.overflow) >= MaxKeys && !value.IsNil() && b.agent.load(at).IsNil() {
		return &Diagnostic{
			Code: "blackboard-full", Message: fmt.Sprintf("the blackboard has %d keys, and no room for %v", MaxKeys, String(key)),
			Hint: "set keys that are no longer needed to nil",
		}
	}
	b.agent.store(at, value)
	return nil
}

// All yields the keys that have values, by name.
func (b Blackboard) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		var names []string
		for at := range b.agent.values() {
			names = append(names, at.name)
		}
		for s := b.scope(); s.use != nil; s = s.use.scope {
			names = slices.AppendSeq(names, maps.Keys(s.named))
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if v := b.Get(name); !v.IsNil() && !yield(name, v) {
				return
			}
		}
	}
}

// Everything yields all of the agent's values in a fixed order, those private to subtrees too, under the names that
// observers see.
func (b Blackboard) Everything() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for at, v := range b.agent.values() {
			if !yield(b.agent.tree.display(at), v) {
				return
			}
		}
	}
}

// FullName returns the name under which observers see a key: the key that it is an alias of, or for a private key a
// name that includes its subtree.
func (b Blackboard) FullName(key string) string { return b.agent.tree.display(b.scope().resolve(key)) }

// movedSlots lists the slots that do not stand for the same key in two versions or copies of a tree.
func movedSlots(old, tree *Tree) (moved []int) {
	was, now := old.keys.addresses, tree.keys.addresses
	for i := range max(len(was), len(now)) {
		if i >= min(len(was), len(now)) || was[i] != now[i] {
			moved = append(moved, i)
		}
	}
	return moved
}

// adopt puts the agent on another tree, and takes the values of the moved slots to and from the overflow.
func adopt(a *Agent, tree *Tree, moved []int) {
	for _, i := range moved {
		if i < len(a.slots) && !a.slots[i].IsNil() {
			if a.more().overflow == nil {
				a.extra.overflow = map[address]Value{}
			}
			a.extra.overflow[a.tree.keys.addresses[i]], a.slots[i] = a.slots[i], Value{}
		}
	}
	addresses := tree.keys.addresses
	if a.tree = tree; len(addresses) > len(a.slots) {
		a.slots = append(make([]Value, 0, len(addresses)), a.slots...)
	}
	if a.slots = a.slots[:len(addresses)]; a.extra == nil || len(a.extra.overflow) == 0 {
		return
	}
	for _, i := range moved {
		if i < len(addresses) {
			a.slots[i] = a.extra.overflow[addresses[i]]
			delete(a.extra.overflow, addresses[i])
		}
	}
}

// values yields the slots in order and then the overflow by name.
func (a *Agent) values() iter.Seq2[address, Value] {
	return func(yield func(address, Value) bool) {
		visit := func(at address, v Value) bool { return v.IsNil() || yield(at, v) }
		for i, v := range a.slots {
			if !visit(a.tree.keys.addresses[i], v) {
				return
			}
		}
		if a.extra == nil || len(a.extra.overflow) == 0 {
			return
		}
		for _, at := range slices.SortedFunc(maps.Keys(a.extra.overflow), compareAddresses) {
			if !visit(at, a.extra.overflow[at]) {
				return
			}
		}
	}
}

func compareAddresses(a, b address) int {
	return cmp.Or(cmp.Compare(a.owner, b.owner), cmp.Compare(a.name, b.name))
}

func (a *Agent) set(k Key, v Value) {
	a.slots[k.slot] = v
	if a.explained {
		a.tellWrite(a.tree.keys.addresses[k.slot], v)
	}
}

func (a *Agent) load(at address) Value {
	if k, ok := a.tree.keys.slots[at]; ok {
		return a.slots[k.slot]
	}
	if a.extra == nil {
		return Value{}
	}
	return a.extra.overflow[at]
}

func (a *Agent) store(at address, v Value) {
	if k, ok := a.tree.keys.slots[at]; ok {
		a.set(k, v)
		return
	}
	switch extra := a.more(); {
	case v.IsNil():
		delete(extra.overflow, at)
	case extra.overflow == nil:
		extra.overflow = map[address]Value{at: v}
	default:
		extra.overflow[at] = v
	}
	if a.explained {
		a.tellWrite(at, v)
	}
}

func (a *Agent) fillDefaults(defaults []keyDefault) {
	for _, d := range defaults {
		if a.slots[d.key.slot].IsNil() {
			a.set(d.key, d.value.Clone())
		}
	}
}
