// Package pattern matches Lua 5.1 patterns in a bounded number of steps.
package pattern

import (
	"errors"
	"strings"
)

const (
	maxCaptures = 32
	maxDepth    = 200

	// The End of a capture that is still open, and of a position capture.
	unfinished = -1
	position   = -2
)

// ErrSteps reports that a Matcher has used all of its steps.
var ErrSteps = errors.New("pattern matching ran out of steps")

// Capture is a range of the subject.
type Capture struct{ Start, End int }

// IsPosition reports whether c is a "()" capture, which has only a Start.
func (c Capture) IsPosition() bool { return c.End == position }

// IsUnfinished reports whether the pattern never closed c, which has no End.
func (c Capture) IsUnfinished() bool { return c.End == unfinished }

// Matcher matches one pattern against one subject. A leading "^" is an
// ordinary character to it: anchoring is the caller's choice.
type Matcher struct {
	Subject, Pattern string
	Steps            int64 // what is left; a step is about one byte examined

	captures [maxCaptures]Capture
	count    int
	err      error
	// setBits is the last set in brackets that was read, which lies in the pattern from setAt-1 to setEnd.
	setBits       bitmap
	setAt, setEnd int
}

// Captures returns the captures of the last match, valid until the next.
func (m *Matcher) Captures() []Capture { return m.captures[:m.count] }

// Find returns the first match at or after from, or only at from if anchored.
func (m *Matcher) Find(from int, anchored bool) (match Capture, found bool, err error) {
	for start := from; start <= len(m.Subject) && m.err == nil; start++ {
		if m.count = 0; !anchored {
			start = m.skip(start)
		}
		if end := m.match(start, 0, 0); end >= 0 && m.err == nil {
			return Capture{start, end}, true, nil
		}
		if anchored {
			break
		}
	}
	return Capture{}, false, m.err
}

// skip returns the first place from s on that has a byte which the pattern's first item can match, if it needs one.
func (m *Matcher) skip(s int) int {
	pattern, p := m.Pattern, 0
	for p < len(pattern)-1 && pattern[p] == '(' && p < maxCaptures-1 {
		p++
	}
	if p == len(pattern) || pattern[p] == '(' || pattern[p] == ')' || pattern[p] == '$' || m.isSpecial(p) {
		return s
	}
	it, next := m.item(p)
	if it == nil || next < len(pattern) && isQuantifier(pattern[next]) && pattern[next] != '+' {
		return s
	}
	start := s
	for s < len(m.Subject) && !it.has(m.Subject[s]) {
		s++
	}
	m.spend(s - start)
	return s
}

// isSpecial reports whether there is a %b, a %f or a back-reference at p.
func (m *Matcher) isSpecial(p int) bool {
	return m.Pattern[p] == '%' && p+1 < len(m.Pattern) && (m.Pattern[p+1] == 'b' || m.Pattern[p+1] == 'f' || isDigit(m.Pattern[p+1]))
}

// item returns the set of bytes at p, which is good until the next set in brackets, and where it ends. It is nil if
// the pattern is malformed.
func (m *Matcher) item(p int) (*bitmap, int) {
	switch c := m.Pattern[p]; {
	case c == '[' && (p == m.setAt-1 || m.readSet(p)):
		return &m.setBits, m.setEnd
	case c == '[':
		return nil, p
	case c != '%':
		return &literals[c], p + 1
	case p+1 == len(m.Pattern):
		m.fail("malformed pattern (ends with '%')")
		return nil, p
	}
	return &classes[m.Pattern[p+1]], p + 2
}

// fail records the first error, and returns "no match".
func (m *Matcher) fail(message string) int {
	if m.err == nil {
		m.err = errors.New(message)
	}
	return -1
}

// spend takes n steps, and reports whether matching may go on.
func (m *Matcher) spend(n int) bool {
	if m.Steps -= int64(n); m.Steps < 0 && m.err == nil {
		m.err = ErrSteps
	}
	return m.err == nil
}

// match returns where a match of Pattern[p:] that starts at s ends, or -1.
func (m *Matcher) match(s, p, depth int) int {
	if depth > maxDepth {
		return m.fail("pattern too complex")
	}
	for pattern := m.Pattern; s >= 0 && m.spend(3); {
		if p == len(pattern) {
			return s
		}
		switch c := pattern[p]; {
		case c == '(':
			return m.open(s, p, depth)
		case c == ')':
			return m.close(s, p, depth)
		case c == '$' && p+1 == len(pattern) && s == len(m.Subject):
			return s
		case c == '$' && p+1 == len(pattern):
			return -1
		case m.isSpecial(p):
			s, p = m.special(s, p)
			continue
		}
		it, next := m.item(p)
		if p = next; it == nil {
			return -1
		} else if p < len(pattern) && isQuantifier(pattern[p]) {
			return m.repeat(s, *it, p, depth)
		}
		if s >= len(m.Subject) || !it.has(m.Subject[s]) {
			return -1
		}
		s++
	}
	return -1
}

func isQuantifier(c byte) bool { return c == '*' || c == '+' || c == '-' || c == '?' }

// repeat matches an item under the quantifier at p, and then the rest.
func (m *Matcher) repeat(s int, it bitmap, p, depth int) int {
	subject, least, most := m.Subject, s, len(m.Subject)
	switch m.Pattern[p] {
	case '-':
		for ; ; s++ {
			if end := m.match(s, p+1, depth+1); end >= 0 || s == most || m.err != nil || !it.has(subject[s]) {
				return end
			}
		}
	case '+':
		least++
	case '?':
		most = min(most, s+1)
	}
	start := s
	for s < most && it.has(subject[s]) {
		s++
	}
	if m.spend(s - start); s >= least && p+1 == len(m.Pattern) {
		return s
	}
	for ; s >= least && m.err == nil; s-- {
		if end := m.match(s, p+1, depth+1); end >= 0 {
			return end
		}
	}
	return -1
}

func (m *Matcher) open(s, p, depth int) int {
	if m.count == maxCaptures {
		return m.fail("too many captures")
	}
	capture := Capture{s, unfinished}
	if strings.HasPrefix(m.Pattern[p:], "()") {
		capture.End = position
		p++
	}
	m.captures[m.count] = capture
	m.count++
	end := m.match(s, p+1, depth+1)
	if end < 0 {
		m.count--
	}
	return end
}

func (m *Matcher) close(s, p, depth int) int {
	for i := m.count - 1; i >= 0; i-- {
		if c := &m.captures[i]; c.End == unfinished {
			c.End = s
			end := m.match(s, p+1, depth+1)
			if end < 0 {
				c.End = unfinished
			}
			return end
		}
	}
	return m.fail("invalid pattern capture")
}

// special matches the %b, %f or back-reference at p. It returns the positions
// after it in the subject (-1 for no match) and in the pattern.
func (m *Matcher) special(s, p int) (int, int) {
	switch kind := m.Pattern[p+1]; kind {
	case 'b':
		if p+4 > len(m.Pattern) {
			return m.fail("unbalanced pattern"), p
		}
		return m.balanced(s, m.Pattern[p+2], m.Pattern[p+3]), p + 4
	case 'f':
		if !strings.HasPrefix(m.Pattern[p+2:], "[") {
			return m.fail("missing '[' after '%f' in pattern"), p
		}
		if p+2 != m.setAt-1 && !m.readSet(p+2) || m.setBits.has(m.at(s-1)) || !m.setBits.has(m.at(s)) {
			return -1, p
		}
		return s, m.setEnd
	default:
		i := int(kind) - '1'
		if i < 0 || i >= m.count || m.captures[i].End == unfinished {
			return m.fail("invalid capture index"), p
		}
		c := m.captures[i]
		if c.IsPosition() || !m.spend((c.End-c.Start)/16) || !strings.HasPrefix(m.Subject[s:], m.Subject[c.Start:c.End]) {
			return -1, p
		}
		return s + c.End - c.Start, p + 2
	}
}

// at returns the subject's byte at s, or 0 beyond either end.
func (m *Matcher) at(s int) byte {
	if s < 0 || s >= len(m.Subject) {
		return 0
	}
	return m.Subject[s]
}

func (m *Matcher) balanced(s int, opener, closer byte) int {
	if s == len(m.Subject) || m.Subject[s] != opener {
		return -1
	}
	depth := 1
	for s++; s < len(m.Subject) && m.spend(1); s++ {
		switch m.Subject[s] {
		case closer:
			if depth--; depth == 0 {
				return s + 1
			}
		case opener:
			depth++
		}
	}
	return -1
}

// readSet reads the set in brackets at p, and reports whether it is well formed.
func (m *Matcher) readSet(p int) bool {
	rest, first := m.Pattern[p:], 1
	if strings.HasPrefix(rest, "[^") {
		first++
	}
	for i := first; i < len(rest); i++ {
		if rest[i] == '%' {
			i++
		} else if rest[i] == ']' && i > first {
			m.spend(2 * i)
			m.setBits, m.setAt, m.setEnd = setOf(rest[:i+1]), p+1, p+i+1
			return true
		}
	}
	m.fail("malformed pattern (missing ']')")
	return false
}
