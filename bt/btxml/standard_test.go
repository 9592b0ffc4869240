package btxml_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/btxml"
)

func TestStandardNodesKeepTheirMeaning(t *testing.T) {
	values := map[string]any{"ms": 500, "zero": 0, "two": 2, "minus": -1, "digit": "2", "yes": true, "no": false, "k": "two", "list": []int{4, 5}}
	for _, c := range []struct{ node, scripts, want string }{
		{`<Sequence><a/><b/></Sequence>`, "S RS", "a b R | b S"},
		{`<AsyncSequence><a/><b/></AsyncSequence>`, "S RS", "a b R | b S"},
		{`<ReactiveSequence><a/><b/></ReactiveSequence>`, "SSF R", "a b R | a b R | a -b F"},
		{`<Fallback><a/><b/></Fallback>`, "F RS", "a b R | b S"},
		{`<ReactiveFallback><a/><b/></ReactiveFallback>`, "F RS", "a b R | a b S"},
		{`<SequenceWithMemory><a/><b/></SequenceWithMemory>`, "S FRS", "a b F | b R | b S | a b S"},
		{`<ReactiveSequence><c/><SequenceWithMemory><a/><b/></SequenceWithMemory></ReactiveSequence>`, "S R SFS", "c a b R | c -b F | c b R"},
		{`<Parallel><a/><b/></Parallel>`, "S RS", "a b R | b S"},
		{`<Parallel success_count="1" failure_count="-1"><a/><b/><c/></Parallel>`, "F R RS", "a b c R | b c -b S"},
		{`<Parallel success_count="-2"><a/><b/><c/></Parallel>`, "S R S", "a b c -b S"},
		{`<Parallel success_count="{minus}"><a/><b/></Parallel>`, "S RS", "a b R | b S"},
		{`<ParallelAll><a/><b/></ParallelAll>`, "F RS", "a b R | b F | a b F"},
		{`<ParallelAll max_failures="-1"><a/><b/></ParallelAll>`, "F RSF", "a b R | b S | a b F"},
		{`<IfThenElse><a/><b/><c/></IfThenElse>`, "RSF RF S", "a R | a b R | b F | a c S"},
		{`<IfThenElse><a/><b/></IfThenElse>`, "F", "a F"},
		{`<WhileDoElse><a/><b/><c/></WhileDoElse>`, "SRFS R R", "a b R | a R | a -b c R | a -c b R"},
		{`<WhileDoElse><a/><b/></WhileDoElse>`, "SF R", "a b R | a -b F"},
		{`<WhileDoElse><a/><b interruptible="false"/><c/></WhileDoElse>`, "SF RS", "a b R | b S | a c S"},
		{`<TryCatch><a/><b/><c/></TryCatch>`, "S SF RS", "a b S | a b c R | c F"},
		{`<Switch2 variable="{two}" case_1="1" case_2="2.0"><a/><b/><c/></Switch2>`, "", "b S"},
		{`<Switch2 variable="{digit}" case_1="{two}" case_2="2"><a/><b/><c/></Switch2>`, "", "a S"},
		{`<Switch2 variable="{yes}" case_1="false" case_2="true"><a/><b/><c/></Switch2>`, "", "b S"},
		{`<Switch2 variable="{unset}" case_1="" case_2="{unset}"><a/><b/><c/></Switch2>`, "", "c S"},
		{`<Parallel><Switch2 variable="{two}" case_1="2" case_2="go"><a/><b/><c/></Switch2><SetBlackboard output_key="two" value="go"/></Parallel>`,
			"R S", "a R | -a b S"},
		{`<Inverter><a/></Inverter>`, "RSF", "a R | a F | a S"},
		{`<ForceSuccess><AlwaysFailure/></ForceSuccess>`, "", "S"},
		{`<ForceFailure><AlwaysSuccess/></ForceFailure>`, "", "F"},
		{`<KeepRunningUntilFailure><a/></KeepRunningUntilFailure>`, "SSF", "a R | a R | a F"},
		{`<Repeat num_cycles="2"><a/></Repeat>`, "", "a R | a S"},
		{`<Repeat num_cycles="{two}"><a/></Repeat>`, "", "a R | a S"},
		{`<Repeat num_cycles="{minus}"><a/></Repeat>`, "SSF", "a R | a R | a F"},
		{`<Repeat num_cycles="0"><a/></Repeat>`, "", "S"},
		{`<Repeat num_cycles="{zero}"><a/></Repeat>`, "", "S"},
		{`<RetryUntilSuccessful num_attempts="2"><a/></RetryUntilSuccessful>`, "F", "a R | a F"},
		{`<RetryUntilSuccessful num_attempts="-1"><a/></RetryUntilSuccessful>`, "FFS", "a R | a R | a S"},
		{`<RetryUntilSuccessful num_attempts="0"><a/></RetryUntilSuccessful>`, "", "F"},
		{`<Timeout msec="500"><a/></Timeout>`, "R", "a R | a R | a -a F"},
		{`<Timeout msec="{ms}"><a/></Timeout>`, "R", "a R | a R | a -a F"},
		{`<Timeout msec="0"><a/></Timeout>`, "R", "a R | a R"},
		{`<Timeout msec="{zero}"><a/></Timeout>`, "R", "a R | a R"},
		{`<Delay delay_msec="{ms}"><a/></Delay>`, "", "R | R | a S"},
		{`<Sleep msec="{ms}"/>`, "", "R | R | S | R"},
		{`<Sleep msec="0"/>`, "", "S"},
		{`<RunOnce then_skip="false"><a/></RunOnce>`, "RFS", "a R | a F | F"},
		{`<Sequence><RunOnce><a/></RunOnce><b/></Sequence>`, "F", "a F | b S"},
		{`<Fallback><RunOnce><a/></RunOnce><b/></Fallback>`, "S", "a S | b S"},
		{`<LoopInt queue="1;2" value="{v}"><see v="{v}"/></LoopInt>`, "", "v=1 R | v=2 S | v=1 R"},
		{`<LoopString queue="1;x" value="{v}" if_empty="FAILURE"><see v="{v}"/></LoopString>`, "", `v="1" R | v="x" F`},
		{`<LoopDouble queue="{list}" value="{v}"><see v="{v}"/></LoopDouble>`, "", "v=4 R | v=5 S"},
		{`<Sequence><SetBlackboard output_key="q" value="7;8"/><LoopInt queue="{q}" value="{v}"><see v="{v}"/></LoopInt></Sequence>`,
			"", "v=7 R | v=8 S"},
		{`<Sequence><SetBlackboard output_key="x" value="{two}"/><UnsetBlackboard key="two"/><see x="{=}" y="{two}"/></Sequence>`, "", "x=2 y=nil S"},
		{`<Fallback><SetBlackboard output_key="two" value="{unset}"/><see x="{two}"/></Fallback>`, "", "x=2 S"},
		{`<Sequence><SetBlackboard output_key="two" value="{no}"/><see two="="/></Sequence>`, "", "two=false S"},
		{`<Sequence><SetBlackboard output_key="{k}" value="="/><see k="=" two="="/><UnsetBlackboard key="{k}"/><see k="=" two="="/></Sequence>`,
			"", `k="two" two="=" k="two" two=nil S`},
		{`<LoopInt queue="" value="{v}"><a/></LoopInt>`, "", "S"},
		{`<LoopInt queue="" if_empty="FAILURE"><a/></LoopInt>`, "", "F"},
		{`<LoopInt queue="1;2"><a/></LoopInt>`, "", "a R | a S"},
		{`<Switch2 variable="2" case_1="1" case_2="{two}"><a/><Switch2 variable="x" case_1="x"><b/><c/><c/></Switch2><c/></Switch2>`, "S R", "b R | b R"},
		{`<Control ID="Sequence" _description="hi" _uid="3" _fullpath="x" _skipIf=""><Action ID="a"/><Condition ID="b"/></Control>`, "", "a b S"},
		{`<Cooldown seconds="0.5"><a/></Cooldown>`, "", "a S | F | a S"},
		{`<a timeout="0.25"/>`, "R", "a R | a -a F"},
	} {
		t.Run(c.node, func(t *testing.T) {
			s := newStage(c.scripts)
			assert.Equal(t, c.want, s.play(t, s.spawn(t, file(c.node), values), strings.Count(c.want, "|")+1))
		})
	}
}

func TestPorts(t *testing.T) {
	inner := func(node string) string { return tree("inner", node) }
	for _, c := range []struct{ source, want string }{
		{file(`<typed n=" 1.5 " s="007" flag="1" key="{x}" any="True" list="1;b"/>`), `any=true flag=true key="x" list={1, "b"} n=1.5 s="007"`},
		{file(`<typed n="" s="" flag="" key="x" any="{ x }"/>`), `any=1 key="x" s=""`},
		{file(`<see a="3" b="-1e3" c="false" d="007" e="inf" f="9007199254740993" g="a &amp; b"/>`),
			`a=3 b=-1000 c=false d="007" e="inf" f=9007199254740993 g="a & b"`},
		{file(`<see a="3" b="0" c="1;2"/>`, model(`<Action ID="see"><input_port name="a" type="std::string"/>
			<input_port name="b" type="bool"/><input_port name="c" type="std::vector&lt;int&gt;"/></Action>`)), `a="3" b=false c={1, 2}`},
		{file(`<typed s="3"/>`, model(`<Action ID="typed"><input_port name="s" type="int"/></Action>`)), `s="3"`},
		{file(`<see a="x < y && z &gt; 1"/>`), `a="x < y && z > 1"`},
		{file(`<typed timeout="-1"/>`, model(`<Action ID="typed"><input_port name="timeout" type="int"/></Action>`)), `timeout=-1`},
		{file(`<SubTree ID="inner" x="" e="=" _autoremap="true"/>`, inner(`<see x="{x}" e="{e}"/>`)), `e="=" x=""`},
		{file(`<SubTree ID="inner" x=""/>`, inner(`<typed n="{x}"/>`)), `n=nil`},
		{file(`<Sequence><SubTree ID="inner" p="{x}"/><SubTree ID="inner" p="5"/><SubTree ID="inner" _autoremap="true"/><see x="{x}"/></Sequence>`,
			inner(`<Sequence><UnsetBlackboard key="p"/><UnsetBlackboard key="x"/><UnsetBlackboard key="@x"/><see p="{p}"/></Sequence>`)), `p=1 p=nil p=nil x=1`},
		{file(`<Sequence><SubTree ID="inner" _autoremap="true"/><SubTree ID="inner" p="{q}"/><SubTree ID="inner"/><see p="{p}" q="{q}"/></Sequence>`,
			inner(`<see p="{p}"/>`), model(`<SubTree ID="inner"><inout_port name="p" default="9"/></SubTree>`)), `p=nil p=nil p=9 p=nil q=nil`},
		{file(`<Typed n="2"/>`), `n=2`},
		{file(`<SubTree ID="inner" p="{x}" q="5"/>`, inner(`<see p="{=}" q="{q}" x="{x}" top="{@x}"/>`)), `p=1 q=5 top=1 x=nil`},
		{file(`<SubTree ID="inner" _autoremap="true"/>`, inner(`<see x="{x}" y="{_y}" z="{@_y}"/>`)), `x=1 y=nil z=2`},
		{file(`<Sequence><SubTree ID="inner" out="{got}"/><see got="{got}" top="{@t}"/></Sequence>`,
			inner(`<Sequence><SetBlackboard output_key="out" value="7"/><SetBlackboard output_key="@t" value="8"/></Sequence>`)), `got=7 top=8`},
		{file(`<SubTree ID="inner" v="12" w="1"/>`, inner(`<SubTree ID="deep" id="{v}" w="{=}"/>`), tree("deep", `<typed s="{id}" flag="{w}"/>`)),
			`flag=true s="12"`},
		{file(`<SubTree ID="inner" q="" r="6" t=""/>`, inner(`<see p="{p}" q="{q}" r="{r}" s="{s}" t="{t}"/>`), model(`<SubTree ID="inner">
			<input_port name="_autoremap" type="bool" default="false"/><input_port name="p" default="{x}"/><input_port name="q" default="4"/>
			<input_port name="r" default="5"/><input_port name="t" type="int" default="3"/>
<inout_port name="s" default="9" type="string"/></SubTree>`)), `p=1 q="" r=6 s="9" t=3`},
		{file(`<SubTree ID="inner" _autoremap="1"/>`, inner(`<see x="{x}"/>`),
			model(`<SubTree ID="inner"><input_port name="x" default="4"/></SubTree>`)), `x=1`},
	} {
		s := newStage("")
		assert.Equal(t, c.want+" S", s.play(t, s.spawn(t, c.source, map[string]any{"x": 1, "_y": 2}), 1), c.source)
	}
}

func TestLeavesAreFoundByName(t *testing.T) {
	s := newStage("")
	idle := func(bt.Run) bt.Status { return bt.Running }
	s.library.AddLeaves(bt.Action("go_to", idle), bt.Action("GoTo", idle), bt.Action("look_at", idle), bt.Action("wait", idle))
	defs, err := btxml.Load(folder("t.xml", file(`<Sequence><GoTo/><GOTO/><LookAt/><wait/><Later/></Sequence>`)), []string{"t.xml"}, s.library)
	require.NoError(t, err)
	var refs []string
	for _, n := range defs[0].Root.Node().Children {
		refs = append(refs, n.Ref)
	}
	assert.Equal(t, []string{"GoTo", "GOTO", "look_at", "wait", "Later"}, refs)
}

func TestAKeyOutOfRangeIsAnErrorAtItsLine(t *testing.T) {
	for _, held := range []any{-2, "soon", nil} {
		_, err := newStage("").spawn(t, file(`<Sleep msec="{ms}"/>`), map[string]any{"ms": held}).Tick(time.Second)
		require.ErrorContains(t, err, "t.xml:2:")
		require.ErrorContains(t, err, "bb.ms")
	}
}

func TestAKeyThatNamesNoKeyIsAnError(t *testing.T) {
	_, err := newStage("").spawn(t, file(`<SetBlackboard output_key="{k}" value="1"/>`), nil).Tick(time.Second)
	require.ErrorContains(t, err, "t.xml:2:")
	require.ErrorContains(t, err, `write output_key="k"`)
}

func TestKeptPlacesLastThroughASaveAndAReload(t *testing.T) {
	source := `<Sequence><RunOnce><c/></RunOnce><SetBlackboard output_key="q" value="1;2"/>
		<LoopInt queue="{q}" value="{v}"><SequenceWithMemory><a/><b/></SequenceWithMemory></LoopInt></Sequence>`
	s := newStage("S RF")
	agent, crowd := s.spawn(t, file(source), nil), bt.NewCrowd()
	require.Equal(t, "c a b R", s.play(t, agent, 1))

	restored := must(crowd.Spawn(agent.Tree(), nil))
	require.NoError(t, restored.Restore(must(agent.Save())))
	require.Equal(t, "b F | b F", s.play(t, restored, 2))

	edited := must(btxml.Load(folder("t.xml", file(strings.Replace(source, "<a/>", "<c/><a/>", 1))), []string{"t.xml"}, s.library))
	must(crowd.Apply([]*bt.Revision{must(s.library.Revise(agent.Tree(), edited[0]))}, nil))
	assert.Equal(t, "b F", s.play(t, restored, 1))
}

func TestTheManualsExamples(t *testing.T) {
	s := newStage("")
	for _, def := range must(btxml.Load(os.DirFS("testdata"), []string{"rules.xml"}, s.library)) {
		require.NoError(t, s.library.AddTree(def))
	}
	for name, want := range map[string]string{
		"types": `code="007" count=3 fast=true version=1.1 s="1.10" S nil`, "timeouts": "timeout=2000 S nil",
		"blackboard": `F "sword"`, "subtrees": `goal=1 goal="door" goal=2 S nil`,
	} {
		compiled := must(s.library.Compile(must(s.library.Definition(name))))
		agent := must(bt.NewCrowd().Spawn(compiled, nil, bt.WithValue("door", 1), bt.WithValue("goal", 2)))
		assert.Equal(t, want, s.play(t, agent, 1)+" "+agent.Blackboard().Get("hand").String())
	}
}
