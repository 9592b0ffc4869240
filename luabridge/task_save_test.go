package luabridge_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

// The world in testdata/v2 was saved after three ticks under the scripts beside it, and its .txt is what it went on to
// say. None of those files may change: a failure here means that saves which users have would no longer open.
func TestPausedTasksOfVersion2GoOn(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile("testdata/v2/" + name)
		require.NoError(t, err)
		return string(data)
	}
	scripts := folder{"t.lua": read("quest.lua")}
	want := strings.TrimSpace(read("quest.txt"))
	eachCase(t, map[string][]string{
		"as they were": nil,
		// Each of these is followed only if one of the digests is as it was.
		"with a twin before the pause": {`say("begun")`, `run:sleep(0.5) say("begun")`},
		"with numbers that collide":    {"greet(run, 1)", "greet(run, 2)", "greet(run, 2)", "greet(run, 3)", "greet(run, 3)", "greet(run, 4)"},
		"renamed":                      {"greet", "hail", "purse", "wallet"},
		"with a closure renamed":       {"tally", "count"},
	}, func(m mode, edits []string) {
		z := newZone(m, revision{scripts: scripts, edits: edits}.edited(), newUnit())
		_, err := z.RestoreAll(strings.NewReader(read("quest.save")))
		require.NoError(m, err)
		require.Equal(m, want, z.play(20))
	})
}

// FuzzRestoringTasks damages a save behind its checksum.
func FuzzRestoringTasks(f *testing.F) {
	quest, err := os.ReadFile("testdata/v2/quest.lua")
	require.NoError(f, err)
	all := []folder{{"t.lua": string(quest)}}
	for _, name := range slices.Sorted(maps.Keys(holders)) {
		all = append(all, holders[name])
	}
	load := func(t require.TestingT, which uint8, z *zone) {
		z.unit = newUnit()
		z.game, err = newGame(t, all[int(which)%len(all)], z.options()...)
		require.NoError(t, err)
	}
	for i := range uint8(len(all)) {
		var z zone
		load(f, i, &z)
		z.spawn(z.unit, bt.WithSquad("party"))
		z.play(1 + 2*int(1-min(i, 1)))
		save := saveAll(f, z.game)
		f.Add(i, save[:len(save)-4])
	}
	f.Fuzz(func(t *testing.T, which uint8, body []byte) {
		var z zone
		load(t, which, &z)
		if _, err := z.RestoreAll(bytes.NewReader(withChecksum(body))); err != nil {
			require.NotContains(t, err.Error(), "reading it panicked")
			return
		}
		for range 3 {
			_ = z.SaveAll(io.Discard)
			_ = z.Tick(frame)
			require.NoError(t, z.Reload())
		}
	})
}

// BenchmarkReloadPausedTasks has each agent in a loop, a helper and a wait_until.
func BenchmarkReloadPausedTasks(b *testing.B) {
	scripts := tasking(`local function talk(bb, run, line) run:wait_until(function() return bb.heard == line end) end`,
		`local gold = 100 for _, line in ipairs { "well", "done" } do talk(bb, run, line) end say(gold)`)
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			g, err := newGame(b, scripts)
			require.NoError(b, err)
			for range count {
				g.spawn(nil)
			}
			g.play(1)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				require.Empty(b, g.edit(folder{"t.lua": fmt.Sprintf("-- %d\n%s", i, scripts["t.lua"])}).Abandoned)
			}
		})
	}
}

// BenchmarkReloadALongTask adds a pause to a task whose agents are at a hundred of its others.
func BenchmarkReloadALongTask(b *testing.B) {
	for _, pauses := range []int{200, 2000} {
		b.Run(fmt.Sprint(pauses), func(b *testing.B) {
			var body strings.Builder
			for i := range pauses {
				fmt.Fprintf(&body, "bb.line = %d run:yield()\n", i)
			}
			versions := []folder{tasking("", body.String()), tasking("", "run:yield() "+body.String())}
			g, err := newGame(b, versions[0])
			require.NoError(b, err)
			for range 100 {
				g.spawn(nil)
				g.play(pauses / 200)
			}
			for i := 1; b.Loop(); i++ {
				require.Empty(b, g.edit(versions[i%2]).Abandoned)
			}
			b.ReportMetric(float64(len(saveAll(b, g))), "bytes/save")
		})
	}
}
