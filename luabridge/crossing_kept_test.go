package luabridge_test

import (
	"bytes"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// Shelf keeps what scripts give it, in each way that Go can.
type Shelf struct {
	Any   any            `lua:"any"`
	Value bt.Value       `lua:"value"`
	Map   map[string]any `lua:"map"`
	Keys  map[any]bool   `lua:"keys"`
	List  []bt.Value     `lua:"list"`
	Label Label          `lua:"label"`
	Tags  []string       `lua:"tags,readonly"`
	inner any
}

type Label struct {
	Text  string `lua:"text"`
	Extra any    `lua:"extra"`
}

func exposeShelves() luabridge.Option {
	return luabridge.Expose[Shelf](luabridge.Methods{
		"put":    func(s *Shelf, x any) { s.Any = x },
		"hold":   func(s *Shelf, v bt.Value) { s.Value = v },
		"gather": func(s *Shelf, all ...any) { s.Any = all[1] },
		"ask":    func(s *Shelf, f func() any) { s.Any = f() },
		"stick":  func(s *Shelf, l Label) { s.Any = l.Extra },
	}, luabridge.Property("inner", func(s *Shelf) any { return s.inner }, func(s *Shelf, x any) { s.inner = x }))
}

// A tick's tables, closures and copies of Go values are used again in the next, unless they have been kept.
func TestWhatIsKeptOutlivesItsTick(t *testing.T) {
	values := map[string]struct{ make, read string }{
		"record":    {`{ x = { y = word } }`, `v.x.y`},
		"list":      {`{ { word }, 2 }`, `v[1][1]`},
		"metatable": {`setmetatable({}, { __index = { y = { word } } })`, `v.y[1]`},
		"key":       {`{ [{ word }] = true }`, `next(v)[1]`},
		"closure":   {`(function(t) return function() return t.y end end)({ y = word })`, `v()`},
		"iterator":  {`{ word:gmatch("%a+"), word }`, `v[1]() or v[2]`},
		"struct":    {`actor.label`, `v.text`},
		"nested":    {`{ { actor.label } }`, `v[1][1].text`},
		"view":      {`{ actor.tags }`, `v[1][1]`},
		"bb":        {`{ bb, word }`, `v[1].now and v[2]`},
	}
	places := map[string]struct{ store, load string }{
		"key":             {`bb.v = v`, `bb.v`},
		"computed key":    {`bb["v" .. 1] = v`, `bb.v1`},
		"bb:set":          {`bb:set("now", v)`, `bb:get("now")`},
		"port":            {`p.port = v`, `bb.ported`},
		"run":             {`run.v = v`, `run.v`},
		"computed run":    {`run[1] = v`, `run[1]`},
		"field":           {`bb.t = {} bb.t.v = v`, `bb.t.v`},
		"item":            {`bb.t = { 1 } bb.t[1] = v`, `bb.t[1]`},
		"insert":          {`bb.t = { 1 } table.insert(bb.t, 1, v)`, `bb.t[1]`},
		"rawset":          {`bb.t = {} rawset(bb.t, 2.5, v)`, `bb.t[2.5]`},
		"setmetatable":    {`bb.t = {} setmetatable(bb.t, { v })`, `getmetatable(bb.t)[1]`},
		"own key":         {`local t = {} t[t] = v bb.t = t`, `bb.t[bb.t]`},
		"key with owner":  {`local t = {} t[{ owner = t }] = v bb.t = t`, `select(2, next(bb.t))`},
		"sort":            {`local t = { { v }, { v } } table.sort(t, function() bb.t = t end)`, `bb.t[2][1]`},
		"variable":        {`local x bb.f = function() return x end x = v`, `bb.f()`},
		"varargs":         {`bb.t = (function(...) return { ... } end)(1, v)`, `bb.t[2]`},
		"copy":            {`bb.t = bt.copy({ v })`, `bb.t[1]`},
		"error":           {`bb.t = select(2, pcall(error, { v }))`, `bb.t[1]`},
		"emit":            {`bt.emit("e", v)`, `bt.events("e")[1]`},
		"send":            {`bt.send(actor, "e", { v })`, `bt.events("e")[1][1]`},
		"squad":           {`bt.squad.v = { v }`, `bt.squad.v[1]`},
		"any field":       {`actor.any = v`, `actor.any`},
		"value field":     {`actor.value = v`, `actor.value`},
		"nested field":    {`actor.label.extra = v`, `actor.label.extra`},
		"map entry":       {`actor.map.v = v`, `actor.map.v`},
		"map key":         {`actor.keys[{ v }] = true`, `next(actor.keys)[1]`},
		"Go list":         {`actor.list = { v }`, `actor.list[1]`},
		"item of Go list": {`actor.list = { 1 } actor.list[1] = v`, `actor.list[1]`},
		"property":        {`actor.inner = v`, `actor.inner`},
		"any argument":    {`actor:put(v)`, `actor.any`},
		"value argument":  {`actor:hold(v)`, `actor.value`},
		"variadic":        {`actor:gather(1, v)`, `actor.any`},
		"callback":        {`actor:ask(function() return v end)`, `actor.any`},
		"struct argument": {`actor:stick({ text = "", extra = v })`, `actor.any`},
	}
	for where, place := range places {
		var source strings.Builder
		for what, value := range values {
			source.WriteString(`bt.tree { name = "` + what + `", bt.action("` + what + `", function(actor, bb, p, run)
				local function make(word) actor.label.text = word return ` + value.make + ` end
				bb.tick = (bb.tick or 0) + 1
				if bb.tick == 3 then
					local v = make("kept") ` + place.store + `
				else
					for i = 1, 20 do local _, _ = make("other"), { actor.label, actor.label } end
				end
				if bb.tick == 4 then local v = ` + place.load + ` say(` + value.read + `) end
				return RUNNING
			end) { port = bt.from "ported" } }
			`)
		}
		g := mode{T: t}.load(folder{"t.lua": source.String()}, exposeShelves())
		for what := range values {
			shelf := &Shelf{}
			agent, err := g.Spawn(what, shelf, bt.WithSquad(what))
			require.NoError(t, err)
			for _, tag := range []string{"a", "b", "kept", "c"} {
				shelf.Tags = []string{tag}
				require.NoError(t, g.Tick(frame), "%s in %s", what, where)
			}
			assert.Equal(t, "kept", g.play(0), "%s in %s", what, where)
			require.NoError(t, agent.Close())
		}
	}
}

type Mooring struct{ X, Y float64 }

type Parcel struct {
	Small int8     `lua:"small"`
	Text  string   `lua:"text"`
	Ratio float32  `lua:"ratio"`
	Items []string `lua:"items"`
}

type Depot struct {
	Name   string   `lua:"name"`
	Parcel Parcel   `lua:"parcel"`
	Spot   *Mooring `lua:"spot,shared"`
}

// Results and copies pass through memory in which the collector sees no pointers.
func TestWhatGoHasJustMadeSurvivesTheCollector(t *testing.T) {
	fresh := func(n int) string { return strings.Repeat(strconv.Itoa(n), 40) }
	parcel := func(n int) Parcel { return Parcel{-3, fresh(n), 0.5, []string{fresh(n)}} }
	var litter [][]byte
	expose := luabridge.Expose[Depot](luabridge.Methods{
		"text":   func(_ *Depot, n int) string { return fresh(n) },
		"list":   func(_ *Depot, n int) []string { return []string{fresh(n)} },
		"map":    func(_ *Depot, n int) map[int]string { return map[int]string{1: fresh(n)} },
		"handle": func(_ *Depot, n int) *Depot { return &Depot{Name: fresh(n)} },
		"any":    func(_ *Depot, n int) (any, error) { return parcel(n), nil },
		"struct": func(_ *Depot, n int) Parcel { return parcel(n) },
		"mixed": func(_ *Depot, n int, a [3]float32) ([3]float32, *Depot, string) {
			return a, &Depot{Name: fresh(n)}, fresh(n)
		},
		"echo": func(_ *Depot, p Parcel, s string) string { runtime.GC(); return p.Items[0][:20] + s[:20] },
		"sweep": func(d *Depot) {
			d.Parcel, litter = parcel(0), nil
			runtime.GC()
			for size := range 500 {
				litter = append(litter, bytes.Repeat([]byte{0xff}, 16+size%5*16))
			}
		},
	})
	bothWays(t, func(m mode) {
		g := m.load(doing(`
			local n = (bb.n or 0) + 1
			local want = tostring(n):rep(40)
			actor.parcel = actor:struct(n)
			local copy, view = actor.parcel, actor.parcel.items
			local text, list, map, handle, any, struct = actor:text(n), actor:list(n), actor:map(n), actor:handle(n), actor:any(n), actor:struct(n)
			local array, other, last = actor:mixed(n, { 1, 2, 3 })
			actor:sweep()
			for i, got in ipairs { copy.text, copy.items[1], view[1], text, list[1], map[1], handle.name, any.text, struct.text, struct.items[1],
				other.name, last, actor:echo(actor:struct(n), actor:text(n)), actor:echo({ small = 1, ratio = 1, text = "", items = { want } }, want) } do
				assert(got == want, i)
			end
			assert(array[3] == 3 and struct.small == -3 and struct.ratio == 0.5)
			assert(not bb.n or bb.kept[1].items[1] == bb.want and bb.kept[2][1] == bb.want)
			bb.n, bb.want, bb.kept = n, want, { struct, view }`), expose)
		agent := g.spawn(&Depot{})
		g.play(4)
		require.EqualValues(m, 4, valueOf(agent, "n"))
	})
}

func TestWithWorkersArithmeticReadsNoMoreThanAFieldWould(t *testing.T) {
	eachCase(t, map[string]string{
		"field": "spot.x", "sum": "spot + { x = 1, y = 1 }", "method": "spot:length()", "negation": "-spot",
	}, func(m mode, expression string) {
		scripts, depot := doing("local spot = actor.spot local _ = "+expression), &Depot{Spot: &Mooring{3, 4}}
		options := []luabridge.Option{luabridge.Expose[Depot](nil), luabridge.Expose[Mooring](nil, luabridge.Vector())}
		_, err := m.load(scripts, options...).spawn(depot).Tick(frame)
		require.NoError(m, err)
		g := m.load(scripts, append(options, luabridge.Workers(2))...)
		require.Contains(m, fails(m, g.spawn(depot)).Message, `cannot read "x" of another Mooring`)
	})
}
