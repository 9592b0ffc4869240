package bt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/wire"
)

// SavedTree returns the name of the tree that a saved agent was running.
func SavedTree(save []byte) (name string, err error) {
	var r saveReader
	err = r.read(agentMagic, save, func() { name = strings.Clone(r.onlyTree().name) })
	return name, err
}

// Restore replaces the agent's state with a save of an agent of the same tree, or of another version of it: nodes are
// found as in a reload, and the blackboard gains new defaults. What is running now, but not in the save, is halted.
// The saved claims are taken again if they are free.
//
// A save that is damaged, or from a newer release, is refused, and the agent is unchanged.
func (a *Agent) Restore(save []byte) error {
	c := a.crowd
	if c.busy {
		return ErrInTick
	}
	if a.closed {
		return ErrClosed
	}
	r := &saveReader{crowd: c}
	if err := r.read(agentMagic, save, func() {
		t := r.onlyTree()
		if t.name != a.tree.Name() {
			r.Fail(fmt.Errorf("it is of the tree %q, not %q", t.name, a.tree.Name()))
		} else if r.Version > 1 && r.Err == nil {
			t.fit(a.tree)
		}
		r.images = []agentImage{{agent: a, tree: t}}
		r.agent(&r.images[0])
		r.finish()
	}); err != nil {
		return err
	}
	problems := r.haltTheRest()
	if a.closed {
		return ErrClosed
	}
	r.apply()
	return append(problems, r.resume()...).orNil()
}

// RestoreSquad replaces the values of the saved squad, and returns it.
func (c *Crowd) RestoreSquad(save []byte) (*Squad, error) {
	if c.busy {
		return nil, ErrInTick
	}
	r := &saveReader{crowd: c}
	if err := r.read(squadMagic, save, func() {
		if r.Version > 1 && r.Count() != 0 {
			r.Fail(wire.ErrDamaged)
		}
		r.squad(true)
		r.finish()
	}); err != nil {
		return nil, err
	}
	s := c.Squad(r.squads[0].name)
	c.touch(s)
	s.update(func() { s.values = r.squads[0].values })
	return s, nil
}

// RestoreAll spawns the agents that [Crowd.SaveAll] wrote, in that order, on the trees that treeNamed returns and with
// the actors that the codec does. It is all or nothing. In a crowd that has never had an agent, they keep their ids.
//
// A saved squad that has members here already keeps the values that it has, and gains the others.
func (c *Crowd) RestoreAll(save []byte, treeNamed func(name string) (*Tree, error)) ([]*Agent, error) {
	if c.busy {
		return nil, ErrInTick
	}
	r := &saveReader{crowd: c}
	var w world
	if err := r.read(worldMagic, save, func() { w = r.world(treeNamed, nil) }); err != nil {
		return nil, err
	}
	agents := make([]*Agent, len(r.images))
	for i := range agents {
		agents[i] = r.images[i].agent
	}
	c.number(agents, w)
	r.apply()
	for _, a := range agents {
		c.enlist(a)
	}
	_ = r.resume() // an exit that fails is an error of its agent's, and goes to OnError
	return agents, nil
}

// number gives restored agents their ids. A new crowd takes over the saved one's, and goes on just as that would have.
func (c *Crowd) number(agents []*Agent, saved world) {
	keep, last := c.spawned == 0, uint64(0)
	for _, a := range agents {
		keep, last = keep && last < a.id && a.id <= saved.spawned, a.id
	}
	if keep {
		c.ticks, c.spawned = saved.ticks, saved.spawned
		return
	}
	for _, a := range agents {
		c.spawned++
		a.id = c.spawned
	}
}

// Checkpoint saves the whole crowd in memory, and returns a function that takes it back there, any number of times.
// The agents stay the same objects, with the same actors: those closed since come back, and those spawned since are
// closed. The error of rewind is as that of [Agent.Restore].
func (c *Crowd) Checkpoint() (rewind func(treeNamed func(name string) (*Tree, error)) error, err error) {
	agents := slices.AppendSeq([]*Agent{}, c.Agents())
	save, err := c.saveWorld(nil, false)
	if err != nil {
		return nil, err
	}
	return func(treeNamed func(string) (*Tree, error)) error {
		if c.busy {
			return ErrInTick
		}
		r := &saveReader{crowd: c}
		var w world
		if err := r.read(worldMagic, save, func() { w = r.world(treeNamed, agents) }); err != nil {
			return err
		}
		problems := append(r.haltTheRest(), c.keepOnly(agents)...)
		c.ticks = w.ticks
		r.apply()
		return append(problems, r.resume()...).orNil()
	}, nil
}

// keepOnly makes those the crowd's agents, in no squad, and closes the others.
func (c *Crowd) keepOnly(agents []*Agent) (problems Diagnostics) {
	kept := make(map[*Agent]bool, len(agents))
	for _, a := range agents {
		kept[a] = true
	}
	for a := range c.Agents() {
		if !kept[a] {
			problems = append(problems, DiagnosticsOf(a.Close())...)
		}
	}
	for _, s := range c.Squads() {
		s.empty()
	}
	for _, a := range agents {
		a.closed = false
		a.followCrowdHistory()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.agents, c.gone, c.byActor, c.queue = slices.Clone(agents), 0, nil, nil
	return problems
}

// haltTheRest ends the runs that the images do not have, and lands what their exits do, while the old state stands.
func (r *saveReader) haltTheRest() (problems Diagnostics) {
	c := r.crowd
	c.busy = true
	for i := range r.images {
		m := &r.images[i]
		a, tree := m.agent, m.tree.to
		_, problem := a.haltUnless(ByRestore, func(n *Use) bool {
			if a.tree != tree {
				n = c.match(a.tree, tree)[n.index]
			}
			return n != nil && a.tree.Name() == tree.Name() && n.goesOnIn(m.state)
		})
		if problem != nil {
			problems = append(problems, problem)
		}
	}
	c.busy = false
	return append(problems, c.settle(nil)...)
}

// apply runs no code but the engine's, and cannot fail.
func (r *saveReader) apply() {
	c := r.crowd
	squads := make([]*Squad, len(r.squads))
	for i, image := range r.squads {
		c.mu.Lock()
		s := c.squadNamed(image.name)
		if s.kept = s.kept || image.kept; len(s.members) > 0 {
			maps.Copy(image.values, s.values)
		}
		c.mu.Unlock()
		s.values, squads[i] = image.values, s
		c.touch(s)
	}
	for i := range r.images {
		m := &r.images[i]
		if m.applyState(); r.Version > 1 {
			m.applyStanding()
		}
		c.touch(m.agent)
		if e := m.agent.extra; e != nil {
			m.agent.mailed = e.interrupted || e.won
		}
	}
	for _, s := range squads {
		s.update(func() {})
	}
}

func (m *agentImage) applyState() {
	a := m.agent
	a.plant(m.tree.to, m.state)
	a.stamp++
	a.now, a.step, a.ticks, a.status, a.rng = m.now, m.step, m.ticks, m.status, m.rng
	a.inbox.Store(m.inbox)
	if a.extra != nil || len(m.states) > 0 || m.serial > 0 || m.interrupted {
		e := a.more()
		e.held, e.interrupted, e.serial = m.held, m.interrupted, m.serial
	}
	for _, s := range m.states {
		if n := m.tree.targets[s.node]; n != nil && n.holdsItems() {
			a.setState(n, s.value)
			a.closeUpLoop(n)
		} else if n != nil {
			a.setState(n, withoutGone(s.value))
		}
	}
	a.quietly(func() {
		for _, k := range m.keys {
			a.store(k.address, k.value)
		}
		// A default is copied only for a key that the save does not have, not even as cleared.
		for _, d := range a.tree.defaults {
			at := a.tree.keys.addresses[d.key.slot]
			if a.slots[d.key.slot].IsNil() && !slices.ContainsFunc(m.keys, func(k savedKey) bool { return k.address == at }) {
				a.fillDefaults([]keyDefault{d})
			}
		}
	})
}

// applyStanding restores the agent's place in its crowd.
func (m *agentImage) applyStanding() {
	a, p := m.agent, m.pace
	if m.label != "" {
		a.more().label = m.label
	}
	if a.irregular = p.paused || p.late || p.interval > 1 || p.owed > 0; a.irregular || a.extra != nil {
		if p.phase -= a.crowd.ticks % p.interval; p.phase < 0 {
			p.phase += p.interval
		}
		a.more().pace, a.crowd.restoredLate = p, a.crowd.restoredLate || p.late
	}
	if !m.inSquad {
		a.leave()
		return
	}
	a.join(a.crowd, m.squad)
	member, _ := a.Membership()
	for name := range a.extra.claims {
		member.revoke(name)
	}
	for _, claim := range m.claims {
		if member.claims[claim.name] == nil && len(member.claims) < MaxKeys {
			member.grant(claim.name, claim.confirmed)
		}
	}
}

// resume tells the observers, and then asks each running leaf whether it can go on.
func (r *saveReader) resume() Diagnostics {
	c := r.crowd
	c.busy = true
	for i := range r.images {
		a := r.images[i].agent
		a.tellReplaced(ByRestore)
		_, _ = a.resumeRestored() // the agent has been restored, and OnError is told
	}
	c.busy = false
	return c.settle(nil)
}
