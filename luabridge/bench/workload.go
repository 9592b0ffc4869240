package main

import (
	"embed"
	"io/fs"
	"math"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// files holds a folder for each workload, with its scripts in ai/ and its plain.lua; and plain/, which those share.
//
//go:embed testdata
var files embed.FS

// dt is exact in binary, so that every engine's timers end on the same tick.
const dt = time.Second / 8

// workload is the Go half of a game. Its plain.lua says the same in Lua.
type workload struct {
	name, about, tree string
	// usual is a size that is quick on the slowest engine.
	usual size
	// cast fills the slice with new actors, and values gives the blackboard of the i'th, from 1.
	cast   func([]actor)
	values func(i int) map[string]any
	// counters are the blackboard keys that go into the checksum.
	counters []string

	expose []luabridge.Option
	// proxies is expose for bare gopher-lua. It returns what makes an actor's userdata.
	proxies func(*lua.LState) func(actor) lua.LValue
	// inGo, if set, is the tree with Go leaves.
	inGo func() bt.Element

	// meddles says that agents change other actors, which workers forbid.
	meddles bool
	// idle says that the host has no step, and that only btlua runs the workload.
	idle bool
}

type actor interface {
	// step is the host's work before the agent's tick, and may raise an event for it. No other agent sees its effects.
	step(tick int) (event string, payload float64)
	// addTo adds the actor's state to a checksum.
	addTo(sum float64) float64
}

func workloads() []workload {
	return append([]workload{village(), skirmish(), market(), colony()}, idioms()...)
}

func (w workload) String() string { return w.name }

func (w workload) scripts() fs.FS {
	scripts, _ := fs.Sub(files, "testdata/"+w.name+"/ai") // it fails only for a malformed name
	return scripts
}

// each casts actors that know nothing of each other.
func each[A actor](create func(i int) A) func([]actor) {
	return func(actors []actor) {
		for i := range actors {
			actors[i] = create(i + 1)
		}
	}
}

// stride moves from one point towards another, and also returns the distance left. The conversions keep the compiler
// from fusing operations, which would round differently from Lua.
func stride(x, y, toX, toY, speed float64) (newX, newY, left float64) {
	dx, dy := toX-x, toY-y
	distance := math.Sqrt(float64(dx*dx) + float64(dy*dy))
	if distance <= speed {
		return toX, toY, 0
	}
	return x + float64(dx/distance*speed), y + float64(dy/distance*speed), distance - speed
}
