package sandbox_test

import (
	"cmp"
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// handle is an Object and nothing more. Each field of it is another handle,
// and a store is logged.
type handle struct {
	path string
	log  *[]string
}

func (h handle) String() string     { return h.path }
func (handle) Type() lua.LValueType { return lua.LTUserData }

func (h handle) Index(_ *lua.LState, key lua.LValue) lua.LValue {
	if key == lua.LString("bad") {
		sandbox.Raise("no such field", "")
	}
	return placer{handle{h.path + "." + key.String(), h.log}}
}

func (h handle) SetIndex(_ *lua.LState, key, value lua.LValue) {
	*h.log = append(*h.log, fmt.Sprintf("%s.%s=%s", h.path, key, value))
}

type placer struct{ handle }

func (p placer) Place(_ *lua.LState, key lua.LValue) lua.LValue {
	return placer{handle{p.path + "@" + key.String(), p.log}}
}

// list holds 10, 20 and 30, and returns its second argument when called.
type list struct{ handle }

func (list) Len(*lua.LState) int                            { return 3 }
func (list) Index(_ *lua.LState, key lua.LValue) lua.LValue { return key.(lua.LNumber) * 10 }

func (list) Call(L *lua.LState) int {
	L.Push(L.Get(2))
	return 1
}

type ranger struct{ handle }

func (ranger) Range(*lua.LState) func() (key, value lua.LValue) {
	keys := []lua.LValue{lua.LString("a"), lua.LString("b"), lua.LNil}
	return func() (key, value lua.LValue) {
		key, keys = keys[0], keys[1:]
		return key, lua.LTrue
	}
}

type id struct {
	handle
	n int64
}

func (i id) Text() string { return strconv.FormatInt(i.n, 10) }

func (i id) Equal(other lua.LValue) bool {
	order, ok := i.Compare(other)
	return ok && order == 0
}

func (i id) Compare(other lua.LValue) (int, bool) {
	if n, ok := other.(lua.LNumber); ok {
		return cmp.Compare(float64(i.n), float64(n)), true
	}
	o, ok := other.(id)
	return cmp.Compare(i.n, o.n), ok
}

func objectWorld(t *testing.T) (*world, *[]string) {
	w, log := newWorld(t), new([]string)
	for name, v := range map[string]lua.LValue{
		"h": handle{"h", log}, "twin": handle{"h", log}, "p": placer{handle{"p", log}}, "list": list{}, "ranger": ranger{},
		"big": id{handle{path: "one"}, 1<<62 + 1}, "same": id{handle{path: "two"}, 1<<62 + 1}, "small": id{n: 5},
	} {
		w.globals.RawSetString(name, v)
	}
	return w, log
}

func TestObjects(t *testing.T) {
	w, _ := objectWorld(t)
	for source, want := range map[string]string{
		`return type(h), getmetatable(h), h.x[1], h == twin, h == p, h == nil, rawequal(h, twin)`:                            "userdata nil h.x.1 true false false true",
		`local t = { [h] = 1 } return t[twin], t[p], next(t) == h`:                                                           "1 nil true",
		`return #list, table.concat(list, ","), list(7), next(list, 2), unpack(list)`:                                        "3 10,20,30 7 3 10 20 30",
		`local n = 0 for i, v in ipairs(list) do n = n + i + v end for _, v in pairs(list) do n = n + v end return n`:        "126",
		`local s = "" for k in pairs(ranger) do s = s .. k end return s, next(ranger), next(ranger, "a"), next(ranger, "b")`: "ab a b nil",
		`return big == same, big == small, small < big, big <= same, small > 4, 4 >= small`:                                  "true false true true true false",
		`return "#" .. big, ("%d %x %s"):format(big, big, small)`:                                                            "#4611686018427387905 4611686018427387905 4000000000000001 5",
	} {
		assert.Equal(t, want, w.text(source), source)
	}
	for source, want := range map[string]string{
		`return h.bad`:   "no such field",
		`h()`:            "attempt to call `h`, which is a userdata",
		`return #h`:      "attempt to get the length of `h`, which is a userdata",
		`return h + 1`:   "attempt to perform arithmetic on `h`, which is a userdata",
		`return h < big`: "attempt to compare `h` (a userdata) with `big` (a userdata)",
		`return h .. ""`: "attempt to concatenate `h`, which is a userdata",
		`pairs(h)`:       "bad argument #1 to 'pairs' (table expected, got userdata)",
	} {
		assert.EqualError(t, w.failure(source), "test.lua:1: "+want)
	}
}

func TestOnlyTheTargetsPathIsPlaced(t *testing.T) {
	w, log := objectWorld(t)
	w.text(`p.a[p.k].c = p.v  local v = p.a  v.c = 1  h.a.b.c, p.a.b = 2, 3`)
	assert.Equal(t, []string{"p@a@p.k.c=p.v", "p.a.c=1", "p@a.b=3", "h.a@b.c=2"}, *log)
}
