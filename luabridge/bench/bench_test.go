package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func engineNamed(tb testing.TB, name string) engine {
	picked, err := pick("engine", []string{name}, nil, engines())
	require.NoError(tb, err)
	return picked[0]
}

func populated(tb testing.TB, e engine, w workload, agents int) *game {
	g, err := e.load(w, agents)
	require.NoError(tb, err)
	require.NoError(tb, g.populate())
	return g
}

// The checksums are those that lua5.1 prints for each plain.lua.
func TestEveryEngineGivesTheChecksum(t *testing.T) {
	want := map[string]string{
		"village": "9761.346", "skirmish": "5660.799", "market": "13404.850", "colony": "48766.461",
		"flock": "1828.375", "duel": "2058.000", "errand": "5827.000", "maze": "3326.000", "gossip": "16966.000", "planner": "1425.000",
		"quest": "17550.000",
	}
	for _, w := range workloads() {
		for _, e := range engines() {
			if !e.runs(w) {
				continue
			}
			t.Run(w.name+"/"+e.name, func(t *testing.T) {
				s := size{50, 150}
				if w.tree == "unit" {
					s = size{20, 40}
				}
				r, err := e.measure(w, s)
				require.NoError(t, err)
				assert.Equal(t, want[w.name], r.checksum)
			})
		}
	}
}

func TestFullVillage(t *testing.T) {
	if testing.Short() {
		t.Skip("two million agent-ticks")
	}
	r, err := engineNamed(t, "btlua").measure(village(), size{10_000, 200})
	require.NoError(t, err)
	assert.Equal(t, "2083798.025", r.checksum)
	assert.LessOrEqual(t, r.kept, 600.0, "bytes for each agent")
}

func TestVillageTickAllocatesNothing(t *testing.T) {
	for _, name := range []string{"go", "go-crowd", "btlua", "btlua-crowd"} {
		g := populated(t, engineNamed(t, name), village(), 200)
		var err error
		// A run is many ticks, so that no allocation is lost in an average. The count is
		// the whole process's, so the best of three runs leaves out the Go runtime's own.
		run := func() float64 {
			return testing.AllocsPerRun(1, func() {
				for i := 0; i < 50 && err == nil; i++ {
					err = g.advance()
				}
			})
		}
		allocations := min(run(), run(), run())
		require.NoError(t, err)
		assert.Zero(t, allocations, name)
	}
}

func TestChecksumsThatDifferFail(t *testing.T) {
	cheat := village()
	cheat.counters = nil
	var c contest
	c.enter("honest", engineNamed(t, "go"), village(), size{50, 50})
	c.enter("cheat", engineNamed(t, "go"), cheat, size{50, 50})
	assert.Regexp(t, `village: the checksum is [\d.]+ on honest, but [\d.]+ on cheat`, c.hold(1, io.Discard))
}

func TestCommand(t *testing.T) {
	profile := filepath.Join(t.TempDir(), "cpu.out")
	for args, want := range map[string]string{
		"-workload village -engine gopher-lua,go":       `speed/gopher-lua .*\n *gopher-lua +20 +30 .*\n +go +20 +30 `,
		"-mode workers -workload village,market,colony": `(?s)(wall time.*Workers\(2\).*){3}`,
		"-mode scale":   `few +20 +30 .*\n *many +2000 +30 `,
		"-mode waiting": `task, btlua-crowd .* 20\.000`,
	} {
		var out strings.Builder
		require.NoError(t, run(append(strings.Fields(args), "-agents=20", "-ticks=30", "-rounds=2", "-cpuprofile", profile), &out), args)
		assert.Regexp(t, want, out.String())
	}
	assert.FileExists(t, profile)

	for args, want := range map[string]string{
		"-workload town":                   `there is no workload "town"; choose from village,`,
		"-engine v8":                       `there is no engine "v8"`,
		"-mode fast":                       `there is no mode "fast"`,
		"-mode workers -workload skirmish": "nothing to run",
		"-rounds 0":                        "must be 1 or more",
		"village":                          "is not a flag",
	} {
		assert.ErrorContains(t, run(strings.Fields(args), io.Discard), want)
	}
}

// BenchmarkTick is for profiling one workload on one engine, as in -bench 'Tick/village/^btlua$'. An op is a tick of all agents.
func BenchmarkTick(b *testing.B) {
	for _, w := range append(workloads(), waiting()...) {
		for _, e := range engines() {
			if e.start == nil || !e.runs(w) {
				continue
			}
			name := w.name
			if w.idle {
				name += "-" + w.tree
			}
			b.Run(name+"/"+e.name, func(b *testing.B) {
				g := populated(b, e, w, w.usual.agents)
				b.ReportAllocs()
				for b.Loop() {
					if err := g.advance(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*w.usual.agents), "ns/agent-tick")
			})
		}
	}
}
