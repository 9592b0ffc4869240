package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const walker = `local bt = require "bt"
local is_tired = bt.condition("is_tired", function(actor) return actor.x >= 2 end)
local walk = bt.action("walk", function(actor) actor.x = actor.x + 1 return RUNNING end)
return bt.tree { name = "walker", bt.selector { bt.guard { is_tired, bt.idle { name = "rest" } }, walk } }`

// The player keeps to real time, so with ticks this long the story moves only when it is stepped.
const walkerStory = `local scenario = require "scenario"
scenario("two walk", { dt = 1000 }, function(sim)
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

// tab is a page in a headless Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("there is no chromium on PATH")
	}
	limited, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	allocator, stop := chromedp.NewExecAllocator(limited, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.WindowSize(1440, 900), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true))...)
	ctx, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(func() { closeTab(); stop(); cancel() })
	return tab{t, ctx}
}

// until waits for an expression to be true of the element e that a selector finds.
func (b tab) until(selector, test string) {
	b.t.Helper()
	script := fmt.Sprintf("(e => !!(e && %s))(document.querySelector(%q))", test, selector)
	require.Eventually(b.t, func() bool {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script))
		return err == nil && holds
	}, 30*time.Second, 20*time.Millisecond, script)
}

func (b tab) shows(selector, text string) {
	b.t.Helper()
	b.until(selector, fmt.Sprintf("e.innerText.includes(%q)", text))
}

// press clicks with the mouse, that far across an element.
func (b tab) press(selector string, across float64) {
	b.t.Helper()
	b.until(selector, "e.checkVisibility()")
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]float64](fmt.Sprintf(
		"(r => [r.x + r.width * %v, r.y + r.height / 2])(document.querySelector(%q).getBoundingClientRect())", across, selector)))
	require.NoError(b.t, err)
	require.NoError(b.t, chromedp.Do(b.ctx, chromedp.MouseClickXY(at[0], at[1])))
}

func TestServingScenariosToABrowser(t *testing.T) {
	b, dir := newTab(t), walkers(t)
	require.NoError(t, chromedp.Do(b.ctx, chromedp.Navigate(serve(t, dir))))

	b.press(`.agent[title="walker 2"]`, 0.5)
	b.shows("#agent-label", "walker 2")
	for tick := 1; tick <= 3; tick++ {
		b.press("#step", 0.5)
		b.shows("#tick", fmt.Sprint("Tick ", tick))
	}
	b.shows("#why", "rest")

	b.press("#track", 0.4)
	b.shows("#tick", "Tick 1")
	b.shows("#why", "walk")
	b.press(`.box[title$="is_tired"]`, 0.5)
	b.shows("#source .here", "actor.x >= 2")

	b.press("#latest", 0.5)
	save(t, dir, "walker.lua", "return (")
	b.shows("#problem", "walker.lua:1")
	save(t, dir, "walker.lua", strings.Replace(walker, `"rest"`, `"doze"`, 1))
	b.until("#problem", "e.hidden")
	b.press("#step", 0.5)
	b.shows("#why", "doze")
}
