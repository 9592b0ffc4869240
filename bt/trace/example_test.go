package trace_test

import (
	"bytes"
	"fmt"
	"log"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
)

// newCat spawns an agent that follows a mouse while it is near. The mouse gets away in the third tick.
func newCat(radius float64) *bt.Agent {
	loadMouse := bt.Action("load_mouse", func(r bt.Run) bt.Status {
		return bt.StatusOf(r.Blackboard().Set("mouse", 112.7+100*r.Agent().Now().Seconds()) == nil)
	})
	isNear := bt.Condition("is_near", func(r bt.Run) bool {
		distance, _ := bt.Get[float64](r.Blackboard(), "mouse")
		if agent := r.Agent(); agent.Explained() { // Lua leaves do this by themselves
			agent.Note("bb.mouse", "mouse", bt.Number(distance))
			agent.Note("actor:distance_to(bb.mouse)", "", bt.Number(distance))
			agent.Note("p.radius", "", bt.Number(radius))
		}
		return distance < radius
	})
	goTo := bt.Action("go_to", func(bt.Run) bt.Status { return bt.Running })
	loadMouse.Pos, isNear.Pos, goTo.Pos = leavesAt(5), leavesAt(14), leavesAt(20)
	return spawn(bt.Sequence(loadMouse, bt.Selector(
		bt.Guard(isNear, goTo).Named("follow mouse"),
		goTo.Node().Named("go home"),
	)))
}

func leavesAt(line int) bt.Pos { return bt.Pos{File: "leaves.lua", Line: line} }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func play(agent *bt.Agent, ticks int) {
	for range ticks {
		_, _ = agent.Tick(time.Second)
	}
}

func ExampleRing() {
	agent := newCat(400)

	ring := trace.NewRing(600)
	stop := ring.Add(agent)
	defer stop()
	play(agent, 3)

	moment, err := ring.Trace().Agents[0].Tick(3)
	check(err)
	why, err := moment.Why()
	check(err)
	fmt.Print(why)
	// Output:
	// tick 3: go_to (go home), because "follow mouse" failed at is_near (leaves.lua:14)
	//   actor:distance_to(bb.mouse) = 412.7, p.radius = 400
	//   bb.mouse was last written at tick 3 by load_mouse
	// also: go_to (follow mouse) was halted, because is_near (leaves.lua:14) failed
}

func ExampleRecorder() {
	agent := newCat(400)
	var file bytes.Buffer

	recorder := trace.NewRecorder(&file)
	recorder.Add(agent)
	play(agent, 3)
	check(recorder.Close())

	recorded, err := trace.Read("cat.jsonl", &file)
	check(err)
	cat, err := recorded.Agent("tree#1")
	check(err)
	moment, err := cat.Tick(2)
	check(err)
	whyNot, err := moment.WhyNot("go home")
	check(err)
	fmt.Print(whyNot)
	// Output:
	// tick 2: go_to (go home) was not reached, because "follow mouse" comes first, and go_to (leaves.lua:20) is running
	// and because is_near (leaves.lua:14) succeeded
	//   actor:distance_to(bb.mouse) = 312.7, p.radius = 400
	//   bb.mouse was last written at tick 2 by load_mouse
	// it was never reached before in this trace
}

func ExampleDiff() {
	record := func(agent *bt.Agent) *trace.Trace {
		ring := trace.NewRing(600)
		ring.Add(agent)
		play(agent, 3)
		return ring.Trace()
	}
	golden, run := record(newCat(400)), record(newCat(300))
	if err := trace.Diff(golden, run); err != nil {
		fmt.Println(err)
	}
	// Output:
	// tree#1 differs from the golden trace, first at tick 1
	//   golden:   tree > sequence > selector > guard "follow mouse" > is_near reads p.radius = 400
	//   this run: tree > sequence > selector > guard "follow mouse" > is_near reads p.radius = 300
	// golden:
	//   tick 1: go_to (follow mouse), because is_near (leaves.lua:14) succeeded
	//     actor:distance_to(bb.mouse) = 212.7, p.radius = 400
	//     bb.mouse was last written at tick 1 by load_mouse
	// this run:
	//   tick 1: go_to (follow mouse), because is_near (leaves.lua:14) succeeded
	//     actor:distance_to(bb.mouse) = 212.7, p.radius = 300
	//     bb.mouse was last written at tick 1 by load_mouse
	// the nodes' results first differ at tick 2
}

func ExampleCoverage() {
	agent := newCat(400)

	var coverage trace.Coverage
	coverage.Add(agent)
	play(agent, 2)
	fmt.Print(coverage.Text())
	// Output:
	// tree: 6 of 7 nodes ran (85%), and 0 gave every result
	//   never finished    sequence
	//   never failed      sequence > load_mouse
	//   never finished    sequence > selector
	//   never finished    sequence > selector > guard "follow mouse"
	//   never failed      sequence > selector > guard "follow mouse" > is_near
	//   never finished    sequence > selector > guard "follow mouse" > go_to
	//   never ran         sequence > selector > go_to "go home"
}

func ExampleProfile() {
	agent := newCat(400)

	var profile trace.Profile
	profile.Add(agent)
	play(agent, 3)
	for _, leaf := range profile.Leaves() {
		fmt.Println(leaf.Name, leaf.Pos, leaf.Calls)
	}
	// Unordered output:
	// go_to leaves.lua:20 3
	// is_near leaves.lua:14 3
	// load_mouse leaves.lua:5 3
}
