package luabridge_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// Version 1's saves in testdata/v1 were written by the release that had that format, under the scripts beside them.
// Each .txt is what that release's agent said after a restore. None of those files may change, nor these types' names.
type (
	Spot struct {
		X float64 `lua:"x"`
		Y float64 `lua:"y"`
	}
	Veteran struct {
		ID   int64    `lua:"id,readonly"`
		Spot Spot     `lua:"spot"`
		Foe  *Veteran `lua:"foe"`
		Tags []string `lua:"tags,readonly"`
	}
)

// foeCodec knows one handle.
type foeCodec struct{ foe *Veteran }

func (c foeCodec) Encode(value any) ([]byte, error) {
	if value != any(c.foe) {
		return nil, errors.New("it is not the foe")
	}
	return []byte("foe"), nil
}

func (c foeCodec) Decode([]byte) (any, error) { return c.foe, nil }

func loadVeterans(m mode) (*luabridge.Runtime, *Veteran, *strings.Builder) {
	return loadVeteransFrom(m, os.DirFS("testdata/v1/scripts"))
}

func loadVeteransFrom(m mode, scripts fs.FS) (*luabridge.Runtime, *Veteran, *strings.Builder) {
	actor, said := &Veteran{ID: 1<<62 + 1, Spot: Spot{3, 4}, Foe: &Veteran{ID: 2}, Tags: []string{"a"}}, &strings.Builder{}
	rt, err := luabridge.Load(scripts, append([]luabridge.Option{
		luabridge.Expose[Spot](nil), luabridge.Codec(foeCodec{actor.Foe}),
		luabridge.Expose[Veteran](luabridge.Methods{"route": func(*Veteran) []Spot { return []Spot{{1, 2}, {5, 6}} }}),
		luabridge.Global("world", &Veteran{ID: 3}), luabridge.Global("posts", []Spot{{7, 8}}),
		luabridge.Global("say", func(words ...any) { fmt.Fprintln(said, words...) }),
	}, m.options...)...)
	require.NoError(m, err)
	return rt, actor, said
}

func readVersion1(m mode, name string) []byte {
	data, err := os.ReadFile("testdata/v1/" + name)
	require.NoError(m, err)
	return data
}

// With again, the restored agent and squad are saved in the present format, and it is those saves that are played.
func playVersion1(m mode, tree string, ticks int, again bool) string {
	save, squadSave := readVersion1(m, tree+".save"), readVersion1(m, "squad.save")
	rt, actor, said := loadVeterans(m)
	squad, err := rt.Crowd().RestoreSquad(squadSave)
	require.NoError(m, err)
	agent, err := rt.Restore(save, actor, bt.WithSquad("pack"))
	require.NoError(m, err)
	if again {
		save = saveOf(m, agent)
		squadSave, err = rt.Crowd().SaveSquad(squad)
		require.NoError(m, err)
		rt, actor, said = loadVeterans(m)
		_, err = rt.Crowd().RestoreSquad(squadSave)
		require.NoError(m, err)
		_, err = rt.Restore(save, actor, bt.WithSquad("pack"))
		require.NoError(m, err)
	}
	for tick := range ticks {
		fmt.Fprintln(said, "-- tick", tick+1)
		require.NoError(m, rt.Tick(frame))
	}
	return said.String()
}

var version1 = map[string]int{"constants": 1, "values": 2, "kinds": 14}

func TestSavesOfVersion1Open(t *testing.T) {
	for tree, ticks := range version1 {
		t.Run(tree, func(t *testing.T) {
			bothWays(t, func(m mode) {
				want := string(readVersion1(m, tree+".txt"))
				require.Equal(m, want, playVersion1(m, tree, ticks, false))
				require.Equal(m, want, playVersion1(m, tree, ticks, true))
			})
		})
	}
}
