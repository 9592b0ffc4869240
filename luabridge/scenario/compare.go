package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/lua"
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
	want, got lua.Value
	parent    *pair
	key       lua.Value
}

// firstDifference compares two values by their contents, and returns the first parts that differ, or nil. A Go struct,
// slice or map, and a blackboard, compare like the tables that hold the same.
func firstDifference(c lua.Call, want, got lua.Value) *pair {
	met := map[[2]*lua.Table]bool{}
	for pending := []*pair{{want: want, got: got}}; len(pending) > 0; {
		p := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if c.Charge(pairCost); p.want.Equal(p.got) {
			continue
		}
		wanted, came := contents(c, p.want), contents(c, p.got)
		if wanted == nil || came == nil {
			return p
		}
		if lua.Type(p.want) == "table" || lua.Type(p.got) == "table" {
			if met[[2]*lua.Table{wanted, came}] {
				continue
			}
			met[[2]*lua.Table{wanted, came}] = true
		}
		first := len(pending)
		for key, value := range wanted.All() {
			pending = append(pending, &pair{value, came.Get(key), p, key})
		}
		for key, value := range came.All() {
			if wanted.Get(key).IsNil() {
				pending = append(pending, &pair{lua.Value{}, value, p, key})
			}
		}
		slices.Reverse(pending[first:])
	}
	return nil
}

// contents returns what v holds as a table, or nil if it is not that kind of value.
func contents(c lua.Call, v lua.Value) *lua.Table {
	switch v.Object().(type) {
	case bt.Blackboard, squad:
		t, class := lua.NewTable(), c.ClassOf(v)
		keys, _ := class.Keys(c.Machine, v)
		for _, key := range keys {
			t.Put(key, class.Entry(c.Machine, v, key))
		}
		return t
	}
	return lua.TableOf(gotype.Unpack(c.Machine, v, maxGoDepth))
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// path words the way to the pair, such as path[2].x.
func (p *pair) path() string {
	var steps []string
	for ; p.parent != nil && len(steps) < shownSteps; p = p.parent {
		if name, ok := p.key.Text(); ok && identifier.MatchString(name) {
			steps = append(steps, "."+name)
		} else {
			steps = append(steps, "["+p.key.String()+"]")
		}
	}
	if p.parent != nil {
		steps = append(steps, "…")
	}
	slices.Reverse(steps)
	return strings.TrimPrefix(strings.Join(steps, ""), ".")
}

func show(v lua.Value) string {
	if text, ok := v.Text(); ok {
		return excerpt(text, 0)
	}
	return v.String()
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
func contrast(want, got lua.Value) (wanted, came, at string) {
	wanted, came = show(want), show(got)
	switch w := want.Interface().(type) {
	case float64:
		if g, ok := got.Number(); ok && wanted == came && w != g {
			return fmt.Sprint(w), fmt.Sprint(g, " (assert.near allows for rounding)"), ""
		}
	case string:
		g, ok := got.Text()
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
			wanted, came = excerpt(w, from), excerpt(g, from)
		}
	}
	return wanted, came, at
}
