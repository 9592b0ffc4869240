package check_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/scenario"
)

// The tests of the example scripts are here, since their package imports only the standard library.
func TestTheExamplesScenarios(t *testing.T) {
	folders, err := filepath.Glob("../../scripts/[a-z]*/*_scenario.lua")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for i, file := range folders {
		folders[i] = filepath.Dir(file)
	}
	for _, folder := range append(folders, "../../scripts") {
		for mode, options := range map[string][]luabridge.Option{"compiled": nil, "interpreted": {luabridge.Interpreted()}} {
			t.Run(filepath.Base(folder)+"/"+mode, func(t *testing.T) {
				scenario.Test(t, os.DirFS(folder), scenario.Config{Options: options})
			})
		}
	}
}
