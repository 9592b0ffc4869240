package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
	"github.com/btlua/btlua/bt/view"
)

// moment is the chosen agent at the chosen frame.
type moment struct {
	Label string `json:"label"`
	Tick  int64  `json:"tick"`
	Nth   int    `json:"nth"`
	// Time is nil if it is not known.
	Time *float64 `json:"time"`
	// Caveat says how the moment falls short of the one that was asked for. Traced is false for a memory.
	Caveat string `json:"caveat"`
	Traced bool   `json:"traced"`
	Ticked bool   `json:"ticked"`
	drawn
	// Source is the key of the scripts that ran, and Digest their hash.
	Source   int                 `json:"source"`
	Digest   string              `json:"digest"`
	Statuses map[int]view.Status `json:"statuses"`
	// Errors holds the line at which each node raised one.
	Errors map[int]bt.Pos `json:"errors"`
	Why    prose          `json:"why"`
	// Reasons is the answer for the chosen node.
	Reasons prose `json:"reasons"`
	// Blackboard is nil if it is not known.
	Blackboard []value      `json:"blackboard"`
	Squad      *trace.Squad `json:"squad"`
	Timeline   timeline     `json:"timeline"`
}

type value struct {
	trace.Entry
	// Was is the value before the frame, if that differs.
	Was string `json:"was,omitempty"`
}

func (in *Inspector) moment(f *film, c cursor, query url.Values) (*moment, error) {
	index, quality := f.locate(c)
	out, nths := &moment{Label: f.label, Errors: map[int]bt.Pos{}}, f.nths()
	out.Tick, out.Ticked = f.number(index)
	out.Nth = nths[index]
	if index < len(f.past) {
		in.remember(out, f.past[index], query)
	} else if err := in.replay(out, f, index, query); err != nil {
		return nil, err
	}
	if quality == nearest {
		out.Caveat = strings.TrimSpace(fmt.Sprintf("There is no record of tick %d, so this is tick %d. %s", c.tick, out.Tick, out.Caveat))
	} else if c.tick > out.Tick {
		out.Tick, out.Nth, out.Time = c.tick, 0, nil
	}
	var err error
	out.Timeline, err = timelineOf(f, nths, index, number(query, "from", -1))
	return out, err
}

// replay fills in a traced frame.
func (in *Inspector) replay(out *moment, f *film, index int, query url.Values) error {
	m, err := f.traced.At(index - len(f.past))
	if err != nil {
		return err
	}
	in.setVersion(out, m.Tree, m.Scripts, query)
	out.Traced, out.Time, out.Squad, out.Statuses = true, &m.Time, m.Squad, statusesAt(f, index, m)
	if r, ok := in.agents.(*recording); ok && m.Squad != nil {
		out.Squad = r.renumber(*m.Squad, f.label)
	}
	for _, s := range m.Steps {
		if s.Do == trace.DoError {
			out.Errors[s.Node] = s.Error.Pos
			in.sources.allow(s.Error.Pos)
		}
	}
	why, err := m.Why()
	if err != nil {
		return err
	}
	out.Why = in.sources.prose(why, m.Scripts)
	if node := m.Tree.Find(query.Get("node")); node >= 0 {
		reasons, err := m.Explain(node)
		if err != nil {
			return err
		}
		out.Reasons = in.sources.prose(reasons, m.Scripts)
	}
	out.Blackboard, err = changes(f.traced, index-len(f.past))
	return err
}

func (in *Inspector) setVersion(out *moment, tree *view.Tree, scripts *bt.Scripts, query url.Values) {
	out.drawn, out.Source = in.draw(tree, query.Get("tree")), in.sources.key(scripts)
	if scripts != nil {
		out.Digest = scripts.Digest
	}
}

// remember fills in a tick that was not traced.
func (in *Inspector) remember(out *moment, m memory, query url.Values) {
	in.setVersion(out, m.tree, m.scripts, query)
	out.Time, out.Squad, out.Statuses = &m.time, m.squad, m.statuses()
	why := fmt.Sprintf("tick %d: %s has been running since tick %d", m.tick, m.action, m.tick)
	out.Caveat = "This tick was not traced: only the running leaf is known."
	if m.reloaded {
		out.Caveat += " The tree and the source may be those of a later reload."
	}
	switch {
	case m.failure != nil:
		why = fmt.Sprintf("tick %d: an error in %s ended the tick\n  %s", m.tick, cmp.Or(m.action, "the agent"),
			strings.ReplaceAll(m.failure.Error(), "\n", "\n  "))
		out.Caveat = "This tick was not traced: the error and the blackboard are known, but not what the leaves read."
		out.Errors[m.leaf], out.Blackboard = m.failure.Pos, []value{}
		for _, e := range m.blackboard {
			out.Blackboard = append(out.Blackboard, value{Entry: e})
		}
	case m.status == view.Error:
		why = fmt.Sprintf("tick %d: an error in %s ended the tick", m.tick, m.action)
	case m.action == "":
		why = fmt.Sprintf("tick %d: nothing has been running since tick %d", m.tick, m.tick)
	}
	if m.why != "" {
		why += "\nwhat ran before it ended: " + m.why
	}
	out.Why = in.sources.prose(why, m.scripts)
}

func (m memory) statuses() map[int]view.Status {
	statuses := map[int]view.Status{}
	for node := m.leaf; node >= 0; node = m.tree.Nodes[node].Parent {
		statuses[node] = m.status
	}
	return statuses
}

func has(m *trace.Moment, verb trace.Verb) bool {
	return slices.ContainsFunc(m.Steps, func(s trace.Step) bool { return s.Do == verb })
}

// statusesAt returns how a traced frame left the nodes. In a frame that is no tick, what ran before it still runs.
func statusesAt(f *film, index int, m *trace.Moment) map[int]view.Status {
	statuses := map[int]view.Status{}
	if m.Status == "" && index > 0 && !has(m, trace.DoRestore) {
		before, tree := statusesBefore(f, index)
		for node, status := range before {
			if status != view.Running {
				continue
			}
			if node = m.Tree.Find(tree.Path(node)); node >= 0 {
				statuses[node] = status
			}
		}
	}
	for _, s := range m.Steps {
		if status := m.StatusOf(s.Node); status != "" {
			statuses[s.Node] = status
		}
	}
	return statuses
}

func statusesBefore(f *film, index int) (map[int]view.Status, *view.Tree) {
	if index--; index < len(f.past) {
		if f.dropped() > 0 {
			return nil, nil
		}
		return f.past[index].statuses(), f.past[index].tree
	}
	m, err := f.traced.At(index - len(f.past))
	if err != nil {
		return nil, nil // the page says so once that frame is in view
	}
	return statusesAt(f, index, m), m.Tree
}

// changes returns the blackboard after a frame, with the keys that the frame has cleared.
func changes(h *trace.History, index int) ([]value, error) {
	var boards [2]map[string]trace.Entry
	for side, i := range []int{max(index-1, 0), index} {
		m, err := h.At(i)
		if err != nil {
			return nil, err
		}
		entries, err := m.Blackboard()
		if err != nil {
			return nil, err
		}
		boards[side] = map[string]trace.Entry{}
		for _, e := range entries {
			boards[side][e.Key] = e
		}
	}
	for side, board := range boards {
		for key := range boards[1-side] {
			if _, has := board[key]; !has {
				board[key] = trace.Entry{Key: key, Value: "nil"}
			}
		}
	}
	values := []value{}
	for _, key := range slices.Sorted(maps.Keys(boards[1])) {
		v := value{Entry: boards[1][key]}
		if was := boards[0][key].Value; was != v.Value {
			v.Was = was
		}
		values = append(values, v)
	}
	return values, nil
}
