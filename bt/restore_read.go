package bt

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/btlua/btlua/internal/wire"
)

// saveReader reads a whole save into images before any agent or squad changes, so that a bad one changes nothing.
type saveReader struct {
	wire.Reader
	crowd  *Crowd
	images []agentImage
	squads []squadImage
	// holder is the agent that is being read, or nil for a squad.
	holder *Agent
	objectReader
	// keys holds those of the last agents, end to end.
	keys []savedKey
}

// agentImage is what an agent is to become.
type agentImage struct {
	agent *Agent
	tree  *savedTree

	now, step   Time
	ticks       int64
	status      Status
	rng, serial uint64
	state       []int64
	states      []runState
	keys        []savedKey
	inbox       *letter
	held        []Event
	interrupted bool

	// Version 1 has none of the rest.
	label   string
	pace    pace
	inSquad bool
	squad   string
	claims  []savedClaim
}

type savedClaim struct {
	name      string
	confirmed bool
}

type squadImage struct {
	name   string
	kept   bool
	values map[string]Value
}

// read opens a save, has body read it, and words whatever went wrong.
func (r *saveReader) read(magic string, save []byte, body func()) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			r.Fail(fmt.Errorf("reading it panicked: %v", panicked))
		}
		if r.Err == nil {
			return
		}
		d := &Diagnostic{Code: "bad-save", Message: r.Err.Error(), Cause: r.Err}
		if inner, ok := errors.AsType[*Diagnostic](r.Err); ok {
			d.Message, d.Hint = inner.Message, inner.Hint
		} else if errors.Is(r.Err, wire.ErrNewer) {
			d.Hint = "upgrade btlua"
		}
		d.Message, err = "cannot restore the save: "+d.Message, d
	}()
	if r.Open(magic, save); r.Err == nil {
		body()
	}
	return nil
}

func (r *saveReader) finish() {
	if r.Left() > 0 {
		r.Fail(wire.ErrDamaged)
	}
	if r.Err == nil && r.importer != nil {
		r.check(r.importer.Finish(r.held))
	}
}

// onlyTree reads the tree of an agent's own save.
func (r *saveReader) onlyTree() *savedTree {
	trees := r.trees()
	if len(trees) != 1 || r.Err != nil {
		r.Fail(wire.ErrDamaged)
		return &savedTree{}
	}
	return &trees[0]
}

// world is a saved crowd, apart from its images.
type world struct {
	ticks   int64
	spawned uint64
}

// maxCount is above any count of ticks or of agents, and leaves room to add two.
const maxCount = 1 << 62

// world makes an agent, in no crowd's list as yet, for each image, unless it is given those to restore.
func (r *saveReader) world(treeNamed func(string) (*Tree, error), agents []*Agent) (w world) {
	if r.Version == 1 {
		r.Fail(wire.ErrDamaged)
		return w
	}
	trees := r.trees()
	for i := 0; i < len(trees) && r.Err == nil; i++ {
		tree, err := treeNamed(trees[i].name)
		if r.check(err); tree != nil {
			trees[i].fit(tree)
		} else {
			r.Fail(fmt.Errorf("there is no tree %q", trees[i].name))
		}
	}
	w.ticks, w.spawned = int64(r.Below(maxCount)), r.Below(maxCount)
	const leastRecord = 16
	r.images = make([]agentImage, r.Index(r.Left()/leastRecord+1))
	r.objects = make([]Value, 0, typicalObjects*len(r.images))
	for i := range r.images {
		tree, id := r.Index(len(trees)), r.Number()
		var actor any
		if r.Flag() {
			if actor = r.decode(); ValueOf(actor).IsNil() {
				r.Fail(fmt.Errorf("the codec has no actor for agent %d of %d", i+1, len(r.images)))
			}
		}
		if r.Err != nil {
			return w
		}
		if r.images[i].tree = &trees[tree]; agents != nil {
			r.images[i].agent = agents[i]
		} else {
			r.images[i].agent = &Agent{tree: trees[tree].to, actor: actor, crowd: r.crowd, id: id}
		}
	}
	for i := 0; i < len(r.images) && r.Err == nil; i++ {
		r.agent(&r.images[i])
	}
	for count := r.Count(); len(r.squads) < count && r.Err == nil; {
		r.squad(r.Flag())
	}
	r.finish()
	return w
}

func (r *saveReader) time() Time { return Time(r.Below(uint64(Never) + 1)) }

func (r *saveReader) agent(m *agentImage) {
	r.holder = m.agent
	m.now, m.step, m.ticks = r.time(), r.time(), int64(r.Below(math.MaxInt64))
	m.status, m.rng, m.serial = Status(r.Below(uint64(Running)+1)), r.Number(), r.Number()
	if r.Version == 1 {
		r.shapesWithState(m)
	} else {
		r.nodeState(m)
	}
	if r.Err != nil {
		return
	}
	m.state = m.tree.transfer.cells(m.tree.cells)
	r.blackboard(m)
	r.letters(m)
	if r.Version > 1 {
		m.label = r.Text()
		r.pace(&m.pace)
		if m.inSquad = r.Flag(); m.inSquad {
			m.squad = r.Text()
			for count := r.Index(MaxKeys + 1); len(m.claims) < count && r.Err == nil; {
				m.claims = append(m.claims, savedClaim{r.Text(), r.Flag()})
			}
		}
	}
	r.objectParts()
}

func (r *saveReader) nodeState(m *agentImage) {
	t := m.tree
	clear(t.cells)
	for range r.Count() {
		place := r.Index(len(t.shapes))
		if r.Err != nil {
			return
		}
		s := &t.shapes[place]
		t.cells[s.mark] = int64(r.Number())
		for i := range r.Index(int(s.size) + 1) {
			t.cells[int(s.at)+i] = int64(r.Number())
		}
		r.runState(m, place)
	}
}

// shapesWithState is nodeState for version 1.
func (r *saveReader) shapesWithState(m *agentImage) {
	t := m.tree
	t.shapes, t.cells = make([]shape, r.Count()), make([]int64, 1, 32)
	for i := 0; i < len(t.shapes) && r.Err == nil; i++ {
		s := r.shape(t.shapes[:i])
		s.mark, s.at = int32(len(t.cells)), int32(len(t.cells)+1)
		t.cells = append(t.cells, int64(r.Number()))
		if s.size = int32(r.Count()); s.parent == groupShape && s.size != 1 {
			r.Fail(wire.ErrDamaged)
		}
		for range s.size {
			t.cells = append(t.cells, int64(r.Number()))
		}
		t.shapes[i] = s
		r.runState(m, i)
	}
	if r.Err == nil {
		t.fit(m.agent.tree)
	}
}

func (r *saveReader) runState(m *agentImage, place int) {
	if v := r.part(); !v.IsNil() {
		m.states = append(m.states, runState{int32(place), v})
	}
}

// blackboard leaves out the keys that were private to a subtree which is gone.
func (r *saveReader) blackboard(m *agentImage) {
	count := r.Count()
	if cap(r.keys)-len(r.keys) < count {
		r.keys = make([]savedKey, 0, max(count, min(2*cap(r.keys), 4096)))
	}
	first := len(r.keys)
	for i := 0; i < count && r.Err == nil; i++ {
		owner, found := m.tree.owner(r)
		if k := (savedKey{address{owner, r.Text()}, r.value()}); found {
			r.keys = append(r.keys, k)
		}
	}
	m.keys = slices.Clip(r.keys[first:])
}

func (r *saveReader) letters(m *agentImage) {
	for i, count := 0, r.Count(); i < count && r.Err == nil; i++ {
		what, event := r.Index(savedHeld+1), Event{r.Text(), r.value()}
		if what != savedHeld {
			l := &letter{Event: event, interrupt: what == savedInterrupt}
			l.stackOn(m.inbox)
			m.inbox = l
		} else if m.interrupted = true; event.Name != "" {
			m.held = append(m.held, event)
		}
	}
}

func (r *saveReader) pace(p *pace) {
	p.paused, p.late, p.interval = r.Flag(), r.Flag(), int64(r.Below(math.MaxInt+1))
	p.phase, p.owed = int64(r.Below(uint64(p.interval))), r.time()
}

func (r *saveReader) squad(kept bool) {
	r.holder = nil
	s := squadImage{r.Text(), kept, map[string]Value{}}
	for i, count := 0, r.Count(); i < count && r.Err == nil; i++ {
		if key, v := r.Text(), r.value(); !v.IsNil() {
			s.values[key] = v
		}
	}
	r.objectParts()
	r.squads = append(r.squads, s)
}
