package inspect_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/inspect"
	"github.com/btlua/btlua/bt/trace"
)

// agentsOf prints the list that the page would show.
func agentsOf(handler http.Handler, path string) {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost"+path+"?api=agents", nil))
	fmt.Print(response.Body)
}

func ExampleLive() {
	crowd := bt.NewCrowd()

	inspector := inspect.Live(crowd, inspect.Options{Title: "village"})
	mux := http.NewServeMux()
	mux.Handle("/debug/ai/", inspect.LocalOnly(inspector))

	agentsOf(mux, "/debug/ai/")
	// Output: {"total":0,"matches":0,"agents":[]}
}

func ExampleRecording() {
	tree, _ := bt.Compile(bt.Idle().Named("doze"))
	agent, _ := bt.NewCrowd().Spawn(tree, nil, bt.WithLabel("cat"))
	ring := trace.NewRing(600)
	ring.Add(agent)
	_, _ = agent.Tick(time.Second)

	agentsOf(inspect.Recording(ring.Trace(), inspect.Options{}), "/")
	// Output: {"total":1,"matches":1,"agents":[{"id":1,"label":"cat","tree":"tree","status":"running","action":"idle \"doze\"","paused":false}]}
}

// nap is one scenario, written in Go.
type nap struct{ done func() }

func (nap) Names() ([]string, error) { return []string{"a nap"}, nil }

func (n nap) Run(_ context.Context, name string, gate inspect.Gate) error {
	defer n.done()
	crowd := bt.NewCrowd()
	tree, _ := bt.Compile(bt.Wait(time.Second / 20))
	agent, _ := crowd.Spawn(tree, nil)
	for agent.Status() != bt.Success {
		if err := gate(crowd, time.Second/60); err != nil {
			return err
		}
		if err := crowd.Tick(time.Second / 60); err != nil {
			return err
		}
	}
	fmt.Println(name, "took", agent.Ticks(), "ticks")
	return nil
}

func ExampleNewPlayer() {
	ctx, cancel := context.WithCancel(context.Background())
	player := inspect.NewPlayer(nap{done: cancel}, inspect.Options{})
	player.Run(ctx) // while a server has player for its handler
	// Output: a nap took 4 ticks
}
