package browsertest

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/inspect"
	"github.com/btlua/btlua/luabridge"
)

const sheep = `local bt = require "bt"
local flee = bt.action("flee", function(_, bb)
  bb.stride = bb.legs * 2
  return RUNNING
end)
return bt.tree {
  name = "sheep",
  blackboard = { legs = 4 },
  bt.selector { bt.guard { name = "danger", bt.is { key = "scared" }, flee }, bt.idle { name = "graze" } },
}`

// game is a crowd that ticks on a goroutine of its own, with an inspector that is given nothing but the crowd.
type game struct {
	project
	rt     *luabridge.Runtime
	agents []*bt.Agent
	server *httptest.Server
	// suspended, while it is locked, holds up ticks and requests alike.
	suspended sync.RWMutex
}

func newGame(p tab, size int) *game {
	g := &game{project: newProject(p, "sheep.lua", sheep)}
	var err error
	g.rt, err = luabridge.Load(os.DirFS(g.dir))
	require.NoError(p, err)
	for i := range size {
		agent, err := g.rt.Spawn("sheep", nil, bt.WithLabel(fmt.Sprint("sheep ", i+1)))
		require.NoError(p, err)
		g.agents = append(g.agents, agent)
	}
	inspector := inspect.Live(g.rt.Crowd(), inspect.Options{Title: "pasture", Writable: true, Frames: 40})
	mux := http.NewServeMux()
	mux.Handle("/debug/ai/", inspector)
	mux.Handle("/local/", inspect.LocalOnly(inspector))
	g.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.unlessSuspended(func() { mux.ServeHTTP(w, r) })
	}))
	var loop sync.WaitGroup
	p.Cleanup(func() { loop.Wait(); g.server.Close() })
	loop.Go(func() {
		for ; p.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
			g.unlessSuspended(func() { _ = g.rt.Tick(time.Second / 50) }) // the page shows the errors
		}
	})
	return g
}

func (g *game) unlessSuspended(f func()) {
	g.suspended.RLock()
	defer g.suspended.RUnlock()
	f()
}

func (g *game) url() string { return g.server.URL + "/local/" }

// between calls f between two ticks.
func (g *game) between(f func()) {
	done := make(chan bool)
	g.rt.Crowd().Post(func() { f(); close(done) })
	<-done
}

func (g *game) set(key string, value any, ids ...int) (tick int64) {
	var err error
	g.between(func() {
		for _, id := range ids {
			err = errors.Join(err, g.agents[id-1].Blackboard().Set(key, value))
		}
		tick = g.agents[0].Ticks() + 1
	})
	require.NoError(g, err)
	return tick
}

func badAgent(p tab) {
	g := newGame(p, 10_000)
	g.between(func() {
		g.agents[41].Pause()
		g.agents[42].Join(g.rt.Crowd().Squad("shepherds"))
	})
	fled := g.set("scared", true, 10, 20, 4321, 7777, 9999)
	failed := g.set("legs", "four", 4321, 7777, 9999)
	p.visit(g.url())
	p.sees(`#mode[data-status="failure"]`, "errors")
	p.sees("#agent-count", "10,000")
	p.sees(".node", "9,994 graze")
	p.click(".node .box", "2 flee")
	p.sees("#agent-count", "2 of")
	p.screenshot("census")
	p.click("#branch", "In flee")
	for _, c := range [][2]string{{"error", "3 of"}, {"flee", "2 of"}, {"paused", "1 of"}, {"failure", "3 of"}, {"shepherds", "1 of"}, {"danger", "2 of"}} {
		p.fill("#search", c[0])
		p.sees("#agent-count", c[1])
	}
	p.fill("#search", "sheep 77"+enter)
	p.onAgent("sheep 77")
	p.until(`!q(".node .count")`)

	p.click(".failing", "sheep.lua:3")
	p.onAgent("sheep 4321")
	p.atTick(fmt.Sprint("Tick ", failed))
	p.sees("#source .here", "bb.legs * 2")
	p.sees("#board", `"four"`)
	p.screenshot("error")
	p.press(left)
	p.atTick(fmt.Sprint("Tick ", fled))
	p.sees("#why", "flee has been running")
	p.sees("#why", "halted by")

	g.save("sheep.lua", "\nreturn )")
	require.Error(p, g.rt.Stage())
	p.click("#problem a", "sheep.lua:2")
	p.sees("#source .here", "return )")
	g.save("sheep.lua", strings.Replace(sheep, "bb.legs * 2", "8", 1))
	require.NoError(p, g.rt.Stage())
	p.sees("#toast", "Reloaded sheep.lua")
	p.sees(`#mode[data-status="success"]`, "Live")
}

func keptView(p tab) {
	g := newGame(p, 2)
	p.visit(g.url() + "#agent=1")
	p.until(`timeline.shown?.ticks.length > 10`)
	p.clickAcross("#track", "", 0.8)
	p.until(`location.hash.includes("tick=")`)
	tick := "Tick " + eval[string](p, `new URLSearchParams(location.hash).get("tick")`)
	p.atTick(tick)
	p.chooseAgent("sheep 2")
	p.atTick(tick)
	eval[any](p, `Object.defineProperty(document, "hidden", { value: true, configurable: true }) && null`) // a headless tab never is
	for traced := true; traced; time.Sleep(100 * time.Millisecond) {
		g.between(func() { traced = g.agents[0].Explained() || g.agents[1].Explained() })
	}
	eval[any](p, `delete document.hidden`)
	for traced := false; !traced; {
		g.between(func() { traced = g.agents[1].Explained() })
	}
	p.atTick(tick)
	p.chooseAgent("sheep 1")
	p.atTick(tick)
	p.sees("#board", "legs 4")
}

func orders(p tab) {
	g := newGame(p, 1)
	p.visit(g.url())
	p.click("#hold", "Pause agent")
	p.sees("#standing", "Paused")
	p.fill("#set-key", "home")
	for _, c := range [][2]string{{"{x = 5, y = 0}", "{x = 5, y = 0}"}, {".5", "0.5"}, {"'hi'", `"hi"`}} {
		p.fill("#set-value", c[0]+enter)
		p.until(fmt.Sprintf(`q("#board .entry > span")?.innerText === %q`, c[1]))
	}
	p.fill("#set-value", "hi"+enter)
	p.sees("#set-problem", "needs quotes")
	p.sees("#board .entry > span", `"hi"`)
}

func handlesAsKeys(p tab) {
	type Unit struct {
		ID int `lua:"id"`
	}
	g := newGame(p, 1)
	g.set("threat", map[*Unit]float64{{ID: 7}: 4, {ID: 9}: 0.04}, 1)
	p.visit(g.url())
	p.sees("#board", "threat")
	assert.Regexp(p, `\[Unit\D*7\D*\] = 4, \[Unit\D*9\D*\] = 0.04`, p.text("#board"))
}

func gone(p tab) {
	g := newGame(p, 2)
	p.visit(g.url() + "#agent=2")
	p.sees(`.node[data-status="running"]`, "graze")
	g.between(func() { assert.NoError(p, g.agents[1].Close()) })
	p.sees("#standing", "Closed")
	p.sees("#why", "the agent was closed")
	p.until(`!q('.node[data-status="running"]')`)

	g.suspended.Lock()
	resume := sync.OnceFunc(g.suspended.Unlock)
	defer resume()
	p.sees("#mode", "The game does not answer")
	resume()
	p.sees("#mode", "Live")
}

func behindAProxy(p tab) {
	g, address := newGame(p, 1), "127.0.0.1:"+freePort(p.T)
	config, err := os.ReadFile("testdata/nginx.conf")
	require.NoError(p, err)
	d := newProject(p, "designers.htpasswd", "designer:{PLAIN}secret\n",
		"nginx.conf", strings.NewReplacer("127.0.0.1:8000", address, "http://127.0.0.1:8080", g.server.URL).Replace(string(config)))
	start(p.T, exec.Command(program(p.T, "nginx", "/usr/sbin/nginx"), "-p", d.dir, "-c", "nginx.conf", "-e", "stderr"), `getrlimit|nginx/\d`)

	p.visit("http://" + address + "/local/")
	p.sees("body", "does not answer through a proxy")
	p.visit("http://designer:secret@" + address + "/debug/ai/")
	p.visit("http://" + address + "/debug/ai/")
	p.click("#hold", "Pause agent")
	p.sees("#standing", "Paused")
}
