package leaf

import (
	"unsafe"

	"github.com/btlua/btlua/luabridge/internal/lua"
)

// A leaf that runs away for a whole crowd would spend a whole budget on each agent. So once it has done that to
// strikeLimit agents in one round, the others get only a few times what it has ever needed, until the round ends.
// Each time that their number has doubled, one gets a whole budget, so that agents with a real need can show it.
// An agent that is stopped in this way is owed a whole budget. It gets that in the next round, unless owedLimit others
// that were owed one have already spent all of theirs; then it is still owed.
const (
	strikeLimit = 8
	owedLimit   = 64
	peakFactor  = 4
	// leastShare is the part of a budget that such a leaf gets at the least, and exitShare that which an exit does.
	leastShare = 1000
	exitShare  = 4
)

// meter is what a worker knows of the spending in this tick and round.
type meter struct {
	// eventful says that something below is set, and throttled that strikes is.
	eventful, throttled bool
	// overruns counts the times that the current agent-tick has run out.
	overruns int
	// held is the fuel that the current leaf is denied, and repaying says that it has been spared that.
	held     int64
	repaying bool
	// paid holds the results that the current agent-tick has been charged for.
	paid map[unsafe.Pointer]bool
	// strikes counts, for each leaf, the agents that it has run away for in that round.
	strikes map[*binding]*strikes
	round   int64
}

type strikes struct{ all, owed int }

// clearMeter begins an agent's tick.
func (w *Worker) clearMeter() {
	w.overruns, w.held, w.task, w.Watcher, w.reasons = 0, 0, nil, nil, nil
	if clear(w.paid); w.round != w.agent.Crowd().Round() {
		w.strikes, w.throttled = nil, false
	}
	w.eventful = w.throttled
}

// throttle holds back fuel from a leaf that is running away for many agents.
func (w *Worker) throttle(l *binding) {
	if w.throttled {
		w.holdBack(l)
	}
}

func (w *Worker) holdBack(l *binding) {
	w.repaying = false
	s := w.strikes[l]
	if s == nil || s.all <= strikeLimit || s.all&(s.all-1) == 0 {
		return
	}
	if a, known := w.agent.Attachment().(*account); known && a.owed && s.owed < owedLimit {
		w.repaying = true
		return
	}
	w.held = max(w.Fuel-max(w.Budget/leastShare, peakFactor*l.peak.Load()), 0)
	w.Fuel -= w.held
}

// release gives back what throttle has held.
func (w *Worker) release() { w.Fuel, w.held = w.Fuel+w.held, 0 }

// spent notes what a call of a leaf has needed.
func (l *binding) spent(units int64) {
	if units > l.peak.Load() {
		l.peak.Store(units)
	}
}

// strike records that a leaf has run past its budget, and says so if that was less than a whole one.
func (w *Worker) strike(l *binding, err *lua.Error) {
	w.overruns, w.plain = w.overruns+1, nil
	w.eventful, w.throttled, w.round = true, true, w.agent.Crowd().Round()
	if w.strikes == nil {
		w.strikes = map[*binding]*strikes{}
	}
	if w.strikes[l] == nil {
		w.strikes[l] = &strikes{}
	}
	if w.strikes[l].all++; w.repaying {
		w.strikes[l].owed++
	}
	if accountOf(w.agent).owed = w.held > 0; w.held > 0 {
		err.Message = "the script ran past its budget, which was cut because this leaf has run away for many agents in this round"
		err.Hint = "look for a loop that never ends; if this agent only needs more, it gets a whole budget in the next round"
	}
	w.repaying = false
}

// shareForExit gives an exit a share of a budget, to clean up after a leaf that spent it all. The share is halved by
// each exit that spends it, so that many of them together still end soon.
func (w *Worker) shareForExit() {
	w.refuel(max(w.Fuel, w.Budget/exitShare>>max(w.overruns-1, 0), w.Budget/leastShare))
}

// A large result costs a unit for resultBytesPerUnit, and at most the resultShare part of a budget, so that a list of
// any length can be had.
const (
	resultBytesPerUnit = 32
	resultShare        = 16
)

// PayOnce implements gotype.Payer, so that a method which hands out the host's own list stays cheap.
func (w *Worker) PayOnce(at unsafe.Pointer, bytes int) {
	if w.paid[at] {
		return
	}
	if w.paid == nil {
		w.paid = map[unsafe.Pointer]bool{}
	}
	w.paid[at], w.eventful = true, true
	w.Allocated += bytes
	w.Made(bytes)
	w.Charge(int(min(int64(bytes/resultBytesPerUnit), w.Budget/resultShare)))
}
