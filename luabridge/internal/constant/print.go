package constant

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Saves hold the sums in this file. After a change to one, old saves find their constants by keys and positions only.

// mix sums up two sums, in order. It is never 0, which stands for no sum.
func mix(a, b uint32) uint32 {
	x := (uint64(a)<<32 | uint64(b)) + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return max(uint32((x^x>>31)>>32), 1)
}

// sumText is FNV-1a.
func sumText[T string | []byte](text T) uint32 {
	sum := uint32(2166136261)
	for i := range len(text) {
		sum = (sum ^ uint32(text[i])) * 16777619
	}
	return sum
}

// summedBytes is how much of a string counts, as a million tables may share a long one.
const summedBytes = 256

func sumScalar(v lua.Value) uint32 {
	if text, ok := v.Text(); ok {
		return mix(sumText(text[:min(len(text), summedBytes)]), uint32(len(text)))
	}
	if f, ok := v.Number(); ok {
		return mix(uint32(math.Float64bits(f)>>32), uint32(math.Float64bits(f)))
	}
	switch x := v.Object().(type) {
	case nil:
		return sumText(v.String())
	case *lua.Function:
		return sumText(x.Name)
	}
	return 1
}

// fields calls visit with a table's entries, or with the variables that a function has of its own: a factory's.
func (b *builder) fields(id int, visit func(key, value lua.Value)) {
	switch v := b.values[id].Object().(type) {
	case *lua.Table:
		for key, value := range v.All() {
			visit(key, value)
		}
	case *lua.Function:
		for i, captured := range v.Source.Captures {
			if !b.notes.isOutermost(captured) {
				visit(bt.String(captured.Name), lua.Unbox(v.Captured[i]))
			}
		}
	}
}

// sumUp gives each entry its print. That covers, in any order, its scalars, the prints of what it is the first holder
// of, and the names of what else it refers to. It leaves out chains, so that a link does not change with its neighbours.
func (b *builder) sumUp() {
	b.own = make([]uint32, len(b.entries))
	for _, id := range b.order {
		b.fields(id, func(key, value lua.Value) {
			if object(key) == nil && object(value) == nil {
				b.own[id] += mix(sumScalar(key), sumScalar(value))
			}
		})
	}
	alike := marks{}
	for _, id := range slices.Backward(b.order) {
		sum := b.own[id]
		b.fields(id, func(key, value lua.Value) {
			if object(key) == nil && (object(value) == nil || b.isChain(id, key)) {
				return
			}
			sum += mix(b.sumPart(id, key), b.sumPart(id, value))
		})
		switch v := b.values[id].Object().(type) {
		case *lua.Table:
			sum = mix(sum, b.sumPart(id, v.Meta().Value()))
		case *lua.Function:
			sum = mix(sum, b.sumBody(v.Source))
		}
		b.entries[id].print = sum
		alike.add(sum, id)
	}
	for _, id := range b.order {
		b.entries[id].distinct = alike.only(b.entries[id].print) == id
	}
}

func (b *builder) isChain(id int, key lua.Value) bool {
	_, ok := key.Text()
	return ok && len(b.chains) > 0 && b.chains[step{holder: id, label: spell(key)}]
}

func (b *builder) sumPart(holder int, v lua.Value) uint32 {
	id := b.idOf(v)
	if !b.named(id) {
		return sumScalar(v)
	}
	switch first := b.entries[id].names[0]; {
	case first.holder == holder && first.label != deepLabel:
		return b.entries[id].print
	case first.place == nil && first.key == 0 && first.label != moduleLabel && first.rank <= repeated:
		return sumText(first.word())
	}
	return b.own[id]
}

// sumBody sums up the names and literals of a function, and so ignores comments and layout.
func (b *builder) sumBody(f *syntax.Func) uint32 {
	if b.bodies[f] == 0 {
		sum := uint32(1)
		syntax.Inspect(f.Source.Stmts, func(node ast.PositionHolder) bool {
			word := syntax.Token(node)
			switch node.(type) {
			case *ast.TrueExpr:
				word = "true"
			case *ast.FalseExpr:
				word = "false"
			}
			sum = mix(sum, sumText(word))
			return true
		})
		b.bodies[f] = sum
	}
	return b.bodies[f]
}

// features returns what may tell a member of a list from the others. Use is the description that holds it, or nil.
func (b *builder) features(id int, use *Root) (f features) {
	const most = 16
	field := func(key, value lua.Value) {
		name, named := key.Text()
		if _, isText := value.Text(); value.Object() != nil || !named || len(f.words)+len(f.numbers) >= most {
			return
		} else if sum := mix(sumText(name), sumScalar(value)); isText {
			f.words = append(f.words, sum)
		} else {
			f.numbers = append(f.numbers, sum)
		}
	}
	if use != nil {
		f.label = sumText(use.Owner)
		for _, name := range slices.Sorted(maps.Keys(use.Beside)) {
			field(bt.String("option "+name), use.Beside[name])
		}
	} else if t := lua.TableOf(b.values[id]); t != nil {
		for _, name := range []string{"name", "id"} {
			if own := t.Named(name); lua.IsText(own) {
				f.label = mix(sumText(name), sumScalar(own))
			}
		}
	}
	b.fields(id, field)
	if b.entries[id].kind == isFunction && b.own[id] != 0 {
		f.words = append(f.words, b.own[id])
	} else {
		f.scalars = b.own[id]
	}
	return f
}

// place fills in the places of all names in lists.
func (b *builder) place() {
	for s, l := range b.lists {
		l.firm = !strings.HasPrefix(s.label, partLabel) && !strings.HasPrefix(s.label, chainLabel)
		l.survey(func(id int) (uint32, features) { return b.entries[id].print, b.features(id, b.uses[member{l, id}]) })
	}
	fill := func(id int, n *name) {
		if n != nil && n.place != nil {
			l := b.lists[n.step]
			*n.place = l.placeOf(b.members[member{l, id}])
		}
	}
	for id, e := range b.entries {
		for i := range e.names {
			fill(id, &e.names[i])
		}
		fill(id, e.head)
	}
	for _, l := range b.lists {
		l.features = nil
	}
}

func (b *builder) sumKeys(id int) (sum uint32) {
	b.fields(id, func(key, _ lua.Value) { sum += sumScalar(key) })
	return sum
}
