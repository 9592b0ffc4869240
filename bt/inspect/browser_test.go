package inspect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// browser is a tab of a headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

// open serves a handler below a prefix, and visits it.
func open(t *testing.T, handler http.Handler) browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("there is no chromium on PATH")
	}
	mux := http.NewServeMux()
	mux.Handle("/debug/ai", LocalOnly(handler))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1440, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.DisableGPU, chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true))
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := browser{t, ctx}
	do(b, chromedp.Navigate(server.URL+"/debug/ai"))
	return b
}

func do[T any](b browser, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, action)
	require.NoError(b.t, err)
	return result
}

func (b browser) until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if do(b, chromedp.Evaluate[bool]("!!("+condition+")")) {
			return
		}
		require.True(b.t, time.Now().Before(deadline), "the page never came to: %s", condition)
	}
}

func (b browser) sees(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q)?.innerText.includes(%q)", selector, text))
}

// click clicks with the mouse, that far across an element.
func (b browser) click(selector string, across float64) {
	b.t.Helper()
	element := fmt.Sprintf("document.querySelector(%q)", selector)
	b.until(element + "?.checkVisibility()")
	box := do(b, chromedp.Evaluate[map[string]float64](element+".getBoundingClientRect().toJSON()"))
	do(b, chromedp.MouseClickXY(box["x"]+box["width"]*across, box["y"]+box["height"]/2))
}

func TestThePageInABrowser(t *testing.T) {
	s := &story{t: t}
	p := NewPlayer(s, Options{Source: scripts()})
	require.Equal(t, http.StatusOK, post(p, `{"do":"speed","speed":1000}`))
	go p.Run(t.Context())
	b := open(t, p)
	b.sees("#mode", "Passed")

	b.click(`.agent[title="walker#2"]`, 0.5)
	b.sees("#agent-label", "walker#2")
	b.sees("#why", `rest, because "stroll" failed at is_fresh (leaves.lua:2)`)

	b.click("#track", 3.5/21)
	b.sees("#tick", "Tick 3")
	b.sees(`.node.end[data-status="running"]`, "walk")
	b.sees(".entry.changed", "was 2")
	b.sees("#plot-panel", "walker#2")

	b.click(`.box[title$="is_fresh"]`, 0.5)
	b.sees("#reasons", "actor.age = 3")
	b.sees("#source .here", "local is_fresh")
	b.sees("#source", "-- <b>leaves</b>")

	b.click("#break", 0.5)
	b.sees("#break", "Remove")
	b.click("#play", 0.5)
	b.sees("#mode", "breakpoint")
	b.sees("#tick", "Tick 1")
	b.click("#step", 0.5)
	b.sees("#tick", "Tick 2")

	p.Reload(func() (string, error) { return "", errors.New("walker.lua:3: <b>bad</b>") })
	b.sees("#problem", "walker.lua:3: <b>bad</b>")
	p.Reload(s.edit)
	b.sees("#toast", "Reloaded walker.lua")
	b.sees("#nodes", "<img src=x>")
	b.until(`document.querySelector("#problem").hidden && !document.querySelector("main img")`)

	b.click(`.fold[aria-label$="stroll"]`, 0.5)
	b.sees(`.fold[aria-expanded="false"]`, "+2")
	b.until(`document.querySelectorAll(".node").length === 3`)
}
