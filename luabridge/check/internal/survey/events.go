package survey

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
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
func (w *walker) awaited(e ast.Expr, v value) {
	w.event(w.at(e), v)
	if list, ok := e.(*ast.TableExpr); ok {
		for _, field := range list.Fields {
			if name, ok := field.Value.(*ast.StringExpr); ok && field.Key == nil {
				w.hear(Mention{name.Value, w.at(name)})
			}
		}
	}
}
