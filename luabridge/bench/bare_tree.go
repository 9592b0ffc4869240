package main

import (
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
)

// bareNode is a node of the least tree that can run the workloads. It is the Go twin of testdata/plain/tree.lua.
type bareNode struct {
	tick func(*bareAgent) bt.Status
	// halt is nil if neither the node nor any below it has state. It does nothing to a node that is not running.
	halt func(*bareAgent)
}

// bareState is one node's state for one agent.
type bareState struct {
	number float64
	run    *bareRun
}

func (n bareNode) stop(a *bareAgent) {
	if n.halt != nil {
		n.halt(a)
	}
}

func (b *bareWorld) slot() int {
	b.slots++
	return b.slots - 1
}

// stateful gives a node one number, which is cleared when it finishes or is halted.
func (b *bareWorld) stateful(child bareNode, tick func(a *bareAgent, number *float64) bt.Status) bareNode {
	id := b.slot()
	return bareNode{func(a *bareAgent) bt.Status {
		status := tick(a, &a.state[id].number)
		if status != bt.Running {
			a.state[id].number = 0
		}
		return status
	}, func(a *bareAgent) {
		a.state[id].number = 0
		child.stop(a)
	}}
}

// build compiles a node as testdata/plain/bt.lua describes it. commit halts the branches that the node would displace.
func (b *bareWorld) build(description lua.LValue, commit func(*bareAgent)) bareNode {
	node := description.(*lua.LTable)
	child := func(i int) bareNode { return b.build(node.RawGetInt(i), commit) }
	seconds := numberIn(node, "seconds")
	switch kind := node.RawGetString("kind").String(); kind {
	case "leaf":
		return b.leaf(node, commit)
	case "sequence":
		return b.composite(node, bt.Success, commit)
	case "selector":
		return b.composite(node, bt.Failure, commit)
	case "inverter":
		return mapped(child(1), bt.Failure, bt.Success)
	case "force_success":
		return mapped(child(1), bt.Success, bt.Success)
	case "guard":
		return guard(child(1), child(2))
	case "wait":
		return b.timer(bareNode{tick: func(*bareAgent) bt.Status { return bt.Running }}, seconds, bt.Success)
	case "timeout":
		return b.timer(child(1), seconds, bt.Failure)
	case "repeater":
		return b.loop(child(1), numberIn(node, "times"), bt.Success)
	case "retry":
		return b.loop(child(1), numberIn(node, "times"), bt.Failure)
	case "cooldown":
		return b.cooldown(child(1), seconds)
	case "service":
		return b.service(child(1), child(2), numberIn(node, "every"))
	case "received":
		return received(node.RawGetString("event").String(), node.RawGetString("into").String())
	case "subtree":
		return aliased(b.build(b.require(node.RawGetString("tree").String()).RawGetInt(1), commit), node.RawGetString("keys"))
	default:
		panic("the bare tree has no " + kind)
	}
}

func (b *bareWorld) composite(node *lua.LTable, goOn bt.Status, commit func(*bareAgent)) bareNode {
	var id int // its number is the running child's place, from 1
	children, memory := make([]bareNode, node.Len()), lua.LVAsBool(node.RawGetString("memory"))
	haltUnless := func(a *bareAgent, place int) {
		if running := int(a.state[id].number); running > 0 && running != place {
			a.state[id].number = 0
			children[running-1].stop(a)
		}
	}
	for i := range children {
		displace := commit
		if goOn == bt.Failure {
			displace = func(a *bareAgent) { haltUnless(a, i+1); commit(a) }
		}
		children[i] = b.build(node.RawGetInt(i+1), displace)
	}
	from := func(a *bareAgent, first int) (bt.Status, int) {
		for i := first; i < len(children); i++ {
			if status := children[i].tick(a); status != goOn {
				return status, i + 1
			}
		}
		return goOn, len(children)
	}
	if !memory && !slices.ContainsFunc(children, func(n bareNode) bool { return n.halt != nil }) {
		return bareNode{tick: func(a *bareAgent) bt.Status { status, _ := from(a, 0); return status }}
	}
	id = b.slot()
	return bareNode{func(a *bareAgent) bt.Status {
		first := 0
		if memory {
			first = max(int(a.state[id].number)-1, 0)
		}
		status, place := from(a, first)
		if int(a.state[id].number) > place {
			haltUnless(a, place)
		}
		if status != bt.Running {
			place = 0
		}
		a.state[id].number = float64(place)
		return status
	}, func(a *bareAgent) { haltUnless(a, 0) }}
}

func mapped(child bareNode, onSuccess, onFailure bt.Status) bareNode {
	results := [...]bt.Status{bt.Success: onSuccess, bt.Failure: onFailure, bt.Running: bt.Running}
	return bareNode{func(a *bareAgent) bt.Status { return results[child.tick(a)] }, child.halt}
}

func guard(condition, body bareNode) bareNode {
	return bareNode{func(a *bareAgent) bt.Status {
		if condition.tick(a) == bt.Failure {
			body.stop(a)
			return bt.Failure
		}
		return body.tick(a)
	}, body.halt}
}

func (b *bareWorld) timer(child bareNode, seconds float64, whenDue bt.Status) bareNode {
	return b.stateful(child, func(a *bareAgent, due *float64) bt.Status {
		if *due == 0 {
			*due = b.now + seconds
		}
		status := child.tick(a)
		if status == bt.Running && b.now >= *due {
			child.stop(a)
			return whenDue
		}
		return status
	})
}

func (b *bareWorld) loop(child bareNode, times float64, again bt.Status) bareNode {
	return b.stateful(child, func(a *bareAgent, count *float64) bt.Status {
		status := child.tick(a)
		if status == again {
			if *count++; *count < times {
				return bt.Running
			}
		}
		return status
	})
}

func (b *bareWorld) cooldown(child bareNode, seconds float64) bareNode {
	id, running := b.slot(), math.Inf(-1)
	return bareNode{func(a *bareAgent) bt.Status {
		ready := &a.state[id].number
		if b.now < *ready {
			return bt.Failure
		}
		status := child.tick(a)
		if status == bt.Running {
			*ready = running
		} else if status == bt.Success || *ready == running {
			*ready = b.now + seconds
		}
		return status
	}, func(a *bareAgent) {
		if ready := &a.state[id].number; *ready == running {
			*ready = b.now + seconds
			child.stop(a)
		}
	}}
}

func (b *bareWorld) service(service, body bareNode, every float64) bareNode {
	id := b.slot()
	return bareNode{func(a *bareAgent) bt.Status {
		if due := &a.state[id].number; b.now >= *due {
			*due = b.now + every
			service.tick(a)
		}
		return body.tick(a)
	}, body.halt}
}

func received(event, into string) bareNode {
	return bareNode{tick: func(a *bareAgent) bt.Status {
		status := bt.Failure
		for _, e := range a.events {
			if e.name == event {
				a.bb.RawSetString(into, e.payload)
				status = bt.Success
			}
		}
		return status
	}}
}

// aliased copies keys in before each tick, which is enough for subtrees that only read them, and not in an exit.
func aliased(root bareNode, keys lua.LValue) bareNode {
	var aliases [][2]string
	keys.(*lua.LTable).ForEach(func(inner, outer lua.LValue) { aliases = append(aliases, [2]string{inner.String(), outer.String()}) })
	return bareNode{func(a *bareAgent) bt.Status {
		for _, alias := range aliases {
			a.bb.RawSetString(alias[0], a.bb.RawGetString(alias[1]))
		}
		return root.tick(a)
	}, root.halt}
}
