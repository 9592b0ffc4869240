package main

import (
	"fmt"
	"io/fs"

	lua "github.com/yuin/gopher-lua"
)

// bareWorld is a world on stock gopher-lua, as fast as hand-written code gets: no budget, no checks, one protected call
// for a whole tick, and every agent on one clock.
type bareWorld struct {
	L        *lua.LState
	workload workload
	wrap     func(actor) lua.LValue
	// defaults is the tree's blackboard, and clone is bt.copy.
	defaults, clone lua.LValue
	root            bareNode
	slots           int
	agents          []bareAgent

	now     float64
	current *bareAgent
	// threads holds the coroutines that have finished, for the next tasks.
	threads []*lua.LState
}

type bareAgent struct {
	actor        lua.LValue
	bb           *lua.LTable
	state        []bareState
	events, next []bareEvent
}

type bareEvent struct {
	name    string
	payload lua.LValue
}

func startBare(w workload, agents int) (world, error) {
	// Coroutines get the same options, and with the default ones each would take 104 KB.
	L := lua.NewState(lua.Options{CallStackSize: 32, RegistrySize: 128, RegistryMaxSize: 1024})
	b := &bareWorld{L: L, workload: w, wrap: w.proxies(L), agents: make([]bareAgent, agents)}
	return b, b.protect(func() {
		shared, _ := fs.Sub(files, "testdata/plain")
		b.preload(shared)
		b.preload(w.scripts())
		module := b.require("bt")
		L.SetFuncs(module, map[string]lua.LGFunction{"emit": b.emit, "events": b.listEvents})
		tree := b.require(w.tree)
		b.defaults, b.clone = tree.RawGetString("blackboard"), module.RawGetString("copy")
		b.root = b.build(tree.RawGetInt(1), func(*bareAgent) {})
	})
}

func (b *bareWorld) protect(work func()) error {
	return b.L.GPCall(func(*lua.LState) int { work(); return 0 }, lua.LNil)
}

func (b *bareWorld) preload(folder fs.FS) {
	names, _ := fs.Glob(folder, "*.lua") // it fails only for a malformed pattern
	for _, name := range names {
		b.L.PreloadModule(name[:len(name)-len(".lua")], func(L *lua.LState) int {
			source, err := folder.Open(name)
			if err != nil {
				panic(err)
			}
			defer source.Close()
			chunk, err := L.Load(source, name)
			if err != nil {
				panic(err)
			}
			L.Push(b.call(chunk))
			return 1
		})
	}
}

func (b *bareWorld) require(name string) *lua.LTable {
	return b.call(b.L.GetGlobal("require"), lua.LString(name)).(*lua.LTable)
}

func (b *bareWorld) call(fn lua.LValue, args ...lua.LValue) lua.LValue {
	b.L.Push(fn)
	for _, arg := range args {
		b.L.Push(arg)
	}
	b.L.Call(len(args), 1)
	result := b.L.Get(-1)
	b.L.Pop(1)
	return result
}

func (b *bareWorld) spawn(i int, a actor) error {
	return b.protect(func() {
		values := b.workload.values(i + 1)
		bb := b.L.CreateTable(0, len(values))
		if defaults, ok := b.call(b.clone, b.defaults).(*lua.LTable); ok {
			defaults.ForEach(bb.RawSet)
		}
		bb.RawSetString("delta", lua.LNumber(dt.Seconds()))
		for key, value := range values {
			switch value := value.(type) {
			case int:
				bb.RawSetString(key, lua.LNumber(value))
			case bool:
				bb.RawSetString(key, lua.LBool(value))
			case string:
				bb.RawSetString(key, lua.LString(value))
			default:
				panic(fmt.Sprintf("the key %s holds a %T", key, value))
			}
		}
		b.agents[i] = bareAgent{actor: b.wrap(a), bb: bb, state: make([]bareState, b.slots)}
	})
}

func (b *bareWorld) tick(actors []actor, n int) error {
	b.now = float64(n) * dt.Seconds()
	now := lua.LValue(lua.LNumber(b.now))
	return b.protect(func() {
		for i, actor := range actors {
			a := &b.agents[i]
			if event, payload := actor.step(n); event != "" {
				a.next = append(a.next, bareEvent{event, lua.LNumber(payload)})
			}
			a.events, a.next, b.current = a.next, a.events[:0], a
			a.bb.RawSetString("now", now)
			b.root.tick(a)
		}
	})
}

func (b *bareWorld) number(i int, key string) float64 { return numberIn(b.agents[i].bb, key) }

func (b *bareWorld) emit(L *lua.LState) int {
	b.current.next = append(b.current.next, bareEvent{L.CheckString(1), L.Get(2)})
	return 0
}

func (b *bareWorld) listEvents(L *lua.LState) int {
	name, payloads := L.CheckString(1), L.CreateTable(len(b.current.events), 0)
	for _, e := range b.current.events {
		if e.name == name {
			payloads.Append(e.payload)
		}
	}
	L.Push(payloads)
	return 1
}
