package scenario

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
)

// defaultTolerance is that of assert.near, if it is given none.
const defaultTolerance = 1e-9

// verdict is what an assertion found.
type verdict struct {
	holds bool
	// wanted and got are worded only if they are shown. at says where two values first differ.
	words func() (wanted, got, at string)
	// result is what the assertion returns, and note the index of the argument that may hold the author's own message.
	result lua.Value
	note   int
}

// assertions is the global assert: Lua's own function, with busted's words as its fields.
type assertions struct {
	plain  lua.Value
	checks map[string]func(args) verdict
	// name is as it was written, such as assert.is_not. The words that it leads to are kept in members.
	name    string
	negated bool
	members map[string]lua.Value
}

func (s *Suite) newAssert() *assertions {
	checks := map[string]func(args) verdict{
		"equal": s.equal, "equals": s.equal, "same": s.same, "near": near, "error": s.raises, "errors": s.raises,
		"truthy": is("neither nil nor false", lua.Value.Truthy), "falsy": is("nil or false", func(v lua.Value) bool { return !v.Truthy() }),
	}
	for _, constant := range []lua.Value{bt.Bool(true), bt.Bool(false), {}} {
		checks[constant.String()] = is(constant.String(), constant.Equal)
	}
	for _, t := range []string{"boolean", "number", "string", "table", "function"} {
		checks[t] = is("a "+t, func(v lua.Value) bool { return lua.Type(v) == t })
	}
	plain := library.Globals().Named("assert")
	return &assertions{plain: plain, checks: checks, name: "assert", members: map[string]lua.Value{}}
}

// Describe implements lua.Object.
func (x *assertions) Describe() string { return x.name }

// Call implements lua.Callable.
func (x *assertions) Call(c lua.Call) lua.Value {
	if x.name != "assert" {
		lua.Raisef("follow it with what to check, such as .equal", "%s is not an assertion", x.name)
	}
	c.Any(1)
	return lua.FunctionOf(x.plain).Native(c)
}

// SetIndex implements lua.Object.
func (x *assertions) SetIndex(*lua.Machine, lua.Value, lua.Value) {
	lua.Raisef("write a local function", "assert cannot be changed")
}

// Index implements lua.Object.
func (x *assertions) Index(_ *lua.Machine, key lua.Value) lua.Value {
	name, _ := lua.AsText(key)
	if x.members[name].IsNil() {
		x.members[name] = x.member(name)
	}
	return x.members[name]
}

// member reads words as busted does: any of is, are, has, does, not and no, and then what to check.
func (x *assertions) member(name string) lua.Value {
	next := *x
	next.name, next.members = x.name+"."+name, map[string]lua.Value{}
	words := strings.Split(strings.ToLower(name), "_")
	for i, word := range words {
		switch test := x.checks[word]; {
		case word == "not" || word == "no":
			next.negated = !next.negated
		case slices.Contains([]string{"is", "are", "has", "does"}, word):
		case test != nil && i == len(words)-1:
			return lua.NewNative("", func(c lua.Call) lua.Value { return next.judge(args{c, next.name}, test) }).Value()
		default:
			known := slices.AppendSeq([]string{"has_error", "is_true", "is_false", "is_nil", "is_not_nil"}, maps.Keys(x.checks))
			lua.Raisef(suggest.Hint(name, known, "there are equal, same, near, has_error, is_true, is_false and is_nil"),
				"there is no %s", next.name)
		}
	}
	return bt.Object(&next)
}

func (x *assertions) judge(a args, test func(args) verdict) lua.Value {
	v := test(a)
	if v.holds != x.negated {
		if v.result.IsNil() {
			return a.Return()
		}
		return v.result
	}
	message := x.name + " failed"
	if note, ok := a.get(v.note).Text(); ok {
		message += ": " + note
	}
	wanted, got, at := v.words()
	if x.negated {
		wanted = "anything but " + wanted
	}
	if at != "" {
		message += "\n  at:     " + at
	}
	raise("assertion", fmt.Sprintf("%s\n  wanted: %s\n  got:    %s", message, wanted, got), "")
	return lua.Value{}
}

func is(wanted string, test func(lua.Value) bool) func(args) verdict {
	return func(a args) verdict {
		return verdict{holds: test(a.get(1)), note: 2, words: func() (string, string, string) { return wanted, show(a.get(1)), "" }}
	}
}

func (s *Suite) equal(a args) verdict {
	want, got := a.get(1), a.get(2)
	holds := a.Equal(a.At, want, got)
	return verdict{holds: holds, note: 3, words: func() (string, string, string) {
		wanted, came, at := contrast(want, got)
		if !holds && lua.Type(want) == "table" && lua.Type(got) == "table" {
			came += ", another table (assert.same compares contents)"
		}
		return wanted, came, at
	}}
}

func (s *Suite) same(a args) verdict {
	d := firstDifference(a.Call, a.get(1), a.get(2))
	return verdict{holds: d == nil, note: 3, words: func() (string, string, string) {
		if d == nil {
			return contrast(a.get(1), a.get(2))
		}
		wanted, got, at := contrast(d.want, d.got)
		return wanted, got, strings.Trim(d.path()+", "+at, ", ")
	}}
}

func near(a args) verdict {
	want := argument[float64](a, 1, "the wanted number first")
	within := a.amount(3, "a tolerance of 0 or more last", defaultTolerance)
	got, isNumber := a.get(2).Number()
	return verdict{holds: isNumber && (got == want || math.Abs(got-want) <= within), note: 4, words: func() (string, string, string) {
		return fmt.Sprintf("%s, to within %s", show(bt.Number(want)), show(bt.Number(within))), show(a.get(2)), ""
	}}
}

// raises is has_error(fn, text), which returns the error. A faulty node that fn makes counts as one.
func (s *Suite) raises(a args) verdict {
	fn := argument[*lua.Function](a, 1, "a function")
	watchNodes := s.stage != nil
	if watchNodes {
		check(s.stage.check())
	}
	_, failure := a.Try(fn.Value())
	if failure != nil && failure.Fatal {
		panic(failure)
	}
	var raised lua.Value
	if failure != nil {
		if raised = failure.Value; raised.IsNil() || lua.Type(raised) == "string" {
			raised = bt.String(failure.Error())
		}
	}
	if watchNodes {
		if err := s.stage.check(); err != nil {
			raised = bt.String(err.Error())
		}
	}
	holds, wanted := failure != nil || !raised.IsNil(), "an error"
	if part, ok := a.get(2).Text(); ok {
		holds, wanted = holds && strings.Contains(a.ToString(raised), part), "an error that contains "+show(a.get(2))
	} else if !a.get(2).IsNil() {
		holds, wanted = holds && firstDifference(a.Call, a.get(2), raised) == nil, "the error "+show(a.get(2))
	}
	return verdict{holds: holds, result: raised, note: 3, words: func() (string, string, string) {
		if raised.IsNil() {
			return wanted, "no error", ""
		}
		return wanted, "the error " + show(raised), ""
	}}
}
