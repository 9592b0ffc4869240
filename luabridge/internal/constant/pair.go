package constant

import "github.com/btlua/btlua/luabridge/internal/lua"

// Pair prepares the patch from old to next. It changes nothing.
//
// A constant may have several names, which an edit can part: `start = IDLE` becomes `start = ALERT`. So each name that
// both versions have is a vote for a pair, and the pairs with the fewest names against them are made first.
func Pair(old, next *Index) *Patch {
	p := pairing{
		Patch: &Patch{index: next, lasting: map[any]lua.Value{}, succeeded: map[any]lua.Value{}},
		old:   old, votes: map[pair]int{},
	}
	p.propose(pair{})
	for rank := 0; rank < len(p.queues); rank++ {
		if queue := p.queues[rank]; len(queue) > 0 {
			p.queues[rank], rank = queue[1:], -1
			p.accept(queue[0])
		}
	}
	return p.Patch
}

// maxAgainst is the number of names against a pair beyond which more make no difference.
const maxAgainst = 8

type pair struct{ old, next int }

type pairing struct {
	*Patch
	old   *Index
	votes map[pair]int
	// queues holds the proposed pairs by the number of names against them, and after them those that rest on contents or on position.
	queues [maxAgainst + 3][]pair
}

func (p *pairing) accept(c pair) {
	before, after := p.old.nodes[c.old].value, p.index.nodes[c.next].value
	if p.succeeded[before.Object()].IsNil() && p.lasting[after.Object()].IsNil() && lua.Type(before) == lua.Type(after) {
		p.lasting[after.Object()], p.succeeded[before.Object()] = before, after
		p.propose(c)
	}
}

// propose follows the links that both of a pair have.
func (p *pairing) propose(parent pair) {
	for _, l := range p.old.nodes[parent.old].links {
		to, found := p.index.steps[step{parent.next, l.name}]
		if !found {
			continue
		}
		c, rank := pair{l.to, to}, maxAgainst+int(l.kind)-int(byVariable)
		if l.kind <= byVariable {
			p.votes[c]++
			rank = min(max(min(len(p.old.nodes[c.old].names), len(p.index.nodes[to].names))-p.votes[c], 0), maxAgainst)
		}
		if parent.old == 0 && l.kind == byField { // a module
			rank = 0
		}
		p.queues[rank] = append(p.queues[rank], c)
	}
}
