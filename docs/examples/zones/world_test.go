package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/luabridge/check"
)

var update = flag.Bool("update", false, "write ai/game.d.lua again")

func TestScriptsFitTheGame(t *testing.T) {
	host := check.Host{Options: new(world).options("west"), Actors: []any{Entity(0)}}
	assert.Empty(t, check.Scripts(os.DirFS("ai"), host).Findings)

	dir := t.TempDir()
	require.NoError(t, check.WriteDefinitions(dir, host))
	want, err := os.ReadFile(filepath.Join(dir, "game.d.lua"))
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile("ai/game.d.lua", want, 0o644))
	}
	got, err := os.ReadFile("ai/game.d.lua")
	require.NoError(t, err)
	assert.Equal(t, string(want), string(got), "run the tests with -update")
}

func TestARivalIsNeverMistakenForAnother(t *testing.T) {
	r := newRig(t, 3)
	latest := r.catchUp()
	arrive := func(w *world, c checkpoint) *party {
		p, err := w.restore(c)
		require.NoError(t, err)
		return p
	}
	rivalIn := func(w *world) any { return w.rt.Crowd().Squad(caravan).Get("rival").Interface() }
	here, there := r.join("here").world, r.join("there").world
	ours, theirs := arrive(here, latest[caravan]), arrive(here, latest["caravan-2"])
	require.NoError(t, here.rt.Crowd().Squad(caravan).Set("rival", theirs.members[0]))
	saved, err := here.save(ours)
	require.NoError(t, err)

	here.remove(theirs)
	assert.ElementsMatch(t, theirs.members, arrive(here, latest["caravan-3"]).members, "the pool reuses them")
	assert.Nil(t, rivalIn(here), "it has left")

	ours = arrive(there, saved)
	assert.Nil(t, rivalIn(there), "it was left behind")
	there.remove(ours)
	theirs = arrive(there, latest["caravan-2"])
	arrive(there, saved)
	assert.Equal(t, theirs.members[0], rivalIn(there), "it has come along, under another id")
}
