package leaf

import "sync/atomic"

// ledger is what a worker has spent in all.
type ledger struct {
	// granted is that, plus the fuel that it has left.
	granted int64
	// published is for other goroutines. So that ticks seldom pay for it, it is brought up to date only once
	// due is passed, which is at most a thousandth ahead.
	published atomic.Int64
	due       int64
}

func (w *Worker) refuel(fuel int64) {
	spent := w.granted - max(w.Fuel, 0)
	if w.granted, w.Fuel = spent+fuel, fuel; spent > w.due {
		w.publish(spent)
	}
}

func (l *ledger) publish(spent int64) {
	l.published.Store(spent)
	l.due = spent + min(spent>>10, 1<<16)
}

// Publish makes [Runner.Spent] exact. It is for between ticks.
func (r *Runner) Publish() {
	for _, w := range r.workers {
		w.publish(w.granted - max(w.Fuel, 0))
	}
}

// Spent returns the units of budget that agents' scripts have spent. Any goroutine may call it.
func (r *Runner) Spent() (units int64) {
	for _, w := range r.workers {
		units += w.published.Load()
	}
	return units
}
