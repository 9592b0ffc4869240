package main

import (
	"slices"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// drive is how the host ticks its agents.
type drive bool

const (
	oneByOne  drive = false
	allAtOnce drive = true
)

// crowd is a world on btlua.
type crowd struct {
	workload workload
	drive    drive
	agents   []*bt.Agent
	add      func(actor any, options ...bt.SpawnOption) (*bt.Agent, error)
	tickAll  func(time.Duration) error
}

// scripted runs a workload's Lua leaves.
func scripted(d drive, options ...luabridge.Option) starter {
	return func(w workload, agents int) (world, error) {
		rt, err := luabridge.Load(w.scripts(), slices.Concat(w.expose, options)...)
		if err != nil {
			return nil, err
		}
		add := func(actor any, options ...bt.SpawnOption) (*bt.Agent, error) {
			return rt.Spawn(w.tree, actor, options...)
		}
		return &crowd{w, d, make([]*bt.Agent, agents), add, rt.Tick}, nil
	}
}

// native runs a workload's Go leaves.
func native(d drive) starter {
	return func(w workload, agents int) (world, error) {
		tree, err := bt.Compile(w.inGo())
		c := bt.NewCrowd()
		add := func(actor any, options ...bt.SpawnOption) (*bt.Agent, error) { return c.Spawn(tree, actor, options...) }
		return &crowd{w, d, make([]*bt.Agent, agents), add, c.Tick}, err
	}
}

func (c *crowd) spawn(i int, a actor) (err error) {
	var options []bt.SpawnOption
	for key, value := range c.workload.values(i + 1) {
		options = append(options, bt.WithValue(key, value))
	}
	c.agents[i], err = c.add(a, options...)
	return err
}

func (c *crowd) tick(actors []actor, n int) error {
	if c.drive == allAtOnce && c.workload.idle {
		return c.tickAll(dt)
	}
	for i, a := range actors {
		if event, payload := a.step(n); event != "" {
			if err := c.agents[i].Emit(event, payload); err != nil {
				return err
			}
		}
		if c.drive == oneByOne {
			if _, err := c.agents[i].Tick(dt); err != nil {
				return err
			}
		}
	}
	if c.drive == allAtOnce {
		return c.tickAll(dt)
	}
	return nil
}

func (c *crowd) number(i int, key string) float64 {
	n, _ := bt.Get[float64](c.agents[i].Blackboard(), key)
	return n
}
