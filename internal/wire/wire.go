// Package wire writes and reads the envelope and the primitives of a save, as docs/formats.md describes them.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"
)

// Version is the format that is written. A change to the format needs a new one, and a way to read the old ones.
const Version = 2

// Writer collects a save. Its zero value is empty.
type Writer struct {
	out []byte
	// table holds the count texts so far. The first few are found again through slots, and the rest in numbers.
	table   []byte
	count   int
	first   []numbered
	slots   [256]uint8
	numbers map[string]int
}

type numbered struct {
	text   string
	number int
}

// fewTexts is enough for the names that every agent of a tree repeats.
const fewTexts = 96

// Reset empties the writer, and keeps its buffers.
func (w *Writer) Reset() { *w = Writer{out: w.out[:0], table: w.table[:0], first: w.first[:0]} }

// Number writes n.
func (w *Writer) Number(n uint64) { w.out = binary.AppendUvarint(w.out, n) }

// Int writes a count or an index.
func (w *Writer) Int(n int) { w.Number(uint64(n)) }

// Flag writes b.
func (w *Writer) Flag(b bool) {
	if w.out = append(w.out, 0); b {
		w.out[len(w.out)-1] = 1
	}
}

// Float writes f in 8 bytes.
func (w *Writer) Float(f float64) {
	w.out = binary.LittleEndian.AppendUint64(w.out, math.Float64bits(f))
}

// Uint32 writes n in 4 bytes.
func (w *Writer) Uint32(n uint32) { w.out = binary.LittleEndian.AppendUint32(w.out, n) }

// Text writes the number of s in the table of texts, to which it adds s the first time.
func (w *Writer) Text(s string) {
	slot := w.slot(s)
	if *slot != 0 {
		w.Int(w.first[*slot-1].number)
		return
	}
	if len(w.first) < fewTexts {
		w.first = append(w.first, numbered{s, w.count})
		*slot = uint8(len(w.first))
	} else if number, met := w.numbers[s]; met {
		w.Int(number)
		return
	} else if w.numbers == nil {
		w.numbers = map[string]int{s: w.count}
	} else {
		w.numbers[s] = w.count
	}
	add(w, s)
}

// slot returns where s is among the first texts, or would be.
func (w *Writer) slot(s string) *uint8 {
	at := uint8(len(s))
	if s != "" {
		at = at*31 + s[0]*7 + s[len(s)/2]*3 + s[len(s)-1]
	}
	for w.slots[at] != 0 && w.first[w.slots[at]-1].text != s {
		at++
	}
	return &w.slots[at]
}

// Bytes is Text for what is unlikely to come again, and so is not looked for.
func (w *Writer) Bytes(data []byte) { add(w, data) }

func add[T string | []byte](w *Writer, text T) {
	w.Int(w.count)
	w.table, w.count = append(binary.AppendUvarint(grown(w.table, len(text)+binary.MaxVarintLen32), uint64(len(text))), text...), w.count+1
}

// grown doubles, where append would grow a large slice by only a quarter.
func grown(b []byte, n int) []byte {
	const least = 256
	if cap(b)-len(b) >= n {
		return b
	}
	return slices.Grow(b, max(n, len(b), least))
}

// Reserve makes room for that many more bytes.
func (w *Writer) Reserve(n int) { w.out = grown(w.out, n) }

// Finish returns the save. What header writes goes before all that has been written so far.
func (w *Writer) Finish(magic string, header func()) []byte {
	body := len(w.out)
	header()
	save := make([]byte, 0, len(magic)+1+binary.MaxVarintLen32+len(w.table)+len(w.out)+crc32.Size)
	save = binary.AppendUvarint(append(append(save, magic...), Version), uint64(w.count))
	save = append(append(append(save, w.table...), w.out[body:]...), w.out[:body]...)
	return binary.LittleEndian.AppendUint32(save, crc32.ChecksumIEEE(save))
}

// Why a save cannot be read.
var (
	ErrOtherKind = errors.New("it is not a save of this kind, or it is cut short")
	ErrDamaged   = errors.New("it is damaged or cut short")
	ErrNewer     = errors.New("it is from a newer release")
)

// Reader reads zeros once it has met a problem, so that callers need look at Err only at the end.
type Reader struct {
	Version int
	Err     error

	in []byte
	// all is the save as a string, whose parts serve as names without a copy each.
	all   string
	texts []text
}

type text struct {
	string
	copied bool
}

// Open checks a save's envelope.
func (r *Reader) Open(magic string, save []byte) {
	end := len(save) - crc32.Size
	if end < len(magic) || string(save[:len(magic)]) != magic {
		r.Fail(ErrOtherKind)
		return
	}
	r.in, r.all = save[len(magic):end], string(save[:end])
	switch version := r.Number(); {
	case version > Version:
		r.Fail(fmt.Errorf("%w: its format is version %d, and this release reads up to %d", ErrNewer, version, Version))
	case version == 0 || crc32.ChecksumIEEE(save[:end]) != binary.LittleEndian.Uint32(save[end:]):
		r.Fail(ErrDamaged)
	default:
		r.Version = int(version)
	}
	if r.Version > 1 {
		r.texts = make([]text, r.Count())
		for i := range r.texts {
			r.texts[i].string = r.spelt()
		}
	}
}

// Fail stops the reading, and keeps err if it is the first.
func (r *Reader) Fail(err error) {
	if r.in = nil; r.Err == nil {
		r.Err = err
	}
}

// Left returns the number of bytes that have not been read.
func (r *Reader) Left() int { return len(r.in) }

// Skip passes over the next byte if it is b.
func (r *Reader) Skip(b byte) bool {
	if len(r.in) == 0 || r.in[0] != b {
		return false
	}
	r.in = r.in[1:]
	return true
}

// Number reads a number.
func (r *Reader) Number() uint64 {
	if len(r.in) > 0 && r.in[0] < 0x80 {
		n := r.in[0]
		r.in = r.in[1:]
		return uint64(n)
	}
	n, size := binary.Uvarint(r.in)
	if size <= 0 {
		r.Fail(ErrDamaged)
		return 0
	}
	r.in = r.in[size:]
	return n
}

// Below reads a number that must be less than limit.
func (r *Reader) Below(limit uint64) uint64 {
	n := r.Number()
	if n >= limit {
		r.Fail(ErrDamaged)
		return 0
	}
	return n
}

// Index is Below for a place in a list of that length.
func (r *Reader) Index(length int) int { return int(r.Below(uint64(length))) }

// Count reads the length of a list, whose items take at least a byte each.
func (r *Reader) Count() int { return r.Index(len(r.in)) }

// Flag reads a boolean.
func (r *Reader) Flag() bool { return r.Below(2) == 1 }

// Float reads 8 bytes.
func (r *Reader) Float() float64 { return math.Float64frombits(binary.LittleEndian.Uint64(r.bytes(8))) }

// Uint32 reads 4 bytes.
func (r *Reader) Uint32() uint32 { return binary.LittleEndian.Uint32(r.bytes(4)) }

func (r *Reader) bytes(n int) []byte {
	if n > len(r.in) {
		r.Fail(ErrDamaged)
		return make([]byte, n)
	}
	taken := r.in[:n]
	r.in = r.in[n:]
	return taken
}

func (r *Reader) spelt() string {
	n := r.Count()
	start := len(r.all) - len(r.in)
	if r.bytes(n); r.Err != nil {
		return ""
	}
	return r.all[start : start+n]
}

// Name is a cheaper [Reader.Text], whose result may keep the whole save alive, and so must not be stored.
func (r *Reader) Name() string {
	if r.Version == 1 {
		return r.spelt()
	}
	if i := r.Index(len(r.texts)); r.Err == nil {
		return r.texts[i].string
	}
	return ""
}

// Text reads a text. In version 1, each is spelt out where it is used.
func (r *Reader) Text() string {
	if r.Version == 1 {
		return strings.Clone(r.spelt())
	}
	i := r.Index(len(r.texts))
	if r.Err != nil {
		return ""
	}
	if !r.texts[i].copied {
		r.texts[i] = text{strings.Clone(r.texts[i].string), true}
	}
	return r.texts[i].string
}
