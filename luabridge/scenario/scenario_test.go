package scenario_test

import (
	"io/fs"
	"os"
	"testing"

	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/scenario"
)

func bothWays(t *testing.T, scripts fs.FS) {
	t.Run("specialised", func(t *testing.T) { scenario.Test(t, scripts, scenario.Config{}) })
	t.Run("interpreted", func(t *testing.T) {
		scenario.Test(t, scripts, scenario.Config{Options: []luabridge.Option{luabridge.Interpreted()}})
	})
}

func TestConformance(t *testing.T) { bothWays(t, os.DirFS("testdata/conformance")) }
