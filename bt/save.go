package bt

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/btlua/btlua/internal/wire"
)

// docs/formats.md describes the three kinds of save, which begin with these.
const (
	agentMagic = "BTAG"
	squadMagic = "BTSQ"
	worldMagic = "BTWD"
)

// Save returns all of the agent but its actor, for [Agent.Restore]: node state, blackboard, clock, generator, pending
// events, label, squad, claims, pause and interval. A running task that has no [Behavior.Resume] is left out, and
// starts again. A value that cannot be saved is an error that names its key.
func (a *Agent) Save() ([]byte, error) {
	if a.crowd.busy {
		return nil, ErrInTick
	}
	w := a.crowd.spareWriter.Swap(nil)
	if w == nil {
		w = &saveWriter{crowd: a.crowd}
	}
	w.agents = append(w.agents, a)
	w.agent(a)
	save, err := w.finish(agentMagic)
	if err == nil && len(save) <= smallSave {
		a.crowd.spareWriter.Store(w.reset())
	}
	return save, err
}

// smallSave is the size of the largest save whose buffers are kept for the next.
const smallSave = 16 << 10

// reset readies a writer that has saved one agent for another.
func (w *saveWriter) reset() *saveWriter {
	w.Reset()
	w.objects.reset()
	clear(w.goValues)
	clear(w.byTree)
	clear(w.agents)
	clear(w.keys)
	clear(w.parts[:cap(w.parts)])
	clear(w.scratch[:cap(w.scratch)])
	clear(w.queue[:cap(w.queue)])
	w.spareTable, w.tables[0].tree, w.tables = w.tables[0], nil, w.tables[:0]
	w.agents, w.holder, w.site, w.encoded = w.agents[:0], nil, Site{}, 0
	return w
}

// SaveSquad returns a squad's values, for [Crowd.RestoreSquad].
func (c *Crowd) SaveSquad(s *Squad) ([]byte, error) {
	if c.busy {
		return nil, ErrInTick
	}
	w := &saveWriter{crowd: c}
	w.squad(s)
	return w.finish(squadMagic)
}

// SaveAll writes those agents, or with none all of them, for [Crowd.RestoreAll]. Besides what each would save on its
// own, it saves their actors, through the codec, their squads, and the tables that they share. If a value cannot be
// saved, nothing is written. A slice of agents that is empty, but not nil, saves no one.
func (c *Crowd) SaveAll(out io.Writer, agents ...*Agent) error {
	save, err := c.saveWorld(agents, true)
	if err == nil {
		_, err = out.Write(save)
	}
	return err
}

func (c *Crowd) saveWorld(agents []*Agent, withActors bool) ([]byte, error) {
	if c.busy {
		return nil, ErrInTick
	}
	squads := squadsOf(agents)
	if agents == nil {
		agents, squads = slices.Collect(c.Agents()), c.Squads()
	}
	w := &saveWriter{crowd: c, agents: agents}
	if err := w.numberAgents(); err != nil {
		return nil, err
	}
	w.Number(uint64(c.ticks))
	w.Number(c.spawned)
	w.Int(len(agents))
	for _, a := range agents {
		w.Int(w.table(a.tree).number)
		w.Number(a.id)
		if w.Flag(withActors && a.actor != nil); withActors && a.actor != nil {
			w.holder, w.site = a, Site{what: inActor}
			w.encode(a.actor)
		}
	}
	for i := 0; i < len(agents) && w.err == nil; i++ {
		w.agent(agents[i])
	}
	w.Int(len(squads))
	for _, s := range squads {
		w.Flag(s.kept)
		w.squad(s)
	}
	return w.finish(worldMagic)
}

func squadsOf(agents []*Agent) (squads []*Squad) {
	met := map[*Squad]bool{nil: true}
	for _, a := range agents {
		if a != nil && a.extra != nil && !met[a.extra.squad] {
			met[a.extra.squad], squads = true, append(squads, a.extra.squad)
		}
	}
	return squads
}

type saveWriter struct {
	wire.Writer
	crowd  *Crowd
	agents []*Agent
	// In a world, byAgent and byActor give an agent's place in agents, from 1.
	byAgent, byActor numbering
	actorTypes       []reflect.Type
	tables           []*shapeTable
	byTree           map[*Tree]*shapeTable
	objectWriter

	// holder and site say where the value that is being written was found.
	holder *Agent
	site   Site
	err    error

	// These are reused from one agent to the next.
	keys       []savedKey
	nodes      []int32
	spareTable *shapeTable
}

func (w *saveWriter) numberAgents() error {
	w.byAgent.reserve(len(w.agents))
	w.byActor.reserve(len(w.agents))
	for _, a := range w.agents {
		switch {
		case a == nil || a.crowd != w.crowd:
			return errors.New("cannot save an agent that is nil, or of another crowd")
		case a.closed:
			return fmt.Errorf("cannot save %s: %w", a.Label(), ErrClosed)
		case w.byAgent.find(a) != 0:
			return fmt.Errorf("cannot save %s twice in one world", a.Label())
		}
		if w.byAgent.add(a); !hashable(a.actor) {
			w.byActor.add(nil)
			continue
		}
		w.byActor.add(a.actor)
		if t := reflect.TypeOf(a.actor); !slices.Contains(w.actorTypes, t) {
			w.actorTypes = append(w.actorTypes, t)
		}
	}
	return nil
}

func (w *saveWriter) finish(magic string) ([]byte, error) {
	if w.err != nil {
		return nil, w.err
	}
	return w.Finish(magic, func() {
		w.Int(len(w.tables))
		for _, t := range w.tables {
			t.write(&w.Writer)
		}
	}), nil
}

// typicalRecord is enough room for most agents.
const typicalRecord = 512

func (w *saveWriter) agent(a *Agent) {
	w.Reserve(typicalRecord)
	w.holder = a
	e, t := a.extra, w.table(a.tree)
	if e == nil {
		e = &extra{}
	}
	for _, n := range [...]uint64{uint64(a.now), uint64(a.step), uint64(a.ticks), uint64(a.status), a.rng, e.serial} {
		w.Number(n)
	}
	w.nodeState(a, t)
	w.blackboard(a, t)
	w.letters(a, e)
	w.Text(e.label)
	w.pace(e.pace)
	if w.Flag(e.squad != nil); e.squad != nil {
		w.claims(e.membership)
	}
	w.objectParts()
}

// nodeState writes the nodes and groups that have any.
func (w *saveWriter) nodeState(a *Agent, t *shapeTable) {
	w.nodes = slices.Grow(w.nodes[:0], 16)
	for i := range a.tree.shapes {
		s := &a.tree.shapes[i]
		if a.state[s.mark] != 0 || slices.ContainsFunc(a.state[s.at:s.at+s.size], func(cell int64) bool { return cell != 0 }) {
			w.nodes = append(w.nodes, int32(i))
		}
	}
	w.Int(len(w.nodes))
	for _, i := range w.nodes {
		s := &a.tree.shapes[i]
		cells, state := a.state[s.at:s.at+s.size], Value{}
		if s.parent != groupShape {
			n := a.tree.nodes[i]
			if n.leaf == nil || n.leaf.Role != TaskRole || n.Resumable() {
				state = a.stateOf(n)
			} else if a.running(n) {
				cells = nil
			}
			t.addChildren(n, cells)
			w.site = Site{what: inRun, node: n}
		}
		w.Int(t.add(i, len(cells)))
		w.Number(uint64(a.state[s.mark]))
		w.Int(len(cells))
		for _, cell := range cells {
			w.Number(uint64(cell))
		}
		w.value(state)
	}
}

type savedKey struct {
	address
	value Value
}

// blackboard includes the keys that have a default and were cleared, so that a restore can tell them from new ones.
func (w *saveWriter) blackboard(a *Agent, t *shapeTable) {
	w.keys = slices.Grow(w.keys[:0], len(a.slots))
	for at, v := range a.values() {
		w.keys = append(w.keys, savedKey{at, v})
	}
	for _, d := range a.tree.defaults {
		if a.slots[d.key.slot].IsNil() {
			w.keys = append(w.keys, savedKey{address: a.tree.keys.addresses[d.key.slot]})
		}
	}
	w.Int(len(w.keys))
	for _, k := range w.keys {
		w.Int(t.addOwner(k.owner))
		w.Text(k.name)
		w.site = a.tree.site(k.address)
		w.value(k.value)
	}
}

// What a letter in a save is.
const (
	savedEvent = iota
	savedInterrupt
	// savedHeld is an interrupt that waits for an uninterruptible node.
	savedHeld
)

func (w *saveWriter) letters(a *Agent, e *extra) {
	held := e.held
	if e.interrupted && len(held) == 0 {
		held = []Event{{}}
	}
	var inbox []*letter
	for l := a.inbox.Load(); l != nil; l = l.next {
		inbox = append(inbox, l)
	}
	w.Int(len(held) + len(inbox))
	for _, event := range held {
		w.event(savedHeld, event)
	}
	for _, l := range slices.Backward(inbox) {
		if l.interrupt {
			w.event(savedInterrupt, l.Event)
		} else {
			w.event(savedEvent, l.Event)
		}
	}
}

func (w *saveWriter) event(what int, e Event) {
	w.Int(what)
	w.Text(e.Name)
	w.site = Site{what: inEvent, name: e.Name}
	w.value(e.Payload)
}

// pace counts the phase from the present, since another crowd has had another number of ticks.
func (w *saveWriter) pace(p pace) {
	interval := max(p.interval, 1)
	w.Flag(p.paused)
	w.Flag(p.late)
	w.Number(uint64(interval))
	w.Number(uint64(w.crowd.ticks+p.phase) % uint64(interval))
	w.Number(uint64(p.owed))
}

func (w *saveWriter) claims(m membership) {
	w.Text(m.squad.name)
	if w.Int(len(m.claims)); len(m.claims) > 0 {
		for name, confirmed := range byName(m.claims) {
			w.Text(name)
			w.Flag(confirmed)
		}
	}
}

func (w *saveWriter) squad(s *Squad) {
	w.holder = nil
	w.Text(s.name)
	w.Int(len(s.values))
	for key, v := range s.All() {
		w.Text(key)
		w.site = Site{name: key}
		w.value(v)
	}
	w.objectParts()
}
