package special_test

import (
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

const idiomsTop = `
local V = {} V.__index = V
function V.new(x, y) return setmetatable({ x = x, y = y }, V) end
function V.__sub(a, b) return V.new(a.x - b.x, a.y - b.y) end
function V:len() return math.sqrt(self.x * self.x + self.y * self.y) end
function V:scaled(k) return V.new(self.x * k, self.y * k) end
local WEIGHTS = { unit0 = { near = 1 }, unit1 = { near = 2 }, unit2 = { near = 3 } }
local ROUTE = { { x = 1, y = 2 }, { x = 3, y = 4 }, { x = 5, y = 6 } }
local MOODS = { unit0 = function(a) return a.hp * 2 end, unit1 = function(a) return a.hp end }`

// BenchmarkIdioms shows, for ways of writing that lean on the VM, that specialising them does no harm.
func BenchmarkIdioms(b *testing.B) {
	for _, idiom := range [][2]string{
		{"classes", "bb.n = (V.new(actor.pos.x, actor.pos.y) - V.new(1, actor.hp)):scaled(2):len()"},
		{"methods", "bb.n = actor.pos:add(bb.foe.pos):add({ x = 1, y = actor.hp }):dot(actor.pos)"},
		{"strings", "bb.s = ('%s:%d'):format(actor.name:upper(), actor.level) .. actor.name:sub(1, 2) .. tostring(#actor.name)"},
		{"dispatch", "bb.n = MOODS[actor.name](actor)"},
		{"tuning", "local n = 0 for _, u in ipairs(actor.friends) do n = n + WEIGHTS[u.name].near end bb.n = n"},
		{"route", "local n = 0 for i = 1, #ROUTE do n = n + ROUTE[i].x * ROUTE[i].y end bb.n = n"},
		{"lists", "local t = {} for _, u in ipairs(actor.friends) do t[#t + 1] = u end table.remove(t) bb.n = #t"},
		{"stored", "bb.goal = { x = actor.hp, y = 1 } bb.n = bb.goal.x + bb.goal.y"},
		{"maps", "local n = actor.tags.wolf for _, v in pairs(actor.tags) do n = n + v end bb.n = n"},
		{"reflection", "local x, y = actor:split() bb.n = x + y"},
		{"events", "bb.n = #bt.events('ping') bt.emit('ping', 1)"},
	} {
		for way, options := range [][]luabridge.Option{nil, {luabridge.Interpreted()}} {
			b.Run(idiom[0]+[]string{"/specialised", "/interpreted"}[way], func(b *testing.B) {
				w := newWorld()
				scripts := fstest.MapFS{"a.lua": {Data: []byte(action(idiomsTop, idiom[1]+" return true"))}}
				rt, err := luabridge.Load(scripts, append(w.options(), options...)...)
				require.NoError(b, err)
				agent, err := rt.Spawn("t", w.units[0], bt.WithValue("foe", w.units[2]))
				require.NoError(b, err)
				b.ReportAllocs()
				for b.Loop() {
					if _, err := agent.Tick(time.Second); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
