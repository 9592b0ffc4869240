package bt

import "time"

// leafKind is the Kind of a [Node] that uses a [Leaf].
const leafKind = "leaf"

// Role says what a leaf may do.
type Role uint8

const (
	// ActionRole leaves may run over many ticks. They go on through a reload, a save and a restore.
	ActionRole Role = iota
	// ConditionRole leaves answer at once.
	ConditionRole
	// TaskRole leaves always commit, as an action with an Exit does, and may call [Run.Rest]. One with no
	// [Behavior.Resume] holds something that cannot be saved, such as a goroutine, so after a restore it starts again.
	TaskRole
)

// String returns "action", "condition" or "task".
func (r Role) String() string { return [...]string{"action", "condition", "task"}[r] }

// Leaf is code that a tree can use. [Condition], [Action], [ConditionOf], [ActionOf] and [Async] make the usual ones.
type Leaf struct {
	Name string
	Role Role
	Behavior
	// Bind, if set, replaces Behavior: it is called as a tree is compiled, and fits the code to one use's parameters.
	Bind func(*Use) Behavior
	// Params declares the parameters. If it is nil, any are accepted.
	Params []Param
	// Details is constant data that the action hooks get as the leaf starts.
	Details Value
	// Timeout, if not zero, acts as a timeout node around the leaf.
	Timeout         time.Duration
	Uninterruptible bool
	Pos             Pos
}

// Behavior is a leaf's code. All agents share it, so what must last belongs on the blackboard or in [Run.SetState].
type Behavior struct {
	// Enter is called before a run's first tick, and Exit exactly once when the run ends. Both may be nil.
	// An action that has either one commits: the branch that it displaces is halted before it starts.
	Enter, Exit func(Run)
	Tick        func(Run) Status
	// Score takes the place of Tick for an option of a utility node.
	Score func(Run) float64

	// Recover, if set, turns a panic in any of the functions above into an error.
	Recover func(r Run, panicked any) error
	// Resume, if set, decides what becomes of a run that began under older code, or that has just been restored.
	// Without it, a run goes on if its old code had no Resume either.
	Resume func(old Run) Resumption
	// NeedsExit, if set, reports whether Exit has anything to do for a run. If not, it is as if there were no Exit.
	NeedsExit func(Run) bool
	// Notes says that the code calls [Agent.Note] for its reads. If not, observers are shown the keys that it has bound.
	Notes bool
	// Remark says how the leaf is run, for profiles.
	Remark string
}

// Condition returns a leaf that succeeds when test is true.
func Condition(name string, test func(Run) bool) *Leaf {
	tick := func(r Run) Status { return StatusOf(test(r)) }
	return &Leaf{Name: name, Role: ConditionRole, Behavior: Behavior{Tick: tick}, Pos: caller()}
}

// Action returns a leaf that may run over many ticks.
func Action(name string, tick func(Run) Status) *Leaf {
	return &Leaf{Name: name, Behavior: Behavior{Tick: tick}, Pos: caller()}
}

// Node returns a use of the leaf with no parameters.
func (l *Leaf) Node() *Node {
	if l == nil {
		return nil
	}
	return &Node{Kind: leafKind, Leaf: l, Pos: caller()}
}

// With returns a use of the leaf with that parameter. Chain [Node.With] for more.
func (l *Leaf) With(param string, value any) *Node { return l.Node().With(param, value) }
