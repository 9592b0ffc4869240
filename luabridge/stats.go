package luabridge

import "github.com/btlua/btlua/bt"

// Stats is what a runtime is doing, for metrics. No reload resets any of it.
type Stats struct {
	// Stats has the agents, their ticks and errors, and async work.
	bt.Stats
	// MemoryKept is the bytes that scripts keep, as last measured for [MemoryLimit].
	MemoryKept int64
	// BudgetSpent counts the units of [Budget] that agents' scripts have spent. For agents that are ticked one by one,
	// it trails by the last tick, or by up to a thousandth.
	BudgetSpent int64
	// Reloads counts the reloads and commits that were applied, and ReloadsRefused the others.
	Reloads, ReloadsRefused int64
}

// Stats returns the runtime's gauges and counters. Any goroutine may call it.
func (rt *Runtime) Stats() Stats {
	h := rt.host
	return Stats{h.Crowd.Stats(), h.Runner.Memory.Kept(), h.Runner.Spent(), h.Reloads.Load(), h.Refusals.Load()}
}

// Tally is an error, with the number of times that agents have had it.
type Tally struct {
	// First is the first such error. The others were at the same line of the same node.
	First *bt.Diagnostic
	Count int
}

// Errors returns each error that agents have had since the last reload, counted. Any goroutine may call it.
func (rt *Runtime) Errors() []Tally {
	counted := rt.host.Errors()
	tallies := make([]Tally, len(counted))
	for i, t := range counted {
		tallies[i] = Tally(t)
	}
	return tallies
}
