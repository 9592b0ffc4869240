// Package nav2 has the four control nodes that the trees of Nav2, the ROS navigation stack, are built on. It uses only
// the public API of package bt, and so is also the worked example of a host's own kinds.
package nav2

import (
	"math"

	"github.com/btlua/btlua/bt"
)

// Kinds returns PipelineSequence, RecoveryNode, RoundRobin and RateController, for [bt.Library.AddKind].
func Kinds() []*bt.Kind {
	return []*bt.Kind{pipelineSequence(), recoveryNode(), roundRobin(), rateController()}
}

func pipelineSequence() *bt.Kind {
	const furthest = 0
	return &bt.Kind{
		Name: "PipelineSequence", MinChildren: 1, MaxChildren: bt.Many,
		Doc:   "A sequence that goes on ticking the children before the furthest one that it has reached.",
		Cells: []bt.Cell{furthest: {Child: true}},
		// A RateController must remember its last success, or it would tick its child every time.
		HoldsChildren: true,
		Tick: func(c bt.Control) bt.Status {
			if c.First() {
				c.SetCell(furthest, 0)
			}
			start, reached := 0, int(c.Cell(furthest))
			if c.Locked(reached) {
				start = reached
			}
			for i := start; i < c.Children(); i++ {
				switch s := c.Tick(i); {
				case s == bt.Failure:
					return bt.Failure
				case s == bt.Running && i >= reached:
					c.SetCell(furthest, int64(i))
					return bt.Running
				}
			}
			return bt.Success
		},
	}
}

// retriesPerTick ends a tick in which both children of a RecoveryNode keep answering at once.
const retriesPerTick = 100

func recoveryNode() *bt.Kind {
	const work, recovery = 0, 1
	const retries = 0
	return &bt.Kind{
		Name: "RecoveryNode", MinChildren: 2, MaxChildren: 2,
		Doc:     "When its first child fails, runs the second and, if that succeeds, the first again.",
		Options: []bt.Param{{Name: "number_of_retries", Type: bt.NumberType, Default: bt.Number(1), Doc: "How often it may recover."}},
		Check: func(_ string, n float64) string {
			if n < 0 || n != math.Trunc(n) {
				return "a whole number, 0 or more"
			}
			return ""
		},
		Cells: []bt.Cell{retries: {}},
		Tick: func(c bt.Control) bt.Status {
			if c.First() {
				c.SetCell(retries, 0)
			}
			for range retriesPerTick {
				if !c.Running(recovery) {
					s := c.Tick(work)
					if s != bt.Failure || float64(c.Cell(retries)) >= c.Number("number_of_retries") {
						return s
					}
				}
				if s := c.Tick(recovery); s != bt.Success {
					return s
				}
				c.SetCell(retries, c.Cell(retries)+1)
			}
			return bt.Running
		},
	}
}

func roundRobin() *bt.Kind {
	const turn, failures = 0, 1
	restart := func(c bt.Control) { c.SetCell(turn, 0) }
	return &bt.Kind{
		Name: "RoundRobin", MinChildren: 1, MaxChildren: bt.Many,
		Doc:     "Tries its children in turn until one succeeds, and starts from the one after that next time.",
		Options: []bt.Param{{Name: "wrap_around", Type: bt.BoolType, Default: bt.Bool(false), Doc: "Go on from the last child to the first."}},
		Cells:   []bt.Cell{turn: {Kept: true, Child: true}, failures: {}},
		Halt:    restart,
		Tick: func(c bt.Control) bt.Status {
			if c.First() {
				c.SetCell(failures, 0)
			}
			for count := int64(c.Children()); c.Cell(failures) < count; c.SetCell(failures, c.Cell(failures)+1) {
				s := c.Tick(int(c.Cell(turn)))
				if s == bt.Running {
					return s
				}
				next := (c.Cell(turn) + 1) % count
				if next == 0 && !c.Option("wrap_around").Truthy() {
					break
				}
				if c.SetCell(turn, next); s == bt.Success {
					return s
				}
			}
			restart(c)
			return bt.Failure
		},
	}
}

func rateController() *bt.Kind {
	const due = 0
	return &bt.Kind{
		Name: "RateController", MinChildren: 1, MaxChildren: 1,
		Doc:     "Starts its child again only when a period has passed since it last succeeded, and runs in between.",
		Options: []bt.Param{{Name: "hz", Type: bt.NumberType, Default: bt.Number(10), Doc: "Periods in a second."}},
		Check: func(_ string, hz float64) string {
			if hz < 0 {
				return "0 or more"
			}
			return ""
		},
		Cells: []bt.Cell{due: {}},
		Tick: func(c bt.Control) bt.Status {
			now := c.Agent().Now()
			if now < bt.Time(c.Cell(due)) {
				return bt.Running
			}
			s := c.Tick(0)
			if s == bt.Success {
				c.SetCell(due, int64(now.Add(1/c.Number("hz"))))
			}
			return s
		},
	}
}
