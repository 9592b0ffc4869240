package bt

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
)

// The format is described in docs/reload.md. A change to it needs a new version, and a way to read the old ones.
const (
	agentMagic  = "BTAG"
	squadMagic  = "BTSQ"
	saveVersion = 1
)

// Codec turns the Go values on a blackboard, such as pointers to entities, into bytes and back.
type Codec interface {
	Encode(value any) ([]byte, error)
	Decode(data []byte) (any, error)
}

// Save returns the agent's node state, blackboard, clock, generator and pending events, for [Agent.Restore].
// A running task is left out, and starts again. A value that cannot be saved is an error that names its key.
func (a *Agent) Save() ([]byte, error) {
	if a.crowd.busy {
		return nil, ErrInTick
	}
	w := newSaveWriter(agentMagic, a.crowd, a)
	w.text(a.tree.Name())
	serial := uint64(0)
	if a.extra != nil {
		serial = a.extra.serial
	}
	for _, n := range []uint64{uint64(a.now), uint64(a.step), uint64(a.ticks), uint64(a.status), a.rng, serial} {
		w.number(n)
	}
	keys := a.keysToSave()
	saved := a.saveNodes(w, keys)
	w.number(uint64(len(keys)))
	for _, k := range keys {
		owner := 0
		if k.owner != 0 {
			owner = saved[a.tree.scopes[k.owner].use.index]
		}
		w.number(uint64(owner))
		w.text(k.name)
		w.value(k.value, origin{"the key", k.name})
	}
	letters := a.pending()
	w.number(uint64(len(letters)))
	for _, l := range letters {
		w.flag(l.interrupt)
		w.text(l.Name)
		w.value(l.Payload, origin{"the event", l.Name})
	}
	return w.finish()
}

type savedKey struct {
	address
	value Value
}

// keysToSave includes the keys that have a default and were cleared, so that a restore can tell them from new ones.
func (a *Agent) keysToSave() []savedKey {
	keys := make([]savedKey, 0, len(a.slots))
	for at, v := range a.values() {
		keys = append(keys, savedKey{at, v})
	}
	for _, d := range a.tree.defaults {
		if a.slots[d.key.slot].IsNil() {
			keys = append(keys, savedKey{address: a.tree.keys.addresses[d.key.slot]})
		}
	}
	return keys
}

// saveNodes writes the shapes that matter: those with state, those that a cell or a private key points to, and their
// ancestors. It returns each shape's number in the save, from 1, or 0 if it was left out.
func (a *Agent) saveNodes(w *saveWriter, keys []savedKey) []int {
	shapes, numbers := a.tree.shapes, make([]int, len(a.tree.shapes))
	count := 0
	include := func(i int32) {
		for ; i >= 0 && numbers[i] == 0; i = shapes[i].parent {
			numbers[i] = 1
			count++
		}
	}
	for _, k := range keys {
		if k.owner != 0 {
			include(a.tree.scopes[k.owner].use.index)
		}
	}
	for i := range shapes {
		s := &shapes[i]
		if a.state[s.mark] != 0 {
			include(int32(i))
		}
		for j, cell := range a.state[s.at : s.at+s.size] {
			if cell == 0 {
				continue
			}
			include(int32(i))
			if child := cell - placeOffset; s.parent != groupShape && a.tree.nodes[i].kind.holdsChild(int32(j)) &&
				child >= 0 && child < int64(len(a.tree.nodes[i].children)) {
				include(a.tree.nodes[i].children[child].index)
			}
		}
	}
	w.number(uint64(count))
	count = 0
	for i := range shapes {
		if numbers[i] != 0 {
			count++
			numbers[i] = count
			a.saveNode(w, i, numbers)
		}
	}
	return numbers
}

func (a *Agent) saveNode(w *saveWriter, i int, numbers []int) {
	s := &a.tree.shapes[i]
	parent, cells, state := int(s.parent), a.state[s.at:s.at+s.size], Value{}
	if s.parent >= 0 {
		parent = numbers[s.parent] - 1
	}
	if s.parent != groupShape {
		if n := a.tree.nodes[i]; n.leaf == nil || n.leaf.Role != TaskRole {
			state = a.stateOf(n)
		} else if a.running(n) {
			cells = nil
		}
	}
	w.number(uint64(parent - groupShape))
	w.text(s.family)
	w.number(uint64(s.position))
	w.number(uint64(s.ordinal))
	w.peers(s.peers, numbers[i])
	w.number(uint64(a.state[s.mark]))
	w.number(uint64(len(cells)))
	for _, cell := range cells {
		w.number(uint64(cell))
	}
	w.value(state, origin{"the run of", s.family})
}

// fewPeers is the size up to which a family's fingerprints cost less to repeat than to look up.
const fewPeers = 8

// peers writes the fingerprints of a node's family, or the number of an earlier node that came with them.
func (w *saveWriter) peers(fingerprints []uint32, node int) {
	if len(fingerprints) > fewPeers {
		if sibling := w.families[&fingerprints[0]]; sibling != 0 {
			w.number(uint64(sibling))
			return
		}
		if w.families == nil {
			w.families = map[*uint32]int{}
		}
		w.families[&fingerprints[0]] = node
	}
	w.number(0)
	w.number(uint64(len(fingerprints)))
	for _, fingerprint := range fingerprints {
		w.out = binary.LittleEndian.AppendUint32(w.out, fingerprint)
	}
}

// SaveSquad returns a squad's values, for [Crowd.RestoreSquad].
func (c *Crowd) SaveSquad(s *Squad) ([]byte, error) {
	if c.busy {
		return nil, ErrInTick
	}
	w := newSaveWriter(squadMagic, c, nil)
	w.text(s.name)
	w.number(uint64(len(s.values)))
	for key, v := range s.All() {
		w.text(key)
		w.value(v, origin{"the key", key})
	}
	return w.finish()
}

type saveWriter struct {
	out   []byte
	crowd *Crowd
	agent *Agent
	// tables numbers the tables met so far; queue holds them in that order, until their contents are written.
	tables map[any]uint64
	queue  []queuedTable
	// families holds, for each large family, the node that its fingerprints were written with.
	families map[*uint32]int
	// depth counts the lists that are being written, one inside another.
	depth int
	err   error
}

// origin says where a value was found, for an error.
type origin struct{ what, name string }

func newSaveWriter(magic string, c *Crowd, a *Agent) *saveWriter {
	w := &saveWriter{out: append(make([]byte, 0, 512), magic...), crowd: c, agent: a}
	w.number(saveVersion)
	return w
}

func (w *saveWriter) number(n uint64) { w.out = binary.AppendUvarint(w.out, n) }

func (w *saveWriter) text(s string) {
	w.number(uint64(len(s)))
	w.out = append(w.out, s...)
}

func (w *saveWriter) flag(b bool) { w.out = append(w.out, byte(Bool(b).bits)) }

func (w *saveWriter) fail(from origin, v Value, cause error, hint string) {
	if w.err == nil {
		w.err = &Diagnostic{
			Code: "cannot-save", Agent: w.agent, Cause: cause, Hint: hint,
			Message: fmt.Sprintf("cannot save %v in %s %q: %v", v, from.what, from.name, cause),
		}
	}
}

func (w *saveWriter) finish() ([]byte, error) {
	w.tableContents()
	if w.err != nil {
		return nil, w.err
	}
	return slices.Clip(binary.LittleEndian.AppendUint32(w.out, crc32.ChecksumIEEE(w.out))), nil
}
