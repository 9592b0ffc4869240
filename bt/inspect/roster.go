package inspect

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

// listed is how many agents one answer holds.
const listed = 100

// row is an agent at one moment.
type row struct {
	id    uint64
	label string
	tick  int64
	doing
}

// doing is what the list of agents shows and searches.
type doing struct {
	tree *view.Tree
	// running holds the nodes that run and have no running child.
	running []int
	status  view.Status
	squad   string
	paused  bool
	// absent, if set, says why the agent does nothing at that moment.
	absent string
}

const closed = "closed"

// doingOf belongs to the goroutine that ticks.
func doingOf(agent *bt.Agent, tree *view.Tree) doing {
	d := doing{tree: tree, paused: agent.Paused()}
	if agent.Closed() {
		return doing{tree: tree, absent: closed}
	}
	if agent.Status() != 0 {
		d.status = view.Status(agent.Status().String())
	}
	if squad, ok := agent.Membership(); ok {
		d.squad = squad.Name()
	}
	for _, leaf := range agent.Running() {
		d.running = append(d.running, leaf.Index())
	}
	if len(d.running) == 0 && agent.Status() == bt.Running { // a machine may have just moved on to its next state
		for _, state := range agent.States() {
			d.running = append(d.running, state.Index())
		}
	}
	return d
}

func (d doing) equal(e doing) bool {
	return d.tree == e.tree && slices.Equal(d.running, e.running) && d.status == e.status && d.squad == e.squad &&
		d.paused == e.paused && d.absent == e.absent
}

// branches calls visit once for each node that the agent is in.
func (d doing) branches(visit func(node int)) {
	var seen map[int]bool
	if len(d.running) > 1 {
		seen = map[int]bool{}
	}
	for _, node := range d.running {
		for ; node >= 0 && !seen[node]; node = d.tree.Nodes[node].Parent {
			if visit(node); seen != nil {
				seen[node] = true
			}
		}
	}
}

// listing is a row as the page gets it.
type listing struct {
	ID     uint64      `json:"id"`
	Label  string      `json:"label"`
	Tree   string      `json:"tree"`
	Status view.Status `json:"status"`
	Action string      `json:"action"`
	Paused bool        `json:"paused"`
	State  string      `json:"state,omitempty"`
	Squad  string      `json:"squad,omitempty"`
	Error  string      `json:"error,omitempty"`
	// Tick is the agent's own at the moment in view, where that is not the tick in view.
	Tick int64 `json:"tick,omitempty"`
}

func (r row) listing() listing {
	l := listing{ID: r.id, Label: r.label, Status: r.status, Paused: r.paused, Squad: r.squad}
	if r.tree != nil {
		l.Tree = r.tree.Name
	}
	var names, states []string
	for _, node := range r.running {
		if n := r.tree.Nodes[node]; n.Kind != "state" {
			names = append(names, n.Title())
		}
	}
	r.branches(func(node int) {
		if n := r.tree.Nodes[node]; n.Kind == "state" {
			states = slices.Insert(states, 0, n.Name)
		}
	})
	l.Action, l.State = cmp.Or(r.absent, strings.Join(names, ", ")), strings.Join(states, " > ")
	return l
}

type roster struct {
	Total   int       `json:"total"`
	Matches int       `json:"matches"`
	Agents  []listing `json:"agents"`
	Census  *census   `json:"census,omitempty"`
}

// roster lists the agents that match a search, and counts them by branch if the page shows no single agent.
func (in *Inspector) roster(query url.Values) roster {
	at := cursorOf(query)
	all, errorOf := in.agents.rows(at), in.failures.byAgent()
	matches := search(all, query.Get("q"), query.Get("in"), errorOf)
	out := roster{Total: len(all), Matches: len(matches), Agents: []listing{}}
	matches = matches[min(number(query, "skip", 0), len(matches)):]
	for _, r := range matches[:min(len(matches), listed)] {
		l := r.listing()
		if l.Error = errorOf(r); in.player != nil && at.tick != latest && r.tick != at.tick {
			l.Tick = r.tick
		}
		out.Agents = append(out.Agents, l)
	}
	if query.Has("census") {
		out.Census = in.census(all, query.Get("census"), query.Get("tree"))
	}
	return out
}

// search returns the rows that have every word of the text and, unless the path is empty, are in that branch.
// An agent whose label is the whole text comes first.
func search(all []row, text, path string, errorOf func(*row) string) []*row {
	words, within := strings.Fields(strings.ToLower(text)), finder(path)
	var exact, others []*row
	var said []byte
	for i := range all {
		r := &all[i]
		if path != "" && !r.isIn(within(r.tree)) {
			continue
		}
		if len(words) > 0 {
			said = r.appendWords(said[:0], errorOf(r))
			haystack := strings.ToLower(string(said))
			if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(haystack, word) }) {
				continue
			}
		}
		if strings.EqualFold(r.label, strings.TrimSpace(text)) {
			exact = append(exact, r)
		} else {
			others = append(others, r)
		}
	}
	return append(exact, others...)
}

// finder returns a function that finds a path in a tree, which may be nil, and remembers the answer.
func finder(path string) func(*view.Tree) int {
	found := map[*view.Tree]int{nil: -1}
	return func(tree *view.Tree) int {
		if _, known := found[tree]; !known {
			found[tree] = tree.Find(path)
		}
		return found[tree]
	}
}

// isIn counts every agent that is present as being in its root.
func (d doing) isIn(node int) bool {
	found := node == 0 && d.absent == ""
	d.branches(func(n int) { found = found || n == node })
	return found
}

// appendWords appends all that an agent can be found by.
func (r *row) appendWords(out []byte, failure string) []byte {
	add := func(words ...string) {
		for _, word := range words {
			out = append(append(out, ' '), word...)
		}
	}
	out = strconv.AppendUint(append(out, '#'), r.id, 10)
	add(r.label, string(r.status), r.absent, r.squad)
	if r.tree != nil {
		add(r.tree.Name)
	}
	if r.paused {
		add("paused")
	}
	if failure != "" {
		add("error", failure)
	}
	r.branches(func(node int) { add(r.tree.Nodes[node].Name, r.tree.Nodes[node].Leaf) })
	for _, node := range r.running {
		if n := r.tree.Nodes[node]; n.Leaf == "" {
			add(n.Kind)
		}
	}
	return out
}

// census says how many agents are in each branch of one tree.
type census struct {
	drawn
	// Trees holds the number of agents on each tree, and Counts that in each node of the drawn one.
	Trees  map[string]int `json:"trees"`
	Counts map[int]int    `json:"counts"`
}

// census counts the agents on the tree of that name, or if there are none, on the one that has the most.
func (in *Inspector) census(all []row, name, knownTree string) *census {
	c := &census{Trees: map[string]int{}, Counts: map[int]int{}}
	trees := map[string]*view.Tree{}
	for _, r := range all {
		if r.absent == "" {
			// A tree grows as its agents enter subtrees that the blackboard names.
			if c.Trees[r.tree.Name]++; trees[r.tree.Name] == nil || len(r.tree.Nodes) > len(trees[r.tree.Name].Nodes) {
				trees[r.tree.Name] = r.tree
			}
		}
	}
	if len(trees) == 0 {
		return nil
	}
	if trees[name] == nil {
		name = slices.MaxFunc(slices.Sorted(maps.Keys(trees)), func(a, b string) int { return c.Trees[a] - c.Trees[b] })
	}
	counts := map[*view.Tree]map[int]int{trees[name]: c.Counts}
	for _, r := range all {
		if r.absent == "" && r.tree.Name == name {
			if counts[r.tree] == nil {
				counts[r.tree] = map[int]int{}
			}
			r.branches(func(node int) { counts[r.tree][node]++ })
		}
	}
	delete(counts, trees[name])
	for version, byNode := range counts {
		for node, count := range byNode {
			c.Counts[trees[name].Find(version.Path(node))] += count
		}
	}
	delete(c.Counts, -1)
	c.Counts[0], c.drawn = c.Trees[name], in.draw(trees[name], knownTree)
	return c
}
