package constant

import (
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua/luabridge/internal/lua"
)

// traits tell a file from all the others of its version, so that it is found again under another path.
type traits struct {
	// sure holds the sums of its text, of its folder's name with its own, of its name and of its value, if only it has them.
	sure []uint32
	// parts holds the sums of some of the keys, variables and leaves that only it has.
	parts []uint32
	// variables has a bit set for each of its variables.
	variables uint64
}

const maxParts = 6

func variableBit(label string) uint64 { return 1 << (mix(sumText(label), 0) % 64) }

// characterize gives the files their traits.
func (b *builder) characterize(sources map[string][]byte) {
	for name, source := range sources {
		id, t := b.file(name), &traits{}
		module := strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), "/init")
		t.sure = []uint32{sumText(source), sumText(path.Base(path.Dir(module)) + "/" + path.Base(module)), sumText(path.Base(module))}
		value := b.steps[step{holder: id, label: moduleLabel}]
		if b.entries[value].distinct {
			t.sure = append(t.sure, b.entries[value].print)
		}
		b.fields(value, func(key, v lua.Value) {
			if key.Object() == nil && v.Object() == nil {
				t.parts = append(t.parts, sumScalar(key), mix(sumScalar(key), sumScalar(v)))
			}
		})
		for _, l := range b.links[id] {
			if l.name().isVariable() {
				t.variables |= variableBit(l.label)
			}
		}
		for _, holder := range []int{id, value} {
			for _, l := range b.links[holder] {
				if holder != 0 && b.named(l.to) && b.entries[l.to].names[0].step == l.step {
					t.parts = append(t.parts, b.sumsOfPart(l)...)
				}
			}
		}
		for _, sum := range slices.Concat(t.sure, t.parts) {
			b.files.add(sum, id)
		}
		b.entries[id].traits = t
	}
	for name := range sources {
		id := b.file(name)
		t, shared := b.entries[id].traits, func(sum uint32) bool { return b.files.only(sum) != id }
		slices.Sort(t.parts)
		t.sure, t.parts = slices.DeleteFunc(t.sure, shared), slices.Compact(slices.DeleteFunc(t.parts, shared))
		t.parts = slices.Clone(t.parts[:min(len(t.parts), maxParts)])
	}
}

// sumsOfPart returns sums of something that a file defines: of its name, of its keys, and of its contents.
func (b *builder) sumsOfPart(l link) []uint32 {
	label := sumText(l.label)
	switch {
	case l.label == moduleLabel:
		return nil
	case l.label == itemsLabel:
		return []uint32{mix(label, b.entries[l.to].print)}
	case b.entries[l.to].kind == isFunction:
		return []uint32{label, mix(label, b.entries[l.to].print)}
	}
	return []uint32{label, mix(label, b.sumKeys(l.to)), mix(label, b.entries[l.to].print)}
}

// movedFile returns the file that has the traits of one that is gone, or 0.
func (x *Index) movedFile(t *traits) int {
	for _, sum := range t.sure {
		if id := x.files.only(sum); id > 0 {
			return id
		}
	}
	votes := map[int]int{}
	for _, sum := range t.parts {
		id := x.files.only(sum)
		if votes[id]++; id > 0 && 2*votes[id] > len(t.parts) {
			return id
		}
	}
	return 0
}
