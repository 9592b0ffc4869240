package constant

import "slices"

// marks finds an entry, or a position in a list, by a sum that only it has.
type marks map[uint32]int

// several is what marks holds for a sum that is not one's own.
const several = -1

func (m marks) add(sum uint32, at int) {
	if known, ok := m[sum]; ok && known != at {
		at = several
	}
	if sum != 0 {
		m[sum] = at
	}
}

// only returns the one that has a sum, or a negative number.
func (m marks) only(sum uint32) int {
	if at, ok := m[sum]; ok {
		return at
	}
	return several
}

// list holds constants that have no keys, only an order, which an edit may change.
type list struct {
	members []int
	// firm says that a member whose label is gone is gone.
	firm bool

	faces    []face
	features []features
	marks    marks
	// sum is that of the prints, in any order.
	sum uint32
}

// features are sums of a member's contents.
type features struct {
	// label is its id or name, and scalars all of its own scalars.
	label, scalars uint32
	// words and numbers have one for each field.
	words, numbers []uint32
}

// face is what a member's neighbours know it by. Print includes its order among those that are just like it, and word
// is its label or a word that only it has, or 0.
type face struct{ print, word uint32 }

// place is what is needed to find a member again in an edited list. Its size does not depend on the list's.
type place struct {
	at, length int
	sum        uint32
	// features has only those that no other member has.
	features
	// near holds the faces around it, its own included, from the position first.
	near  []face
	first int
}

const (
	// window is how many faces a place has, and maxFeatures how many words, and how many numbers.
	window      = 7
	maxFeatures = 3
)

func (l *list) survey(describe func(id int) (uint32, features)) {
	l.faces, l.features, l.marks = make([]face, len(l.members)), make([]features, len(l.members)), make(marks, 2*len(l.members))
	twins, met := make(map[uint32]uint32, len(l.members)), map[uint32]uint32{}
	for i, id := range l.members {
		l.faces[i].print, l.features[i] = describe(id)
		l.sum += l.faces[i].print
		twins[l.faces[i].print]++
	}
	for i, f := range l.features {
		if sum := l.faces[i].print; twins[sum] > 1 {
			met[sum]++
			l.faces[i].print = mix(sum, mix(met[sum], twins[sum]))
		}
		for _, sums := range [][]uint32{{l.faces[i].print, f.label, f.scalars}, f.words, f.numbers} {
			for _, sum := range sums {
				l.marks.add(sum, i)
			}
		}
	}
	for i := range l.features {
		f := &l.features[i]
		own := func(sums ...uint32) []uint32 {
			sums = slices.DeleteFunc(sums, func(sum uint32) bool { return l.marks.only(sum) != i })
			return sums[:min(len(sums), maxFeatures)]
		}
		if f.words, f.numbers = own(f.words...), own(f.numbers...); l.marks.only(f.scalars) != i {
			f.scalars = 0
		}
		if l.marks.only(f.label) == i {
			l.faces[i].word = f.label
		} else if f.label = 0; len(f.words) > 0 {
			l.faces[i].word = f.words[0]
		}
	}
}

func (l *list) placeOf(at int) place {
	first := max(min(at-window/2, len(l.members)-window), 0)
	return place{at, len(l.members), l.sum, l.features[at], l.faces[first:min(first+window, len(l.faces))], first}
}

// narrow returns a smaller place, which knows only that many neighbours on either side.
func (p place) narrow(neighbours int) *place {
	first := max(p.at-neighbours, p.first)
	p.near, p.first = p.near[first-p.first:min(p.at-p.first+neighbours+1, len(p.near))], first
	return &p
}

// find returns the position of the member that had a place in another version of the list, or a negative number.
// It is sure unless only the position speaks for it.
//
// A label decides, and then a word of its own. Other contents decide too, unless something unknown has taken the
// member's place, since it may then have been retuned there while another was given its contents. The place decides if
// nothing speaks against it.
func (l *list) find(p *place) (at int, sure bool) {
	if at, known := l.marks[p.label]; known && at != several {
		return at, true
	} else if !known && p.label != 0 && l.firm {
		return several, false
	}
	found := l.byContents(p)
	if at, agreed := l.byWords(p); !agreed && found < 0 {
		return several, false
	} else if at >= 0 {
		return at, true
	}
	around := l.lookAround(p)
	vacant := around.place >= 0 && l.isStranger(p, around.place)
	switch {
	case found < 0 && vacant && !l.contradicts(p, around.place):
		return around.place, false
	case found < 0:
	case found == p.at || found == around.place || l.sum == p.sum:
		return found, true
	case vacant:
	case around.missing < 2 || p.length != len(l.members) || around.shifts[found-p.at]:
		return found, true
	}
	return several, false
}

func (l *list) byContents(p *place) int {
	if at := l.marks.only(p.near[p.at-p.first].print); at >= 0 {
		return at
	}
	return l.marks.only(p.scalars)
}

// byWords finds a member by the strings that only it had, unless they now belong to several.
func (l *list) byWords(p *place) (at int, agreed bool) {
	at = several
	for _, word := range p.words {
		if other := l.marks.only(word); other >= 0 && at >= 0 && other != at {
			return several, false
		} else if other >= 0 {
			at = other
		}
	}
	return at, true
}

type surroundings struct {
	// place is the member's position between the nearest neighbours that are found, if they are as far apart as they
	// were, and else negative.
	place int
	// missing counts the neighbours that are not found, and shifts holds how far the others have moved.
	missing int
	shifts  map[int]bool
}

func (l *list) lookAround(p *place) surroundings {
	s := surroundings{place: several, shifts: map[int]bool{}}
	before, after := 0, len(l.members)-p.length
	for i, closed := 0, false; i < len(p.near); i++ {
		was, now := p.first+i, l.marks.only(p.near[i].word)
		if now < 0 {
			now = l.marks.only(p.near[i].print)
		}
		switch {
		case was == p.at:
			continue
		case now < 0:
			s.missing++
			continue
		case was < p.at:
			before = now - was
		case !closed:
			after, closed = now-was, true
		}
		s.shifts[now-was] = true
	}
	if at := p.at + before; before == after && at < len(l.members) {
		s.place = at
	}
	return s
}

// isStranger reports whether the member at a position is none of the neighbours of a place.
func (l *list) isStranger(p *place, at int) bool {
	for i, f := range p.near {
		if p.first+i != p.at && (l.marks.only(f.print) == at || l.marks.only(f.word) == at) {
			return false
		}
	}
	return true
}

// contradicts reports whether the numbers of a place are found elsewhere than at a position, and no more of them there.
func (l *list) contradicts(p *place, at int) bool {
	here, elsewhere := 0, 0
	for _, number := range p.numbers {
		if other := l.marks.only(number); other == at {
			here++
		} else if other >= 0 {
			elsewhere++
		}
	}
	return elsewhere > 0 && elsewhere >= here
}

// mayStay reports whether nothing shows that a link of a chain has left its position, or that another has taken it.
func (l *list) mayStay(p *place) bool {
	return p.at < len(l.members) && l.byContents(p) < 0 && l.isStranger(p, p.at) && !l.contradicts(p, p.at)
}

// findLink is find for a chain, whose positions are keys too: they hold as long as nothing is seen to have moved.
func (l *list) findLink(p *place) (at int, sure bool) {
	if at, sure = l.find(p); at >= 0 || !l.mayStay(p) {
		return at, sure
	}
	for shift := range l.lookAround(p).shifts {
		if shift != 0 {
			return several, false
		}
	}
	return p.at, false
}
