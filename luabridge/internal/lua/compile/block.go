package compile

import (
	"slices"
	"unsafe"

	"github.com/btlua/btlua/luabridge/internal/lua"
)

// step is a part of a block. It stores its value in a slot, or if it is a statement, ends the block with any value but
// [lua.Proceed]. The last step gives the block's value.
type step struct {
	source
	// site is set for a step that begins a stretch of code, and pays its cost.
	site *lua.Site
	cost int32
	to   int32
}

// statement is the to of a step that is one.
const statement = -1

// block collects the steps that lead up to a result.
type block struct {
	parts []part
	// site and cost are those of what follows them.
	site *lua.Site
	cost int
}

type part struct {
	operand
	to int
}

func (b *block) store(slot int, v operand) { b.parts = append(b.parts, part{v, slot}) }

// do evaluates v for its effects.
func (c *compiler) do(b *block, v operand) {
	if !v.stable() {
		b.store(c.take(1), v)
		c.free--
	}
}

func (b *block) run(s operand) {
	if !lua.Proceed.Is(s.constant()) {
		b.store(statement, s)
	}
}

// finish returns the steps followed by the result.
func (b *block) finish(result operand) operand {
	out := b.sequence(result)
	out.entries = b.entries(result)
	return out
}

func (b block) sequence(result operand) operand {
	if n := len(b.parts) - 1; n >= 0 && b.site == nil && lua.Proceed.Is(result.constant()) && b.parts[n].to == statement {
		result, b.parts = b.parts[n].operand, b.parts[:n]
	}
	if len(b.parts) == 0 && b.site == nil {
		return result
	}
	var all []step
	for _, p := range b.parts {
		all = p.appendTo(all, p.to)
	}
	last := len(all)
	if all = result.appendTo(all, statement); b.site != nil {
		if all[last].site != nil {
			all = append(all[:last], step{source: result.source})
		}
		all[last].site, all[last].cost = b.site, int32(b.cost)
	}
	forms := [...]func([]step) eval{steps[[1]byte], steps[[2]byte], steps[[3]byte], steps[[4]byte], steps[[maxUnrolled + 1]byte]}
	return operand{source: source{eval: forms[min(len(all), len(forms))-1](all)}, steps: all, open: result.open}
}

// maxMerged keeps the merging of nested blocks from taking quadratic time.
const maxMerged = 16

// appendTo adds the operand to a block's steps. If it is a block itself, that is merged, unless its value is to be
// stored and one of its statements may give it.
func (o operand) appendTo(all []step, to int) []step {
	own := o.steps
	if len(own) == 0 || len(own) > maxMerged || to != statement && slices.ContainsFunc(own[:len(own)-1], func(s step) bool { return s.to == statement }) {
		own = []step{{source: o.source}}
	}
	all = append(all, own...)
	all[len(all)-1].to = int32(to)
	return all
}

func (s *step) pay(m *lua.Machine) {
	lua.Do(func() {
		if s.site != nil && !m.Enters(s.site, int(s.cost)) {
			m.RefuseEntry(s.site, int(s.cost))
		}
	})
}

// ends takes the value of a step that is not the last, and reports whether the block ends with it.
func (s *step) ends(m *lua.Machine, v lua.Value) bool {
	if s.to != statement {
		*m.Slot(int(s.to)) = v
		return false
	}
	return !lua.Proceed.Is(v)
}

const maxUnrolled = 4

// Go has no constant type parameters, so a number is passed as the length of an array type: the compiler makes code for
// each such type, and folds the tests.
//
//go:noinline
func steps[Count any](all []step) eval {
	few := (*[maxUnrolled]step)(slices.Grow(all, maxUnrolled-min(len(all), maxUnrolled))[:maxUnrolled])
	return func(m *lua.Machine) lua.Value {
		count := int(unsafe.Sizeof(*new(Count)))
		if count > maxUnrolled {
			for i := range all[1:] {
				all[i].pay(m)
				if v := all[i].get(m); all[i].ends(m, v) {
					return v
				}
			}
			last := &all[len(all)-1]
			last.pay(m)
			return last.get(m)
		}
		if count > 1 {
			few[0].pay(m)
			if v := few[0].get(m); few[0].ends(m, v) {
				return v
			}
		}
		if count > 2 {
			few[1].pay(m)
			if v := few[1].get(m); few[1].ends(m, v) {
				return v
			}
		}
		if count > 3 {
			few[2].pay(m)
			if v := few[2].get(m); few[2].ends(m, v) {
				return v
			}
		}
		last := &few[(count-1)%maxUnrolled]
		last.pay(m)
		return last.get(m)
	}
}

// choose evaluates one of two operands.
func choose(condition, yes, no operand) operand {
	p := condition.pair
	if p == nil || !isTest(p.op) {
		p = &pair{x: condition.source, op: truthy}
	}
	return operand{
		source: source{eval: p.branching(yes, no)},
		open:   yes.open || no.open, entries: slices.Concat(yes.entries, no.entries),
	}
}
