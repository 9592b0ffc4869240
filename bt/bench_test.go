package bt_test

import (
	"fmt"
	"testing"

	"github.com/btlua/btlua/bt"
)

// villager is a tree of a usual size. With extra, it has a branch that moves the state of all the others.
func villager(extra bool) *bt.Definition {
	need := func(key string) bt.Element {
		work := bt.Action("work", func(bt.Run) bt.Status { return bt.Running })
		work.Exit = func(bt.Run) {}
		return bt.Guard(bt.Is(key, true), bt.Sequence(bt.Wait(sec), bt.Timeout(60*sec, work)).Memory()).Named(key)
	}
	needs := []bt.Element{need("afraid"), need("hungry"), bt.Cooldown(9*sec, need("tired")), need("busy")}
	if extra {
		needs = append([]bt.Element{need("ill")}, needs...)
	}
	return define("villager", bt.Selector(needs...), "busy", true, "home_x", 1.5, "home_y", 2.5, "coins", 3, "job", "smith")
}

// perAgent runs the round that prepare returns over crowds of two sizes, and reports the time for each agent.
func perAgent(b *testing.B, def *bt.Definition, prepare func(*testing.B, *bt.Crowd, []*bt.Agent) (round func() error)) {
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			crowd, tree, agents := bt.NewCrowd(), revise(b, nil, def).New, make([]*bt.Agent, size)
			for i := range agents {
				agents[i], _ = crowd.Spawn(tree, nil)
			}
			for range 3 {
				_ = crowd.Tick(sec)
			}
			round := prepare(b, crowd, agents)
			b.ReportAllocs()
			for b.Loop() {
				if err := round(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/agent")
		})
	}
}

func ticking(_ *testing.B, crowd *bt.Crowd, _ []*bt.Agent) func() error {
	return func() error { return crowd.Tick(sec / 60) }
}

func BenchmarkTick(b *testing.B) { perAgent(b, villager(false), ticking) }

func BenchmarkResting(b *testing.B) {
	perAgent(b, define("sleeper", bt.Selector(bt.Received("alarm"), bt.Race(bt.Await("dawn"), bt.Wait(1e6*sec)))), ticking)
}

func BenchmarkMachine(b *testing.B) {
	work := bt.Action("work", func(bt.Run) bt.Status { return bt.Running })
	perAgent(b, define("sentry", bt.Machine("patrol",
		bt.State("patrol", work), bt.State("fight", work), bt.State("stunned", bt.Wait(sec)),
		bt.Transition{To: "stunned", Event: "stun"}, bt.Transition{From: from("patrol"), To: "fight", When: bt.Is("enemy", nil)},
	)), ticking)
}

// BenchmarkGrowth gives each agent a job that no agent has had, so that the tree grows by 27 nodes for each.
func BenchmarkGrowth(b *testing.B) {
	for _, size := range []int{100, 1000} {
		var defs []*bt.Definition
		for i := range size {
			defs = append(defs, define(fmt.Sprint("job", i), villager(false).Root))
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				crowd, tree := bt.NewCrowd(), compile(b, bt.SubtreeFrom("job"), defs...)
				for _, def := range defs {
					_, _ = crowd.Spawn(tree, nil, bt.WithValue("job", def.Name))
				}
				if err := crowd.Tick(sec); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size), "µs/job")
		})
	}
}

func saveAll(agents []*bt.Agent, saves [][]byte) (err error) {
	for i := 0; i < len(agents) && err == nil; i++ {
		saves[i], err = agents[i].Save()
	}
	return err
}

func BenchmarkSave(b *testing.B) {
	perAgent(b, villager(false), func(_ *testing.B, _ *bt.Crowd, agents []*bt.Agent) func() error {
		saves := make([][]byte, len(agents))
		return func() error { return saveAll(agents, saves) }
	})
}

func BenchmarkRestore(b *testing.B) {
	perAgent(b, villager(false), func(_ *testing.B, _ *bt.Crowd, agents []*bt.Agent) func() error {
		saves := make([][]byte, len(agents))
		err := saveAll(agents, saves)
		return func() error {
			for i := 0; i < len(agents) && err == nil; i++ {
				err = agents[i].Restore(saves[i])
			}
			return err
		}
	})
}

func BenchmarkApply(b *testing.B) {
	for _, edit := range []string{"same shape", "new shape"} {
		b.Run(edit, func(b *testing.B) {
			perAgent(b, villager(false), func(b *testing.B, crowd *bt.Crowd, agents []*bt.Agent) func() error {
				extra := false
				return func() error {
					extra = !extra && edit == "new shape"
					_, err := crowd.Apply([]*bt.Revision{revise(b, agents[0].Tree(), villager(extra))}, nil)
					return err
				}
			})
		})
	}
}
