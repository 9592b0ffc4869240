package trace

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

// maxReads limits the reads that are kept of one tick.
const maxReads = 1000

// capture turns one agent's observations into frames.
type capture struct {
	agent *bt.Agent
	*shared
	emit func(entry)
	version

	steps []Step
	// open holds the steps of the visits that have not returned.
	open []int
	// node is the one whose code is running, and since the step at which it began to.
	node, since int
	inExit      bool
	// handling is the event whose handler is running.
	handling string
	reads    int
	// held is the blackboard as the trace has it, to notice tables that change in place.
	held map[string]*held
	// touched lists the keys of the tables that the running code has read.
	touched []string
	unwatch func()
}

// shared is what the captures of one recorder or ring have in common.
type shared struct {
	trees  perTree[*view.Tree]
	squads squads
}

type held struct {
	value bt.Value
	// text is the value as it was last written, and shown as it was last written or found changed.
	text, shown string
	// step is where the last write stands in its frame.
	step int
}

// newCapture returns a capture that is not yet watching, and the agent's blackboard.
func newCapture(agent *bt.Agent, with *shared) (*capture, []Entry) {
	c := &capture{agent: agent, shared: with, node: Host, held: map[string]*held{}}
	c.readVersion()
	start := map[string]Entry{}
	for key, value := range agent.Blackboard().Everything() {
		text := value.String()
		c.held[key], start[key] = &held{value: value, text: text, shown: text}, Entry{Key: key, Value: text}
	}
	return c, sorted(start)
}

func (c *capture) readVersion() {
	c.version = version{c.trees.get(c.agent.Tree(), view.Of), c.agent.Crowd().Scripts()}
}

func (c *capture) watch(emit func(entry)) {
	c.emit, c.unwatch = emit, c.agent.Explain(c.observe)
	c.mark(DoBegin)
}

func (c *capture) stop() {
	c.unwatch()
	c.flush("")
}

func (c *capture) observe(o bt.Observation) {
	switch o.What {
	case bt.NodeEntered:
		c.turnTo(o.Node.Index())
		c.open = append(c.open, len(c.steps))
		// An error is the one thing that keeps a node from returning.
		c.steps = append(c.steps, Step{Do: DoVisit, Node: c.node, Value: string(view.Error)})
	case bt.NodeReturned:
		if last := len(c.open) - 1; last >= 0 {
			c.steps[c.open[last]].Value, c.open = o.Status.String(), c.open[:last]
		}
		c.turnTo(c.innermost())
	case bt.NodeHalted:
		c.halt(o)
	case bt.Scored:
		c.credit(o.Node)
		c.steps = append(c.steps, Step{Do: DoScore, Node: c.node, Value: o.Value.String()})
		c.turnTo(c.innermost())
	case bt.ValueRead:
		c.follow(o.Node)
		c.read(o)
	case bt.KeyWritten:
		c.follow(o.Node)
		c.write(c.node, o.Key, o.Value, o.Value.String())
	case bt.EventSeen:
		c.steps = append(c.steps, Step{Do: DoEvent, Node: Host, Name: o.Name, Value: o.Value.String()})
	case bt.Interrupted:
		c.steps = append(c.steps, Step{Do: DoInterrupt, Node: Host})
	case bt.ErrorRaised:
		if o.Node.Kind() == "option" {
			c.credit(o.Node)
		}
		problem := &bt.Diagnostic{Pos: o.Err.Pos, Code: o.Err.Code, Message: o.Err.Message, Hint: o.Err.Hint}
		c.steps = append(c.steps, Step{Do: DoError, Node: o.Node.Index(), Error: problem})
	case bt.Handling:
		c.turnTo(Host)
		c.handling = o.Name
	case bt.TickBegan:
		c.turnTo(Host)
	case bt.TickEnded:
		c.flush(view.Status(o.Status.String()))
	case bt.TreeChanged:
		c.changeTree(o.Cause)
	case bt.AgentClosed:
		c.mark(DoClose)
	}
}

func (c *capture) innermost() int {
	if len(c.open) == 0 {
		return Host
	}
	return c.steps[c.open[len(c.open)-1]].Node
}

// turnTo ends the running code's turn, in which it may have changed the tables that it read.
func (c *capture) turnTo(node int) {
	for _, key := range c.touched {
		if h := c.held[key]; h != nil {
			if text := h.value.String(); text != h.text {
				c.write(c.node, key, h.value, text)
			}
		}
	}
	c.node, c.since, c.touched, c.handling = node, len(c.steps), c.touched[:0], ""
}

// credit gives an option the steps of its score, which runs while the utility is being visited.
func (c *capture) credit(option *bt.Use) {
	for i := c.since; i < len(c.steps); i++ {
		if s := &c.steps[i]; s.Node == c.node && s.Do != DoVisit {
			s.Node = option.Index()
		}
	}
	c.node = option.Index()
}

func (c *capture) halt(o bt.Observation) {
	step := Step{Do: DoHalt, Node: o.Node.Index(), Name: o.Cause.String()}
	if o.By != nil {
		step.By = o.By.Index()
	}
	c.turnTo(c.innermost())
	c.steps = append(c.steps, step)
}

// follow gives the turn to a leaf whose exit is running, and takes it back once that is over.
func (c *capture) follow(exiting *bt.Use) {
	if exiting != nil && exiting.Index() != c.node {
		c.turnTo(exiting.Index())
	} else if exiting == nil && c.inExit {
		c.turnTo(c.innermost())
	}
	c.inExit = exiting != nil
}

func (c *capture) read(o bt.Observation) {
	if c.reads > maxReads {
		return
	}
	step := Step{Do: DoRead, Node: c.node, Name: o.Name, Key: o.Key, Value: c.describe(o.Key, o.Value)}
	if slices.Contains(c.steps[c.since:], step) {
		return
	}
	if c.reads++; c.reads > maxReads {
		step = Step{Do: DoSkip, Node: c.node}
	}
	c.steps = append(c.steps, step)
}

// describe words a value that has been read. A table that is not as the trace has it was changed from outside.
func (c *capture) describe(key string, value bt.Value) string {
	h := c.held[key]
	if h == nil || !h.value.Identical(value) {
		return value.String()
	}
	if value.Object() == nil {
		return h.text
	}
	text := value.String()
	if _, isTable := value.Table(); isTable && !slices.Contains(c.touched, key) {
		if c.touched = append(c.touched, key); text != h.text {
			c.write(Host, key, value, text)
		}
	}
	return text
}

// write keeps only the last of the values that one turn gives a key, so that a loop or a long pause adds one step.
func (c *capture) write(node int, key string, value bt.Value, text string) {
	step, h := Step{Do: DoWrite, Node: node, Key: key, Name: c.handling, Value: text}, c.held[key]
	if h == nil {
		h = &held{}
		c.held[key] = h
	}
	h.value, h.text, h.shown = value, text, text
	if h.step >= c.since && h.step < len(c.steps) {
		if earlier := &c.steps[h.step]; earlier.Do == DoWrite && earlier.Key == key && earlier.Node == node {
			*earlier = step
			return
		}
	}
	h.step, c.steps = len(c.steps), append(c.steps, step)
}

func (c *capture) changeTree(cause bt.Cause) {
	if cause == bt.ByNode { // it has grown in mid-tick, and its nodes keep their places
		c.readVersion()
		return
	}
	if cause != bt.ByRestore {
		c.flush("")
	}
	if c.readVersion(); cause == bt.ByReload {
		c.mark(DoReload)
		return
	}
	c.turnTo(Host)
	for _, key := range slices.Sorted(maps.Keys(c.held)) {
		c.write(Host, key, bt.Value{}, nothing)
	}
	for key, value := range c.agent.Blackboard().Everything() {
		c.write(Host, key, value, value.String())
	}
	if cause == bt.ByRestore {
		c.mark(DoRestore)
	} else {
		c.mark(DoSwitch)
	}
}

// findChanges looks for tables and objects that have changed inside, other than by a leaf that read their key.
// In a parallel crowd it leaves the host's objects alone, since other workers may be changing them.
func (c *capture) findChanges() {
	first, alone := len(c.steps), !c.agent.Crowd().Parallel()
	for key, h := range c.held {
		if _, own := h.value.Object().(bt.Table); own || alone && h.value.Object() != nil {
			if text := h.value.String(); text != h.shown {
				h.shown, c.steps = text, append(c.steps, Step{Do: DoChange, Node: Host, Key: key, Value: text})
			}
		}
	}
	slices.SortFunc(c.steps[first:], func(a, b Step) int { return cmp.Compare(a.Key, b.Key) })
}

// nothing is the value of a key that has none.
const nothing = "nil"

// mark emits a frame that is no tick.
func (c *capture) mark(verb Verb) {
	c.turnTo(Host)
	c.findChanges()
	c.steps = append(c.steps, Step{Do: verb, Node: Host})
	c.endFrame("")
}

func (c *capture) flush(status view.Status) {
	c.turnTo(Host)
	if c.findChanges(); len(c.steps) > 0 {
		c.endFrame(status)
	}
}

func (c *capture) endFrame(status view.Status) {
	for _, s := range c.steps {
		if h := c.held[s.Key]; s.Do == DoWrite && h != nil && h.value.IsNil() {
			delete(c.held, s.Key)
		}
	}
	frame := &Frame{Tick: c.agent.Ticks(), Time: c.agent.Now().Seconds(), Status: status, Steps: slices.Clone(c.steps)}
	c.steps, c.open, c.since, c.reads = c.steps[:0], c.open[:0], 0, 0
	c.emit(entry{tick: frame.Tick, ticked: status != "", version: c.version, squad: c.squads.of(c.agent), frame: frame})
}

// perTree shares something that is made from a tree among the tree's agents. It remembers one tree of each name, so
// as not to keep old versions alive.
type perTree[T any] struct {
	mu   sync.Mutex
	last map[string]made[T]
}

type made[T any] struct {
	from  *bt.Tree
	value T
}

// get calls build with the lock held.
func (p *perTree[T]) get(tree *bt.Tree, build func(*bt.Tree) T) T {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last == nil {
		p.last = map[string]made[T]{}
	}
	if p.last[tree.Name()].from != tree {
		p.last[tree.Name()] = made[T]{tree, build(tree)}
	}
	return p.last[tree.Name()].value
}
