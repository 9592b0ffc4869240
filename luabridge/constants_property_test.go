package luabridge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// homes are the ways to write a constant, and to ask for it. ID is what tells it from the others, and VALUE what may be
// retuned. Those in lists are written as one item each.
var homes = []struct {
	list, write, ask string
	// keyed says that it must always be found again. Others may be reported instead.
	keyed bool
}{
	{write: "M.kID = { v = VALUE }", ask: "m.kID", keyed: true},
	{write: "M.numbered[ID] = { v = VALUE }", ask: "m.numbered[ID]", keyed: true},
	{write: "local vID = { v = VALUE } M.getID = function() return vID end", ask: "m.getID()", keyed: true},
	{write: "M.cID = class(VALUE)", ask: "getmetatable(m.cID.new())", keyed: true},
	{write: "M.fID = maker(VALUE)", ask: "m.fID()", keyed: true},
	{write: "do local own = { v = VALUE } function M.blockID() return own end end", ask: "m.blockID()", keyed: true},
	{write: "local keyID = {} M.keyID = keyID M.byKey[keyID] = { v = VALUE }", ask: "m.byKey[m.keyID]", keyed: true},
	{list: "records", write: "{ id = ID, v = VALUE }", ask: "find(m.records, 'id', ID)", keyed: true},
	{list: "kinds", write: "{ kind = 'kID', v = VALUE }", ask: "find(m.kinds, 'kind', 'kID')", keyed: true},
	{list: "points", write: "{ x = ID, v = VALUE }", ask: "find(m.points, 'x', ID)"},
	{list: "route", write: "{ x = ID, v = VALUE }", ask: "along(m.route, ID)"},
}

type written struct{ home, id, value int }

func (w written) fill(text string) string {
	return strings.NewReplacer("ID", fmt.Sprint(w.id), "VALUE", fmt.Sprint(w.value)).Replace(text)
}

// catalogue is a module of constants, and a tree that stores the first of them and says which are still themselves.
type catalogue struct {
	file   string
	all    []written
	stored []written
	// alias picks the constant that two aliases name.
	alias int
}

const lookUps = `local function find(list, field, want) for _, it in ipairs(list) do if it[field] == want then return it end end end
local function along(at, x) while at.x ~= x do at = at.next end return at end
`

func (c *catalogue) scripts() folder {
	module := lookUps + `local function class(v) local c = { v = v } local mt = { __index = c } function c.new() return setmetatable({}, mt) end return c end
local function maker(v) local function helper() return v end return function() return helper end end
local function link(list) for i = 2, #list do list[i - 1].next = list[i] end return list[1] end
local M = { numbered = {}, byKey = {} }
`
	lists := map[string]string{}
	for _, w := range c.all {
		if h := homes[w.home]; h.list == "" {
			module += w.fill(h.write) + "\n"
		} else {
			lists[h.list] += w.fill(h.write) + ", "
		}
	}
	alias := c.all[c.alias%len(c.all)]
	module += fmt.Sprintf("M.records, M.kinds, M.points = { %s }, { %s }, { %s }\nM.route = link { %s { x = -1 }, { x = -2 } }\n",
		lists["records"], lists["kinds"], lists["points"], lists["route"])
	module += "local m = M local favourite = " + alias.fill(homes[alias.home].ask) + " M.favourite = favourite return M"
	asks := func(all []written) string {
		text := ""
		for _, w := range all {
			text += fmt.Sprintf("[%d] = %s, ", w.id, w.fill(homes[w.home].ask))
		}
		return "{ " + text + " }"
	}
	return folder{c.file + ".lua": module, "t.lua": treeOf(lookUps+fmt.Sprintf("local m = require %q", strings.ReplaceAll(c.file, "/", ".")),
		`bt.action("think", function(_, bb) bb.kept = bb.kept or `+asks(c.stored)+` local now = `+asks(c.all)+`
			for id, kept in pairs(bb.kept) do local is = 0 for other, it in pairs(now) do if it == kept then is = other end end
			say(id, is, type(kept) == "table" and kept.v or 0) end return RUNNING end)`)}
}

func (c *catalogue) add(t *rapid.T) {
	w := written{rapid.IntRange(0, len(homes)-1).Draw(t, "home"), len(c.all) + 1, rapid.IntRange(1, 3).Draw(t, "value")}
	c.all = slices.Insert(c.all, rapid.IntRange(0, len(c.all)).Draw(t, "at"), w)
}

// edit makes a change that keeps what each constant means.
func (c *catalogue) edit(t *rapid.T) {
	switch rapid.IntRange(0, 4).Draw(t, "edit") {
	case 0:
		c.all = rapid.Permutation(c.all).Draw(t, "order")
	case 1:
		c.add(t)
	case 2:
		c.all[rapid.IntRange(0, len(c.all)-1).Draw(t, "retuned")].value = rapid.IntRange(1, 4).Draw(t, "value")
	case 3:
		c.alias++
	default:
		c.file = rapid.SampledFrom([]string{"m", "npc/m", "data/deep/m", "m/init"}).Draw(t, "file")
	}
}

// check reads what the agent says of each stored constant: which it now is, if any, and its value.
func (c *catalogue) check(t *rapid.T, said string, reported bool) {
	lines := strings.Split(said, ", ")
	require.Len(t, lines, len(c.stored))
	for _, line := range lines {
		var id, is, value int
		_, err := fmt.Sscan(line, &id, &is, &value)
		require.NoError(t, err)
		if was := c.stored[slices.IndexFunc(c.stored, func(w written) bool { return w.id == id })]; is != id {
			require.Zero(t, is, "%+v has become another", was)
			require.False(t, homes[was.home].keyed, "%+v is lost", was)
			require.True(t, reported, "%+v is lost without a word", was)
			require.Equal(t, was.value, value)
		}
	}
}

type warnings struct{ count int }

func (w *warnings) Write(line []byte) (int, error) {
	w.count += strings.Count(string(line), "level=WARN")
	return len(line), nil
}

func TestAStoredConstantNeverBecomesAnother(t *testing.T) {
	forAll(t, func(t *rapid.T) {
		c := &catalogue{file: "m"}
		for range rapid.IntRange(1, 30).Draw(t, "constants") {
			c.add(t)
		}
		c.stored = slices.Clone(c.all)
		g, err := newGame(t, c.scripts())
		require.NoError(t, err)
		agent := g.spawn(nil)
		g.play(1)
		save := saveOf(t, agent)
		for range rapid.IntRange(1, 8).Draw(t, "edits") {
			c.edit(t)
		}

		t.Logf("before: %v\nafter: %v", c.stored, c.all)
		report := g.replace(c.scripts())
		c.check(t, g.play(1), len(report.Unmatched) > 0)

		var log warnings
		next, err := newGame(t, c.scripts(), loggingTo(&log))
		require.NoError(t, err)
		_, err = next.Restore(save, nil)
		require.NoError(t, err)
		c.check(t, next.play(1), log.count > 0)
	})
}
