package luabridge_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

type (
	Trader struct {
		ID      int            `lua:"id,readonly"`
		Name    string         `lua:"name"`
		Gold    int            `lua:"gold"`
		Pos     Point          `lua:"pos,shared"`
		Sign    Sign           `lua:"sign,shared"`
		Shelves [][]int        `lua:"shelves,shared"`
		Rumour  any            `lua:"rumour,shared"`
		Own     Sign           `lua:"own"`
		Rows    [][]int        `lua:"rows"`
		Extra   any            `lua:"extra"`
		Ledger  Ledger         `lua:"ledger"`
		Stock   map[string]int `lua:"stock"`
		Purse   *Pack          `lua:"purse"`
		Corpse  Body           `lua:"corpse"`
		Horse   *Body          `lua:"horse"`
		Next    *Trader        `lua:"next"`
	}
	Sign struct {
		Prices []int `lua:"prices"`
	}
	Ledger map[string]int
)

var town = Ledger{"tax": 1}

func exposeTraders(workers int) []luabridge.Option {
	return []luabridge.Option{
		luabridge.Workers(workers), luabridge.Global("town", town), luabridge.Expose[Pack](nil, luabridge.Owned()),
		luabridge.Expose[Ledger](luabridge.Methods{"bump": func(l Ledger) { l["tax"]++ }}),
		luabridge.Expose[Trader](luabridge.Methods{
			"pay":     func(t *Trader, gold int) { t.Gold += gold },
			"display": func(t *Trader) [][]int { return t.Shelves },
			"town":    func(*Trader) Ledger { return town },
		}, luabridge.Shared("display")),
	}
}

func ringOfTraders(count int) []*Trader {
	traders := make([]*Trader, count)
	for i := range traders {
		traders[i] = &Trader{
			ID: i, Pos: Point{X: float64(i)}, Sign: Sign{[]int{1}}, Shelves: [][]int{{1}}, Rumour: []int{1}, Purse: &Pack{}, Horse: &Body{},
			Own: Sign{[]int{1}}, Rows: [][]int{{1}}, Ledger: Ledger{}, Stock: map[string]int{},
		}
	}
	for i, t := range traders {
		t.Next = traders[(i*7+1)%count]
	}
	return traders
}

func TestAnyNumberOfWorkersGivesTheSame(t *testing.T) {
	market := func(fee int) folder {
		return oneFile(fmt.Sprintf(`local FEE = { gold = %d }`, fee), `blackboard = { heard = "" }, bt.parallel { require "haggle",
			bt.repeater { bt.random_selector { bt.wait { seconds = 0.25, jitter = 1 }, bt.action("trade", function(actor, bb)
				bt.send(actor.next, "offer", { gold = math.random(9) + actor.next.pos.x, fee = FEE, from = actor.id, rows = actor.rows })
				actor.rows[1][1], actor.purse.gold = bb.now * 4, actor.purse.gold + 1
				bt.squad:add("deals", 0.1)
				bt.squad.last = { actor.id }
				if bt.squad:claim("stall") then actor:pay(100) bt.squad:release("stall") end
				if math.random(20) == 1 then error("cheated by " .. tostring(actor.next)) end
				return true end) } } }`).and("haggle.lua", `return bt.task("haggle", function(actor, bb, _, run) while true do
				local offer = run:await("offer")
				run:sleep(math.random() / 2)
				actor:pay(offer.gold - offer.fee.gold + offer.rows[1][1])
				bb.heard = bb.heard .. offer.from .. tostring({}) .. (bt.squad.last and bt.squad.last[1] or "") .. bt.squad:get("deals", 0)
			end end)`)
	}
	play := func(m mode, workers int) (results []any) {
		g, traders := m.load(market(1), exposeTraders(workers)...), ringOfTraders(600)
		for _, trader := range traders {
			g.spawn(trader, bt.WithSquad(fmt.Sprint(trader.ID%3))).SetInterval(1 + trader.ID%5/4)
		}
		for tick := range 14 {
			results = append(results, fmt.Sprint(g.Tick(frame)))
			if tick == 4 {
				g.edit(market(2))
			}
			for i, agent := range collect(g) {
				if tick == 8 && i%2 == 0 {
					require.NoError(m, agent.Restore(saveOf(m, agent)))
				} else if tick == 13 {
					results = append(results, saveOf(m, agent), traders[i].Gold, traders[i].Purse.Gold)
				}
			}
		}
		require.NotZero(m, traders[1].Gold)
		require.Len(m, g.Errors(), 1)
		require.Contains(m, g.Errors()[0].First.Message, "cheated by Trader{id = ")
		return results
	}
	want := play(mode{T: t}, 1)
	bothWays(t, func(m mode) {
		for _, workers := range []int{2, 3, 8} {
			require.Equal(m, want, play(m, workers))
		}
	})
}

func TestWorkersKeepAgentsApart(t *testing.T) {
	eachCase(t, map[string][2]string{
		"reading":                  {`bb.r = actor.next.gold`, `cannot read "gold" of another Trader`},
		"writing":                  {`actor.next.gold = 1`, `cannot set "gold" of another Trader`},
		"calling":                  {`actor.next:pay(1)`, `cannot call "pay" of another Trader`},
		"a borrowed method":        {`actor.pay(actor.next, 1)`, `cannot call "pay" of another Trader`},
		"a stored handle":          {`bb.t = { actor.next } bb.r = bb.t[1].gold`, "another Trader"},
		"writing through":          {`actor.next.corpse.hp = 1`, "another Trader"},
		"a type that is not Owned": {`actor.horse.hp = 1`, "another Body"},
		"copying through":          {`actor.corpse = actor.horse`, "cannot be copied through a handle"},
		"its own shared field":     {`actor.pos.x = 1`, "it is shared"},
		"its own name":             {`actor.name = "x"`, "it is shared"},
		"a shared list":            {`actor.next.shelves[1][1] = 2`, "read-only"},
		"a list in a copy":         {`local sign = actor.next.sign sign.prices[1] = 2`, "read-only"},
		"a list in an interface":   {`actor.next.rumour[1] = 2`, "read-only"},
		"a list in a loop":         {`for _, row in ipairs(actor.next.shelves) do row[1] = 2 end`, "read-only"},
		"a result":                 {`actor.next:display()[1][1] = 2`, "read-only"},
		"its own method's map":     {`actor:town().tax = 2`, "read-only"},
		"a global map":             {`town.tax = 2`, "read-only"},
		"a global map's method":    {`town:bump()`, `cannot call "bump"`},
		"a result's method":        {`actor:town():bump()`, `cannot call "bump"`},
		"the host's value":         {`bb.posts[1][1] = 2`, "read-only"},
		"another's bb":             {`bt.send(actor.next, "e", bb) for _, other in ipairs(bt.events("e")) do bb.r = other.now end`, "another's blackboard"},
		"a payload":                {`bt.send(actor.next, "e", { {} }) for _, t in ipairs(bt.events("e")) do t[1].x = 1 end`, "frozen"},
		"a view in a payload":      {`bt.send(actor.next, "e", { actor.rows }) for _, t in ipairs(bt.events("e")) do t[1][1][1] = 2 end`, "read-only"},
		"a squad's table":          {`bt.squad.t = {} if bt.squad.t then bt.squad.t.x = 1 end`, "frozen"},
		"a closure":                {`local t = {} bt.send(actor.next, "e", function() t.x = 1 end)`, "closure"},
		"a closure's counter":      {`bt.squad.f = { (function() local n = 0 return function() n = n + 1 end end)() }`, "closure"},
		"a closure's table":        {`bt.squad.f = (function(t) return function() return t end end)({})`, "closure"},
		"an iterator":              {`bt.squad.f = pairs(actor.stock)`, "closure"},
		"what is Owned":            {`bt.send(actor.next, "e", { purse = actor.purse })`, "belongs to one agent"},
		"a list as a key":          {`bt.send(actor.next, "e", { [actor.rows] = 1 }) for _, t in ipairs(bt.events("e")) do next(t)[1][1] = 2 end`, "read-only"},

		// These are allowed, since they take copies. The race detector, and the check of what is shared, see that.
		"storing a shared list":   {`actor.rows = actor.next.shelves actor.rows[1][1] = 2`},
		"storing its rows":        {`actor.rows = { actor.next:display()[1] } actor.rows[1][1] = 2`},
		"storing a shared struct": {`actor.own = actor.next.sign actor.own.prices[1] = 2`},
		"storing a global map":    {`actor.ledger = town actor.ledger.tax = 2 actor.ledger:bump()`},
		"bt.copy":                 {`bt.copy(actor.next.shelves)[1][1] = 2 assert(bt.copy(actor.next) == actor.next)`},
		"sending its own lists": {`bt.send(actor.next, "e", { actor.rows, actor.own }) actor.rows[1][1], actor.own.prices[1] = bb.now * 4 + 1, bb.now * 4 + 1
			for _, t in ipairs(bt.events("e")) do assert(t[1][1][1] == 1 and t[2].prices[1] == 1) end`},
		"what is shared": {`local n = 0 for _ in pairs(actor.next) do n = n + 1 end
			assert(n == 5 and actor.next.id == actor.next.pos.x and actor.next ~= actor) actor.stock.ore, actor.purse.gold = 1, 1 bt.squad.f = math.abs`},
	}, func(m mode, row [2]string) {
		g, traders, posts := m.load(doing(row[0]), exposeTraders(2)...), ringOfTraders(130), [][]int{{1}}
		for _, trader := range traders {
			g.spawn(trader, bt.WithSquad("s"), bt.WithValue("posts", posts))
		}
		_ = g.Tick(frame)
		if err := g.Tick(frame); row[1] == "" {
			require.NoError(m, err)
		} else {
			require.Len(m, bt.DiagnosticsOf(err), len(traders))
			require.ErrorContains(m, bt.DiagnosticsOf(err)[0], row[1])
		}
		require.Equal(m, []any{[][]int{{1}}, []int{1}, Ledger{"tax": 1}}, []any{traders[0].Shelves, traders[0].Sign.Prices, town})
	})
}

func TestALineThatWroteItsOwnListDoesNotWriteAnothers(t *testing.T) {
	type Rack struct {
		Counts [2]int   `lua:"counts"`
		Spots  [1]Point `lua:"spots"`
		Path   []Point  `lua:"path"`
		Fixed  []int    `lua:"fixed,readonly"`
		Next   *Rack    `lua:"next"`
	}
	eachCase(t, map[string][2]string{
		"an array":            {`o.counts[2] = 7`, "another Rack"},
		"an array of structs": {`o.spots[1].x = 7`, "another Rack"},
		"a slice of structs":  {`o.path[1].x = 7`, "another Rack"},
		"a read-only slice":   {`local list = o.fixed list[#list] = 7`, "read-only"},
	}, func(m mode, row [2]string) {
		rack := func() *Rack { return &Rack{Path: make([]Point, 1), Fixed: []int{0}} }
		own, other := rack(), rack()
		own.Next = other
		g := m.load(doing(`for _, o in ipairs({ actor, actor, actor.next }) do `+row[0]+` end`), luabridge.Workers(2), luabridge.Expose[Rack](nil))
		require.Contains(m, fails(m, g.spawn(own)).Message, row[1])
		require.Equal(m, rack(), other)
		require.Equal(m, []int{0}, own.Fixed)
		require.Equal(m, row[1] != "read-only", own.Counts[1]+int(own.Spots[0].X+own.Path[0].X) == 7)
	})
}

func TestSquads(t *testing.T) {
	bothWays(t, func(m mode) {
		scripts := doing(`say(bt.squad.n, bt.squad:claim("lead"), bt.squad:holder("lead") == actor, bt.squad:get("last", { 0 })[1])
			bt.squad:add("n", 1) bt.squad.last = { actor.id }`)
		g, next := m.load(scripts), m.load(scripts)
		first := g.spawn(&Unit{ID: 1}, bt.WithSquad("s"))
		g.spawn(&Unit{ID: 2}, bt.WithSquad("s"))
		require.Equal(m, "<nil> false false 0, <nil> false false 0, 2 true true 2, 2 false false 2", g.play(2))

		save, err := g.Crowd().SaveSquad(g.Crowd().Squad("s"))
		require.NoError(m, err)
		_, err = next.Crowd().RestoreSquad(save)
		require.NoError(m, err)
		_, err = next.Restore(saveOf(m, first), first.Actor(), bt.WithSquad("s"))
		require.NoError(m, err)
		require.Equal(m, "4 true true 2", next.play(1))
		require.Contains(m, fails(m, g.spawn(nil)).Message, "in no squad")
	})
}

func TestPausesAndIntervals(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(doing(`say(bb.delta)`))
		agent := g.spawn(nil)
		agent.Pause()
		require.Empty(m, g.play(2))
		agent.Resume()
		agent.SetInterval(3)
		require.Equal(m, "0.75, 0.75", g.play(6))
	})
}

func TestAReloadCancelsAnAsyncLeafThatIsGone(t *testing.T) {
	cancelled := make(chan struct{})
	search := bt.Async("search", func(bt.Run) func(context.Context) (int, error) {
		return func(ctx context.Context) (int, error) {
			<-ctx.Done()
			close(cancelled)
			return 0, nil
		}
	}, func(bt.Run, int, error) bt.Status { panic("a late result") })
	g := mode{T: t}.load(oneFile("", `bt.leaf "search"`), luabridge.Leaves(search))
	g.spawn(nil)
	g.play(2)
	require.Zero(t, g.edit(nil).Halted)
	require.Equal(t, 1, g.edit(doing("")).Halted)
	select {
	case <-cancelled:
	case <-time.After(time.Minute):
		require.Fail(t, "the work was not cancelled")
	}
	g.play(1)
}
