package bt_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/btlua/btlua/bt"
)

// must keeps the examples short. A game would report the error and carry on.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A tree in Go alone: a guard keeps watch until an intruder appears.
func Example() {
	type Guard struct{ Name string }

	watch := bt.Action("watch", func(r bt.Run) bt.Status {
		fmt.Println(r.Actor().(*Guard).Name, "has watched for", r.Elapsed().Duration())
		return bt.Running
	})
	watch.Exit = func(r bt.Run) { fmt.Println("the watch is", r.Outcome()) }

	shout := bt.Action("shout", func(r bt.Run) bt.Status {
		who, _ := bt.Get[string](r.Blackboard(), "intruder")
		fmt.Println("Stop,", who+"!")
		return bt.Success
	})

	// A selector starts from its first child every tick, so the first branch takes over as soon as it can.
	tree := must(bt.Compile(bt.Selector(
		bt.Guard(bt.Is("intruder", nil), shout),
		watch,
	)))

	agent := must(bt.NewCrowd().Spawn(tree, &Guard{Name: "Ada"}))
	must(agent.Tick(time.Second))
	must(agent.Tick(time.Second))
	if err := agent.Blackboard().Set("intruder", "thief"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(agent.Tick(time.Second))
	// Output:
	// Ada has watched for 0s
	// Ada has watched for 1s
	// Stop, thief!
	// the watch is halted
	// success <nil>
}

// Every problem in a tree is reported at once, each with its file and line.
func ExampleCompile() {
	_, err := bt.Compile(bt.Sequence(
		bt.Wait(-time.Second),
		bt.Retry(bt.Fail()).With("time", 3),
	))
	for _, problem := range bt.DiagnosticsOf(err) {
		fmt.Printf("%s: %s\n", problem.Code, problem.Message)
	}
	// Output:
	// bad-option: option "seconds" of wait must be a number of seconds, 0 or more, not -1
	// unknown-option: retry has no option "time"
}

// A struct declares a leaf's parameters. They are checked and filled in once, when the tree is compiled.
func ExampleActionOf() {
	type params struct {
		Stock  bt.Key  `lua:"stock"`
		Amount float64 `lua:"amount"`
	}
	gather := bt.ActionOf("gather", func(r bt.Run, p *params) bt.Status {
		r.Set(p.Stock, bt.Number(r.Number(p.Stock)+p.Amount))
		return bt.Success
	})

	tree := must(bt.Compile(bt.Sequence(
		gather.With("stock", "wood").With("amount", 2),
		gather.With("stock", "gold").With("amount", bt.From("wood")), // read from the blackboard on each tick
	)))

	agent := must(bt.NewCrowd().Spawn(tree, nil, bt.WithValue("wood", 0), bt.WithValue("gold", 0)))
	must(agent.Tick(time.Second))
	must(agent.Tick(time.Second))
	fmt.Println(agent.Blackboard().Get("wood"), agent.Blackboard().Get("gold"))
	// Output: 4 6
}

// A composite of the host's own, which gives each run to the next of its children. Its state is a cell, so each agent
// has its own, and reloads and saves carry it.
func ExampleKind() {
	library := bt.NewLibrary()
	err := library.AddKind(&bt.Kind{
		Name: "take_turns", Doc: "Runs one child, and the next one next time.",
		MinChildren: 1, MaxChildren: bt.Many,
		Cells: []bt.Cell{{Kept: true, Child: true}},
		Tick: func(c bt.Control) bt.Status {
			turn := int(c.Cell(0))
			status := c.Tick(turn)
			if status != bt.Running {
				turn = (turn + 1) % c.Children()
			}
			c.SetCell(0, int64(turn))
			return status
		},
	})
	if err != nil {
		log.Fatal(err)
	}

	tree := must(library.Compile(&bt.Definition{
		Name: "boxer",
		Root: bt.New("take_turns", bt.Set("fist", "left"), bt.Set("fist", "right")),
	}))

	agent := must(bt.NewCrowd().Spawn(tree, nil))
	for range 3 {
		must(agent.Tick(time.Second))
		fmt.Println(agent.Blackboard().Get("fist"))
	}
	// Output:
	// "left"
	// "right"
	// "left"
}

// Path-finding runs off the tick, while the game loop goes on.
func ExampleAsync() {
	findPath := bt.Async("find_path",
		func(r bt.Run) func(context.Context) ([]string, error) {
			goal, _ := bt.Get[string](r.Blackboard(), "goal") // the work may not touch the agent, so copy this now
			return func(ctx context.Context) ([]string, error) {
				return []string{"gate", "bridge", goal}, ctx.Err() // a long search would watch ctx, which a halt cancels
			}
		},
		func(r bt.Run, path []string, err error) bt.Status {
			if err != nil {
				return bt.Failure
			}
			return bt.StatusOf(r.Blackboard().Set("path", path) == nil)
		})

	tree := must(bt.Compile(findPath))

	agent := must(bt.NewCrowd().Spawn(tree, nil, bt.WithValue("goal", "mill")))
	for status := bt.Running; status == bt.Running; time.Sleep(time.Millisecond) {
		status = must(agent.Tick(time.Millisecond))
	}
	fmt.Println(agent.Blackboard().Get("path"))
	// Output: {"gate", "bridge", "mill"}
}

// Three wolves want to lead. A claim is granted when the tick ends, to one of those who asked.
func ExampleSquad() {
	leads := bt.Condition("leads", func(r bt.Run) bool {
		pack, _ := r.Agent().Membership()
		return pack.Claim("leader")
	})
	howl := bt.Action("howl", func(r bt.Run) bt.Status {
		pack, _ := r.Agent().Membership()
		pack.Add("howls", 1)
		return bt.Success
	})
	tree := must(bt.Compile(bt.Selector(leads, howl)))

	crowd := bt.NewCrowd()
	for _, name := range []string{"Grey", "Fang", "Ash"} {
		must(crowd.Spawn(tree, nil, bt.WithLabel(name), bt.WithSquad("pack")))
	}
	pack := crowd.Squad("pack")
	for range 2 {
		if err := crowd.Tick(time.Second); err != nil {
			log.Fatal(err)
		}
		fmt.Println(pack.Holder("leader").Label(), "leads after", pack.Get("howls"), "howls")
	}
	// Output:
	// Grey leads after 3 howls
	// Grey leads after 5 howls
}

// A baker is saved halfway through a wait, and finishes it in another crowd, as it would in another process.
func ExampleAgent_Save() {
	tree := must(bt.Compile(bt.Sequence(bt.Wait(10*time.Minute), bt.Set("bread", "done"))))
	baker := must(bt.NewCrowd().Spawn(tree, nil))
	must(baker.Tick(0))
	must(baker.Tick(6 * time.Minute))
	save := must(baker.Save())

	baker = must(bt.NewCrowd().Spawn(tree, nil))
	if err := baker.Restore(save); err != nil {
		log.Fatal(err)
	}
	must(baker.Tick(4 * time.Minute))
	fmt.Println(baker.Blackboard().Get("bread"), "after", baker.Now().Duration())
	// Output: "done" after 10m0s
}

// A live agent moves to a new version of its tree. Its timer keeps its start, and takes the new duration.
func ExampleCrowd_Apply() {
	library, crowd := bt.NewLibrary(), bt.NewCrowd()
	tree := must(library.Compile(&bt.Definition{Name: "sleeper", Root: bt.Wait(8 * time.Hour)}))
	agent := must(crowd.Spawn(tree, nil))
	must(agent.Tick(0))
	fmt.Println(agent.Tick(5 * time.Hour))

	revision := must(library.Revise(tree, &bt.Definition{Name: "sleeper", Root: bt.Wait(6 * time.Hour)}))
	must(crowd.Apply([]*bt.Revision{revision}, nil))
	fmt.Println(agent.Tick(time.Hour))
	// Output:
	// running <nil>
	// success <nil>
}

// A library lets trees refer to leaves and to each other by name.
func ExampleLibrary() {
	library := bt.NewLibrary()
	library.AddLeaves(bt.Action("bake", func(r bt.Run) bt.Status {
		fmt.Println("baking at", r.Blackboard().Get("place"))
		return bt.Success
	}))
	if err := library.AddTree(&bt.Definition{Name: "baking", Root: bt.Ref("bake")}); err != nil {
		log.Fatal(err)
	}
	baker := must(library.Compile(&bt.Definition{
		Name: "baker",
		Root: bt.Subtree("baking").With("keys", map[string]string{"place": "oven"}),
	}))
	agent := must(bt.NewCrowd().Spawn(baker, nil, bt.WithValue("oven", "the mill")))
	must(agent.Tick(time.Second))
	// Output: baking at "the mill"
}

func ExampleAgent_Interrupt() {
	tree := must(bt.Compile(bt.Selector(bt.Received("alarm").With("into", "where"), bt.Wait(time.Hour)).Memory()))
	agent := must(bt.NewCrowd().Spawn(tree, nil))
	fmt.Println(must(agent.Tick(time.Second)))
	if err := agent.Interrupt("alarm", "gate"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(agent.Tick(time.Second)), agent.Blackboard().Get("where"))
	// Output:
	// running
	// success "gate"
}

func ExampleAgent_Observe() {
	agent := must(bt.NewCrowd().Spawn(must(bt.Compile(bt.Inverter(bt.Fail()))), nil))
	stop := agent.Observe(func(o bt.Observation) {
		if o.What == bt.NodeReturned {
			fmt.Println(o.Node.Title(), o.Status)
		}
	})
	defer stop()
	must(agent.Tick(time.Second))
	// Output:
	// fail failure
	// inverter success
}
