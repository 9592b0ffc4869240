// Game is a pasture of sheep and wolves that shows btlua in a game loop. From the repository's root:
//
//	go run ./docs/examples/game -inspect 8080
//
// Edit docs/examples/game/ai/pasture.lua and the animals carry on under the new code. Ctrl-C saves them, and the next
// start picks up where they were.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/inspect"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/watch"
)

const frame = time.Second / 30

type settings struct{ scripts, save, port string }

func main() {
	var s settings
	flag.StringVar(&s.scripts, "ai", "docs/examples/game/ai", "the `folder` of scripts")
	flag.StringVar(&s.save, "save", "pasture.save", "the `file` to restore from and save to")
	flag.StringVar(&s.port, "inspect", "", "serve the inspector on this `port` of 127.0.0.1")
	flag.Parse()
	log.SetFlags(0)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, s, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

type game struct {
	world World
	rt    *luabridge.Runtime
	out   io.Writer
}

// run plays until ctx ends, and then saves.
func run(ctx context.Context, s settings, out io.Writer) (err error) {
	g := &game{out: out}
	g.rt, err = luabridge.Load(os.DirFS(s.scripts),
		luabridge.Expose[Vec2](nil),
		luabridge.Expose[Animal](luabridge.Methods{
			"distance_to": (*Animal).DistanceTo, "move_towards": (*Animal).MoveTowards, "nearest": (*Animal).Nearest,
		}),
		luabridge.Codec(&g.world),
		luabridge.OnReload(g.printReload))
	if err != nil {
		return fmt.Errorf("loading %s: %w", s.scripts, err)
	}
	if err := watch.Reload(ctx, g.rt, s.scripts); err != nil {
		return err
	}
	if err := g.restore(s.save); err != nil {
		return fmt.Errorf("restoring %s (delete it to start afresh): %w", s.save, err)
	}
	if s.port != "" {
		listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", s.port))
		if err != nil {
			return err
		}
		inspector := inspect.Live(g.rt.Crowd(), inspect.Options{Title: "pasture"})
		server := &http.Server{Handler: inspect.LocalOnly(inspector), ReadHeaderTimeout: 10 * time.Second}
		defer server.Close()
		go func() { _ = server.Serve(listener) }() // it ends with Close
		fmt.Fprintf(out, "inspector at http://%s/\n", listener.Addr())
	}

	g.printStatus()
	frames := time.NewTicker(frame)
	defer frames.Stop()
	for n := 1; ctx.Err() == nil; n++ {
		<-frames.C
		_ = g.rt.Tick(frame) // an error costs one agent one tick, and printStatus shows it
		if n%30 == 0 {
			g.printStatus()
		}
	}
	g.printStatus()
	if err := g.save(s.save); err != nil {
		return fmt.Errorf("saving %s: %w", s.save, err)
	}
	fmt.Fprintln(out, "saved", s.save)
	return nil
}

func (g *game) printStatus() {
	var now bt.Time
	catches, doing := 0, map[string]int{}
	for agent := range g.rt.Agents() {
		n, _ := bt.Get[int](agent.Blackboard(), "catches")
		now, catches = agent.Now(), catches+n
		for _, leaf := range agent.Running() {
			doing[leaf.Name()]++
		}
	}
	line := fmt.Sprintf("%.1f s: %d animals, %d catches", now.Seconds(), len(g.world.animals), catches)
	for _, name := range slices.Sorted(maps.Keys(doing)) {
		line += fmt.Sprintf(", %d %s", doing[name], name)
	}
	fmt.Fprintln(g.out, line)
	for _, tally := range g.rt.Errors() {
		fmt.Fprintf(g.out, "  %d times: %v\n", tally.Count, tally.First)
	}
}

func (g *game) printReload(r luabridge.Report) {
	if r.Err != nil {
		fmt.Fprintf(g.out, "reload refused, version %d runs on: %v\n", r.Version, r.Err)
		return
	}
	fmt.Fprintf(g.out, "reloaded %s as version %d: %d nodes kept, %d added, %d removed, %d runs halted\n",
		strings.Join(r.Changed, ", "), r.Version, r.Kept, r.Added, r.Removed, r.Halted)
}
