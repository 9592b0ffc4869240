package bt_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/btlua/btlua/bt"
)

// sketch is a random tree in a form that is easy to edit, and valid after any edit.
type sketch struct {
	kind, label string
	options     map[string]any
	children    []*sketch
	// wiring picks a machine's transitions, and whether a subtree has handlers and is named by a key.
	wiring int
}

func (s *sketch) GoString() string {
	parts := []string{fmt.Sprint(s.options, s.wiring)}
	for _, child := range s.children {
		parts = append(parts, child.GoString())
	}
	return fmt.Sprintf("%s%s{%s}", s.kind, s.label, strings.Join(parts, " "))
}

// Features that a property may leave out, besides kinds and options.
var (
	chance = []string{"random_sequence", "random_selector", "jitter", "dice"}
	tasks  = []string{"task"}
)

func keptKinds() (names []string) {
	for _, k := range allKinds() {
		if slices.ContainsFunc(k.Cells, func(c bt.Cell) bool { return c.Kept }) {
			names = append(names, k.Name)
		}
	}
	return names
}

func allKinds() []*bt.Kind {
	return slices.DeleteFunc(append(bt.Catalogue(), testKinds()...), func(k *bt.Kind) bool {
		return k.Part() || k.Name == "option" || k.Name == "scripted"
	})
}

// sketcher draws trees of every kind in the catalogue.
type sketcher struct {
	*rapid.T
	without []string
	kinds   map[string]*bt.Kind
	// inner and outer are the kinds with and without children.
	inner, outer []string
}

func newSketcher(t *rapid.T, without ...string) *sketcher {
	g := &sketcher{T: t, without: without, kinds: map[string]*bt.Kind{}}
	g.inner = []string{"sequence", "selector", "selector", "parallel", "subtree"}
	g.outer = slices.Repeat([]string{"hooked", "hooked", "plain", "condition", "task", "wait"}, 2)
	for _, k := range allKinds() {
		if g.kinds[k.Name] = k; k.MaxChildren > 0 {
			g.inner = append(g.inner, k.Name)
		} else if k.Name != "subtree" {
			g.outer = append(g.outer, k.Name)
		}
	}
	g.inner, g.outer = slices.DeleteFunc(g.inner, g.lacks), slices.DeleteFunc(g.outer, g.lacks)
	return g
}

func (g *sketcher) lacks(feature string) bool { return slices.Contains(g.without, feature) }

// below draws evenly, where rapid's own generators favour small numbers, and so would make small trees of few kinds.
func (g *sketcher) below(n int) int {
	if drawn := rapid.Uint64().Draw(g.T, ""); drawn > 0 {
		return int(scramble(drawn) % uint64(n))
	}
	return 0
}

func scramble(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9 >> 20
}

func pick[T any](g *sketcher, from ...T) T { return from[g.below(len(from))] }

func (g *sketcher) tree() *sketch { return g.node(4, pick(g, g.inner...)) }

func (g *sketcher) any(depth int) *sketch {
	if depth <= 0 || g.below(4) == 0 {
		return g.node(0, pick(g, g.outer...))
	}
	return g.node(depth, pick(g, g.inner...))
}

func (g *sketcher) node(depth int, kind string) *sketch {
	s := &sketch{kind: kind, label: pick(g, "", "", "", "", "x", "y"), options: g.options(kind), wiring: g.below(1 << 20)}
	count := 0
	if k := g.kinds[kind]; kind == "subtree" {
		count = 1
	} else if k != nil {
		count = min(k.MinChildren+g.below(4), k.MaxChildren)
	}
	for i := range count {
		if i == 0 && (kind == "guard" || kind == "service") {
			s.children = append(s.children, g.node(0, "condition"))
		} else {
			s.children = append(s.children, g.any(depth-1))
		}
	}
	return s
}

func (g *sketcher) options(kind string) map[string]any {
	options := map[string]any{}
	if g.below(10) == 9 {
		options["interruptible"] = false
	}
	params := []bt.Param{
		{Name: "id", Required: true}, {Name: "dice", Type: bt.BoolType}, {Name: "details"}, {Name: "timeout", Type: bt.SecondsType},
	}
	if k := g.kinds[kind]; k != nil {
		params = k.Options
	}
	for _, p := range params {
		if !g.lacks(p.Name) && (p.Required || g.below(3) == 1) {
			options[p.Name] = g.value(p)
		}
	}
	return options
}

func (g *sketcher) value(p bt.Param) any {
	switch p.Name {
	case "id":
		return g.below(100)
	case "list":
		return "list"
	case "keys":
		return map[string]string{"k": "j"}
	case "values":
		return map[string]any{"j": bt.From("k")}
	case "afterwards":
		return "success"
	}
	switch p.Type {
	case bt.SecondsType, bt.NumberType:
		return pick[any](g, 2, 0, 1, 4.5, bt.From("n"))
	case bt.CountType:
		return pick[any](g, 2, 1, 3, bt.From("n"))
	case bt.BoolType:
		return true
	case bt.KeyType:
		return pick(g, "k", "j")
	case bt.StringType:
		return pick(g, "e", "f")
	}
	return g.below(3)
}

// edit returns a copy of s with a few changes.
func (g *sketcher) edit(s *sketch) *sketch {
	out := &sketch{s.kind, s.label, s.options, nil, s.wiring}
	for _, child := range s.children {
		out.children = append(out.children, g.edit(child))
	}
	k, count := g.kinds[s.kind], len(s.children)
	switch change := g.below(24); {
	case change == 1:
		return g.any(1)
	case change == 2:
		out.options, out.wiring = g.options(s.kind), g.below(1<<20)
	case change == 3:
		out.label = pick(g, "", "x")
	case k == nil || s.kind == "subtree":
	case change > 3 && change < 8 && count < k.MaxChildren:
		out.children = slices.Insert(out.children, g.below(count+1), pick(g, g.any(1), s.children[0]))
	case change > 7 && change < 11 && count > k.MinChildren:
		i := g.below(count)
		out.children = slices.Delete(out.children, i, i+1)
	case change > 10 && change < 15:
		slices.Reverse(out.children)
	}
	return out
}

// definitions returns the tree, and then its subtrees.
func (s *sketch) definitions() []*bt.Definition {
	defs := []*bt.Definition{nil}
	defs[0] = define("tree", s.build(&defs), "list", []int{0, 1, 2}, "n", 2)
	for _, def := range defs[1:] {
		defs[0].Blackboard[def.Name] = bt.String(def.Name)
	}
	defs[0].On = puppetHandlers
	defs[0].OnAction = func(r bt.Run, name string, _ bt.Value) { puppetOf(r).note("announce", name) }
	return defs
}

func (s *sketch) build(defs *[]*bt.Definition) *bt.Node {
	n, options := bt.New(s.kind), maps.Clone(s.options)
	if leaf := puppetLeaf(s.kind); leaf != nil {
		n = leaf.Node()
	}
	for i, child := range s.children {
		below := child.build(defs)
		switch {
		case s.kind == "subtree":
			options["tree"] = fmt.Sprint("subtree", len(*defs))
			def := define(options["tree"].(string), below, "list", []int{1}, "n", 1)
			if *defs = append(*defs, def); s.wiring%2 == 1 {
				def.On = puppetHandlers
			}
			if s.wiring%3 == 1 {
				options["tree"] = bt.From("@" + def.Name)
			}
			continue
		case s.kind == "machine":
			below = bt.State(fmt.Sprint("s", i), below)
		case s.kind == "utility":
			below = bt.Option(func(r bt.Run) float64 { return float64(puppetOf(r).whim(i)%4) - 0.5 }, below)
		case s.kind == "switch" && i == 2 && len(s.children) == 3:
			below = bt.Default(below)
		case s.kind == "switch":
			below = bt.Case(i, below)
		case i == 0 && (s.kind == "guard" || s.kind == "service") && below.Leaf == nil:
			below = bt.Sequence(below)
		}
		n.Children = append(n.Children, below)
	}
	if s.kind == "machine" {
		options["initial"] = "s0"
		n.Children = append(n.Children, transitions(len(s.children), s.wiring)...)
	}
	for name, value := range options {
		if count, ok := value.(int); ok && (name == "successes" || name == "failures") {
			value = min(count, len(s.children))
		} else if name == "weights" {
			value = slices.Repeat([]int{1, 0, 3}, len(s.children))[:len(s.children)]
		}
		n = n.With(name, value)
	}
	if s.label != "" {
		n = n.Named(s.label + s.kind) // one label on two leaves would hand a run from one to the other
	}
	return n
}

func transitions(states, wiring int) (nodes []*bt.Node) {
	draws := uint64(wiring)
	below := func(n int) int {
		draws++
		return int(scramble(draws) % uint64(n))
	}
	for range below(6) {
		t := bt.Transition{To: fmt.Sprint("s", below(states)), Event: []string{"", "e", "f"}[below(3)], After: bt.Status(below(3))}
		if below(3) > 0 {
			t.From = []string{fmt.Sprint("s", below(states))}
		}
		if below(3) == 0 {
			t.When = puppetLeaf("condition").With("id", below(100))
		}
		nodes = append(nodes, t.Node())
	}
	return nodes
}
