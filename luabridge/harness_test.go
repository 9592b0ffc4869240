package luabridge_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

const frame = time.Second / 4

// prelude shares the first line of a test's script, so that line numbers are as they are written.
const prelude = `local bt = require "bt"; `

// folder maps file names to their sources.
type folder map[string]string

func (f folder) into(fsys fstest.MapFS) fstest.MapFS {
	for name, source := range f {
		if strings.HasSuffix(name, ".lua") && !strings.Contains(source, `require "bt"`) && source != "" {
			source = prelude + source
		}
		fsys[name] = &fstest.MapFile{Data: []byte(source)}
	}
	return fsys
}

// mode is one way to run leaves.
type mode struct {
	*testing.T
	options []luabridge.Option
}

// bothWays runs a test with leaves compiled, and again with them interpreted.
func bothWays(t *testing.T, test func(m mode)) {
	t.Helper()
	t.Run("compiled", func(t *testing.T) { test(mode{T: t}) })
	t.Run("interpreted", func(t *testing.T) { test(mode{t, []luabridge.Option{luabridge.Interpreted()}}) })
}

// eachCase is bothWays for each row of a table.
func eachCase[Row any](t *testing.T, rows map[string]Row, test func(m mode, row Row)) {
	t.Helper()
	for name, row := range rows {
		t.Run(name, func(t *testing.T) { bothWays(t, func(m mode) { test(m, row) }) })
	}
}

// game is a runtime whose scripts can be edited, and can call say(…) to add to a log.
type game struct {
	*luabridge.Runtime
	t       require.TestingT
	fsys    fstest.MapFS
	said    []string
	reports []luabridge.Report
}

func newGame(t require.TestingT, scripts folder, options ...luabridge.Option) (*game, error) {
	g := &game{t: t, fsys: scripts.into(fstest.MapFS{})}
	say := func(words ...any) { g.said = append(g.said, strings.TrimSpace(fmt.Sprintln(words...))) }
	var err error
	g.Runtime, err = luabridge.Load(g.fsys, append([]luabridge.Option{
		luabridge.Global("say", say), luabridge.OnReload(func(r luabridge.Report) { g.reports = append(g.reports, r) }),
	}, options...)...)
	return g, err
}

func (m mode) load(scripts folder, options ...luabridge.Option) *game {
	m.Helper()
	g, err := newGame(m, scripts, append(options, m.options...)...)
	require.NoError(m, err)
	return g
}

// treeOf returns a script whose tree, named "t", is that node, after those statements.
func treeOf(statements, node string) string {
	return statements + "\nreturn bt.tree { name = 't', " + node + " }"
}

// doing returns scripts whose tree is one action with that body, which begins on line 1 of t.lua.
func doing(body string) folder {
	return folder{"t.lua": treeOf("local act = bt.action('act', function(actor, bb, p, run) "+body+"\nreturn SUCCESS end)", "act")}
}

func (g *game) spawn(actor any, options ...bt.SpawnOption) *bt.Agent {
	agent, err := g.Spawn("t", actor, options...)
	require.NoError(g.t, err)
	return agent
}

// play ticks the crowd, and returns what has been said since it was last asked.
func (g *game) play(ticks int) string {
	for range ticks {
		require.NoError(g.t, g.Tick(frame))
	}
	said := strings.Join(g.said, ", ")
	g.said = nil
	return said
}

func (g *game) edit(scripts folder) luabridge.Report {
	scripts.into(g.fsys)
	require.NoError(g.t, g.Reload())
	return g.reports[len(g.reports)-1]
}

// fails ticks an agent, and returns its error.
func fails(t require.TestingT, agent *bt.Agent) *bt.Diagnostic {
	status, err := agent.Tick(frame)
	var d *bt.Diagnostic
	require.ErrorAs(t, err, &d)
	require.Equal(t, bt.Failure, status)
	return d
}

func valueOf(agent *bt.Agent, key string) any { return agent.Blackboard().Get(key).Interface() }

func saveOf(t require.TestingT, agent *bt.Agent) []byte {
	save, err := agent.Save()
	require.NoError(t, err)
	return save
}
