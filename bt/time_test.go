package bt_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

// ticksTaken counts the ticks after the first until the tree stops running.
func ticksTaken(t *testing.T, n *npc, dt time.Duration) int {
	for ticks := 0; ; ticks++ {
		status, err := n.Tick(dt)
		if err != nil || status != bt.Running || ticks > 1e6 {
			require.NoError(t, err)
			return ticks
		}
	}
}

func TestRoundingNeverCostsATick(t *testing.T) {
	timers := map[string]func(seconds float64) bt.Element{
		"wait":    func(s float64) bt.Element { return bt.Wait(0).With("seconds", s) },
		"timeout": func(s float64) bt.Element { return bt.Timeout(0, bt.Idle()).With("seconds", s) },
		"delay":   func(s float64) bt.Element { return bt.Delay(0, bt.Succeed()).With("seconds", s) },
		"elapsed": func(s float64) bt.Element {
			return bt.Action("a", func(r bt.Run) bt.Status {
				if r.Elapsed().Seconds() >= s {
					return bt.Success
				}
				return bt.Running
			})
		},
	}
	check := func(dt time.Duration, seconds float64, want int) {
		for name, timer := range timers {
			assert.Equal(t, want, ticksTaken(t, spawn(t, timer(seconds)), dt), "%s of %v s with dt %v", name, seconds, dt)
		}
	}
	for _, rate := range []int{10, 24, 30, 50, 60, 64, 75, 90, 120, 128, 144, 165, 240} {
		for _, seconds := range []int{1, 7, 60} {
			check(sec/time.Duration(rate), float64(seconds), rate*seconds)
		}
	}
	for _, rate := range []int{30, 60, 144} {
		for frames := 2; frames <= 13; frames++ {
			check(sec/time.Duration(rate)*time.Duration(frames), float64(frames), rate)
			check(sec*time.Duration(frames)/time.Duration(rate), float64(frames), rate)
		}
	}
	for tenths := 1; tenths <= 30; tenths++ {
		check(sec/60, float64(tenths)/10, tenths*6)
	}
	check(sec*1001/60_000, 1.001, 60) // 59.94 Hz
	check(sec*1001/60_000, 1, 60)
	check(sec*1001/60_000, 100.1, 6000)
	check(16*time.Millisecond, 1, 63)
	check(16_666*time.Microsecond, 1, 61)
}

func TestClock(t *testing.T) {
	n := spawn(t, bt.Wait(sec))
	for range 120 {
		_, _ = n.Tick(sec / 60)
	}
	assert.Equal(t, 2*sec, n.Now().Duration())
	assert.Equal(t, "0.016666666666666666", fmt.Sprint(n.Delta().Seconds()))
	assert.EqualValues(t, 120, n.Ticks())

	_, err := n.Tick(-1)
	require.ErrorContains(t, err, "time does not run backwards")
	require.Error(t, n.crowd.Tick(-1))
	_, err = n.Tick(0)
	require.NoError(t, err)
	assert.Equal(t, 2*sec, n.Now().Duration())

	for range 3 {
		_, _ = n.Tick(math.MaxInt64)
	}
	assert.Equal(t, bt.Never, n.Now())
	assert.Equal(t, bt.Never, bt.Time(1).Add(math.Inf(1)))
	assert.Equal(t, bt.Time(1), bt.Time(1).Add(math.NaN()))
	assert.Equal(t, bt.Time(1), bt.Time(1).Add(-1))
}

func TestJitter(t *testing.T) {
	n, seen := spawn(t, bt.Wait(2*sec).With("jitter", 3)), map[int]bool{}
	for range 100 {
		seen[ticksTaken(t, n, sec)] = true
	}
	assert.Equal(t, map[int]bool{3: true, 4: true, 5: true}, seen)
}

func TestATaskThatRestsIsNotCalled(t *testing.T) {
	nap := bt.Action("nap", func(r bt.Run) bt.Status {
		note(r, "nap")
		r.Rest(r.Agent().Now().Add(3))
		return bt.Running
	})
	spawn(t, nap).expect("nap R | nap R")

	nap.Role = bt.TaskRole
	n := spawn(t, nap).expect("nap R | R | R | nap R | R")
	require.NoError(t, n.Emit("noise", nil))
	n.expect("nap R | R")
	spawn(t, nap.With("timeout", 2)).expect("nap R | R | nap F")
	spawn(t, bt.Selector(bt.Received("alarm"), nap)).expect("nap R | R")
	spawn(t, bt.Selector(cond("c", "F"), nap)).expect("c nap R | c nap R")
}
