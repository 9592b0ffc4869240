package bt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func TestAnExtensionSeesItsBaseAndLeavesItAlone(t *testing.T) {
	succeed := func(bt.Run) bt.Status { return bt.Success }
	base, walk := bt.NewLibrary(), bt.Action("walk", succeed)
	base.AddLeaves(walk)
	require.NoError(t, base.AddTree(&bt.Definition{Name: "stroll", Root: bt.Ref("walk")}))

	extension := base.Extend()
	extension.AddLeaves(bt.Action("walk", succeed), bt.Action("knock", succeed))
	visit := &bt.Definition{Name: "visit", Root: bt.Sequence(bt.Subtree("stroll"), bt.Ref("knock"))}
	require.NoError(t, extension.AddTree(visit))
	require.ErrorContains(t, extension.AddTree(&bt.Definition{Name: "stroll"}), "already")
	tree, err := extension.Compile(visit)
	require.NoError(t, err)
	assert.Same(t, walk, tree.Nodes()[2].Leaf())
	assert.Equal(t, []*bt.Definition{visit}, extension.Definitions())

	_, err = base.Compile(visit)
	assert.ErrorContains(t, err, `no leaf named "knock"`)
}
