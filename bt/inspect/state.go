package inspect

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"net/url"
	"slices"

	"github.com/btlua/btlua/bt/trace"
	"github.com/btlua/btlua/bt/view"
)

const (
	// latest stands in for the position of the newest frame. Positions count from an agent's first recorded frame.
	latest = -1
	// window is how many frames the timeline shows.
	window = 600
)

// state is all that the page shows but the list of agents.
type state struct {
	Title    string `json:"title"`
	Live     bool   `json:"live"`
	Writable bool   `json:"writable"`
	Stalled  bool   `json:"stalled"`
	// Held says that the chosen agent has been paused from the page.
	Held   bool       `json:"held"`
	Notice notice     `json:"notice"`
	Player *transport `json:"player"`
	Agent  *moment    `json:"agent"`
	Scene  *scene     `json:"scene"`
}

// moment is the chosen agent at the chosen frame.
type moment struct {
	Label string `json:"label"`
	// At is the frame's position, between First and Last.
	At     int         `json:"at"`
	First  int         `json:"first"`
	Last   int         `json:"last"`
	Tick   int64       `json:"tick"`
	Time   float64     `json:"time"`
	Status view.Status `json:"status"`
	// Tree is left out if the page has the one with that key.
	TreeKey  string              `json:"treeKey"`
	Tree     *drawing            `json:"tree"`
	Statuses map[int]view.Status `json:"statuses"`
	Why      string              `json:"why"`
	// Reasons is the answer for the chosen node.
	Reasons    string   `json:"reasons"`
	Blackboard []value  `json:"blackboard"`
	Timeline   timeline `json:"timeline"`
}

type drawing struct {
	*view.Tree
	Paths []string `json:"paths"`
	key   string
}

type value struct {
	trace.Entry
	// Was is the value before the frame, if that differs.
	Was string `json:"was,omitempty"`
}

type timeline struct {
	From  int     `json:"from"`
	Ticks []int64 `json:"ticks"`
	Spans []span  `json:"spans"`
	Marks []mark  `json:"marks"`
}

// span is a stretch of frames with the same action.
type span struct {
	At     int         `json:"at"`
	Length int         `json:"length"`
	Action string      `json:"action"`
	Status view.Status `json:"status"`
}

type mark struct {
	At   int        `json:"at"`
	Do   trace.Verb `json:"do"`
	Name string     `json:"name"`
}

func (in *Inspector) state(query url.Values) (*state, error) {
	s := &state{Title: in.options.Title, Live: in.feed != nil, Writable: in.writable()}
	if in.player != nil {
		s.Player = new(in.player.state())
	}
	id := uint64(number(query, "agent", 0))
	if h := in.agents.history(id, number(query, "at", latest)); h != nil && h.Len() > 0 {
		var err error
		if s.Agent, err = in.moment(h, query); err != nil {
			return nil, err
		}
		if in.player != nil {
			s.Scene = in.player.plot.at(id, s.Agent.Tick)
		}
	}
	if in.feed != nil {
		s.Stalled, s.Held = in.feed.standing(id)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	s.Notice = in.notice
	return s, nil
}

func (in *Inspector) moment(h *trace.History, query url.Values) (*moment, error) {
	out := &moment{Label: h.Label, First: h.Dropped, Last: h.Dropped + h.Len() - 1, Statuses: map[int]view.Status{}}
	out.At = min(max(number(query, "at", h.Dropped+newest(h)), out.First), out.Last)
	m, err := h.At(out.At - h.Dropped)
	if err != nil {
		return nil, err
	}
	out.Tick, out.Time, out.Status = m.Tick, m.Time, m.Status
	drawn := in.draw(m.Tree)
	if out.TreeKey = drawn.key; query.Get("tree") != drawn.key {
		out.Tree = drawn
	}
	for _, s := range m.Steps {
		if status := m.StatusOf(s.Node); status != "" {
			out.Statuses[s.Node] = status
		}
	}
	if out.Why, err = m.Why(); err != nil {
		return nil, err
	}
	if node := m.Tree.Find(query.Get("node")); node >= 0 {
		if out.Reasons, err = m.Explain(node); err != nil {
			return nil, err
		}
	}
	if out.Blackboard, err = changes(h, out.At-h.Dropped); err != nil {
		return nil, err
	}
	from := number(query, "from", latest)
	if from < 0 || out.At < from || out.At >= from+window {
		from = out.At - window/2
	}
	out.Timeline, err = timelineOf(h, max(min(from, out.Last+1-window), out.First))
	return out, err
}

// newest returns the index of the last frame, or of the one before if that only says that the agent was closed.
func newest(h *trace.History) int {
	last := h.Len() - 1
	if m, err := h.At(last); err == nil && last > 0 && slices.ContainsFunc(m.Steps, func(s trace.Step) bool { return s.Do == trace.DoClose }) {
		return last - 1
	}
	return last
}

// draw prepares a tree for the page, and allows its files to be served.
func (in *Inspector) draw(tree *view.Tree) *drawing {
	in.mu.Lock()
	d := in.drawn
	in.mu.Unlock()
	if d != nil && d.Tree == tree {
		return d
	}
	d, files := &drawing{Tree: tree}, map[string]bool{}
	for i, n := range tree.Nodes {
		d.Paths = append(d.Paths, tree.Path(i))
		files[n.Pos.File], files[n.Code.File] = true, true
	}
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(tree) // a tree is plain data, and a hash takes it all
	d.key = hex.EncodeToString(sum.Sum(nil)[:8])
	in.mu.Lock()
	defer in.mu.Unlock()
	in.drawn = d
	maps.Copy(in.files, files)
	return d
}

// changes returns the blackboard after a frame, with the keys that the frame has cleared.
func changes(h *trace.History, index int) ([]value, error) {
	var boards [2]map[string]trace.Entry
	for side, i := range []int{max(index-1, 0), index} {
		m, err := h.At(i)
		if err != nil {
			return nil, err
		}
		entries, err := m.Blackboard()
		if err != nil {
			return nil, err
		}
		boards[side] = map[string]trace.Entry{}
		for _, e := range entries {
			boards[side][e.Key] = e
		}
	}
	for side, board := range boards {
		for key := range boards[1-side] {
			if _, has := board[key]; !has {
				board[key] = trace.Entry{Key: key, Value: "nil"}
			}
		}
	}
	values := []value{}
	for _, key := range slices.Sorted(maps.Keys(boards[1])) {
		v := value{Entry: boards[1][key]}
		if was := boards[0][key].Value; was != v.Value {
			v.Was = was
		}
		values = append(values, v)
	}
	return values, nil
}

func timelineOf(h *trace.History, from int) (timeline, error) {
	t := timeline{From: from, Marks: []mark{}}
	marked := []trace.Verb{trace.DoError, trace.DoReload, trace.DoRestore, trace.DoInterrupt, trace.DoEvent, trace.DoClose}
	for at := from; at < min(from+window, h.Dropped+h.Len()); at++ {
		m, err := h.At(at - h.Dropped)
		if err != nil {
			return t, err
		}
		t.Ticks = append(t.Ticks, m.Tick)
		s := span{at, 1, m.Action(), m.StatusOf(0)}
		if last := len(t.Spans) - 1; last >= 0 && t.Spans[last].Action == s.Action && t.Spans[last].Status == s.Status {
			t.Spans[last].Length++
		} else {
			t.Spans = append(t.Spans, s)
		}
		for _, verb := range marked {
			if i := slices.IndexFunc(m.Steps, func(s trace.Step) bool { return s.Do == verb }); i >= 0 {
				t.Marks = append(t.Marks, mark{at, verb, m.Steps[i].Name})
				break
			}
		}
	}
	return t, nil
}
