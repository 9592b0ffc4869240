package lua

import (
	"fmt"
	"strings"
	"unique"
	"unsafe"

	"github.com/btlua/btlua/bt"
)

// maxScratch is the largest buffer that a machine keeps between uses.
const maxScratch = 16 << 10

// Text builds a string within [MaxString] and the budget.
type Text struct {
	m     *Machine
	Bytes []byte
}

// NewText borrows the machine's buffer, which [Text.Finish] returns. A text built inside another, by a callback, finds
// none and allocates its own.
func (m *Machine) NewText() Text {
	t := Text{m, m.text[:0]}
	m.text = nil
	return t
}

func checkLength(total int) {
	if total > MaxString {
		tooLong()
	}
}

//go:noinline
func tooLong() {
	Raisef("look for a string that grows without end", "the string would be longer than %d bytes", MaxString)
}

// Reserve pays for a string that is about to be made, and refuses one that is too long.
func (m *Machine) Reserve(length int) {
	checkLength(length)
	m.Charge(1 + length/BytesPerUnit)
	m.Allocate(length)
}

// Add adds a string.
func (t *Text) Add(s string) {
	Do(func() {
		checkLength(len(t.Bytes) + len(s))
		t.m.Charge(1 + len(s)/BytesPerUnit)
		if len(s) == 1 {
			t.Bytes = append(t.Bytes, s[0])
		} else if s != "" {
			t.Bytes = append(t.Bytes, s...)
		}
	})
}

// AddValue adds a value for which [IsText] holds.
func (t *Text) AddValue(v Value) {
	if f, ok := v.Number(); ok {
		t.m.Charge(CostFormat)
		t.Bytes = AppendNumber(t.Bytes, f)
		return
	}
	s, _ := AsText(v)
	t.Add(s)
}

// Finish returns the string.
func (t *Text) Finish() Value {
	t.m.Charge(1 + len(t.Bytes)/BytesPerUnit)
	return t.m.finish(t.Bytes)
}

// finish returns the string in a buffer, which the machine keeps for the next.
func (m *Machine) finish(b []byte) Value {
	return func() Value {
		checkLength(len(b))
		if m.Allocate(len(b)); cap(b) <= maxScratch {
			m.text = b
		}
		return m.copyOf(unsafe.String(unsafe.SliceData(b), len(b)))
	}()
}

// maxRecent is the length of the longest string that a machine remembers having made.
const maxRecent = 32

// copyOf returns a string with bytes of its own. Scripts make the same short ones again and again, as keys and states.
func (m *Machine) copyOf(s string) Value {
	if len(s) > maxRecent {
		return bt.String(strings.Clone(s))
	}
	recent := &m.recent[hashString(s)%uint32(len(m.recent))]
	if *recent != s {
		*recent = strings.Clone(s)
	}
	return bt.String(*recent)
}

// letters holds the strings of one byte, which share it with the constants that spell them.
var letters = func() (all [256]unique.Handle[string]) {
	for i := range all {
		all[i] = unique.Make(string([]byte{byte(i)}))
	}
	return all
}()

// Part returns a piece of a string. A small piece of a long one is copied, lest it keep the whole alive.
func (m *Machine) Part(whole string, from, to int) Value {
	part := whole[from:to]
	if len(part) == 1 {
		return bt.String(letters[part[0]].Value())
	} else if len(whole) > 64 && len(part) < len(whole)/2 {
		m.Charge(len(part) / ScannedPerUnit)
		m.Allocate(len(part))
		return m.copyOf(part)
	}
	return bt.String(part)
}

// ToString is Lua's tostring. It shows no addresses, so it is the same on every run.
func (m *Machine) ToString(v Value) string {
	if text, ok := v.Text(); ok {
		return text
	}
	m.Charge(CostFormat)
	m.Allocate(valueBytes)
	if handler := m.handler(v, &events.tostring); !handler.IsNil() {
		text, ok := AsText(m.Call(handler, v))
		if !ok {
			Raisef("", "'__tostring' must return a string")
		}
		return text
	}
	switch x := v.Object().(type) {
	case *Table:
		if x = x.Original(); !x.Frozen() && x.extra().serial == 0 {
			x.more.serial = m.Host.Serial()
		}
		return fmt.Sprintf("table: 0x%08x", x.more.serial)
	case *Function:
		if x.Native != nil {
			return "function: builtin"
		}
		return "function: " + x.Pos().String()
	case nil:
		if text, ok := AsText(v); ok {
			return text
		}
		return v.String()
	}
	return m.ClassOf(v).Text(v)
}
