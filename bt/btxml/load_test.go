package btxml_test

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/btxml"
)

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		source string
		line   int
		says   string
	}{
		{file(`<Script code="x := 1"/>`), 2, "Script is not supported\n  hint: its script language is not run: use SetBlackboard"},
		{file(`<Precondition if="x" else="FAILURE"><a/></Precondition>`), 2, "Precondition is not supported"},
		{file(`<a _skipIf="x"/>`), 2, "the attribute _skipIf of a is not supported\n  hint: write a condition"},
		{file(`<Sequence _post="x"><a/></Sequence>`), 2, "_post"},
		{file(`<a _skipif="x"/>`), 2, `did you mean "_skipIf"?`},
		{file(`<SequenceStar><a/></SequenceStar>`), 2, "write SequenceWithMemory"},
		{file(`<Sequnce><a/></Sequnce>`), 2, `did you mean "Sequence"?`},
		{file(`<sequence><a/></sequence>`), 2, `did you mean "Sequence"?`},
		{file(`<Selector><a/></Selector>`), 2, "write Fallback"},
		{file(`<ForEach in="{all}" out="{one}"><a/></ForEach>`), 2, `there is no control node or decorator named "ForEach"`},
		{file(`<LoopInt value="{v}"><a/></LoopInt>`), 2, `needs the port "queue"`},
		{file(`<a timeout="-1"/>`), 2, "seconds"},
		{file(`<Sequence/>`), 2, "takes 1 or more children"},
		{file(`<Inverter><a/><b/></Inverter>`), 2, "Inverter takes exactly 1 child, but has 2"},
		{file(`<Switch2 variable="{x}"><a/><b/></Switch2>`), 2, "and then the default"},
		{file(`<a><b/></a>`), 2, "the leaf a takes no children"},
		{file(`<a>hello</a>`), 2, `holds the text "hello"`},
		{file(`<Action/>`), 2, "has no ID"},
		{file(`<nobody/>`), 2, `there is no leaf named "nobody"`},
		{file(`<SubTree ID="nowhere"/>`), 2, `there is no tree named "nowhere"`},
		{file(`<SubTree ID="main"/>`), 2, "cycle"},
		{file(`<Repeat num_cycle="2"><a/></Repeat>`), 2, `did you mean "num_cycles"?`},
		{file(`<Repeat><a/></Repeat>`), 2, `needs the port "num_cycles"`},
		{file(`<Repeat num_cycles="1.5"><a/></Repeat>`), 2, "must be a whole number"},
		{file(`<Parallel success_count="3"><a/><b/></Parallel>`), 2, "from 1 to 2"},
		{file(`<Sleep msec="-5"/>`), 2, "milliseconds, 0 or more"},
		{file(`<TryCatch catch_on_halt="true"><a/><b/></TryCatch>`), 2, "catch_on_halt"},
		{file(`<Inverter><RunOnce><a/></RunOnce></Inverter>`), 2, `then_skip="false"`},
		{file(`<Fallback><Sequence><Sequence><RunOnce><a/></RunOnce></Sequence></Sequence><b/></Fallback>`), 2, "SKIPPED"},
		{file(`<Fallback><SubTree ID="i"/><b/></Fallback>`, tree("i", `<RunOnce><a/></RunOnce>`)), 2, "SKIPPED"},
		{file(`<typed n="1,5"/>`), 2, "decimal point"},
		{file(`<typed flag="yes"/>`), 2, `port "flag" of typed must be true or false, not "yes"`},
		{file(`<typed n="{}"/>`), 2, "names no key"},
		{file(`<typed lisst="1"/>`), 2, `did you mean "list"?`},
		{file(`<see n="1.5"/>`, model(`<Action ID="see"><input_port name="n" type="uint16"/></Action>`)), 2, "a whole number"},
		{file(`<see p="path"/>`, model(`<Action ID="see"><output_port name="p"/></Action>`)), 2, `write p="{path}"`},
		{file(`<SubTree ID="i" v="fast"/>`, tree("i", `<typed n="{v}"/>`)), 2, "must be a number for the port that reads it"},
		{file(`<SubTree ID="i"/>`, tree("i", `<a/>`), model(`<SubTree ID="i"><input_port name="v"/></SubTree>`)), 2, `needs the port "v"`},
		{file(`<a/><b/>`), 1, "exactly 1 child"},
		{file(`<a/>`, tree("main", "<b/>")), 3, "already a tree"},
		{file(`<a x="1" x="2"/>`), 2, "twice"},
		{file("<!-- -- \n--><a _while=\"p && q < 3\"/>"), 3, "the attribute _while of a"},
		{file(`<Sequence><a x="1/><b y="2"/></Sequence>`), 2, "missing quote"},
		{file("<Sequence>"+strings.Repeat(`<SubTree ID="i"/>`, 2000)+"</Sequence>", tree("i", "<a/>"),
			model(`<SubTree ID="i">`+strings.Repeat(`<input_port name="p" default=""/>`, 2000)+`</SubTree>`)), 0, "ports in all"},
		{file(`<Sequence><a></Sequence>`), 2, "the <a> of line 2"},
		{file(`<a/>`) + "<root/>", 3, "after the end"},
		{file("<a name=\"caf\xe9\"/>"), 2, "save the file as UTF-8"},
		{`<!DOCTYPE root [<!ENTITY e "x">]>` + file(`<a name="&e;"/>`), 2, "entities from a DOCTYPE are not expanded"},
		{"<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"x\">", 2, "never closed"},
		{"", 1, "no XML element"},
		{`<root BTCPP_format="5">` + tree("x", "<a/>") + `</root>`, 1, "version 5"},
		{`<root><BehaviourTree ID="x"><a/></BehaviourTree></root>`, 1, `did you mean "BehaviorTree"?`},
		{`<root BTCPP_format="4"><BehaviourTree ID="x"><a/></BehaviourTree></root>`, 1, `did you mean "BehaviorTree"?`},
		{`<Root BTCPP_format="4"/>`, 1, "not <root>"},
		{tree("x", "<a/>"), 1, "not <root>"},
		{`<root BTCPP_format="4" main_tree_to_execute="gard">` + tree("guard", "<a/>") + `</root>`, 1, `did you mean "guard"?`},
		{file(strings.Repeat("<Inverter>", 100_000)), 2, "200 nodes deep"},
		{file(strings.Repeat(" ", btxml.MaxFileSize)), 0, "larger than 8 MiB"},
		{file("<a/>", `<include path="t.xml"/>`), 3, "includes form a cycle: t.xml -> t.xml"},
		{file("<a/>", `<include path="../x.xml"/>`), 3, "outside"},
		{file("<a/>", `<include path="/x.xml"/>`), 3, "outside"},
		{file("<a/>", `<include path="C:\trees\x.xml"/>`), 3, "outside"},
		{file("<a/>", `<include path="gone.xml"/>`), 3, `cannot read "gone.xml"`},
		{file("<a/>", `<include ros_pkg="p" path="x.xml"/>`), 3, "ros_pkg"},
	} {
		_, err := newStage("").compile(c.source)
		require.ErrorContains(t, err, c.says)
		problems := bt.DiagnosticsOf(err)
		assert.Len(t, problems, 1, c.says)
		assert.Equal(t, bt.Pos{File: "t.xml", Line: c.line}, problems[0].Pos, c.says)
	}
}

func TestAllProblemsAreReportedAtTheirLines(t *testing.T) {
	_, err := newStage("").compile(file("<Sequence>\r\n<!-- a\r\nnote --><Script code=\"\"/>\r\n<typed\r\n n=\"x\"/><a _while=\"x\"/></Sequence>"))
	var lines []int
	for _, d := range bt.DiagnosticsOf(err) {
		lines = append(lines, d.Line)
	}
	assert.Equal(t, []int{4, 5, 6}, lines)
}

func TestTheValidatorFindsTheRestOfTheProblems(t *testing.T) {
	library := bt.NewLibrary()
	defs, err := btxml.Load(folder("t.xml", file("<Mystery>\n<nobody/></Mystery>")), []string{"t.xml"}, library)
	require.ErrorContains(t, err, "t.xml:2: there is no control node")
	_, err = library.Compile(defs[0])
	require.Len(t, bt.DiagnosticsOf(err), 1)
	require.ErrorContains(t, err, `t.xml:3: there is no leaf named "nobody"`)
}

func TestFilesWithoutTrees(t *testing.T) {
	for _, source := range []string{
		`<items><item id="1"/></items>`, `<root><data name="x"/></root>`, `<root/>`, `<items>a & b`,
		`<root>` + model(`<Action ID="a"/>`) + `</root>`, `<root BTCPP_format="4">` + model("") + `</root>`,
		`<map>` + strings.Repeat(`<tile/>`, btxml.MaxFileSize/4) + `</map>`,
	} {
		defs, err := btxml.Load(folder("t.xml", source), []string{"t.xml"}, bt.NewLibrary())
		require.NoError(t, err)
		assert.Empty(t, defs)
		assert.Equal(t, !strings.Contains(source, "TreeNodesModel"), btxml.Foreign([]byte(source)))
	}
}

func TestIncludes(t *testing.T) {
	root := func(content string) string { return `<root BTCPP_format="4">` + content + `</root>` }
	fsys := folder(
		"a.xml", file(`<see n="3"/>`, `<include path="sub dir\b.xml"/><include path="./c.xml"/>`),
		"sub dir/b.xml", root(`<include path="../c.xml"/><BehaviorTree><a/></BehaviorTree>`),
		"c.xml", root(tree("c", "<a/>")+model(`<Action ID="see"><input_port name="n" type="string"/></Action>`)),
		"x.xml", root(`<include path="y.xml"/>`), "y.xml", root(`<include path="x.xml"/><include path="data.xml"/>`), "data.xml", "<items/>")
	defs, err := btxml.Load(fsys, []string{"a.xml", "c.xml", "sub dir/b.xml"}, bt.NewLibrary())
	require.NoError(t, err)
	var found []string
	for _, def := range defs {
		found = append(found, def.Name+" "+def.Pos.File)
	}
	assert.Equal(t, []string{"main a.xml", "b sub dir/b.xml", "c c.xml"}, found)
	assert.Equal(t, `"3"`, defs[0].Root.Node().Options["n"].String(), "another file's model gives the type")

	_, err = btxml.Load(fsys, []string{"x.xml", "y.xml", "gone.xml"}, bt.NewLibrary())
	require.ErrorContains(t, err, "y.xml:1: includes form a cycle: x.xml -> y.xml -> x.xml")
	require.ErrorContains(t, err, `"data.xml" is not a file of behavior trees`)
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	plain := file(`<see word="café"/>`)
	declared := func(encoding string) string { return `<?xml version="1.0" encoding="` + encoding + `"?>` + plain }
	for name, source := range map[string]string{
		"BOM":        "\uFEFF" + declared("utf-8"),
		"CRLF":       strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16 LE":  must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(declared("UTF-16"))),
		"UTF-16 BE":  must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(plain)),
		"Latin-1":    must(charmap.ISO8859_1.NewEncoder().String(declared("ISO-8859-1"))),
		"DOCTYPE":    `<!DOCTYPE root SYSTEM "bt.dtd"><?editor x?>` + plain,
		"dashes":     `<!-- ---- <a b="<"> -->` + plain,
		"references": file(`<see word='caf&#233;'><!-- note --></see>`),
		"namespaces": `<bt:root xmlns:bt="urn:bt" xmlns="urn:x" BTCPP_format="4"><bt:BehaviorTree ID="m">` +
			`<see xmlns:e="urn:e" e:x="1" word="café"/></bt:BehaviorTree></bt:root>`,
	} {
		s := newStage("")
		assert.Equal(t, `word="café" S`, s.play(t, s.spawn(t, source, nil), 1), name)
	}
}

func TestSketchKeepsWhatLoadRefuses(t *testing.T) {
	source := `<root main_tree_to_execute="m">` + tree("first", "<a/>") + tree("m", `<Mystery rate="2" name="why">
		<Script code="a && b"/><Sequence _while="go" _uid="1"><SubTreePlus ID="first" x="{y}"/></Sequence><Sleep msec="1500"/></Mystery>`) + `</root>`
	defs, err := btxml.Sketch(folder("t.xml", source), "t.xml", nil)
	require.NoError(t, err)
	var lines []string
	var walk func(n *bt.Node)
	walk = func(n *bt.Node) {
		lines = append(lines, fmt.Sprint(n.Kind, ":", n.Ref, n.Name, " ", n.Options))
		for _, child := range n.Children {
			walk(child)
		}
	}
	walk(defs[0].Root.Node())
	assert.Equal(t, []string{
		`Mystery:why map[rate:2]`, `leaf:Script map[code:"a && b"]`, `Sequence: map[_while:"go"]`,
		`subtree: map[isolated:true keys:{x = "y"} tree:"first"]`, `wait: map[seconds:1.5]`,
	}, lines)

	_, err = btxml.Sketch(folder("t.xml", "<items/>"), "t.xml", nil)
	require.ErrorContains(t, err, "holds no <BehaviorTree>")
}

// FuzzLoad holds that nothing panics, that problems have a place, and that what is exported loads again.
func FuzzLoad(f *testing.F) {
	f.Add(string(must(os.ReadFile("testdata/guard.xml"))))
	f.Add(file(`<Parallel success_count="{n}"><Switch2 variable="{v}" case_1="1"><a/><typed n="2" key="{=}"/><Sleep msec="{@t}"/></Switch2>
		<RunOnce then_skip="0"><LoopInt queue="1;2" value="{v}"><SubTree ID="i" _autoremap="true" p="3"/></LoopInt></RunOnce></Parallel>`,
		tree("i", `<TryCatch><SetBlackboard output_key="p" value="1"/><Repeat num_cycles="2"><see x="{p}"/></Repeat></TryCatch>`),
		model(`<SubTree ID="i"><inout_port name="p" default="1" type="int"/></SubTree>`)))
	f.Add(old(`<SequenceStar><Parallel threshold="1"><SubTree ID="i" p="x"/><SubTreePlus ID="i" __autoremap="1" p="${y}"/></Parallel>
		<BlackboardCheckInt value_A="{x}" value_B="1" return_on_mismatch="SUCCESS"><a/></BlackboardCheckInt></SequenceStar>`, tree("i", `<a/>`)))
	f.Add(file(`<Sequence><RunOnce then_skip="false"><Sequence><Fallback><WasEntryUpdated entry="k"/><SetBlackboard output_key="k" value="v"/>
		</Fallback></Sequence></RunOnce><Fallback><SetBlackboard output_key="{k}" value="{b}"/><UnsetBlackboard key="{k}"/></Fallback></Sequence>`))
	f.Fuzz(func(t *testing.T, source string) {
		_, _ = btxml.Sketch(folder("t.xml", source), "t.xml", nil)
		s := newStage("")
		compiled, err := s.compile(source)
		for _, d := range bt.DiagnosticsOf(err) {
			require.Equal(t, "t.xml", d.File, d.Message)
		}
		if compiled == nil {
			return
		}
		_, _ = must(bt.NewCrowd().Spawn(compiled, nil)).Tick(0)
		if exported, err := btxml.Export(compiled, s.library); err == nil {
			_, err = newStage("").compile(string(exported))
			require.NoError(t, err, string(exported))
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for _, nodes := range []int{3_000, 30_000} {
		b.Run(fmt.Sprint(nodes, " nodes"), func(b *testing.B) {
			step := `<Timeout msec="500"><typed n="{x}" s="hello"/></Timeout><SetBlackboard output_key="x" value="1"/>`
			fsys, library := folder("t.xml", file("<Sequence>"+strings.Repeat(step, nodes/3)+"</Sequence>")), newStage("").library
			for b.Loop() {
				must(btxml.Load(fsys, []string{"t.xml"}, library))
			}
		})
	}
}
