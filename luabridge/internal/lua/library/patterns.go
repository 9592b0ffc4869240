package library

import (
	"errors"
	"math"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/pattern"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// stepsPerUnit is how many steps of the matcher cost a unit of the budget.
const stepsPerUnit = 4

// search is a pattern applied to a subject, with its latest match.
type search struct {
	pattern.Matcher
	anchored bool
	match    pattern.Capture
}

func (s *search) start(c lua.Call) {
	s.Subject = c.String(1)
	s.Pattern, s.anchored = strings.CutPrefix(c.String(2), "^")
}

func (s *search) find(m *lua.Machine, from int) (found bool) {
	steps := min(m.Fuel, math.MaxInt32/(2*stepsPerUnit)) * stepsPerUnit
	s.Steps = steps
	var err error
	s.match, found, err = s.Find(from, s.anchored)
	m.Charge(2 + int(steps-s.Steps)/stepsPerUnit)
	if errors.Is(err, pattern.ErrSteps) {
		panic(lua.Exhausted())
	} else if err != nil {
		lua.Raisef("", "%v", err)
	}
	return found
}

// resume returns where to look for the match after this one.
func (s *search) resume() int { return max(s.match.End, s.match.Start+1) }

// capture returns capture i, counting from 0. With none, the match stands in.
func (s *search) capture(m *lua.Machine, i int) lua.Value {
	c, all := s.match, s.Captures()
	if i < len(all) {
		c = all[i]
	} else if i > 0 {
		lua.Raisef("", "invalid capture index")
	}
	if c.IsUnfinished() {
		lua.Raisef("", "unfinished capture")
	}
	if c.IsPosition() {
		return lua.Int(c.Start + 1)
	}
	return m.Part(s.Subject, c.Start, c.End)
}

// captures appends the captures, or at least that many.
func (s *search) captures(m *lua.Machine, least int, values []lua.Value) []lua.Value {
	for i := range max(len(s.Captures()), least) {
		values = append(values, s.capture(m, i))
	}
	return values
}

// results gives the captures, or the match if there are none.
func (s *search) results(c lua.Call) lua.Value {
	var room [4]lua.Value
	return c.Return(s.captures(c.Machine, 1, room[:0])...)
}

// offset returns the third argument of find and match as an index into subject.
func offset(c lua.Call, subject string) int {
	return min(max(absolute(c.IntOr(3, 1), subject)-1, 0), len(subject))
}

func stringFind(c lua.Call) lua.Value {
	var s search
	s.start(c)
	from, wanted := offset(c, s.Subject), c.String(2)
	c.Charge(len(wanted) / lua.ValuesPerUnit)
	if c.Arg(4).Truthy() || !strings.ContainsAny(wanted, "^$*+?.([%-") {
		at := findPlain(c.Machine, s.Subject[from:], wanted)
		if at < 0 {
			return lua.Value{}
		}
		return c.Return(lua.Int(from+at+1), lua.Int(from+at+len(wanted)))
	}
	if !s.find(c.Machine, from) {
		return lua.Value{}
	}
	var room [4]lua.Value
	return c.Return(s.captures(c.Machine, 0, append(room[:0], lua.Int(s.match.Start+1), lua.Int(s.match.End)))...)
}

// findPlain is strings.Index, paying as it goes: that can take quadratic time.
func findPlain(m *lua.Machine, subject, wanted string) int {
	if wanted == "" {
		return 0
	}
	for at := 0; ; at++ {
		skipped := strings.IndexByte(subject[at:], wanted[0])
		if skipped < 0 {
			m.Charge((len(subject) - at) / lua.ScannedPerUnit)
			return -1
		}
		m.Charge(1 + (skipped+len(wanted))/lua.ScannedPerUnit)
		if at += skipped; strings.HasPrefix(subject[at:], wanted) {
			return at
		}
	}
}

func stringMatch(c lua.Call) lua.Value {
	var s search
	s.start(c)
	if !s.find(c.Machine, offset(c, s.Subject)) {
		return lua.Value{}
	}
	return s.results(c)
}

func stringGmatch(c lua.Call) lua.Value {
	c.Charge(2 * lua.CostTable)
	c.Allocate(80)
	fn := c.NewFunction(nextMatch, 3)
	fn.Captured[0], fn.Captured[1], fn.Captured[2] = bt.String(c.String(1)), bt.String(c.String(2)), lua.Int(0)
	return fn.Value()
}

// nextMatch is the unit of gmatch's iterators. Each holds its subject, its pattern and where it has got to.
var nextMatch = &lua.Unit{Name: "gmatch iterator", Native: func(c lua.Call) lua.Value {
	var s search
	state := c.State()
	s.Subject, _ = state[0].Text()
	s.Pattern, _ = state[1].Text()
	if from, _ := lua.Integer(state[2]); !s.find(c.Machine, max(from, 0)) {
		return c.Return()
	}
	state[2] = lua.Int(s.resume())
	return s.results(c)
}}

var insideGsub = lua.Via("`string.gsub`")

func stringGsub(c lua.Call) lua.Value {
	var s search
	s.start(c)
	replacement, limit := c.Arg(3), c.IntOr(4, len(s.Subject)+1)
	if lua.IsText(replacement) {
		replacement = bt.String(c.String(3))
	} else if t := lua.Type(replacement); t != "table" && t != "function" {
		c.Refuse(3, "string/function/table expected", "")
	}
	out := c.NewText()
	count, copied := 0, 0
	for from := 0; count < limit && s.find(c.Machine, from); from = s.resume() {
		count++
		out.Add(s.Subject[copied:s.match.Start])
		s.replace(c, &out, replacement)
		if copied = s.match.End; s.anchored {
			break
		}
	}
	out.Add(s.Subject[copied:])
	return c.Return(out.Finish(), lua.Int(count))
}

func (s *search) replace(c lua.Call, out *lua.Text, replacement lua.Value) {
	var v lua.Value
	if template, ok := replacement.Text(); ok {
		s.expand(c.Machine, out, template)
		return
	} else if lua.TableOf(replacement) != nil {
		v = c.Index(c.At, replacement, s.capture(c.Machine, 0), syntax.Read)
	} else {
		var room [4]lua.Value
		v = c.First(c.Callback(insideGsub, replacement, s.captures(c.Machine, 1, room[:0])...))
	}
	switch {
	case !v.Truthy():
		out.Add(s.Subject[s.match.Start:s.match.End])
	case lua.IsText(v):
		out.AddValue(v)
	default:
		lua.Raisef("", "invalid replacement value (a %s)", lua.Type(v))
	}
}

// expand adds a replacement string, in which %0 to %9 stand for captures.
func (s *search) expand(m *lua.Machine, out *lua.Text, template string) {
	for {
		plain, rest, escaped := strings.Cut(template, "%")
		out.Add(plain)
		switch {
		case !escaped:
			return
		case rest == "":
			lua.Raisef("write %% for a percent sign", "invalid use of '%%' in replacement string")
		case rest[0] == '0':
			out.Add(s.Subject[s.match.Start:s.match.End])
		case '1' <= rest[0] && rest[0] <= '9':
			out.AddValue(s.capture(m, int(rest[0]-'1')))
		default:
			out.Add(rest[:1])
		}
		template = rest[1:]
	}
}
