package inspect

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
	"github.com/btlua/btlua/bt/view"
)

const (
	maxFailingLines = 100
	// maxExamples is how many agents a failing line leads to, and maxFailed how many a search for errors can find.
	maxExamples = 5
	maxFailed   = 1 << 17
)

// failures counts agents' errors by their line.
type failures struct {
	mu    sync.Mutex
	lines []*failingLine
	// failed holds the agents that have had an error since the last reload.
	failed map[uint64]firstFailure
}

type firstFailure struct {
	line *failingLine
	tick int64
}

type failingLine struct {
	bt.Pos
	Message  string    `json:"message"`
	Count    int       `json:"count"`
	Examples []example `json:"examples"`
	Source   int       `json:"source"`
	// Old says that the scripts have been reloaded since.
	Old     bool `json:"old"`
	scripts *bt.Scripts
}

// example is the first time that one agent failed at a line.
type example struct {
	Agent uint64 `json:"agent"`
	Label string `json:"label"`
	Tick  int64  `json:"tick"`
	Nth   int    `json:"nth"`
	Node  string `json:"node"`
	// past ends with the error.
	past []memory
}

// count takes in an error. If it is to be an example, describe is called, with the lock held.
func (f *failures) count(d *bt.Diagnostic, scripts *bt.Scripts, agent uint64, tick int64, describe func() example) {
	f.mu.Lock()
	defer f.mu.Unlock()
	i := slices.IndexFunc(f.lines, func(l *failingLine) bool { return l.Pos == d.Pos && l.scripts == scripts })
	if i < 0 {
		message, _, _ := strings.Cut(d.Message, "\n")
		f.lines = append(f.lines[max(len(f.lines)+1-maxFailingLines, 0):], &failingLine{Pos: d.Pos, Message: message, scripts: scripts})
		i = len(f.lines) - 1
	}
	line := f.lines[i]
	line.Count++
	if len(line.Examples) < maxExamples && !slices.ContainsFunc(line.Examples, func(e example) bool { return e.Agent == agent }) {
		e := describe()
		e.Agent, e.Tick = agent, tick
		line.Examples = append(line.Examples, e)
	}
	if f.failed == nil {
		f.failed = map[uint64]firstFailure{}
	}
	if _, known := f.failed[agent]; !known && len(f.failed) < maxFailed {
		f.failed[agent] = firstFailure{line, tick}
	}
}

// listen returns the function that a running crowd tells of its errors.
func (f *failures) listen(trees *snapshots) func(*bt.Diagnostic) {
	return func(d *bt.Diagnostic) {
		agent := d.Agent
		scripts := agent.Crowd().Scripts()
		f.count(d, scripts, agent.ID(), agent.Ticks(), func() example {
			tree := trees.of(agent.Tree())
			m := memory{
				tick: agent.Ticks(), until: agent.Ticks(), time: agent.Now().Seconds(), tree: tree, scripts: scripts,
				status: view.Error, leaf: tree.Find(d.Node), failure: &bt.Diagnostic{Pos: d.Pos, Message: d.Message, Hint: d.Hint, Traceback: d.Traceback},
				squad: trace.SquadOf(agent), blackboard: describeBlackboard(agent),
			}
			if m.leaf >= 0 {
				m.action = tree.Nodes[m.leaf].Title()
			}
			return example{Label: agent.Label(), Node: d.Node, past: append(recall(agent, d.History, trees), m)}
		})
	}
}

// describeBlackboard does not look into the host's objects while other workers tick, since they may be changing.
func describeBlackboard(agent *bt.Agent) (entries []trace.Entry) {
	for key, value := range agent.Blackboard().Everything() {
		entry := trace.Entry{Key: key, Value: "…"}
		if value.Object() == nil || agent.Crowd().Workers() == 1 {
			entry.Value = value.String()
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b trace.Entry) int { return cmp.Compare(a.Key, b.Key) })
	return entries
}

// renew marks the errors so far as those of scripts that have been replaced.
func (f *failures) renew() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, line := range f.lines {
		line.Old = true
	}
	f.failed = nil
}

func (f *failures) clear() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lines, f.failed = nil, nil
}

// list returns the lines in the order in which they first failed.
func (f *failures) list(sources *sources) []failingLine {
	f.mu.Lock()
	lines := make([]failingLine, len(f.lines))
	for i, line := range f.lines {
		lines[i] = *line
	}
	f.mu.Unlock()
	for i, line := range lines {
		sources.allow(line.Pos)
		lines[i].Source = sources.key(line.scripts)
	}
	return lines
}

// byAgent returns a function that words the first error that an agent had had by the moment of a row, if any.
func (f *failures) byAgent() func(*row) string {
	f.mu.Lock()
	failed := maps.Clone(f.failed)
	f.mu.Unlock()
	return func(r *row) string {
		if first, ok := failed[r.id]; ok && first.tick <= r.tick {
			return first.line.String() + ": " + first.line.Message
		}
		return ""
	}
}

// complete adds an agent's examples to its film, which may be nil.
func (f *failures) complete(known *film, agent uint64) *film {
	f.mu.Lock()
	defer f.mu.Unlock()
	var past []memory
	for _, line := range f.lines {
		for _, e := range line.Examples {
			if e.Agent == agent && e.past != nil {
				past, known = append(past, e.past...), cmp.Or(known, &film{label: e.Label})
			}
		}
	}
	if past == nil {
		return known
	}
	return known.with(past)
}
