package luabridge_test

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// These are the ids of three kinds of ECS. All stand for an index, which is never 0.
type (
	Index      uint32
	Generation struct{ index, age uint32 }
	Key        string
)

type components struct {
	hp  [400]float64
	pos [400]Vec3
}

// idKind is one type of id, exposed over a set of components.
type idKind struct {
	of     func(index int) any
	index  func(id any) (int, bool)
	expose func(c *components) []luabridge.Option
	text   string
}

func newIDKind[E comparable](text string, of func(int) E, index func(E) int) idKind {
	type order struct {
		Target E `lua:"target"`
	}
	return idKind{
		text: text, of: func(i int) any { return of(i) },
		index: func(x any) (int, bool) {
			e, ok := x.(E)
			if !ok {
				return 0, false
			}
			return index(e), true
		},
		expose: func(c *components) []luabridge.Option {
			return []luabridge.Option{
				luabridge.Expose[Vec3](nil, luabridge.Vector()),
				luabridge.Global("order", &order{of(2)}),
				luabridge.Expose[E](luabridge.Methods{
					"hurt":   func(e E, by float64) { c.hp[index(e)] -= by },
					"next":   func(e E) E { return of(index(e)%300 + 1) },
					"maybe":  func(_ E, other *E) *E { return other },
					"nearby": func(E) []E { return []E{of(1), of(2), of(3)} },
					"threat": func(E) map[E]int { return map[E]int{of(3): 30, of(1): 10, of(2): 20} },
				}, luabridge.Shared("next", "pos"),
					luabridge.Property("hp", func(e E) float64 { return c.hp[index(e)] }, func(e E, hp float64) { c.hp[index(e)] = hp }),
					luabridge.Property("pos", func(e E) Vec3 { return c.pos[index(e)] }, func(e E, v Vec3) { c.pos[index(e)] = v })),
			}
		},
	}
}

var idKinds = map[string]idKind{
	"integer": newIDKind("2", func(i int) Index { return Index(i) }, func(e Index) int { return int(e) }),
	"struct":  newIDKind("Generation(2, 9)", func(i int) Generation { return Generation{uint32(i), 9} }, func(e Generation) int { return int(e.index) }),
	"string":  newIDKind("2", func(i int) Key { return Key(strconv.Itoa(i)) }, func(e Key) int { return must(strconv.Atoi(string(e))) }),
}

func TestIDsAreHandles(t *testing.T) {
	eachCase(t, idKinds, func(m mode, kind idKind) {
		c := &components{}
		g := m.load(doing(`
			local other, sum = actor:next(), ""
			actor.hp, order.target.hp = 5, 7
			other:hurt(1)
			actor.pos.y = 2
			bb.seen = bb.seen or { [actor] = "me" }
			bb.seen[other] = "it"
			for e, threat in pairs(actor:threat()) do sum = sum .. threat .. (bb.seen[e] or "") end
			say(other.hp, other == bb.friend, other == actor:nearby()[2], other == actor:maybe(other) and not actor:maybe(), other ~= actor, bb.seen[bb.friend], actor:threat()[other], sum, "" .. other)
			bb.target = other`), kind.expose(c)...)
		agent := g.spawn(kind.of(1), bt.WithValue("friend", kind.of(2)))
		for range 3 {
			require.Equal(m, "6 true true true true it 20 10me20it30 "+kind.text, g.play(1))
		}
		require.Equal(m, []any{5.0, Vec3{0, 2, 0}, kind.of(2)}, []any{c.hp[1], c.pos[1], valueOf(agent, "target")})
	})
}

func TestAnIntegerIDIsStillItsNumber(t *testing.T) {
	bothWays(t, func(m mode) {
		type Level int
		g := m.load(doing(`
			order.target = 3
			say(actor == 1, 1 ~= actor, actor < actor:next(), actor <= 0, actor + 1, "e" .. actor, ("%d %s"):format(actor, actor), twice(actor), tonumber(actor), order.target.hp)
			say(type(actor), type(bb.level))`), append(idKinds["integer"].expose(&components{}),
			luabridge.Global("twice", func(n int) int { return 2 * n }), luabridge.Expose[Level](nil))...)
		g.spawn(Index(1), bt.WithValue("level", Level(1)))
		require.Equal(m, "true false true false 2 e1 1 1 2 1 0, userdata number", g.play(1))
	})
}

func TestAPointerToANumberWithMethodsIsAHandle(t *testing.T) {
	bothWays(t, func(m mode) {
		type Counter int
		counter := new(Counter)
		g := m.load(doing(`hits:add() keep(actor)`), luabridge.Global("hits", counter), luabridge.Global("keep", func(p *int) { *p = 4 }),
			luabridge.Expose[Counter](luabridge.Methods{"add": func(c *Counter) { *c++ }}))
		actor := new(int)
		g.spawn(actor)
		g.play(2)
		require.Equal(m, []any{Counter(2), 4}, []any{*counter, *actor})
	})
}

func TestIDsAreSentToAndForgotten(t *testing.T) {
	eachCase(t, idKinds, func(m mode, kind idKind) {
		g := m.load(doing(`
			for _, from in ipairs(bt.events("hello")) do say(from == order.target or from:next() == actor) end
			if not bb.lives then
				bb.lives, bb.target, bb.all, bb.list, bb.threat = 2, order.target, actor:nearby(), bt.copy(actor:nearby()), { [order.target] = 1 }
				bt.send(actor:next(), "hello", actor)
			end
			say(bb.lives, bb.target ~= nil, #bb.all, #bb.list, next(bb.threat) ~= nil)`), kind.expose(&components{})...)
		g.spawn(kind.of(1))
		second := g.spawn(kind.of(2))
		g.play(1)
		require.Same(m, second, g.Crowd().AgentOf(kind.of(2)))
		g.Forget(kind.of(2))
		require.Equal(m, "2 false 2 2 false, true, 2 false 2 2 false", g.play(1))
	})
}

// shifted saves an id as its index, and restores it as the one ten further on. The third is gone.
type shifted struct{ idKind }

func (s shifted) Encode(x any) ([]byte, error) {
	if i, ok := s.index(x); ok {
		return fmt.Append(nil, i), nil
	}
	return nil, errors.New("it is no entity")
}

func (s shifted) Decode(data []byte) (any, error) {
	i, err := strconv.Atoi(string(data))
	if i == 3 {
		return nil, err
	}
	return s.of(i + 10), err
}

func TestIDsAreSavedThroughTheCodec(t *testing.T) {
	scripts := doing(`
		if not bb.me then bb.me, bb.threat, bb.all = actor, { [actor:next()] = 1 }, actor:nearby() end
		say(bb.me == actor, bb.threat[actor:next()], #bb.all, bb.all[2] == actor:next())`)
	eachCase(t, idKinds, func(m mode, kind idKind) {
		options := append(kind.expose(&components{}), luabridge.Codec(shifted{kind}))
		g, fresh := m.load(scripts, options...), m.load(scripts, options...)
		g.spawn(kind.of(1))
		require.Equal(m, "true 1 3 true", g.play(1))
		var save bytes.Buffer
		require.NoError(m, g.SaveAll(&save))
		require.Equal(m, kind.of(11), must(fresh.RestoreAll(&save))[0].Actor())
		require.Equal(m, "true 1 2 true", fresh.play(1))
	})
}

func TestPlainIDsNeedNoCodec(t *testing.T) {
	scripts := doing(`if not bb.me then bb.me, bb.other = actor:nearby()[1], actor:next() end say(bb.me == actor, bb.other.hp)`)
	bothWays(t, func(m mode) {
		options := idKinds["integer"].expose(&components{hp: [400]float64{2: 8}})
		g, fresh := m.load(scripts, options...), m.load(scripts, options...)
		agent := g.spawn(Index(1))
		g.play(1)
		require.NoError(m, fresh.spawn(Index(5)).Restore(saveOf(m, agent)))
		require.Equal(m, "true 8", fresh.play(1))
	})
}

func TestWorkersKeepAgentsToTheirOwnIDs(t *testing.T) {
	eachCase(t, idKinds, func(m mode, kind idKind) {
		for body, refused := range map[string]string{
			`bb.me = bb.me or actor bb.me.hp = bb.me.hp + actor:next():next().pos.x + 2 bb.me:hurt(1)`: "",
			`bb.r = actor:next().hp`:          `cannot read "hp" of another`,
			`bb.r = actor:next()["h" .. "p"]`: `cannot read "hp" of another`,
			`actor:next().hp = 1`:             `cannot set "hp" of another`,
			`actor:next():hurt(1)`:            `cannot call "hurt" of another`,
			`actor.pos.x = 1`:                 "it is shared",
		} {
			c := &components{}
			g := m.load(doing(body), append(kind.expose(c), luabridge.Workers(4))...)
			for i := range 300 {
				g.spawn(kind.of(i + 1))
			}
			if refused != "" {
				require.ErrorContains(m, g.Tick(frame), refused)
				continue
			}
			g.play(3)
			require.InDelta(m, 3, c.hp[300], 0)
		}
	})
}

func TestWorkersGuardTheMethodsOfStructsThatAreActors(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(doing(`say(actor:index()) say(bb.other:index())`), luabridge.Workers(1),
			luabridge.Expose[Generation](luabridge.Methods{"index": func(e Generation) uint32 { return e.index }}))
		require.Contains(m, fails(m, g.spawn(Generation{1, 0}, bt.WithValue("other", Generation{2, 0}))).Message, `cannot call "index" of another`)
		require.Equal(m, []string{"1"}, g.said)
	})
}

// Properties of numbers and booleans are called by a short cut, for each way that a receiver and a value are passed.
func TestPropertiesOfEverySize(t *testing.T) {
	type (
		Small int8
		Wide  struct {
			a int16
			b uint64
		}
	)
	bothWays(t, func(m mode) {
		everySize(m, Small(-3))
		everySize(m, Wide{-1, 1 << 60})
		everySize(m, &Wide{})
		everySize(m, [2]uint8{1, 2})
	})
}

func everySize[E comparable](m mode, id E) {
	g := m.load(doing(`
		actor.int8, actor.uint32, actor.int64, actor.float32, actor.float64, actor.bool = -128, 4e9, -1e15, -0.5, 0.1, true
		say(actor.int8, actor.uint32, actor.int64, actor.float32, actor.float64, actor.bool, (pcall(function() actor.int8 = 128 end)))`),
		luabridge.Expose[E](nil, holding[int8](m, id), holding[uint32](m, id), holding[int64](m, id),
			holding[float32](m, id), holding[float64](m, id), holding[bool](m, id)))
	g.spawn(id)
	require.Equal(m, "-128 4e+09 -1e+15 -0.5 0.1 true false", g.play(1))
}

func holding[V any, E comparable](m mode, id E) luabridge.Mark {
	var held V
	return luabridge.Property(fmt.Sprintf("%T", held),
		func(e E) V { require.Equal(m, id, e); return held }, func(e E, v V) { require.Equal(m, id, e); held = v })
}
