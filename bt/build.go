package bt

import "time"

// Sequence ticks its children in order, from the first on every tick, until one is not a success.
func Sequence(children ...Element) *Node { return New("sequence", children...) }

// Selector ticks its children in order, from the first on every tick, until one is not a failure.
func Selector(children ...Element) *Node { return New("selector", children...) }

// RandomSequence is a sequence with memory in an order drawn when it starts. It takes the option "weights".
func RandomSequence(children ...Element) *Node { return New("random_sequence", children...) }

// RandomSelector is a selector with memory in an order drawn when it starts. It takes the option "weights".
func RandomSelector(children ...Element) *Node { return New("random_selector", children...) }

// Utility tries its children, each an [Option], by falling score. It takes the option "margin".
func Utility(options ...Element) *Node { return New("utility", options...) }

// Option is a child of [Utility].
func Option(score func(Run) float64, child Element) *Node {
	n := New("option", child)
	n.Leaf = &Leaf{Name: "score", Behavior: Behavior{Score: score}, Pos: n.Pos}
	return n
}

// Switch ticks the [Case] whose value the key holds, or else the [Default].
func Switch(key string, cases ...Element) *Node { return New("switch", cases...).With("key", key) }

// Case is a child of [Switch].
func Case(value any, child Element) *Node { return New("case", child).With("value", value) }

// Default is the last child of a [Switch].
func Default(child Element) *Node { return New("default", child) }

// Parallel ticks all its unfinished children. It takes the options "successes" and "failures".
func Parallel(children ...Element) *Node { return New("parallel", children...) }

// Race ticks all its children until one finishes, and takes that one's result.
func Race(children ...Element) *Node { return New("race", children...) }

// Inverter swaps its child's success and failure.
func Inverter(child Element) *Node { return New("inverter", child) }

// ForceSuccess succeeds when its child finishes.
func ForceSuccess(child Element) *Node { return New("force_success", child) }

// ForceFailure fails when its child finishes.
func ForceFailure(child Element) *Node { return New("force_failure", child) }

// Guard ticks body for as long as condition succeeds.
func Guard(condition, body Element) *Node { return New("guard", condition, body) }

// Limiter fails once its child has run that many times. It takes the options "only_success" and "group".
func Limiter(times int, child Element) *Node { return New("limiter", child).With("times", times) }

// Cooldown fails until d after its child's last run. It takes the options "only_success" and "group".
func Cooldown(d time.Duration, child Element) *Node { return New("cooldown", child).With("seconds", d) }

// Timeout halts its child and fails if the child is still running after d.
func Timeout(d time.Duration, child Element) *Node { return New("timeout", child).With("seconds", d) }

// Delay waits for d before it starts its child.
func Delay(d time.Duration, child Element) *Node { return New("delay", child).With("seconds", d) }

// Repeater runs its child again after each success: for ever, or as often as the option "times" says.
func Repeater(child Element) *Node { return New("repeater", child) }

// Retry runs its child again after each failure: for ever, or as often as the option "times" says.
func Retry(child Element) *Node { return New("retry", child) }

// UntilFailure runs its child again until it fails, and then succeeds.
func UntilFailure(child Element) *Node { return New("until_failure", child) }

// ForEach runs its child once for each item of the list under one key, with the item under another.
func ForEach(list, item string, child Element) *Node {
	return New("for_each", child).With("list", list).With("item", item)
}

// Service ticks service at most once in each period, and body always.
func Service(every time.Duration, service, body Element) *Node {
	return New("service", service, body).With("every", every)
}

// Subtree runs the tree of that name. It takes the options "keys", "values" and "isolated".
func Subtree(tree string) *Node { return New("subtree").With("tree", tree) }

// Wait runs for d. It takes the option "jitter".
func Wait(d time.Duration) *Node { return New("wait").With("seconds", d) }

// Received succeeds if the event is here, and fails if not. It takes the option "into".
func Received(event string) *Node { return New("received").With("event", event) }

// Await runs until the event is here. It takes the option "into".
func Await(event string) *Node { return New("await").With("event", event) }

// Is succeeds if the key holds the value, or for a nil value, if it holds anything but nil or false.
func Is(key string, value any) *Node { return New("is").With("key", key).With("value", value) }

// Set writes a copy of the value under the key.
func Set(key string, value any) *Node { return New("set").With("key", key).With("value", value) }

// Succeed always succeeds.
func Succeed() *Node { return New("succeed") }

// Fail always fails.
func Fail() *Node { return New("fail") }

// Idle runs for ever.
func Idle() *Node { return New("idle") }

// Ref stands for the library's leaf of that name.
func Ref(name string) *Node { return &Node{Kind: leafKind, Ref: name, Pos: caller()} }
