package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
	"github.com/btlua/btlua/bt/view"
)

const frame = time.Second / 10

type point struct {
	X float64 `lua:"x"`
	Y float64 `lua:"y"`
}

type walker struct {
	Pos point `lua:"pos"`
}

func scripts() fstest.MapFS {
	return fstest.MapFS{"leaves.lua": {Data: []byte("\uFEFF-- <b>leaves</b>\r\nlocal is_fresh\r\n")}, "secret.txt": {Data: []byte("no")}}
}

// walkThen walks for five ticks, and then runs a leaf of that name.
func walkThen(name string) *bt.Definition {
	isFresh := bt.Condition("is_fresh", func(r bt.Run) bool {
		r.Agent().Note("actor.age", "", bt.Int(r.Agent().Ticks()))
		return r.Agent().Ticks() <= 5
	})
	isFresh.Pos = bt.Pos{File: "leaves.lua", Line: 2}
	walk := bt.Action("walk", func(r bt.Run) bt.Status {
		r.Actor().(*walker).Pos.X++
		_ = r.Blackboard().Set("steps", r.Agent().Ticks())
		return bt.Running
	})
	rest := bt.Action(name, func(bt.Run) bt.Status { return bt.Running })
	return &bt.Definition{Name: "walker", Root: bt.Selector(bt.Guard(isFresh, walk).Named("stroll"), rest)}
}

const freshPath = `walker > selector > guard "stroll" > is_fresh`

func village(t testing.TB, size int) (*bt.Crowd, []*bt.Agent) {
	tree, err := bt.NewLibrary().Compile(walkThen("rest"))
	require.NoError(t, err)
	crowd, agents := bt.NewCrowd(), make([]*bt.Agent, size)
	for i := range agents {
		agents[i], err = crowd.Spawn(tree, &walker{point{Y: float64(i)}})
		require.NoError(t, err)
	}
	return crowd, agents
}

// story is two scenarios of two walkers: "long" takes twenty ticks, and "short" fails after two.
type story struct {
	t      testing.TB
	crowd  *bt.Crowd
	agents []*bt.Agent
}

func (*story) Names() ([]string, error) { return []string{"long", "short"}, nil }

func (s *story) Run(_ context.Context, name string, gate Gate) error {
	s.crowd, s.agents = village(s.t, 2)
	for i := range 20 {
		if name == "short" && i == 2 {
			return errors.New("short_scenario.lua:3: too soon")
		}
		if err := gate(s.crowd, frame); err != nil {
			return err
		}
		require.NoError(s.t, s.crowd.Tick(frame))
	}
	return s.agents[0].Close()
}

func (s *story) edit() (string, error) {
	revision, err := bt.NewLibrary().Revise(s.agents[0].Tree(), walkThen("<img src=x>"))
	require.NoError(s.t, err)
	_, err = s.crowd.Apply([]*bt.Revision{revision}, nil)
	return "Reloaded walker.lua", err
}

func request(h http.Handler, method, target, body string, headers ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	h.ServeHTTP(w, r)
	return w
}

// shown is a state as a client can decode it.
type shown struct {
	state
	Agent *struct {
		moment
		Tree *view.Tree `json:"tree"`
	} `json:"agent"`
}

func get[T any](t *testing.T, h http.Handler, query string) (answer T) {
	t.Helper()
	w := request(h, http.MethodGet, "/any/where?"+query, "")
	require.Equal(t, http.StatusOK, w.Code, w.Body.String())
	require.NoError(t, json.Unmarshal(w.Body.Bytes(), &answer))
	return answer
}

func post(h http.Handler, body string) int {
	return request(h, http.MethodPost, "/?api=order", body).Code
}

// game calls step once a frame until the test ends.
func game(t *testing.T, step func()) {
	go func() {
		for {
			select {
			case <-t.Context().Done():
				return
			case <-time.After(frame):
				step()
			}
		}
	}()
}

func TestOnlyTheChosenAgentIsTracedAndOnlyWhileWatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crowd, agents := village(t, 10_000)
		in := Live(crowd, Options{Frames: 20})
		traced := func() []uint64 {
			found := make(chan []uint64)
			crowd.Post(func() {
				var ids []uint64
				for _, a := range agents {
					if a.Explained() {
						ids = append(ids, a.ID())
					}
				}
				found <- ids
			})
			return <-found
		}
		game(t, func() { assert.NoError(t, crowd.Tick(frame)) })
		time.Sleep(frame * 3 / 2)

		all := get[roster](t, in, "api=agents&skip=9950")
		assert.Equal(t, []int{10_000, 10_000, 50}, []int{all.Total, all.Matches, len(all.Agents)})
		assert.Equal(t, []listing{{ID: 7777, Label: "walker#7777", Tree: "walker", Status: "running", Action: "walk"}},
			get[roster](t, in, "api=agents&q=7777+WALK").Agents)
		assert.Empty(t, traced())

		require.NotNil(t, get[shown](t, in, "api=state&agent=7777").Agent)
		time.Sleep(time.Second)
		stopped := fmt.Sprint("api=state&agent=7777&tick=", get[shown](t, in, "api=state&agent=7777").Agent.Tick)
		held := get[shown](t, in, stopped).Agent
		time.Sleep(3 * time.Second)
		assert.Equal(t, held, get[shown](t, in, stopped).Agent, "a frame stays while it is looked at")
		timeline := get[shown](t, in, "api=state&agent=7777").Agent.Timeline
		assert.Len(t, timeline.Ticks, timeline.Untraced+20)
		assert.Equal(t, []uint64{7777}, traced())

		time.Sleep(2 * lease)
		assert.Empty(t, traced())
		assert.Equal(t, held, get[shown](t, in, stopped).Agent, "and after the page has looked away")
		nobody := get[shown](t, in, "api=state&agent=99999")
		assert.Nil(t, nobody.Agent)
		assert.True(t, nobody.Closed)
	})
}

func TestAPausedGame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crowd, _ := village(t, 1)
		in := Live(crowd, Options{})
		assert.Zero(t, get[roster](t, in, "api=agents").Total)
		time.Sleep(2 * time.Second)
		assert.True(t, get[shown](t, in, "api=state").Stalled)
		game(t, in.Poll)
		time.Sleep(2 * frame)
		assert.Equal(t, "walker", get[shown](t, in, "api=state&agent=1").Agent.Tree.Name)
		time.Sleep(2 * time.Second)
		assert.True(t, get[shown](t, in, "api=state&agent=1").Stalled, "a poll is no tick")
	})
}

// stuck is a browser that never takes its answer.
type stuck struct {
	http.ResponseWriter
	writing chan bool
}

func (s stuck) Write([]byte) (int, error) {
	s.writing <- true
	<-s.writing
	return 0, errors.New("gone")
}

func TestASlowBrowserHoldsUpNoTick(t *testing.T) {
	crowd, _ := village(t, 1)
	in := Live(crowd, Options{})
	w := stuck{httptest.NewRecorder(), make(chan bool)}
	go in.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/?api=state&agent=1", nil))
	for writing := false; !writing; {
		select {
		case writing = <-w.writing:
		default:
			require.NoError(t, crowd.Tick(frame))
		}
	}
	for range 100 {
		in.Poll()
		require.NoError(t, crowd.Tick(frame))
	}
	close(w.writing)
}

func TestOrders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crowd, _ := village(t, 1)
		game(t, func() { assert.NoError(t, crowd.Tick(frame)) })
		set := `{"do":"set","agent":1,"name":"mood","value":"'sad'"}`
		assert.Equal(t, http.StatusForbidden, post(Live(crowd, Options{}), set))

		in := Live(crowd, Options{Writable: true})
		assert.Equal(t, http.StatusForbidden, request(in, http.MethodPost, "/?api=order", set, "Sec-Fetch-Site", "cross-site").Code)
		assert.Equal(t, http.StatusMethodNotAllowed, request(in, http.MethodGet, "/?api=order", set).Code)
		assert.Equal(t, http.StatusBadRequest, post(in, `{"do":`))
		assert.Equal(t, http.StatusBadRequest, post(in, `{"do":"play"}`))
		assert.Equal(t, http.StatusConflict, post(in, `{"do":"hold","agent":2}`))
		get[shown](t, in, "api=state&agent=1")
		assert.Equal(t, http.StatusOK, post(in, set))
		assert.Equal(t, http.StatusOK, post(in, `{"do":"interrupt","agent":1}`))
		assert.Equal(t, http.StatusOK, post(in, `{"do":"hold","agent":1}`))
		assert.Equal(t, http.StatusBadRequest, post(in, `{"do":"set","agent":1,"name":"mood","value":"glad"}`))
		held := get[shown](t, in, "api=state&agent=1").Agent
		assert.Equal(t, `"sad"`, held.Blackboard[0].Value)
		assert.Contains(t, held.Why.Text, "the agent was interrupted")
		assert.True(t, get[roster](t, in, "api=agents").Agents[0].Paused)
		still := get[shown](t, in, "api=state&agent=1")
		assert.Equal(t, []any{true, held.Tick}, []any{still.Paused, still.Agent.Tick})
		assert.Equal(t, http.StatusOK, post(in, `{"do":"release","agent":1}`))
		time.Sleep(time.Second)
		assert.Greater(t, get[shown](t, in, "api=state&agent=1").Agent.Tick, held.Tick)
	})
}

func recorded(t *testing.T, ticks int) *Inspector {
	crowd, agents := village(t, 1)
	ring := trace.NewRing(ticks + 1)
	ring.Add(agents[0])
	for range ticks {
		require.NoError(t, crowd.Tick(frame))
	}
	return Recording(ring.Trace(), Options{Source: scripts(), Writable: true})
}

func TestARecording(t *testing.T) {
	in := recorded(t, 2000)
	third := get[shown](t, in, "api=state&agent=1&tick=3&node="+url.QueryEscape(freshPath)).Agent
	assert.Equal(t, "tick 3: is_fresh (leaves.lua:2) succeeded\n  actor.age = 3\n", third.Reasons.Text)
	assert.Equal(t, map[int]view.Status{0: view.Running, 1: view.Running, 2: view.Success, 3: view.Running}, third.Statuses)
	assert.Equal(t, []value{{trace.Entry{Key: "steps", Value: "3", Written: "at tick 3 by walk"}, "2"}}, third.Blackboard)
	assert.Equal(t, []span{{0, 1, "", ""}, {1, 5, "walk (stroll)", view.Running}, {6, 594, "rest", view.Running}}, third.Timeline.Spans)

	end := get[shown](t, in, "api=state&agent=1&at=999999&tree="+third.TreeKey).Agent
	assert.Equal(t, []int{2000, 1401}, []int{end.Timeline.At, end.Timeline.From})
	assert.Nil(t, end.Tree)
	assert.Empty(t, end.Blackboard[0].Was)
	assert.Equal(t, http.StatusForbidden, post(in, `{"do":"hold","agent":1}`))
}

func TestOnlyFilesThatNodesNameAreServed(t *testing.T) {
	in := recorded(t, 1)
	get[shown](t, in, "api=state&agent=1")
	assert.Equal(t, "-- <b>leaves</b>\r\nlocal is_fresh\r\n", get[sourceFile](t, in, "api=source&file=leaves.lua").Text)
	for _, query := range []string{"api=source&file=secret.txt", "api=source&file=./leaves.lua", "api=source", "asset=../serve.go", "api=nothing"} {
		assert.Equal(t, http.StatusNotFound, request(in, http.MethodGet, "/?"+query, "").Code, query)
	}
	assert.Contains(t, request(in, http.MethodGet, "/", "").Header().Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';")
}

func TestLocalOnly(t *testing.T) {
	guarded := LocalOnly(recorded(t, 1))
	for _, c := range []struct {
		host    string
		headers []string
		allowed bool
	}{
		{"localhost:8080", nil, true},
		{"[::1]:8080", nil, true},
		{"127.0.0.1:8080", []string{"Origin", "http://127.0.0.1:8080"}, true},
		{"localhost", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate"}, true},
		{"game.example:8080", nil, false},
		{"localhost.example", nil, false},
		{"localhost:8080", []string{"Origin", "http://localhost:9090"}, false},
		{"localhost:8080", []string{"Origin", "null"}, false},
		{"localhost:8080", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "no-cors"}, false},
		{"localhost:8080", []string{"X-Forwarded-For", "203.0.113.7"}, false},
		{"localhost:8080", []string{"Forwarded", "for=203.0.113.7"}, false},
		{"localhost:8080", []string{"X-Real-IP", "203.0.113.7"}, false},
		{"localhost:8080", []string{"Via", "1.1 proxy"}, false},
		{"localhost:8080", []string{"Referer", "https://game.example/debug/ai/"}, false},
		{"localhost:8080", []string{"Referer", "http://localhost:8080/"}, true},
	} {
		assert.Equal(t, c.allowed, request(guarded, http.MethodGet, "http://"+c.host+"/?api=agents", "", c.headers...).Code == http.StatusOK, c)
	}
}

func TestPlayer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &story{t: t}
		p := NewPlayer(s, Options{})
		go p.Run(t.Context())
		after := func(wait time.Duration, orders ...string) shown {
			for _, o := range orders {
				require.Equal(t, http.StatusOK, post(p, o), o)
				synctest.Wait()
			}
			time.Sleep(wait)
			return get[shown](t, p, "api=state&agent=1")
		}
		assert.EqualValues(t, 2, after(frame*5/2).Agent.Tick, "it plays in real time")
		assert.EqualValues(t, 2, after(time.Minute, `{"do":"pause"}`).Agent.Tick)
		stepped := after(time.Minute, `{"do":"step"}`)
		assert.Equal(t, []dot{{ID: 1, Label: "walker#1", X: 3}, {ID: 2, Label: "walker#2", X: 3, Y: 1}}, stepped.Scene.Dots)
		assert.Equal(t, [][2]float64{{1, 0}, {0, 0}}, get[shown](t, p, "api=state&agent=1&tick=1").Scene.Trail)

		hit := after(time.Minute, fmt.Sprintf(`{"do":"break","agent":1,"name":%q}`, freshPath), `{"do":"play"}`)
		assert.EqualValues(t, 6, hit.Agent.Tick)
		assert.Equal(t, &stop{Agent: 1, Node: freshPath, Breakpoint: true}, hit.Player.Stop)

		p.Reload(func() (string, error) { return "", errors.New("walker.lua:3: bad") })
		assert.Equal(t, notice{logLine{prose: prose{Text: "walker.lua:3: bad"}, Failed: true}, 1}, after(frame).Notice)
		p.Reload(s.edit)
		edited := after(frame)
		assert.Equal(t, notice{logLine{prose: prose{Text: "Reloaded walker.lua"}}, 2}, edited.Notice)
		assert.Equal(t, "<img src=x>", edited.Agent.Tree.Nodes[4].Leaf, "a reload shows while paused")

		over := after(frame*15/4, `{"do":"speed","speed":4}`, `{"do":"play"}`)
		assert.Equal(t, []any{"passed", int64(20), view.Running}, []any{over.Player.Result, over.Agent.Tick, over.Agent.Statuses[0]})
		assert.Len(t, get[roster](t, p, "api=agents").Agents, 2, "a closed agent stays")
		assert.EqualValues(t, 0, after(time.Minute, `{"do":"restart"}`).Agent.Tick)

		failed := after(time.Minute, `{"do":"choose","name":"short"}`, `{"do":"play"}`).Player
		assert.Equal(t, []string{"failed", "short_scenario.lua:3: too soon"}, []string{failed.Result, failed.Error.Text})
		p.Reload(s.edit)
		assert.Equal(t, failed.Take+1, after(time.Minute).Player.Take, "a reload replays a scenario that is over")
		assert.Equal(t, http.StatusBadRequest, post(p, `{"do":"choose","name":"other"}`))
	})
}

func TestPositions(t *testing.T) {
	for _, actor := range []any{&point{1, 2}, walker{point{1, 2}}, map[string]int{"x": 1, "y": 2}, map[string]any{"position": point{1, 2}}} {
		assert.Equal(t, place{1, 2, true}, placeOf(nil, bt.ValueOf(actor)))
	}
	for _, actor := range []any{nil, "x", []int{1, 2}, struct{ X, Y int }{}, map[string]string{"x": "1", "y": "2"}} {
		assert.Zero(t, placeOf(nil, bt.ValueOf(actor)), actor)
	}
}

// BenchmarkRelist10000 is what an open page costs the ticking goroutine, twice a second.
func BenchmarkRelist10000(b *testing.B) {
	crowd, _ := village(b, 10_000)
	f := Live(crowd, Options{}).live
	for b.Loop() {
		f.relist()
	}
}
