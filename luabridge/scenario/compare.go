package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

const (
	// shownBytes is how much of a string a failure shows, and shownSteps how much of a path.
	shownBytes = 200
	shownSteps = 20
	// maxGoDepth is how far a comparison goes into Go values, which may contain themselves.
	maxGoDepth = 32
	// pairCost is what comparing two values costs.
	pairCost = 4
)

// pair is two values that are compared, and the way to them.
type pair struct {
	want, got lua.LValue
	parent    *pair
	key       lua.LValue
}

// firstDifference compares two values by their contents, and returns the first parts that differ, or nil. A Go struct,
// slice or map, and a blackboard, compare like the tables that hold the same.
func firstDifference(L *lua.LState, want, got lua.LValue) *pair {
	m := proxy.From(L)
	met := map[[2]lua.LValue]bool{}
	for pending := []*pair{{want: want, got: got}}; len(pending) > 0; {
		p := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if m.VM.Charge(pairCost); proxy.FromLua(p.want).Equal(proxy.FromLua(p.got)) {
			continue
		}
		wanted, came := contents(L, p.want), contents(L, p.got)
		if wanted == nil || came == nil {
			return p
		}
		if p.want.Type() == lua.LTTable || p.got.Type() == lua.LTTable {
			if met[[2]lua.LValue{wanted, came}] {
				continue
			}
			met[[2]lua.LValue{wanted, came}] = true
		}
		first := len(pending)
		for key, value := range proxy.Entries(wanted) {
			pending = append(pending, &pair{value, sandbox.RawGet(came, key), p, key})
		}
		for key, value := range proxy.Entries(came) {
			if sandbox.RawGet(wanted, key) == lua.LNil {
				pending = append(pending, &pair{lua.LNil, value, p, key})
			}
		}
		slices.Reverse(pending[first:])
	}
	return nil
}

// contents returns what v holds as a table, or nil if it is not that kind of value.
func contents(L *lua.LState, v lua.LValue) *lua.LTable {
	var ranger sandbox.Ranger
	switch v := v.(type) {
	case *lua.LTable:
		return v
	case proxy.Board:
		ranger = v
	case squad:
		ranger = v
	default:
		t, _ := proxy.From(L).Unpack(L, v, maxGoDepth).(*lua.LTable)
		return t
	}
	t, next := proxy.NewTable(0, 0), ranger.Range(L)
	for key, value := next(); key != lua.LNil; key, value = next() {
		sandbox.Put(t, key, value)
	}
	return t
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// path words the way to the pair, such as path[2].x.
func (p *pair) path() string {
	var steps []string
	for ; p.parent != nil && len(steps) < shownSteps; p = p.parent {
		if name, ok := p.key.(lua.LString); ok && identifier.MatchString(string(name)) {
			steps = append(steps, "."+string(name))
		} else {
			steps = append(steps, "["+proxy.FromLua(p.key).String()+"]")
		}
	}
	if p.parent != nil {
		steps = append(steps, "…")
	}
	slices.Reverse(steps)
	return strings.TrimPrefix(strings.Join(steps, ""), ".")
}

func show(v lua.LValue) string {
	if text, ok := v.(lua.LString); ok {
		return excerpt(string(text), 0)
	}
	return proxy.FromLua(v).String()
}

// excerpt quotes text from about that byte on.
func excerpt(text string, from int) string {
	boundary := func(i int) int {
		for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
			i--
		}
		return i
	}
	start, end := boundary(from), boundary(min(from+shownBytes, len(text)))
	shown := strconv.Quote(text[start:end])
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(text) {
		shown += "…"
	}
	return shown
}

// contrast words two values so that their difference shows.
func contrast(want, got lua.LValue) (wanted, came, at string) {
	wanted, came = show(want), show(got)
	switch w := want.(type) {
	case lua.LNumber:
		if g, ok := got.(lua.LNumber); ok && wanted == came && w != g {
			return fmt.Sprint(float64(w)), fmt.Sprint(float64(g), " (assert.near allows for rounding)"), ""
		}
	case lua.LString:
		g, ok := got.(lua.LString)
		if !ok || w == g {
			break
		}
		common := 0
		for common < min(len(w), len(g)) && w[common] == g[common] {
			common++
		}
		if common >= shownSteps {
			at = fmt.Sprint("byte ", common+1)
		}
		if from := common - shownBytes/2; common >= shownBytes-shownSteps {
			wanted, came = excerpt(string(w), from), excerpt(string(g), from)
		}
	}
	return wanted, came, at
}
