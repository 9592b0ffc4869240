package btxml_test

import (
	"fmt"
	"math"
	"os"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/btxml"
)

type nearness struct {
	Target bt.Key  `lua:"target"`
	Radius float64 `lua:"radius"`
}

type destination struct {
	Target bt.Key `lua:"target"`
}

func guardLibrary() *bt.Library {
	library := bt.NewLibrary()
	library.AddLeaves(
		bt.ConditionOf("is_near", func(r bt.Run, p *nearness) bool {
			x, seen := r.Get(p.Target).Number()
			return seen && math.Abs(x) < p.Radius
		}),
		bt.ActionOf("go_to", func(r bt.Run, p *destination) bt.Status {
			fmt.Println("going to", r.Get(p.Target))
			return bt.Success
		}))
	return library
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ExampleLoad() {
	library := guardLibrary()
	trees := must(btxml.Load(os.DirFS("testdata"), []string{"guard.xml"}, library))
	for _, tree := range trees {
		if err := library.AddTree(tree); err != nil {
			panic(err)
		}
	}
	guard := must(library.Compile(trees[0]))

	agent := must(bt.NewCrowd().Spawn(guard, nil, bt.WithValue("post", 100)))
	fmt.Println(must(agent.Tick(time.Second / 4)))
	_ = agent.Blackboard().Set("intruder", 20)
	fmt.Println(must(agent.Tick(time.Second / 4)))
	// Output:
	// going to 100
	// running
	// going to 20
	// success
}

func ExampleSketch() {
	for _, tree := range must(btxml.Sketch(os.DirFS("testdata"), "guard.xml", nil)) {
		fmt.Println(tree.Name, "is a", tree.Root.Node().Kind)
	}
	// Output:
	// guard is a selector
	// watch is a sequence
}

func ExampleExport() {
	library := guardLibrary()
	root := bt.Sequence(bt.Ref("go_to").With("target", "post"), bt.Wait(2*time.Second)).Memory()
	tree := must(library.Compile(&bt.Definition{Name: "sentry", Root: root}))
	fmt.Printf("%s", must(btxml.Export(tree, library)))
	// Output:
	// <?xml version="1.0" encoding="UTF-8"?>
	// <root BTCPP_format="4" main_tree_to_execute="sentry">
	//   <BehaviorTree ID="sentry">
	//     <Sequence>
	//       <go_to target="{post}"/>
	//       <Sleep msec="2000"/>
	//     </Sequence>
	//   </BehaviorTree>
	//   <TreeNodesModel>
	//     <Action ID="go_to">
	//       <inout_port name="target"/>
	//     </Action>
	//   </TreeNodesModel>
	// </root>
}

func ExamplePalette() {
	_, _ = os.Stdout.Write(btxml.Palette(guardLibrary())[:81])
	// Output:
	// <?xml version="1.0" encoding="UTF-8"?>
	// <root BTCPP_format="4">
	//   <TreeNodesModel>
}
