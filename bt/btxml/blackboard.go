package btxml

import (
	"fmt"
	"math"
	"strings"

	"github.com/btlua/btlua/bt"
)

// ownLeaves do for BehaviorTree.CPP's blackboard nodes what set and is do otherwise.
type ownLeaves struct{ set, unset, same *bt.Leaf }

// ownPos marks them.
var ownPos = bt.Pos{File: "BehaviorTree.CPP"}

func isOwn(leaf *bt.Leaf) bool { return leaf.Pos == ownPos }

func newOwnLeaves(library *bt.Library) ownLeaves {
	leaf := func(name string, role bt.Role, bind func(*bt.Use) func(bt.Run) bt.Status, params ...bt.Param) *bt.Leaf {
		return &bt.Leaf{Name: name, Role: role, Params: params, Pos: ownPos, Bind: func(u *bt.Use) bt.Behavior { return bt.Behavior{Tick: bind(u)} }}
	}
	bindSet := func(u *bt.Use) func(bt.Run) bt.Status { return bindSet(u, library) }
	return ownLeaves{
		set:   leaf("SetBlackboard", bt.ActionRole, bindSet, bt.Param{Name: "output_key", Type: bt.KeyType}, bt.Param{Name: "value"}),
		unset: leaf("UnsetBlackboard", bt.ActionRole, bindUnset, bt.Param{Name: "key", Type: bt.KeyType}),
		same:  leaf("BlackboardCheck", bt.ConditionRole, bindSame, bt.Param{Name: "value_A"}, bt.Param{Name: "value_B"}),
	}
}

func (s *site) ownLeaf(leaf *bt.Leaf) *bt.Node {
	n := s.build("leaf")
	n.Leaf = leaf
	return n
}

// keyPort reads a port that holds the name of a key. In braces it is a key that holds the name, except in version 3.
func (s *site) keyPort(name string) bt.Value {
	if v := s.port(name, form{Of: bt.StringType}); !s.file.version3 {
		if _, held := v.From(); held {
			return v
		}
	}
	return s.port(name, form{Of: bt.KeyType})
}

func setBlackboard(s *site) *bt.Node {
	text, given := s.lookup("value")
	if !given {
		return s.refuse("missing-option", "to clear a key, use UnsetBlackboard", `SetBlackboard needs the port "value"`)
	}
	target, value := s.keyPort("output_key"), attribute{"value", s.upgraded(text)}
	n := with(s.ownLeaf(s.own.set), "output_key", target)
	if _, isKey := keyOf(value.name, value.text); isKey {
		return with(n, "value", s.value(value, form{}))
	}
	key, named := target.Text()
	if named {
		n = with(s.build("set"), "key", key)
	}
	s.store(value, form{}, treeKey{s.tree.Name, key}, func(v bt.Value) { n.Options["value"] = v })
	return n
}

func unsetBlackboard(s *site) *bt.Node { return with(s.ownLeaf(s.own.unset), "key", s.keyPort("key")) }

// reader returns a function that gives a parameter's value.
func reader(u *bt.Use, param string) func(bt.Run) bt.Value {
	v := u.Option(param)
	if name, from := v.From(); from {
		key := u.Key(name)
		return func(r bt.Run) bt.Value { return r.Get(key) }
	}
	return func(bt.Run) bt.Value { return v }
}

// namer is [reader] for the name of a key.
func namer(u *bt.Use, param string) func(bt.Run) string {
	read := reader(u, param)
	if name, fixed := u.Option(param).Text(); fixed {
		u.Key(name) // gives it a slot
		return func(bt.Run) string { return name }
	}
	holder, _ := u.Option(param).From()
	return func(r bt.Run) string {
		name, _ := read(r).Text()
		if name == "" {
			r.Abort(&bt.Diagnostic{
				Pos: u.Node().Pos, Code: "bad-key", Hint: fmt.Sprintf("if you mean that key itself, write %s=%q", param, holder),
				Message: fmt.Sprintf("%s takes the name of a key from bb.%s, which is %v", u.Title(), holder, read(r)),
			})
		}
		return name
	}
}

// bindSet fails, and writes nothing, if the value is an unset key's.
func bindSet(u *bt.Use, library *bt.Library) func(bt.Run) bt.Status {
	target, value := namer(u, "output_key"), reader(u, "value")
	return func(r bt.Run) bt.Status {
		name, v := target(r), value(r)
		switch {
		case v.IsNil():
			return bt.Failure
		case library.Copy != nil:
			v = library.Copy(r, v)
		default:
			v = v.Clone()
		}
		if err := r.Blackboard().SetValue(name, v); err != nil {
			r.Abort(err)
		}
		return bt.Success
	}
}

// bindUnset clears a key only if it is this tree's own: one that a subtree has from its parent stays.
func bindUnset(u *bt.Use) func(bt.Run) bt.Status {
	target, subtree := namer(u, "key"), u.Parent()
	for subtree != nil && subtree.Kind() != "subtree" {
		subtree = subtree.Parent()
	}
	return func(r bt.Run) bt.Status {
		name, shared := target(r), false
		if subtree != nil {
			_, shared = outerKey(subtree.Node(), name)
		}
		if !shared && !strings.HasPrefix(name, "@") {
			_ = r.Blackboard().SetValue(name, bt.Value{}) // clearing needs no room
		}
		return bt.Success
	}
}

// bindSame compares as a port would read: text is the same as the number or boolean that it spells.
func bindSame(u *bt.Use) func(bt.Run) bt.Status {
	const epsilon = 1.0 / (1 << 23)
	first, second := reader(u, "value_A"), reader(u, "value_B")
	return func(r bt.Run) bt.Status {
		a, b := first(r), second(r)
		if bt.TypeOf(b) == bt.StringType {
			a, b = b, a
		}
		if text, ok := a.Text(); ok {
			if a, ok = (form{Of: bt.TypeOf(b)}).Parse(text); !ok {
				return bt.Failure
			}
		}
		x, isNumber := a.Number()
		y, both := b.Number()
		return bt.StatusOf(!a.IsNil() && (a.Equal(b) || isNumber && both && math.Abs(x-y) <= epsilon))
	}
}
