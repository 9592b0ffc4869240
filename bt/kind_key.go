package bt

import "github.com/btlua/btlua/internal/trait"

// Is succeeds if the key holds the value, or for a nil value, if it holds anything but nil or false.
func Is(key string, value any) *Node { return New("is").With("key", key).With("value", value) }

// Set writes a copy of the value under the key.
func Set(key string, value any) *Node { return New("set").With("key", key).With("value", value) }

func keyOptions(valueDoc string) []Param {
	return []Param{{Name: "key", Type: KeyType, Required: true, Doc: "A blackboard key."}, {Name: "value", Doc: valueDoc}}
}

func isKind() *Kind {
	return &Kind{
		Name: "is", Options: keyOptions("If left out, anything but nil and false."),
		Doc: "Succeeds if the key equals the value.",
		run: tickIs, instant: true, traits: trait.Traits{Test: true, Reads: []string{"key"}, Outlook: trait.Either},
	}
}

func tickIs(a *Agent, n *Use) Status {
	held := a.read(n.settings[0].key)
	if n.settings[1].value.IsNil() {
		return StatusOf(held.Truthy())
	}
	return StatusOf(held.Equal(n.settings[1].valueFor(a)))
}

func setKind() *Kind {
	return &Kind{
		Name: "set", Options: keyOptions("If left out, the key is cleared."),
		Doc: "Writes a copy of the value under the key, and succeeds.",
		run: tickSet, instant: true, traits: trait.Traits{Outlook: trait.Always(trait.Outlook{Succeeds: true})},
	}
}

func tickSet(a *Agent, n *Use) Status {
	a.set(n.settings[0].key, copyFor(a, n, n.settings[1].valueFor(a)))
	return Success
}

// copyFor makes a deep copy on behalf of a built-in node.
func copyFor(a *Agent, n *Use, v Value) Value {
	if a.cur = n.index; n.lineage.copy != nil {
		return n.lineage.copy(Run{a, n}, v)
	}
	return v.Clone()
}
