package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

// History is one agent's frames.
type History struct {
	// ID is the agent's number in the trace, from 1.
	ID    int
	Label string
	// Dropped counts the frames that a ring has forgotten.
	Dropped int

	start   []Entry
	entries []entry
	file    string
}

// entry is a frame in memory, or a line of a file that holds one.
type entry struct {
	tick   int64
	ticked bool
	version
	squad *Squad
	frame *Frame
	raw   []byte
	line  int
}

// Len returns the number of frames.
func (h *History) Len() int { return len(h.entries) }

// Number returns a frame's tick number, and whether the frame is that tick rather than something that came after it.
// Unlike [History.At], it decodes nothing.
func (h *History) Number(index int) (tick int64, ticked bool) {
	return h.entries[index].tick, h.entries[index].ticked
}

// Errors yields the index of each frame that has an error, in order.
func (h *History) Errors() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, e := range h.entries {
			failed := e.frame != nil && slices.ContainsFunc(e.frame.Steps, func(s Step) bool { return s.Do == DoError })
			if (failed || bytes.Contains(e.raw, []byte(`{"do":"error",`))) && !yield(i) {
				return
			}
		}
	}
}

// At returns a frame by its index, which must be below [History.Len].
func (h *History) At(index int) (*Moment, error) {
	e := h.entries[index]
	m := &Moment{Frame: e.frame, Tree: e.tree, Scripts: e.scripts, Squad: e.squad, history: h, index: index}
	if m.Frame == nil {
		m.Frame = &Frame{}
		if err := cmp.Or(json.Unmarshal(e.raw, m.Frame), m.check()); err != nil {
			return nil, badTrace(bt.Pos{File: h.file, Line: e.line}, err)
		}
	}
	m.visits, m.halts = map[int]int{}, map[int]int{}
	for i, s := range m.Steps {
		switch s.Do {
		case DoVisit:
			m.visits[s.Node] = i
		case DoHalt:
			m.halts[s.Node] = i
		}
	}
	return m, nil
}

// Tick returns the tick of that number, or for 0 the last. If a restore made the number come twice, it is the later.
func (h *History) Tick(number int64) (*Moment, error) {
	hint, last := "it has no ticks at all", int64(0)
	for i, e := range slices.Backward(h.entries) {
		if e.ticked && (e.tick == number || number == 0) {
			return h.At(i)
		}
		if e.ticked {
			last = max(last, e.tick)
		}
	}
	if i := slices.IndexFunc(h.entries, func(e entry) bool { return e.ticked }); i >= 0 {
		hint = fmt.Sprintf("it has ticks %d to %d", h.entries[i].tick, last)
	}
	return nil, &bt.Diagnostic{Code: "unknown-tick", Message: fmt.Sprintf("the trace of %q has no tick %d", h.Label, number), Hint: hint}
}

// Moment is a frame in its place in a history. The caller must not change what it refers to.
type Moment struct {
	*Frame
	// Tree is the version that the steps' nodes belong to.
	Tree *view.Tree
	// Scripts is the source that the frame ran, and Squad the agent's squad. Either may be nil.
	Scripts *bt.Scripts
	Squad   *Squad

	history *History
	index   int
	// visits and halts hold each node's last step of that kind.
	visits, halts map[int]int
}

func (m *Moment) check() error {
	for _, s := range m.Steps {
		least := Host
		switch s.Do {
		case DoVisit, DoHalt, DoScore, DoError:
			least = 0
		case DoRead, DoWrite, DoChange, DoEvent, DoSkip, DoInterrupt, DoBegin, DoReload, DoRestore, DoSwitch, DoClose:
		default:
			return fmt.Errorf("there is no step %q", s.Do)
		}
		if s.Node < least || s.By < 0 || max(s.Node, s.By) >= len(m.Tree.Nodes) || s.Do == DoError && s.Error == nil {
			return fmt.Errorf("a %q step lacks a part, or names a node that the tree does not have", s.Do)
		}
	}
	return nil
}

// returned gives a node's answer in this frame, or "" if it was not visited.
func (m *Moment) returned(node int) view.Status {
	if i, ok := m.visits[node]; ok {
		return view.Status(m.Steps[i].Value)
	}
	return ""
}

// StatusOf returns how the frame left a node, or "" if it did not touch it.
func (m *Moment) StatusOf(node int) view.Status {
	status := m.returned(node)
	if i, ok := m.halts[node]; ok && (status == "" || status == view.Running && i > m.visits[node]) {
		return view.Halted
	}
	return status
}

// Blackboard returns the keys that have values at the end of the frame, by name.
func (m *Moment) Blackboard() ([]Entry, error) {
	board, written, changed := map[string]Entry{}, map[string]bool{}, map[string]bool{}
	for i := m.index; i >= 0; i-- {
		if e := m.history.entries[i]; e.frame != nil {
			e.frame.fill(board, e.tree)
		} else if writes := hasUnseen(e.raw, writeStart, written); hasUnseen(e.raw, changeStart, changed) || writes {
			earlier, err := m.history.At(i)
			if err != nil {
				return nil, err
			}
			earlier.fill(board, e.tree)
		}
	}
	for _, e := range m.history.start {
		board[e.Key] = board[e.Key].after(e)
	}
	maps.DeleteFunc(board, func(_ string, e Entry) bool { return e.Value == nothing })
	return sorted(board), nil
}

const writeStart, changeStart = `{"do":"write",`, `{"do":"change",`

// hasUnseen reports whether a line has a step with that start whose key is not in seen, and adds the keys of such steps.
func hasUnseen(line []byte, start string, seen map[string]bool) (unseen bool) {
	for {
		_, rest, found := bytes.Cut(line, []byte(start))
		if !found {
			return unseen
		}
		var key []byte
		if key, line, _ = bytes.Cut(rest, []byte(`"value":`)); !seen[string(key)] {
			seen[string(key)], unseen = true, true
		}
	}
}

// fill adds what the board, which is made of later frames, lacks.
func (f *Frame) fill(board map[string]Entry, tree *view.Tree) {
	for _, s := range slices.Backward(f.Steps) {
		if (s.Do == DoWrite || s.Do == DoChange) && board[s.Key].Written == "" {
			board[s.Key] = board[s.Key].after(f.entry(s, tree))
		}
	}
}

// after completes an entry, which may be zero, with an earlier one of the same key.
func (e Entry) after(earlier Entry) Entry {
	e = cmp.Or(e, earlier)
	e.Written = cmp.Or(e.Written, earlier.Written)
	return e
}

// entry describes a write or a change.
func (f *Frame) entry(write Step, tree *view.Tree) Entry {
	if write.Do == DoChange {
		return Entry{Key: write.Key, Value: write.Value, Changed: true}
	}
	when, who := "at", "the host"
	if write.Node != Host {
		who = tree.Nodes[write.Node].Title()
	}
	switch {
	case f.Status == "":
		when = "after"
	case write.Name != "":
		who = "the handler of " + strconv.Quote(write.Name)
	case write.Node == Host:
		when = "before"
	}
	return Entry{Key: write.Key, Value: write.Value, Written: when + " tick " + strconv.FormatInt(f.Tick, 10) + " by " + who}
}

func sorted(board map[string]Entry) []Entry {
	return slices.SortedFunc(maps.Values(board), func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
}

// lastWrite returns a key's entry as it was before that step. It is zero if the trace knows nothing of the key.
func (m *Moment) lastWrite(key string, step int) (Entry, error) {
	needle := append([]byte(writeStart+`"key":`), encoded(key)...)
	writes := func(s Step) bool { return s.Do == DoWrite && s.Key == key }
	for i := m.index; i >= 0; i-- {
		e := m.history.entries[i]
		if !bytes.Contains(e.raw, needle) && (e.frame == nil || !slices.ContainsFunc(e.frame.Steps, writes)) {
			continue
		}
		earlier, err := m.history.At(i)
		if err != nil {
			return Entry{}, err
		}
		for j, s := range slices.Backward(earlier.Steps) {
			if writes(s) && (i < m.index || j < step) {
				return earlier.entry(s, e.tree), nil
			}
		}
	}
	if i := slices.IndexFunc(m.history.start, func(e Entry) bool { return e.Key == key }); i >= 0 {
		return m.history.start[i], nil
	}
	return Entry{}, nil
}

// lastVisit returns the latest earlier frame that visited a node, or nil, and the node's index in that frame's tree.
func (m *Moment) lastVisit(node int) (*Moment, int, error) {
	tree, path := m.Tree, m.Tree.Path(node)
	needle := fmt.Appendf(nil, `"node":%d}`, node)
	for i := m.index - 1; i >= 0; i-- {
		e := m.history.entries[i]
		if e.tree != tree {
			if tree, node = e.tree, e.tree.Find(path); node < 0 {
				break
			}
			needle = fmt.Appendf(nil, `"node":%d}`, node)
		}
		if !e.mayVisit(node, needle) {
			continue
		}
		if earlier, err := m.history.At(i); err != nil || earlier.returned(node) != "" {
			return earlier, node, err
		}
	}
	return nil, 0, nil
}

// mayVisit spares the decoding of most frames that do not visit a node, whose steps end in needle.
func (e entry) mayVisit(node int, needle []byte) bool {
	if e.frame != nil {
		return slices.ContainsFunc(e.frame.Steps, func(s Step) bool { return s.Node == node })
	}
	for rest := e.raw; ; {
		before, after, found := bytes.Cut(rest, needle)
		if !found || bytes.HasPrefix(before[bytes.LastIndexByte(before, '{')+1:], []byte(`"do":"visit"`)) {
			return found
		}
		rest = after
	}
}
