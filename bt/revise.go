package bt

import (
	"cmp"
	"maps"
	"slices"
)

// Revision is a new version of a tree, with the plan for moving agents to it. [Library.Revise] makes one.
type Revision struct {
	Old, New *Tree
	// Kept counts the nodes that have the same identity in both, Added and Removed the others.
	Kept, Added, Removed int

	plan *plan
}

// plan is how to move the agents of one copy of the old tree.
type plan struct {
	*Revision
	// to is the new tree, grown by any subtrees that from has gained since the revision was made.
	from, to *Tree
	transfer transfer
	// inPlace says that every cell stays where it is.
	inPlace bool
	moved   []int
	// owners holds the subtrees whose private keys now go by another number, or by gone.
	owners   map[int32]int32
	defaults []keyDefault
	// gains holds what subtrees set as they start and did not before, which one that is running would go without.
	gains []gain
}

const gone = -1

type gain struct {
	subtree  *Use
	entries  []entry
	defaults []keyDefault
}

// newRevision is given the nodes that those of from, the latest copy of old, have become.
func newRevision(old, from, tree *Tree, targets []*Use) *Revision {
	r := &Revision{Old: old, New: tree, Added: len(tree.nodes)}
	if old == nil {
		return r
	}
	for _, target := range targets {
		if target != nil {
			r.Kept++
		}
	}
	r.plan, r.Added, r.Removed = r.planFor(from, tree, targets), len(tree.nodes)-r.Kept, len(from.nodes)-r.Kept
	return r
}

func (r *Revision) planFor(old, tree *Tree, targets []*Use) *plan {
	p := &plan{
		Revision: r, from: old, to: tree, transfer: newTransfer(tree, old.shapes, targets),
		inPlace: len(old.shapes) == len(tree.shapes), moved: movedSlots(old, tree), owners: map[int32]int32{},
	}
	for i := 0; i < len(old.shapes) && p.inPlace; i++ {
		was, now := old.shapes[i], tree.shapes[i]
		p.inPlace = was.at == now.at && was.size == now.size && was.mark == now.mark && was.family == now.family &&
			(was.parent == groupShape || targets[i] != nil && targets[i].Index() == i)
	}
	for owner, s := range old.scopes {
		if s.use == nil {
			continue
		}
		if now := targets[s.use.index]; now == nil || now.subtree == nil {
			p.owners[owner] = gone
		} else if next := now.children[0].scope.owner; next != owner {
			p.owners[owner] = next
		}
	}
	defaultKey, entryKey := func(d keyDefault) Key { return d.key }, func(e entry) Key { return e.key }
	p.defaults = gained(p, old.defaults, tree.defaults, defaultKey)
	for i, was := range old.nodes {
		if now := targets[i]; now != nil && now.subtree != nil {
			g := gain{now, gained(p, was.entries, now.entries, entryKey), gained(p, was.defaults, now.defaults, defaultKey)}
			if len(g.entries)+len(g.defaults) > 0 {
				p.gains = append(p.gains, g)
			}
		}
	}
	return p
}

// gained returns the items of now whose keys are not among those of was.
func gained[T any](p *plan, was, now []T, key func(T) Key) []T {
	had := map[address]bool{}
	for _, item := range was {
		at := p.from.keys.addresses[key(item).slot]
		at.owner = cmp.Or(p.owners[at.owner], at.owner)
		had[at] = true
	}
	return slices.DeleteFunc(slices.Clone(now), func(item T) bool { return had[p.to.keys.addresses[key(item).slot]] })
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
	c.touches.loseTrack()
	planOf := planner(revisions)
	var problems Diagnostics
	c.busy = true
	for a := range c.Agents() {
		if p := planOf(a.tree); p != nil {
			count, problem := a.resume(ByReload, func(n *Use) Resumption { return p.resumption(Run{a, n}) })
			if halted += count; problem != nil {
				problems = append(problems, problem)
			}
		}
	}
	if swap != nil {
		swap()
	}
	for a := range c.Agents() {
		if p := planOf(a.tree); p != nil {
			p.move(a)
		}
	}
	c.busy = false
	return halted, append(problems, c.settle(nil)...).orNil()
}

// planner returns a function that finds the plan for the agents of a tree, or nil if they stay as they are.
func planner(revisions []*Revision) func(*Tree) *plan {
	byLineage, plans := map[*lineage]*Revision{}, map[*Tree]*plan{}
	for _, r := range revisions {
		if r.Old != nil {
			byLineage[r.Old.lineage], plans[r.plan.from] = r, r.plan
		}
	}
	var last *plan
	return func(t *Tree) *plan {
		if last != nil && last.from == t {
			return last
		}
		if last = plans[t]; last == nil && byLineage[t.lineage] != nil {
			r := byLineage[t.lineage]
			to := r.New.grownFor(t.shapes)
			last = r.planFor(t, to, to.match(t.shapes))
			plans[t] = last
		}
		return last
	}
}

func (p *plan) resumption(old Run) Resumption {
	target := p.transfer.targets[old.use.index]
	if target == nil {
		return Restart
	}
	return target.resumption(old)
}

func (p *plan) move(a *Agent) {
	a.wake, a.cur = 0, 0
	if !p.inPlace {
		if a.state = p.transfer.cells(a.state); a.hasStates {
			p.transfer.states(a, a.extra.states)
		}
	}
	private := p.takePrivate(a)
	adopt(a, p.to, p.moved)
	a.tell(Observation{What: TreeChanged, Cause: ByReload})
	for _, k := range private {
		a.store(k.address, k.value)
	}
	a.fillDefaults(p.defaults)
	for _, g := range p.gains {
		if a.running(g.subtree) {
			for i := range g.entries {
				a.set(g.entries[i].key, g.entries[i].valueFor(a).Clone())
			}
			a.fillDefaults(g.defaults)
		}
	}
}

// takePrivate clears the keys of the subtrees in p.owners, and returns those that stay, under their new addresses.
func (p *plan) takePrivate(a *Agent) (keys []savedKey) {
	if len(p.owners) == 0 {
		return nil
	}
	take := func(at address, v Value) bool {
		owner, changed := p.owners[at.owner]
		if changed && owner != gone {
			keys = append(keys, savedKey{address{owner, at.name}, v})
		}
		return changed
	}
	for i, v := range a.slots {
		if !v.IsNil() && take(a.tree.keys.addresses[i], v) {
			a.slots[i] = Value{}
		}
	}
	if a.extra != nil {
		maps.DeleteFunc(a.extra.overflow, take)
	}
	return keys
}
