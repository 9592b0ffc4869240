package sandbox

import (
	"errors"
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox/pattern"
)

// stepsPerUnit is how many steps of the matcher cost a unit of the budget.
const stepsPerUnit = 4

// search is a pattern applied to a subject, with its latest match.
type search struct {
	pattern.Matcher
	anchored bool
	match    pattern.Capture
}

func (s *search) start(c call) {
	s.Subject = c.string(1)
	s.Pattern, s.anchored = strings.CutPrefix(c.string(2), "^")
}

func (s *search) find(vm *VM, from int) (found bool) {
	steps := min(vm.Fuel, math.MaxInt32/(2*stepsPerUnit)) * stepsPerUnit
	s.Steps = steps
	var err error
	s.match, found, err = s.Find(from, s.anchored)
	vm.Charge(2 + int(steps-s.Steps)/stepsPerUnit)
	if errors.Is(err, pattern.ErrSteps) {
		panic(Exhausted())
	} else if err != nil {
		Raise(err.Error(), "")
	}
	return found
}

// resume returns where to look for the match after this one.
func (s *search) resume() int { return max(s.match.End, s.match.Start+1) }

// capture returns capture i, counting from 0. With none, the match stands in.
func (s *search) capture(vm *VM, i int) lua.LValue {
	c, all := s.match, s.Captures()
	if i < len(all) {
		c = all[i]
	} else if i > 0 {
		panic(failure("invalid capture index"))
	}
	if c.IsUnfinished() {
		panic(failure("unfinished capture"))
	}
	if c.IsPosition() {
		return integer(c.Start + 1)
	}
	return vm.part(s.Subject[c.Start:c.End])
}

// push pushes the captures, or at least that many, and returns how many.
func (s *search) push(c call, least int) int {
	count := max(len(s.Captures()), least)
	for i := range count {
		c.L.Push(s.capture(c.vm, i))
	}
	return count
}

// offset returns the third argument of find and match as an index into subject.
func (c call) offset(subject string) int {
	return min(max(absolute(c.integerOr(3, 1), subject)-1, 0), len(subject))
}

func stringFind(c call) int {
	var s search
	s.start(c)
	from, wanted := c.offset(s.Subject), c.string(2)
	c.vm.Charge(len(wanted) / valuesPerUnit)
	if lua.LVAsBool(c.arg(4)) || !strings.ContainsAny(wanted, "^$*+?.([%-") {
		at := c.vm.findPlain(s.Subject[from:], wanted)
		if at < 0 {
			return c.give(lua.LNil)
		}
		return c.give(integer(from+at+1), integer(from+at+len(wanted)))
	}
	if !s.find(c.vm, from) {
		return c.give(lua.LNil)
	}
	return c.give(integer(s.match.Start+1), integer(s.match.End)) + s.push(c, 0)
}

// findPlain is strings.Index, paying as it goes: that can take quadratic time.
func (vm *VM) findPlain(subject, wanted string) int {
	if wanted == "" {
		return 0
	}
	for at := 0; ; at++ {
		skipped := strings.IndexByte(subject[at:], wanted[0])
		if skipped < 0 {
			vm.Charge((len(subject) - at) / scannedPerUnit)
			return -1
		}
		vm.Charge(1 + (skipped+len(wanted))/scannedPerUnit)
		if at += skipped; strings.HasPrefix(subject[at:], wanted) {
			return at
		}
	}
}

func stringMatch(c call) int {
	var s search
	s.start(c)
	if !s.find(c.vm, c.offset(s.Subject)) {
		return c.give(lua.LNil)
	}
	return s.push(c, 1)
}

func stringGmatch(c call) int {
	c.vm.Charge(2 * costHashPart)
	s := &search{Matcher: pattern.Matcher{Subject: c.string(1), Pattern: c.string(2)}}
	from := 0
	step := builtin(gmatchIterator, func(c call) int {
		if frozenUpvalue(c.CurrentFrame.Fn.Upvalues[0]) {
			panic(failure("cannot advance an iterator that was made while loading").hint("call gmatch inside the function"))
		}
		if !s.find(c.vm, from) {
			return 0
		}
		from = s.resume()
		return s.push(c, 1)
	})
	return c.give(step)
}

func stringGsub(c call) int {
	var s search
	s.start(c)
	replacement, limit := c.arg(3), c.integerOr(4, len(s.Subject)+1)
	if isText(replacement) {
		replacement = lua.LString(c.string(3))
	} else if t := replacement.Type(); t != lua.LTTable && t != lua.LTFunction {
		panic(c.badArgument(3, "string/function/table expected"))
	}
	out := c.vm.newText()
	count, copied := 0, 0
	for from := 0; count < limit && s.find(c.vm, from); from = s.resume() {
		count++
		out.add(s.Subject[copied:s.match.Start])
		s.replace(c, &out, replacement)
		if copied = s.match.End; s.anchored {
			break
		}
	}
	out.add(s.Subject[copied:])
	return c.give(out.finish(), integer(count))
}

func (s *search) replace(c call, out *text, replacement lua.LValue) {
	var v lua.LValue
	switch r := replacement.(type) {
	case lua.LString:
		s.expand(out, string(r))
		return
	case *lua.LTable:
		v = c.index(r, s.capture(c.vm, 0), reading)
	default:
		c.vm.Charge(costCallback)
		c.L.Push(r)
		c.L.Call(s.push(c, 1), 1)
		v = c.pop()
	}
	switch {
	case lua.LVIsFalse(v):
		out.add(s.Subject[s.match.Start:s.match.End])
	case isText(v):
		out.addValue(v)
	default:
		panic(failure("invalid replacement value (a %s)", v.Type()))
	}
}

// expand adds a replacement string, in which %0 to %9 stand for captures.
func (s *search) expand(out *text, template string) {
	for {
		plain, rest, escaped := strings.Cut(template, "%")
		out.add(plain)
		switch {
		case !escaped:
			return
		case rest == "":
			panic(failure("invalid use of '%%' in replacement string").hint("write %% for a percent sign"))
		case rest[0] == '0':
			out.add(s.Subject[s.match.Start:s.match.End])
		case '1' <= rest[0] && rest[0] <= '9':
			out.addValue(s.capture(out.vm, int(rest[0]-'1')))
		default:
			out.add(rest[:1])
		}
		template = rest[1:]
	}
}
