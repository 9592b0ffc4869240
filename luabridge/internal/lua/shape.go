package lua

import (
	"slices"
	"sync"
	"unique"
	"weak"

	"github.com/btlua/btlua/bt"
)

// Name is a key that is spelt out in the source, as x is in t.x.
type Name struct {
	Key Value
	// id is the same for equal names and different for others. Its low byte is clear, to leave room for a slot.
	id   uint32
	hash uint32
}

// names gives ids. They are shared by all runtimes, because tables outlive versions of the scripts.
var names = struct {
	sync.RWMutex
	known map[string]Name
	// texts keeps each name's bytes the same as those of the constants that spell it.
	texts []unique.Handle[string]
}{known: map[string]Name{}}

const (
	// maxName is the length of the longest Name, and maxNames keeps ids from overflowing.
	maxName  = 100
	maxNames = 1<<24 - 2
	// unshaped is the id of a name that has none, and is only ever kept in a hash.
	unshaped = (maxNames + 1) << 8
)

func knownName(text string) (Name, bool) {
	names.RLock()
	defer names.RUnlock()
	n, ok := names.known[text]
	return n, ok
}

// NameOf returns the Name of a text.
func NameOf(text string) Name {
	n, ok := knownName(text)
	if ok {
		return n
	}
	names.Lock()
	defer names.Unlock()
	if n, ok = names.known[text]; !ok {
		shared := unique.Make(text)
		n = Name{Key: bt.String(shared.Value()), id: uint32(len(names.known)+1) << 8, hash: hashString(text)}
		if len(names.known) == maxNames {
			n.id = unshaped
			return n
		}
		names.known[shared.Value()], names.texts = n, append(names.texts, shared)
	}
	return n
}

// AsName returns the Name of a constant key, if it is a string that may have one.
func AsName(key Value) (Name, bool) {
	if text, ok := key.Text(); ok && len(text) <= maxName {
		return NameOf(text), true
	}
	return Name{}, false
}

// String returns the name's text.
func (n Name) String() string {
	text, _ := n.Key.Text()
	return text
}

// Shape is the names of a table's fields, in the order of their insertion. Tables that were built alike share one.
type Shape struct {
	// buckets holds, by a name's id, that id and the name's slot. Where names collide it has the first, and crowded.
	buckets [64]uint32
	names   []Name
	// lengths has a bit for the length of each name, modulo 64.
	lengths uint64

	// next holds the shapes that have one more name, for as long as a table or some code uses them.
	mu   sync.Mutex
	next map[uint32]weak.Pointer[Shape]
}

const (
	maxFields = 31
	slotMask  = 0x1f
	crowded   = 0x80
)

var (
	emptyShape = &Shape{}
	// hashShape is that of a table whose keys are in a hash. All of its buckets say to look further.
	hashShape = &Shape{buckets: [64]uint32(slices.Repeat([]uint32{crowded}, 64))}
)

func (s *Shape) bucket(id uint32) uint32 { return s.buckets[id>>8&63] }

// slot returns where a name's value is, or -1.
func (s *Shape) slot(id uint32) int {
	b := s.bucket(id)
	if b^id <= 0xff {
		return int(b & slotMask)
	}
	if b&crowded != 0 {
		for i := range s.names {
			if s.names[i].id == id {
				return i
			}
		}
	}
	return -1
}

// find is slot for any key. Most are constants, which are known by their addresses.
func (s *Shape) find(key Value) int {
	if s.lengths>>(split(key).bits%64)&1 == 0 {
		return -1
	}
	for i := range s.names {
		if s.names[i].Key.Identical(key) {
			return i
		}
	}
	if _, isText := key.Text(); isText {
		for i := range s.names {
			if SameText(s.names[i].Key, key) {
				return i
			}
		}
	}
	return -1
}

// with returns the shape that has one more name, or nil if the table must become a hash.
func (s *Shape) with(n Name) *Shape {
	if s == hashShape || len(s.names) == maxFields || n.id == unshaped {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if next := s.next[n.id].Value(); next != nil {
		return next
	}
	next := &Shape{buckets: s.buckets, names: append(slices.Clip(s.names), n), lengths: s.lengths | 1<<(len(n.String())%64)}
	if b := &next.buckets[n.id>>8&63]; *b == 0 {
		*b = n.id | uint32(len(s.names))
	} else {
		*b |= crowded
	}
	if s.next == nil {
		s.next = map[uint32]weak.Pointer[Shape]{}
	}
	s.next[n.id] = weak.Make(next)
	return next
}

// ShapeOf returns the shape of a constructor that has those names, or nil if it has too many, or one twice.
func ShapeOf(fields []Name) *Shape {
	s := emptyShape
	for _, n := range fields {
		if s == nil || s.slot(n.id) >= 0 {
			return nil
		}
		s = s.with(n)
	}
	return s
}
