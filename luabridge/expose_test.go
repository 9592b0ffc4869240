package luabridge_test

import (
	"errors"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// These stand for the types of other libraries, which have no lua tags.
type (
	Vec3    [3]float32
	Coord   struct{ X, Y, Z float64 }
	Tile    struct{ Col, Row int }
	Temper  int32
	Stance  string
	Coins   struct{ N int }
	Profile struct {
		cache  *int
		Level  int32   `json:"level,omitempty"`
		Title  *string `json:"title,omitempty"`
		Temper *Temper `json:"temper,omitempty"`
		Perks  []*Perk `json:"perks,omitempty"`
		Blob   []byte  `json:"blob"`
		Token  string  `json:"-"`
		Hidden int
	}
	Perk struct {
		Name string `json:"name"`
	}
	Bounds struct {
		Min, Max Coord
		Cap      *int
		Serial   int
	}
)

const (
	Calm Temper = iota
	Angry
	Afraid Temper = -1000
)

type Mob struct {
	Pos     Vec3           `lua:"pos"`
	Aim     *Vec3          `lua:"aim"`
	Coord   Coord          `lua:"coord"`
	Tile    Tile           `lua:"tile"`
	Route   []Vec3         `lua:"route"`
	Temper  Temper         `lua:"temper"`
	Stance  Stance         `lua:"stance"`
	Tempers []Temper       `lua:"tempers,readonly"`
	Counts  map[Temper]int `lua:"counts"`
	Profile *Profile       `lua:"profile"`
	Bounds  Bounds         `lua:"bounds"`
	Coins   Coins          `lua:"coins"`
	Ammo    *int           `lua:"ammo"`
	Brave   *bool          `lua:"brave"`
	Other   *Mob           `lua:"other"`
	Any     any            `lua:"any"`
	hp      float32
	zone    Bounds
}

var errDead = errors.New("it is dead")

func newMob() *Mob {
	return &Mob{
		Pos: Vec3{3, 4, 0}, Aim: &Vec3{1, 0, 0}, Coord: Coord{1, 2, 2}, Tile: Tile{2, 3}, Route: []Vec3{{1, 1, 1}}, Temper: Angry, Stance: "UP",
		Tempers: []Temper{Afraid, 7}, Counts: map[Temper]int{Angry: 2, Calm: 1}, Coins: Coins{5}, Ammo: new(6), Any: Angry, hp: 10,
		Profile: &Profile{Level: 2, Temper: new(Calm), Perks: []*Perk{{"swift"}}, cache: new(0)}, Other: &Mob{},
	}
}

func exposeMobs() []luabridge.Option {
	return []luabridge.Option{
		luabridge.Expose[Vec3](luabridge.Methods{"sum": func(v Vec3) float32 { return v[0] + v[1] + v[2] }}, luabridge.Vector()),
		luabridge.Expose[Coord](nil, luabridge.Vector()),
		luabridge.Expose[Tile](nil, luabridge.Vector()),
		luabridge.Expose[Profile](nil, luabridge.Tag("json")),
		luabridge.Expose[Bounds](nil, luabridge.Fields{"min": "Min", "max": "Max", "cap": "Cap", "serial": "Serial,readonly"}),
		luabridge.Enum(map[string]Temper{"calm": Calm, "angry": Angry, "cross": Angry, "afraid": Afraid}),
		luabridge.Enum(map[string]Stance{"standing": "UP", "prone": "DOWN"}),
		luabridge.Expose[Coins](luabridge.Methods{
			"__add":      func(a, b Coins) Coins { return Coins{a.N + b.N} },
			"__sub":      func(a, b Coins) Coins { return Coins{a.N - b.N} },
			"__mul":      func(a Coins, k int) Coins { return Coins{a.N * k} },
			"__unm":      func(a Coins) Coins { return Coins{-a.N} },
			"__lt":       func(a, b Coins) bool { return a.N < b.N },
			"__eq":       func(a, b Coins) bool { return a.N/100 == b.N/100 },
			"__len":      func(a Coins) int { return a.N },
			"__call":     func(a Coins, k int) int { return a.N + k },
			"__index":    func(_ Coins, key string) string { return "no " + key },
			"__concat":   func(a Coins, s string) string { return "coins" + s },
			"__tostring": func(Coins) string { return "some coins" },
		}, luabridge.Fields{"n": "N"}),
		luabridge.Expose[Mob](luabridge.Methods{
			"move":    func(m *Mob, to Vec3) { m.Pos = to },
			"flip":    func(_ *Mob, t Temper) Temper { return 1 - t },
			"reload":  func(m *Mob, n *int) *int { m.Ammo = n; return n },
			"promote": func(m *Mob, p *Profile) { m.Profile = p },
		},
			luabridge.Property("hp", func(m *Mob) float32 { return m.hp }, func(m *Mob, hp float32) error {
				if hp < 0 {
					return errDead
				}
				m.hp = hp
				return nil
			}),
			luabridge.Property("alive", func(m *Mob) bool { return m.hp > 0 }, nil),
			luabridge.Property("feeling", func(m *Mob) Temper { return m.Temper }, (func(*Mob, Temper))(nil)),
			luabridge.Property("path", func(m *Mob) []Vec3 { return m.Route }, nil),
			luabridge.Property("goal", func(m *Mob) (Vec3, bool) { return m.Pos, m.hp > 0 }, func(m *Mob, v Vec3) { m.Pos = v }),
			luabridge.Property("zone", func(m *Mob) Bounds { return m.zone }, func(m *Mob, b Bounds) { m.zone = b })),
	}
}

func TestReadingForeignTypes(t *testing.T) {
	eachCase(t, map[string]reading{
		"Fields":                   {`actor.bounds = { max = { x = 2 } } bb.r = actor.bounds.max.x`, 2.0},
		"Fields in order":          {`local s = "" for k in pairs(actor.bounds) do s = s .. k end bb.r = s`, "minmaxserial"},
		"Tag":                      {`bb.r = actor.profile.level`, 2.0},
		"Tag, nested":              {`bb.r = actor.profile.perks[1].name`, "swift"},
		"axes":                     {`bb.r = actor.pos.x .. actor.pos[2] .. #actor.pos .. actor.coord.z .. actor.tile.y .. actor.aim.x`, "343231"},
		"sum":                      {`bb.r = actor.pos + actor.route[1]`, Vec3{4, 5, 1}},
		"difference":               {`bb.r = { x = 5 } - actor.pos`, Vec3{2, -4, 0}},
		"scaling":                  {`bb.r = 2 * actor.coord * 3 / 4`, Coord{1.5, 3, 3}},
		"axis by axis":             {`bb.r = actor.pos * { 2, 3, 4 } / { x = 1, y = 2, z = 1 }`, Vec3{6, 6, 0}},
		"negation":                 {`bb.r = -actor.tile`, Tile{-2, -3}},
		"two types of vector":      {`bb.r = actor.coord + actor.pos + actor.aim`, Coord{5, 6, 2}},
		"length":                   {`bb.r = actor.pos:length() + actor.coord:length()`, 8.0},
		"distance":                 {`bb.r = actor.pos:distance { x = 3, y = 4, z = 2 }`, 2.0},
		"dot":                      {`bb.r = actor.pos:dot(actor.route[1])`, 7.0},
		"normalized":               {`bb.r = actor.pos:normalized()`, Vec3{0.6, 0.8, 0}},
		"zero, normalized":         {`bb.r = actor.other.pos:normalized()`, Vec3{}},
		"a vector's own method":    {`bb.r = actor.pos:sum() + (actor.pos * 2):sum()`, 21.0},
		"a float32 equals a table": {`actor.pos = { x = 0.1 } bb.r = actor.pos == { x = 0.1, y = 0 } and { x = 0.1 } == actor.pos`, true},
		"unequal vectors":          {`bb.r = actor.pos == actor.route[1] or actor.pos == { x = "a" } or actor.pos == actor or actor.pos == 3`, false},
		"a vector is a value":      {`bb.r = actor.pos actor.pos.x = 9`, Vec3{3, 4, 0}},
		"a vector as a key":        {`bb.r = ({ [actor.pos] = 1 })[actor.pos * 1]`, 1.0},
		"a vector prints":          {`bb.r = tostring(actor.pos) .. tostring(actor.tile)`, "Vec3{x = 3, y = 4, z = 0}Tile{x = 2, y = 3}"},
		"bt.copy of a vector":      {`local v = bt.copy(actor.pos) v.z = 1 bb.r = actor.pos + v`, Vec3{6, 8, 1}},
		"more than an arena":       {`local v = actor.coord for i = 1, 30000 do v = v + actor.aim end bb.r = v`, Coord{30001, 2, 2}},
		"operators":                {`bb.r = (-(2 * actor.coins + actor.coins * 3 - { n = 1 })).n`, -24.0},
		"a table on the left":      {`bb.r = ({ n = 7 } - actor.coins).n`, 2.0},
		"comparisons":              {`local c = actor.coins bb.r = c < c * 2 and c <= c and c == c * 2 and c ~= c * 20 and c ~= actor`, true},
		"other metamethods":        {`local c = actor.coins bb.r = #c .. c(1) .. c.gems .. tostring(c) .. (c .. "!")`, "56no gemssome coinscoins!"},
		"enum":                     {`bb.r = actor.temper .. actor.stance .. actor.tempers[1] .. actor.any .. actor.feeling`, "angrystandingafraidangryangry"},
		"enum without a name":      {`bb.r = actor.tempers[2]`, 7.0},
		"enum through a method":    {`bb.r = actor:flip("calm") .. actor:flip("cross")`, "angrycalm"},
		"enum as a key":            {`local s = actor.counts.calm for k, v in pairs(actor.counts) do s = s .. k .. v end bb.r = s`, "1calm1angry2"},
		"pointers to scalars":      {`bb.r = actor.ammo + 1 .. tostring(actor.brave) .. actor.profile.temper .. tostring(actor.profile.title)`, "7nilcalmnil"},
		"pointers through methods": {`bb.r = actor:reload(3) .. tostring(actor:reload(nil))`, "3nil"},
		"properties":               {`bb.r = actor.alive and not actor.other.alive and actor["h" .. "p"] + actor.hp`, 20.0},
		"a property that is nil":   {`bb.r = actor.other.goal == nil and actor.goal.y`, 4.0},
	}, func(m mode, row reading) {
		g := m.load(doing(row.body), exposeMobs()...)
		g.spawn(newMob())
		g.play(2) // the machine now has an arena
		agent := g.spawn(newMob())
		g.play(1)
		require.Equal(m, row.want, valueOf(agent, "r"))
	})
}

func TestWritingForeignTypes(t *testing.T) {
	for body, change := range map[string]func(*Mob){
		`actor.pos.z, actor.coord.x, actor.route[1].y, actor.aim.y = 1, 2, 3, 4`: func(m *Mob) { m.Pos[2], m.Coord.X, m.Route[0][1], m.Aim[1] = 1, 2, 3, 4 },
		`actor.pos, actor.tile = { x = 1, y = 2 }, { x = 1, y = 2 }`:             func(m *Mob) { m.Pos, m.Tile = Vec3{1, 2, 0}, Tile{1, 2} },
		`actor.route = { { 1, 2, 3 }, { z = 1 }, actor.pos * 2 }`:                func(m *Mob) { m.Route = []Vec3{{1, 2, 3}, {0, 0, 1}, {6, 8, 0}} },
		`actor:move { x = 1, y = 2, z = 3 } actor.aim = actor.pos`:               func(m *Mob) { m.Pos, m.Aim = Vec3{1, 2, 3}, &Vec3{1, 2, 3} },
		`actor.temper, actor.stance = "afraid", "prone"`:                         func(m *Mob) { m.Temper, m.Stance = Afraid, "DOWN" },
		`actor.counts.afraid, actor.counts.calm = 1, nil`:                        func(m *Mob) { m.Counts = map[Temper]int{Angry: 2, Afraid: 1} },
		`actor.ammo, actor.brave, actor.profile.title = nil, false, "Sir"`:       func(m *Mob) { m.Ammo, m.Brave, m.Profile.Title = nil, new(false), new("Sir") },
		`actor.other.ammo = actor.ammo actor.ammo = 1`:                           func(m *Mob) { m.Ammo, m.Other.Ammo = new(1), new(6) },
		`actor:promote { temper = "angry", perks = { { name = "a" } } }`:         func(m *Mob) { m.Profile = &Profile{Temper: new(Angry), Perks: []*Perk{{"a"}}} },
		`actor.profile.blob = "ab"`:                                              func(m *Mob) { m.Profile.Blob = []byte("ab") },
		`actor.hp = actor.hp - 1`:                                                func(m *Mob) { m.hp = 9 },
		`actor.goal.x, actor.goal.z = 1, 2`:                                      func(m *Mob) { m.Pos = Vec3{1, 4, 2} },
		`actor.zone.max.y = 1 actor.zone.cap = 2`:                                func(m *Mob) { m.zone = Bounds{Max: Coord{Y: 1}, Cap: new(2)} },
	} {
		bothWays(t, func(m mode) {
			got, want := newMob(), newMob()
			g := m.load(doing(body), exposeMobs()...)
			g.spawn(got)
			g.play(1)
			change(want)
			require.Equal(m, want, got, body)
		})
	}
}

func TestRefusedUsesOfForeignTypes(t *testing.T) {
	eachCase(t, map[string]refusal{
		"a field that is left out": {`bb.r = actor.profile.Hidden`, `Profile has no field or method "Hidden"`, "it has blob, level"},
		"a field tagged -":         {`bb.r = actor.profile.Token`, `"Token"`, ""},
		"a read-only field":        {`actor.bounds.serial = 1`, "read-only", ""},
		"an axis too many":         {`bb.r = actor.pos.w`, `Vec3 has no field or method "w"`, ""},
		"setting an axis too many": {`actor.pos.w = 1`, `Vec3 has no field or method "w"`, ""},
		"a copy of a vector":       {`local v = actor.pos v.x = 1`, "this Vec3 is a copy", ""},
		"adding a number":          {`bb.r = actor.pos + 1`, "bad operand for a Vec3", "{ x = 1"},
		"adding nil":               {`bb.r = actor.pos + bb.missing`, "got nil", ""},
		"a misspelt axis":          {`bb.r = actor.pos + { x = 1, yy = 2 }`, `did you mean "y"?`, ""},
		"other axes":               {`bb.r = actor.pos + actor.tile`, "bad operand for a Vec3", ""},
		"half a tile":              {`bb.r = actor.tile / 2`, "the y of a Tile is a whole number, and cannot be 1.5", ""},
		"distance to nothing":      {`bb.r = actor.pos:distance()`, "Vec3:distance takes 1 arguments, but got 0", ""},
		"a dot for a colon":        {`bb.r = actor.pos.length()`, "was not called on a Vec3", "colon"},
		"an operator not listed":   {`bb.r = actor.coins / 2`, "arithmetic on `actor.coins`", ""},
		"a misspelt enum":          {`actor.temper = "angyr"`, `"angyr" is not the name of a Temper (did you mean "angry"?)`, ""},
		"an enum as an argument":   {`actor:flip("serene")`, `it has "afraid", "angry", "calm", "cross"`, ""},
		"an enum as a key":         {`bb.r = actor.counts.clam`, `did you mean "calm"?`, ""},
		"a number for an enum":     {`actor.temper = 1`, "1 is not the name of a Temper", ""},
		"an enum's Go string":      {`actor.stance = "UP"`, "not the name of a Stance", ""},
		"a fraction for a *int":    {`actor.ammo = 1.5`, "whole number", ""},
		"a table for a handle":     {`actor.other = {}`, "got a table", ""},
		"a read-only property":     {`actor.alive = false`, `cannot set "alive" of Mob: it is read-only`, ""},
		"a typed nil setter":       {`actor.feeling = "calm"`, "read-only", ""},
		"inside a read-only one":   {`actor.path[1].x = 1`, "read-only", ""},
		"a property's type":        {`actor.hp = "a"`, `cannot set "hp" of Mob: want a number`, ""},
		"a setter's error":         {`actor.hp = -1`, "Mob.hp: it is dead", ""},
		"inside a nil property":    {`actor.other.goal.x = 1`, "Mob.goal, which is nil", ""},
		"a misspelt property":      {`bb.r = actor.aliv`, `"aliv"`, `did you mean "alive"?`},
	}, func(m mode, row refusal) {
		d := fails(m, m.load(doing(row.body), exposeMobs()...).spawn(newMob()))
		require.Contains(m, d.Message, row.message)
		require.Contains(m, d.Hint, row.hint)
		require.Equal(m, bt.Pos{File: "t.lua", Line: 1}, d.Pos)
	})
}

func TestForeignTypesFromTheGoSide(t *testing.T) {
	type params struct {
		To     Vec3   `lua:"to"`
		Temper Temper `lua:"temper"`
	}
	bothWays(t, func(m mode) {
		var got []params
		note := bt.ActionOf("note", func(_ bt.Run, p *params) bt.Status { got = append(got, *p); return bt.Success })
		g := m.load(folder{"t.lua": treeOf("", `bt.sequence {
			bt.action("a", function(actor, bb)
				say(bb.temper, bb.ammo, bt.events("hit")[1], bt.squad.temper, WORST)
				bb.temper, bb.to, bb.list = "afraid", { x = 1, z = 2 }, actor.tempers
				return true
			end),
			bt.leaf "note" { to = { y = 1 }, temper = "angry" }, bt.leaf "note" { to = bt.from "to", temper = bt.from "temper" },
			bt.for_each { list = "list", item = "item", bt.action("b", function(_, bb) say(bb.item) return true end) } }`)},
			append(exposeMobs(), luabridge.Leaves(note), luabridge.Global("WORST", Afraid))...)
		agent := g.spawn(newMob(), bt.WithValue("temper", Angry), bt.WithValue("ammo", new(3)), bt.WithSquad("s"))
		require.NoError(m, g.Crowd().Squad("s").Set("temper", Angry))
		require.NoError(m, agent.Emit("hit", Calm))
		require.Equal(m, "angry 3 calm angry afraid, afraid", g.play(1))
		require.Equal(m, []params{{Vec3{0, 1, 0}, Angry}, {Vec3{1, 0, 2}, Afraid}}, got)
		temper, _ := bt.Get[Temper](agent.Blackboard(), "temper")
		to, _ := bt.Get[Vec3](agent.Blackboard(), "to")
		spot, _ := bt.As[Coord](agent.Blackboard().Get("to"))
		require.Equal(m, []any{Afraid, Vec3{1, 0, 2}, Coord{1, 0, 2}}, []any{temper, to, spot})
	})
}

func TestForeignTypesAreSaved(t *testing.T) {
	scripts := doing(`
		if not bb.home then
			actor.bounds.cap = 4
			bb.home, bb.temper, bb.ammo, bb.kept = actor.pos, actor.temper, actor.ammo, { actor.coord, actor.route, actor.bounds, actor.tempers }
		end
		say(tostring(bb.home + bb.kept[2][1]), bb.kept[1]:length(), bb.temper, bb.ammo, bb.kept[3].cap, bb.kept[4][1])`)
	bothWays(t, func(m mode) {
		g, fresh := m.load(scripts, exposeMobs()...), m.load(scripts, exposeMobs()...)
		agent := g.spawn(newMob())
		require.Equal(m, "Vec3{x = 4, y = 5, z = 1} 3 angry 6 4 afraid", g.play(1))
		require.NoError(m, fresh.spawn(&Mob{}).Restore(saveOf(m, agent)))
		require.Equal(m, g.play(1), fresh.play(1))
	})
}

func TestRuntimesExposeOneTypeInTheirOwnWays(t *testing.T) {
	bothWays(t, func(m mode) {
		named := m.load(doing(`say(actor.tile.col, actor.temper)`), luabridge.Expose[Tile](nil, luabridge.Fields{"col": "Col"}))
		vector := m.load(doing(`say(actor.tile.x, actor.temper)`), exposeMobs()...)
		named.spawn(newMob())
		vector.spawn(newMob())
		require.Equal(m, "2 1, 2 angry", named.play(1)+", "+vector.play(1))
	})
}

func TestWorkersWriteOnlyTheirOwnVectors(t *testing.T) {
	bothWays(t, func(m mode) {
		for body, refused := range map[string]string{
			`actor.pos.x, actor.pos[2], actor.route[1].z, actor.goal.z, actor.zone.min.x = (WIND * 1):length(), 1, 2, 3, 4`: "",
			`actor.aim.x = 1`:       `cannot set "x" of another Vec3`,
			`actor.aim[1] = 1`:      `cannot set 1 of another Vec3`,
			`actor.other.pos.x = 1`: `cannot read "pos" of another Mob`,
			`bb.r = actor.other.hp`: `cannot read "hp" of another Mob`,
		} {
			g := m.load(doing(body), append(exposeMobs(), luabridge.Workers(2), luabridge.Global("WIND", &Vec3{7}))...)
			mob := newMob()
			if g.spawn(mob); refused != "" {
				require.ErrorContains(m, g.Tick(frame), refused)
				continue
			}
			g.play(1)
			require.Equal(m, []any{Vec3{7, 1, 3}, Vec3{1, 1, 2}, 4.0}, []any{mob.Pos, mob.Route[0], mob.zone.Min.X})
		}
	})
}

func TestForeignTypesAllocateNothing(t *testing.T) {
	if strconv.IntSize == 32 {
		t.Skip("methods are called by reflection here")
	}
	g := mode{T: t}.load(doing(`
		actor.pos = (actor.pos + actor.route[1] * 0.5 - actor.coord):normalized()
		actor.goal = -actor.goal
		actor.hp = actor.pos:distance(actor.goal) + actor.ammo + actor.bounds.min.x + actor.pos:sum() + 9
		actor.temper = actor.temper == "calm" and "angry" or "calm"
		actor.coins = actor.coins + actor.coins * 0`), exposeMobs()...)
	agent := g.spawn(newMob())
	g.play(3)
	require.Zero(t, testing.AllocsPerRun(100, func() { _, _ = agent.Tick(frame) }))
}

func TestBadMarks(t *testing.T) {
	get := func(*Mob) int { return 0 }
	for want, option := range map[string]luabridge.Option{
		"a vector must be":           luabridge.Expose[[5]float32](nil, luabridge.Vector()),
		"takes no Fields":            luabridge.Expose[Coord](nil, luabridge.Vector(), luabridge.Fields{"a": "X"}),
		`did you mean "Col"?`:        luabridge.Expose[Tile](nil, luabridge.Fields{"x": "Coll"}),
		`no exported field "cache"`:  luabridge.Expose[Profile](nil, luabridge.Fields{"x": "cache"}),
		"only a struct has fields":   luabridge.Expose[Vec3](nil, luabridge.Fields{"x": "X"}),
		`with a "yaml" tag`:          luabridge.Expose[Profile](nil, luabridge.Tag("yaml")),
		"an id must be":              luabridge.Expose[Profile](nil, luabridge.ID()),
		"an enum must be a named":    luabridge.Enum(map[string]int32{"a": 1}),
		"no names":                   luabridge.Enum(map[string]Temper{}),
		"both a property":            luabridge.Expose[Mob](nil, luabridge.Property("pos", get, nil)),
		`getter of "a" is not a`:     luabridge.Expose[Mob](nil, luabridge.Property("a", nil, nil)),
		"must take the receiver fir": luabridge.Expose[Tile](nil, luabridge.Property("a", get, nil)),
		"and return a value":         luabridge.Expose[Mob](nil, luabridge.Property("a", func(*Mob) {}, nil)),
		"the receiver and a value":   luabridge.Expose[Mob](nil, luabridge.Property("a", get, get)),
	} {
		_, err := newGame(t, nil, option)
		require.ErrorContains(t, err, want)
	}
}
