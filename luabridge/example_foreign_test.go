package luabridge_test

import (
	"embed"
	"fmt"
	"image"
	"io/fs"
	"strings"
	"time"

	gopher "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge"
)

//go:embed all:testdata/ai
var embedded embed.FS

func ExampleLoad_embedded() {
	scripts := must(fs.Sub(embedded, "testdata/ai"))
	rt := must(luabridge.Load(scripts))
	fmt.Println(rt.Trees()[0].Name())
	// Output: guard
}

// runOnce ticks an action with that body once, and shows what it has left in bb.result.
func runOnce(actor any, body string, options ...luabridge.Option) {
	rt := must(luabridge.Load(script(`local bt = require "bt"
		return bt.tree { name = "t", bt.action("a", function(actor, bb) `+body+` return SUCCESS end) }`), options...))
	agent := must(rt.Spawn("t", actor))
	succeed(rt.Tick(time.Second))
	fmt.Println(agent.Blackboard().Get("result"))
}

func ExampleFields() {
	type Stats struct {
		Level int32   `json:"level,omitempty"`
		Title *string `json:"title,omitempty"`
	}
	type Room struct {
		Area  image.Rectangle `lua:"area"`
		Stats *Stats          `lua:"stats"`
	}
	runOnce(&Room{image.Rect(0, 0, 6, 8), &Stats{}}, `
		local size = actor.area.max - actor.area.min
		actor.area = actor.area + { x = 1, y = 1 }
		actor.stats.title = actor.stats.title or "hall"
		bb.result = { size:length(), actor.area.min.x, actor.stats.title }`,
		luabridge.Expose[image.Point](nil, luabridge.Vector()),
		luabridge.Expose[image.Rectangle](luabridge.Methods{"__add": image.Rectangle.Add},
			luabridge.Fields{"min": "Min", "max": "Max"}),
		luabridge.Expose[Stats](nil, luabridge.Tag("json")))
	// Output: {10, 1, "hall"}
}

func ExampleExpose_values() {
	type Walker struct {
		Pos  [2]float64   `lua:"pos"`
		Path [][2]float64 `lua:"path"`
	}
	runOnce(&Walker{Path: [][2]float64{{5, 5}}}, `
		local home, path = actor.pos, actor.path
		actor.pos[1] = 3 -- writes through; home[1] is still 0
		actor.path = {} -- path still has its item
		bb.result = { home[1], actor.pos[1], #path }`)
	// Output: {0, 3, 1}
}

func ExampleModule() {
	loader := func(L *gopher.LState) int {
		L.Push(L.SetFuncs(L.NewTable(), map[string]gopher.LGFunction{"trim": func(L *gopher.LState) int {
			L.Push(gopher.LString(strings.TrimSpace(L.CheckString(1))))
			return 1
		}}))
		return 1
	}
	runOnce(nil, `bb.result = require("text").trim("  halt ")`,
		luabridge.Module("text", loader))
	// Output: "halt"
}
