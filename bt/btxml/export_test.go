package btxml_test

import (
	"flag"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/btxml"
	"github.com/btlua/btlua/bt/nav2"
)

// grower draws trees that XML can express. The keys x and y hold any scalar, n a count and list a list.
type grower struct {
	*rapid.T
	trees []*bt.Definition
}

func pick[T any](g *grower, choices ...T) T { return rapid.SampledFrom(choices).Draw(g.T, "") }

func (g *grower) key() string { return pick(g, "x", "y", "@x") }

func (g *grower) scalar() any { return pick[any](g, 2, -0.5, false, "go", "a <b> & \"c\"\n") }

func (g *grower) seconds() any { return pick[any](g, 0, 0.25, 0.3, 1.0/3, bt.From("@n")) }

func (g *grower) times() any { return pick[any](g, 1, 2, bt.From("@n")) }

func (g *grower) leaf() *bt.Node {
	switch pick(g, "act", "act", "act", "timed", "see", "typed", "set", "is", "wait", "other") {
	case "act":
		return bt.Ref(pick(g, "a", "b", "c"))
	case "timed":
		return bt.Ref("a").With("timeout", g.seconds())
	case "see":
		return bt.Ref("see").With("p", pick(g, g.scalar(), any(bt.From(g.key())))).With("text", pick(g, "12", "true", ""))
	case "typed":
		return bt.Ref("typed").With("s", pick(g, "12", " ")).With("key", g.key()).With("list", []int{1, 2}).With("n", g.times())
	case "set":
		return bt.Set(g.key(), pick(g, g.scalar(), nil, any(bt.From(g.key()))))
	case "is":
		return bt.Is(g.key(), pick(g, g.scalar(), nil))
	case "wait":
		return bt.New("wait").With("seconds", g.seconds()).With("jitter", pick(g, 0, 0.5))
	}
	return pick(g, bt.Succeed(), bt.Fail(), bt.Idle(), bt.Received("ping").With("into", "x"), bt.Await("ping"))
}

func (g *grower) node(depth int) *bt.Node {
	n := g.bare(depth)
	if pick(g, 0, 1, 2, 3, 4, 5) == 5 {
		n = n.Uninterruptible()
	}
	return n.Named(pick(g, "", "", "é & label"))
}

func (g *grower) bare(depth int) *bt.Node {
	if depth == 0 {
		return g.leaf()
	}
	of := func(kind string, count int) *bt.Node {
		n := bt.New(kind)
		for range count {
			n.Children = append(n.Children, g.node(pick(g, depth-1, depth-1, 0)))
		}
		return n
	}
	switch kind := pick(g, "sequence", "selector", "if_else", "parallel", "parallel_all", "checklist", "race", "random_sequence",
		"random_selector", "switch", "subtree", "guard", "service", "inverter", "force_success", "force_failure", "until_failure", "once",
		"repeater", "retry", "limiter", "timeout", "delay", "cooldown", "for_each", "fresh", "PipelineSequence", "RoundRobin", "RateController"); kind {
	case "sequence", "selector", "if_else":
		return of(kind, pick(g, 2, 3)).With("memory", pick(g, true, false))
	case "parallel":
		return of(kind, 3).With("successes", pick(g, nil, g.times())).With("failures", g.times())
	case "parallel_all":
		return of(kind, 2).With("failures", g.times())
	case "random_sequence", "random_selector":
		return of(kind, 2).With("weights", pick[any](g, nil, []float64{1, 2.5}))
	case "checklist":
		return of(kind, 2).With("halt_resets", pick(g, true, false))
	case "race", "PipelineSequence", "RoundRobin":
		return of(kind, pick(g, 1, 3))
	case "switch":
		n := bt.Switch(g.key())
		for range pick(g, 0, 1, 2, 7) {
			n.Children = append(n.Children, bt.Case(g.scalar(), g.node(0)))
		}
		if len(n.Children) == 0 || pick(g, true, false) {
			n.Children = append(n.Children, bt.Default(g.node(depth-1)))
		}
		return n
	case "subtree":
		return bt.Subtree(g.tree(depth-1).Name).With("isolated", pick(g, true, false)).
			With("keys", pick(g, nil, map[string]string{"x": g.key()})).With("values", pick(g, nil, map[string]any{"y": g.scalar()}))
	case "guard":
		return bt.Guard(bt.Is(g.key(), nil), g.node(depth-1))
	case "service":
		return bt.Service(time.Second/2, bt.Set(g.key(), g.scalar()), g.node(depth-1))
	case "once":
		return of(kind, 1).With("afterwards", pick[any](g, nil, "failure"))
	case "repeater", "retry":
		return of(kind, 1).With("times", pick(g, nil, g.times()))
	case "limiter":
		return of(kind, 1).With("times", g.times()).With("group", pick[any](g, nil, "7")).With("only_success", pick(g, true, false))
	case "timeout", "delay", "cooldown":
		return of(kind, 1).With("seconds", g.seconds())
	case "for_each":
		return of(kind, 1).With("list", "@list").With("item", g.key())
	default:
		return of(kind, 1)
	}
}

func (g *grower) tree(depth int) *bt.Definition {
	def := &bt.Definition{Root: g.node(depth), Blackboard: map[string]bt.Value{pick(g, "x", "y"): bt.ValueOf(pick(g, nil, g.scalar()))}}
	def.Name, g.trees = fmt.Sprint("tree ", len(g.trees)), append(g.trees, def)
	return def
}

func TestExportThenImportGivesTheSameRun(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		g := &grower{T: t}
		main, scripts := g.tree(4), rapid.StringMatching(`[SFR]{12} [SFR]{12} [SFR]{12}`).Draw(t, "scripts")
		original, imported := newStage(scripts), newStage(scripts)
		for _, kind := range nav2.Kinds() {
			require.NoError(t, original.library.AddKind(kind))
			require.NoError(t, imported.library.AddKind(kind))
		}
		for _, def := range g.trees {
			require.NoError(t, original.library.AddTree(def))
		}
		compiled := must(original.library.Compile(main))
		exported, err := btxml.Export(compiled, original.library)
		require.NoError(t, err)
		again, err := imported.compile(string(exported))
		require.NoError(t, err, string(exported))

		story := func(s *stage, tree *bt.Tree) (told []string) {
			agent := must(bt.NewCrowd().Spawn(tree, nil, bt.WithSeed(3), bt.WithValue("n", 2), bt.WithValue("list", []int{2, 3})))
			for i := range 6 {
				told = append(told, s.play(t, agent, 3), fmt.Sprint(maps.Collect(agent.Blackboard().All())))
				require.NoError(t, agent.Emit("ping", i))
				if i == 3 {
					require.NoError(t, agent.Interrupt("", nil))
				}
			}
			return told
		}
		require.Equal(t, story(original, compiled), story(imported, again), string(exported))
	})
}

func TestImportThenExportKeepsStandardNodes(t *testing.T) {
	for _, node := range []string{
		`<Sleep msec="{t}"/>`, `<Timeout msec="0"><a/></Timeout>`, `<Repeat num_cycles="{n}"><a/></Repeat>`,
		`<Parallel success_count="-1" failure_count="{n}"><a/></Parallel>`, `<SubTree ID="i" _autoremap="true" p="{_x}" q="1"/>`,
		`<Switch2 variable="{v}" case_1="1" case_2="true"><a/><b/><c/></Switch2>`,
	} {
		s := newStage("")
		exported := must(btxml.Export(must(s.compile(file(node, tree("i", `<see p="{_own}"/>`)))), s.library))
		assert.Contains(t, strings.NewReplacer("\n", "", "  ", "").Replace(string(exported)), node)
	}
}

func TestExportRefusesByName(t *testing.T) {
	succeed := func(bt.Run) bt.Status { return bt.Success }
	for says, def := range map[string]*bt.Definition{
		`utility "mood": its scores are code`: {Root: bt.Utility(bt.Option(func(bt.Run) float64 { return 1 }, bt.Idle())).Named("mood")},
		`set: "value" is "12"`:                {Root: bt.Set("x", "12")},
		`typed: "s" is "{x}"`:                 {Root: bt.Ref("typed").With("s", "{x}")},
		`see: "at" is {x = 1}`:                {Root: bt.Ref("see").With("at", map[string]int{"x": 1})},
		`"two words" cannot be the name of`:   {Root: bt.Ref("see").With("two words", 1)},
		`takes the name of a key from`:        {Root: bt.Ref("typed").With("key", bt.From("x"))},
		`more than one is named "a"`:          {Root: bt.Action("a", succeed)},
		`more than one is named "new"`:        {Root: bt.Sequence(bt.Action("new", succeed), bt.Action("new", succeed))},
		`the name "Sleep" is not free`:        {Root: bt.Action("Sleep", succeed)},
		`characters that XML does not allow`:  {Root: bt.Idle().Named("\x1b[0m")},
		`case "1": "value" is "1"`:            {Root: bt.Switch("x", bt.Case("1", bt.Idle()))},
		`is a copy of a key`:                  {Root: bt.Subtree("inner").With("isolated", true).With("values", map[string]any{"p": bt.From("x")})},
		`shares the key "_x"`:                 {Root: bt.Subtree("inner")},
		`"a.b" cannot be the name of a port`:  {Root: bt.Ref("see").With("a.b", 1)},
		`see: "op" is "="`:                    {Root: bt.Ref("see").With("op", "=")},
		`no standard node has "every"`:        {Root: bt.Selector(bt.Idle()).With("every", 1)},
		`its tree comes from a key`:           {Root: bt.New("subtree").With("tree", bt.From("x"))},
		`: on is code`:                        {Root: bt.Idle(), On: map[string]bt.Handler{"hit": func(bt.Run, bt.Value) {}}},
		`on_action is code`:                   {Root: bt.Idle(), OnAction: func(bt.Run, string, bt.Value) {}},
		`"post" starts as {x = 1}`:            {Root: bt.Idle(), Blackboard: map[string]bt.Value{"post": bt.ValueOf(map[string]int{"x": 1})}},
	} {
		library := newStage("").library
		require.NoError(t, library.AddTree(&bt.Definition{Name: "inner", Root: bt.Is("_x", 1)}))
		def.Name = "main"
		_, err := btxml.Export(must(library.Compile(def)), library)
		require.ErrorContains(t, err, says)
	}
}

func TestLeavesWithAwkwardNamesAreExported(t *testing.T) {
	library := bt.NewLibrary()
	for _, name := range []string{"keep watch", "Action", "mob.flee", "2nd", "root", "Script", "巡逻"} {
		library.AddLeaves(bt.Condition(name, func(bt.Run) bool { return true }))
		exported := must(btxml.Export(must(library.Compile(&bt.Definition{Name: "m", Root: bt.Ref(name)})), library))
		assert.NotRegexp(t, `ID="(\w*[ .]\w*|Action|root|Script)"`, string(exported))
		assert.Equal(t, name, must(btxml.Load(folder("t.xml", string(exported)), []string{"t.xml"}, library))[0].Root.Node().Ref)
	}
}

func exported(library *bt.Library, main *bt.Definition, others ...*bt.Definition) string {
	for _, def := range others {
		_ = must(0, library.AddTree(def))
	}
	return strings.NewReplacer("\n", "", "  ", "").Replace(string(must(btxml.Export(must(library.Compile(main)), library))))
}

func TestExportRenamesWhatBehaviorTreeCPPRefuses(t *testing.T) {
	use := func(tree string) *bt.Node { return bt.Subtree(tree).With("isolated", true) }
	text := exported(newStage("").library,
		&bt.Definition{Name: "see", Root: bt.Sequence(
			use("the den").Named("x"), use("the.den").Named("x").With("values", map[string]int{"p": 1}), use("the.den"), use("Sequence"))},
		&bt.Definition{Name: "the den", Root: bt.Ref("a").With("timeout", 2)}, &bt.Definition{Name: "the.den", Root: bt.Ref("b")},
		&bt.Definition{Name: "Sequence", Root: bt.Ref("c")})
	assert.Contains(t, text, `main_tree_to_execute="see_tree"`)
	assert.Contains(t, text,
		`<SubTree name="x" ID="the_den"/><SubTree name="x_2" ID="the_den_tree" p="1"/><SubTree ID="the_den_tree"/><SubTree ID="Sequence_tree"/>`)
	assert.Contains(t, text, `<Timeout msec="2000"><a/></Timeout>`)
	assert.NotContains(t, text, `_port name="p"`, "every use would have to give it")
}

func TestAMainTreesDefaultsNeedNoModel(t *testing.T) {
	text := exported(newStage("").library,
		&bt.Definition{Name: "m", Root: bt.Subtree("inner"), Blackboard: map[string]bt.Value{"x": bt.Int(1), "y": bt.Int(2)}},
		&bt.Definition{Name: "inner", Root: bt.Ref("see").With("x", bt.From("x")).With("y", bt.From("y")).With("z", bt.From("z")),
			Blackboard: map[string]bt.Value{"y": bt.Int(8), "z": bt.Int(3)}})
	text, _, _ = strings.Cut(text, "<TreeNodesModel>")
	s := newStage("")
	compiled := must(s.compile(text + "</root>"))
	assert.Len(t, compiled.Nodes(), 2)
	assert.Equal(t, "x=7 y=2 z=3 S", s.play(t, must(bt.NewCrowd().Spawn(compiled, nil, bt.WithValue("x", 7))), 1))
}

func TestPalette(t *testing.T) {
	library := guardLibrary()
	require.NoError(t, library.AddKind(nav2.Kinds()[3]))
	palette := string(btxml.Palette(library))
	flat := strings.NewReplacer("\n", "", "  ", "").Replace(palette)
	assert.Contains(t, flat, `<Condition ID="is_near"><inout_port name="target"/><input_port name="radius" type="double"/></Condition>`)
	assert.Contains(t, flat, `<Decorator ID="RateController"><input_port name="hz" type="double" default="10">Periods in a second.</input_port>`)
	assert.Contains(t, flat, `<Control ID="race"/>`)
	assert.NotContains(t, flat, `"sequence"`)
	assert.Empty(t, must(btxml.Load(folder("p.xml", palette), []string{"p.xml"}, library)))
}
