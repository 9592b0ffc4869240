package scenario_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt/inspect"
	"github.com/btlua/btlua/luabridge/scenario"
)

func TestAPlayerReloadsUnderItsScenario(t *testing.T) {
	const tree = `local bt = require "bt"; bt.tree { name = "t", bt.idle { name = %q } }`
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, folder(`
		scenario("s", { dt = 0.01 }, function(sim)
			local npc = sim:spawn("t")
			sim:run_until(function() return npc.action == "doze" end, 60)
		end)
		scenario("s", print)`, "t.lua", fmt.Sprintf(tree, "rest"))))
	player, err := scenario.NewPlayer(os.DirFS(dir), nil, scenario.Config{}, inspect.Options{})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() { player.Run(ctx); close(done) }()
	defer func() { stop(); <-done }()

	shows := func(api, text string) {
		t.Helper()
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			page := httptest.NewRecorder()
			player.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/?api="+api, nil))
			assert.Contains(c, page.Body.String(), text)
		}, 30*time.Second, 5*time.Millisecond)
	}
	save := func(source string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "t.lua"), []byte(source), 0o666))
		player.Saved([]string{"t.lua"})
	}
	shows("agents", "rest")
	shows("state", `"names":["s","s (a_scenario.lua, 2)"]`)
	save(strings.TrimSuffix(fmt.Sprintf(tree, "doze"), "}"))
	shows("state", "t.lua:1")
	save(fmt.Sprintf(tree, "doze"))
	shows("state", `"take":1,"result":"passed"`)
}
