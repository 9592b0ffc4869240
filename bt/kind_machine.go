package bt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/internal/trait"
)

// Machine is a state machine whose states are trees. Its parts are each a [State] or a [Transition]. It takes the
// option "key".
func Machine(initial string, parts ...Element) *Node {
	return New("machine", parts...).With("initial", initial)
}

// State is a part of a [Machine].
func State(name string, child Element) *Node { return New("state", child).Named(name) }

// Transition is a part of a [Machine]. It applies when all the fields that are set are satisfied. The machine takes the
// first that applies.
type Transition struct {
	// From lists the states that it leaves. If there are none, it leaves any but To.
	From []string
	To   string
	// Event must be among the tick's events, and When, a condition, must succeed.
	Event string
	When  Element
	// After, if it is Success or Failure, makes this a transition for when the state has ended with that result.
	After Status
}

// Node returns the transition as a node, whose child is When.
func (t Transition) Node() *Node {
	n := New("transition").With("to", t.To)
	if t.When != nil {
		n.Children = []*Node{t.When.Node()}
	}
	if len(t.From) == 1 {
		n = n.With("from", t.From[0])
	} else if len(t.From) > 1 {
		n = n.With("from", List(each(t.From, String)...))
	}
	if t.Event != "" {
		n = n.With("event", t.Event)
	}
	if t.After != 0 {
		n = n.With("after", t.After.String())
	}
	return n
}

// Transition returns the names and the triggers of a node of the kind "transition", and false for any other.
func (n *Node) Transition() (t Transition, ok bool) {
	if n == nil || n.Kind != "transition" {
		return t, false
	}
	t.To, _ = n.Options["to"].Text()
	t.Event, _ = n.Options["event"].Text()
	t.After = resultOf(n.Options["after"])
	if len(n.Children) > 0 {
		t.When = n.Children[0]
	}
	for _, v := range oneOrMany(n.Options["from"]) {
		name, _ := v.Text()
		t.From = append(t.From, name)
	}
	return t, true
}

// maxFrom limits the states that one transition lists, so that a machine takes no more memory than its nodes do.
const maxFrom = 100

// oneOrMany returns a list's items, up to one past maxFrom, or else the value itself.
func oneOrMany(v Value) (values []Value) {
	if list, ok := v.Table(); ok {
		for _, item := range list.All() {
			if values = append(values, item); len(values) > maxFrom {
				break
			}
		}
	}
	if len(values) == 0 && !v.IsNil() {
		return []Value{v}
	}
	return values
}

// States returns the current state of each machine that is running, outermost first. A state's [Use.Name] is its name,
// and its parent is the machine.
func (a *Agent) States() []*Use {
	var states []*Use
	a.eachRunning(a.tree.root, func(n *Use) bool {
		if n.chart != nil && a.place(n) >= 0 {
			states = append(states, n.children[a.place(n)])
		}
		return true
	})
	return states
}

// A machine's place is its state, and its cell holds the tick in which it came to that.
func machineKind() *Kind {
	return composite(Kind{
		Name: "machine", Cells: []Cell{{}},
		Options: []Param{
			{Name: "initial", Type: StringType, Required: true, Doc: "The state that it starts in."},
			{Name: "key", Type: KeyType, Doc: "The key that gets the name of each state that it enters."},
		},
		Doc: "A state machine whose states are trees. Each tick, takes the first transition without `after` that holds, " +
			"halting the old state, and then ticks the state. When the state ends, the first transition with that `after` " +
			"that holds moves it for the next tick. With none, the machine ends with the state's result.",
		check: checkMachine, tune: drawChart, run: tickMachine, rest: restMachine, placed: true,
		traits: trait.Traits{Picks: trait.ByTransition},
	})
}

func stateKind() *Kind {
	k := wrapperKind("state", "A state of a machine. Its label is its name.")
	k.parent, k.part = "machine", true
	return k
}

// eventOption is the index of "event" among a transition's options.
const eventOption = 2

func transitionKind() *Kind {
	return &Kind{
		Name: "transition", MaxChildren: 1,
		Options: []Param{
			{Name: "from", Doc: "The state, or a list of the states, that it leaves. If left out, any other state."},
			{Name: "to", Type: StringType, Required: true, Doc: "The state that it enters."},
			eventOption: {Name: "event", Type: StringType, Doc: "An event that this tick must have."},
			{Name: "after", Type: StringType, Doc: "SUCCESS or FAILURE: it is tried only when the state has just ended that way."},
		},
		Doc:   "A transition of a machine. It succeeds if it holds. Its child, if it has one, is a condition.",
		check: checkTransition, run: tickTransition, instant: true, parent: "machine", part: true,
		name: func(n *Node) string {
			t, _ := n.Transition()
			return cmp.Or(strings.Join(t.From, ", "), "any") + " -> " + t.To
		},
		tune: func(u *Use) {
			u.needsEvent = !u.settings[eventOption].value.IsNil() || len(u.children) > 0 && u.children[0].needsEvent
		},
		traits: trait.Traits{
			Asks: true, Test: true, Hears: "event", Refusal: "the event was not there", NamedBy: []string{"from", "to"},
			// What matters of a transition is whether it can be taken. One with no trigger never fails.
			Outlook: trait.Always(trait.Outlook{Succeeds: true}),
		},
	}
}

func checkTransition(c *checker) {
	if c.checkResult("after"); len(oneOrMany(c.options["from"])) > maxFrom {
		c.fail("too-large", "leave it out, for any other state", `a transition's "from" lists more than %d states`, maxFrom)
	}
}

func checkMachine(c *checker) {
	var names []string
	known := map[string]bool{}
	for i, child := range c.node.Children {
		switch {
		case child.Kind == "transition":
		case child.Kind != "state" || child.Name == "":
			c.fail("misplaced-node", "write states = { name = node } and transitions = { { to = name } }",
				"child %d of machine is neither a named state nor a transition", i+1)
		case known[child.Name]:
			c.fail("bad-option", "", "the machine has two states named %q", child.Name)
		default:
			names, known[child.Name] = append(names, child.Name), true
		}
	}
	const maxUnknownStates = 20
	unknown := 0
	need := func(n *Node, option string) {
		for _, v := range oneOrMany(n.Options[option]) {
			if name, _ := v.Text(); !known[name] && unknown < maxUnknownStates {
				unknown++
				*c.problems = append(*c.problems, &Diagnostic{
					Pos: cmp.Or(n.Pos, c.node.Pos), Code: "unknown-state", Message: "the machine has no state " + v.String(),
					Hint: suggest.Hint(name, names, "add it to the machine's states"),
				})
			}
		}
	}
	need(c.node, "initial")
	for _, child := range c.node.Children {
		if child.Kind == "transition" {
			need(child, "from")
			need(child, "to")
		}
	}
}

// chart is a machine's transitions, sorted for its tick. It knows states and transitions by their positions.
type chart struct {
	initial int
	// own holds the transitions that name each state as their "from", and shared those that name none. to holds the
	// state that each transition enters.
	own    []exits
	shared exits
	to     []int
}

// exits lists transitions by the result that they come after, or under 0 if by none.
type exits [Failure + 1][]int32

func drawChart(u *Use) {
	states := map[string]int{}
	for i, child := range u.children {
		if child.kind.Name == "state" {
			states[child.node.Name] = i
		}
	}
	initial, _ := u.options["initial"].Text()
	c := &chart{initial: states[initial], own: make([]exits, len(u.children)), to: make([]int, len(u.children))}
	for _, child := range u.children {
		t, ok := child.node.Transition()
		if !ok {
			continue
		}
		if c.to[child.position] = states[t.To]; len(t.From) == 0 {
			c.shared[t.After] = append(c.shared[t.After], child.position)
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(t.From))) {
			list := &c.own[states[name]][t.After]
			*list = append(*list, child.position)
		}
	}
	u.chart = c
}

// find returns the first transition out of a state, after that result, for which test is true, or else -1.
func (c *chart) find(state int, after Status, test func(transition int32) bool) int32 {
	for own, shared := c.own[state][after], c.shared[after]; len(own)+len(shared) > 0; {
		var t int32
		if len(shared) == 0 || len(own) > 0 && own[0] < shared[0] {
			t, own = own[0], own[1:]
		} else if t, shared = shared[0], shared[1:]; c.to[t] == state {
			continue
		}
		if test(t) {
			return t
		}
	}
	return -1
}

func tickMachine(a *Agent, n *Use) Status {
	if a.place(n) < 0 {
		enterState(a, n, n.chart.initial)
	}
	if !a.locked(n.children[a.place(n)]) {
		takeTransition(a, n, 0)
	}
	a.explain(trait.StateSince, float64(a.state[n.at+1]))
	s := a.visit(n.children[a.place(n)])
	if s == Running || takeTransition(a, n, s) {
		return Running
	}
	return a.finish(n, s)
}

// takeTransition takes the first transition that holds of those that come after that result, or for 0, after none.
func takeTransition(a *Agent, n *Use, after Status) bool {
	state := a.place(n)
	t := n.chart.find(state, after, func(t int32) bool { return a.visit(n.children[t]) == Success })
	if t >= 0 {
		a.halt(n.children[state], cause{ByNode, n.children[t]})
		enterState(a, n, n.chart.to[t])
	}
	return t >= 0
}

func enterState(a *Agent, n *Use, state int) {
	a.state[n.at], a.state[n.at+1] = int64(state+placeOffset), a.ticks
	if key := &n.settings[1]; !key.value.IsNil() {
		a.set(key.key, String(n.children[state].node.Name))
	}
}

func tickTransition(a *Agent, n *Use) Status {
	if name, given := n.settings[eventOption].value.Text(); given && !hasEvent(a, name) {
		return Failure
	}
	if len(n.children) == 0 {
		return Success
	}
	return askFirst(a, n)
}

func restMachine(a *Agent, n *Use) Time {
	if i := a.place(n); i < 0 || n.chart.find(i, 0, func(t int32) bool { return !n.children[t].needsEvent }) >= 0 {
		return 0
	}
	return restInPlace(a, n)
}
