package scenario

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// defaultTolerance is that of assert.near, if it is given none.
const defaultTolerance = 1e-9

// verdict is what an assertion found.
type verdict struct {
	holds bool
	// wanted and got are worded only if they are shown. at says where two values first differ.
	words func() (wanted, got, at string)
	// result is what the assertion returns, and note the index of the argument that may hold the author's own message.
	result lua.LValue
	note   int
}

// assertions is the global assert: Lua's own function, with busted's words as its fields.
type assertions struct {
	proxy.Opaque
	plain  lua.LGFunction
	checks map[string]func(args) verdict
	// name is as it was written, such as assert.is_not. The words that it leads to are kept in members.
	name    string
	negated bool
	members map[string]lua.LValue
}

func (s *Suite) newAssert() *assertions {
	checks := map[string]func(args) verdict{
		"equal": s.equal, "equals": s.equal, "same": s.same, "near": near, "error": s.raises, "errors": s.raises,
		"truthy": is("neither nil nor false", lua.LVAsBool), "falsy": is("nil or false", lua.LVIsFalse),
	}
	for _, constant := range []lua.LValue{lua.LTrue, lua.LFalse, lua.LNil} {
		checks[constant.String()] = is(constant.String(), func(v lua.LValue) bool { return v == constant })
	}
	for _, t := range []lua.LValueType{lua.LTBool, lua.LTNumber, lua.LTString, lua.LTTable, lua.LTFunction} {
		checks[t.String()] = is("a "+t.String(), func(v lua.LValue) bool { return v.Type() == t })
	}
	plain, _ := sandbox.NewGlobals().RawGetString("assert").(*lua.LFunction)
	return &assertions{plain: plain.GFunction, checks: checks, name: "assert", members: map[string]lua.LValue{}}
}

func (x *assertions) String() string { return x.name }

// Call implements sandbox.Callable.
func (x *assertions) Call(L *lua.LState) int {
	if L.Remove(1); x.name != "assert" {
		proxy.Raisef("follow it with what to check, such as .equal", "%s is not an assertion", x.name)
	}
	return x.plain(L)
}

// SetIndex implements sandbox.Object.
func (x *assertions) SetIndex(*lua.LState, lua.LValue, lua.LValue) {
	proxy.Raisef("write a local function", "assert cannot be changed")
}

// Index implements sandbox.Object.
func (x *assertions) Index(_ *lua.LState, key lua.LValue) lua.LValue {
	name := lua.LVAsString(key)
	if x.members[name] == nil {
		x.members[name] = x.member(name)
	}
	return x.members[name]
}

// member reads words as busted does: any of is, are, has, does, not and no, and then what to check.
func (x *assertions) member(name string) lua.LValue {
	next := *x
	next.name, next.members = x.name+"."+name, map[string]lua.LValue{}
	words := strings.Split(strings.ToLower(name), "_")
	for i, word := range words {
		switch test := x.checks[word]; {
		case word == "not" || word == "no":
			next.negated = !next.negated
		case slices.Contains([]string{"is", "are", "has", "does"}, word):
		case test != nil && i == len(words)-1:
			return proxy.Function(func(L *lua.LState) int { return next.judge(args{L, next.name}, test) })
		default:
			known := slices.AppendSeq([]string{"has_error", "is_true", "is_false", "is_nil", "is_not_nil"}, maps.Keys(x.checks))
			proxy.Raisef(suggest.Hint(name, known, "there are equal, same, near, has_error, is_true, is_false and is_nil"),
				"there is no %s", next.name)
		}
	}
	return &next
}

func (x *assertions) judge(a args, test func(args) verdict) int {
	v := test(a)
	if v.holds != x.negated {
		if v.result == nil {
			return 0
		}
		return a.give(v.result)
	}
	message := x.name + " failed"
	if note, ok := a.get(v.note).(lua.LString); ok {
		message += ": " + string(note)
	}
	wanted, got, at := v.words()
	if x.negated {
		wanted = "anything but " + wanted
	}
	if at != "" {
		message += "\n  at:     " + at
	}
	raise("assertion", fmt.Sprintf("%s\n  wanted: %s\n  got:    %s", message, wanted, got), "")
	return 0
}

func is(wanted string, test func(lua.LValue) bool) func(args) verdict {
	return func(a args) verdict {
		return verdict{holds: test(a.get(1)), note: 2, words: func() (string, string, string) { return wanted, show(a.get(1)), "" }}
	}
}

func (s *Suite) equal(a args) verdict {
	want, got := a.get(1), a.get(2)
	holds := want == got || s.stage != nil && lua.LVAsBool(s.stage.help(a.L, "equal", want, got))
	return verdict{holds: holds, note: 3, words: func() (string, string, string) {
		wanted, came, at := contrast(want, got)
		if !holds && want.Type() == lua.LTTable && got.Type() == lua.LTTable {
			came += ", another table (assert.same compares contents)"
		}
		return wanted, came, at
	}}
}

func (s *Suite) same(a args) verdict {
	d := firstDifference(a.L, a.get(1), a.get(2))
	return verdict{holds: d == nil, note: 3, words: func() (string, string, string) {
		if d == nil {
			return contrast(a.get(1), a.get(2))
		}
		wanted, got, at := contrast(d.want, d.got)
		return wanted, got, strings.Trim(d.path()+", "+at, ", ")
	}}
}

func near(a args) verdict {
	want := argument[lua.LNumber](a, 1, "the wanted number first")
	within := a.amount(3, "a tolerance of 0 or more last", defaultTolerance)
	got, isNumber := a.get(2).(lua.LNumber)
	return verdict{holds: isNumber && (got == want || math.Abs(float64(got-want)) <= within), note: 4, words: func() (string, string, string) {
		return fmt.Sprintf("%s, to within %s", show(want), show(lua.LNumber(within))), show(a.get(2)), ""
	}}
}

// raises is has_error(fn, text), which returns the error. A faulty node that fn makes counts as one.
func (s *Suite) raises(a args) verdict {
	fn := argument[*lua.LFunction](a, 1, "a function")
	watchNodes := s.stage != nil
	if watchNodes {
		check(s.stage.check())
	}
	_, failure := sandbox.From(a.L).Call(fn)
	if failure != nil && failure.Exhausted {
		panic(failure)
	}
	var raised lua.LValue
	if failure != nil {
		if raised = failure.Value; raised == nil || raised.Type() == lua.LTString {
			raised = lua.LString(failure.Error())
		}
	}
	if watchNodes {
		if err := s.stage.check(); err != nil {
			raised = lua.LString(err.Error())
		}
	}
	holds, wanted := raised != nil, "an error"
	if part, ok := a.get(2).(lua.LString); ok {
		holds, wanted = holds && strings.Contains(raised.String(), string(part)), "an error that contains "+show(part)
	} else if a.get(2) != lua.LNil {
		holds, wanted = holds && firstDifference(a.L, a.get(2), raised) == nil, "the error "+show(a.get(2))
	}
	return verdict{holds: holds, result: raised, note: 3, words: func() (string, string, string) {
		if raised == nil {
			return wanted, "no error", ""
		}
		return wanted, "the error " + show(raised), ""
	}}
}
