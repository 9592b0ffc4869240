package bt_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

// Scripted leaves that log what happens to them, and a way to state a whole run in one string.
//
// A script such as "RRS" gives the result of each call; its last letter repeats, and E raises an error. A tick's log
// lists `a` for a tick of a, `+a` for its enter, `-a` for a halt and `!a` for an exit by error. It ends with the tree's
// status, or with E if the tick returned an error. Ticks take a second each, and are separated by " | ".

const sec = time.Second

var errScripted = errors.New("scripted error")

// npc is an agent, and its own actor.
type npc struct {
	*bt.Agent
	t     *testing.T
	crowd *bt.Crowd
	log   []string
	calls map[string]int
}

func npcOf(r bt.Run) *npc { return r.Actor().(*npc) }

func note(r bt.Run, entry string) { npcOf(r).log = append(npcOf(r).log, entry) }

// plain is an action with no hooks.
func plain(id, script string) *bt.Leaf {
	return bt.Action(id, func(r bt.Run) bt.Status {
		note(r, id)
		letter := script[min(npcOf(r).calls[id], len(script)-1)]
		npcOf(r).calls[id]++
		if letter == 'E' {
			r.Abort(errScripted)
		}
		return bt.Status(strings.IndexByte("?SFR", letter))
	})
}

func cond(id, script string) *bt.Leaf {
	leaf := plain(id, script)
	leaf.Role = bt.ConditionRole
	return leaf
}

// act is an action that logs its halts.
func act(id, script string) *bt.Leaf {
	leaf := plain(id, script)
	leaf.Exit = func(r bt.Run) {
		if mark := map[bt.Outcome]string{bt.Halted: "-", bt.Errored: "!"}[r.Outcome()]; mark != "" {
			note(r, mark+id)
		}
	}
	return leaf
}

// entering is an action that logs its enters too.
func entering(id, script string) *bt.Leaf {
	leaf := act(id, script)
	leaf.Enter = func(r bt.Run) { note(r, "+"+id) }
	return leaf
}

func task(id string) *bt.Leaf {
	leaf := entering(id, "R")
	leaf.Role = bt.TaskRole
	return leaf
}

// firm is an uninterruptible act.
func firm(id, script string) *bt.Node { return act(id, script).Node().Uninterruptible() }

// do is an action that calls f and succeeds.
func do(f func(bt.Run)) *bt.Leaf {
	return bt.Action("do", func(r bt.Run) bt.Status {
		f(r)
		return bt.Success
	})
}

// say logs the value under a key.
func say(key string) *bt.Leaf {
	return do(func(r bt.Run) { note(r, r.Blackboard().Get(key).String()) })
}

func scored(key string, child bt.Element) *bt.Node {
	return bt.Option(func(r bt.Run) float64 {
		score, _ := bt.Get[float64](r.Blackboard(), key)
		return score
	}, child)
}

func define(name string, root bt.Element, defaults ...any) *bt.Definition {
	def := &bt.Definition{Name: name, Root: root, Blackboard: map[string]bt.Value{}}
	for i := 0; i < len(defaults); i += 2 {
		def.Blackboard[defaults[i].(string)] = bt.ValueOf(defaults[i+1])
	}
	return def
}

// library has the tests' own kinds, and these trees.
func library(t require.TestingT, defs ...*bt.Definition) *bt.Library {
	l := bt.NewLibrary()
	for _, k := range testKinds() {
		require.NoError(t, l.AddKind(k))
	}
	for _, def := range defs {
		require.NoError(t, l.AddTree(def))
	}
	return l
}

// revise compiles the first definition, which may use the others, as the next version of old.
func revise(t require.TestingT, old *bt.Tree, defs ...*bt.Definition) *bt.Revision {
	revision, err := library(t, defs...).Revise(old, defs[0])
	require.NoError(t, err)
	return revision
}

func compile(t require.TestingT, root bt.Element, subtrees ...*bt.Definition) *bt.Tree {
	return revise(t, nil, append([]*bt.Definition{define("tree", root)}, subtrees...)...).New
}

func spawn(t *testing.T, root bt.Element, subtrees ...*bt.Definition) *npc {
	t.Helper()
	return spawnIn(t, bt.NewCrowd(), compile(t, root, subtrees...))
}

func spawnIn(t *testing.T, crowd *bt.Crowd, tree *bt.Tree, options ...bt.SpawnOption) *npc {
	t.Helper()
	n := &npc{t: t, crowd: crowd, calls: map[string]int{}}
	var err error
	n.Agent, err = crowd.Spawn(tree, n, options...)
	require.NoError(t, err)
	return n
}

func (n *npc) set(key string, value any) *npc {
	require.NoError(n.t, n.Blackboard().Set(key, value))
	return n
}

func (n *npc) get(key string) any { return n.Blackboard().Get(key).Interface() }

// flush returns the log so far, and empties it.
func (n *npc) flush() string {
	text := strings.Join(n.log, " ")
	n.log = nil
	return text
}

func (n *npc) play(ticks int) string {
	logs := make([]string, ticks)
	for i := range logs {
		status, err := n.Tick(sec)
		letter := "?SFR"[status : status+1]
		if err != nil && status == bt.Failure {
			letter = "E"
		}
		n.log = append(n.log, letter)
		logs[i] = n.flush()
	}
	return strings.Join(logs, " | ")
}

// expect ticks once for each tick in want, and compares the logs.
func (n *npc) expect(want string) *npc {
	n.t.Helper()
	assert.Equal(n.t, want, n.play(strings.Count(want, "|")+1))
	return n
}

// problem ticks once, and returns the tick's error.
func (n *npc) problem() *bt.Diagnostic {
	n.t.Helper()
	status, err := n.Tick(sec)
	var d *bt.Diagnostic
	require.ErrorAs(n.t, err, &d)
	assert.Equal(n.t, bt.Failure, status)
	return d
}

type runs map[string]struct {
	root bt.Element
	want string
}

// check plays each run twice, since an observer sends every node down another path.
func (cases runs) check(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			spawn(t, c.root).expect(c.want)
			observed := spawn(t, c.root)
			observed.Explain(func(bt.Observation) {})
			observed.expect(c.want)
		})
	}
}
