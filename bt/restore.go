package bt

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"strings"
)

// SavedTree returns the name of the tree that a save is of.
func SavedTree(save []byte) (string, error) {
	r := newSaveReader(agentMagic, save, nil, nil)
	name := r.text()
	return name, r.err
}

// Restore replaces the agent's state with a save of an agent of the same tree, or of another version of it: nodes are
// found as in a reload, and the blackboard gains new defaults. What is running now, but not in the save, is halted.
// A save that is damaged, or from a newer release, is refused, and the agent is unchanged.
func (a *Agent) Restore(save []byte) error {
	c := a.crowd
	if c.busy {
		return ErrInTick
	}
	if a.closed {
		return ErrClosed
	}
	r := newSaveReader(agentMagic, save, c, a)
	if name := r.text(); r.err == nil && name != a.tree.Name() {
		r.refuse(fmt.Sprintf("it is of the tree %q, not %q", name, a.tree.Name()), "")
	}
	now, step, ticks := r.below(uint64(Never)+1), r.below(uint64(Never)+1), r.below(math.MaxInt64)
	status, rng, serial := r.below(uint64(Running)+1), r.number(), r.number()
	shapes, cells, states := r.nodes()
	targets := a.tree.match(shapes)
	keys := r.keys(targets)
	letters := make([]letter, r.count())
	for i := range letters {
		letters[i] = letter{interrupt: r.below(2) == 1, Event: Event{r.text(), r.value()}}
	}
	if err := r.finish(); err != nil {
		return err
	}

	moved := newTransfer(a.tree, shapes, targets)
	state := moved.cells(cells)
	c.busy = true
	_, problem := a.haltUnless(ByRestore, func(n *Use) bool { return state[n.at] != 0 })
	c.busy = false
	a.restores++
	a.now, a.step, a.ticks, a.status, a.rng = Time(now), Time(step), int64(ticks), Status(status), rng
	a.state, a.wake, a.mailed, a.hasStates = state, 0, false, false
	if a.extra != nil || len(states) > 0 || serial > 0 {
		e := a.more()
		e.overflow, e.held, e.interrupted, e.serial = nil, nil, false, serial
		moved.states(a, states)
	}
	a.tell(Observation{What: TreeChanged, Cause: ByRestore})
	clear(a.slots)
	a.fillDefaults(a.tree.defaults)
	a.inbox.Store(nil)
	for _, k := range keys {
		a.store(k.address, k.value)
	}
	for i := range letters {
		letters[i].stackOn(a.inbox.Load())
		a.inbox.Store(&letters[i])
	}
	return c.settle(problem).orNil()
}

// RestoreSquad replaces the values of the squad that the save is of, and returns it.
func (c *Crowd) RestoreSquad(save []byte) (*Squad, error) {
	if c.busy {
		return nil, ErrInTick
	}
	r := newSaveReader(squadMagic, save, c, nil)
	name, values := r.text(), map[string]Value{}
	for range r.count() {
		if key, v := r.text(), r.value(); !v.IsNil() {
			values[key] = v
		}
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	for _, t := range r.tables {
		c.Heap.Freeze(t)
	}
	s := c.Squad(name)
	s.update(func() { s.values = values })
	return s, nil
}

// saveReader reads zeros once it has met a problem, so that callers need look only at the end.
type saveReader struct {
	in []byte
	// all is the save as a string, whose parts serve as names without a copy each.
	all    string
	crowd  *Crowd
	agent  *Agent
	tables []Value
	// depth counts the lists that are being read, one inside another.
	depth int
	err   error
}

func newSaveReader(magic string, save []byte, c *Crowd, a *Agent) *saveReader {
	r := &saveReader{crowd: c, agent: a}
	end := len(save) - crc32.Size
	if end < len(magic) || string(save[:len(magic)]) != magic {
		r.refuse("it is not a save of this kind, or it is cut short", "")
		return r
	}
	r.in, r.all = save[len(magic):end], string(save[:end])
	if version := r.number(); version > saveVersion {
		r.refuse(fmt.Sprintf("its format is version %d, and this release reads up to %d", version, saveVersion), "upgrade btlua")
	} else if version == 0 || crc32.ChecksumIEEE(save[:end]) != binary.LittleEndian.Uint32(save[end:]) {
		r.corrupt()
	}
	return r
}

func (r *saveReader) refuse(reason, hint string) {
	if r.in = nil; r.err == nil {
		r.err = &Diagnostic{Code: "bad-save", Message: "cannot restore the save: " + reason, Hint: hint}
	}
}

func (r *saveReader) corrupt() { r.refuse("it is damaged or cut short", "") }

func (r *saveReader) number() uint64 {
	n, size := binary.Uvarint(r.in)
	if size <= 0 {
		r.corrupt()
		return 0
	}
	r.in = r.in[size:]
	return n
}

func (r *saveReader) below(limit uint64) uint64 {
	n := r.number()
	if n >= limit {
		r.corrupt()
		return 0
	}
	return n
}

// count reads the length of a list, whose items take at least a byte each.
func (r *saveReader) count() int { return int(r.below(uint64(len(r.in)))) }

func (r *saveReader) bytes(n int) []byte {
	if n > len(r.in) {
		r.corrupt()
		return make([]byte, n)
	}
	taken := r.in[:n:n]
	r.in = r.in[n:]
	return taken
}

// name returns text that keeps the whole save alive, so it must not be stored.
func (r *saveReader) name() string {
	n := r.count()
	start := len(r.all) - len(r.in)
	if r.bytes(n); r.err != nil {
		return ""
	}
	return r.all[start : start+n]
}

func (r *saveReader) text() string { return strings.Clone(r.name()) }

func (r *saveReader) nodes() (shapes []shape, cells []int64, states []runState) {
	shapes, cells = make([]shape, r.count()), make([]int64, 1, 32)
	for i := range shapes {
		s := &shapes[i]
		s.parent, s.family = int32(r.below(uint64(i-groupShape)))+groupShape, r.name()
		s.position, s.ordinal = int32(r.below(MaxNodes)), int32(r.below(MaxNodes))
		s.peers = r.peers(shapes[:i])
		s.mark, s.at = int32(len(cells)), int32(len(cells)+1)
		cells = append(cells, int64(r.number()))
		s.size = int32(r.count())
		for range s.size {
			cells = append(cells, int64(r.number()))
		}
		if v := r.value(); !v.IsNil() {
			states = append(states, runState{int32(i), v})
		}
		if s.parent == groupShape && s.size != 1 || s.parent != groupShape && int(s.ordinal) >= len(s.peers) {
			r.corrupt()
		}
		if r.err != nil {
			return nil, nil, nil
		}
	}
	return shapes, cells, states
}

func (r *saveReader) peers(earlier []shape) []uint32 {
	if sibling := r.below(uint64(len(earlier) + 1)); sibling > 0 {
		return earlier[sibling-1].peers
	}
	peers := make([]uint32, r.count())
	for i := 0; i < len(peers) && r.err == nil; i++ {
		peers[i] = binary.LittleEndian.Uint32(r.bytes(4))
	}
	return peers
}

// keys leaves out those that were private to a subtree which is gone.
func (r *saveReader) keys(targets []*Use) []savedKey {
	count := r.count()
	keys := make([]savedKey, 0, count)
	for range count {
		owner := r.below(uint64(len(targets) + 1))
		k := savedKey{address{name: r.name()}, r.value()}
		if owner != 0 {
			subtree := targets[owner-1]
			if subtree == nil || subtree.subtree == nil {
				continue
			}
			k.owner = subtree.children[0].scope.owner
		}
		if _, slotted := r.agent.tree.keys.slots[k.address]; !slotted {
			k.name = strings.Clone(k.name)
		}
		keys = append(keys, k)
	}
	return keys
}

func (r *saveReader) finish() error {
	if r.tableContents(); len(r.in) > 0 {
		r.corrupt()
	}
	return r.err
}
