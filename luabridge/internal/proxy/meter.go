package proxy

import (
	"unsafe"

	"github.com/btlua/btlua/bt"
)

// A leaf that runs away for a whole crowd would spend a whole budget on each agent. So once it has done that to
// strikeLimit agents in one round, the others get only a few times what it has ever needed, until the next round.
// Each time that their number has doubled, one gets a whole budget, so that agents with a real need can show it.
const (
	strikeLimit = 8
	peakFactor  = 4
	// leastShare is the part of a budget that such a leaf gets at the least, and exitShare that which an exit does.
	leastShare = 1000
	exitShare  = 4
)

// meter gives each agent-tick its budget.
type meter struct {
	budget int64
	// tick is the current agent's, before is its fuel when the current leaf began, and held what that leaf is denied.
	tick, before, held int64
	// overruns counts the times that the current agent-tick has run out.
	overruns int
	// strikes holds, for each leaf that has run away in this round, the agents to whom it did, and their ticks.
	strikes map[*Params]map[uint64]int64
	// paid holds the results that the current agent-tick has been charged for.
	paid map[unsafe.Pointer]bool
}

// Begin makes r the current run. The budget starts afresh with each agent-tick. Calling it again changes nothing.
func (m *Machine) Begin(r bt.Run, p *Params) {
	if r != m.Run || p != m.Params || r.Stamp() != m.tick {
		m.begin(r, p)
	}
}

func (m *Machine) begin(r bt.Run, p *Params) {
	vm, agent := m.VM, r.Agent()
	if used := m.before - vm.Fuel; m.Params != nil && used > m.Params.peak.Load() {
		m.Params.peak.Store(used)
	}
	if vm.Fuel += m.held; agent != m.Run.Agent() || r.Stamp() != m.tick {
		vm.Fuel, m.overruns = m.budget, 0
		if len(m.paid) > 0 {
			clear(m.paid)
		}
	}
	m.Run, m.Params, m.tick = r, p, r.Stamp()
	m.allow()
}

// BeginExit is Begin for an exit, which always gets a share of a budget, to clean up after a leaf that spent it all.
// The share is halved by each exit that spends it, so that many of them together still end soon.
func (m *Machine) BeginExit(r bt.Run, p *Params) {
	m.Begin(r, p)
	if share := max(m.budget/exitShare>>max(m.overruns-1, 0), m.budget/leastShare); m.VM.Fuel < share {
		m.VM.Fuel = max(m.VM.Fuel+m.held, share)
		m.allow()
	}
}

func (m *Machine) allow() {
	if m.held = 0; len(m.strikes) > 0 {
		struck := m.strikes[m.Params]
		if tick, again := struck[m.Run.Agent().ID()]; again && tick != m.tick {
			delete(m.strikes, m.Params)
		} else if n := len(struck); n > strikeLimit && n&(n-1) != 0 {
			m.held = max(m.VM.Fuel-max(m.budget/leastShare, peakFactor*m.Params.peak.Load()), 0)
		}
	}
	m.VM.Fuel -= m.held
	m.before = m.VM.Fuel
}

// Strike records that the current leaf has run past its budget.
func (m *Machine) Strike() {
	if m.overruns++; m.strikes == nil {
		m.strikes = map[*Params]map[uint64]int64{}
	}
	if m.strikes[m.Params] == nil {
		m.strikes[m.Params] = map[uint64]int64{}
	}
	m.strikes[m.Params][m.Run.Agent().ID()], m.before = m.tick, m.VM.Fuel
}

// Forget lets go of all that the machine remembers of runs, so that an old version of the scripts can be freed.
func (m *Machine) Forget() {
	m.Run, m.Params, m.meter = bt.Run{}, nil, meter{budget: m.budget}
	m.actor, m.board, m.boxedFor = nil, nil, bt.Blackboard{}
}
