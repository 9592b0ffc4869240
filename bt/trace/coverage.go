package trace

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/internal/trait"
)

// Coverage counts the results of nodes. It merges them by tree and path, over agents, reloads and separately compiled
// copies of a tree; what a subtree does counts for that tree too. The zero value is ready to use.
type Coverage struct {
	// counters holds, for each node of a tree, the tallies that it adds to. Its lock guards trees too.
	counters perTree[[][]*tally]
	trees    map[string]*tally
}

// tally is a node of the merged tree. The one above a tree's root has only children, and listed.
type tally struct {
	node     view.Node
	results  [bt.Running + 1]atomic.Int64 // the zero status counts visits
	children []*tally
	byStep   map[string]*tally
	listed   bool
}

func (t *tally) child(n view.Node) *tally {
	step := fmt.Sprint(n.Title(), " #", n.Twin)
	if t.byStep[step] == nil {
		t.byStep[step] = &tally{node: n, byStep: map[string]*tally{}}
		t.children = append(t.children, t.byStep[step])
	}
	return t.byStep[step]
}

func (c *Coverage) top(name string) *tally {
	if c.trees == nil {
		c.trees = map[string]*tally{}
	}
	if c.trees[name] == nil {
		c.trees[name] = &tally{byStep: map[string]*tally{}}
	}
	return c.trees[name]
}

func (c *Coverage) merge(tree *bt.Tree) [][]*tally {
	c.top(tree.Name()).listed = true
	tallies := make([][]*tally, len(tree.Nodes()))
	for i, n := range view.Of(tree).Nodes {
		above := []*tally{c.top(tree.Name())}
		if n.Parent >= 0 {
			above = tallies[n.Parent]
			if name, ok := tree.Nodes()[n.Parent].Node().Subtree(); ok {
				above = append(slices.Clip(above), c.top(name))
			}
		}
		for _, t := range above {
			tallies[i] = append(tallies[i], t.child(n))
		}
	}
	return tallies
}

// AddTree lists a tree in the report even if no agent runs it.
func (c *Coverage) AddTree(tree *bt.Tree) { c.counters.get(tree, c.merge) }

// Add counts an agent's results until stop is called.
func (c *Coverage) Add(agent *bt.Agent) (stop func()) {
	tallies := c.counters.get(agent.Tree(), c.merge)
	return agent.Observe(func(o bt.Observation) {
		switch o.What {
		case bt.TreeChanged:
			tallies = c.counters.get(agent.Tree(), c.merge)
		case bt.NodeEntered, bt.NodeReturned:
			for _, t := range tallies[o.Node.Index()] {
				t.results[o.Status].Add(1)
			}
		}
	})
}

// TreeCoverage is a tree, with the counts for each of its nodes.
type TreeCoverage struct {
	Tree   *view.Tree
	Counts []Counts
}

// Counts says how often a node was visited, and how often it gave each answer.
type Counts struct{ Visits, Success, Failure, Running int64 }

// Trees returns the counts so far, by the trees' names. It may be called from any goroutine.
func (c *Coverage) Trees() []TreeCoverage {
	c.counters.mu.Lock()
	defer c.counters.mu.Unlock()
	var trees []TreeCoverage
	for _, name := range slices.Sorted(maps.Keys(c.trees)) {
		if c.trees[name].listed {
			covered := TreeCoverage{Tree: &view.Tree{Name: name}}
			covered.add(c.trees[name], -1)
			trees = append(trees, covered)
		}
	}
	return trees
}

func (c *TreeCoverage) add(above *tally, index int) {
	for _, t := range above.children {
		n, r := t.node, &t.results
		n.Parent = index
		c.Tree.Nodes = append(c.Tree.Nodes, n)
		c.Counts = append(c.Counts, Counts{r[0].Load(), r[bt.Success].Load(), r[bt.Failure].Load(), r[bt.Running].Load()})
		c.add(t, len(c.Counts)-1)
	}
}

const neverRan = "never ran"

// Gap returns "never ran", "never succeeded", "never failed" or "never finished" for a node, or "" if it has given
// every result that its kind can give.
func (c TreeCoverage) Gap(node int) string {
	counts, can := c.Counts[node], possible(c.Tree.Nodes[node])
	noSuccess, noFailure := counts.Success == 0 && can.Succeeds, counts.Failure == 0 && can.Fails
	switch {
	case counts.Visits == 0:
		return neverRan
	case noSuccess && noFailure:
		return "never finished"
	case noSuccess:
		return "never succeeded"
	case noFailure:
		return "never failed"
	}
	return ""
}

// possible returns the results that a node's kind can give, whatever its options and its children are.
func possible(n view.Node) trait.Outlook {
	return trait.Of(n.Kind).OutlookOf(trait.Flow{
		Children: []trait.Outlook{trait.Anything, trait.Anything}, Number: func(string) float64 { return math.NaN() },
	})
}

// Text reports, for each tree, how many nodes ran, and each node that has a gap. It is safe for a terminal.
func (c *Coverage) Text() string {
	var b strings.Builder
	for _, covered := range c.Trees() {
		var rows [][]string
		ran, whole, name := 0, 0, cmp.Or(covered.Tree.Name, "tree")
		for i, n := range covered.Tree.Nodes {
			gap := covered.Gap(i)
			if gap != neverRan {
				ran++
			}
			if gap == "" {
				whole++
			} else {
				rows = append(rows, []string{"", gap, n.Pos.String(), strings.TrimPrefix(covered.Tree.Path(i), name+" > ")})
			}
		}
		total := len(covered.Counts)
		fmt.Fprintf(&b, "%s: %d of %d nodes ran (%d%%), and %d gave every result\n%s", view.Safe(name), ran, total, 100*ran/total, whole, table(rows))
	}
	return b.String()
}
