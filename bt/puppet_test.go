package bt_test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

// puppet is the actor of a random tree. What its leaves do depends only on its cue and on the agent's own state, and it
// keeps a ledger of their runs.
type puppet struct {
	*bt.Agent
	t     require.TestingT
	crowd *bt.Crowd
	cue   cue
	log   []string

	// open holds the runs that have had an enter and no exit; lost counts those that stayed behind in another agent.
	open   map[float64]bool
	lost   int
	faults []string
}

// cue is what the host does before a tick.
type cue struct {
	Mood, Key int
	Dt        time.Duration
	Do        string
}

func (g *sketcher) cues(least int) []cue {
	cues := make([]cue, least+g.below(20))
	for i := range cues {
		cues[i] = cue{Mood: g.below(1000), Key: g.below(3), Dt: pick(g, sec, sec, sec/2, sec/60, 0, 3*sec)}
		if do := pick(g, "", "key", "key", "n", "e", "f", "interrupt", "alarm", "halt"); g.below(2) == 1 && !g.lacks(do) {
			cues[i].Do = do
		}
	}
	return cues
}

func newPuppet(t require.TestingT, crowd *bt.Crowd, tree *bt.Tree, seed uint64) *puppet {
	p := &puppet{t: t, crowd: crowd, open: map[float64]bool{}}
	var err error
	p.Agent, err = equip(crowd).Spawn(tree, p, bt.WithSeed(seed))
	require.NoError(t, err)
	return p
}

func puppetOf(r bt.Run) *puppet { return r.Actor().(*puppet) }

func (p *puppet) note(words ...any) { p.log = append(p.log, fmt.Sprintln(words...)) }

func (p *puppet) whim(id int) int { return int(scramble(uint64(id*1000+p.cue.Mood+1)) % 1000) }

func puppetLeaf(flavor string) *bt.Leaf {
	leaf := &bt.Leaf{Name: flavor, Behavior: bt.Behavior{Tick: puppetTick}}
	switch flavor {
	case "plain":
	case "condition":
		leaf.Role = bt.ConditionRole
	case "task":
		leaf.Role, leaf.Tick = bt.TaskRole, puppetSleep
		fallthrough
	case "hooked":
		leaf.Enter, leaf.Exit = puppetEnter, puppetExit
	default:
		return nil
	}
	return leaf
}

var puppetHandlers = map[string]bt.Handler{"e": func(r bt.Run, payload bt.Value) {
	p := puppetOf(r)
	if p.note("handle", r.Use().Path(), payload); p.whim(300) < 30 {
		r.Abort(errScripted)
	}
}}

func idOf(r bt.Run) int {
	id, _ := bt.As[int](r.Use().Option("id"))
	return id
}

func puppetTick(r bt.Run) bt.Status {
	p, id := puppetOf(r), idOf(r)
	whim := p.whim(id)
	if r.Use().Option("dice").Truthy() {
		whim = int(r.Agent().Random() % 1000)
	}
	p.note("tick", id, r.First(), r.Elapsed(), r.Blackboard().Get("k"), r.Blackboard().Get("j"), len(p.Events()))
	if token, ok := r.State().Number(); r.Use().Leaf().Enter != nil && (!ok || !p.open[token]) {
		p.faults = append(p.faults, "a tick outside a run of "+r.Use().Path())
	}
	switch {
	case whim < 10:
		r.Abort(errScripted)
	case whim < 100:
		_ = r.Blackboard().Set("k", whim%3)
	}
	if r.Use().Kind() == "condition" {
		return bt.StatusOf(whim%3 > 0)
	}
	return [...]bt.Status{bt.Success, bt.Failure, bt.Running, bt.Running, bt.Running}[whim%5]
}

// puppetSleep rests for a while, or until an event.
func puppetSleep(r bt.Run) bt.Status {
	nap := bt.Time(0).Add(float64(idOf(r) % 5))
	if left := nap - r.Elapsed(); left > 0 && len(r.Agent().Events()) == 0 {
		r.Rest(r.Agent().Now() + left)
		return bt.Running
	}
	return puppetTick(r)
}

func puppetEnter(r bt.Run) {
	p, token := puppetOf(r), float64(r.Agent().Serial())
	p.note("enter", idOf(r))
	p.open[token] = true
	r.SetState(bt.Number(token))
	if p.whim(idOf(r)+100) < 10 {
		panic("in enter")
	}
}

func puppetExit(r bt.Run) {
	p := puppetOf(r)
	p.note("exit", idOf(r), r.Outcome())
	token, _ := r.State().Number()
	if !p.open[token] {
		p.faults = append(p.faults, "an exit with no start, or a second exit, of "+r.Use().Path())
	}
	delete(p.open, token)
	if p.whim(idOf(r)+200) < 20 {
		panic("in exit")
	}
}

func (p *puppet) hookedRuns() int {
	return len(slices.DeleteFunc(p.Running(), func(u *bt.Use) bool { return u.Leaf() == nil || u.Leaf().Enter == nil }))
}

// audit checks that the open runs are those that the engine reaches through running nodes.
func (p *puppet) audit() {
	require.Empty(p.t, p.faults)
	require.Equal(p.t, len(p.open)-p.lost, p.hookedRuns(), "open runs")
}

func (p *puppet) before(c cue) {
	switch p.cue = c; c.Do {
	case "key":
		_ = p.Blackboard().Set("k", c.Key)
	case "n":
		_ = p.Blackboard().Set("n", c.Key+1)
	case "e", "f":
		_ = p.Emit(c.Do, c.Key)
	case "interrupt":
		_ = p.Interrupt("", nil)
	case "alarm":
		_ = p.Interrupt("e", c.Key)
	case "halt":
		_ = p.Halt()
	}
}

func (p *puppet) after() {
	var running []string
	for _, u := range p.Running() {
		running = append(running, u.Path())
	}
	p.note(p.Status(), running, p.Blackboard().Get("k"), p.Blackboard().Get("j"))
	p.audit()
}

// play returns the log of those ticks.
func (p *puppet) play(cues []cue) []string {
	p.log = nil
	for _, c := range cues {
		p.before(c)
		if status, err := p.Tick(c.Dt); status != bt.Running {
			require.Empty(p.t, p.Running())
			require.NotContains(p.t, fmt.Sprint(err), "runtime error")
		} else {
			require.NoError(p.t, err)
		}
		p.after()
	}
	return p.log
}

func (p *puppet) close() {
	_ = p.Close()
	require.Empty(p.t, p.Running())
	p.audit()
}

func (p *puppet) save() []byte {
	save, err := p.Save()
	require.NoError(p.t, err)
	return save
}

// movedTo returns a new agent of that tree, restored from this one's save.
func (p *puppet) movedTo(tree *bt.Tree) *puppet {
	next := newPuppet(p.t, bt.NewCrowd(), tree, 99)
	require.NoError(p.t, next.Restore(p.save()))
	next.cue, next.open = p.cue, maps.Clone(p.open)
	next.lost = len(next.open) - next.hookedRuns()
	require.GreaterOrEqual(p.t, next.lost, p.lost)
	return next
}
