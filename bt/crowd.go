package bt

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Crowd is a set of agents that one goroutine ticks, one at a time or all at once. Unless a method says otherwise, it
// belongs to that goroutine. Separate crowds are independent, even if they share trees.
type Crowd struct {
	// Seed seeds the agents that are given no seed of their own, together with their ids.
	Seed uint64
	// Codec saves and restores Go values, and Heap scripts' values. Either may be nil.
	Codec Codec
	Heap  Heap
	// Types converts the Go values that the host gives agents, and takes from them.
	Types Types
	// OnError is told of every error as it is raised, also of those in exits that no call returns.
	// With workers, it is called from several goroutines.
	OnError func(*Diagnostic)
	// AsyncLimit is how much work of [Async] leaves may run at once. 0 stands for [DefaultAsyncLimit].
	AsyncLimit int

	// busy is true during a tick, and while exits run outside one.
	busy bool
	// dt is the last one given, and step what it stands for.
	dt   time.Duration
	step Time
	// effects is true if a worker may hold something to do after the tick.
	effects atomic.Bool
	posted  atomic.Bool

	workers  []*worker
	parallel bool
	// ticks counts the calls of Tick, by which intervals go.
	ticks, round int64
	// rested counts the agents that have rested in this round.
	rested int64
	// ticked counts agents' ticks, and is published to counters once it is past publishAt.
	ticked, publishAt int64
	// deadline is that of the tick in progress, if it has one. While TickFor is behind, queue holds the agents in the
	// order of their turns, up to the id queued.
	deadline *deadline
	queue    []*Agent
	queued   uint64
	// restoredLate says that agents which had been put off have come from a save, and have no place in the queue yet.
	restoredLate bool
	// historians counts the calls of KeepHistory that have not been stopped.
	historians int

	counters counters
	jobs     jobQueue
	touches  touchLog
	bulletin bulletin
	// spareWriter has the buffers of the last agent's save.
	spareWriter atomic.Pointer[saveWriter]

	// mu guards what follows, which workers and other goroutines reach.
	mu      sync.Mutex
	agents  []*Agent
	spawned uint64
	// gone counts the closed agents that are still in the list.
	gone  int
	tasks []func()
	stops []stop
	// afterwards is called once a tick has settled.
	afterwards []func()
	// sorting is true while workers tick; letters from the host then wait in unsorted.
	sorting  atomic.Bool
	unsorted []addressed
	squads   map[string]*Squad
	byActor  map[any][]*Agent
	matches  map[[2]*Tree][]*Use
}

// stop is a Halt, Reset or Close that waits for the tick to end.
type stop struct {
	agent *Agent
	do    func() *Diagnostic
}

// NewCrowd returns an empty crowd that ticks on the calling goroutine.
func NewCrowd() *Crowd { return &Crowd{round: 1, workers: []*worker{{}}} }

// NewParallelCrowd returns an empty crowd whose Tick shares the agents among that many goroutines. Leaves must then
// change nothing but their own agent and actor; with that, results are the same for any number of workers.
func NewParallelCrowd(workers int) *Crowd {
	c := &Crowd{round: 1, parallel: true}
	for range min(max(workers, 1), maxWorkers) {
		c.workers = append(c.workers, &worker{})
	}
	return c
}

// Workers returns the number of workers, which is 1 for a crowd that is not parallel.
func (c *Crowd) Workers() int { return len(c.workers) }

// Busy reports whether the caller is inside a tick, or inside an exit.
func (c *Crowd) Busy() bool { return c.busy }

// SpawnOption sets up an agent.
type SpawnOption func(*Agent) error

// WithValue gives a blackboard key a starting value, in place of the tree's default.
func WithValue(key string, value any) SpawnOption {
	return func(a *Agent) error { return a.Blackboard().Set(key, value) }
}

// WithSeed seeds the agent's random generator.
func WithSeed(seed uint64) SpawnOption {
	return func(a *Agent) error {
		a.rng = mix(seed)
		return nil
	}
}

// WithLabel names the agent in traces and in the inspector.
func WithLabel(label string) SpawnOption {
	return func(a *Agent) error {
		a.more().label = label
		return nil
	}
}

// Spawn adds an agent. It may be called from inside a tick; the agent's first tick is then the crowd's next.
// While several workers tick, though, the order of spawning, and so the ids and default seeds, are not repeatable.
func (c *Crowd) Spawn(tree *Tree, actor any, options ...SpawnOption) (*Agent, error) {
	if tree == nil {
		return nil, errors.New("cannot spawn an agent without a tree")
	}
	if ValueOf(actor).IsNil() {
		actor = nil // and not a nil pointer, which code that trusts an actor's type would follow
	}
	a := &Agent{
		tree: tree, actor: actor, crowd: c,
		state: make([]int64, tree.cells), slots: make([]Value, len(tree.keys.addresses)),
	}
	c.mu.Lock()
	c.spawned++
	a.id = c.spawned
	c.mu.Unlock()
	a.rng = mix(mix(c.Seed) + a.id)
	for _, option := range options {
		if err := option(a); err != nil {
			a.leave()
			return nil, err
		}
	}
	a.fillDefaults(tree.defaults)
	c.enlist(a)
	return a, nil
}

func (c *Crowd) enlist(a *Agent) {
	a.followCrowdHistory()
	c.touch(a)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.agents = append(c.agents, a)
	if c.byActor != nil {
		c.index(a)
	}
}

// Agents yields the agents that are not closed, in the order of spawning.
func (c *Crowd) Agents() iter.Seq[*Agent] {
	return func(yield func(*Agent) bool) {
		for _, a := range c.list() {
			if !a.closed && !yield(a) {
				return
			}
		}
	}
}

// list returns the agents so far, closed ones included. Later changes do not alter the slice.
func (c *Crowd) list() []*Agent {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.agents
}

// AgentOf returns the first of [Crowd.AgentsOf], or nil.
func (c *Crowd) AgentOf(actor any) *Agent {
	if agents := c.AgentsOf(actor); len(agents) > 0 {
		return agents[0]
	}
	return nil
}

// AgentsOf returns an actor's agents, in the order of spawning. An actor that is a number or a string is known by its
// value, whatever its type, unless that is an id. The caller must not change the slice. The first call builds an index, which the crowd then
// keeps up.
func (c *Crowd) AgentsOf(actor any) []*Agent {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byActor == nil {
		c.byActor = map[any][]*Agent{}
		for _, a := range c.agents {
			c.index(a)
		}
	}
	return c.byActor[c.actorKey(actor)]
}

// actorKey is nil for an actor that cannot be looked up.
func (c *Crowd) actorKey(actor any) any {
	if !hashable(actor) {
		return nil
	}
	return c.Types.Handle(actor).Interface()
}

func (c *Crowd) index(a *Agent) {
	if key := c.actorKey(a.actor); key != nil && !a.closed {
		c.byActor[key] = append(c.byActor[key], a)
	}
}

func (c *Crowd) remove(a *Agent) {
	if a.closed {
		return
	}
	a.closed, a.irregular = true, true
	c.counters.closed.Add(1)
	if record, ok := a.Attachment().(interface{ Closed() }); ok {
		record.Closed()
	}
	a.leave()
	a.tell(Observation{What: AgentClosed})
	c.mu.Lock()
	defer c.mu.Unlock()
	if key := c.actorKey(a.actor); len(c.byActor[key]) > 1 {
		c.byActor[key] = slices.DeleteFunc(slices.Clone(c.byActor[key]), (*Agent).Closed)
	} else {
		delete(c.byActor, key)
	}
	if c.gone++; c.gone > len(c.agents)/2 {
		c.agents, c.gone = slices.DeleteFunc(slices.Clone(c.agents), (*Agent).Closed), 0
	}
}

// Post has task called on the ticking goroutine, before the next tick of the crowd or of any of its agents.
// It may be called from any goroutine, and is how a watcher or a debugger reaches a running game.
func (c *Crowd) Post(task func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tasks = append(c.tasks, task)
	c.posted.Store(true)
}

// prepare is the slow start of a tick.
func (c *Crowd) prepare(dt time.Duration) error {
	if c.busy {
		return ErrInTick
	}
	if dt < 0 {
		return fmt.Errorf("a tick cannot take %v: time does not run backwards", dt)
	}
	if c.posted.Swap(false) {
		for _, task := range take(c, &c.tasks) {
			task()
		}
	}
	c.dt, c.step = dt, frame(dt)
	return nil
}

// outsideTick runs exits now, or if a tick is in progress, when it ends.
func (c *Crowd) outsideTick(a *Agent, do func() *Diagnostic) error {
	c.mu.Lock()
	c.stops = append(c.stops, stop{a, do})
	c.effects.Store(true)
	c.mu.Unlock()
	if c.busy {
		return nil
	}
	if problems := c.settle(nil); len(problems) > 0 {
		return problems[0]
	}
	return nil
}

func (c *Crowd) unsettled() bool { return c.effects.Load() }

// settle does what was put off until the end of a tick, and returns its errors after the tick's own.
func (c *Crowd) settle(problem *Diagnostic) Diagnostics {
	var problems Diagnostics
	if problem != nil {
		problems = append(problems, problem)
	}
	for c.effects.Swap(false) {
		problems = append(append(problems, c.runStops()...), c.landEffects()...)
		if !c.unsettled() {
			for _, task := range take(c, &c.afterwards) {
				task()
			}
		}
	}
	return problems
}

// take empties one of the lists that c.mu guards.
func take[T any](c *Crowd, list *[]T) (taken []T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken, *list = *list, nil
	return taken
}

func (c *Crowd) runStops() (problems Diagnostics) {
	stops := take(c, &c.stops)
	if c.parallel {
		slices.SortStableFunc(stops, func(x, y stop) int { return cmp.Compare(x.agent.id, y.agent.id) })
	}
	busy := c.busy
	c.busy = true
	for _, s := range stops {
		c.touch(s.agent)
		if problem := s.do(); problem != nil {
			problems = append(problems, problem)
		}
		if s.agent.mayHaveChanged() {
			s.agent.history.look(s.agent)
		}
	}
	c.busy = busy
	return problems
}
