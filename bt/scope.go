package bt

import (
	"maps"
	"slices"
	"strings"
)

// Key is a blackboard key that [Use.Key] has given a slot. It is valid for the runs of that use's tree.
type Key struct{ slot int32 }

// address is a key's full name: owner is 0, or the number of the subtree use that the key is private to.
type address struct {
	owner int32
	name  string
}

// unused is the address of a slot that no key has.
var unused = address{owner: -1}

// keyTable gives addresses their slots. A key keeps its slot for as long as each new version of the tree names it.
// Once one does not, later versions give the slot out again, so that renaming keys does not grow every agent.
type keyTable struct {
	slots     map[address]Key
	addresses []address
	free      []int32
	// owners counts the numbers given out. Those of subtrees that are gone are spare.
	owners int32
	spare  []int32

	// While a new version is bound, inherited holds the slots of the old one, and reusable counts the spare owners that
	// were spare in the old one too.
	inherited map[address]Key
	reusable  int
}

func (k *keyTable) newOwner() int32 {
	if k.reusable == 0 {
		k.owners++
		return k.owners
	}
	owner := k.spare[0]
	k.spare, k.reusable = k.spare[1:], k.reusable-1
	return owner
}

func (k keyTable) clone() keyTable {
	k.slots, k.addresses, k.spare = maps.Clone(k.slots), slices.Clone(k.addresses), slices.Clone(k.spare)
	return k
}

// successor returns the table that the tree's next version starts with.
func (k keyTable) successor() keyTable {
	k.slots, k.inherited, k.spare = map[address]Key{}, k.slots, slices.Clone(k.spare)
	k.addresses = slices.Repeat([]address{unused}, len(k.addresses))
	return k
}

// settle frees what a version has not claimed, once it is bound.
func (k *keyTable) settle() {
	k.inherited, k.reusable, k.free = nil, len(k.spare), nil
	for slot, at := range k.addresses {
		if at == unused {
			k.free = append(k.free, int32(slot))
		}
	}
}

func (k *keyTable) intern(at address) Key {
	key, ok := k.slots[at]
	if ok {
		return key
	}
	switch key, ok = k.inherited[at]; {
	case ok:
	case len(k.free) > 0:
		key, k.free = Key{k.free[0]}, k.free[1:]
	default:
		key, k.addresses = Key{int32(len(k.addresses))}, append(k.addresses, at)
	}
	k.slots[at], k.addresses[key.slot] = key, at
	return key
}

// scope is what key names mean inside the outermost tree, or inside one use of a subtree.
type scope struct {
	lineage *lineage
	// use is the subtree node, and nil for the outermost scope.
	use      *Use
	owner    int32
	isolated bool
	// private, if not empty, begins the names that are private though the scope is not isolated.
	private string
	// named holds the aliases and private values; slots spares the search for the names that were known at load.
	named map[string]address
	slots map[string]Key
	// slotted holds the keys of the copy of the tree that the scope first came in, which all its agents have.
	slotted map[address]Key
}

func (t *Tree) newScope(use *Use, owner int32) *scope {
	s := &scope{lineage: t.lineage, use: use, owner: owner, named: map[string]address{}, slots: map[string]Key{}, slotted: t.keys.slots}
	t.scopes[owner] = s
	return s
}

// resolve finds the key that a name means here. One that starts with "@" is the outermost tree's, from any depth.
func (s *scope) resolve(name string) address {
	if outermost := strings.TrimLeft(name, "@"); outermost != name && outermost != "" {
		return address{0, outermost}
	}
	for ; s.use != nil; s = s.use.scope {
		if at, ok := s.named[name]; ok {
			return at
		}
		if s.isolated || s.private != "" && strings.HasPrefix(name, s.private) {
			break
		}
	}
	return address{s.owner, name}
}

func (s *scope) intern(name string) Key {
	key, known := s.slots[name]
	if !known {
		key = s.lineage.compiler.tree.keys.intern(s.resolve(name))
		s.slots[name] = key
	}
	return key
}

func (s *scope) setting(v Value, t Type) setting {
	out := setting{value: v}
	if name, from := v.From(); from {
		out.key, out.from = s.intern(name), true
	} else if name, ok := v.Text(); ok && t == KeyType {
		out.key = s.intern(name)
	} else if seconds, ok := v.Number(); ok && t == SecondsType {
		out.span = span(seconds)
	}
	return out
}

// display names a key for people. A private one is prefixed with the subtrees that it is private to.
func (t *Tree) display(at address) string {
	name := at.name
	for s := t.scopes[at.owner]; s != nil && s.use != nil; s = s.use.scope {
		name = s.use.Name() + "/" + name
	}
	return name
}
