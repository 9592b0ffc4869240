package view

import "github.com/btlua/btlua/bt"

// Watcher keeps the last status of each of an agent's nodes. Like the agent, it belongs to the goroutine that ticks.
type Watcher struct {
	agent *bt.Agent
	last  []visit
	tick  int64
	stop  func()
}

type visit struct {
	status Status
	tick   int64
}

// Watch starts to follow an agent. After a reload, it starts afresh with the new tree.
func Watch(agent *bt.Agent) *Watcher {
	w := &Watcher{agent: agent, last: make([]visit, len(agent.Tree().Nodes()))}
	w.stop = agent.Observe(w.observe)
	return w
}

func (w *Watcher) observe(o bt.Observation) {
	set := func(n *bt.Use, s Status) {
		w.tick = w.agent.Ticks()
		w.last[n.Index()] = visit{s, w.tick}
	}
	switch o.What {
	case bt.TreeChanged:
		if o.Cause != bt.ByNode {
			w.last, w.tick = nil, 0
		}
		w.last = append(w.last, make([]visit, len(w.agent.Tree().Nodes())-len(w.last))...)
	case bt.NodeReturned:
		set(o.Node, Status(o.Status.String()))
	case bt.NodeHalted:
		if w.last[o.Node.Index()] != (visit{Error, w.agent.Ticks()}) {
			set(o.Node, Halted)
		}
	case bt.ErrorRaised:
		for n := o.Node; n != nil; n = n.Parent() {
			set(n, Error)
		}
	}
}

// Snapshot returns the agent's tree with the statuses so far.
func (w *Watcher) Snapshot() *Tree {
	t := Of(w.agent.Tree())
	if w.stop == nil {
		return t
	}
	t.Tick = w.tick
	for i, v := range w.last {
		t.Nodes[i].Status, t.Nodes[i].Tick = v.status, v.tick
	}
	return t
}

// Stop stops following the agent. Later snapshots have no statuses.
func (w *Watcher) Stop() {
	if w.stop != nil {
		w.stop()
		w.stop = nil
	}
}
