package btxml_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/btxml"
)

// old is file without the attribute that gives the version.
func old(node string, others ...string) string {
	return strings.Replace(file(node, others...), ` BTCPP_format="4"`, "", 1)
}

func TestFilesThatGiveNoVersion(t *testing.T) {
	inner := tree("i", `<see p="{p}" x="{x}" y="{_y}"/>`) + model(`<Action ID="see"><output_port name="out"/></Action>`)
	for _, c := range []struct{ node, scripts, want string }{
		{`<SequenceStar><a/><b/></SequenceStar>`, "S FRS", "a b F | b R | b S | a b S"},
		{`<ReactiveSequence><c/><SequenceStar><a/><b/></SequenceStar></ReactiveSequence>`, "S R SFS", "c a b R | c -b F | c a b R"},
		{`<RetryUntilSuccesful num_attempts="2"><a/></RetryUntilSuccesful>`, "F", "a R | a F"}, //nolint:misspell // version 3 spelt it so
		{`<Parallel success_threshold="1" failure_threshold="2"><a/><b/><c/></Parallel>`, "F R RS", "a b c R | b c -b S"},
		{`<Parallel success_threshold="1"><a/><b/></Parallel>`, "F", "a F"},
		{`<Parallel threshold="1"><a/><b/></Parallel>`, "F", "a b S"},
		{`<SubTree ID="i" p="x"/>`, "", "p=1 x=nil y=nil S"},
		{`<SubTree ID="i" p="x" __shared_blackboard="false"/>`, "", "p=1 x=nil y=nil S"},
		{`<SubTree ID="i" p="x" __shared_blackboard="true"/>`, "", "p=nil x=1 y=2 S"},
		{`<SubTree ID="i" p="5" x="two words"/>`, "", `p=5 x="two words" y=nil S`},
		{`<SubTreePlus ID="i" p="x" x="${x}"/>`, "", `p="x" x=1 y=nil S`},
		{`<SubTreePlus ID="i" p="{x}" __autoremap="1"/>`, "", "p=1 x=1 y=2 S"},
		{`<Sequence><SetBlackboard output_key="{z}" value="3"/><see z="${z}"/></Sequence>`, "", "z=3 S"},
		{`<BlackboardCheckInt value_A="{x}" value_B="1" return_on_mismatch=""><a/></BlackboardCheckInt>`, "", "a S"},
		{`<BlackboardCheckString value_A="{x}" value_B="1"><a/></BlackboardCheckString>`, "", "a S"},
		{`<BlackboardCheckDouble value_A="{x}" value_B="{_y}"><a/></BlackboardCheckDouble>`, "", "F"},
		{`<BlackboardCheckBool value_A="{p}" value_B="{q}" return_on_mismatch="RUNNING"><a/></BlackboardCheckBool>`, "", "R"},
		{`<see out="x"/>`, "", "out=1 S"},
		// Version 4 shows in what these hold.
		{`<SubTree ID="i" p="x" x="{x}"/>`, "", `p="x" x=1 y=nil S`},
		{`<SubTree ID="i" p="x" _autoremap="true"/>`, "", `p="x" x=1 y=nil S`},
		{`<Sequence><Sleep msec="0"/><SubTree ID="i" p="x"/></Sequence>`, "", `p="x" x=nil y=nil S`},
		{`<Parallel success_count="1" failure_count="2"><a/><b/></Parallel>`, "F", "a b S"},
	} {
		s := newStage(c.scripts)
		agent := s.spawn(t, old(c.node, inner), map[string]any{"x": 1, "_y": 2})
		assert.Equal(t, c.want, s.play(t, agent, strings.Count(c.want, "|")+1), c.node)
	}
}

func TestVersion3LeavesVersion4sNamesFree(t *testing.T) {
	s := newStage("")
	s.library.AddLeaves(bt.Action("sleep", s.see))
	assert.Equal(t, "hours=8 S", s.play(t, s.spawn(t, old(`<Action ID="Sleep" hours="8"/>`), nil), 1))
	_, err := newStage("").compile(old(`<Script code="x := 1"/>`))
	require.ErrorContains(t, err, "Script is not supported")
}

func root(content ...string) string {
	return `<root BTCPP_format="4">` + strings.Join(content, "") + `</root>`
}

func include(path string) string { return `<include path="` + path + `"/>` }

func TestFilesMayShareATreesID(t *testing.T) {
	main, part := tree("Main", `<SubTree ID="Part"/>`), tree("Part", `<see p="{p}"/>`)
	starts := func(value string) string {
		return model(`<SubTree ID="Part"><inout_port name="p" default="` + value + `"/></SubTree>`)
	}
	fsys := folder(
		"own.xml", root(main, part, starts("1")),
		"includer.xml", root(main, include("sub/part.xml")), "sub/part.xml", root(part),
		"p/main.xml", root(main), "p/part.xml", root(part),
		"p/all.btproj", root(include("main.xml"), include("part.xml"), include("../../elsewhere.xml"), starts("3")),
		"named.xml", root(tree("named", `<SubTree ID="own.xml:Part"/>`)), "lost.xml", root(tree("lost", `<SubTree ID="Part"/>`)))
	names := []string{"includer.xml", "named.xml", "own.xml", "p/all.btproj", "p/main.xml", "p/part.xml", "sub/part.xml"}
	s := newStage("")
	for _, def := range must(btxml.Load(fsys, names, s.library)) {
		require.NoError(t, s.library.AddTree(def))
	}
	for name, want := range map[string]string{"own.xml:Main": "p=1", "includer.xml:Main": "p=nil", "p/main.xml:Main": "p=3", "named": "p=1"} {
		compiled := must(s.library.Compile(must(s.library.Definition(name))))
		assert.Equal(t, want+" S", s.play(t, must(bt.NewCrowd().Spawn(compiled, nil)), 1), name)
	}
	_, err := btxml.Load(fsys, append(names, "lost.xml"), nil)
	require.ErrorContains(t, err, `lost.xml:1: both sub/part.xml and own.xml have a tree "Part"`)
}

func TestAProjectGivesItsFilesTheirModel(t *testing.T) {
	typed := func(as string) string {
		return model(`<Action ID="see"><input_port name="n" type="` + as + `"/></Action>`)
	}
	fsys := folder("a.btproj", root(typed("int")), "b.btproj", root(include("t.xml"), typed("string")), "t.xml", file(`<see n="3"/>`))
	loaded := must(btxml.Load(fsys, []string{"a.btproj", "b.btproj", "t.xml"}, nil))
	for _, defs := range [][]*bt.Definition{loaded, must(btxml.Sketch(fsys, "b.btproj", nil))} {
		require.Len(t, defs, 1)
		assert.Equal(t, `"3"`, defs[0].Root.Node().Options["n"].String())
	}
}
