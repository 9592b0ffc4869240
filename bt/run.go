package bt

// Run is what a leaf's code gets: one run of one node for one agent. It is valid only during the call.
type Run struct {
	agent *Agent
	use   *Use
}

// Agent returns the agent that is running.
func (r Run) Agent() *Agent { return r.agent }

// Actor returns the agent's actor.
func (r Run) Actor() any { return r.agent.actor }

// Use returns the node that is running.
func (r Run) Use() *Use { return r.use }

// Blackboard returns the agent's values, under the names that they have in this node's tree or subtree.
func (r Run) Blackboard() Blackboard { return r.use.Blackboard(r.agent) }

// Blackboard returns an agent's blackboard as the node sees it.
func (u *Use) Blackboard(a *Agent) Blackboard { return Blackboard{a, u.scope.owner} }

// Get reads a key's slot. It is the fastest way to the blackboard.
func (r Run) Get(k Key) Value { return r.agent.slots[k.slot] }

// Number is [Run.Get] for a key that must hold a number. Anything else is an error of the leaf.
func (r Run) Number(k Key) float64 {
	f, ok := r.agent.slots[k.slot].Number()
	if !ok {
		panic(wrongKey{k, NumberType})
	}
	return f
}

// Set writes a key's slot.
func (r Run) Set(k Key, v Value) { r.agent.set(k, v) }

// First reports whether this is the run's first tick.
func (r Run) First() bool { return !r.agent.running(r.use) }

// Elapsed returns the time since the run's first tick.
func (r Run) Elapsed() Time { return r.use.elapsed(r.agent) }

// Outcome says, in Exit, how the run ended.
func (r Run) Outcome() Outcome { return r.agent.outcome }

// State returns what [Run.SetState] stored during this run.
func (r Run) State() Value { return r.agent.stateOf(r.use) }

// SetState stores a value until the run ends. It is saved with the agent, unless the leaf is a task with
// no [Behavior.Resume].
func (r Run) SetState(v Value) { r.agent.setState(r.use, v) }

// Rest tells the engine that this task has nothing to do before that time, unless an event comes. If all that runs in
// an agent rests, its ticks cost next to nothing. It holds for one tick, and other roles ignore it.
func (r Run) Rest(until Time) {
	if r.use.leaf != nil && r.use.leaf.Role == TaskRole {
		r.agent.state[r.use.at+restCell] = int64(max(until, 0))
	}
}

// Abort ends the agent's tick with an error, as a panic does. It does not return.
func (r Run) Abort(err error) { panic(aborted{err}) }

// Stamp is the same for all calls in one tick of the agent, and differs in its next, also if that follows a restore.
func (r Run) Stamp() int64 { return int64(r.agent.stamp) }

// Worker returns the index of the crowd's worker that is running this, from 0. No two calls on one worker overlap.
func (r Run) Worker() int { return int(r.agent.worker) }
