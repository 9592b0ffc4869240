package browsertest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const walker = `local bt = require "bt"
local is_tired = bt.condition("is_tired", function(actor) return actor.x >= 2 end) -- <b>two</b> steps
local walk = bt.action("walk", function(actor, bb) actor.x = actor.x + 1 bb.steps = actor.x return RUNNING end)
return bt.tree { name = "walker", bt.selector { bt.guard { is_tired, bt.idle { name = "rest" } }, walk } }`

// The player keeps to real time. So a slow story moves only when it is stepped, and a quick one is over at once.
const slow, quick = 1000, 0.001

func story(name string, dt float64, body string) string {
	return fmt.Sprintf("require 'scenario'(%q, { dt = %v }, function(sim)\n%s\nend)\n", name, dt, body)
}

const twoWalk = `local first, second = sim:spawn("walker", { x = 100, y = 0 }), sim:spawn("walker", { x = 0, y = 1 })`

func walkers(p tab, stories ...string) project {
	return newProject(p, "walker.lua", walker, "walker_scenario.lua", strings.Join(stories, ""))
}

func (p tab) stepTo(from, to int) {
	p.Helper()
	for tick := from; tick <= to; tick++ {
		p.click("#step", "")
		p.atTick(fmt.Sprint("Tick ", tick))
	}
}

func mainPath(p tab) {
	d := walkers(p, story("two walk", slow, twoWalk+` sim:tick() print("<i>off</i>", second.actor.x) sim:tick(10)`))
	p.visit(serve(p, d.dir))
	p.onAgent("walker 1")
	p.chooseAgent("walker 2")
	p.stepTo(1, 3)
	p.sees("#why", "rest")
	p.sees("#output", "after tick 1<i>off</i> 1")

	p.clickAcross("#track", "", 0.4)
	p.atTick("Tick 1")
	p.sees("#why", "walk")
	p.sees(`.agent[title="walker 2"]`, "walk")
	p.click("#why a", "walker.lua:2")
	p.sees("#source .here", "<b>two</b>")
	p.chooseNode("is_tired")
	p.sees("#reasons", "actor.x = 0")
	p.screenshot("tick 1")
	p.chooseAgent("walker 1")
	p.sees("#reasons", "actor.x = 100")
	p.atTick("Tick 1")

	d.save("walker.lua", strings.Replace(walker, `"rest"`, `"<img src=x>"`, 1))
	p.sees("#toast", "Reloaded walker.lua")
	p.stepTo(4, 4)
	p.sees("#why", "<img src=x>")
	p.until(`!q("main img, main i, aside b:not(.entry b)")`)

	dark := `getComputedStyle(document.documentElement).colorScheme === "dark"`
	p.click("#theme", "")
	p.until(dark)
	p.reload()
	p.until(dark)
	p.screenshot("dark")
	p.click("#theme", "")
}

func links(p tab) {
	d := walkers(p, story("first", slow, twoWalk+" sim:tick(5)"), story("two & more", slow, twoWalk+" sim:tick(9)"))
	p.visit(serve(p, d.dir))
	p.onAgent("walker 1")
	p.pick("#scenario", "two & more")
	p.chooseAgent("walker 2")
	p.stepTo(1, 2)
	p.chooseNode("is_tired")
	p.until(`location.hash.includes("is_tired")`)
	link := eval[string](p, "location.hash")
	isTheView := func() {
		p.Helper()
		p.onAgent("walker 2")
		p.atTick("Tick 2")
		p.sees("#reasons", "actor.x = 1")
		p.until(`q("#scenario").value === "two & more"`)
	}
	p.stepTo(3, 3)
	p.chooseAgent("walker 1")
	eval[any](p, "history.back()")
	p.onAgent("walker 2")
	p.atTick("Tick 3")

	eval[any](p, fmt.Sprintf("location.hash = %q", link))
	isTheView()
	p.reload()
	isTheView()
	p.visit(serve(p, d.dir) + link) // a colleague's own server, which is on another scenario
	isTheView()
	p.sees("#mode", "Paused")
}

func sourceOfEachTick(p tab) {
	d := walkers(p, story("two walk", slow, twoWalk+" sim:tick(9)"))
	p.visit(serve(p, d.dir))
	p.stepTo(1, 1)
	p.chooseNode("is_tired")
	marks := func(line int, text string) {
		p.Helper()
		p.until(fmt.Sprintf(`all("#source div").indexOf(q("#source .here")) === %d && q("#source .here").innerText.includes(%q)`, line-1, text))
	}
	d.save("walker.lua", "-- one\n-- two\n"+strings.Replace(walker, ">= 2", ">= 3", 1))
	p.sees("#toast", "Reloaded")
	p.stepTo(2, 2)
	marks(4, ">= 3")
	p.press(left + left)
	p.atTick("Tick 1")
	marks(2, ">= 2")
	p.sees("#source-note", "Not the version that runs now")

	d.save("walker.lua", "\n\n\nreturn ) -- oops")
	p.sees("#problem", "walker.lua:4")
	p.click("#latest", "")
	marks(4, ">= 3")
	p.click("#problem a", "walker.lua:4")
	marks(4, "oops")
}

func aTrace(p tab) {
	d := newProject(p, "walker.lua", strings.Replace(walker, "bb.steps = actor.x", "assert(actor.x ~= 2, 'stumbled')", 1),
		"walker_scenario.lua", strings.Replace(story("two walk", quick, twoWalk+" first:join('pair') second:join('pair') sim:tick(4)"), "dt =", "allow_errors = true, dt =", 1))
	file := filepath.Join(p.TempDir(), "t")
	output, err := btlua("run", d.dir, "--trace", file).CombinedOutput()
	require.NoError(p, err, string(output))
	require.NoError(p, os.RemoveAll(d.dir))
	p.visit(serve(p, file))
	p.sees("#mode", "Recording · 1 error")
	p.onAgent("two walk: walker 1")
	p.click(".failing", "walker.lua:3")
	p.onAgent("two walk: walker 2")
	p.atTick("Tick 2")
	p.sees("#source .here", "stumbled")
	p.screenshot("error")
	p.click("#back", "")
	p.sees(`.agent[title="two walk: walker 2"]`, "walk · pair")
	p.click("#squad a", "walker 1")
	p.onAgent("two walk: walker 1")
	p.atTick("Tick 1")
}

func failedAssert(p tab) {
	d := walkers(p, story("two walk", quick, twoWalk+"\nsim:tick(3)\nassert.equal('rest', first.action)\nassert.equal('walk', second.action)"))
	p.visit(serve(p, d.dir))
	p.sees("#mode", "Failed")
	p.onAgent("walker 2")
	p.atTick("Tick 3")
	p.sees("#source .here", "assert.equal('walk', second.action)")
	assert.Empty(p, p.text("#source-note"), "it is the text that ran")
	p.sees(`.agent[title="walker 2"]`, "rest")
	p.screenshot("failure")
	p.click("#back", "")
	p.sees(`.agent[title="walker 2"]`, "walk")
	assert.NotContains(p, p.text("nav"), "closed")
}

func eachTicksOwnValues(p tab) {
	d := walkers(p, story("meddling", quick, twoWalk+`
		first.bb.bag = { gold = 1 }
		sim:tick()
		local save = first:save()
		first.actor.x, first.bb.bag.gold = 200, 2
		sim:tick()
		second:close()
		sim:tick()
		first:restore(save)
		first.actor.x = 300
		sim:tick()`))
	address := serve(p, d.dir)
	p.visit(address)
	p.sees("#mode", "Passed")
	for _, c := range []struct{ link, tick, dots, bag, second string }{
		{"tick=1", "Tick 1", "walker 2 (1, 1)walker 1 (100, 0)", "{gold = 1}", "walk"},
		{"tick=2", "Tick 2", "walker 2 (2, 1)walker 1 (200, 0)", "{gold = 2}", "walk"},
		{"tick=3", "Tick 3", "walker 1 (200, 0)", "{gold = 2}", "closed"},
		{"tick=1&nth=1", "After tick 1", "walker 1 (300, 0)", "{gold = 1}", "closed"},
		{"tick=2&nth=1", "Tick 2", "walker 1 (300, 0)", "{gold = 1}", "closed"},
	} {
		p.visit(address + "#scenario=meddling&agent=1&" + c.link)
		p.atTick(c.tick)
		p.until(fmt.Sprintf(`all("#plot circle").map((dot) => dot.textContent).join("") === %q`, c.dots))
		p.sees("#board .entry > span", c.bag)
		p.sees(`.agent[title="walker 2"] small`, c.second)
	}
}

func breakpoints(p tab) {
	d := walkers(p, story("many", quick, `for i = 1, 60 do sim:spawn("walker", { x = -i, y = i }) end sim:tick(70)`))
	p.visit(serve(p, d.dir))
	p.sees("#mode", "Passed")
	p.pick("#speed", "1000")
	p.fill("#search", "walker 51"+enter)
	p.onAgent("walker 51")
	p.chooseNode("rest")
	p.click("#break", "Break here")
	p.sees("#break", "Remove")
	for range 2 { // the second stop may follow the first with no answer between them that shows none
		p.fill("#search", "walker 2"+enter)
		p.onAgent("walker 2")
		p.click("#restart", "")
		p.atTick("Start")
		p.click("#play", "Play")
		p.onAgent("walker 51")
		p.sees("#mode", "Paused at a breakpoint")
		p.atTick("Tick 54")
	}
}

func editsWhilePaused(p tab) {
	const body = twoWalk + " sim:tick(2) assert.equal('rest', first.action)"
	d := walkers(p, story("zero", quick, twoWalk), story("one", slow, body))
	p.visit(serve(p, d.dir) + "#scenario=one&agent=1&tick=1")
	p.sees("#mode", "Paused")

	d.save("walker_scenario.lua", story("zero", quick, twoWalk)+story("uno", slow, strings.Replace(body, "'rest'", "'walk'", 1)))
	p.sees("#outdated", "walker_scenario.lua has changed")
	p.sees("#scenario", "one (renamed or removed)")
	p.stepTo(2, 2)
	p.sees("#mode", "Passed before your edit")
	p.screenshot("outdated")
	p.click("#outdated button", "Restart")
	p.until(`q("#scenario").value === "uno" && q("#outdated").hidden`)
	p.stepTo(1, 1)

	d.save("walker.lua", strings.Replace(walker, `"walker"`, `"hiker"`, 1))
	d.save("walker_scenario.lua", story("zero", quick, "")+story("uno", slow, strings.ReplaceAll(body, "walker", "hiker")))
	p.sees("#outdated", `the tree "walker" is gone`)
	p.click("#outdated button", "Restart")
	p.onAgent("hiker 1")
	p.until(`q("#problem").hidden && q("#outdated").hidden`)
}

func squads(p tab) {
	p.visit(serve(p, "../../scripts/pack") + "#scenario=wolves+attack+one+at+a+time,+and+all+know+when+it+is+over&agent=2&tick=7")
	p.atTick("Tick 7")
	p.sees("#squad-name", "pack")
	p.sees("#squad .entry", "bites 1")
	p.sees("#squad .members", "2 members wolf 1wolf 2")
	p.screenshot("tick 7")
	p.press(strings.Repeat(left, 5))
	p.atTick("Tick 2")
	p.sees("#squad .claim", "attack claimed by wolf 1")
	assert.NotContains(p, p.text("#squad"), "bites")
}

func scores(p tab) {
	p.visit(serve(p, "../../scripts/boss") + "#scenario=slams+a+player+who+is+near,+and+hurls+at+one+who+is+far&agent=1&tick=1")
	p.atTick("Tick 1")
	p.fill("#find", "hurl")
	p.sees("#reasons", "attack (boss/boss.lua:19) scored -3")
	p.screenshot("hurl")
	p.click("#why a", "boss/boss.lua:19")
	p.sees("#source .here", `heavy "hurl"`)
}

func machine(p tab) {
	d := newProject(p, "guard.lua", `local bt = require "bt"
		return bt.tree { name = "guard", bt.machine {
			initial = "patrol",
			states = { patrol = bt.idle {}, fight = bt.wait { seconds = 9 }, stunned = bt.wait { seconds = 1 } },
			transitions = {
				{ to = "stunned", event = "hit" },
				{ from = "patrol", to = "fight", when = bt.is { key = "foe" } },
				{ from = { "fight", "stunned" }, to = "patrol", after = SUCCESS },
			},
		} }`, "guard_scenario.lua", story("watch", quick, `sim:spawn("guard") local second = sim:spawn("guard") sim:tick() second.bb.foe = true sim:tick()`))
	p.visit(serve(p, d.dir))
	p.sees("#mode", "Passed")
	p.fill("#search", "fight"+enter)
	p.onAgent("guard 2")
	p.sees(".agent", "fight · wait")
	p.sees(`.node[data-status="success"]`, "patrol → fight")
	p.until(`all("#arrows path").length === 4 && all("#arrows .taken").length === 1`)
}

func wholeWords(p tab) {
	long := strings.Repeat("guard_of_the_", 4)
	d := newProject(p, "a_scenario.lua", `local bt = require "bt"
		for _, side in ipairs { "north", "south" } do bt.tree { name = "`+long+`" .. side .. "_gate_by_the_old_mill", bt.idle {} } end`+"\n"+
		story("long", quick, `sim:spawn("`+long+`north_gate_by_the_old_mill", nil, { line = string.rep("門", 60) })
		sim:spawn("`+long+`south_gate_by_the_old_mill") sim:tick()`))
	p.visit(serve(p, d.dir))
	p.sees("#board", `門門"…`)
	assert.NotContains(p, p.text("#board"), `\x`)
	for _, side := range []string{"nor", "sou"} {
		p.until(`((e) => e?.offsetWidth > 60)(all(".agent .label > :last-child").find((e) => e.innerText.slice(0, 8).includes("` + side + `")))`)
	}
}

func largeTree(p tab) {
	d := newProject(p, "a_scenario.lua", "local bt = require 'bt'\n"+story("large", quick, `local root = {}
		for i = 1, 40 do
			root[i] = bt.sequence { name = "branch " .. i, bt.is { key = "k" .. i }, bt.wait { name = "nap " .. i, seconds = 1 }, bt.idle {}, bt.idle {} }
		end
		sim:spawn(bt.selector(root), nil, { k31 = true }) sim:tick()`))
	p.visit(serve(p, d.dir))
	p.sees("#mode", "Passed")
	p.click("#focus", "")
	p.until(`all(".node").length === 201`)
	p.click("#fit", "")
	inside := `((r, c = q("#canvas").getBoundingClientRect()) => r.left >= c.left && r.right <= c.right && r.top >= c.top && r.bottom <= c.bottom)`
	p.until(`all(".node").every((e) => e.getBoundingClientRect().width > 40 && ` + inside + `(e.getBoundingClientRect()))`)
	p.sees(".caption", "nap 31")
	p.screenshot("fit")
	p.fill("#find", "nap 2")
	p.sees("#found", "1 of 11")
	p.press(enter)
	p.sees("#found", "2 of 11")
	p.sees(".node.chosen", "nap 20")
	p.until(`((r) => r.height >= 38 && ` + inside + `(r))(q(".node.chosen").getBoundingClientRect())`)
}

func keyboard(p tab) {
	p.visit(serve(p, walkers(p, story("two walk", quick, twoWalk+" sim:tick(3)")).dir))
	p.sees("#mode", "Passed")
	p.atTick("Tick 3")
	eval[any](p, `q("#zoom-in").focus()`)
	p.press(tabKey + down + left)
	p.until(`all(".node").length === 3 && document.activeElement === q("#canvas")`)
	p.press(right + right + down + up + enter)
	p.sees("#node-title", "is_tired")
	p.atTick("Tick 3")
	p.screenshot("focus")
	p.press(tabKey)
	p.until(`!q("#canvas").contains(document.activeElement)`)
}

func narrowWindow(p tab) {
	d := walkers(p, story("a scenario with a name that goes on for rather a long time", slow, twoWalk+" print('go') sim:tick(9)"))
	p.visit(serve(p, d.dir))
	p.stepTo(1, 1)
	p.chooseNode("is_tired")
	for _, width := range []int{1100, 960, 700} {
		p.resize(width, 800)
		p.until(`document.documentElement.scrollWidth <= innerWidth && all("header > *, #player > *, .toolbar :is(button, input), #set > *, footer button").every((e) => {
			const r = e.getBoundingClientRect();
			return !e.checkVisibility() || [r.left + 4, r.right - 4].every((x) => e.contains(document.elementFromPoint(x, r.top + r.height / 2)));
		}) && q("#canvas").clientWidth > 400 && q("#canvas").clientHeight > 150`)
		p.screenshot(fmt.Sprint(width))
	}
}
