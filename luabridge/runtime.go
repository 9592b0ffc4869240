// Package luabridge runs behavior trees whose leaves are Lua functions.
//
// [Load] reads a folder of scripts into a [Runtime], and [Expose] and [Global] say what the scripts may see of the
// game. [Runtime.Spawn] then gives a [bt.Agent] for each actor, which the game ticks one by one or all at once.
//
// Scripts are Lua 5.1 with no access to files or processes, are frozen once loaded, and run within a budget, so
// a bad one costs its agent a tick and nothing more. [Runtime.Reload] swaps new scripts in under running agents;
// package watch does that on every save, and package scenario tests them.
package luabridge

import (
	"errors"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/host"
)

// Runtime is a set of scripts and the agents that run them. Unless a method says otherwise, it and its agents belong
// to one goroutine at a time: the game loop's. Separate runtimes are independent.
type Runtime struct{ host *host.Runtime }

// Load runs every .lua file under the root of fsys once, reads the trees in .xml and .b3 files, and compiles them all.
// It leaves out scenario files, files of definitions and names that begin with a dot, and runs a file in lua_modules
// only when it is required. The error is a [bt.Diagnostics] with every problem.
func Load(fsys fs.FS, options ...Option) (*Runtime, error) {
	var config host.Config
	for _, option := range options {
		option(&config)
	}
	rt, err := host.New(fsys, config)
	if err == nil {
		err = rt.Start()
	}
	if err != nil {
		return nil, err
	}
	return &Runtime{rt}, nil
}

// Spawn adds an agent that runs the tree of that name for an actor, usually a pointer to an exposed struct.
func (rt *Runtime) Spawn(tree string, actor any, options ...bt.SpawnOption) (*bt.Agent, error) {
	return rt.host.Spawn(tree, actor, options...)
}

// Restore adds an agent from what [bt.Agent.Save] returned, perhaps in another process and under other scripts.
// The options apply after the save, and so override its label, its squad and its values.
func (rt *Runtime) Restore(save []byte, actor any, options ...bt.SpawnOption) (*bt.Agent, error) {
	if rt.host.Crowd.Busy() {
		return nil, bt.ErrInTick
	}
	tree, err := bt.SavedTree(save)
	if err != nil {
		return nil, err
	}
	agent, err := rt.Spawn(tree, actor)
	if err != nil {
		return nil, err
	}
	err = agent.Restore(save)
	for i := 0; i < len(options) && err == nil; i++ {
		err = options[i](agent)
	}
	if err != nil {
		return nil, errors.Join(err, agent.Close())
	}
	rt.host.Runner.Memory.Adopt(agent)
	return agent, nil
}

// Tick ticks every agent, as [bt.Crowd.Tick] does: the error lists the agents that failed, and the others have run.
func (rt *Runtime) Tick(dt time.Duration) error { return rt.host.Ticked(rt.host.Ticking().Tick(dt)) }

// TickFor is [Runtime.Tick], but stops starting agents once limit of real time has passed. Those that it puts off go
// first next time, with the time that they missed, so none starves. It always ticks at least one.
func (rt *Runtime) TickFor(dt, limit time.Duration) error {
	return rt.host.Ticked(rt.host.Ticking().TickFor(dt, limit))
}

// Agents yields the agents that are not closed, in the order of spawning.
func (rt *Runtime) Agents() iter.Seq[*bt.Agent] { return rt.host.Crowd.Agents() }

// Crowd returns the crowd that the agents are in, for squads and for the inspector.
func (rt *Runtime) Crowd() *bt.Crowd { return rt.host.Crowd }

// Trees returns the current version's trees, by name. Any goroutine may call it.
func (rt *Runtime) Trees() []*bt.Tree {
	trees := rt.host.Current().Trees
	var sorted []*bt.Tree
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		sorted = append(sorted, trees[name])
	}
	return sorted
}

// Library returns the current version's kinds, leaves and tree definitions, for reading, as an export does.
func (rt *Runtime) Library() *bt.Library { return rt.host.Current().Program.Library }
