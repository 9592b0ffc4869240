package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/check"
)

type Vec2 struct {
	X float64 `lua:"x"`
	Y float64 `lua:"y"`
}

type Entity struct {
	ID  int64         `lua:"id,readonly"`
	HP  float64       `lua:"hp"`
	Pos Vec2          `lua:"pos"`
	Age time.Duration `lua:"age"`
}

func (e *Entity) MoveTo(to Vec2) error { e.Pos = to; return nil }

func (e *Entity) String() string { return fmt.Sprint("entity ", e.ID) }

type Guard struct {
	Entity
	Allies  []*Guard          `lua:"allies"`
	Ranks   map[string]*Guard `lua:"ranks"`
	Gear    any               `lua:"gear"`
	Private bool              `lua:"private"`
	OnHit   func(int) bool    `lua:"on-hit"`
	Secret  int
}

type Orc struct {
	Entity
	Rage int `lua:"rage"`
}

type World struct {
	Size int `lua:"size"`
}

func game() check.Host {
	type shot struct {
		Target bt.Key  `lua:"target"`
		Range  float64 `lua:"range,optional"`
	}
	twice := &bt.Kind{
		Name: "twice", Doc: "Ticks its child\ntwice.", MinChildren: 1, MaxChildren: 1,
		Options: []bt.Param{{Name: "gap", Type: bt.SecondsType, Default: bt.Number(0)}},
		Tick:    func(c bt.Control) bt.Status { c.Tick(0); return c.Tick(0) },
	}
	return check.Host{Actors: []any{&Guard{}, Orc{}}, Options: []luabridge.Option{
		luabridge.Expose[Entity](luabridge.Methods{"move_to": (*Entity).MoveTo}),
		luabridge.Expose[fmt.Stringer](luabridge.Methods{"describe": fmt.Stringer.String}),
		luabridge.Expose[World](luabridge.Methods{"nearest": func(*World, Vec2) *Guard { return nil }}),
		luabridge.Global("world", &World{}),
		luabridge.Global("roll", func(sides ...int) int { return len(sides) }),
		luabridge.Global("PAUSE", time.Second),
		luabridge.Global("TUNING", map[string]float64{"scale": 2}),
		luabridge.Global("NAMES", []string{"a \"b\"\n", "é"}),
		luabridge.Kinds(twice),
		luabridge.Leaves(
			bt.ActionOf("shoot", func(bt.Run, *shot) bt.Status { return bt.Success }),
			bt.Condition("free", func(bt.Run) bool { return true })),
		luabridge.Trees(&bt.Definition{Name: "in go", Root: bt.Succeed()}),
	}}
}

func read(t *testing.T, name string) *fstest.MapFile {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return &fstest.MapFile{Data: data}
}

func TestTheGameAndItsDefinitionsFindTheSame(t *testing.T) {
	files := fstest.MapFS{"guard.lua": read(t, "testdata/game/guard.lua"), "mistakes.lua": read(t, "testdata/mistakes.lua")}
	t.Run("the game", func(t *testing.T) { expect(t, files, check.Scripts(files, game())) })

	definitions, err := check.Definitions(game())
	require.NoError(t, err)
	files["game.d.lua"] = &fstest.MapFile{Data: definitions["game.d.lua"]}
	t.Run("its definitions", func(t *testing.T) { expect(t, files, check.Scripts(files, check.Host{})) })
}

func TestAWholeGameIsNotExcusedByStubsOrOldDefinitions(t *testing.T) {
	files := fstest.MapFS{
		"a.lua": {Data: []byte(`local bt = require "bt"
			bt.tree { name = "t", bt.leaf "stubbed" } --! load unknown-leaf stubbed
			bt.action("a", function() return weather end) --! error undefined-global weather
			bt.action("b", function() return dropped end) --! error undefined-global dropped`)},
		"a_scenario.lua": {Data: []byte(`require "scenario"("s", function(sim) sim:stub("stubbed", true) sim:global("weather", 1) end)`)},
		"game.d.lua":     {Data: []byte("---@meta\ndropped = 1")},
	}
	expect(t, files, check.Scripts(files, game()))
	assert.NoError(t, check.Scripts(files, check.Host{Options: game().Options, Partial: true}).Err())
}

func TestWithNoActorsAnyExposedTypeMayBeOne(t *testing.T) {
	files := fstest.MapFS{"a.lua": {Data: []byte(`require "bt".action("a", function(actor)
		return actor.rage + actor.x + actor.nothing --! error unknown-member nothing
	end)`)}}
	both := []luabridge.Option{luabridge.Expose[Orc](nil), luabridge.Expose[Vec2](nil)}
	expect(t, files, check.Scripts(files, check.Host{Options: both}))

	onlyTheWorld := []luabridge.Option{luabridge.Expose[World](nil), luabridge.Global("world", &World{})}
	assert.NoError(t, check.Scripts(files, check.Host{Options: onlyTheWorld}).Err())
}

func TestOnlyTheGameRewritesItsDefinitions(t *testing.T) {
	root := t.TempDir()
	written := func(host check.Host) string {
		require.NoError(t, check.WriteDefinitions(root, host))
		return string(read(t, filepath.Join(root, "game.d.lua")).Data)
	}
	assert.NotContains(t, written(check.Host{}), "Guard")
	assert.Contains(t, written(game()), "---@class bt.Actor: Guard, Orc")
	assert.Contains(t, written(check.Host{}), "---@class bt.Actor: Guard, Orc")
}
