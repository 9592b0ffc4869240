package luabridge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

type Hit struct {
	From   *Unit `lua:"from"`
	Amount int   `lua:"amount"`
	By     Speaker
}

func TestHandlesAreSavedInsideGoValues(t *testing.T) {
	ann, bob := &Unit{ID: 1}, &Unit{ID: 2} // the codec knows only ann
	g := mode{T: t}.load(doing(""), luabridge.Expose[Hit](nil), luabridge.Expose[Point](nil), luabridge.Codec(roster{1: ann}))
	nested := map[string]any{"amount": 5, "at": []Point{{1, 2}}, "for": time.Second, "more": []any{"nil", nil, map[int]*Unit{3: ann}}}
	for name, row := range map[string]struct{ saved, want any }{
		"a struct":         {Hit{ann, 5, ann}, Hit{ann, 5, ann}},
		"a field is gone":  {Hit{bob, 5, bob}, Hit{Amount: 5}},
		"a slice":          {[]*Unit{bob, ann, nil, bob, ann}, []*Unit{ann, nil, ann}},
		"an array":         {[2]*Unit{bob, ann}, [2]*Unit{nil, ann}},
		"a map's keys":     {map[*Unit]float32{ann: 0.1, bob: 2}, map[*Unit]float32{ann: 0.1}},
		"a set":            {map[*Unit]struct{}{ann: {}}, map[*Unit]struct{}{ann: {}}},
		"a map's values":   {map[string]any{"a": ann, "b": bob}, map[string]any{"a": ann}},
		"structs in lists": {[]Hit{{From: ann}, {From: bob}}, []Hit{{From: ann}, {}}},
		"a payload":        {nested, nested},
	} {
		agent := g.spawn(nil, bt.WithValue("v", row.saved))
		require.NoError(t, agent.Emit("hit", row.saved))
		first := saveOf(t, agent)
		require.Equal(t, first, saveOf(t, agent), name)
		require.Equal(t, row.want, valueOf(handOver(agent, g), "v"), name)
	}
}

func TestGoValuesThatCannotBeSaved(t *testing.T) {
	type stranger struct{ N int }
	cycle := map[string]any{}
	cycle["a"], cycle["b"] = cycle, cycle
	g := mode{T: t}.load(doing(""), luabridge.Codec(roster{}))
	for want, value := range map[string]any{
		"contains itself":                        cycle,
		"the codec refuses a *int":               []any{new(int)},
		"luabridge_test.stranger is not exposed": map[string]any{"k": stranger{}},
	} {
		_, err := g.spawn(nil, bt.WithValue("v", value)).Save()
		require.ErrorContains(t, err, want)
	}
}

func TestAListClosesUpOverAMemberWhoHasLeft(t *testing.T) {
	bothWays(t, func(m mode) {
		ann, bob := &Unit{ID: 1, Name: "ann"}, &Unit{ID: 2}
		g := m.load(doing(`if bb.raid then say(#bb.raid, bb.raid[1].name, bb.raid[2].name, bb.raid[9], bb.raid.lead, bb.me == bb) end
			bb.raid, bb.me = { bb.bob, bb.ann, bb.bob, bb.ann, [9] = 1, lead = bb.bob }, bb`),
			append(exposeUnits(), luabridge.Codec(roster{1: ann}))...)
		agent := g.spawn(nil, bt.WithValue("ann", ann), bt.WithValue("bob", bob))
		g.play(1)
		require.NoError(m, agent.Restore(saveOf(m, agent)))
		require.Equal(m, "2 ann ann 1 <nil> true", g.play(1))
	})
}
