package bt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/btlua/btlua/bt"
)

func testKinds() []*bt.Kind {
	rotate := &bt.Kind{ // one child for each run, in turn
		Name: "rotate", MinChildren: 1, MaxChildren: bt.Many, Cells: []bt.Cell{{Kept: true, Child: true}},
		Tick: func(c bt.Control) bt.Status {
			i := int(c.Cell(0))
			s := c.Tick(i)
			if s != bt.Running {
				i = (i + 1) % c.Children()
			}
			c.SetCell(0, int64(i))
			return s
		},
	}
	patience := &bt.Kind{ // gives up on its child after some ticks
		Name: "patience", MinChildren: 1, MaxChildren: 1, Cells: []bt.Cell{{}},
		Options: []bt.Param{{Name: "ticks", Type: bt.CountType, Default: bt.Number(2)}},
		Tick: func(c bt.Control) bt.Status {
			s := c.Tick(0)
			if c.SetCell(0, c.Cell(0)+1); s == bt.Running && float64(c.Cell(0)) >= c.Number("ticks") && !c.Locked(0) {
				return bt.Failure
			}
			return s
		},
	}
	holder := &bt.Kind{ // retries its child, which keeps its cells meanwhile
		Name: "holder", MinChildren: 1, MaxChildren: 1, HoldsChildren: true,
		Tick: func(c bt.Control) bt.Status {
			if c.Tick(0) == bt.Success {
				return bt.Success
			}
			return bt.Running
		},
	}
	scripted := &bt.Kind{ // does what its options say
		Name: "scripted", MaxChildren: bt.Many, Options: []bt.Param{{Name: "tick"}, {Name: "halt"}},
		Tick: func(c bt.Control) bt.Status { return c.Option("tick").Object().(func(bt.Control) bt.Status)(c) },
		Halt: func(c bt.Control) {
			if halt, ok := c.Option("halt").Object().(func(bt.Control)); ok {
				halt(c)
			}
		},
	}
	return []*bt.Kind{rotate, patience, holder, scripted}
}

func scripted(tick func(bt.Control) bt.Status, children ...bt.Element) *bt.Node {
	return bt.New("scripted", children...).With("tick", tick)
}

func TestCustomKinds(t *testing.T) {
	first := func(c bt.Control) bt.Status { return c.Tick(0) }
	logHalt := func(c bt.Control) { note(bt.Run(c), "-kind") }
	runs{
		"a kept cell outlasts a run and a halt": {
			bt.Guard(cond("c", "SSFS"), bt.New("rotate", act("a", "S"), act("b", "RS"))), "c a S | c b R | c -b F | c b S | c a S",
		},
		"another cell does not, and a child left running is halted": {
			bt.New("patience", act("a", "R")), "a R | a -a F | a R | a -a F",
		},
		"a kind can see a lock": {bt.New("patience", firm("a", "R")), "a R | a R | a R"},
		"Halt follows the children's exits": {
			bt.Guard(cond("c", "SF"), scripted(first, act("a", "R")).With("halt", logHalt)), "c a R | c -a -kind F | c F",
		},
		"a held child keeps its cells until its holder ends": {
			bt.New("holder", bt.New("patience", act("a", "FRSR"))), "a R | a -a R | a S | a R | a -a R",
		},
		"a panic halts the children": {
			scripted(func(c bt.Control) bt.Status { c.Tick(0); panic("oops") }, act("a", "R")), "a -a E | a -a E",
		},
		"a child's error is the child's": {scripted(first, act("a", "RE")).With("halt", logHalt), "a R | a !a -kind E"},
		"a panic in Halt is an error, once": {
			bt.Guard(cond("c", "SF"), scripted(first, act("a", "R")).With("halt", func(c bt.Control) { logHalt(c); panic("oops") })),
			"c a R | c -a -kind E | c F",
		},
		"so is no status":       {scripted(func(bt.Control) bt.Status { return 0 }), "E"},
		"and a missing child":   {scripted(first), "E"},
		"and an unknown option": {scripted(func(c bt.Control) bt.Status { return bt.Status(c.Number("x")) }), "E"},
	}.check(t)

	t.Run("a number from the blackboard is read at the start", func(t *testing.T) {
		n := spawn(t, bt.New("patience", act("a", "R")).With("ticks", bt.From("n")))
		n.set("n", 3).expect("a R").set("n", 1).expect("a R | a -a F | a -a F")
	})
}

func TestAddKindRefuses(t *testing.T) {
	tick := func(bt.Control) bt.Status { return bt.Success }
	for want, k := range map[string]*bt.Kind{
		`the name "sequence" is not free`:   {Name: "sequence", Tick: tick},
		`the name "action" is not free`:     {Name: "action", Tick: tick},
		`the name "" is not free`:           {Tick: tick},
		`the kind "k" has no Tick`:          {Name: "k"},
		"has MinChildren above MaxChildren": {Name: "k", Tick: tick, MinChildren: 1},
	} {
		assert.ErrorContains(t, bt.NewLibrary().AddKind(k), want)
	}
}
