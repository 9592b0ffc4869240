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
}

// Captures returns the captures of the last match, valid until the next.
func (m *Matcher) Captures() []Capture { return m.captures[:m.count] }

// Find returns the first match at or after from, or only at from if anchored.
func (m *Matcher) Find(from int, anchored bool) (match Capture, found bool, err error) {
	for start := from; start <= len(m.Subject) && m.err == nil; start++ {
		m.count = 0
		if end := m.match(start, 0, 0); end >= 0 && m.err == nil {
			return Capture{start, end}, true, nil
		}
		if anchored {
			break
		}
	}
	return Capture{}, false, m.err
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
	for s >= 0 && m.spend(3) {
		rest := m.Pattern[p:]
		switch {
		case rest == "":
			return s
		case rest[0] == '(':
			return m.open(s, p, depth)
		case rest[0] == ')':
			return m.close(s, p, depth)
		case rest == "$":
			if s == len(m.Subject) {
				return s
			}
			return -1
		case len(rest) > 1 && rest[0] == '%' && (rest[1] == 'b' || rest[1] == 'f' || isDigit(rest[1])):
			s, p = m.special(s, p)
			continue
		}
		item := m.item(p)
		if item == "" {
			return -1
		}
		p += len(item)
		if p < len(m.Pattern) && isQuantifier(m.Pattern[p]) {
			return m.repeat(s, item, p, depth)
		}
		if !m.accepts(s, item) {
			return -1
		}
		s++
	}
	return -1
}

func isQuantifier(c byte) bool { return c == '*' || c == '+' || c == '-' || c == '?' }

// repeat matches item under the quantifier at p, and then the rest.
func (m *Matcher) repeat(s int, item string, p, depth int) int {
	least, most := s, len(m.Subject)
	switch m.Pattern[p] {
	case '-':
		for ; ; s++ {
			if end := m.match(s, p+1, depth+1); end >= 0 || !m.accepts(s, item) {
				return end
			}
		}
	case '+':
		least++
	case '?':
		most = s + 1
	}
	for s < most && m.accepts(s, item) {
		s++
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
		set := m.item(p + 2)
		if set == "" || inSet(m.at(s-1), set) || !inSet(m.at(s), set) {
			return -1, p
		}
		return s, p + 2 + len(set)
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

// item returns the single-character item at p, or "" if it is malformed.
func (m *Matcher) item(p int) string {
	rest := m.Pattern[p:]
	switch rest[0] {
	case '%':
		if len(rest) == 1 {
			m.fail("malformed pattern (ends with '%')")
			return ""
		}
		return rest[:2]
	case '[':
		first := 1
		if strings.HasPrefix(rest, "[^") {
			first++
		}
		for i := first; i < len(rest); i++ {
			if rest[i] == '%' {
				i++
			} else if rest[i] == ']' && i > first {
				m.spend(i)
				return rest[:i+1]
			}
		}
		m.fail("malformed pattern (missing ']')")
		return ""
	}
	return rest[:1]
}

// accepts reports whether item matches the subject's byte at s.
func (m *Matcher) accepts(s int, item string) bool {
	if s >= len(m.Subject) || !m.spend(len(item)) {
		return false
	}
	switch c := m.Subject[s]; item[0] {
	case '.':
		return true
	case '%':
		return inClass(c, item[1])
	case '[':
		return inSet(c, item)
	default:
		return c == item[0]
	}
}
