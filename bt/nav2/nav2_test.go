package nav2_test

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/btxml"
	"github.com/btlua/btlua/bt/nav2"
	"github.com/btlua/btlua/bt/view"
)

// robot stubs every leaf. One answers from its script, such as "RS", whose last letter repeats; with none it succeeds.
type robot struct {
	scripts map[string]string
	// quiet tells the leaves that are left out of the log.
	quiet func(name string) bool
	log   []string
	agent *bt.Agent
}

func (r *robot) stub(name string, _ *bt.Leaf) *bt.Leaf {
	return bt.Action(name, func(run bt.Run) bt.Status {
		if r.quiet == nil || !r.quiet(name) {
			r.log = append(r.log, run.Use().Name())
		}
		script := r.scripts[name]
		if len(script) > 1 {
			r.scripts[name] = script[1:]
		}
		return bt.Status(strings.IndexByte(" SFR", (script + "S")[0]))
	})
}

func (r *robot) load(t *testing.T, fsys fs.FS, names ...string) error {
	library := bt.NewLibrary()
	library.Substitute = r.stub
	for _, kind := range nav2.Kinds() {
		require.NoError(t, library.AddKind(kind))
	}
	defs, err := btxml.Load(fsys, names, library)
	if err != nil {
		return err
	}
	tree, err := library.Compile(defs[0])
	if err == nil {
		r.agent, err = bt.NewCrowd().Spawn(tree, nil)
	}
	return err
}

// play ticks at 4 Hz, and returns each tick's leaves and status with " | " between ticks.
func (r *robot) play(t *testing.T, ticks int) string {
	var story []string
	for range ticks {
		status, err := r.agent.Tick(time.Second / 4)
		require.NoError(t, err)
		story, r.log = append(story, strings.Join(append(r.log, strings.ToUpper(status.String()[:1])), " ")), nil
	}
	return strings.Join(story, " | ")
}

func (r *robot) expect(t *testing.T, story string) {
	t.Helper()
	assert.Equal(t, story, r.play(t, strings.Count(story, "|")+1))
}

func only(node string) fs.FS {
	return fstest.MapFS{"t.xml": {Data: []byte(`<root BTCPP_format="4"><BehaviorTree>` + node + `</BehaviorTree></root>`)}}
}

func TestRules(t *testing.T) {
	for _, c := range []struct{ node, a, b, c, want string }{
		{`<PipelineSequence><a/><b/><c/></PipelineSequence>`, "RSR", "RS", "RS", "a R | a b R | a b c R | a b c S | a R"},
		{`<PipelineSequence><a/><b/></PipelineSequence>`, "SFR", "R", "", "a b R | a F | a R"},
		{`<PipelineSequence><a/><b interruptible="false"/></PipelineSequence>`, "SF", "RS", "", "a b R | b S"},
		{`<PipelineSequence><PipelineSequence><a/><b/></PipelineSequence><c/></PipelineSequence>`, "SSR", "RS", "R", "a b R | a b c R | a c R"},
		{`<RecoveryNode><a/><b/></RecoveryNode>`, "F", "RS", "", "a b R | b a F | a b a F"},
		{`<RecoveryNode number_of_retries="5"><a/><b/></RecoveryNode>`, "FFFS", "SF", "", "a b a b F | a b F | a S"},
		{`<RecoveryNode number_of_retries="0"><a/><b/></RecoveryNode>`, "F", "", "", "a F"},
		{`<RoundRobin><a/><b/><c/></RoundRobin>`, "", "RS", "", "a S | b R | b S | c F | a S"},
		{`<RoundRobin wrap_around="true"><a/><b/><c/></RoundRobin>`, "SSF", "F", "SF", "a S | b c S | a S | b c a F | a b c F"},
		{`<ReactiveSequence><c/><RoundRobin><a/><b/></RoundRobin></ReactiveSequence>`, "", "R", "SSFS", "c a S | c b R | c F | c a S"},
		{`<RateController hz="1"><a/></RateController>`, "", "", "", "a S | a S"},
		{`<PipelineSequence><RateController hz="0"><a/></RateController><b/></PipelineSequence>`, "S", "R", "", "a b R | b R | b R"},
		{`<PipelineSequence><RateController hz="2"><a/></RateController><b/></PipelineSequence>`, "SRS", "R", "",
			"a b R | b R | a b R | a b R | b R | a b R"},
	} {
		r := &robot{scripts: map[string]string{"a": c.a, "b": c.b, "c": c.c}}
		require.NoError(t, r.load(t, only(c.node), "t.xml"))
		r.expect(t, c.want)
	}
}

func TestOptionsAreChecked(t *testing.T) {
	require.ErrorContains(t, new(robot).load(t, only(`<RateController hz="-1"><a/></RateController>`), "t.xml"),
		`t.xml:1: option "hz" of RateController must be 0 or more, not -1`)
	require.ErrorContains(t, new(robot).load(t, only(`<RecoveryNode number_of_retries="-1"><a/><b/></RecoveryNode>`), "t.xml"), "0 or more")
}

func TestEndlessRecoveryStillEndsItsTick(t *testing.T) {
	r := &robot{scripts: map[string]string{"a": "F"}, quiet: func(string) bool { return true }}
	require.NoError(t, r.load(t, only(`<RecoveryNode number_of_retries="inf"><a/><b/></RecoveryNode>`), "t.xml"))
	r.expect(t, "R | R")
}

func TestCourierReplansRecoversAndGivesUp(t *testing.T) {
	r := &robot{scripts: map[string]string{"Walk": "RRRRRF", "StepBack": "RS"}}
	require.NoError(t, r.load(t, os.DirFS("testdata"), "courier.xml"))
	r.expect(t, "Plan Walk R | Walk R | Walk R | Walk R | Plan Walk R")
	r.expect(t, "Walk StepBack R | StepBack Plan Walk LookAround Plan Walk F")
}

// realTrees returns Nav2's own files, which are not part of this project.
func realTrees(t *testing.T) fs.FS {
	fsys := os.DirFS("../../../shared/nav2")
	if _, err := fs.Stat(fsys, "trees"); err != nil {
		t.Skip("Nav2's trees are not in ../shared/nav2")
	}
	return fsys
}

func TestRealTreesDrawAndRun(t *testing.T) {
	fsys := realTrees(t)
	needs := map[string]string{
		"trees/follow_point.xml":                                             "GoalUpdater",
		"trees/navigate_w_replanning_distance.xml":                           "DistanceController",
		"trees/navigate_w_replanning_only_if_goal_is_updated.xml":            "GoalUpdatedController",
		"trees/navigate_to_pose_w_replanning_goal_patience_and_recovery.xml": "PathLongerOnApproach",
	}
	names, err := fs.Glob(fsys, "trees/*.xml")
	require.NoError(t, err)
	require.Greater(t, len(names), len(needs))
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			defs, err := btxml.Sketch(fsys, name, nil)
			require.NoError(t, err)
			source, err := fs.ReadFile(fsys, name)
			require.NoError(t, err)
			text := string(source)
			elements := strings.Count(text, "<") - strings.Count(text, "</") - strings.Count(text, "<!--")
			assert.Len(t, view.Describe(defs[0], defs...).Nodes, elements-2, "one node for each element but root and BehaviorTree")

			r := &robot{scripts: map[string]string{"ArePosesNear": "F"}}
			if err := r.load(t, fsys, name, "nav2_tree_nodes.xml"); needs[name] != "" {
				require.ErrorContains(t, err, `there is no control node or decorator named "`+needs[name])
			} else {
				require.NoError(t, err)
				assert.Regexp(t, `(FollowPath|Spin) S`, r.play(t, 3))
			}
		})
	}
}

func TestRealDefaultTree(t *testing.T) {
	r := &robot{
		scripts: map[string]string{
			"IsGoalNearby": "F", "GlobalUpdatedGoal": "F", "GoalUpdated": "F", "FollowPath": "R", "Spin": "RS", "Wait": "RS", "BackUp": "RS",
		},
		quiet: func(name string) bool {
			return !slices.Contains([]string{"ComputePathToPose", "FollowPath", "ClearEntireCostmap", "Spin", "Wait", "BackUp"}, name)
		},
	}
	require.NoError(t, r.load(t, realTrees(t), "trees/navigate_to_pose_w_replanning_and_recovery.xml"))
	second := "ComputePathToPose FollowPath R | FollowPath R | FollowPath R | FollowPath R"
	r.expect(t, second+" | "+second+" | ComputePathToPose FollowPath R")

	r.scripts["FollowPath"] = "FR" // one failure of the controller is mended on the spot
	r.expect(t, "FollowPath ClearLocalCostmap-Context FollowPath R")

	r.scripts["FollowPath"] = "F"
	attempt := "ComputePathToPose FollowPath ClearLocalCostmap-Context FollowPath"
	r.expect(t, "FollowPath ClearLocalCostmap-Subtree ClearGlobalCostmap-Subtree "+attempt+" Spin R")
	r.expect(t, "Spin "+attempt+" Wait R")
	r.expect(t, "Wait "+attempt+" BackUp R")
	r.expect(t, "BackUp F")
}
