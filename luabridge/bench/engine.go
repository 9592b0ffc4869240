package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/btlua/btlua/luabridge"
)

// engine is one way to run a workload.
type engine struct {
	name string
	runs func(workload) bool
	// start is nil for an engine that is another program.
	start starter
}

// starter loads a workload's scripts, and makes room for that many agents.
type starter func(w workload, agents int) (world, error)

// world is a workload on an engine in this process.
type world interface {
	spawn(i int, a actor) error
	// tick runs the host's step and the tree for every agent. Ticks count from 1.
	tick(actors []actor, n int) error
	// number reads an agent's blackboard.
	number(i int, key string) float64
}

type size struct{ agents, ticks int }

// result is one round. Times are in nanoseconds; all is for one agent-tick, but for kept, which is for one agent.
type result struct {
	cpu, wall, bytes, allocations, kept float64
	checksum                            string
}

func engines() []engine {
	hasGoLeaves := func(w workload) bool { return w.inGo != nil }
	return []engine{
		external("lua5.1"),
		external("luajit"),
		{"gopher-lua", func(w workload) bool { return !w.idle }, startBare},
		inProcess("interpreted", scripted(oneByOne, luabridge.Interpreted())),
		inProcess("btlua", scripted(oneByOne)),
		inProcess("btlua-crowd", scripted(allAtOnce)),
		{"go", hasGoLeaves, native(oneByOne)},
		{"go-crowd", hasGoLeaves, native(allAtOnce)},
	}
}

func inProcess(name string, start starter) engine {
	return engine{name, func(workload) bool { return true }, start}
}

func (e engine) String() string { return e.name }

func (e engine) measure(w workload, s size) (result, error) {
	if e.start == nil {
		return runPlain(e.name, w, s)
	}
	plain := context.Background()
	setup := pprof.WithLabels(plain, pprof.Labels("phase", "setup"))
	pprof.SetGoroutineLabels(setup)
	g, err := e.load(w, s.agents)
	if err != nil {
		return result{}, err
	}
	empty := liveHeap()
	if err := g.populate(); err != nil {
		return result{}, err
	}
	before := liveHeap()

	pprof.SetGoroutineLabels(plain)
	began, cpuBefore := time.Now(), cpuTime()
	for range s.ticks {
		if err := g.advance(); err != nil {
			return result{}, err
		}
	}
	wall, cpu := time.Since(began), cpuTime()-cpuBefore
	pprof.SetGoroutineLabels(setup)

	after, agentTicks := liveHeap(), float64(s.agents)*float64(s.ticks)
	return result{
		cpu:         float64(cpu) / agentTicks,
		wall:        float64(wall) / agentTicks,
		bytes:       float64(after.TotalAlloc-before.TotalAlloc) / agentTicks,
		allocations: float64(after.Mallocs-before.Mallocs) / agentTicks,
		kept:        (float64(after.HeapAlloc) - float64(empty.HeapAlloc)) / float64(s.agents),
		checksum:    g.checksum(),
	}, nil
}

func liveHeap() (stats runtime.MemStats) {
	runtime.GC()
	runtime.GC() // what a sync.Pool holds outlives one collection
	runtime.ReadMemStats(&stats)
	return stats
}

// game is the host: it owns the actors, and drives a world.
type game struct {
	workload workload
	world    world
	actors   []actor
	ticks    int
}

func (e engine) load(w workload, agents int) (*game, error) {
	world, err := e.start(w, agents)
	return &game{workload: w, world: world, actors: make([]actor, agents)}, err
}

func (g *game) populate() error {
	g.workload.cast(g.actors)
	for i, a := range g.actors {
		if err := g.world.spawn(i, a); err != nil {
			return err
		}
	}
	return nil
}

func (g *game) advance() error {
	g.ticks++
	return g.world.tick(g.actors, g.ticks)
}

func (g *game) checksum() string {
	sum := 0.0
	for i, a := range g.actors {
		sum = a.addTo(sum)
		for _, key := range g.workload.counters {
			sum += g.world.number(i, key)
		}
	}
	return fmt.Sprintf("%.3f", sum)
}
