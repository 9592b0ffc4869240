package editor

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bt"
)

// Form says how a port's text is read. The zero form reads it as what it looks like.
type Form struct {
	// Of is AnyType, NumberType, StringType, KeyType or BoolType.
	Of bt.Type
	// Whole numbers have no fraction; a List has items of the form, with semicolons between them.
	Whole, List bool
}

// FormOf returns the form of a declared parameter.
func FormOf(p bt.Param) Form {
	_, tableDefault := p.Default.Table()
	switch {
	case p.Type == bt.SecondsType || p.Type == bt.CountType:
		return Form{Of: bt.NumberType}
	case p.Type == bt.TableType || tableDefault:
		return Form{List: true}
	}
	return Form{Of: p.Type}
}

// plainNumber leaves out what is more likely a word or a code, such as "inf" and "007".
var plainNumber = regexp.MustCompile(`^-?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$`)

// Wanted words the form for a text that does not fit it.
func (f Form) Wanted() string {
	want := "a number"
	if f.Of == bt.BoolType {
		want = "true or false"
	} else if f.Whole {
		want = "a whole number"
	}
	if f.List {
		return "a list such as a;b;c, each item " + want
	}
	return want
}

// Omits reports whether the text is how an editor writes a port that was left unfilled.
func (f Form) Omits(text string) bool {
	return strings.TrimSpace(text) == "" && f != Form{Of: bt.StringType}
}

// Parse reads a text, and reports whether it fits.
func (f Form) Parse(text string) (bt.Value, bool) {
	if f.List {
		return f.parseList(text)
	}
	trimmed := strings.TrimSpace(text)
	switch f.Of {
	case bt.StringType:
		return bt.String(text), true
	case bt.KeyType:
		return bt.String(trimmed), true
	case bt.NumberType:
		v, ok := ParseNumber(trimmed)
		n, float := v.Number()
		return v, ok && (!f.Whole || !float || n == math.Trunc(n))
	}
	switch trimmed {
	case "true", "True", "TRUE":
		return bt.Bool(true), true
	case "false", "False", "FALSE":
		return bt.Bool(false), true
	}
	if f.Of == bt.BoolType {
		return bt.Bool(trimmed == "1"), trimmed == "1" || trimmed == "0"
	}
	if v, ok := ParseNumber(trimmed); ok && plainNumber.MatchString(trimmed) {
		return v, true
	}
	return bt.String(text), true
}

func (f Form) parseList(text string) (bt.Value, bool) {
	f.List = false
	var items []bt.Value
	if text = strings.TrimSuffix(text, ";"); text != "" {
		for part := range strings.SplitSeq(text, ";") {
			item, ok := f.Parse(part)
			if !ok {
				return item, false
			}
			items = append(items, item)
		}
	}
	return bt.List(items...), true
}

// ParseNumber keeps all the digits of a 64-bit id.
func ParseNumber(text string) (bt.Value, bool) {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return bt.Int(i), true
	}
	if u, err := strconv.ParseUint(text, 10, 64); err == nil {
		return bt.Uint(u), true
	}
	f, err := strconv.ParseFloat(text, 64)
	return bt.Number(f), err == nil && !math.IsNaN(f)
}
