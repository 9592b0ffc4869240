package bt_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func TestHistoryHasEachChangeWithItsCause(t *testing.T) {
	flee, chores := bt.Guard(bt.Is("afraid", true), plain("flee", "RRE")), bt.Sequence(plain("eat", "RS"), bt.Idle()).Memory()
	n := spawn(t, bt.Selector(flee, chores))
	assert.Nil(t, n.History())
	stop := n.crowd.KeepHistory()
	n.play(5)
	assert.EqualValues(t, 5, n.crowd.Stats().Ticked)
	n.set("afraid", true).play(1)
	require.NoError(t, n.Interrupt("", nil))
	n.play(1)
	const before = `1s: eat 2s: idle 6s: flee (halted by guard) 7s: flee (interrupt)`
	assert.Equal(t, "["+before+"]", fmt.Sprint(n.problem().History))
	n.play(50)
	assert.Equal(t, "["+before+" 8s: nothing runs (error in flee)]", fmt.Sprint(n.History()))
	assert.EqualValues(t, 8, n.History()[4].Tick)

	n.set("afraid", nil).play(1)
	_, err := n.crowd.Apply([]*bt.Revision{revise(t, n.Tree(), define("tree", bt.Selector(chores)))}, nil)
	require.NoError(t, err)
	require.NoError(t, n.Halt())
	assert.Equal(t, "[1s: eat 2s: idle 6s: a leaf that is gone (halted) 7s: a leaf that is gone (interrupt) "+
		"8s: nothing runs (error) 59s: idle 59s: nothing runs (halt)]", fmt.Sprint(n.History()))
	stop()
	assert.Nil(t, n.History())
}

func TestHistoryIsSmallAndAllocatesNothing(t *testing.T) {
	const count = 2000
	c := bt.NewCrowd()
	all := populate(t, c, count, bt.Repeater(bt.Sequence(bt.Wait(sec), bt.Wait(3*sec)).Memory()))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	c.KeepHistory()
	runtime.ReadMemStats(&after)
	assert.LessOrEqual(t, (after.TotalAlloc-before.TotalAlloc)/count, uint64(512))
	assert.Zero(t, testing.AllocsPerRun(100, func() { _ = c.Tick(sec) }))
	assert.Len(t, all[0].History(), 32)
	assert.Len(t, spawnIn(t, c, all[0].Tree()).expect("R").History(), 1)
}

func TestHistoryEndsWithWhatRuns(t *testing.T) {
	forAll(t, nil, func(x trial) {
		p := x.puppet()
		p.crowd.KeepHistory()
		for _, c := range x.late {
			p.play([]cue{c})
			history, running := p.History(), p.Running()
			if len(running) > 0 {
				require.Contains(x, running, history[len(history)-1].Leaf)
			} else if len(history) > 0 {
				require.Nil(x, history[len(history)-1].Leaf)
			}
		}
	})
}
