// Package inspect is a web page that shows what agents do and why: the tree with its statuses, the blackboard, a
// timeline, and each node's reasons and source.
//
// An [Inspector] is an [http.Handler] that works under any path. [Live] makes one for a running game, [Recording] for
// a trace, and [NewPlayer] for scenarios that the page plays, pauses and steps. The page polls, and a request only ever
// reads a copy, so no browser can hold up a tick.
//
// An inspector has no login of its own: mount it behind the host's, or serve it on loopback inside [LocalOnly].
package inspect

import (
	"cmp"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
)

// Options sets up an inspector. The zero value is read-only, and shows no source.
type Options struct {
	Title string
	// Source holds the scripts. Of its files, only those that nodes name are ever served.
	Source fs.FS
	// Writable lets the page pause, resume and interrupt a live agent, and set its keys.
	Writable bool
	// Frames is how many ticks are kept of a live agent: 3,600 if left out.
	Frames int
}

const defaultFrames = 3600

// Inspector serves the page. Unless a method says otherwise, it is safe for concurrent use.
type Inspector struct {
	options Options
	agents  source
	// feed and player are nil where they do not apply.
	feed   *feed
	player *Player

	mu     sync.Mutex
	notice notice
	// drawn is the last tree that was sent, and files holds the names of all sent trees' files.
	drawn *drawing
	files map[string]bool
}

// source is where agents come from.
type source interface {
	// list returns every agent. The caller must not change the slice.
	list() []row
	// describe returns rows with what their agents are doing.
	describe([]row) []row
	// history returns an agent's frames, with the one at that position if it can, or nil.
	history(id uint64, at int) *trace.History
}

// row is an agent in the page's list.
type row struct {
	ID     uint64 `json:"id"`
	Label  string `json:"label"`
	Tree   string `json:"tree"`
	Status string `json:"status"`
	Action string `json:"action"`
	Paused bool   `json:"paused"`
	// agent may be used only on the goroutine that ticks.
	agent *bt.Agent
}

type notice struct {
	Serial int    `json:"serial"`
	Text   string `json:"text"`
	Failed bool   `json:"failed"`
}

func newInspector(agents source, options Options) *Inspector {
	return &Inspector{options: options, agents: agents, files: map[string]bool{}}
}

// Live returns an inspector for a crowd. It traces only the agents that a page has chosen, and stops a few seconds
// after the page does. It does its work as a tick starts; see [Inspector.Poll] for a game that is paused.
func Live(crowd *bt.Crowd, options Options) *Inspector {
	f := newFeed(options)
	var posted atomic.Bool // so that tasks do not pile up in a game that only polls
	f.crowd, f.post = crowd, func() {
		if !posted.Swap(true) {
			crowd.Post(func() {
				posted.Store(false)
				f.sync()
			})
		}
	}
	in := newInspector(f, options)
	in.feed = f
	return in
}

// Poll does at once what the page is waiting for. A game that has stopped ticking calls it now and then, on the
// goroutine that ticks, to stay open to inspection. Inside a tick it does nothing.
func (in *Inspector) Poll() {
	if in.feed != nil && in.player == nil && !in.feed.crowd.Busy() {
		in.feed.sync()
	}
}

// Report shows the outcome of something that the host did, such as a reload. An error takes the place of the message,
// and stays on the page until the next report.
func (in *Inspector) Report(message string, err error) {
	if err != nil {
		message = err.Error()
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.notice = notice{in.notice.Serial + 1, message, err != nil}
}

// Recording returns an inspector for a trace.
func Recording(t *trace.Trace, options Options) *Inspector {
	in := newInspector(recording{t}, options)
	if t.Cut {
		in.Report("The file ends in the middle of a line, which is left out.", nil)
	}
	return in
}

type recording struct{ *trace.Trace }

func (r recording) list() []row {
	rows := make([]row, len(r.Agents))
	for i, h := range r.Agents {
		rows[i] = row{ID: uint64(i + 1), Label: h.Label}
	}
	return rows
}

func (r recording) describe(rows []row) []row {
	for i := range rows {
		if m, err := r.Agents[rows[i].ID-1].Tick(0); err == nil {
			rows[i].Tree, rows[i].Status, rows[i].Action = m.Tree.Name, string(m.Status), m.Action()
		}
	}
	return rows
}

func (r recording) history(id uint64, _ int) *trace.History {
	if id < 1 || id > uint64(len(r.Agents)) {
		return nil
	}
	return r.Agents[id-1]
}

func (o Options) frames() int { return cmp.Or(max(o.Frames, 0), defaultFrames) }
