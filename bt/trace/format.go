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
	"bytes"
	"encoding/json"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

// Version is that of the files that this package writes, and the newest that it reads.
const Version = 1

// Frame is one tick of one agent, after what the host did since the one before. A frame with no status is no tick:
// it holds something that came after that tick, such as a reload.
type Frame struct {
	Tick int64 `json:"tick"`
	// Time is the agent's clock, in seconds.
	Time   float64     `json:"time"`
	Status view.Status `json:"status,omitempty"`
	Steps  []Step      `json:"steps"`
}

// Step is one thing that happened. Values are worded as by [bt.Value.String].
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
	DoWrite     Verb = "write"     // Node, Key, Value
	DoScore     Verb = "score"     // Node, Value
	DoEvent     Verb = "event"     // Name, Value
	DoError     Verb = "error"     // Node, Error
	DoSkip      Verb = "skip"      // the tick's further reads are left out
	DoInterrupt Verb = "interrupt" // an interrupt was consumed
	DoBegin     Verb = "begin"     // recording began
	DoReload    Verb = "reload"    // the frame's tree is the new version
	DoRestore   Verb = "restore"   // a save was restored, so tick numbers may jump
	DoClose     Verb = "close"     // the agent was closed
)

// Entry is a blackboard key with its value and its last write.
type Entry struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// Written says when and by whom, as in "at tick 212 by load_mouse". It is empty if that was before the trace.
	Written string `json:"written,omitempty"`
}

// record is any line of a file: the header, a tree, an agent or a frame.
type record struct {
	Format     string     `json:"format,omitempty"`
	Version    int        `json:"version,omitempty"`
	Agent      int        `json:"agent,omitempty"`
	Label      *string    `json:"label,omitempty"`
	Blackboard []Entry    `json:"blackboard,omitempty"`
	Tree       int        `json:"tree,omitempty"`
	Snapshot   *view.Tree `json:"snapshot,omitempty"`
	*Frame
}

const formatName = "btlua-trace"

// encoder collects the lines of a file.
type encoder struct {
	bytes.Buffer
	trees map[*view.Tree]int
}

func newEncoder() *encoder {
	e := &encoder{trees: map[*view.Tree]int{}}
	e.line(record{Format: formatName, Version: Version})
	return e
}

func (e *encoder) line(v any) {
	out := json.NewEncoder(e)
	out.SetEscapeHTML(false)
	_ = out.Encode(v) // records hold nothing that JSON cannot, and a buffer takes it all
}

func (e *encoder) agent(h *History) {
	e.line(record{Agent: h.ID, Label: &h.Label, Blackboard: h.start})
}

func (e *encoder) frame(agent int, tree *view.Tree, f *Frame) {
	if e.trees[tree] == 0 {
		e.trees[tree] = len(e.trees) + 1
		e.line(record{Tree: e.trees[tree], Snapshot: tree})
	}
	e.line(record{Agent: agent, Tree: e.trees[tree], Frame: f})
}

// encoded returns v as it stands in a file.
func encoded(v any) []byte {
	var e encoder
	e.line(v)
	return bytes.TrimSpace(e.Bytes())
}
