// Package trace records what agents do, and says why they did it.
//
//   - A [Recorder] writes agents' ticks to a JSON Lines file, and a [Ring] keeps their last ticks in memory.
//   - [Open], [Read] and [Ring.Trace] give a [Trace], which has a [History] for each agent. [Diff] compares two.
//   - A [Moment] is one tick of a history. It answers [Moment.Why] and [Moment.WhyNot].
//   - [Coverage] counts each node's results, and [Profile] each leaf's calls and time.
//
// All four attach to an agent with Add. Like the stop that it returns, Add belongs to the goroutine that ticks the
// agent; the agents themselves may tick on any number of goroutines.
package trace

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

// Version is that of the files that this package writes, and the newest that it reads.
const Version = 2

// Frame is one tick of one agent, after what the host did since the one before. A frame with no status is not a tick:
// it holds something that came after tick number Tick, such as a reload.
type Frame struct {
	Tick int64 `json:"tick"`
	// Time is the agent's clock, in seconds.
	Time   float64     `json:"time"`
	Status view.Status `json:"status,omitempty"`
	Steps  []Step      `json:"steps"`
}

// Step is one thing that happened. Values are text, as from [bt.Value.String].
type Step struct {
	// Searches in frames that are not yet decoded rely on the order of these fields.
	Do    Verb   `json:"do"`
	Key   string `json:"key,omitempty"`
	Name  string `json:"name,omitempty"`
	Value string `json:"value,omitempty"`
	// By is the node behind a halt whose cause is "node".
	By    int            `json:"by,omitempty"`
	Error *bt.Diagnostic `json:"error,omitempty"`
	// Node is an index into the tree's nodes, or [Host].
	Node int `json:"node"`
}

// Host stands in place of a node for what came from outside the tree.
const Host = -1

// Verb says what a [Step] is.
type Verb string

// The verbs, with the fields that each fills.
const (
	DoVisit     Verb = "visit"     // Node; Value, its status. It comes before the steps of the visit
	DoHalt      Verb = "halt"      // Node, By; Name, the cause
	DoRead      Verb = "read"      // Node, Name, Value; Key, for a blackboard key
	DoWrite     Verb = "write"     // Node, Key, Value; Name, the event, if its handler wrote it
	DoChange    Verb = "change"    // Key, Value: the table or object under the key was found to have changed inside
	DoScore     Verb = "score"     // Node, Value
	DoEvent     Verb = "event"     // Name, Value
	DoError     Verb = "error"     // Node, Error
	DoSkip      Verb = "skip"      // the tick's further reads are left out
	DoInterrupt Verb = "interrupt" // an interrupt was consumed
	DoBegin     Verb = "begin"     // recording began
	DoReload    Verb = "reload"    // the frame's tree is the new version
	DoRestore   Verb = "restore"   // a save was restored, so tick numbers may jump
	DoSwitch    Verb = "switch"    // the agent was given another tree
	DoClose     Verb = "close"     // the agent was closed
)

// Entry is a blackboard key with its value and its last write.
type Entry struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// Written says when and by whom, as in "at tick 212 by load_mouse". It is empty if that was before the trace.
	Written string `json:"written,omitempty"`
	// Changed says that the table or object has changed inside since that write.
	Changed bool `json:"changed,omitempty"`
}
