package constant

import (
	"slices"
	"strings"
)

const (
	// maxNames is how many names a constant keeps.
	maxNames = 5
	// maxDepth is how many steps a name may have. All that lies further down is one list, which the holder at
	// trailDepth has, so that a save of a long trail of constants does not repeat the trail for each.
	maxDepth   = 24
	trailDepth = 3
	// maxUncrowded is how many constants one may have before they count as many.
	maxUncrowded = 32
)

// name gives each entry its first name, which is the best step from one that has been named, and then its others.
func (b *builder) name() {
	n := namer{builder: b, waiting: map[int][]link{}}
	b.depth = make([]int, len(b.entries))
	n.offer(b.links[0])
	for r := 0; r < len(n.queues); r++ {
		if queue := n.queues[r]; len(queue) > 0 {
			n.queues[r], r = queue[1:], -1
			n.take(queue[0])
		}
	}
	for _, holder := range append([]int{0}, b.order...) {
		for _, l := range b.links[holder] {
			b.addName(l)
		}
	}
	for _, id := range b.order {
		first := b.entries[id].names[0]
		many := len(b.links[first.holder])
		if first.place != nil {
			many = len(b.lists[first.step].members)
		}
		b.entries[id].crowded = first.rank != returned && (many > maxUncrowded || b.entries[first.holder].crowded)
	}
}

type namer struct {
	*builder
	queues [ranks][]link
	// waiting holds the steps whose key has no name yet.
	waiting map[int][]link
}

func (b *builder) named(id int) bool { return len(b.entries[id].names) > 0 }

func (n *namer) offer(links []link) {
	for _, l := range links {
		if !n.named(l.to) {
			n.queues[l.rank] = append(n.queues[l.rank], l)
		}
	}
}

func (n *namer) take(l link) {
	switch {
	case n.named(l.to):
	case l.key != 0 && !n.named(l.key):
		n.waiting[l.key] = append(n.waiting[l.key], l)
	case max(n.depth[l.holder], n.depth[l.key]) >= maxDepth:
		holder := l.holder
		for n.depth[holder] > trailDepth {
			holder = n.entries[holder].names[0].holder
		}
		n.giveInList(step{holder: holder, label: deepLabel}, l.to, l.rank)
		n.depth[l.to] = maxDepth
	case l.chain:
		chain := step{holder: l.holder, label: chainLabel + l.label}
		if n.join(chain, l.holder); n.entries[l.holder].head == nil {
			n.entries[l.holder].head = &name{step: chain, place: &place{}}
		}
		for id := l.to; id != 0 && !n.named(id); id = n.steps[step{holder: id, label: l.label}] {
			n.giveInList(chain, id, l.rank)
		}
	default:
		n.give(l.to, l.name())
	}
}

// name returns the link as a name, whose place is yet to be filled in.
func (l link) name() name {
	if l.toList {
		return name{l.step, l.rank, &place{}}
	}
	return name{l.step, l.rank, nil}
}

func (n *namer) giveInList(s step, id int, r rank) {
	n.join(s, id)
	n.give(id, name{s, r, &place{}})
}

func (n *namer) give(id int, first name) {
	n.entries[id].names, n.order = []name{first}, append(n.order, id)
	n.depth[id] = max(n.depth[first.holder], n.depth[first.key]) + 1
	n.offer(n.links[id])
	n.offer(n.waiting[id])
}

// addName keeps the best of the other steps to an entry. It leaves out those that say little: the links of chains,
// references from the members of lists, and steps from what the entry itself holds.
func (b *builder) addName(l link) {
	e := &b.entries[l.to]
	if len(e.names) == 0 || l.chain || l.step == e.names[0].step || l.key != 0 && !b.named(l.key) ||
		e.names[0].rank == returned && l.rank != returned || e.names[0].label == deepLabel {
		return
	}
	for id := l.holder; id != 0; id = b.entries[id].names[0].holder {
		if first := b.entries[id].names[0]; id == l.to || first.place != nil && l.rank == alias && !strings.HasPrefix(first.label, partLabel) {
			return
		}
	}
	at := len(e.names)
	for at > 1 && e.names[at-1].rank > l.rank {
		at--
	}
	if at < maxNames {
		e.names = slices.Insert(e.names[:min(len(e.names), maxNames-1)], at, l.name())
	}
}
