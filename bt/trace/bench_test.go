package trace_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
)

// BenchmarkOneIn10000 ticks a crowd with one agent traced and with none, by turns, so that both meet the same noise.
func BenchmarkOneIn10000(b *testing.B) {
	for name, add := range map[string]func(*bt.Agent) func(){"ring": trace.NewRing(600).Add, "file": trace.NewRecorder(io.Discard).Add} {
		b.Run(name, func(b *testing.B) {
			crowd, tree := bt.NewCrowd(), newCat(400).Tree()
			var agent *bt.Agent
			for range 10_000 {
				agent, _ = crowd.Spawn(tree, nil)
			}
			const ticks = 20
			timed := func() time.Duration {
				began := time.Now()
				for range ticks {
					check(crowd.Tick(time.Second / 60))
				}
				return time.Since(began)
			}
			var plain, traced time.Duration
			for b.Loop() {
				plain += timed()
				stop := add(agent)
				traced += timed()
				stop()
			}
			b.ReportMetric(float64(plain.Microseconds())/float64(b.N*ticks), "µs/plain-tick")
			b.ReportMetric(100*(float64(traced)/float64(plain)-1), "%-more")
		})
	}
}

func BenchmarkTracedTick(b *testing.B) {
	for name, add := range map[string]func(*bt.Agent) func(){"ring": trace.NewRing(600).Add, "file": trace.NewRecorder(io.Discard).Add} {
		b.Run(name, func(b *testing.B) {
			agent := newCat(400)
			add(agent)
			for b.Loop() {
				play(agent, 1)
			}
		})
	}
}

// BenchmarkWhy100000 opens a long trace and asks about its last tick, whose reasons lie in the first.
func BenchmarkWhy100000(b *testing.B) {
	busy := bt.Parallel(bt.Guard(bt.Is("mood", nil), runs("rest")))
	for range 5 {
		busy.Children = append(busy.Children, bt.Sequence(until("alive", 1e9), bt.Set("noise", 1), runs("hum")))
	}
	agent := spawn(bt.Selector(bt.Sequence(bt.Set("mood", "sad"), until("born", 0)), busy).Memory())
	path := filepath.Join(b.TempDir(), "long.jsonl")
	file, err := os.Create(path)
	require.NoError(b, err)
	recorder := trace.NewRecorder(file)
	recorder.Add(agent)
	play(agent, 100_000)
	require.NoError(b, recorder.Close())
	require.NoError(b, file.Close())
	for b.Loop() {
		long, err := trace.Open(path)
		require.NoError(b, err)
		m, err := long.Agents[0].Tick(0)
		require.NoError(b, err)
		why, err := m.Why()
		require.NoError(b, err)
		require.Contains(b, why, "bb.mood was last written at tick 1 by set")
	}
}
