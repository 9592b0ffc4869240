package luabridge_test

import (
	"fmt"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

type reading struct {
	body string
	want any
}

func TestReadingGoValues(t *testing.T) {
	eachCase(t, map[string]reading{
		"embedded field":            {`bb.r = actor.hp`, 10.0},
		"embedded pointer's field":  {`bb.r = actor.gold`, 5.0},
		"embedded method":           {`actor:hurt(3) bb.r = actor.hp`, 7.0},
		"embedded value receiver":   {`bb.r = actor:alive()`, true},
		"embedded pointer's method": {`bb.r = actor:earn(2)`, 7.0},
		"whole for its part":        {`actor:heal(actor.target) bb.r = actor.target.hp`, 8.0},
		"float32":                   {`bb.r = actor.speed * 2`, 3.0},
		"named string":              {`bb.r = actor.mood .. "!"`, "calm!"},
		"duration":                  {`bb.r = actor.rest + actor:nap(0.25)`, 3.25},
		"value receiver":            {`bb.r = actor.pos:add { x = 3, y = 4 }:length()`, 10.0},
		"a copy stays as it was":    {`local v = actor.pos actor.pos.x = 9 bb.r = v.x`, 3.0},
		"copies compare by value":   {`bb.r = actor.pos == actor.trail[2] and actor.pos ~= actor.home`, true},
		"copies as keys":            {`local t = { [actor.pos] = 1 } bb.r = t[actor.trail[2]]`, 1.0},
		"copy on the blackboard":    {`bb.r = actor.pos`, Point{3, 4}},
		"handles are equal":         {`bb.r = actor.target == actor.friends[1] and actor.target ~= actor`, true},
		"handles as keys":           {`local t = {} t[actor.target] = 4 bb.r = t[actor:nearby()[1]] + t[actor.voice]`, 8.0},
		"nil pointers":              {`bb.r = actor:nobody() == nil and actor.friends[2] == nil and actor.extra == nil`, true},
		"lengths":                   {`bb.r = #actor.trail .. #actor.slots .. #actor.stock .. #actor.target.trail`, "2320"},
		"past the end":              {`bb.r = actor.trail[0] == nil and actor.trail[3] == nil and actor.trail[1.5] == nil`, true},
		"ipairs":                    {`local n = 0 for i, p in ipairs(actor.trail) do n = n + i * p.x end bb.r = n`, 7.0},
		"ipairs over an array":      {`local n = 0 for _ in ipairs(actor.slots) do n = n + 1 end bb.r = n`, 3.0},
		"pairs over a map":          {`local s = "" for k, v in pairs(actor.stock) do s = s .. k .. v end bb.r = s`, "axe1wood2"},
		"pairs over a struct":       {`local s = "" for k, v in pairs(actor.pos) do s = s .. k .. v end bb.r = s`, "x3y4"},
		"map with handles for keys": {`bb.r = actor.threat[actor.target] + (actor.threat[actor] or 10)`, 13.0},
		"views are equal":           {`bb.r = actor.trail == actor.trail and actor.stock == actor.stock`, true},
		"a list that was read":      {`local f = actor.friends actor:forget() bb.r = #f * 10 + #actor.friends`, 20.0},
		"shrinking in a loop":       {`actor.friends[2] = actor local n = 0 for _ in ipairs(actor.friends) do n = n + 1 actor:forget() end bb.r = n`, 2.0},
		"interfaces":                {`bb.r = actor.voice:speak() .. actor.choir[1].name .. actor:hear(actor)`, "I am bobbobI am ann"},
		"a named slice's method":    {`bb.r = actor.trail:last().y + actor:route(true):last().y`, 10.0},
		"variadic":                  {`bb.r = actor:join("-") .. actor:join("-", "a", "b")`, "a-b"},
		"two results":               {`local x, y = actor:xy() bb.r = x * y`, 12.0},
		"any":                       {`bb.r = actor:kind(1) .. actor:kind(actor.pos) .. actor:kind(nil)`, "float64luabridge_test.Point<nil>"},
		"tables as arguments":       {`bb.r = actor:follow { { x = 1 }, actor.pos } + actor:weigh { a = 1 } + actor:sum(actor.grid)`, 5.0},
		"a function in a field":     {`bb.r = actor.double(4)`, 8.0},
		"an id is kept":             {`bb.r = actor.id`, int64(bigID)},
		"an unsigned id is kept":    {`bb.r = actor.serial`, uint64(hugeID)},
		"ids compare":               {`bb.id = actor.id bb.r = bb.id == actor.id and bb.id ~= actor.target.id and bb.id < actor.target.id`, true},
		"ids as keys":               {`local t = { [actor.id] = 1, [actor.target.id] = 2 } bb.r = t[actor.id] .. actor.by_id[actor.serial].name`, "1bob"},
		"ids pass back":             {`bb.r = actor:is(actor.id) and not actor:is(actor.target.id) and actor:has(actor.serial)`, true},
		"ids print":                 {`bb.r = "#" .. actor.id .. tostring(actor.serial)`, "#461168601842738790518446744073709551614"},
		"bt.copy of a view":         {`local t = bt.copy(actor.trail) t[1].x = 9 t[3] = 1 bb.r = #t + actor.trail[1].x`, 4.0},
		"table functions on a view": {`bb.r = table.concat(actor.tags, ",") .. select("#", unpack(actor.slots))`, "a3"},
		"pcall of a failing method": {`local ok, why = pcall(actor.check, actor) bb.r = why`, "t.lua:1: Unit:check: there is no path"},
	}, func(m mode, row reading) {
		g := m.load(doing(row.body), exposeUnits()...)
		agent := g.spawn(newUnit())
		g.play(1)
		require.Equal(m, row.want, valueOf(agent, "r"))
	})
}

func TestWritingGoValues(t *testing.T) {
	for body, change := range map[string]func(*Unit){
		`actor.hp, actor.gold, actor.count = 1, 2, -3`:         func(u *Unit) { u.HP, u.Gold, u.Count = 1, 2, -3 },
		`actor.speed, actor.level, actor.rest = 0.1, 255, 0.1`: func(u *Unit) { u.Speed, u.Level, u.Rest = 0.1, 255, time.Second/10 },
		`actor.mood, actor.awake = "sad", true`:                func(u *Unit) { u.Mood, u.Awake = "sad", true },
		`actor.serial = actor.id`:                              func(u *Unit) { u.Serial = bigID },
		`actor.pos.x = 1`:                                      func(u *Unit) { u.Pos.X = 1 },
		`actor.kit.at.y = 1 actor.kit.marks[1] = 2`:            func(u *Unit) { u.Kit.At.Y, u.Kit.Marks[0] = 1, 2 },
		`local kit = actor.kit kit.owner.hp = 1`:               func(u *Unit) { u.Target.HP = 1 },
		`actor.trail[2].x = 0 actor.grid[2][1] = 5`:            func(u *Unit) { u.Trail[1].X, u.Grid[1][0] = 0, 5 },
		`actor.pos = { x = 1, y = 2 }`:                         func(u *Unit) { u.Pos = Point{1, 2} },
		`actor.pos = actor.trail[1]`:                           func(u *Unit) { u.Pos = Point{1, 2} },
		`actor:move { y = 2 }`:                                 func(u *Unit) { u.Pos = Point{0, 2} },
		`actor.target, actor.voice = nil, nil`:                 func(u *Unit) { u.Target, u.Voice = nil, nil },
		`actor.friends = { actor.target }`:                     func(u *Unit) { u.Friends = u.Friends[:1] },
		`actor.slots = { 1, 2, 3 } actor.slots[1] = 4`:         func(u *Unit) { u.Slots = [3]int{4, 2, 3} },
		`actor.stock.wood, actor.stock.ore = nil, 3`:           func(u *Unit) { u.Stock = map[string]int{"axe": 1, "ore": 3} },
		`actor.target.stock.ore = 1`:                           func(u *Unit) { u.Target.Stock = map[string]int{"ore": 1} },
		`actor.extra = actor.tags actor.extra[1] = "b"`:        func(u *Unit) { u.Extra = []string{"b"} },
	} {
		bothWays(t, func(m mode) {
			got, want := newUnit(), newUnit()
			g := m.load(doing(body), exposeUnits()...)
			g.spawn(got)
			g.play(1)
			change(want)
			got.Threat, want.Threat, got.Double, want.Double = nil, nil, nil, nil // neither can be compared
			require.Equal(m, want, got, body)
		})
	}
}

type refusal struct{ body, message, hint string }

func TestRefusedCrossings(t *testing.T) {
	eachCase(t, map[string]refusal{
		"misspelt field":        {`bb.r = actor.sped`, `Unit has no field or method "sped"`, `did you mean "speed"?`},
		"misspelt method":       {`actor:hrut(1)`, `"hrut"`, `did you mean "hurt"?`},
		"misspelt target":       {`actor.pos.xx = 1`, `Point has no field or method "xx"`, `"x"`},
		"untagged field":        {`bb.r = actor.Secret`, `"Secret"`, "tag"},
		"readonly":              {`actor.id = 1`, `"id" of Unit: it is read-only`, ""},
		"inside readonly":       {`actor.home.x = 1`, `"home" of Unit: it is read-only`, ""},
		"readonly list":         {`actor.tags[1] = "b"`, "read-only", "bt.copy"},
		"readonly interface":    {`actor.notes.a = 2`, "read-only", "bt.copy"},
		"readonly, once stored": {`bb.tags = actor.tags bb.tags[1] = "b"`, "read-only", "bt.copy"},
		"a copy":                {`local v = actor.pos v.x = 1`, "this Point is a copy", "actor.pos.x = 1"},
		"a stored copy":         {`bb.v = actor.pos bb.v.x = 1`, "this Point is a copy", "actor.pos.x = 1"},
		"deep in a copy":        {`local kit = actor.kit kit.at.x = 1`, "is a copy", ""},
		"a method on a copy":    {`actor.pos:flip()`, "changed a copy", "pointer"},
		"fraction":              {`actor.count = 1.5`, "want a whole number that fits int, got 1.5", ""},
		"fraction as argument":  {`actor:earn(1.5)`, "bad argument #1 to Unit:earn", ""},
		"overflow":              {`actor.level = 256`, "uint8", ""},
		"negative":              {`actor.serial = -1`, "uint64", ""},
		"NaN":                   {`actor.count = 0/0`, "whole number", ""},
		"float32 overflow":      {`actor.speed = 1e300`, "got 1e+300", ""},
		"id as a float":         {`actor.hp = actor.id`, "want a number", ""},
		"id too large":          {`actor:is(actor.serial)`, "int64", ""},
		"arithmetic on an id":   {`bb.r = actor.id + 1`, "actor.id", ""},
		"string for a number":   {`actor.hp = "1"`, `want a number, got "1"`, ""},
		"nil for a number":      {`actor:hurt(bb.missing)`, "want a number, got nil", ""},
		"misspelt in a table":   {`actor:move { x = 1, yy = 2 }`, `did you mean "y"?`, ""},
		"wrong handle":          {`actor.target = actor.pos`, "got Point{x = 3, y = 4}", ""},
		"too many arguments":    {`actor:hurt(1, 2)`, "but got 2", ""},
		"a dot for a colon":     {`actor.hurt(1)`, "was not called on a Unit", "colon"},
		"appending":             {`actor.trail[3] = actor.pos`, "outside this Trail of 2 items", "resize"},
		"writing past the end":  {`actor:forget() actor.friends[2] = actor`, "of 0 items", ""},
		"wrong length":          {`actor.slots = { 1 }`, "want a list of 3", ""},
		"nil embedded field":    {`bb.r = actor.target.gold`, "embedded struct that is nil", ""},
		"nil embedded method":   {`actor.target:earn(1)`, "the Pack that this Unit embeds is nil", ""},
		"nil handle":            {`bb.r = actor.target.target.hp`, "`actor.target.target`, which is nil", ""},
		"error":                 {`actor:check()`, "Unit:check: there is no path", ""},
		"error after a result":  {`actor:route(false)`, "Unit:route: there is no path", ""},
		"panic":                 {`actor:crash()`, "the engine is on fire", ""},
		"nil for a handle":      {`actor:heal(bb.missing)`, "nil pointer", "no argument on this line is nil"},
		"sorting a view":        {`table.sort(actor:nearby())`, "table expected", "bt.copy"},
		"cyclic table":          {`local t = {} t[1] = t actor:sum(t)`, "want a number", ""},
		"bb.now":                {`bb.now = 1`, "bb.now is read-only", ""},
		"bb with a nil key":     {`bb.r = bb[p.target]`, "must be a string, not nil", "parameter"},
		"run.elapsed":           {`run.elapsed = 1`, "read-only", ""},
		"pausing an action":     {`run:sleep(1)`, "can only pause a task", "bt.task"},
		"a node in a leaf":      {`bt.wait { seconds = 1 }`, "only be made while scripts load", ""},
	}, func(m mode, row refusal) {
		unit := newUnit()
		d := fails(m, m.load(doing(row.body), exposeUnits()...).spawn(unit))
		require.Contains(m, d.Message, row.message)
		require.Contains(m, d.Hint, row.hint)
		require.Equal(m, bt.Pos{File: "t.lua", Line: 1}, d.Pos)
		require.Equal(m, "t > act", d.Node)
	})
}

func TestAMethodsErrorIsTheCause(t *testing.T) {
	bothWays(t, func(m mode) {
		require.ErrorIs(m, fails(m, m.load(doing(`actor:check()`), exposeUnits()...).spawn(newUnit())), errNoPath)
	})
}

func TestAKeptActorOrBlackboardMeansThatAgent(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(doing(`if bb.leader then bb.leader.bb.seen = bb.leader.actor.name .. actor.name else bb.me = { actor = actor, bb = bb } end`),
			exposeUnits()...)
		first := g.spawn(&Unit{Name: "ann"})
		g.play(1)
		g.spawn(&Unit{Name: "bob"}, bt.WithValue("leader", first.Blackboard().Get("me")))
		g.play(1)
		require.Equal(m, "annbob", valueOf(first, "seen"))
	})
}

func TestTheBlackboardFromBothSides(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(doing(`
			bb.path[1].x, bb.counts.a = 5, 2
			bb.list, bb.at, bb.wait, bb.off = { 1, 2 }, { x = 1, y = 2 }, bb.wait * 2, false
			say(bb:get("off", 1), bb:get("missing", 1), bb.missing, bb.delta, bb.now)
			bb:set("set", 3)
			for key in pairs(bb) do say(key) end`), exposeUnits()...)
		path, counts := []Point{{}}, map[string]int{}
		bb := g.spawn(nil, bt.WithValue("path", path), bt.WithValue("counts", counts), bt.WithValue("wait", time.Second)).Blackboard()
		require.Equal(m, "false 1 <nil> 0.25 0.25, at, counts, list, off, path, set, wait", g.play(1))
		require.Equal(m, []Point{{X: 5}}, path)
		require.Equal(m, map[string]int{"a": 2}, counts)
		list, _ := bt.Get[[]int](bb, "list")
		at, _ := bt.Get[Point](bb, "at")
		wait, _ := bt.Get[time.Duration](bb, "wait")
		require.Equal(m, []any{[]int{1, 2}, Point{1, 2}, 2 * time.Second}, []any{list, at, wait})
	})
}

// Methods of common signatures are called through others of the same layout. Each must do what reflection does, which a
// function with one more parameter is sure to be called by.
func TestEveryLayoutAgreesWithReflection(t *testing.T) {
	type (
		metres float64
		count  int64
		flag   bool
		space  struct {
			X float64 `lua:"x"`
			Y metres  `lua:"y"`
			Z float64 `lua:"z"`
		}
	)
	unit := &Unit{Name: "ann"}
	samples := []any{unit, metres(-2.5), count(math.MinInt64), Mood("sad"), flag(true), Point{1, 2}, space{3, 4, 5}}
	results := append([]any{nil, errNoPath, Trail{{1, 2}}, (*Unit)(nil)}, samples...)
	lists := [][]any{{}, {unit, 1.0, 2.0, 3.0}, {1.0, 2.0, 3.0}}
	for _, a := range samples {
		lists = append(lists, []any{a}, []any{unit, a, 0.5}, []any{unit, a, 7})
		for _, b := range samples {
			lists = append(lists, []any{a, b})
		}
	}
	bothWays(t, func(m mode) {
		for _, args := range lists {
			var got [][]any
			var options []luabridge.Option
			var spawn []bt.SpawnOption
			list, leaves := "", ""
			for i, arg := range args {
				spawn, list = append(spawn, bt.WithValue(fmt.Sprint("a", i), arg)), list+fmt.Sprint(", bb.a", i)
			}
			for i, result := range results {
				for way, extra := range [][]reflect.Type{nil, {reflect.TypeFor[any]()}} {
					name := fmt.Sprint("f", i, "_", way)
					options = append(options, luabridge.Global(name, recorder(args, extra, result, &got)))
					leaves += fmt.Sprintf("%s = bt.action('%[1]s', function(_, bb) bb.r = %[1]s(%s) return true end),", name, list[min(2, len(list)):])
				}
			}
			agent := m.load(folder{"t.lua": treeOf("", "bt.switch { key = 'f', cases = { "+leaves+" } }")}, options...).spawn(nil, spawn...)
			for i, result := range results {
				for way := range 2 {
					got = nil
					require.NoError(m, agent.Blackboard().Set("f", fmt.Sprint("f", i, "_", way)))
					if _, err := agent.Tick(frame); result == errNoPath {
						require.ErrorIs(m, err, errNoPath)
					} else {
						require.NoError(m, err)
						require.Equal(m, bt.ValueOf(result).Interface(), valueOf(agent, "r"), "%T", result)
					}
					require.Equal(m, [][]any{args}, got)
				}
			}
		}
	})
}

// recorder makes a function that takes the types of args and then extra, notes the former, and returns result.
func recorder(args []any, extra []reflect.Type, result any, calls *[][]any) any {
	var in, out []reflect.Type
	var results []reflect.Value
	for _, arg := range args {
		in = append(in, reflect.TypeOf(arg))
	}
	if err, ok := result.(error); ok {
		results = append(results, reflect.ValueOf(&err).Elem())
	} else if result != nil {
		results = append(results, reflect.ValueOf(result))
	}
	for _, r := range results {
		out = append(out, r.Type())
	}
	return reflect.MakeFunc(reflect.FuncOf(append(in, extra...), out, false), func(given []reflect.Value) []reflect.Value {
		got := []any{}
		for _, arg := range given[:len(args)] {
			got = append(got, arg.Interface())
		}
		*calls = append(*calls, got)
		return results
	}).Interface()
}

func TestBadExposures(t *testing.T) {
	type hidden struct {
		hp    int `lua:"hp"`
		Speed int `lua:"speed,readOnly"`
	}
	_, err := newGame(t, nil, luabridge.Expose[hidden](luabridge.Methods{"hp": func(h hidden) int { return h.hp }}), luabridge.Expose[Unit](
		luabridge.Methods{"hp": (*Unit).Speak, "size": 3, "length": Point.Length}, luabridge.Shared("absent")))
	require.Len(t, bt.DiagnosticsOf(err), 6)
	for _, cause := range []string{
		"not exported", `the flag "readOnly"`, "both a field and a method", "not a function", "receiver first", "marked shared",
	} {
		require.ErrorContains(t, err, cause)
	}
}
