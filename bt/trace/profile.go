package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

// Profile measures the calls and the time of each leaf and score, over all their uses and agents. Leaves run as they
// otherwise would, but each call's time includes a reading of the clock. The zero value is ready to use.
type Profile struct {
	// meters holds each node's meter, or nil. Its lock guards leaves too.
	meters perTree[[]*meter]
	leaves map[LeafTime]*meter
}

type meter struct{ calls, time atomic.Int64 }

// LeafTime is what one leaf has cost.
type LeafTime struct {
	Name string
	Pos  bt.Pos
	// Remark says how the leaf is run; see [bt.Use.Remark]. Uses that differ in it are listed apart.
	Remark string
	Calls  int64
	Time   time.Duration
}

func (p *Profile) metersOf(tree *bt.Tree) []*meter {
	if p.leaves == nil {
		p.leaves = map[LeafTime]*meter{}
	}
	meters := make([]*meter, len(tree.Nodes()))
	for i, u := range tree.Nodes() {
		if leaf := cmp.Or(u.Leaf(), u.Node().Leaf); leaf != nil {
			key := LeafTime{Name: leaf.Name, Pos: leaf.Pos, Remark: u.Remark()}
			meters[i] = cmp.Or(p.leaves[key], &meter{})
			p.leaves[key] = meters[i]
		}
	}
	return meters
}

// Add measures an agent's leaves until stop is called.
func (p *Profile) Add(agent *bt.Agent) (stop func()) {
	meters, epoch := p.meters.get(agent.Tree(), p.metersOf), time.Now()
	var began time.Duration
	// calling is the leaf whose call has not been counted yet.
	var calling *bt.Use
	count := func(n *bt.Use) {
		meters[n.Index()].time.Add(int64(time.Since(epoch) - began))
		meters[n.Index()].calls.Add(1)
		calling = nil
	}
	return agent.Observe(func(o bt.Observation) {
		switch o.What {
		case bt.TreeChanged:
			meters = p.meters.get(agent.Tree(), p.metersOf)
		case bt.NodeEntered:
			if o.Node.Leaf() != nil {
				calling = o.Node
			}
			began = time.Since(epoch)
		case bt.NodeReturned, bt.ErrorRaised:
			if calling != nil {
				count(calling)
			}
		case bt.Scored:
			count(o.Node)
			began = time.Since(epoch)
		}
	})
}

// Leaves returns the leaves that have been called, the most expensive first. It may be called from any goroutine.
func (p *Profile) Leaves() []LeafTime {
	p.meters.mu.Lock()
	defer p.meters.mu.Unlock()
	var leaves []LeafTime
	for leaf, m := range p.leaves {
		if leaf.Calls, leaf.Time = m.calls.Load(), time.Duration(m.time.Load()); leaf.Calls > 0 {
			leaves = append(leaves, leaf)
		}
	}
	slices.SortFunc(leaves, func(a, b LeafTime) int { return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Name, b.Name)) })
	return leaves
}

// Text returns [Profile.Leaves] as a table that is safe for a terminal.
func (p *Profile) Text() string {
	leaves, total := p.Leaves(), time.Duration(0)
	for _, leaf := range leaves {
		total += leaf.Time
	}
	rows := [][]string{{"leaf", "calls", "time", "share", "a call", "defined at"}}
	if slices.ContainsFunc(leaves, func(leaf LeafTime) bool { return leaf.Remark != "" }) {
		rows[0] = append(rows[0], "how it runs")
	}
	for _, leaf := range leaves {
		rows = append(rows, []string{
			leaf.Name, strconv.FormatInt(leaf.Calls, 10), brief(leaf.Time), fmt.Sprintf("%.0f%%", 100*float64(leaf.Time)/float64(max(total, 1))),
			brief(leaf.Time / time.Duration(leaf.Calls)), leaf.Pos.String(), leaf.Remark,
		})
	}
	return table(rows)
}

// brief keeps three digits.
func brief(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}

// table aligns cells in columns, and makes them safe for a terminal.
func table(rows [][]string) string {
	var aligned, out strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = view.Safe(cell)
		}
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	w.Flush()
	for line := range strings.Lines(aligned.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return out.String()
}
