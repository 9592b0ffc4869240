package constant

import (
	"math"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/wire"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// magic begins an excerpt, whose format is in docs/formats.md.
const magic = "K"

// The tags of parts.
const (
	partNil = iota
	partFalse
	partTrue
	partNumber
	partString
	partEntry
	partWhole
	partTags
)

type encoder struct{ wire.Writer }

func (e *excerpt) encode() string {
	var w encoder
	w.Int(len(e.entries) - 1)
	w.Int(e.subject)
	for id, entry := range e.entries[1:] {
		w.entry(entry)
		w.Int(len(e.contents[id+1]))
		for _, p := range e.contents[id+1] {
			w.part(p)
		}
	}
	return string(w.Finish(magic, func() {}))
}

func (w *encoder) entry(e entry) {
	w.Int(int(e.kind))
	w.Int(len(e.names) - 1)
	for _, n := range e.names {
		w.Int(n.holder)
		w.Text(n.label)
		w.Int(n.key)
		w.Int(int(n.rank))
		if w.Flag(n.place != nil); n.place != nil {
			w.place(n.place)
		}
	}
	if e.kind == isFile {
		w.sums(e.traits.sure)
		w.sums(e.traits.parts)
		w.Number(e.traits.variables)
		return
	}
	w.Uint32(e.print)
	w.Flag(e.distinct)
	w.Flag(e.crowded)
	if w.Flag(e.head != nil); e.head != nil {
		w.Text(e.head.label)
		w.place(e.head.place)
	}
}

func (w *encoder) sums(sums []uint32) {
	w.Int(len(sums))
	for _, sum := range sums {
		w.Uint32(sum)
	}
}

func (w *encoder) place(p *place) {
	w.Int(p.length)
	w.Int(p.first)
	w.Int(len(p.near))
	for _, f := range p.near {
		w.Uint32(f.print)
		w.Number(uint64(f.word))
	}
	w.Int(p.at - p.first)
	w.Uint32(p.sum)
	w.Number(uint64(p.label))
	w.Number(uint64(p.scalars))
	w.sums(p.words)
	w.sums(p.numbers)
}

func (w *encoder) part(p part) {
	switch x := p.scalar.Interface().(type) {
	case bool:
		if x {
			w.Int(partTrue)
		} else {
			w.Int(partFalse)
		}
	case float64:
		if whole := uint32(x); math.Float64bits(float64(whole)) == math.Float64bits(x) {
			w.Int(partWhole)
			w.Number(uint64(whole))
		} else {
			w.Int(partNumber)
			w.Float(x)
		}
	case string:
		w.Int(partString)
		w.Text(x)
	default:
		if p.id == 0 {
			w.Int(partNil)
			return
		}
		w.Int(partEntry)
		w.Int(p.id)
	}
}

type decoder struct {
	wire.Reader
	// depth holds the number of steps in the first name of each entry.
	depth []int
}

func decode(text string) (*excerpt, bool) {
	var r decoder
	r.Open(magic, []byte(text))
	e := &excerpt{entries: make(entries, r.Count()+1), contents: map[int][]part{}}
	e.subject, r.depth = r.Index(len(e.entries)), make([]int, len(e.entries))
	for id := 1; id < len(e.entries) && r.Err == nil; id++ {
		e.entries[id] = r.entry(id)
		count := r.Count()
		for range count {
			e.contents[id] = append(e.contents[id], r.part())
		}
		if count > 0 && count%2 == 0 {
			r.Fail(wire.ErrDamaged)
		}
	}
	return e, r.Err == nil && r.Left() == 0 && e.subject != 0 && len(e.contents) <= maxContents/scalarBytes
}

func (r *decoder) entry(id int) entry {
	e := entry{kind: kind(r.Index(int(kinds)))}
	e.names = make([]name, r.Index(maxNames)+1)
	for i := range e.names {
		known := len(r.depth)
		if i == 0 {
			known = id
		}
		n := name{step: step{r.Index(known), r.Text(), r.Index(known)}, rank: rank(r.Index(int(ranks)))}
		if r.Flag() {
			n.place = r.place()
		}
		e.names[i] = n
	}
	if r.depth[id] = r.depth[e.names[0].holder] + 1; r.depth[id] > maxDepth+1 {
		r.Fail(wire.ErrDamaged)
	}
	if e.kind == isFile {
		e.traits = &traits{r.sums(), r.sums(), r.Number()}
		return e
	}
	if e.print, e.distinct, e.crowded = r.Uint32(), r.Flag(), r.Flag(); r.Flag() {
		e.head = &name{step: step{label: r.Text()}, place: r.place()}
	}
	return e
}

func (r *decoder) sums() []uint32 {
	sums := make([]uint32, r.Count())
	for i := range sums {
		sums[i] = r.Uint32()
	}
	return sums
}

func (r *decoder) sum() uint32 { return uint32(r.Below(1 << 32)) }

func (r *decoder) place() *place {
	const longest = 1 << 30
	p := &place{length: r.Index(longest), first: r.Index(longest), near: make([]face, r.Index(window+1))}
	for i := range p.near {
		p.near[i] = face{r.Uint32(), r.sum()}
	}
	p.at, p.sum = p.first+r.Index(len(p.near)), r.Uint32()
	p.features = features{r.sum(), r.sum(), r.sums(), r.sums()}
	return p
}

func (r *decoder) part() part {
	var v lua.Value
	switch tag := r.Index(partTags); tag {
	case partFalse, partTrue:
		v = bt.Bool(tag == partTrue)
	case partNumber:
		v = bt.Number(r.Float())
	case partWhole:
		v = bt.Number(float64(r.sum()))
	case partString:
		v = bt.String(r.Text())
	case partEntry:
		return part{id: r.Index(len(r.depth))}
	}
	return part{scalar: v}
}
