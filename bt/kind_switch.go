package bt

import (
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/internal/trait"
)

// Switch ticks the [Case] whose value the key holds, or else the [Default].
func Switch(key string, cases ...Element) *Node { return New("switch", cases...).With("key", key) }

// Case is a child of [Switch].
func Case(value any, child Element) *Node { return New("case", child).With("value", value) }

// Default is the last child of a [Switch].
func Default(child Element) *Node { return New("default", child) }

func switchKind() *Kind {
	return composite(Kind{
		Name: "switch",
		Options: []Param{
			{Name: "key", Type: KeyType, Required: true, Doc: "The key whose value names the case."},
			{Name: "loose", Type: BoolType, Default: Bool(false), Doc: "Let text match the number or boolean that it spells."},
		},
		Doc:   "Ticks the case that the key names, or else the default, after halting any other. With neither, fails.",
		check: checkSwitch, run: tickSwitch, placed: true,
		traits: trait.Traits{
			Picks: trait.ByKey, Reads: []string{"key"}, Outlook: trait.OrFails,
			Refusal: "no case has that value", Halts: "the key of %s changed",
		},
	})
}

func caseKind() *Kind {
	k := wrapperKind("case", "A case of a switch.")
	k.parent, k.part = "switch", true
	k.Options = []Param{{Name: "value", Required: true, Doc: "The value that chooses it."}}
	k.traits.NamedBy = []string{"value"}
	k.name = func(n *Node) string {
		if text, ok := n.Options["value"].Text(); ok {
			return text
		}
		return n.Options["value"].String()
	}
	return k
}

func defaultKind() *Kind {
	k := wrapperKind("default", "The default of a switch.")
	k.parent, k.part = "switch", true
	return k
}

func checkSwitch(c *checker) {
	for i, child := range c.node.Children {
		if child.Kind != "case" && (child.Kind != "default" || i < len(c.node.Children)-1) {
			c.fail("misplaced-node", "write cases = { name = node } and default = node",
				"child %d of switch is neither a case nor a final default", i+1)
		}
	}
}

func tickSwitch(a *Agent, n *Use) Status {
	previous := a.place(n)
	chosen := previous
	if previous < 0 || !a.locked(n.children[previous]) {
		chosen = caseFor(a, n, a.read(n.settings[0].key))
	}
	if previous >= 0 && previous != chosen {
		a.halt(n.children[previous], cause{ByNode, n})
	}
	if chosen < 0 {
		return a.finish(n, Failure)
	}
	return n.finishAt(a, chosen, a.visit(n.children[chosen]))
}

// caseFor returns the child of a switch for a value, or -1. The default is the one that has no settings.
func caseFor(a *Agent, n *Use, held Value) int {
	if !n.settings[1].value.Truthy() {
		return slices.IndexFunc(n.children, func(c *Use) bool { return len(c.settings) == 0 || held.Equal(c.settings[0].valueFor(a)) })
	}
	held = loosely(held)
	return slices.IndexFunc(n.children, func(c *Use) bool {
		return len(c.settings) == 0 || !held.IsNil() && held.Equal(loosely(c.settings[0].valueFor(a)))
	})
}

// loosely returns text that spells a number or a boolean as that, and any other value as it is.
func loosely(v Value) Value {
	text, _ := v.Text()
	switch yes := strings.EqualFold(text, "true"); {
	case yes || strings.EqualFold(text, "false"):
		return Bool(yes)
	case text == "" || !strings.Contains("+-.0123456789", text[:1]):
		return v
	}
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Int(i)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return Number(f)
	}
	return v
}

func ifElseKind() *Kind {
	return &Kind{
		Name: "if_else", MinChildren: 2, MaxChildren: 3, Options: []Param{memoryOption()},
		Doc: "Ticks its first child every tick, then the second if that succeeded or the third if it failed, " +
			"after halting the other. With no third, fails.",
		run: tickCustom, Tick: tickIfElse,
		traits: trait.Traits{Outlook: func(f trait.Flow) trait.Outlook {
			if !f.Children[0].Succeeds {
				f.Blocked(1, 0, "succeeds")
			}
			if !f.Children[0].Fails && len(f.Children) > 2 {
				f.Blocked(2, 0, "fails")
			}
			return trait.Either(f)
		}},
	}
}

func tickIfElse(c Control) Status {
	memory := c.Option("memory").Truthy()
	for branch := 1; branch < c.Children(); branch++ {
		if c.Running(branch) && (memory || c.Locked(branch)) {
			return c.Tick(branch)
		}
	}
	taken, other := 1, 2
	switch c.Tick(0) {
	case Running:
		return Running
	case Failure:
		taken, other = other, taken
	}
	if other < c.Children() {
		c.Halt(other)
	}
	if taken == c.Children() {
		return Failure
	}
	return c.Tick(taken)
}
