package inspect

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/btlua/btlua/bt/trace"
	"github.com/btlua/btlua/bt/view"
)

// Recording returns an inspector for a trace.
func Recording(t *trace.Trace, options Options) *Inspector {
	in, r := newInspector(options), &recording{Trace: t}
	in.agents = r
	if t.Cut {
		in.Report("The file ends in the middle of a line, which is left out.", nil)
	}
	for i := range t.Agents {
		if err := r.countErrors(uint64(i+1), &in.failures); err != nil {
			in.Report("", err)
		}
	}
	return in
}

// recording is the source of a trace's agents. Their ids are their places in it, from 1.
type recording struct {
	*trace.Trace

	// listed holds the rows of the moment that was last asked for.
	mu       sync.Mutex
	listed   []row
	listedAt cursor
}

func (r *recording) film(c cursor) *film {
	if c.agent < 1 || c.agent > uint64(len(r.Agents)) || r.Agents[c.agent-1].Len() == 0 {
		return nil
	}
	return &film{label: r.Agents[c.agent-1].Label, traced: r.Agents[c.agent-1], over: true}
}

func (r *recording) countErrors(id uint64, failures *failures) error {
	h := r.Agents[id-1]
	for index := range h.Errors() {
		m, err := h.At(index)
		if err != nil {
			return err
		}
		for _, s := range m.Steps {
			if s.Do == trace.DoError {
				failures.count(s.Error, m.Scripts, id, m.Tick, func() example {
					return example{Label: h.Label, Nth: r.film(cursor{agent: id}).nths()[index], Node: m.Tree.Path(s.Node)}
				})
			}
		}
	}
	return nil
}

// rows shows each agent at its tick of the same number as that in view.
func (r *recording) rows(c cursor) []row {
	if f := r.film(c); f != nil && c.tick == latest {
		c.tick, _ = f.number(f.newest())
	}
	c.agent = 0
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listed == nil || r.listedAt != c {
		r.listed, r.listedAt = make([]row, len(r.Agents)), c
		for i := range r.listed {
			r.listed[i] = r.row(cursor{uint64(i + 1), c.tick, c.nth})
		}
	}
	return r.listed
}

func (r *recording) row(c cursor) row {
	out := row{id: c.agent, label: r.Agents[c.agent-1].Label, doing: doing{absent: notRecorded}}
	f := r.film(c)
	if f == nil {
		return out
	}
	index, quality := f.locate(c)
	m, err := f.traced.At(index)
	if err != nil {
		return out
	}
	if out.tick, out.tree = m.Tick, m.Tree; quality != exact {
		if m.Tick < c.tick {
			out.absent = fmt.Sprint("ended at tick ", m.Tick)
		}
		return out
	}
	statuses := statusesAt(f, index, m)
	out.doing = doing{tree: m.Tree, status: m.Status, running: runningEnds(m.Tree, statuses)}
	if m.Squad != nil {
		out.squad = m.Squad.Name
	}
	if has(m, trace.DoClose) {
		out.absent = closed
	}
	return out
}

// renumber gives a squad's members the ids that they have in the trace, or 0. It finds them by their labels, which may
// begin with the name of a scenario, as that of the agent in view then does.
func (r *recording) renumber(s trace.Squad, label string) *trace.Squad {
	prefix := ""
	if i := strings.LastIndex(label, ": "); i >= 0 {
		prefix = label[:i+2]
	}
	find := func(m *trace.Member) {
		labels := []string{m.Label, prefix + m.Label}
		m.ID = uint64(1 + slices.IndexFunc(r.Agents, func(h *trace.History) bool { return slices.Contains(labels, h.Label) }))
	}
	s.Members, s.Claims = slices.Clone(s.Members), slices.Clone(s.Claims)
	for i := range s.Members {
		find(&s.Members[i])
	}
	for i := range s.Claims {
		find(&s.Claims[i].Holder)
	}
	return &s
}

const notRecorded = "not recorded"

// runningEnds returns, in order, the running nodes that have no running child.
func runningEnds(tree *view.Tree, statuses map[int]view.Status) (ends []int) {
	parents := map[int]bool{}
	for node, status := range statuses {
		if status == view.Running {
			ends, parents[tree.Nodes[node].Parent] = append(ends, node), true
		}
	}
	slices.Sort(ends)
	return slices.DeleteFunc(ends, func(node int) bool { return parents[node] })
}
