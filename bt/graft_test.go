package bt_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func jobs(more ...*bt.Definition) []*bt.Definition {
	return append(more, define("miner", entering("dig", "RS"), "ore", 1), define("cook", entering("stir", "R")))
}

func TestAKeyNamesASubtree(t *testing.T) {
	n := spawn(t, bt.SubtreeFrom("job"), jobs()...).expect("F")
	assert.Nil(t, n.get("ore"))
	n.set("job", "miner").expect("+dig dig R").set("job", "cook").expect("dig S | +stir stir R")
	assert.EqualValues(t, 1, n.get("ore"))
	assert.Equal(t, `tree > subtree > subtree "cook" > stir`, n.Running()[0].Path())
	require.NoError(t, n.Halt())
	assert.Equal(t, "-stir", n.flush())

	problem := n.set("job", "minor").problem()
	assert.Equal(t, []string{"unknown-tree", `did you mean "miner"?`, "tree > subtree"}, []string{problem.Code, problem.Hint, problem.Node})
	assert.Equal(t, "bad-value", n.set("job", 7).problem().Code)
}

func TestAGraftSharesTheBlackboardAsAnySubtreeDoes(t *testing.T) {
	root := bt.SubtreeFrom("job").With("keys", map[string]string{"in": "out"}).With("values", map[string]any{"own": bt.From("given")})
	job := define("job", bt.Sequence(bt.Is("early", 1), bt.Set("in", bt.From("own")), bt.Set("late", 2)))
	n := spawn(t, root, job).set("job", "job").set("early", 1).set("given", 5).expect("S")
	assert.Equal(t, []any{5.0, 2.0, nil}, []any{n.get("out"), n.get("late"), n.get("own")})
}

func TestEachGraftKeepsItsOwnStateUntilFresh(t *testing.T) {
	once := func(name string) *bt.Definition { return define(name, bt.Limiter(1, plain(name, "S"))) }
	n := spawn(t, bt.SubtreeFrom("job"), once("a"), once("b"))
	n.set("job", "a").expect("a S | F").set("job", "b").expect("b S").set("job", "a").expect("F")
	spawn(t, bt.Fresh(bt.SubtreeFrom("job")), once("a")).set("job", "a").expect("a S | a S")
}

func TestATreeMayNameItselfButNotForEver(t *testing.T) {
	count := func(r bt.Run) {
		if depth := len(npcOf(r).log); depth == 3 {
			require.NoError(t, r.Blackboard().Set("job", nil))
		}
		note(r, "down")
	}
	root := bt.Sequence(do(count), bt.SubtreeFrom("job"))
	spawn(t, root).set("job", "tree").expect("down down down down F")

	n := spawn(t, bt.SubtreeFrom("job")).set("job", "tree")
	assert.Equal(t, "too-deep", n.problem().Code)
	assert.Len(t, n.Tree().Nodes(), 1+2*bt.MaxNesting)
}

func TestAGraftGoesOnAcrossVersions(t *testing.T) {
	n := spawn(t, bt.SubtreeFrom("job"), jobs()...).set("job", "miner").expect("+dig dig R | dig S").set("job", "cook").expect("+stir stir R")
	n.set("job", "miner")
	next := define("tree", bt.SubtreeFrom("job").With("isolated", false))
	bothWays(n, func(n *npc) { n.expect("stir R") }, jobs(next)...)

	assert.Equal(t, 1, n.reload(next, jobs()[0]), "its tree is gone")
	n.expect("-stir +dig dig S")
}

func TestAReloadMovesAgentsOnEveryCopyOfATree(t *testing.T) {
	writer := func(name string) *bt.Definition {
		return define(name, bt.Sequence(bt.Set(name, 1), entering(name, "RS"), say(name)).Memory())
	}
	root := bt.SubtreeFrom("job").With("isolated", true)
	unemployed := spawn(t, root, writer("a"), writer("b"))
	tree := unemployed.Tree()
	early := spawnIn(t, unemployed.crowd, tree).set("job", "a").expect("+a a R")
	revision := revise(t, tree, define("tree", root, "new", 2), writer("a"), writer("b"))
	spawnIn(t, unemployed.crowd, tree).set("job", "tree").expect("F")
	late := spawnIn(t, unemployed.crowd, tree).set("job", "b").expect("+b b R")
	assert.Same(t, tree, late.Tree().Origin())

	_, err := late.crowd.Apply([]*bt.Revision{revision}, nil)
	require.NoError(t, err)
	for _, n := range []*npc{unemployed, early, late} {
		assert.Same(t, revision.New, n.Tree().Origin())
		assert.EqualValues(t, 2, n.get("new"))
	}
	early.expect("a 1 S")
	late.expect("b 1 S")
}

func TestWorkersGrowOneTreeTogether(t *testing.T) {
	const jobs = 20
	var defs []*bt.Definition
	for i := range jobs {
		defs = append(defs, define(fmt.Sprint("job", i), bt.Sequence(bt.Set(fmt.Sprint("did", i), true), bt.Wait(sec))))
	}
	crowd, tree := bt.NewParallelCrowd(4), compile(t, bt.SubtreeFrom("job"), defs...)
	for i := range 500 {
		_, err := crowd.Spawn(tree, nil, bt.WithValue("job", fmt.Sprint("job", i*7%jobs)))
		require.NoError(t, err)
	}
	require.NoError(t, crowd.Tick(sec))
	for agent := range crowd.Agents() {
		assert.True(t, agent.Blackboard().Get(fmt.Sprint("did", (agent.ID()-1)*7%jobs)).Truthy())
	}
	assert.Len(t, tree.Latest().Nodes(), 1+4*jobs)
}
