package view_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

func guard() *bt.Tree {
	tree, _ := bt.Compile(bt.Selector(
		bt.Guard(bt.Is("intruder", nil), bt.Idle()).Named("chase"),
		bt.Sequence(bt.Wait(time.Second), bt.Wait(time.Minute)).Memory(),
	))
	return tree
}

func ExampleOf() {
	fmt.Print(view.Of(guard()).Text())
	// Output:
	// tree
	// └─ selector
	//    ├─ guard "chase"
	//    │  ├─ is (key = "intruder")
	//    │  └─ idle
	//    └─ sequence (memory)
	//       ├─ wait (seconds = 1)
	//       └─ wait (seconds = 60)
}

func ExampleWatch() {
	agent, _ := bt.NewCrowd().Spawn(guard(), nil)
	watcher := view.Watch(agent)
	for range 3 {
		_, _ = agent.Tick(time.Second)
	}
	fmt.Print(watcher.Snapshot().Text())
	// Output:
	// tree
	// └─ ▶ selector: running
	//    ├─ ✗ guard "chase": failure
	//    │  ├─ ✗ is (key = "intruder"): failure
	//    │  └─ · idle
	//    └─ ▶ sequence (memory): running
	//       ├─ ✓ wait (seconds = 1): success at tick 2
	//       └─ ▶ wait (seconds = 60): running  ◀ decided
}

func ExampleTree_Edges() {
	tree, _ := bt.Compile(bt.Machine("on_watch",
		bt.State("on_watch", bt.Idle()), bt.State("stunned", bt.Wait(time.Second)),
		bt.Transition{To: "stunned", Event: "hit"}, bt.Transition{From: []string{"stunned"}, To: "on_watch", After: bt.Success},
	))
	snapshot := view.Of(tree)
	for _, e := range snapshot.Edges() {
		fmt.Println(snapshot.Nodes[e.From].Title(), "to", snapshot.Nodes[e.To].Name, snapshot.Nodes[e.Node].Transition.Label)
	}
	fmt.Print(snapshot.Mermaid())
	// Output:
	// machine to stunned on "hit"
	// state "stunned" to on_watch after success
	// flowchart TD
	//   n0["machine<br>initial = #34;on#95;watch#34;"]
	//   n0 --> n1["state #34;on#95;watch#34;"]
	//   n1 --> n2("idle")
	//   n0 --> n3["state #34;stunned#34;"]
	//   n3 --> n4("wait<br>seconds = 1")
	//   n5{{"transition #34;any -#62; stunned#34;<br>event = #34;hit#34;"}}
	//   n6{{"transition #34;stunned -#62; on#95;watch#34;<br>after = #34;success#34;"}}
	//   n0 -.-> n5
	//   n5 -.-> n3
	//   n3 -.-> n6
	//   n6 -.-> n1
}

func TestTheFirstTracesHaveTheirOptionsOnlyInWords(t *testing.T) {
	var nodes []view.Node
	require.NoError(t, json.Unmarshal([]byte(`[{"kind":"sequence","options":"memory"},{"kind":"utility","options":"margin = 2"}]`), &nodes))
	assert.True(t, nodes[0].Memory)
	assert.Equal(t, "2", nodes[1].Margin)
}

func TestAWatcherFollowsATreeAsItGrows(t *testing.T) {
	library := bt.NewLibrary()
	require.NoError(t, library.AddTree(&bt.Definition{Name: "nap", Root: bt.Idle()}))
	tree, err := library.Compile(&bt.Definition{Root: bt.Parallel(bt.Succeed(), bt.SubtreeFrom("job"), bt.Idle())})
	require.NoError(t, err)
	agent, err := bt.NewCrowd().Spawn(tree, nil, bt.WithValue("job", "nap"))
	require.NoError(t, err)
	watcher := view.Watch(agent)
	_, _ = agent.Tick(time.Second)
	assert.Equal(t, `tree
└─ ▶ parallel: running
   ├─ ✓ succeed: success
   ├─ ▶ subtree (tree = from "job"): running
   │  └─ ▶ subtree "nap": running
   │     └─ ▶ idle: running
   └─ ▶ idle: running  ◀ decided
`, watcher.Snapshot().Text())
}

func ExampleDescribe() {
	def := &bt.Definition{Name: "door", Root: bt.New("ReactiveFallback", bt.Ref("Open").With("force", 2))}
	fmt.Print(view.Describe(def).Mermaid())
	// Output:
	// flowchart TD
	//   n0["ReactiveFallback"]
	//   n0 --> n1("Open<br>force = 2")
}

func TestSnapshotsAgreeWithTheEngine(t *testing.T) {
	act := bt.Action("act", func(bt.Run) bt.Status { return bt.Success })
	inner := &bt.Definition{Name: "inner", Root: bt.Sequence(act, act, act.Node().Named("last"))}
	outer := &bt.Definition{Name: "outer", Root: bt.Sequence(
		bt.Subtree("inner"), bt.Subtree("inner"), bt.Subtree("inner").Named("third"),
		bt.Switch("mood", bt.Case("sad", act), bt.Case(2, act), bt.Default(act)),
		bt.Utility(bt.Option(func(bt.Run) float64 { return 1 }, act)),
	)}
	library := bt.NewLibrary()
	require.NoError(t, library.AddTree(inner))
	tree, err := library.Compile(outer)
	require.NoError(t, err)
	snapshot := view.Of(tree)
	for i, u := range tree.Nodes() {
		assert.Equal(t, u.Path(), snapshot.Path(i))
		assert.Equal(t, i, snapshot.Find(u.Path()))
	}
	assert.Equal(t, -1, snapshot.Find("outer > sequence > subtree"))
	assert.Equal(t, snapshot, view.Describe(outer, inner))

	text, err := json.Marshal(snapshot)
	require.NoError(t, err)
	var back view.Tree
	require.NoError(t, json.Unmarshal(text, &back))
	assert.Equal(t, snapshot, &back)
}

func TestDescribeEnds(t *testing.T) {
	loop := &bt.Definition{Name: "loop", Root: bt.Sequence(bt.Subtree("loop"), nil, bt.Subtree("missing"))}
	assert.Len(t, view.Describe(loop).Nodes, 3)
	huge := bt.Succeed()
	for range 60 {
		huge = bt.Sequence(huge, huge)
	}
	assert.Len(t, view.Describe(&bt.Definition{Root: huge}).Nodes, bt.MaxNodes)
	assert.Equal(t, "empty\n", view.Describe(&bt.Definition{Name: "empty"}).Text())
}

func TestDeciding(t *testing.T) {
	broken := bt.Action("broken", func(bt.Run) bt.Status { panic("no") })
	for want, root := range map[string]*bt.Node{
		"! broken: error":                  bt.Sequence(bt.Succeed(), bt.Parallel(bt.Idle(), broken)),
		"▶ idle: running":                  bt.Parallel(bt.Idle(), bt.Succeed()),
		"✓ succeed: success":               bt.Inverter(bt.Succeed()),
		"✗ timeout (seconds = 0): failure": bt.Timeout(0, bt.Idle()),
	} {
		tree, err := bt.Compile(root)
		require.NoError(t, err)
		agent, err := bt.NewCrowd().Spawn(tree, nil)
		require.NoError(t, err)
		watcher := view.Watch(agent)
		assert.Equal(t, -1, watcher.Snapshot().Deciding())
		_, _ = agent.Tick(time.Second)
		assert.Contains(t, watcher.Snapshot().Text(), want+"  ◀ decided")
		watcher.Stop()
		assert.Equal(t, view.Of(tree), watcher.Snapshot())
	}
}

func TestNamesStayText(t *testing.T) {
	tree := view.Describe(&bt.Definition{Name: "a\"\n", Root: bt.Ref("<b>\"é\\\x1b[2J")})
	assert.Equal(t, "a\"\\n\n└─ <b>\"é\\\\x1b[2J\n", tree.Text())
	assert.Contains(t, tree.DOT(), `digraph "a\"\\n" {`)
	assert.Contains(t, tree.DOT(), `n0 [label="<b>\"é\\\\x1b[2J", style="rounded"];`)
	assert.Contains(t, tree.Mermaid(), `n0("#60;b#62;#34;é#92;#92;x1b[2J")`)
	assert.Equal(t, `\u202e\u009b\r`+"\uFFFD守", view.Safe("\u202e\u009b\r\xff守"))
}
