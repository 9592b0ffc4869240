package constant

import "slices"

// matcher finds the entries of an older index, or of an excerpt of one, in an index.
type matcher struct {
	*Index
	old     entries
	answers []answers
}

// answer is an entry of the index, or 0. Doubt counts the steps to it that were less than certain.
type answer struct{ id, doubt int }

// answers are those for one old entry. Each is worked out once.
type answers struct {
	// elected is by all of its names, and plain by first names alone. So neither can depend on itself.
	elected, plain *answer
}

func newMatcher(old entries, x *Index) *matcher { return &matcher{x, old, make([]answers, len(old))} }

// find returns what an old entry has become.
func (m *matcher) find(id int) answer { return m.behead(id, m.elected(id)) }

func (m *matcher) elected(id int) answer {
	if m.answers[id].elected == nil {
		m.answers[id].elected = new(m.elect(id))
	}
	return *m.answers[id].elected
}

func (m *matcher) plain(id int) answer {
	if id == 0 {
		return answer{}
	}
	if m.answers[id].plain == nil {
		m.answers[id].plain = new(m.follow(id, m.old[id].names[0], m.plain))
	}
	return *m.answers[id].plain
}

// behead corrects the answer for the head of a chain, whose name leads to another if a link was put before it, or if it
// was taken out.
func (m *matcher) behead(id int, a answer) answer {
	head := m.old[id].head
	if head == nil {
		return a
	}
	chain := m.lists[step{holder: a.id, label: head.label}]
	if chain == nil {
		return a
	}
	if at, sure := chain.find(head.place); sure {
		return answer{chain.members[at], a.doubt}
	}
	if !chain.mayStay(head.place) {
		return answer{}
	}
	return a
}

// follow returns where one name of an old entry leads. Reach gives the answers for its holder and its key.
func (m *matcher) follow(id int, n name, reach func(int) answer) answer {
	var holder, key answer
	inChain := n.inChain()
	if n.holder != 0 {
		if holder = reach(n.holder); !inChain {
			holder = m.behead(n.holder, holder)
		}
	}
	if n.key != 0 {
		key = m.behead(n.key, reach(n.key))
	}
	if n.holder != 0 && holder.id == 0 || n.key != 0 && key.id == 0 {
		return answer{}
	}
	s := step{holder.id, n.label, key.id}
	to, sure := m.steps[s], true
	switch l := m.lists[s]; {
	case to == 0 && m.old[id].traits != nil:
		to, sure = m.movedFile(m.old[id].traits), false
	case n.place == nil:
		sure = to == 0 || m.isKnownBy(to, s)
	case l != nil:
		find := l.find
		if inChain {
			find = l.findLink
		}
		if at, certain := find(n.place); at >= 0 {
			to, sure = l.members[at], certain
		}
	case inChain && n.place.at == 1: // with one link left, it is no longer a chain
		to, sure = m.steps[step{holder: holder.id, label: n.label[len(chainLabel):]}], false
		if to != 0 && m.entries[to].print != m.old[id].print {
			to = 0
		}
	}
	if to == 0 || m.entries[to].kind != m.old[id].kind {
		return answer{}
	}
	if !sure {
		holder.doubt++
	}
	return answer{to, holder.doubt + key.doubt}
}

// isKnownBy reports whether a step is the first name of an entry of the index.
func (m *matcher) isKnownBy(id int, s step) bool {
	return len(m.entries[id].names) > 0 && m.entries[id].names[0].step == s
}

// vote is where a name leads.
type vote struct {
	name
	answer
}

// elect weighs the names of an old entry. The best decide. The others count only if those lead nowhere.
func (m *matcher) elect(id int) answer {
	e := m.old[id]
	if len(e.names) == 0 {
		return answer{}
	}
	var best, others []vote
	for i, n := range e.names {
		reach := m.plain
		if i == 0 {
			reach = m.elected
		}
		if v := (vote{n, m.follow(id, n, reach)}); v.id != 0 && n.rank <= e.names[0].rank {
			best = append(best, v)
		} else if v.id != 0 {
			others = append(others, v)
		}
	}
	unchanged := func(v vote) bool { return m.entries[v.id].print == e.print }
	if len(best) == 0 {
		if agree(others) && (e.distinct && unchanged(others[0]) || m.renamed(e, others)) {
			return answer{others[0].id, others[0].doubt + 1}
		}
		return answer{}
	}
	if !agree(best) {
		best = slices.DeleteFunc(best, func(v vote) bool { return !unchanged(v) })
	}
	// As when two variables exchange their names, but not their keys.
	disputes := func(v vote) bool { return v.rank < alias && v.place == nil && unchanged(v) }
	if !agree(best) || e.distinct && !unchanged(best[0]) && slices.ContainsFunc(others, disputes) {
		return answer{}
	}
	return best[0].answer
}

func agree(votes []vote) bool {
	return len(votes) > 0 && !slices.ContainsFunc(votes, func(v vote) bool { return v.id != votes[0].id })
}

// renamed reports whether the variable that defined an old entry has only been renamed or done away with, given where
// its other names lead: to a constant that is now defined under one of those, or by a variable that is new.
func (m *matcher) renamed(e entry, votes []vote) bool {
	first, now := e.names[0], m.entries[votes[0].id].names
	if !first.isVariable() || len(now) == 0 {
		return false
	}
	if file := m.old[first.holder].traits; file != nil && now[0].isVariable() {
		return m.elected(first.holder).id == now[0].holder && file.variables&variableBit(now[0].label) == 0 &&
			!slices.ContainsFunc(e.names[1:], func(n name) bool { return m.isLostKey(n, votes) })
	}
	return slices.ContainsFunc(votes, func(v vote) bool { return v.label == now[0].label && m.plain(v.holder).id == now[0].holder })
}

// isLostKey reports whether a name is a table's key, and is not among the votes.
func (m *matcher) isLostKey(n name, votes []vote) bool {
	return m.old[n.holder].kind == isTable && !slices.ContainsFunc(votes, func(v vote) bool { return v.step == n.step })
}
