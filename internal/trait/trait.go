// Package trait holds what the tools need to know of each built-in kind of node: how to name it, explain it and reason
// about its results. Package bt declares a kind's traits beside its tick. Traces and drawings have only a kind's name,
// so they look the traits up by that.
package trait

// Traits describes a kind. The zero value, which a host's kinds get, promises nothing.
type Traits struct {
	// Picks says how the node comes to the children that it ticks. Fallback says that it tries them until one does not
	// fail, where others stop at the first failure.
	Picks    Picking
	Fallback bool
	// Asks says that the first child must answer at once, and displaces nothing. Samples says that it is not asked in
	// every tick, and so misses events.
	Asks, Samples bool
	// Test nodes only look, and change nothing. Hears names the option that holds an event which the node looks for.
	Test  bool
	Hears string
	// Overrules says that the node may give another result than its child, on its own account.
	Overrules bool
	// Reads lists the options that name a key which the node reads. It writes the keys that its other options name.
	Reads []string

	// NamedBy lists the options that make up the name of a node that has no label.
	NamedBy []string

	// Refusal says why the node fails of its own accord. Halts, a format for the node's name, says why it halts a
	// child, and Waits why it has not reached its first.
	Refusal, Halts, Waits string

	// Outlook gives the results that a node may have. If it is nil, it may have any.
	Outlook func(Flow) Outlook
	Again   Again
}

// Picking is a way to come to a child.
type Picking uint8

// The ways to come to a child.
const (
	Otherwise Picking = iota
	InOrder
	ByDraw
	ByScore
	ByKey
	ByTransition
	Together // each child until it has finished once
)

// Again says what a node does when it is ticked just after it has succeeded.
type Again uint8

// What a node does after a success.
const (
	MaySucceed Again = iota
	Runs             // for as long as its option "seconds", if it has that
	Fails            // unless its "seconds" is 0 or its "times" infinite
	AsChildren       // as the first of its children that runs or fails
	AsBody           // as its last child
)

// Facts that nodes note for those who explain them, as reads with these names.
const (
	NextLook   = "seconds until it looks again"
	StateSince = "in this state since tick"
)

var byName = map[string]Traits{}

// Declare records a kind's traits. It may be called only while packages are initialised.
func Declare(kind string, t Traits) { byName[kind] = t }

// Of returns the traits of the kind, or of the leaf's role, of that name.
func Of(kind string) Traits { return byName[kind] }
