package bt_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func TestASelectorWithEveryLooksOnlyThatOftenOrOnAnEvent(t *testing.T) {
	n := spawn(t, bt.Selector(cond("c", "F"), act("a", "R")).With("every", 3)).expect("c a R | a R | a R | c a R")
	n.emit("noise", nil).expect("c a R | a R | a R | c a R")
	every := func(children ...bt.Element) *bt.Node { return bt.Selector(children...).With("every", 2) }
	runs{
		"a child that fails gives way to the next": {every(cond("c", "F"), plain("a", "RF"), act("b", "R")), "c a R | a b R | c a b R"},
		"it looks when it starts":                  {every(cond("c", "F"), act("a", "S")), "c a S | c a S"},
		"it wakes from a rest":                     {every(cond("c", "FS"), bt.Idle()), "c R | R | c S"},
		"it waits for what is uninterruptible":     {every(cond("c", "F"), firm("f", "RRRF"), bt.Idle()), "c f R | f R | f R | f R | c f R"},
		"nothing in it may run":                    {every(cond("c", "F")), "c F | c F"},
	}.check(t)
}

func TestAUtilityWithEveryScoresOnlyThatOften(t *testing.T) {
	n := spawn(t, bt.Utility(scored("a", act("a", "R")), scored("b", act("b", "RF"))).With("every", 2)).set("a", 1).expect("a R")
	n.set("b", 2).expect("a R | -a b R | b a R")
}

func TestRestart(t *testing.T) {
	n := spawn(t, bt.RestartOn("k", entering("a", "R"))).expect("+a a R")
	n.set("k", 1).expect("-a +a a R").set("k", 1).expect("a R").set("k", nil).expect("-a +a a R | a R")

	n.set("k", []int{1}).expect("-a +a a R")
	bothWays(n, func(n *npc) { n.expect("a R") }, n.Tree().Definition())
	n.Visit(func(bt.Site, bt.Value) bt.Value { return bt.Value{} })
	n.expect("-a +a a R")

	spawn(t, bt.RestartOn("k", bt.Sequence(bt.Set("k", 1), entering("a", "R")).Memory())).expect("+a a R | a R")

	n = spawn(t, bt.RestartOn("k", bt.Sequence(firm("f", "RRSR"), act("a", "R")).Memory())).expect("f R")
	n.set("k", 1).expect("f R | f a R | -a f R")
}

func TestFresh(t *testing.T) {
	fight := func(taunt *bt.Node) *bt.Node {
		return bt.Guard(cond("c", "SSFS"), bt.Fresh(bt.Repeater(bt.ForceSuccess(taunt))))
	}
	taunt := bt.Limiter(1, act("t", "S"))
	runs{
		"a limiter gets its runs back": {fight(taunt), "c t R | c R | c F | c t R | c R"},
		"a cooldown is over":           {fight(bt.Cooldown(99*sec, act("t", "S"))), "c t R | c R | c F | c t R | c R"},
		"a group keeps what it shares": {fight(taunt.With("group", "g")), "c t R | c R | c F | c R"},
		"a leaf stays polled":          {bt.Selector(bt.Fresh(entering("a", "F")), act("w", "R")), "+a a w R | +a a w R"},
	}.check(t)
}

func TestAChecklistMayStartOverAfterAHalt(t *testing.T) {
	list := bt.New("checklist", plain("a", "S"), act("b", "FR")).With("halt_resets", true)
	spawn(t, bt.Guard(cond("c", "SSFS"), list)).expect("c a b F | c b R | c -b F | c a b R")
}

func handling(def *bt.Definition, events ...string) *bt.Definition {
	def.On = map[string]bt.Handler{}
	for _, event := range events {
		def.On[event] = func(r bt.Run, payload bt.Value) {
			if note(r, fmt.Sprint(def.Name, ":", event, payload)); payload.Equal(bt.Number(-1)) {
				r.Abort(errScripted)
			}
			_ = r.Blackboard().SetValue("last", payload)
		}
	}
	return def
}

func TestHandlersSeeEveryEvent(t *testing.T) {
	root := bt.Sequence(act("a", "RS"), bt.Subtree("inner").With("isolated", true)).Memory()
	defs := []*bt.Definition{handling(define("outer", root), "hit"), handling(define("inner", act("b", "R")), "hit", "say")}
	n := spawnIn(t, bt.NewCrowd(), revise(t, nil, defs...).New)
	n.emit("hit", 1).emit("say", 2).emit("hit", 3).expect("outer:hit1 outer:hit3 a R | a b R")
	n.emit("hit", 4).emit("say", 5).expect("outer:hit4 inner:hit4 inner:say5 b R")
	assert.EqualValues(t, 4, n.get("last"), "the subtree wrote a key of its own")

	require.NoError(t, n.Interrupt("say", 6))
	n.expect("inner:say6 -b a b R")
	n.emit("say", -1).emit("hit", 7).emit("hit", 8).expect("inner:say-1 -b E")
	n.emit("hit", 9).expect("outer:hit7 outer:hit8 outer:hit9 a b R")
}

func TestRenamingKeysDoesNotGrowAgents(t *testing.T) {
	version := func(i int) (*bt.Definition, *bt.Key) {
		key := new(bt.Key)
		return define("tree", &bt.Leaf{Name: "a", Bind: func(u *bt.Use) bt.Behavior {
			*key = u.Key(fmt.Sprint("key", i))
			return bt.Behavior{Tick: func(r bt.Run) bt.Status {
				note(r, r.Get(*key).String())
				r.Set(*key, bt.Number(float64(i)))
				return bt.Success
			}}
		}}), key
	}
	def, _ := version(0)
	n, slots := spawn(t, def.Root).expect("nil S"), map[bt.Key]bool{}
	for i := 1; i <= 20; i++ {
		def, key := version(i)
		n.reload(def)
		slots[*key] = true
		n.expect("nil S")
	}
	assert.Len(t, slots, 2)
	assert.EqualValues(t, 7, n.get("key7"))
	def, _ = version(3)
	n.reload(def)
	n.expect("3 S")
}

func TestASubtreesDefaultsMayBeKeptPrivate(t *testing.T) {
	use := bt.Subtree("inner").With("private_prefix", "_")
	use.PrivateDefaults = true
	spawn(t, use, define("inner", bt.Sequence(say("shared"), say("_own")), "shared", 1, "_own", 2)).expect("nil 2 S")
}
