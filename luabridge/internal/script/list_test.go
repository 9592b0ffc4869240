package script_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// layOut makes empty files, and links where a target is given.
func layOut(t *testing.T, targets map[string]string) string {
	top := t.TempDir()
	for name, target := range targets {
		path := filepath.Join(top, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target == "" {
			require.NoError(t, os.WriteFile(path, nil, 0o644))
		} else if err := os.Symlink(target, path); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	return top
}

func TestListFollowsLinks(t *testing.T) {
	top := layOut(t, map[string]string{
		"shared/wolf.lua": "", "shared/deep/cave.xml": "", "ai/lib": "../shared", "ai/nowhere": "../gone", "ai/.old": "../shared",
		// A mounted volume.
		"ai/..2024/a.lua": "", "ai/..2024/mobs/b.lua": "", "ai/..data": "..2024", "ai/a.lua": "..data/a.lua", "ai/mobs": "..data/mobs",
	})
	names, err := script.List(os.DirFS(filepath.Join(top, "ai")))
	require.NoError(t, err)
	assert.Equal(t, []string{"a.lua", "lib/deep/cave.xml", "lib/wolf.lua", "mobs/b.lua"}, names)
}

func TestListRefusesCycles(t *testing.T) {
	for blamed, links := range map[string]map[string]string{
		"sub/up":   {"ai/sub/up": ".."},
		"out/ai":   {"ai/out": ".."},
		"x/to/to":  {"ai/x/to": "../y", "ai/y/to": "../x"},
		"yourself": {"ai/yourself": "yourself"},
	} {
		_, err := script.List(os.DirFS(filepath.Join(layOut(t, links), "ai")))
		var problem *bt.Diagnostic
		require.ErrorAs(t, err, &problem, blamed)
		assert.Equal(t, []string{"cycle", blamed}, []string{problem.Code, problem.File})
	}
	up := &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../sub")}
	_, err := script.List(fstest.MapFS{"sub/a": up, "sub/b": up})
	assert.ErrorContains(t, err, "links form a cycle")
}

func TestOnlyModulesAreVendored(t *testing.T) {
	top := layOut(t, map[string]string{
		"ai/.luarc.json": "", "ai/a.lua": "", "ai/lua_modules/m/init.lua": "", "ai/lua_modules/m/m_scenario.lua": "",
		"ai/lua_modules/m/tree.xml": "", "ai/lua_modules/m/tree.b3": "", "ai/sub/lua_modules/b.xml": "",
	})
	names, err := script.List(os.DirFS(filepath.Join(top, "ai")))
	require.NoError(t, err)
	assert.Equal(t, []string{"a.lua", "lua_modules/m/init.lua", "sub/lua_modules/b.xml"}, names)
	for _, at := range []string{top, filepath.Join(top, "ai")} {
		names, err = script.ListPath(at)
		require.NoError(t, err)
		assert.Equal(t, []string{filepath.Join(top, "ai/a.lua"), filepath.Join(top, "ai/sub/lua_modules/b.xml")}, names)
	}
}
