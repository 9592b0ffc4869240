package bt

import "github.com/btlua/btlua/internal/trait"

// Subtree runs the tree of that name. It takes the options "keys", "values" and "isolated".
func Subtree(tree string) *Node { return New("subtree").With("tree", tree) }

// SubtreeFrom runs the tree that the key names as it starts, and fails if the key is nil. The tree is compiled into
// this one the first time that any agent needs it, so the [Library] must not change while agents tick.
func SubtreeFrom(key string) *Node { return New("subtree").With("tree", From(key)) }

// Subtree returns the name of the tree that a subtree node runs. It is false for any other node, and for a [SubtreeFrom].
func (n *Node) Subtree() (name string, ok bool) {
	name, ok = n.Options["tree"].Text()
	return name, ok && n.Kind == "subtree"
}

func subtreeKind() *Kind {
	k := &Kind{
		Name: "subtree",
		Options: []Param{
			{Name: "tree", Type: StringType, Required: true, Doc: "The tree's name, or `bt.from` a key that holds the name."},
			{Name: "keys", Type: TableType, Doc: "Aliases, as { inner = \"outer\" }, for reads and writes."},
			{Name: "values", Type: TableType, Doc: "Keys private to this use, set at each start."},
			{Name: "isolated", Type: BoolType, Default: Bool(false), Doc: "Make all other keys private too."},
			{Name: "private_prefix", Type: StringType, Doc: "Make the other keys that start with this private too."},
		},
		Doc: "Runs another tree. That tree's defaults fill the keys that are still unset at spawn.",
		check: func(c *checker) {
			name, _ := c.options["tree"].Text()
			def, err := c.library.Definition(name)
			if c.subtree = def; err != nil {
				c.report(DiagnosticsOf(err)[0])
			}
			checkSubtreeKeys(c)
		},
		name: func(n *Node) string {
			name, _ := n.Subtree()
			return name
		},
		bind: func(c *compiler, u *Use) { c.enter(u.subtree, u.children[0], subtreeScope(c, u)) },
		run:  tickSubtree, rest: restWithChild, instant: true,
		traits: trait.Traits{
			Refusal: "its key named no tree", Again: trait.AsChildren, NamedBy: []string{"tree"},
			Outlook: func(f trait.Flow) trait.Outlook {
				if len(f.Children) != 1 {
					return trait.Outlook{Succeeds: true, Fails: true, Runs: true}
				}
				return trait.Some(f)
			},
		},
	}
	k.variant = func(n *Node) *Kind {
		if _, from := n.Options["tree"].From(); !from {
			return nil
		}
		return &Kind{
			Name: k.Name, Options: append([]Param{{Name: "tree"}}, k.Options[1:]...), traits: k.traits,
			check: checkSubtreeKeys, bind: bindSocket, run: tickSocket, rest: restInPlace, placed: true, socket: true,
		}
	}
	return k
}

func checkSubtreeKeys(c *checker) {
	aliases := map[string]bool{}
	for _, option := range []string{"keys", "values"} {
		table, given := c.options[option].Table()
		if !given {
			continue
		}
		for key, value := range table.All() {
			inner, _ := key.Text()
			switch {
			case inner == "" || option == "keys" && !KeyType.accepts(value):
				c.fail("bad-option", `write keys = { inner = "outer" } and values = { inner = 1 }`,
					"the entry [%v] = %v does not belong in a subtree's %s", key, value, option)
			case aliases[inner]:
				c.fail("bad-option", "", "%q is in both the keys and the values of a subtree", inner)
			}
			aliases[inner] = true
		}
	}
}

func subtreeScope(c *compiler, u *Use) *scope {
	owner, kept := c.owners[u]
	if !kept {
		owner = c.tree.keys.newOwner()
	}
	s := c.tree.newScope(u, owner)
	s.isolated = u.options["isolated"].Truthy()
	s.private, _ = u.options["private_prefix"].Text()
	if keys, ok := u.options["keys"].Table(); ok {
		for key, value := range keys.All() {
			inner, _ := key.Text()
			outer, _ := value.Text()
			s.named[inner] = u.scope.resolve(outer)
			s.intern(inner)
		}
	}
	if values, ok := u.options["values"].Table(); ok {
		for key, value := range values.All() {
			inner, _ := key.Text()
			s.named[inner] = address{owner, inner}
			u.entries = append(u.entries, entry{s.intern(inner), u.scope.setting(value, AnyType)})
		}
	}
	return s
}

func tickSubtree(a *Agent, n *Use) Status {
	if !a.running(n) {
		for i := range n.entries {
			a.set(n.entries[i].key, copyFor(a, n, n.entries[i].valueFor(a)))
		}
		for _, d := range n.defaults {
			if a.slots[d.key.slot].IsNil() {
				a.set(d.key, copyFor(a, n, d.value))
			}
		}
	}
	return a.finish(n, a.visit(n.children[0]))
}

// bindSocket names now all that the socket's grafts will name in its scope, which by then is shared by running agents.
func bindSocket(_ *compiler, u *Use) {

	if values, ok := u.options["values"].Table(); ok {
		for _, value := range values.All() {
			u.scope.setting(value, AnyType)
		}
	}
}

// tickSocket is the tick of a subtree whose tree is named by a key. Its place is among its grafts; see graft.go.
func tickSocket(a *Agent, n *Use) Status {
	i := a.place(n)
	if i < 0 || !a.running(a.tree.below(n)[i]) {
		held := a.read(n.settings[0].key)
		if held.IsNil() {
			return a.finish(n, Failure)
		}
		name, ok := held.Text()
		if !ok {
			n.abort(a, wrongKey{n.settings[0].key, StringType})
		}
		a.cur = n.index
		graft, err := graftFor(a, n, name)
		if err != nil {
			n.abort(a, aborted{DiagnosticsOf(err)[0]})
		}
		i = int(graft.position)
	}
	return n.finishAt(a, i, a.visit(a.tree.below(n)[i]))
}
