package survey

import (
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// maxEvents limits the reads of events that are kept for one function, with all that it calls.
const maxEvents = 100

func (s *Survey) hear(reads ...Mention) {
	for _, read := range reads {
		if len(s.hearing) < maxEvents && !slices.Contains(s.hearing, read) {
			s.hearing = append(s.hearing, read)
		}
	}
}

// event notes a read of the event that v names.
func (w *walker) event(pos bt.Pos, v value) {
	if name, named := v.text(); named {
		w.hear(Mention{name, pos})
	} else if v.kind == param {
		w.note(v.name, ReadEvent, pos)
	}
}

// awaited notes the events of a run:await, whose argument is v, written as e.
func (w *walker) awaited(e *syntax.Expr, v value) {
	w.event(w.at(e), v)
	for i, item := range e.List {
		if e.Op == syntax.Table && e.Keys[i] == nil {
			w.event(w.at(item), w.expr(item))
		}
	}
}

// send notes a bt.emit or a bt.send of the event that v names.
func (w *walker) send(pos bt.Pos, v value) {
	if name, named := v.text(); named {
		w.Sent = append(w.Sent, Mention{name, pos})
	} else if v.kind == param {
		w.note(v.name, SendEvent, pos)
	}
}
