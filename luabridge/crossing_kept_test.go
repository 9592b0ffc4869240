package luabridge_test

import (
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
