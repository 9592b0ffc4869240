package trace_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
)

func catFile(radius float64, ticks int) []byte {
	var file bytes.Buffer
	agent, recorder := newCat(radius), trace.NewRecorder(&file)
	recorder.Add(agent)
	play(agent, ticks)
	check(recorder.Close())
	return file.Bytes()
}

func read(t *testing.T, file []byte) *trace.Trace {
	t.Helper()
	recording, err := trace.Read("cat.jsonl", bytes.NewReader(file))
	require.NoError(t, err)
	return recording
}

func last(t *testing.T, h *trace.History) *trace.Moment {
	t.Helper()
	m, err := h.Tick(0)
	require.NoError(t, err)
	return m
}

func blackboard(t *testing.T, h *trace.History) []trace.Entry {
	t.Helper()
	entries, err := last(t, h).Blackboard()
	require.NoError(t, err)
	return entries
}

func TestTheFormatIsStable(t *testing.T) {
	var file bytes.Buffer
	agent := spawn(bt.Guard(bt.Is("hp", nil), bt.Set("seen", true)), bt.WithValue("hp", 3))
	bag, recorder := []int{1}, trace.NewRecorder(&file)
	scripts := &bt.Scripts{Digest: "abc", Files: map[string][]byte{"a.lua": []byte("return 1\n"), "empty.lua": {}}}
	agent.Crowd().SetScripts(scripts)
	agent.Join(agent.Crowd().Squad("pack"))
	require.NoError(t, errors.Join(agent.Blackboard().Set("bag", bag), agent.Crowd().Squad("pack").Set("kills", 2)))
	recorder.Add(agent)
	bag[0]++
	play(agent, 1)
	require.NoError(t, agent.Close())
	require.NoError(t, recorder.Close())
	want := readFile(t, "testdata/version2.jsonl")
	assert.Equal(t, want, file.String())

	got := last(t, read(t, []byte(want)).Agents[0])
	assert.Equal(t, scripts, got.Scripts)
	assert.Equal(t, &trace.Squad{
		Name: "pack", Size: 1, Values: []trace.Entry{{Key: "kills", Value: "2"}}, Members: []trace.Member{{ID: 1, Label: "tree#1"}},
	}, got.Squad)
}

func readFile(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestEachVersionOpensWhole(t *testing.T) {
	for _, name := range []string{"testdata/version1.jsonl", "testdata/version1_restore.jsonl", "testdata/version2.jsonl"} {
		var again bytes.Buffer
		_, err := read(t, []byte(readFile(t, name))).WriteTo(&again)
		require.NoError(t, err)
		assert.Equal(t, readFile(t, name), again.String())
	}
}

func TestAGoldenTraceOfVersion1StillAgrees(t *testing.T) {
	run := func(hp int) *trace.Trace {
		agent := spawn(bt.Guard(bt.Is("hp", nil), bt.Idle()), bt.WithValue("hp", 3))
		return &trace.Trace{Agents: recorded(t, agent, func() {
			save, err := agent.Save()
			require.NoError(t, errors.Join(err, agent.Blackboard().Set("hp", hp)))
			play(agent, 2)
			require.NoError(t, agent.Restore(save))
			play(agent, 1)
		})[:1]}
	}
	golden := read(t, []byte(readFile(t, "testdata/version1_restore.jsonl")))
	require.NoError(t, trace.Diff(golden, run(4)))
	require.ErrorContains(t, trace.Diff(golden, run(5)), "reads bb.hp = 5")
}

func TestATableThatChangesInsideShowsAtThatTick(t *testing.T) {
	bag := []int{0}
	agent := spawn(bt.Idle())
	for _, h := range recorded(t, agent, func() {
		require.NoError(t, agent.Blackboard().Set("bag", bag))
		for range 3 {
			play(agent, 1)
			bag[0]++
		}
		bag[0]--
	}) {
		assert.Equal(t, []trace.Entry{{Key: "bag", Value: "{2}", Written: "before tick 1 by the host", Changed: true}}, blackboard(t, h))
	}
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	clean := catFile(400, 4)
	var reformatted []byte
	for line := range bytes.Lines(clean) {
		var fields map[string]any
		require.NoError(t, json.Unmarshal(line, &fields))
		text, err := json.Marshal(fields)
		require.NoError(t, err)
		reformatted = append(append(reformatted, text...), '\n')
	}
	for name, file := range map[string][]byte{
		"BOM": append([]byte("\uFEFF"), clean...), "CRLF": bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n")),
		"blank lines": bytes.ReplaceAll(clean, []byte("\n"), []byte("\n \n")), "no last newline": bytes.TrimSpace(clean),
		"sorted keys": reformatted,
	} {
		path := filepath.Join(t.TempDir(), "chat noir é.jsonl")
		require.NoError(t, os.WriteFile(path, file, 0o600))
		got, err := trace.Open(path)
		require.NoError(t, err, name)
		assert.False(t, got.Cut, name)
		require.NoError(t, trace.Diff(read(t, clean), got), name)
		assert.Equal(t, ask(t, read(t, clean).Agents[0], ""), ask(t, got.Agents[0], ""), name)
	}
}

func TestAFileCutAnywhereOpens(t *testing.T) {
	file := catFile(400, 3)
	for end := bytes.IndexByte(file, '\n'); end < len(file); end++ {
		got := read(t, file[:end])
		require.Equal(t, file[end] != '\n' && file[end-1] != '\n', got.Cut, "at byte %d", end)
		_, err := got.WriteTo(io.Discard)
		require.NoError(t, err)
	}
	assert.EqualValues(t, 2, last(t, read(t, file[:len(file)-9]).Agents[0]).Tick)
}

func TestBadFiles(t *testing.T) {
	file := string(catFile(400, 3))
	for want, text := range map[string]string{
		"cat.jsonl:1: this is not a trace":         "",
		"a trace is UTF-8 text":                    "\xff\xfe{\x00",
		"cat.jsonl:1: the trace has version 3":     strings.Replace(file, `"version":2`, `"version":3`, 1),
		"cat.jsonl:2: the trace is damaged":        strings.Replace(file, `"label"`, `label`, 1),
		`there is no step "see"`:                   strings.Replace(file, `"read"`, `"see"`, 1),
		"cannot have the parent 5":                 strings.Replace(file, `"parent":0`, `"parent":5`, 1),
		"no line above has introduced both":        strings.Replace(file, `"tree":1,"tick":2`, `"tree":7,"tick":2`, 1),
		"cat.jsonl:5: the trace is damaged: a \"v": strings.Replace(file, `"node":0}`, `"node":99}`, 1),
	} {
		got, err := trace.Read("cat.jsonl", strings.NewReader(text))
		if err == nil {
			_, err = got.Agents[0].Tick(1)
		}
		require.ErrorContains(t, err, want)
		assert.ErrorAs(t, err, new(*bt.Diagnostic))
	}
}

func FuzzRead(f *testing.F) {
	f.Add(catFile(400, 4))
	whole, err := os.ReadFile("testdata/version2.jsonl")
	require.NoError(f, err)
	f.Add(whole)
	var file bytes.Buffer
	agent, recorder := spawn(bt.Parallel(
		bt.Utility(option("eat", 2, 0), option("nap", 1)), bt.Sequence(until("young", 1), bt.Timeout(time.Second, bt.Idle())).Memory(),
	)), trace.NewRecorder(&file)
	recorder.Add(agent)
	play(agent, 3)
	f.Add(file.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := trace.Read("fuzz", bytes.NewReader(data))
		if err != nil {
			return
		}
		if err := trace.Diff(got, got); err != nil {
			require.ErrorContains(t, err, "damaged")
			return
		}
		for _, h := range got.Agents {
			for i := range h.Len() {
				m, err := h.At(i)
				require.NoError(t, err)
				_, err = m.Blackboard()
				require.NoError(t, err)
				why, err := m.Why()
				require.NoError(t, err)
				for node := range m.Tree.Nodes {
					answer, err := m.Explain(node)
					require.NoError(t, err)
					require.NotContains(t, why+answer, "\x1b")
				}
			}
		}
	})
}

func TestParallelCrowdsGiveTheSameFile(t *testing.T) {
	tree := compile(bt.RandomSelector(bt.Wait(time.Second), does("wave"), bt.Set("x", 1)))
	record := func(workers int) string {
		var file bytes.Buffer
		var coverage trace.Coverage
		var profile trace.Profile
		crowd, recorder, ring := bt.NewParallelCrowd(workers), trace.NewRecorder(&file), trace.NewRing(2)
		for i := range 300 {
			agent, err := crowd.Spawn(tree, nil)
			require.NoError(t, err)
			agent.SetInterval(1 + i%3)
			recorder.Add(agent)
			ring.Add(agent)
			coverage.Add(agent)
			profile.Add(agent)
		}
		for range 5 {
			require.NoError(t, crowd.Tick(time.Second))
		}
		require.NoError(t, recorder.Close())
		_, err := ring.Trace().WriteTo(&file)
		require.NoError(t, err)
		return fmt.Sprint(file.String(), coverage.Text(), profile.Leaves()[0].Calls)
	}
	assert.Equal(t, record(1), record(4))
}

func TestARingRemembersWritesThatItHasDropped(t *testing.T) {
	agent := spawn(bt.Sequence(bt.Set("mood", "sad"), bt.Set("gone", nil), bt.Guard(bt.Is("mood", nil), bt.Idle())).Memory(), bt.WithValue("gone", 1))
	ring := trace.NewRing(3)
	ring.Add(agent)
	play(agent, 10)
	h := ring.Trace().Agents[0]
	play(agent, 10)
	assert.Equal(t, []int{3, 8}, []int{h.Len(), h.Dropped})
	assert.Contains(t, ask(t, h, ""), "bb.mood was last written at tick 1 by set")
	assert.Equal(t, []trace.Entry{{Key: "mood", Value: `"sad"`, Written: "at tick 1 by set"}}, blackboard(t, h))
}

func TestWritesGoToTheirAuthors(t *testing.T) {
	walk := runs("walk")
	walk.Exit = func(r bt.Run) { check(r.Blackboard().Set("legs", "still")) }
	plan := bt.Action("plan", func(r bt.Run) bt.Status {
		path := r.Blackboard().Get("path")
		r.Agent().Note("bb.path", "path", path)
		path.Object().([]int)[0]++
		return bt.Success
	})
	agent := spawn(bt.Sequence(plan, bt.Guard(until("young", 1), walk)), bt.WithValue("path", []int{0}), bt.WithValue("home", 1))
	for _, h := range recorded(t, agent, func() {
		play(agent, 1)
		for i := range 100 {
			require.NoError(t, agent.Blackboard().Set("hour", i))
		}
		play(agent, 1)
	}) {
		assert.Equal(t, []trace.Entry{
			{Key: "home", Value: "1"},
			{Key: "hour", Value: "99", Written: "before tick 2 by the host"},
			{Key: "legs", Value: `"still"`, Written: "at tick 2 by walk"},
			{Key: "path", Value: "{2}", Written: "at tick 2 by plan"},
		}, blackboard(t, h))
		assert.Less(t, len(last(t, h).Steps), 20)
	}
}

func TestARestoreReplacesTheBlackboard(t *testing.T) {
	agent := spawn(bt.Idle(), bt.WithValue("hp", 3))
	for _, h := range recorded(t, agent, func() {
		save, err := agent.Save()
		require.NoError(t, err)
		require.NoError(t, agent.Blackboard().Set("foe", "wolf"))
		play(agent, 3)
		require.NoError(t, agent.Restore(save))
		play(agent, 1)
	}) {
		assert.Equal(t, []trace.Entry{{Key: "hp", Value: "3", Written: "before tick 1 by the host"}}, blackboard(t, h))
		assert.Contains(t, ask(t, h, ""), "also: a save was restored")
	}
}

func TestALoopOfReadsIsBounded(t *testing.T) {
	agent := spawn(bt.Condition("scan", func(r bt.Run) bool {
		for i := range 50_000 {
			r.Agent().Note("actor.next", "", bt.Int(int64(i)))
		}
		return false
	}).Node())
	h := recorded(t, agent, func() { play(agent, 1) })[1]
	assert.Len(t, last(t, h).Steps, 1002)
	assert.Contains(t, ask(t, h, ""), "actor.next = 11, …\nalso: some reads were not recorded")
}

func TestDiff(t *testing.T) {
	golden := catFile(400, 4)
	moved := bytes.ReplaceAll(golden, []byte(`"line":14`), []byte(`"line":15`))
	require.NoError(t, trace.Diff(read(t, golden), read(t, moved)))
	require.ErrorContains(t, trace.Diff(read(t, golden), read(t, catFile(400, 3))), "first at tick 4\n  golden:   tick 4, at 4 s\n  this run: ends before this")
	require.ErrorContains(t, trace.Diff(read(t, golden), read(t, catFile(400, 5))), "first at tick 5")
	require.ErrorContains(t, trace.Diff(read(t, golden), read(t, catFile(401, 4))), "only values differ")
	require.ErrorContains(t, trace.Diff(read(t, golden), &trace.Trace{}), "has 1 agents, and this run 0")

	failsAt := func(line int) *trace.Trace {
		agent := spawn(bt.Action("aim", func(bt.Run) bt.Status { panic(fmt.Sprintf("leaves.lua:%d: no", line)) }).Node())
		return &trace.Trace{Agents: recorded(t, agent, func() { play(agent, 1) })[:1]}
	}
	require.NoError(t, trace.Diff(failsAt(3), failsAt(4)))
}

func TestDiffAllowsForRounding(t *testing.T) {
	writing := func(x float64) *trace.Trace {
		agent := spawn(bt.Action("aim", func(r bt.Run) bt.Status { return bt.StatusOf(r.Blackboard().Set("at", []float64{1, x}) == nil) }).Node())
		return &trace.Trace{Agents: recorded(t, agent, func() { play(agent, 1) })[:1]}
	}
	for _, pair := range [][2]float64{{0.84147098480789, 0.8414709848079}, {0, -1.2e-16}, {3, 2.9999999999999}} {
		require.NoError(t, trace.Diff(writing(pair[0]), writing(pair[1])))
	}
	for _, pair := range [][2]float64{{0.5, 0.500001}, {1e12, 1e12 + 1}, {0.5, -0.5}} {
		require.Error(t, trace.Diff(writing(pair[0]), writing(pair[1])))
	}
}

func TestFindingAnAgent(t *testing.T) {
	var file bytes.Buffer
	recorder := trace.NewRecorder(&file)
	for _, label := range []string{"day/cat#1", "day/cat#10", "night/cat#1"} {
		recorder.AddAs(newCat(1), label)
	}
	require.NoError(t, recorder.Close())
	got := read(t, file.Bytes())
	for name, id := range map[string]int{"day/cat#1": 1, "2": 2, "cat#10": 2, "night": 3} {
		h, err := got.Agent(name)
		require.NoError(t, err)
		assert.Equal(t, id, h.ID)
	}
	_, err := got.Agent("cat#1")
	require.ErrorContains(t, err, `1 "day/cat#1", 3 "night/cat#1"`)
	_, err = got.Agent("nigth/cat#1")
	require.ErrorContains(t, err, `did you mean "night/cat#1"?`)
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAWritersErrorWaitsForClose(t *testing.T) {
	agent, recorder := newCat(1), trace.NewRecorder(fullDisk{})
	recorder.Add(agent)
	play(agent, 2)
	require.ErrorIs(t, recorder.Close(), errFull)
	assert.False(t, agent.Explained())
}

func TestCoverageMergesCopiesAndSubtrees(t *testing.T) {
	var coverage trace.Coverage
	for _, hungry := range []bool{true, false} {
		library := bt.NewLibrary()
		meal := &bt.Definition{Name: "meal", Root: bt.Sequence(bt.Is("hungry", nil), bt.Succeed())}
		require.NoError(t, library.AddTree(meal))
		for _, def := range []*bt.Definition{meal, {Name: "unused", Root: bt.Idle()}} {
			tree, err := library.Compile(def)
			require.NoError(t, err)
			coverage.AddTree(tree)
		}
		tree, err := library.Compile(&bt.Definition{Name: "cat", Root: bt.Selector(bt.Subtree("meal"), bt.Idle())})
		require.NoError(t, err)
		agent, err := bt.NewCrowd().Spawn(tree, nil, bt.WithValue("hungry", hungry))
		require.NoError(t, err)
		stop := coverage.Add(agent)
		play(agent, 2)
		stop()
		play(agent, 2)
	}
	assert.Equal(t, trace.Counts{Visits: 4, Success: 2, Running: 2}, coverage.Trees()[0].Counts[0])
	assert.Regexp(t, `^cat: 6 of 6 nodes ran \(100%\), and 5 gave every result
  never failed  trace_test.go:\d+  selector
meal: 3 of 3 nodes ran \(100%\), and 3 gave every result
unused: 0 of 1 nodes ran \(0%\), and 0 gave every result
  never ran  trace_test.go:\d+  idle
$`, coverage.Text())
}

func TestProfile(t *testing.T) {
	slow := bt.Action("slow", func(r bt.Run) bt.Status {
		time.Sleep(2 * time.Millisecond)
		return bt.StatusOf(!r.Agent().Explained())
	})
	slow.Remark = "interpreted"
	broken := bt.Action("broken", func(bt.Run) bt.Status { panic("no") })
	agent := spawn(bt.Sequence(slow, slow, bt.Utility(bt.Option(func(bt.Run) float64 { return 1 }, broken))))
	var profile trace.Profile
	profile.Add(agent)
	play(agent, 3)
	calls, leaves := map[string]int64{}, profile.Leaves()
	for _, leaf := range leaves {
		calls[leaf.Name] = leaf.Calls
	}
	assert.Equal(t, map[string]int64{"slow": 6, "score": 3, "broken": 3}, calls)
	assert.GreaterOrEqual(t, leaves[slices.IndexFunc(leaves, func(l trace.LeafTime) bool { return l.Name == "slow" })].Time, 12*time.Millisecond)
	assert.Regexp(t, `(?m)^slow +6 .* interpreted$`, profile.Text())
}

func TestAnExitsWritesAreItsOwnAndWhatFollowsIsNot(t *testing.T) {
	write := func(key string) func(bt.Run) { return func(r bt.Run) { check(r.Blackboard().Set(key, true)) } }
	running := func(bt.Run) bt.Status { return bt.Running }
	walk := &bt.Leaf{Name: "walk", Behavior: bt.Behavior{Tick: running, Exit: write("stopped")}}
	flee := &bt.Leaf{Name: "flee", Behavior: bt.Behavior{Tick: running, Enter: write("fleeing")}}
	agent, ring := spawn(bt.Selector(bt.Sequence(bt.Is("hurt", nil), flee), walk)), trace.NewRing(4)
	ring.Add(agent)
	for range 2 {
		_, err := agent.Tick(0)
		require.NoError(t, err)
		require.NoError(t, agent.Blackboard().Set("hurt", true))
	}
	history, err := ring.Trace().Agent("")
	require.NoError(t, err)
	authors := map[string]string{}
	for _, entry := range blackboard(t, history) {
		authors[entry.Key] = entry.Written
	}
	assert.Equal(t, "at tick 2 by walk", authors["stopped"])
	assert.Equal(t, "at tick 2 by flee", authors["fleeing"])
}

func TestAHandlersWritesAreItsOwn(t *testing.T) {
	tree, err := bt.NewLibrary().Compile(&bt.Definition{Name: "cat", Root: bt.Idle(), On: map[string]bt.Handler{
		"hit": func(r bt.Run, by bt.Value) { check(r.Blackboard().SetValue("foe", by)) },
	}})
	require.NoError(t, err)
	agent, err := bt.NewCrowd().Spawn(tree, nil)
	require.NoError(t, err)
	for _, h := range recorded(t, agent, func() {
		require.NoError(t, errors.Join(agent.Emit("hit", "dog"), agent.Blackboard().Set("hour", 1)))
		play(agent, 1)
	}) {
		assert.Equal(t, []trace.Entry{
			{Key: "foe", Value: `"dog"`, Written: `at tick 1 by the handler of "hit"`},
			{Key: "hour", Value: "1", Written: "before tick 1 by the host"},
		}, blackboard(t, h))
	}
}

func TestAnAgentThatIsGivenAnotherTree(t *testing.T) {
	agent := spawn(bt.Sequence(bt.Set("mood", "sad"), bt.Idle()))
	for _, h := range recorded(t, agent, func() {
		play(agent, 1)
		require.NoError(t, agent.SetTree(compile(bt.Wait(time.Hour))))
		play(agent, 1)
	}) {
		assert.Equal(t, "wait", last(t, h).Action())
		assert.Contains(t, ask(t, h, ""), "also: the agent was given another tree")
		assert.Equal(t, agent.Blackboard().Get("mood").IsNil(), len(blackboard(t, h)) == 0)
	}
}
