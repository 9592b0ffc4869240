package luabridge_test

import (
	"testing"

	"github.com/btlua/btlua/luabridge"
)

// BenchmarkForeignTypes times a hundred of each operation. The first is the yardstick.
func BenchmarkForeignTypes(b *testing.B) {
	for _, c := range [][2]string{
		{"tagged field", `n = unit.speed`},
		{"foreign field", `n = profile.level`},
		{"axis", `n = actor.pos.x`},
		{"enum", `n = actor.temper`},
		{"set enum", `actor.temper = "calm"`},
		{"pointer", `n = actor.ammo`},
		{"property", `n = actor.hp`},
		{"set property", `actor.hp = i`},
		{"id property", `n = id.hp`},
		{"set id property", `id.hp = i`},
		{"struct id property", `n = pair.hp`},
		{"vector property", `n = id.pos`},
		{"set axis of property", `id.pos.x = i`},
		{"ids compared", `n = id == other`},
		{"id as key", `n = seen[id]`},
		{"struct id as key", `n = seen[pair]`},
		{"handle as key", `n = seen[unit]`},
		{"id stored", `bb.target = id:next()`},
		{"vector step", `actor.pos = actor.pos + dir * 0.5`},
		{"step by hand", `local p = actor.pos actor.pos.x, actor.pos.y, actor.pos.z = p.x + dir.x * 0.5, p.y + dir.y * 0.5, p.z + dir.z * 0.5`},
		{"distance", `n = actor.pos:distance(dir)`},
		{"callback twice", `n = world:find(never)`},
	} {
		b.Run(c[0], func(b *testing.B) {
			options := append(exposeFinder(&Finder{}), luabridge.Global("UNIT", newUnit()), luabridge.Global("ID", Index(300)), luabridge.Global("PAIR", Generation{1, 9}))
			options = append(append(options, idKinds["integer"].expose(&components{})...), idKinds["struct"].expose(&components{})...)
			g, err := newGame(b, doing(`bb.unit, bb.id, bb.pair = UNIT, ID, PAIR
				local unit, id, pair, profile, dir, n = bb.unit, bb.id, bb.pair, actor.profile, actor.route[1]
				local other, seen, never = id:next(), { [id] = 1, [pair] = 2, [unit] = 3 }, function() end
				for i = 1, 100 do `+c[1]+` end`), options...)
			succeed(err)
			agent := g.spawn(newMob())
			b.ReportAllocs()
			for b.Loop() {
				must(agent.Tick(frame))
			}
		})
	}
}
