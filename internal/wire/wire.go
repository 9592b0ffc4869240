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
	// texts holds the texts so far. Once there are more than fewTexts, numbers gives their places.
	texts   []string
	numbers map[string]int
}

// fewTexts is the size up to which a search costs less than a map.
const fewTexts = 24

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
	number, met := w.numbers[s]
	if w.numbers == nil {
		number = slices.Index(w.texts, s)
		met = number >= 0
	}
	if !met {
		number = w.addText(s)
	}
	w.Int(number)
}

func (w *Writer) addText(s string) int {
	if w.texts == nil {
		w.texts = make([]string, 0, fewTexts)
	}
	if w.texts = append(w.texts, s); len(w.texts) > fewTexts {
		if w.numbers == nil {
			w.numbers = map[string]int{}
		}
		for i := len(w.numbers); i < len(w.texts); i++ {
			w.numbers[w.texts[i]] = i
		}
	}
	return len(w.texts) - 1
}

// Reserve makes room for that many more bytes.
func (w *Writer) Reserve(n int) {
	if cap(w.out)-len(w.out) < n {
		w.out = slices.Grow(w.out, max(n, len(w.out)))
	}
}

// Finish returns the save. What header writes goes before all that has been written so far.
func (w *Writer) Finish(magic string, header func()) []byte {
	body := len(w.out)
	header()
	size := len(magic) + 1 + binary.MaxVarintLen32 + len(w.out) + crc32.Size
	for _, s := range w.texts {
		size += 1 + len(s)/128 + len(s)
	}
	save := binary.AppendUvarint(append(append(make([]byte, 0, size), magic...), Version), uint64(len(w.texts)))
	for _, s := range w.texts {
		save = append(binary.AppendUvarint(save, uint64(len(s))), s...)
	}
	save = append(append(save, w.out[body:]...), w.out[:body]...)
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
