package constant_test

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/constant"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/module"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// load returns the index of one file, and what that returns.
func load(t testing.TB, source string) (*constant.Index, *lua.Table) {
	binder := leaf.NewRunner(leaf.Settings{}, 0, nil).NewBinder()
	p, err := script.Load(fstest.MapFS{"m.lua": {Data: []byte(source)}}, script.Setup{
		Binder: binder, Library: bt.NewLibrary(), Modules: &module.State{}, Budget: 1e6,
	})
	require.NoError(t, err)
	for _, root := range p.Roots() {
		if root.Name == "m.lua" {
			return p.Constants(), lua.TableOf(root.Value)
		}
	}
	panic("the file has not been run")
}

const assorted = `local KEY, helper = { 1.5, true, "text" }, function() end
local function class() local mt = { __index = {} } return function() return mt end end
return {
  key = KEY, keyed = { [KEY] = { false } }, list = { { id = 1 }, { word = "a" }, { n = 2 } }, class = class(),
  chain = { next = { next = { next = {} } } }, masked = setmetatable({}, { __call = helper }),
  steps = { function(n) return n + 1 end, function(n) return n * 2 end },
}`

func TestNamesReadLikeTheSource(t *testing.T) {
	x, m := load(t, assorted)
	field := func(name string) *lua.Table { return lua.TableOf(m.Named(name)) }
	mt := lua.Unbox(lua.FunctionOf(m.Named("class")).Captured[0])
	for want, v := range map[string]lua.Value{
		"m.lua":                     m.Value(),
		"m.lua:KEY":                 m.Named("key"),
		"m.lua:keyed[KEY]":          field("keyed").Get(m.Named("key")),
		"m.lua:list[2]":             field("list").Get(lua.Int(2)),
		"m.lua:class (its mt)":      mt,
		"m.lua:chain.next (link 1)": field("chain").Named("next"),
		"m.lua:masked<metatable>":   field("masked").Meta().Value(),
		"m.lua:helper":              field("masked").Meta().Named("__call"),
	} {
		name, _ := x.Name(v)
		require.Equal(t, want, name)
		text, _ := x.Save(v)
		require.Equal(t, want, constant.Describe(text))
	}
}

// The names in testdata/names.txt were written under assorted by the first release with this format, and must not change.
func TestNamesThatWereSavedAreFoundInEditedLists(t *testing.T) {
	golden, err := os.ReadFile("testdata/names.txt")
	require.NoError(t, err)
	x, _ := load(t, strings.NewReplacer(
		"list = { ", "list = { { n = 0 }, ", "steps = { ", "steps = { function() end, ", "id = 1", "id = 1, more = 2", "mt", "meta",
	).Replace(assorted))
	for line := range strings.Lines(string(golden)) {
		encoded, want, _ := strings.Cut(strings.TrimSpace(line), " ")
		text, err := base64.StdEncoding.DecodeString(encoded)
		require.NoError(t, err)
		v, _ := x.Restore(string(text), func(string) {})
		name, _ := x.Name(v)
		require.Equal(t, want, name)
	}
}

// FuzzRestore mends the checksum, so that its inputs get past it.
func FuzzRestore(f *testing.F) {
	x, m := load(f, assorted)
	edited, _ := load(f, `return { list = { { id = 1 }, {} }, chain = { next = { next = {} } } }`)
	for pending := []*lua.Table{m}; len(pending) > 0; pending = pending[1:] {
		for _, v := range pending[0].All() {
			if text, ok := x.Save(v); ok {
				f.Add([]byte(text[:len(text)-crc32.Size]))
			}
			if t := lua.TableOf(v); t != nil {
				pending = append(pending, t)
			}
		}
	}
	f.Add([]byte("\"m.lua\" \".list\" \"[id=1]\"\t\"m.lua:KEY\"\n{\"entries\":[[{\"v\":1},{\"name\":\"x\"}]]}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, text := range []string{string(data), string(binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))} {
			constant.Describe(text)
			for _, index := range []*constant.Index{x, edited} {
				if v, ok := index.Restore(text, func(string) {}); ok {
					require.True(t, lua.FunctionOf(v) != nil || lua.TableOf(v).Frozen(), "it gave %v", v)
				}
			}
		}
	})
}
