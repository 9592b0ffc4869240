package script

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// maxCopyDepth is how far bt.copy goes into Go values, which may contain themselves.
const maxCopyDepth = 32

// maxName is how much of a name that does not exist is repeated in the error.
const maxName = 100

func statusName(s bt.Status) string { return strings.ToUpper(s.String()) }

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
	case "fsm", "hsm", "statemachine":
		return "bt.machine"
	case "state", "transition":
		return "written inside bt.machine { states = { name = node }, transitions = { { to = name } } }"
	case "succeeder":
		return "bt.force_success"
	}
	return ""
}

// btModule returns what `require "bt"` gives.
func (p *Program) btModule() *lua.Table {
	module := lua.NewTable()
	var names []string
	put := func(name string, v lua.Value) {
		if slices.Contains(names, name) {
			p.report(&bt.Diagnostic{Code: "bad-kind", Message: "a kind of the host's cannot be named " + name + ": scripts have bt." + name})
		}
		names = append(names, name)
		module.Set(name, v)
	}
	define := func(name string, fn func(lua.Call) lua.Value) { put(name, lua.NewNative("bt."+name, fn).Value()) }
	for _, kind := range p.Library.Kinds() {
		if !kind.Part() {
			put(kind.Name, bt.Object(Element{program: p, Node: &bt.Node{Kind: kind.Name}, bare: true}))
		}
	}
	for _, role := range []bt.Role{bt.ConditionRole, bt.ActionRole, bt.TaskRole} {
		define(role.String(), p.constructor(func(d *describer) lua.Object { return d.leaf(role) }))
	}
	define("tree", p.constructor((*describer).tree))
	define("leaf", p.constructor((*describer).reference))
	for _, t := range []bt.Type{bt.KeyType, bt.NumberType, bt.StringType, bt.BoolType, bt.AnyType} {
		put(t.String(), bt.Object(paramType{t}))
	}
	for _, s := range []bt.Status{bt.Success, bt.Failure, bt.Running} {
		put(statusName(s), bt.String(s.String()))
	}
	define("from", luaFrom)
	define("copy", luaCopy)
	define("emit", luaEmit)
	define("send", luaSend)
	define("events", luaEvents)
	put("squad", bt.Object(leaf.Squad{}))

	meta := lua.NewTable()
	meta.Set("__index", lua.NewNative("", func(c lua.Call) lua.Value {
		c.Charge(problemCost)
		name, _ := lua.AsText(c.Arg(2))
		name = name[:min(len(name), maxName)]
		hint := suggest.Hint(name, names, "the node reference lists what there is")
		if ours := synonym(name); ours != "" {
			hint = "here that is " + ours
		}
		if p.loaded {
			raise("unknown-kind", hint, "there is no bt.%s", name)
		}
		p.describing(c).fail("unknown-kind", hint, "there is no bt.%s", name)
		return bt.Object(p.standIn())
	}).Value())
	module.SetMeta(meta)
	return module
}

func luaFrom(c lua.Call) lua.Value {
	key, _ := c.Arg(1).Text()
	if key == "" {
		raise("bad-option", `write bt.from "key"`, "bt.from needs the name of a key, not %v", c.Arg(1))
	}
	if leaf.Reserved(key) {
		raise("bad-option", reservedHint, reservedMessage, c.Arg(1))
	}
	return bt.Object(bt.From(key))
}

func luaCopy(c lua.Call) lua.Value {
	if t := lua.TableOf(c.Arg(1)); t != nil {
		return lua.Copying{}.Copy(c.Machine, t).Value()
	}
	return gotype.Unpack(c.Machine, c.Arg(1), maxCopyDepth)
}

func luaEmit(c lua.Call) lua.Value {
	leaf.Of(c.Machine).Agent("bt.emit")
	c.Charge(leaf.EffectCost / 4)
	lua.Check(c.Run.Emit(bt.Event{Name: leaf.EventName(c.Arg(1), "bt.emit"), Payload: c.Keep(c.Arg(2))}))
	return c.Return()
}

// luaSend is bt.send(to, event, payload), where to is another agent's actor or bb. It returns whether there is one.
func luaSend(c lua.Call) lua.Value {
	w, target := leaf.Of(c.Machine), c.Arg(1)
	to := w.Agent("bt.send").Crowd().AgentsOf(target.Interface())
	if board, ok := target.Object().(bt.Blackboard); ok {
		to = []*bt.Agent{board.Agent()}
	} else if kind := lua.Type(target); to == nil && kind != "table" && kind != "userdata" && kind != "number" {
		lua.Raisef("write bt.send(actor, event, payload)", "bt.send needs an actor to send to, not %v", target)
	}
	c.Charge(leaf.EffectCost * max(len(to), 1))
	event := bt.Event{Name: leaf.EventName(c.Arg(2), "bt.send"), Payload: leaf.Snapshot(w, c.Arg(3), to...)}
	for _, agent := range to {
		c.Run.Send(agent, event)
	}
	return bt.Bool(len(to) > 0)
}

// luaEvents lists an event with no payload as true, since a list cannot hold nil.
func luaEvents(c lua.Call) lua.Value {
	name := leaf.EventName(c.Arg(1), "bt.events")
	events, list := leaf.Of(c.Machine).Agent("bt.events").Events(), lua.NewTable()
	c.Charge(lua.CostTable + len(events))
	for _, e := range events {
		if e.Payload.IsNil() {
			e.Payload = bt.Bool(true)
		}
		if e.Name == name {
			c.Append(list, e.Payload)
		}
	}
	return list.Value()
}
