package behavior3_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/behavior3"
	"github.com/btlua/btlua/bt/view"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type node struct {
	// spec is the name, and then any other members in JSON.
	spec     string
	children []node
}

func n(spec string, children ...node) node { return node{spec, children} }

// tree writes a node on each line, parents first, from its second line. Its id is its title after "id-".
func tree(title string, root node) string {
	var lines []string
	var add func(node) string
	add = func(x node) string {
		at, children := len(lines), []string{}
		lines = append(lines, "")
		for _, child := range x.children {
			children = append(children, add(child))
		}
		name, members, _ := strings.Cut(x.spec, " ")
		lines[at] = fmt.Sprintf(`"%d": {"name": %q, "children": %s%s}`, at, name, must(json.Marshal(children)), strings.TrimSuffix(", "+members, ", "))
		return fmt.Sprint(at)
	}
	add(root)
	return fmt.Sprintf(`{"id": "id-%s", "title": %[1]q, "root": "0", "nodes": {`+"\n%s}}", title, strings.Join(lines, ",\n"))
}

func with(name, properties string, children ...node) node {
	return n(name+` "properties": {`+properties+`}`, children...)
}

func project(trees ...string) string {
	return `{"name": "p", "data": {"scope": "project", "selectedTree": "id-main", "trees": [` + strings.Join(trees, ",") + `]}}`
}

func folder(files ...string) fs.FS {
	fsys := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		fsys[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return fsys
}

// stage has the leaves a and b, which answer from scripts such as "RS" (the last letter repeats), and see and
// typed_leaf, which log their parameters.
type stage struct {
	library *bt.Library
	log     []string
}

func newStage(scripts string) *stage {
	s := &stage{library: bt.NewLibrary()}
	for i, script := range append(strings.Fields(scripts), "S", "S")[:2] {
		name, calls := string(rune('a'+i)), 0
		s.library.AddLeaves(bt.Action(name, func(bt.Run) bt.Status {
			s.log, calls = append(s.log, name), calls+1
			return bt.Status(strings.IndexByte(" SFR", script[min(calls, len(script))-1]))
		}))
	}
	see := func(r bt.Run) bt.Status {
		for _, name := range r.Use().Options() {
			s.log = append(s.log, name+"="+r.Use().Option(name).String())
		}
		return bt.Success
	}
	typed := bt.Action("typed_leaf", see)
	typed.Params = []bt.Param{
		{Name: "n", Type: bt.NumberType}, {Name: "s", Type: bt.StringType}, {Name: "flag", Type: bt.BoolType}, {Name: "key", Type: bt.KeyType},
	}
	s.library.AddLeaves(bt.Action("see", see), typed)
	return s
}

func (s *stage) compile(source string) (*bt.Tree, error) {
	defs, err := behavior3.Load(folder("p.b3", source), []string{"p.b3"}, s.library)
	if err != nil || len(defs) == 0 {
		return nil, err
	}
	for _, def := range defs {
		if err := s.library.AddTree(def); err != nil {
			return nil, err
		}
	}
	return s.library.Compile(defs[0])
}

// play ticks at 4 Hz, and returns each tick's log and status with " | " between ticks.
func (s *stage) play(source string, ticks int) string {
	agent := must(bt.NewCrowd().Spawn(must(s.compile(source)), nil))
	var story []string
	for range ticks {
		status := must(agent.Tick(time.Second / 4))
		story, s.log = append(story, strings.Join(append(s.log, strings.ToUpper(status.String()[:1])), " ")), nil
	}
	return strings.Join(story, " | ")
}

func TestNodesKeepTheirMeaning(t *testing.T) {
	a, b := n("a"), n("b")
	for _, c := range []struct {
		root          node
		scripts, want string
	}{
		{n("Sequence", a, b), "S RS", "a b R | a b S"},
		{n("MemSequence", a, b), "S RS", "a b R | b S"},
		{n("Priority", a, b), "F RS", "a b R | a b S"},
		{n("MemPriority", a, b), "F RS", "a b R | b S"},
		{n("Sequence", n("Sequence"), n("Inverter", n("Priority")), n("Succeeder"), n("Inverter", n("Failer")), n("Runner")), "", "R"},
		{with("Repeater", `"maxLoop": 3`, a), "FSFSRS", "a a a F | a a R | a a S"},
		{with("Repeater", `"maxLoop": -1`, a), "FS", "a R | a R"},
		{with("RepeatUntilFailure", `"maxLoop": 2`, a), "SSSF", "a a S | a a F"},
		{with("RepeatUntilSuccess", `"maxLoop": "2"`, a), "FFFS", "a a F | a a S"},
		{n("RepeatUntilSuccess", a), "FS", "a R | a S"},
		{with("Limiter", `"maxLoop": 2`, a), "FRS", "a F | a R | a S | F"},
		{with("MaxTime", `"maxTime": 500`, a), "R", "a R | a R | a F"},
		{with("Wait", `"milliseconds": 500`), "", "R | R | S"},
		{with("Cooldown", `"seconds": 0.5`, a), "", "a S | F | a S"},
		{n("Sequence", n("id-other"), n(`id-other "category": "tree"`)), "", "b b S"},
		{with("see", `"a": 1.5, "b": "12", "c": "false", "d": null, "e": [1, {"x": 2}], "f": "{hp}", "g": "{ }", "h": 9007199254740993, "timeout": -1`), "",
			`a=1.5 b="12" c=false e={1, {x = 2}} f=from "hp" g="{ }" h=9007199254740993 timeout=-1 S`},
		{with("TypedLeaf", `"n": "", "s": 7, "flag": 1, "key": "hp"`), "", `flag=true key="hp" s="7" S`},
	} {
		source := project(tree("other", b), tree("main", c.root))
		assert.Equal(t, c.want, newStage(c.scripts).play(source, strings.Count(c.want, "|")+1), source)
	}
}

func TestLoopsWithinLoopsEndTheirTick(t *testing.T) {
	root := n("a")
	for range 20 {
		root = with("Repeater", `"maxLoop": 1000000`, root)
	}
	assert.Equal(t, strings.Repeat("a ", 100)+"R", newStage("").play(tree("main", root), 1))
	story := newStage("").play(tree("main", with("Repeater", `"maxLoop": 11`, with("Repeater", `"maxLoop": 11`, n("a")))), 2)
	assert.Equal(t, strings.Repeat("a ", 100)+"R | "+strings.Repeat("a ", 21)+"S", story)
}

func TestErrorEndsTheTick(t *testing.T) {
	s := newStage("")
	_, err := must(bt.NewCrowd().Spawn(must(s.compile(tree("main", n("Priority", n("Error"), n("a"))))), nil)).Tick(0)
	require.ErrorContains(t, err, "p.b3:3:")
	assert.Empty(t, s.log)
}

func TestRefusals(t *testing.T) {
	main := func(root node) string { return project(tree("main", root)) }
	deep := n("a")
	for range bt.MaxDepth {
		deep = n("Inverter", deep)
	}
	for _, c := range []struct {
		source string
		line   int
		says   string
	}{
		{"", 1, "not well-formed JSON"},
		{strings.TrimSuffix(main(n("a")), "}"), 2, "cut short"},
		{"{\"title\": \"caf\xe9\"}", 0, "UTF-8"},
		{`{"name": "package"}`, 1, "no project or tree"},
		{`[1]`, 1, "the file must be in { }"},
		{main(n(`a "child": 3`)), 2, "nodes.0.child cannot be a JSON number"},
		{main(n(`Inverter "child": "gone"`)), 2, `in the tree "main", the node "gone" is missing`},
		{main(n(`Inverter "child": "0"`)), 2, "reached twice"},
		{main(n("Sequence", n("a"), n("Inverter"))), 4, "Inverter takes exactly 1 child"},
		{main(n("Sequnce", n("a"))), 2, `did you mean "Sequence"?`},
		{main(with("Parallel", `"fail_cond": 0`, n("a"))), 2, `no composite or decorator named "Parallel"`},
		{main(n("nobody")), 2, `there is no leaf named "nobody"`},
		{main(n("Wait")), 2, "a number of milliseconds"},
		{main(with("Repeater", `"maxLoop": 0`, n("a"))), 2, "-1 for ever"},
		{main(with("TypedLeaf", `"n": "1,5"`)), 2, "must be a number"},
		{main(n(`x "category": "tree"`)), 2, `no tree with the id "x"`},
		{main(n("id-main")), 2, "cycle"},
		{project(tree("main", n("e")), `{"id": "e", "title": "empty", "root": null, "nodes": {}}`), 2, `the subtree "empty" is empty`},
		{project(tree("main", n("a")), tree("main", n("b"))), 2, "a title of its own"},
		{main(deep), 202, "200 deep"},
		{main(n("a")) + strings.Repeat(" ", 8<<20), 0, "larger than 8 MiB"},
	} {
		_, err := newStage("").compile(c.source)
		require.ErrorContains(t, err, c.says)
		problems := bt.DiagnosticsOf(err)
		assert.Len(t, problems, 1, c.says)
		assert.Equal(t, bt.Pos{File: "p.b3", Line: c.line}, problems[0].Pos, c.says)
	}
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	plain := project(tree("main", with("see", `"word": "café"`)))
	for _, source := range []string{
		"\uFEFF" + plain, strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "\n", ""),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)),
	} {
		assert.Equal(t, `word="café" S`, newStage("").play(source, 1))
	}
}

func TestProjectsMayShareATitle(t *testing.T) {
	source := project(tree("part", n("a")), tree("main", n("id-part")))
	var found []string
	for _, def := range must(behavior3.Load(folder("a.b3", source, "b.b3", source), []string{"a.b3", "b.b3"}, bt.NewLibrary())) {
		found = append(found, fmt.Sprint(def.Name, " ", def.Root.Node().Options["tree"]))
	}
	assert.Equal(t, []string{`a.b3:main "a.b3:part"`, "a.b3:part nil", `b.b3:main "b.b3:part"`, "b.b3:part nil"}, found)
}

func TestTitlesAreLabels(t *testing.T) {
	source := tree("main", n(`Mystery "title": "Mystery", "properties": {"rate": 2}`,
		n(`Wait "title": "Wait <milliseconds>ms", "properties": {"milliseconds": 500}`), n(`a "title": "bite <x> <y>", "properties": {"x": 3}`)))
	labels := func(defs []*bt.Definition, _ error) (found []string) {
		for _, drawn := range view.Describe(defs[0]).Nodes {
			found = append(found, drawn.Kind+":"+drawn.Name)
		}
		return found
	}
	fsys := folder("t.json", source)
	assert.Equal(t, []string{"Mystery:", "wait:Wait 500ms", "leaf:bite 3 <y>"}, labels(behavior3.Sketch(fsys, "t.json", nil)))
	assert.Equal(t, []string{"sequence:", "fail:", "wait:", "leaf:bite 3 <y>"}, labels(behavior3.Load(fsys, []string{"t.json"}, nil)))
}

// FuzzLoad holds that nothing panics or hangs, and that problems have a place.
func FuzzLoad(f *testing.F) {
	f.Add(project(tree("part", with("see", `"a": [1, {"b": null}], "c": "{k}"`)), tree("main", n("MemSequence",
		with("Repeater", `"maxLoop": 2`, n("id-part")), with("Limiter", `"maxLoop": 1`, with("Wait", `"milliseconds": 5`)), n("Error")))))
	f.Add(`{"root": "r", "nodes": {"r": {"name": "X", "title": "<p>", "child": "c", "properties": {"p": 1}}, "c": {"name": "TypedLeaf"}},
		"custom_nodes": [{"name": "X", "category": "decorator"}]}`)
	f.Fuzz(func(t *testing.T, source string) {
		if defs, err := behavior3.Sketch(folder("p.b3", source), "p.b3", nil); err == nil {
			view.Describe(defs[0], defs...).Text()
		}
		compiled, err := newStage("").compile(source)
		for _, d := range bt.DiagnosticsOf(err) {
			require.Equal(t, "p.b3", d.File, d.Message)
		}
		if compiled != nil {
			_, _ = must(bt.NewCrowd().Spawn(compiled, nil)).Tick(0)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for _, nodes := range []int{3_000, 30_000} {
		b.Run(fmt.Sprint(nodes, " nodes"), func(b *testing.B) {
			root := n("Sequence")
			for range nodes / 2 {
				root.children = append(root.children, with("MaxTime", `"maxTime": 500`, with("TypedLeaf", `"n": 2, "s": "hello"`)))
			}
			fsys, library := folder("p.b3", project(tree("main", root))), newStage("").library
			for b.Loop() {
				must(behavior3.Load(fsys, []string{"p.b3"}, library))
			}
		})
	}
}
