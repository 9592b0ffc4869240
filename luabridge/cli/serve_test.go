package cli

import (
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const walker = `local bt = require "bt"
local is_tired = bt.condition("is_tired", function(actor) return actor.x >= 2 end)
local walk = bt.action("walk", function(actor) actor.x = actor.x + 1 return RUNNING end)
return bt.tree { name = "walker", bt.selector { bt.guard { is_tired, bt.idle { name = "rest" } }, walk } }`

const walkerStory = `local scenario = require "scenario"
scenario("two walk", function(sim)
  sim:spawn("walker", { x = 100, y = 0 })
  sim:spawn("walker", { x = 0, y = 1 })
  sim:tick(10)
end)`

func walkers(t *testing.T) string {
	dir := t.TempDir()
	save(t, dir, "walker.lua", walker)
	save(t, dir, "walker_scenario.lua", walkerStory)
	return dir
}

func serve(t *testing.T, path string) (url string) {
	out := start(t, "serve", path)
	out.await(t, "Ctrl-C")
	url = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(out.String())
	require.NotEmpty(t, url)
	return url
}

func get(t *testing.T, url, host string) (status int, body string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func TestServingATrace(t *testing.T) {
	dir := walkers(t)
	file := filepath.Join(dir, "run.jsonl")
	require.Zero(t, onScreen(t.Context(), &screen{}, "run", dir, "--trace", file).execute())
	url := serve(t, file)
	_, agents := get(t, url+"?api=agents", "")
	assert.Contains(t, agents, "two walk: walker 2")
	status, _ := get(t, url, "game.example")
	assert.Equal(t, http.StatusForbidden, status)
}
