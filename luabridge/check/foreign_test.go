package check_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gopher "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/check"
)

type (
	Unit  uint32
	Vec3  [3]float32
	Mood  int
	Stats struct {
		Level uint8   `json:"level,omitempty"`
		Title *string `json:"title,omitempty"`
	}
	Gold struct{ Coins int }
)

func foreignGame() check.Host {
	return check.Host{Actors: []any{Unit(0)}, Options: []luabridge.Option{
		luabridge.Expose[Vec3](nil, luabridge.Vector()),
		luabridge.Expose[Stats](nil, luabridge.Tag("json")),
		luabridge.Expose[Gold](luabridge.Methods{"__add": func(a, _ Gold) Gold { return a }}, luabridge.Fields{"coins": "Coins"}),
		luabridge.Enum(map[string]Mood{"calm": 0, "angry": 1}),
		luabridge.Expose[Unit](luabridge.Methods{"find": func(Unit, func(Unit) bool) *Unit { return nil }},
			luabridge.Property("pos", func(Unit) Vec3 { return Vec3{} }, func(Unit, Vec3) {}),
			luabridge.Property("mood", func(Unit) Mood { return 0 }, func(Unit, Mood) {}),
			luabridge.Property("gold", func(Unit) Gold { return Gold{} }, nil),
			luabridge.Property("stats", func(Unit) Stats { return Stats{} }, nil)),
		luabridge.Global("START", Mood(1)),
		luabridge.Module("json", func(L *gopher.LState) int {
			L.Push(L.SetFuncs(L.NewTable(), map[string]gopher.LGFunction{"encode": func(*gopher.LState) int { return 0 }}))
			return 1
		}),
	}}
}

const foreignScript = `local bt = require "bt"
local json = require "json"
return bt.tree { name = "t", bt.action("a", function(actor, bb)
  local foe = actor:find(function(e) return e.mood == "angry" and e.pos:distance { x = 1, y = 2 } < 3 end)
  if foe then actor.pos = actor.pos + (foe.pos - actor.pos):normalized() * 2 - { x = 1 } end
  actor.mood, actor.pos.z = START, -actor.pos.x
  actor.pos = { x = 1, y = 2 }
  bb.report = json.encode { (actor.gold + actor.gold).coins, actor.stats.level + 1, actor.stats.title or "" }
  return SUCCESS
end) }
`

const foreignMistakes = `require "bt".action("b", function(actor)
  actor.mood = "angyr" --! error bad-value did you mean "angry"?
  print(actor.pos.w) --! error unknown-member Vec3 has no field
  print(actor.stats.levle) --! error unknown-member did you mean "level"?
  return true
end)
`

func TestForeignTypesReachCheck(t *testing.T) {
	files := fstest.MapFS{"a.lua": {Data: []byte(foreignScript)}, "b.lua": {Data: []byte(foreignMistakes)}}
	t.Run("the game", func(t *testing.T) { expect(t, files, check.Scripts(files, foreignGame())) })

	definitions, err := check.Definitions(foreignGame())
	require.NoError(t, err)
	files["game.d.lua"] = &fstest.MapFile{Data: definitions["game.d.lua"]}
	t.Run("its definitions", func(t *testing.T) { expect(t, files, check.Scripts(files, check.Host{})) })
	for _, line := range []string{"---@field gold Gold Read-only.", "---@field level uint8", "---@field title string?", "---@operator add(Gold): Gold"} {
		assert.Contains(t, string(definitions["game.d.lua"]), line)
	}
}

func TestForeignTypesReachTheEditor(t *testing.T) {
	t.Parallel()
	found := diagnose(t, project(t, foreignGame(), map[string][]byte{"a.lua": []byte(foreignScript), "b.lua": []byte(foreignMistakes)}))
	require.Len(t, found, 3, found)
	for at := range found {
		assert.Equal(t, "b.lua", at.File)
	}
}
