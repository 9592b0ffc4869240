package check

import (
	"maps"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/internal/trait"
	"github.com/btlua/btlua/luabridge/check/internal/survey"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// uses joins what each node is given with what its kind or its leaf does with that.
type uses struct {
	*keys
	library *bt.Library
	leaves  map[string]*bt.Leaf
	seen    map[*bt.Node]bool
	// given holds, for each leaf, the parameters that any use of it gives.
	given map[*bt.Leaf]map[string]bool
}

// useKeys goes through every node, in a tree or not. It reports misused parameters, and returns the keys that are used.
func useKeys(program *script.Program, s *survey.Survey) *keys {
	u := &uses{
		keys: &keys{Survey: s}, library: program.Library,
		leaves: map[string]*bt.Leaf{}, seen: map[*bt.Node]bool{}, given: map[*bt.Leaf]map[string]bool{},
	}
	for _, leaf := range u.library.Leaves() {
		u.leaves[leaf.Name] = leaf
	}
	for _, def := range u.library.Definitions() {
		for _, name := range slices.Sorted(maps.Keys(def.Blackboard)) {
			u.write(name, def.Pos)
		}
		for _, event := range slices.Sorted(maps.Keys(def.On)) {
			u.heard = append(u.heard, survey.Mention{Name: event, Pos: def.Pos})
		}
		if def.Root != nil {
			u.walk(def.Root.Node())
		}
	}
	for _, n := range program.Nodes {
		u.walk(n)
	}
	for _, leaf := range u.library.Leaves() {
		if u.neverGiven(leaf); u.Leaves[leaf] != nil {
			u.heard = append(u.heard, u.Leaves[leaf].Events...)
		}
	}
	return u.keys
}

func (u *uses) walk(root *bt.Node) {
	for queue := []*bt.Node{root}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if n == nil || u.seen[n] {
			continue
		}
		u.seen[n], queue = true, append(queue, n.Children...)
		if kind := u.library.Kind(n.Kind); kind != nil {
			u.node(n, kind)
		} else if n.Leaf != nil {
			u.leaf(n, n.Leaf)
		} else {
			u.leaf(n, u.leaves[n.Ref])
		}
	}
}

func (u *uses) node(n *bt.Node, kind *bt.Kind) {
	if event, ok := n.Options[trait.Of(kind.Name).Hears].Text(); ok {
		u.heard = append(u.heard, survey.Mention{Name: event, Pos: n.Pos})
	}
	for _, p := range kind.Options {
		value := n.Options[p.Name]
		name, _ := value.Text()
		switch {
		case p.Type != bt.KeyType:
			u.readFrom(value, n.Pos)
		case slices.Contains(trait.Of(kind.Name).Reads, p.Name):
			u.read(name, n.Pos)
			u.Lists[name] = u.Lists[name] || p.Name == "list"
		default:
			u.write(name, n.Pos)
		}
		if table, ok := value.Table(); ok && p.Type == bt.TableType {
			for key, entry := range table.All() {
				u.readFrom(entry, n.Pos)
				if inner, _ := key.Text(); kind.Name == "subtree" && p.Name == "keys" {
					outer, _ := entry.Text()
					u.aliases = append(u.aliases, alias{inner, survey.Mention{Name: outer, Pos: n.Pos}})
				} else if kind.Name == "subtree" {
					u.write(inner, n.Pos)
				}
			}
		}
	}
}

func (u *uses) readFrom(v bt.Value, pos bt.Pos) {
	if name, ok := v.From(); ok {
		u.read(name, pos)
	}
}

// leaf deals with one use of a leaf, which is nil if there is none of that name.
func (u *uses) leaf(n *bt.Node, leaf *bt.Leaf) {
	options, types := map[string]bt.Value{}, map[string]bt.Type{}
	if leaf != nil {
		for _, p := range leaf.Params {
			options[p.Name], types[p.Name] = p.Default, p.Type
		}
	}
	maps.Copy(options, n.Options)
	if u.given[leaf] == nil {
		u.given[leaf] = map[string]bool{}
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		value := options[name]
		if value.IsNil() {
			continue
		}
		u.given[leaf][name] = true
		var accesses map[survey.Access]bt.Pos
		if facts := u.Leaves[leaf]; facts != nil {
			accesses = facts.Params[name]
		}
		if key, isPort := value.From(); isPort {
			_, assigned := accesses[survey.Assign]
			if assigned || accesses == nil && name != "timeout" && (types[name] == bt.AnyType || types[name] == bt.KeyType) {
				u.write(key, n.Pos) // code that cannot be seen may write it
			} else {
				u.read(key, n.Pos)
				u.Lists[key] = true
			}
		} else {
			u.constant(n, name, value, types[name], accesses)
		}
	}
}

// constant deals with a parameter that is not a port.
func (u *uses) constant(n *bt.Node, name string, value bt.Value, declared bt.Type, accesses map[survey.Access]bt.Pos) {
	text, isText := value.Text()
	_, isTable := value.Object().(*lua.Table)
	_, reads := accesses[survey.ReadKey]
	if _, writes := accesses[survey.WriteKey]; writes || declared == bt.KeyType && !reads {
		u.write(text, n.Pos)
	} else if reads {
		u.read(text, n.Pos)
		u.Lists[text] = true
	}
	if _, hears := accesses[survey.ReadEvent]; hears && isText {
		u.heard = append(u.heard, survey.Mention{Name: text, Pos: n.Pos})
	}
	if _, sends := accesses[survey.SendEvent]; sends && isText {
		u.Sent = append(u.Sent, survey.Mention{Name: text, Pos: n.Pos})
	}
	if _, names := accesses[survey.ActorName]; names && isText {
		u.Member(n.Pos, definitions.Actor, text)
	}
	if at, assigns := accesses[survey.Assign]; assigns {
		u.Fail(at, "frozen-write", portHint, "cannot set p.%s: it is a constant at %v, and parameters are frozen", name, n.Pos)
	}
	if at, changes := accesses[survey.Change]; changes && isTable {
		u.Fail(at, "frozen-write", survey.StateHint, "cannot change `p.%s`, which is frozen", name)
	}
}

const portHint = "to write a key of the blackboard, give the parameter as bt.from \"key\"; or keep it in `run`"

// neverGiven reports the parameters that a leaf's code uses, though it can have no such thing.
func (u *uses) neverGiven(leaf *bt.Leaf) {
	facts := u.Leaves[leaf]
	if facts == nil {
		return
	}
	var declared []string
	for _, p := range leaf.Params {
		declared = append(declared, p.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(facts.Params)) {
		if u.given[leaf][name] || slices.Contains(declared, name) {
			continue
		}
		if at, assigns := facts.Params[name][survey.Assign]; assigns && (leaf.Params != nil || u.given[leaf] != nil) {
			u.Fail(at, "frozen-write", portHint, "cannot set p.%s: parameters are frozen", name)
		} else if at, reads := facts.Params[name][survey.Read]; reads && leaf.Params != nil {
			u.Warn(at, "undeclared-parameter", suggest.Hint(name, declared, "add it to the leaf's params"),
				"p.%s is always nil: %s declares no such parameter", name, leaf.Name)
		}
	}
}
