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

// keyTable gives addresses their slots. A new version of a tree extends the old one's, and never renumbers.
type keyTable struct {
	slots     map[address]Key
	addresses []address
	// owners counts the numbers given out. Those of subtrees that are gone are spare, and are given out again, so
	// that a subtree which comes and goes does not grow every agent.
	owners int32
	spare  []int32
}

func (k *keyTable) newOwner() int32 {
	if len(k.spare) == 0 {
		k.owners++
		return k.owners
	}
	owner := k.spare[0]
	k.spare = k.spare[1:]
	return owner
}

func (k keyTable) clone() keyTable {
	return keyTable{maps.Clone(k.slots), slices.Clone(k.addresses), k.owners, slices.Clone(k.spare)}
}

func (k *keyTable) intern(at address) Key {
	key, ok := k.slots[at]
	if !ok {
		if k.slots == nil {
			k.slots = map[address]Key{}
		}
		key = Key{int32(len(k.addresses))}
		k.slots[at], k.addresses = key, append(k.addresses, at)
	}
	return key
}

// scope is what key names mean inside the outermost tree, or inside one use of a subtree.
type scope struct {
	tree *Tree
	// use is the subtree node, and nil for the outermost scope.
	use      *Use
	owner    int32
	isolated bool
	// private, if not empty, begins the names that are private though the scope is not isolated.
	private string
	// named holds the aliases and private values; slots spares the search for the names that were known at load.
	named map[string]address
	slots map[string]Key
}

func (t *Tree) newScope(use *Use, owner int32) *scope {
	s := &scope{tree: t, use: use, owner: owner, named: map[string]address{}, slots: map[string]Key{}}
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
	s.slots[name] = s.tree.keys.intern(s.resolve(name))
	return s.slots[name]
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
