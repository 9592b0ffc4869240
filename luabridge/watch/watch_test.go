package watch_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/watch"
)

const patience = 10 * time.Second

// desk is a temporary folder with scripts under "ai", and what a watcher has said of them.
type desk struct {
	testing.TB
	top   string
	calls chan []string
}

func newDesk(tb testing.TB) *desk {
	d := &desk{TB: tb, top: filepath.Join(tb.TempDir(), "my jeu é"), calls: make(chan []string, 1000)}
	d.write("ai/a.lua", "return 1")
	d.write("ai/lib/b.lua", "return 2")
	return d
}

func (d *desk) path(name string) string { return filepath.Join(d.top, name) }

func (d *desk) write(name, text string) {
	require.NoError(d, os.MkdirAll(filepath.Dir(d.path(name)), 0o755))
	require.NoError(d, os.WriteFile(d.path(name), []byte(text), 0o644))
}

func (d *desk) move(from, to string) { require.NoError(d, os.Rename(d.path(from), d.path(to))) }
func (d *desk) remove(name string)   { require.NoError(d, os.RemoveAll(d.path(name))) }

func (d *desk) link(name, target string) {
	if err := os.Symlink(d.path(target), d.path("new link")); err != nil {
		d.Skip("no symbolic links here:", err)
	}
	d.move("new link", name)
}

func (d *desk) watch(name string) {
	require.NoError(d, watch.Folder(d.Context(), d.path(name), func(changed []string) { d.calls <- changed }))
}

func (d *desk) next() []string {
	select {
	case changed := <-d.calls:
		return changed
	case <-time.After(patience):
		require.FailNow(d, "no call came")
		return nil
	}
}

// expect wants calls about those files and no others. A busy machine may split a burst, so it takes any number.
func (d *desk) expect(names ...string) {
	d.Helper()
	for seen := map[string]bool{}; len(seen) < len(names); {
		for _, name := range d.next() {
			require.Contains(d, names, name)
			seen[name] = true
		}
	}
}

func TestFolder(t *testing.T) {
	for name, story := range map[string]func(*desk){
		"write in place, at the same size": func(d *desk) {
			for i := range 3 {
				d.write("ai/lib/b.lua", fmt.Sprint("return ", i))
				d.expect("lib/b.lua")
			}
		},
		"rename over": func(d *desk) {
			for range 2 {
				d.write("ai/a.lua.tmp", "return 3")
				d.move("ai/a.lua.tmp", "ai/a.lua")
				d.expect("a.lua")
			}
		},
		"move aside, then write": func(d *desk) {
			d.move("ai/a.lua", "ai/a.lua~")
			d.write("ai/a.lua", "return 3")
			d.remove("ai/a.lua~")
			d.expect("a.lua")
		},
		"XML, capitals and scenarios": func(d *desk) {
			d.write("ai/tree.xml", "<root/>")
			d.write("ai/C.LUA", "")
			d.write("ai/a_scenario.lua", "")
			d.expect("tree.xml", "C.LUA", "a_scenario.lua")
		},
		"other files": func(d *desk) {
			for _, name := range []string{
				".a.lua.swp", "a.lua~", "4913", ".#a.lua", "#a.lua#", "a.lua___jb_tmp___", "a.lua.bak", "._a.lua",
				".git/hook.lua", "notes/todo.txt", "folder.lua/x.txt",
			} {
				d.write("ai/"+name, "x")
			}
			d.write("beside.lua", "x")
			assert.Never(d, func() bool { return len(d.calls) > 0 }, 400*time.Millisecond, 20*time.Millisecond)
		},
		"new folders, filled at once": func(d *desk) {
			d.write("ai/x/y/z/c.lua", "return 3")
			d.expect("x/y/z/c.lua")
			d.write("ai/x/y/z/d.lua", "return 4")
			d.expect("x/y/z/d.lua")
		},
		"deletions": func(d *desk) {
			d.remove("ai/a.lua")
			d.expect("a.lua")
			d.remove("ai/lib")
			d.expect("lib/b.lua")
			d.write("ai/lib/c.lua", "return 3")
			d.expect("lib/c.lua")
		},
		"emptied for good": func(d *desk) {
			d.write("ai/a.lua", "")
			d.expect("a.lua")
		},
		"folders moved in, about and out": func(d *desk) {
			d.write("pack/deep/c.lua", "return 3")
			d.move("pack", "ai/pack")
			d.expect("pack/deep/c.lua")
			d.move("ai/pack", "ai/mod")
			d.expect("pack/deep/c.lua", "mod/deep/c.lua")
			d.write("ai/mod/deep/c.lua", "return 4")
			d.expect("mod/deep/c.lua")
			d.move("ai/lib", "lib")
			d.expect("lib/b.lua")
		},
		"root swapped": func(d *desk) {
			d.write("next/lib/b.lua", "return 3")
			d.move("ai", "old")
			d.move("next", "ai")
			d.expect("a.lua", "lib/b.lua")
			d.write("ai/lib/c.lua", "return 4")
			d.expect("lib/c.lua")
		},
		"root deleted and made again at once": func(d *desk) {
			d.remove("ai")
			d.write("ai/lib/b.lua", "return 3")
			d.expect("a.lua", "lib/b.lua")
			d.write("ai/lib/c.lua", "return 4")
			d.expect("lib/c.lua")
		},
		"root and its parent gone for a while": func(d *desk) {
			d.remove(".")
			d.expect("a.lua", "lib/b.lua")
			d.write("ai/c.lua", "return 3")
			d.expect("c.lua")
		},
		"linked folder, under two names": func(d *desk) {
			d.write("common/deep/c.lua", "return 3")
			d.link("ai/x", "common")
			d.link("ai/y", "common/deep")
			d.expect("x/deep/c.lua", "y/c.lua")
			d.write("common/deep/c.lua", "return 4")
			d.expect("x/deep/c.lua", "y/c.lua")
			d.remove("ai/y")
			d.expect("y/c.lua")
		},
		"mounted volume": func(d *desk) {
			d.write("ai/..1/mobs/c.lua", "return 3")
			d.link("ai/..data", "ai/..1")
			d.link("ai/mobs", "ai/..data/mobs")
			d.expect("mobs/c.lua")
			d.write("ai/..2/mobs/c.lua", "return 4")
			d.link("ai/..data", "ai/..2")
			d.remove("ai/..1")
			d.expect("mobs/c.lua")
		},
		"cycle of links, made and mended": func(d *desk) {
			d.link("ai/lib/up", "ai")
			d.expect("lib/up")
			d.remove("ai/lib/up")
			d.expect("lib/up")
		},
		"no notification": func(d *desk) {
			require.NoError(d, os.Link(d.path("ai/lib/b.lua"), d.path("elsewhere")))
			time.Sleep(200 * time.Millisecond)
			d.write("elsewhere", "return 33")
			d.expect("lib/b.lua")
		},
		"vendored modules": func(d *desk) {
			d.write("ai/lua_modules/m/tree.xml", "<root/>")
			d.write("ai/lua_modules/m/init.lua", "return 3")
			d.expect("lua_modules/m/init.lua")
		},
		"linked script": func(d *desk) {
			d.write("common/c.lua", "return 3")
			d.link("ai/c.lua", "common/c.lua")
			d.expect("c.lua")
			d.write("common/c.lua", "return 44")
			d.expect("c.lua")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			d.watch("ai")
			story(d)
		})
	}
}

func TestLinkedRoot(t *testing.T) {
	d := newDesk(t)
	d.link("current", "ai")
	d.watch("current")
	d.write("ai/lib/b.lua", "return 3")
	d.expect("lib/b.lua")
	d.write("v2/c.lua", "return 4")
	d.link("current", "v2")
	d.expect("a.lua", "lib/b.lua", "c.lua")
	d.write("v2/d.lua", "return 5")
	d.expect("d.lua")
}

func TestCurrentFolder(t *testing.T) {
	d := newDesk(t)
	t.Chdir(d.path("ai"))
	require.NoError(t, watch.Folder(t.Context(), ".", func(changed []string) { d.calls <- changed }))
	d.write("ai/a.lua", "return 3")
	d.write("ai/new/c.lua", "return 4")
	d.expect("a.lua", "new/c.lua")
}

func TestBurstIsGathered(t *testing.T) {
	d := newDesk(t)
	d.watch("ai")
	for i := range 200 {
		d.write("ai/a.lua", fmt.Sprint("return ", i))
	}
	d.write("ai/z.lua", "")
	calls := 1
	for changed := d.next(); changed[len(changed)-1] != "z.lua"; changed = d.next() {
		calls++
	}
	assert.Less(t, calls, 10)
}

func TestTruncatedFileIsWaitedFor(t *testing.T) {
	d := newDesk(t)
	require.NoError(t, watch.Folder(t.Context(), d.path("ai"), func([]string) {
		text, _ := os.ReadFile(d.path("ai/a.lua"))
		d.calls <- []string{string(text)}
	}))
	began := time.Now()
	d.write("ai/a.lua", "")
	time.Sleep(100 * time.Millisecond)
	d.write("ai/a.lua", "return 3")
	if time.Since(began) > 250*time.Millisecond {
		t.Skip("the machine stalled for so long that the file counts as emptied")
	}
	assert.Equal(t, []string{"return 3"}, d.next())
}

func TestEndlessWritingHoldsNothingUp(t *testing.T) {
	d := newDesk(t)
	d.watch("ai")
	require.Eventually(t, func() bool {
		_ = os.WriteFile(d.path("ai/a.lua"), []byte("return 3"), 0o644)
		return len(d.calls) > 0
	}, patience, 5*time.Millisecond)
}

func TestSaveDuringCallAndAfterEnd(t *testing.T) {
	d := newDesk(t)
	ctx, stop := context.WithCancel(t.Context())
	resume := make(chan struct{})
	require.NoError(t, watch.Folder(ctx, d.path("ai"), func(changed []string) { d.calls <- changed; <-resume }))
	d.write("ai/c.lua", "return 3")
	d.expect("c.lua")
	d.write("ai/d.lua", "return 4")
	close(resume)
	d.expect("d.lua")
	stop()
	d.write("ai/e.lua", "return 5")
	assert.Never(t, func() bool { return len(d.calls) > 0 }, 200*time.Millisecond, 20*time.Millisecond)
}

func TestNoFolder(t *testing.T) {
	d := newDesk(t)
	err := watch.Folder(t.Context(), d.path("none"), nil)
	require.ErrorIs(t, err, fs.ErrNotExist)
	var problem *bt.Diagnostic
	require.ErrorAs(t, err, &problem)
	assert.Equal(t, d.path("none"), problem.File)
	assert.ErrorContains(t, watch.Folder(t.Context(), d.path("ai/a.lua"), nil), "it is not a folder")
}

// counter is a script that counts ticks, and notes which step of a test wrote it.
func counter(step int) string {
	return fmt.Sprintf(`local bt = require "bt"
return bt.tree { name = "counter", blackboard = { count = 0 }, bt.action("count", function(_, bb)
  bb.step, bb.count = %d, bb.count + 1
  return RUNNING
end) }`, step)
}

// game is a watched runtime with a crowd of counters.
type game struct {
	*desk
	rt      *luabridge.Runtime
	last    *bt.Agent
	reports []luabridge.Report
}

func newGame(tb testing.TB, agents int) *game {
	g := &game{desk: newDesk(tb)}
	g.write("ai/counter.lua", counter(0))
	var err error
	g.rt, err = luabridge.Load(os.DirFS(g.path("ai")), luabridge.OnReload(func(r luabridge.Report) { g.reports = append(g.reports, r) }))
	require.NoError(tb, err)
	require.NoError(tb, watch.Reload(tb.Context(), g.rt, g.path("ai")))
	for range agents {
		g.last, err = g.rt.Spawn("counter", nil)
		require.NoError(tb, err)
	}
	return g
}

func (g *game) tick() {
	time.Sleep(time.Second / 60)
	require.NoError(g, g.rt.Tick(time.Second/60))
}

// save writes the script, and ticks until a reload is reported.
func (g *game) save(source string) luabridge.Report {
	g.reports = nil
	g.write("ai/counter.lua", source)
	for began := time.Now(); len(g.reports) == 0; g.tick() {
		require.Less(g, time.Since(began), patience, "no reload came")
	}
	return g.reports[0]
}

func (g *game) get(key string) int {
	n, _ := bt.Get[int](g.last.Blackboard(), key)
	return n
}

func TestReload(t *testing.T) {
	g := newGame(t, 3)
	g.write("ai/counter_scenario.lua", "-- no part of the game")
	for range 12 {
		g.tick()
	}
	assert.Empty(t, g.reports)

	assert.Equal(t, []string{"counter.lua"}, g.save(counter(1)).Changed)
	assert.Equal(t, 1, g.get("step"))
	require.ErrorContains(t, g.save("return (").Err, "counter.lua:1")
	assert.Equal(t, 1, g.get("step"))
	require.NoError(t, g.save(counter(2)).Err)
	assert.Equal(t, 2, g.get("step"))
	assert.EqualValues(t, g.last.Ticks(), g.get("count"))
}

func TestAnEditedBehavior3WaitGoesOn(t *testing.T) {
	project := func(milliseconds int) string {
		return fmt.Sprintf(`{"data": {"trees": [{"title": "nap", "root": "1", "nodes": {
			"1": {"name": "Wait", "title": "Wait <milliseconds>ms", "properties": {"milliseconds": %d}}}}]}}`, milliseconds)
	}
	d := newDesk(t)
	d.write("ai/mobs.b3", project(9000))
	rt, err := luabridge.Load(os.DirFS(d.path("ai")))
	require.NoError(t, err)
	agent, err := rt.Spawn("nap", nil)
	require.NoError(t, err)
	require.NoError(t, rt.Tick(time.Second))
	d.watch("ai")
	d.write("ai/mobs.b3", project(1000))
	d.expect("mobs.b3")
	require.NoError(t, rt.Stage())
	require.NoError(t, rt.Tick(time.Second))
	assert.Equal(t, bt.Success, agent.Status())
}

// BenchmarkSaveReachesGame times from the write of a file to the end of the first tick under it, with 10,000 agents.
func BenchmarkSaveReachesGame(b *testing.B) {
	g := newGame(b, 10_000)
	for step := 1; b.Loop(); step++ {
		require.NoError(b, g.save(counter(step)).Err)
		require.Equal(b, step, g.get("step"))
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/save")
}
