package bt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// compiler turns one definition into a Tree: it checks and measures the description, expands it into uses, matches
// them with the previous version's, and lays out keys, code and state.
type compiler struct {
	library  *Library
	tree     *Tree
	problems Diagnostics

	checked map[*Node]*checker
	extents map[*Node]extent
	open    []*Node
	// bindings lets the uses of one node in one scope share their code.
	bindings map[binding]*Use
	// owners holds, for a subtree node that was there before, the number that its private keys go by.
	owners map[*Use]int32
}

type extent struct{ nodes, height int }

type binding struct {
	node  *Node
	scope *scope
}

// Compile checks a definition and compiles it. Its error is a [Diagnostics] that lists every problem.
func (l *Library) Compile(def *Definition) (*Tree, error) {
	revision, err := l.Revise(nil, def)
	if err != nil {
		return nil, err
	}
	return revision.New, nil
}

// Measure counts the nodes that a definition would compile to, without the cost of compiling it. Its error is a
// [Diagnostics] that lists every problem.
func (l *Library) Measure(def *Definition) (nodes int, err error) {
	c := &compiler{library: l, checked: map[*Node]*checker{}, extents: map[*Node]extent{}}
	root := c.checkRoot(def)
	return c.extents[root].nodes, c.problems.Err()
}

// Revise compiles a definition as the next version of old, which may be nil, for [Crowd.Apply].
func (l *Library) Revise(old *Tree, def *Definition) (*Revision, error) {
	if def == nil {
		return nil, Diagnostics{{Code: "unknown-tree", Message: "there is no definition to compile"}}
	}
	t := &Tree{
		def: def, cells: 1, groups: map[string]int32{}, scopes: map[int32]*scope{}, neverRests: true,
		onAction: l.OnAction, copy: l.Copy, charge: l.Charge,
	}
	c := &compiler{
		library: l, tree: t, checked: map[*Node]*checker{}, extents: map[*Node]extent{},
		bindings: map[binding]*Use{}, owners: map[*Use]int32{},
	}
	root := c.checkRoot(def)
	if len(c.problems) > 0 {
		return nil, c.problems.Err()
	}
	t.root = c.expand(root, nil)
	identify([]*Use{t.root})
	var targets []*Use
	if old != nil {
		t.keys, targets = old.keys.clone(), t.match(old.shapes)
		for i, n := range old.nodes {
			if n.subtree != nil && targets[i] != nil {
				c.owners[targets[i]] = n.children[0].scope.owner
			}
		}
	}
	t.compiler = c
	t.top = t.newScope(nil, 0)
	c.enter(def, t.root, t.top)
	c.bind(t.root)
	t.compiler = nil
	if len(c.problems) > 0 {
		return nil, c.problems.Err()
	}
	t.outline()
	return newRevision(old, t, targets), nil
}

func (c *compiler) fail(pos Pos, code, message, hint string) {
	c.problems = append(c.problems, &Diagnostic{Pos: pos, Code: code, Message: message, Hint: hint})
}

func (c *compiler) checkRoot(def *Definition) *Node {
	root := c.library.root(def)
	if root == nil {
		c.fail(def.Pos, "nil-child", fmt.Sprintf("the tree %q has no root node", def.Name), "")
		return nil
	}
	pos := cmp.Or(def.Pos, root.Pos)
	switch e := c.measure(root); {
	case e.height > MaxDepth:
		c.fail(pos, "too-large", fmt.Sprintf("the tree %q is more than %d nodes deep", def.Name, MaxDepth), "")
	case e.nodes > MaxNodes:
		c.fail(pos, "too-large", fmt.Sprintf("the tree %q has more than %d nodes", def.Name, MaxNodes),
			"a node or subtree counts once for each place where it is used")
	}
	if k := c.checked[root].kind; k != nil && k.parent != "" {
		c.fail(root.Pos, "misplaced-node", fmt.Sprintf("%s may only be a child of %s", k.Name, k.parent), "")
	}
	return root
}

// below returns the nodes under n, once a subtree is expanded.
func (c *compiler) below(n *Node) []*Node {
	if def := c.checked[n].subtree; def != nil {
		if root := c.library.root(def); root != nil {
			return []*Node{root}
		}
		c.fail(def.Pos, "nil-child", fmt.Sprintf("the tree %q has no root node", def.Name), "")
	}
	return n.Children
}

// measure checks each node once, however often it is used, so that a tree which would be huge is refused quickly.
func (c *compiler) measure(n *Node) extent {
	if e, done := c.extents[n]; done || n == nil {
		return e
	}
	if c.checked[n] != nil {
		c.failCycle(n)
		return extent{}
	}
	if len(c.open) > MaxDepth {
		return extent{}
	}
	c.checked[n] = c.library.check(n, &c.problems)
	c.open = append(c.open, n)
	e := extent{nodes: 1, height: 1}
	for _, child := range c.below(n) {
		sub := c.measure(child)
		e = extent{min(e.nodes+sub.nodes, MaxNodes+1), max(e.height, sub.height+1)}
	}
	c.open = c.open[:len(c.open)-1]
	c.extents[n] = e
	return e
}

// failCycle words a cycle the same way wherever it was entered, so that it is reported once.
func (c *compiler) failCycle(again *Node) {
	uses := slices.DeleteFunc(slices.Clone(c.open[slices.Index(c.open, again):]), func(n *Node) bool {
		return c.checked[n].subtree == nil
	})
	if len(uses) == 0 {
		c.fail(again.Pos, "cycle", "this node contains itself", "")
		return
	}
	names := each(uses, func(n *Node) string { return c.checked[n].subtree.Name })
	first := slices.Index(names, slices.Min(names))
	c.fail(uses[first].Pos, "cycle", "subtrees form a cycle: "+strings.Join(slices.Concat(names[first:], names[:first+1]), " -> "),
		"a tree cannot contain itself; use a repeater to loop")
}

func (c *compiler) expand(n *Node, parent *Use) *Use {
	checked := c.checked[n]
	u := &Use{
		tree: c.tree, parent: parent, node: n, index: int32(len(c.tree.nodes)), route: routeOther,
		kind: checked.kind, run: checked.kind.run, leaf: checked.leaf, options: checked.options, subtree: checked.subtree,
	}
	c.tree.nodes = append(c.tree.nodes, u)
	u.uninterruptible = u.options[interruptible.Name].Equal(Bool(false))
	u.lockable = u.uninterruptible
	for i, child := range c.below(n) {
		sub := c.expand(child, u)
		sub.position = int32(i)
		u.children = append(u.children, sub)
		u.lockable = u.lockable || sub.lockable
	}
	u.families = identify(u.children)
	u.fingerprint = fingerprint(u)
	return u
}

// enter begins a tree, the outermost or a subtree, whose root is u.
func (c *compiler) enter(def *Definition, u *Use, s *scope) {
	u.scope = s
	if def.OnAction != nil {
		u.host, u.hook = u, def.OnAction
	}
	for _, name := range slices.Sorted(maps.Keys(def.Blackboard)) {
		c.tree.defaults = append(c.tree.defaults, keyDefault{s.intern(name), def.Blackboard[name]})
	}
}

func (c *compiler) bind(u *Use) {
	u.settings = each(u.kind.Options, func(p Param) setting { return u.scope.setting(u.options[p.Name], p.Type) })
	if u.leaf != nil {
		u.settings = append(u.settings, u.scope.setting(u.Timeout(), SecondsType))[1:]
	}
	for _, child := range u.children {
		child.scope, child.host, child.hook = u.scope, u.host, u.hook
	}
	switch u.kind.Name {
	case "sequence", "selector":
		u.memory = u.options["memory"].Truthy()
	case "random_sequence", "random_selector":
		if weights, ok := u.options["weights"].Table(); ok {
			for _, weight := range weights.All() {
				u.entries = append(u.entries, entry{setting: u.scope.setting(weight, NumberType)})
			}
		}
	case "limiter", "cooldown":
		u.onlySuccess = u.options["only_success"].Truthy()
	case "switch":
		if u.options["loose"].Truthy() {
			u.run = tickLooseSwitch
		}
	case "subtree":
		c.enter(u.subtree, u.children[0], c.subtreeScope(u))
	case "option":
		c.bindCode(u, u.node.Leaf)
	case "wait", "await", "idle", "delay", "task":
		c.tree.neverRests = false
	}
	u.goOn = StatusOf(strings.HasSuffix(u.kind.Name, "sequence"))
	if u.leaf != nil {
		c.bindLeaf(u)
	}
	if slices.ContainsFunc(u.settings, isConverted) {
		u.run = converting(u.run)
	}
	for _, child := range u.children {
		c.bind(child)
	}
	u.route = routeOf(u)
	u.needsEvent = u.kind.Name == "received" || (u.kind.Name == "sequence" || u.kind.Name == "guard") && u.children[0].needsEvent
	c.layOut(u)
}

func routeOf(u *Use) route {
	if len(u.children) == 0 {
		return u.route
	}
	asks, restarts := u.children[0].route == routePlain && u.children[0].size == 0, !u.memory && !u.lockable
	switch kind := u.kind.Name; {
	case kind == "inverter" && asks:
		return routeNot
	case kind == "sequence" && restarts && asks:
		return routeGated
	case (kind == "sequence" || kind == "selector") && restarts:
		return routeOrdered
	}
	return routeOther
}

func (c *compiler) subtreeScope(u *Use) *scope {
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

func (c *compiler) bindCode(u *Use, leaf *Leaf) {
	if twin := c.bindings[binding{u.node, u.scope}]; twin != nil {
		u.behavior, u.bound = twin.behavior, twin.bound
		return
	}
	c.bindings[binding{u.node, u.scope}] = u
	if u.behavior = leaf.Behavior; leaf.Bind != nil {
		u.behavior = leaf.Bind(u)
	}
}

func (c *compiler) bindLeaf(u *Use) {
	c.bindCode(u, u.leaf)
	u.tick, u.details = u.behavior.Tick, u.options["details"]
	hooked := u.behavior.Enter != nil || u.behavior.Exit != nil
	u.commits = u.leaf.Role == TaskRole || u.leaf.Role == ActionRole && hooked
	if !hooked && !u.commits && u.details.IsNil() && u.settings[0].value.IsNil() {
		u.route, u.run = routePlain, tickPlain
	}
}

// layOut gives the node its cells: one that says that it runs, its kind's, and one for each option if any is latched.
func (c *compiler) layOut(u *Use) {
	t := c.tree
	runs := !u.kind.instant || slices.ContainsFunc(u.children, func(child *Use) bool { return child.size > 0 })
	if !runs || u.route == routePlain && u.leaf.Role == ConditionRole {
		return
	}
	u.at, u.size = int32(t.cells), 1
	if u.route != routePlain {
		u.size += int32(len(u.kind.Cells))
	}
	first := u.size
	for i := range u.settings {
		if u.settings[i].from && u.kind.Options[i].Type.numeric() {
			u.settings[i].latch, u.size = u.at+first+int32(i), first+int32(i)+1
		}
	}
	t.cells += int(u.size)
	u.kept = u.at + 1
	if group, ok := u.options["group"].Text(); ok && u.leaf == nil && u.kind.Tick == nil {
		name := u.kind.Name + ":" + group
		if t.groups[name] == 0 {
			t.groups[name] = int32(t.cells)
			t.cells++
		}
		u.kept = t.groups[name]
	}
	if u.kind.marked {
		for _, child := range u.children {
			child.mark = int32(t.cells)
			t.cells++
		}
	}
}
