package bt

import "slices"

// Revision is a new version of a tree, with the plan for moving agents to it. [Library.Revise] makes one.
type Revision struct {
	Old, New *Tree
	// Kept counts the nodes that have the same identity in both, Added and Removed the others.
	Kept, Added, Removed int

	// OnAbandon, if set, is told by [Crowd.Apply] of each run that is abandoned, before its Exit.
	OnAbandon func(old Run)

	transfer transfer
	// inPlace says that every cell stays where it is.
	inPlace  bool
	defaults []keyDefault
	// values are those that subtrees have gained, which a subtree that is running would otherwise go without.
	values []subtreeValue
	// orphans says that a subtree is gone, and its private keys with it.
	orphans bool
}

type subtreeValue struct {
	subtree *Use
	*entry
}

func newRevision(old, tree *Tree, targets []*Use) *Revision {
	r := &Revision{Old: old, New: tree, Added: len(tree.nodes)}
	if old == nil {
		return r
	}
	r.transfer = newTransfer(tree, old.shapes, targets)
	r.inPlace = len(old.shapes) == len(tree.shapes)
	for i, s := range old.shapes {
		if targets[i] != nil {
			r.Kept++
		}
		if r.inPlace {
			now := tree.shapes[i]
			r.inPlace = s.at == now.at && s.size == now.size && s.mark == now.mark && s.family == now.family &&
				(s.parent == groupShape || targets[i] != nil && targets[i].Index() == i)
		}
	}
	r.Added, r.Removed = len(tree.nodes)-r.Kept, len(old.nodes)-r.Kept
	for owner := range old.scopes {
		if tree.scopes[owner] == nil {
			tree.keys.spare, r.orphans = append(tree.keys.spare, owner), true
		}
	}
	slices.Sort(tree.keys.spare)
	had := map[Key]bool{}
	for _, d := range old.defaults {
		had[d.key] = true
	}
	r.defaults = slices.DeleteFunc(slices.Clone(tree.defaults), func(d keyDefault) bool { return had[d.key] })
	for i, was := range old.nodes {
		if was.subtree != nil && targets[i] != nil {
			r.addValues(was, targets[i])
		}
	}
	return r
}

func (r *Revision) addValues(was, now *Use) {
	had := map[Key]bool{}
	for _, e := range was.entries {
		had[e.key] = true
	}
	for i, e := range now.entries {
		if !had[e.key] {
			r.values = append(r.values, subtreeValue{now, &now.entries[i]})
		}
	}
}

// Apply moves every agent on a revision's old tree to its new one, between ticks. First the running nodes that are
// gone are halted, under the old code; then swap, which may be nil, is called; then the other nodes' state moves, and
// blackboards gain the new defaults. It returns the number of leaves halted, abandoned ones included.
//
// The error is [ErrInTick], and nothing has changed, or else a [Diagnostics] of exits that failed, and all is applied.
func (c *Crowd) Apply(revisions []*Revision, swap func()) (halted int, err error) {
	if c.busy {
		return 0, ErrInTick
	}
	byTree := make(map[*Tree]*Revision, len(revisions))
	for _, r := range revisions {
		byTree[r.Old] = r
	}
	var last *Revision
	revisionOf := func(a *Agent) *Revision {
		if last == nil || last.Old != a.tree {
			last = byTree[a.tree]
		}
		return last
	}
	var problems Diagnostics
	c.busy = true
	for a := range c.Agents() {
		if r := revisionOf(a); r != nil {
			count, problem := a.resume(ByReload, func(n *Use) Resumption { return r.resumption(Run{a, n}) })
			if halted += count; problem != nil {
				problems = append(problems, problem)
			}
		}
	}
	if swap != nil {
		swap()
	}
	for a := range c.Agents() {
		if r := revisionOf(a); r != nil {
			r.move(a)
		}
	}
	c.busy = false
	return halted, append(problems, c.settle(nil)...).orNil()
}

func (r *Revision) resumption(old Run) Resumption {
	target := r.transfer.targets[old.use.index]
	if target == nil {
		return Restart
	}
	verdict := target.resumption(old)
	if verdict == Abandon && r.OnAbandon != nil {
		r.OnAbandon(old)
	}
	return verdict
}

func (r *Revision) move(a *Agent) {
	a.tree, a.wake, a.cur = r.New, 0, 0
	if !r.inPlace {
		if a.state = r.transfer.cells(a.state); a.hasStates {
			r.transfer.states(a, a.extra.states)
		}
	}
	if addresses := r.New.keys.addresses; len(addresses) > len(a.slots) {
		slots := make([]Value, len(addresses))
		for i := copy(slots, a.slots); i < len(slots) && a.extra != nil; i++ {
			slots[i] = a.extra.overflow[addresses[i]]
			delete(a.extra.overflow, addresses[i])
		}
		a.slots = slots
	}
	if r.orphans {
		a.dropOrphans()
	}
	a.tell(Observation{What: TreeChanged, Cause: ByReload})
	a.fillDefaults(r.defaults)
	for _, v := range r.values {
		if a.running(v.subtree) {
			a.set(v.key, a.value(&v.setting).Clone())
		}
	}
}
