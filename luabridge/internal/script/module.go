package script

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// maxCopyDepth is how far bt.copy goes into Go values, which may contain themselves.
const maxCopyDepth = 32

// maxName is how much of a name that does not exist is repeated in the error.
const maxName = 100

func statusName(s bt.Status) lua.LString { return lua.LString(strings.ToUpper(s.String())) }

// synonym returns what to write for a node that other libraries know by that name, or "".
func synonym(name string) string {
	switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
	case "fallback", "priority", "reactivefallback":
		return "bt.selector"
	case "reactivesequence":
		return "bt.sequence"
	case "memsequence", "sequencestar":
		return "bt.sequence { memory = true, … }"
	case "invert", "not", "negate":
		return "bt.inverter"
	case "loop", "repeat", "forever":
		return "bt.repeater"
	case "sleep":
		return "bt.wait, or run:sleep in a task"
	case "succeeder":
		return "bt.force_success"
	}
	return ""
}

// btModule returns what `require "bt"` gives.
func (p *Program) btModule() *lua.LTable {
	module := proxy.NewTable(0, 0)
	var names []string
	put := func(name string, v lua.LValue) {
		if slices.Contains(names, name) {
			p.report(&bt.Diagnostic{Code: "bad-kind", Message: "a kind of the host's cannot be named " + name + ": scripts have bt." + name})
		}
		names = append(names, name)
		sandbox.Put(module, lua.LString(name), v)
	}
	for _, kind := range p.Library.Kinds() {
		if !kind.Part() {
			put(kind.Name, Element{program: p, Node: &bt.Node{Kind: kind.Name}, bare: true})
		}
	}
	for _, role := range []bt.Role{bt.ConditionRole, bt.ActionRole, bt.TaskRole} {
		put(role.String(), p.constructor(func(d *describer) lua.LValue { return d.leaf(role) }))
	}
	put("tree", p.constructor((*describer).tree))
	put("leaf", p.constructor((*describer).reference))
	for _, t := range []bt.Type{bt.KeyType, bt.NumberType, bt.StringType, bt.BoolType, bt.AnyType} {
		put(t.String(), paramType{of: t})
	}
	for _, s := range []bt.Status{bt.Success, bt.Failure, bt.Running} {
		put(string(statusName(s)), lua.LString(s.String()))
	}
	put("from", proxy.Function(luaFrom))
	put("copy", proxy.Function(luaCopy))
	put("emit", proxy.Function(luaEmit))
	put("send", proxy.Function(luaSend))
	put("events", proxy.Function(luaEvents))
	put("squad", proxy.Squad{})

	meta := proxy.NewTable(0, 1)
	sandbox.Put(meta, lua.LString("__index"), proxy.Function(func(L *lua.LState) int {
		sandbox.From(L).Charge(problemCost)
		name := lua.LVAsString(L.Get(2))
		name = name[:min(len(name), maxName)]
		hint := suggest.Hint(name, names, "the node reference lists what there is")
		if ours := synonym(name); ours != "" {
			hint = "here that is " + ours
		}
		if p.loaded {
			raise("unknown-kind", hint, "there is no bt.%s", name)
		}
		p.describing(L).fail("unknown-kind", hint, "there is no bt.%s", name)
		L.Push(p.standIn())
		return 1
	}))
	sandbox.SetMetatable(module, meta)
	return module
}

func luaFrom(L *lua.LState) int {
	key, _ := L.Get(1).(lua.LString)
	if key == "" {
		raise("bad-option", `write bt.from "key"`, "bt.from needs the name of a key, not %v", show(L.Get(1)))
	}
	if proxy.Reserved(string(key)) {
		raise("bad-option", reservedHint, reservedMessage, show(key))
	}
	L.Push(fromKey{key: bt.From(key)})
	return 1
}

func luaCopy(L *lua.LState) int {
	m := proxy.From(L)
	if t, ok := L.Get(1).(*lua.LTable); ok {
		L.Push(proxy.Copy(t, m.VM))
	} else {
		L.Push(m.Unpack(L, L.Get(1), maxCopyDepth))
	}
	return 1
}

func luaEmit(L *lua.LState) int {
	m := proxy.From(L)
	m.Agent("bt.emit")
	m.VM.Charge(proxy.EffectCost / 4)
	proxy.Check(m.Run.Emit(bt.Event{Name: proxy.EventName(L.Get(1), "bt.emit"), Payload: proxy.FromLua(L.Get(2))}))
	return 0
}

// luaSend is bt.send(to, event, payload), where to is another agent's actor or bb. It returns whether there is one.
func luaSend(L *lua.LState) int {
	m, target := proxy.From(L), proxy.FromLua(L.Get(1)).Object()
	to := m.Agent("bt.send").Crowd().AgentOf(target)
	if board, ok := target.(bt.Blackboard); ok {
		to = board.Agent()
	} else if target == nil {
		proxy.Raisef("write bt.send(actor, event, payload)", "bt.send needs an actor to send to, not %v", show(L.Get(1)))
	}
	m.VM.Charge(proxy.EffectCost)
	event := bt.Event{Name: proxy.EventName(L.Get(2), "bt.send"), Payload: m.Snapshot(L.Get(3))}
	if to != nil {
		m.Run.Send(to, event)
	}
	L.Push(lua.LBool(to != nil))
	return 1
}

// luaEvents lists an event with no payload as true, since a list cannot hold nil.
func luaEvents(L *lua.LState) int {
	m, name := proxy.From(L), proxy.EventName(L.Get(1), "bt.events")
	events, list := m.Agent("bt.events").Events(), proxy.NewTable(0, 0)
	m.VM.Charge(6 + 3*len(events))
	for _, e := range events {
		if e.Name != name {
			continue
		}
		if e.Payload.IsNil() {
			e.Payload = bt.Bool(true)
		}
		sandbox.Put(list, proxy.Number(float64(sandbox.Len(list)+1)), m.ToLua(e.Payload))
	}
	L.Push(list)
	return 1
}
