package luabridge_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// Settler is an actor that keeps a diary.
type Settler struct {
	ID        int      `lua:"id,readonly"`
	Pos       Point    `lua:"pos,shared"`
	Neighbour *Settler `lua:"neighbour,shared"`
	diary     []string
}

type Gift struct {
	From *Settler `lua:"from"`
	Gold int      `lua:"gold"`
}

// settlement is a codec that knows settlers by their places.
type settlement []*Settler

func newSettlement(count int) settlement {
	s := make(settlement, count)
	for i := range s {
		s[i] = &Settler{ID: i, Pos: Point{X: float64(i)}}
	}
	for i := range s {
		s[i].Neighbour = s[(i*7+1)%count]
	}
	return s
}

func (settlement) Encode(value any) ([]byte, error) {
	if settler, ok := value.(*Settler); ok {
		return strconv.AppendInt(nil, int64(settler.ID), 10), nil
	}
	return nil, errStranger
}

func (s settlement) Decode(data []byte) (any, error) {
	id, err := strconv.Atoi(string(data))
	if err != nil || id < 0 || id >= len(s) {
		return nil, errors.New("there is no such settler")
	}
	return s[id], nil
}

func (s settlement) options(more ...luabridge.Option) []luabridge.Option {
	return append(more, luabridge.Codec(s), luabridge.Expose[Point](nil), luabridge.Expose[Gift](nil),
		luabridge.Expose[Settler](luabridge.Methods{"note": func(s *Settler, words ...any) { s.diary = append(s.diary, fmt.Sprint(words)) }}))
}

// deeds are what a settler's task is made of. Between them they hold every sort of thing that lies between agents.
var deeds = []string{
	`run:sleep(math.random() / 2)`,
	`run:yield()`,
	`purse = purse + haggle(run, math.random(3))`,
	`local gift = run:await("gift") actor:note(gift.from.id, gift.gold) met[gift.from] = (met[gift.from] or 0) + 1`,
	`bt.send(actor.neighbour, "gift", { from = actor, gold = purse, mood = MOODS[math.random(2)] })`,
	`bt.squad.plan = { by = actor, at = actor.pos } bt.squad:add("deeds", 1)`,
	`actor:note(bb.plan == bt.squad.plan, bt.squad.deeds) bb.plan = bt.squad.plan`,
	`if bt.squad:claim("well") then run:yield() actor:note("drinks") bt.squad:release("well") end`,
	`bt.squad:claim("gate") run:sleep(0.5)`,
	`for other, times in pairs(met) do run:yield() actor:note(other.id, times) end`,
	`bb.count = bb.count or counter() actor:note(bb.count(), bb.count == count, count())`,
	`actor:note(bb.mood == MOODS[1]) bb.mood = MOODS[math.random(2)]`,
	`bt.emit("echo", met) run:yield() actor:note(bt.events("echo")[1] == met)`,
	`if math.random(9) == 1 then error("robbed") end`,
}

func settlers(body []string) folder {
	return folder{"t.lua": `local MOODS = { { name = "calm" }, { name = "cross" } }
		local function counter() local n = 0 return function() n = n + 1 return n end end
		local function haggle(run, rounds) local won = 0 for i = 1, rounds do run:yield() won = won + i end return won end
		local live = bt.task("live", { exit = function(actor, _, _, run) actor:note("exit", run.outcome, run.days) end,
			tick = function(actor, bb, _, run)
				local purse, met, count = 0, {}, counter()
				for day = 1, 3 do
					run.days = day
					do ` + strings.Join(body, " end\ndo ") + ` end
					actor:note(day, purse, bb.now)
					run:yield()
				end
			end })
		bt.tree { name = "firm", bt.sequence { memory = true, live { interruptible = false }, bt.wait { seconds = 0.25, jitter = 1 } } }
		return bt.tree { name = "t", bt.selector { bt.received { event = "alarm" }, bt.cooldown { seconds = 1, live } } }`}
}

// meddle is what the host does to one agent between ticks.
func meddle(t require.TestingT, g *game, dice *rand.Rand) {
	agents := collect(g)
	agent := agents[dice.IntN(len(agents))]
	settler, _ := agent.Actor().(*Settler)
	var err error
	switch dice.IntN(9) {
	case 0:
		agent.Pause()
	case 1:
		agent.Resume()
	case 2:
		agent.SetInterval(1 + dice.IntN(3))
	case 3:
		agent.Join(g.Crowd().Squad(strconv.Itoa(dice.IntN(3))))
	case 4:
		err = agent.Interrupt("alarm", map[string]any{"near": settler})
	case 5:
		err = g.SetTree(agent, []string{"t", "firm"}[dice.IntN(2)])
	case 6:
		err = agent.Close()
		g.spawn(settler, bt.WithSquad("0"))
	default:
		err = agent.Emit("gift", Gift{settler.Neighbour, dice.IntN(9)})
	}
	require.NoError(t, err)
}

// playWorld returns all that a world does. If it is disturbed, it moves to a new runtime after every tick.
func playWorld(t require.TestingT, scripts folder, count int, seed uint64, workers int, disturbed bool) (told []string) {
	const ticks = 12
	people, dice := newSettlement(count), rand.New(rand.NewPCG(seed, 0))
	options := people.options(luabridge.Workers(workers))
	g := must(newGame(t, scripts, options...))
	for _, settler := range people {
		g.spawn(settler, bt.WithSquad(strconv.Itoa(settler.ID%2)))
	}
	for range ticks {
		for range 1 + count/4 {
			meddle(t, g, dice)
		}
		for _, problem := range bt.DiagnosticsOf(g.Tick(frame)) {
			require.Contains(t, problem.Message, "robbed")
			told = append(told, problem.Agent.Label())
		}
		if disturbed {
			save := saveAll(t, g)
			g = must(newGame(t, scripts, options...))
			_, err := g.RestoreAll(bytes.NewReader(save))
			require.NoError(t, err)
		}
	}
	for _, settler := range people {
		told = append(told, strings.Join(settler.diary, " "))
	}
	for a := range g.Agents() {
		told = append(told, fmt.Sprint(a.Label(), a.Now(), a.Status(), len(a.Running()), a.Random(), maps.Collect(a.Blackboard().All())))
	}
	for _, s := range g.Crowd().Squads() {
		told = append(told, fmt.Sprint(s.Name(), len(s.Members()), len(maps.Collect(s.Claims())), maps.Collect(s.All())))
	}
	return told
}

func TestAWorldRestoredAfterEveryTickDoesWhatItDoesUndisturbed(t *testing.T) {
	forAll(t, func(t *rapid.T) {
		scripts := settlers(rapid.SliceOfN(rapid.SampledFrom(deeds), 2, 8).Draw(t, "deeds"))
		count, seed := rapid.IntRange(1, 9).Draw(t, "settlers"), rapid.Uint64().Draw(t, "seed")
		workers := rapid.SampledFrom([]int{0, 1, 2, 8}).Draw(t, "workers")
		require.Equal(t, playWorld(t, scripts, count, seed, workers, false), playWorld(t, scripts, count, seed, workers, true))
	})
}

// It takes some hundreds of agents to keep eight workers busy.
func TestALargeWorldIsTheSameRestoredWithAnyNumberOfWorkers(t *testing.T) {
	for seed := range uint64(2) {
		body := slices.Clone(deeds)
		rand.New(rand.NewPCG(seed, 1)).Shuffle(len(body), func(i, j int) { body[i], body[j] = body[j], body[i] })
		want := playWorld(t, settlers(body), 500, seed, 1, false)
		for _, workers := range []int{1, 2, 8} {
			require.Equal(t, want, playWorld(t, settlers(body), 500, seed, workers, true), "%d workers", workers)
		}
	}
}

func saveAll(t require.TestingT, g *game, agents ...*bt.Agent) []byte {
	var save bytes.Buffer
	require.NoError(t, g.SaveAll(&save, agents...))
	return save.Bytes()
}

// busySettlers returns a world in which every agent is in the middle of a task.
func busySettlers(t require.TestingT, count int, body ...string) (g *game, empty func(require.TestingT) *game) {
	people := newSettlement(count)
	empty = func(t require.TestingT) *game {
		return must(newGame(t, settlers(body), people.options()...))
	}
	g = empty(t)
	for _, settler := range people {
		g.spawn(settler, bt.WithSquad(strconv.Itoa(settler.ID/5)))
	}
	g.play(2)
	return g, empty
}

func TestAPartyCrossesToAnotherRuntime(t *testing.T) {
	g, empty := busySettlers(t, 3, `purse = purse + 100 bt.squad:add("paid", 1) run:sleep(1)`)
	agents, next := collect(g), empty(t)
	party, err := next.RestoreAll(bytes.NewReader(saveAll(t, g, agents[2], agents[0])))
	require.NoError(t, err)
	next.play(3)
	for i, id := range []int{2, 0} {
		require.Same(t, agents[id].Actor(), party[i].Actor())
		require.Equal(t, []string{"[1 100 1.25]"}, party[i].Actor().(*Settler).diary)
	}
	require.Equal(t, "3", next.Crowd().Squad("0").Get("paid").String())

	_, err = mode{T: t}.load(folder{"t.lua": `bt.tree { name = "u", bt.idle }`}).RestoreAll(bytes.NewReader(saveAll(t, g)))
	require.ErrorContains(t, err, `"t"`)
	require.ErrorContains(t, g.SetTree(agents[0], "form"), `did you mean "firm"`)
	require.ErrorContains(t, next.SetTree(agents[0], "firm"), "another runtime")
}

// FuzzRestoreAll mends the checksum, so that damage reaches the reader, and whatever gets past that reaches scripts.
func FuzzRestoreAll(f *testing.F) {
	body := slices.Concat(deeds[4:7], deeds[10:13], deeds[2:4])
	g, empty := busySettlers(f, 2, body...)
	for range 3 {
		require.NoError(f, collect(g)[0].Emit("gift", []any{Gift{Gold: 1}, map[string]int{"a": 1}}))
		save := saveAll(f, g)
		f.Add(save[:len(save)-4])
		_ = g.Tick(frame)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		next := empty(t)
		if _, err := next.RestoreAll(bytes.NewReader(withChecksum(body))); err != nil {
			require.NotContains(t, err.Error(), "reading it panicked")
			require.Empty(t, collect(next))
			return
		}
		for range 3 {
			_ = next.Tick(frame)
			_ = next.SaveAll(io.Discard)
		}
		require.NoError(t, next.Reload())
	})
}

func withChecksum(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
}

func eachWorld(b *testing.B, round func(g *game, empty func(require.TestingT) *game, save []byte) error) {
	for _, count := range []int{10_000, 100_000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			g, empty := busySettlers(b, count, `met[actor.neighbour], bb.home, bb.mood = 1, actor.pos, MOODS[1] purse = haggle(run, 9)`)
			save := saveAll(b, g)
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, round(g, empty, save))
			}
			b.ReportMetric(float64(len(save)/count), "bytes/agent")
		})
	}
}

func BenchmarkSaveAll(b *testing.B) {
	eachWorld(b, func(g *game, _ func(require.TestingT) *game, _ []byte) error { return g.SaveAll(io.Discard) })
}

func BenchmarkRestoreAll(b *testing.B) {
	eachWorld(b, func(_ *game, empty func(require.TestingT) *game, save []byte) error {
		_, err := empty(b).RestoreAll(bytes.NewReader(save))
		return err
	})
}
