package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// contest is one table: runs that take turns, so that they share the machine's noise.
type contest struct {
	title string
	// wall says to go by the wall clock and not by CPU time.
	wall bool
	// against labels the entries that the speed of all is given as a multiple of, if they take part.
	against []string
	entries []*entry
}

type entry struct {
	label    string
	engine   engine
	workload workload
	size
	best result
}

// enter adds an entry, if the engine can run the workload.
func (c *contest) enter(label string, e engine, w workload, s size) {
	if e.runs(w) {
		c.entries = append(c.entries, &entry{label: label, engine: e, workload: w, size: s})
	}
}

func (c *contest) hold(rounds int, out io.Writer) error {
	checksums := map[size]*entry{}
	for round := range rounds {
		for _, e := range c.entries {
			r, err := e.engine.measure(e.workload, e.size)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", e.workload, e.label, err)
			}
			if round == 0 || c.time(r) < c.time(e.best) {
				e.best = r
			}
			if first := checksums[e.size]; first == nil {
				checksums[e.size] = &entry{label: e.label, best: r}
			} else if first.best.checksum != r.checksum {
				return fmt.Errorf("%s: the checksum is %s on %s, but %s on %s", e.workload, first.best.checksum, first.label, r.checksum, e.label)
			}
		}
	}
	return c.print(rounds, out)
}

func (c *contest) time(r result) float64 {
	if c.wall {
		return r.wall
	}
	return r.cpu
}

func (c *contest) print(rounds int, out io.Writer) error {
	clock := cpuClock
	if c.wall {
		clock = "wall time"
	}
	bases := slices.DeleteFunc(slices.Clone(c.entries), func(e *entry) bool { return !slices.Contains(c.against, e.label) })
	fmt.Fprintf(out, "%s (%s, best of %d)\n", c.title, clock, rounds)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\tagents\tticks\tns\t")
	for _, base := range bases {
		fmt.Fprintf(table, "speed/%s\t", base.label)
	}
	fmt.Fprintln(table, "bytes\tallocs\tkept\tchecksum\t")
	for _, e := range c.entries {
		fmt.Fprintf(table, "%s\t%d\t%d\t%.1f\t", e.label, e.agents, e.ticks, c.time(e.best))
		for _, base := range bases {
			fmt.Fprintf(table, "%.2f\t", c.time(base.best)/c.time(e.best))
		}
		garbage := "-\t-"
		if e.engine.start != nil {
			garbage = fmt.Sprintf("%.1f\t%.2f", e.best.bytes, e.best.allocations)
		}
		fmt.Fprintf(table, "%s\t%.0f\t%s\t\n", garbage, e.best.kept, e.best.checksum)
	}
	fmt.Fprintln(table)
	return table.Flush()
}
