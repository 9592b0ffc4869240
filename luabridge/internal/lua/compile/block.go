package compile

import (
	"slices"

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
	next *step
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
			all = append(all[:last], step{source: result.source, to: statement})
		}
		all[last].site, all[last].cost = b.site, int32(b.cost)
	}
	return operand{source: source{eval: chain(all)}, steps: all, open: result.open}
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

// chain returns the closure of some steps.
//
//go:noinline
func chain(all []step) eval {
	for i := range all {
		if all[i].next = nil; i > 0 {
			all[i-1].next = &all[i]
		}
	}
	first := &all[0]
	return func(m *lua.Machine) lua.Value {
		for s := first; ; s = s.next {
			if s.site != nil && !m.Enters(s.site, int(s.cost)) {
				m.RefuseEntry(s.site, int(s.cost))
			}
			if v := s.get(m); s.to >= 0 {
				*m.Slot(int(s.to)) = v
			} else if s.next == nil || !lua.Proceed.Is(v) {
				return v
			}
		}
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
