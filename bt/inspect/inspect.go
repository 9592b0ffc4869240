// Package inspect is a web page that finds an agent in a crowd, and shows what it does and why: the tree with its
// statuses, the blackboard, a timeline, and each node's reasons and source.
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
	"strings"
	"sync/atomic"

	"github.com/btlua/btlua/bt"
)

// Options sets up an inspector. The zero value is read-only.
type Options struct {
	Title string
	// Source is where to find the files that a crowd or a trace does not carry itself, such as those of trees written
	// in Go. Only files that nodes or errors name are ever served from it.
	Source fs.FS
	// Writable lets the page pause, resume and interrupt a live agent, and set its keys.
	Writable bool
	// Frames is how many ticks are kept of a live agent: 3,600 if left out.
	Frames int
}

const defaultFrames = 3600

func (o Options) frames() int { return cmp.Or(max(o.Frames, 0), defaultFrames) }

// Inspector serves the page. Unless a method says otherwise, it is safe for concurrent use.
type Inspector struct {
	options Options
	agents  source
	// feed, live and player are nil where they do not apply.
	feed   *feed
	live   *live
	player *Player

	sources  sources
	failures failures
	log      eventLog
	// drawn is the last tree that was sent.
	drawn atomic.Pointer[drawing]
}

// source is where agents come from.
type source interface {
	// rows returns every agent, as it was at the moment in view. The caller must not change the slice.
	rows(view cursor) []row
	// film returns what is known of the agent in view, with that moment in it if possible, or nil.
	film(view cursor) *film
}

func newInspector(options Options) *Inspector {
	return &Inspector{options: options, sources: sources{fallback: options.Source}}
}

// Report shows the outcome of something that the host did. An error takes the place of the message, and stays on the
// page until the next report or reload. The reloads of a Lua runtime are shown without it.
func (in *Inspector) Report(message string, err error) {
	if err != nil {
		message = err.Error()
		in.sources.allowNamedIn(err)
	}
	in.log.announce(in.sources.prose(message, nil), err != nil)
}

func reloadWords(r bt.Reload) string {
	if r.Err != nil {
		return "Reload refused: " + r.Err.Error()
	}
	return "Reloaded " + cmp.Or(strings.Join(r.Changed, ", "), "with no changes")
}
