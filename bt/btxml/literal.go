package btxml

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bt"
)

// form says how a port's text is read. The zero form reads it as what it looks like.
type form struct {
	// of is AnyType, NumberType, StringType, KeyType or BoolType.
	of bt.Type
	// whole numbers have no fraction; a list has items of the form, with semicolons between them.
	whole, list bool
}

func formOf(p bt.Param) form {
	_, tableDefault := p.Default.Table()
	switch {
	case p.Type == bt.SecondsType || p.Type == bt.CountType:
		return form{of: bt.NumberType}
	case p.Type == bt.TableType || tableDefault:
		return form{list: true}
	}
	return form{of: p.Type}
}

var (
	vectorType = regexp.MustCompile(`^vector<([^,<>]+)`)
	wholeType  = regexp.MustCompile(`^(unsigned|(unsigned )?(u?int(8|16|32|64)?(_t)?|short|long( long)?)|size_t|chrono::\w+seconds)$`)
	// plainNumber leaves out what is more likely a word or a code, such as "inf" and "007".
	plainNumber = regexp.MustCompile(`^-?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$`)
)

// formOfModel reads a C++ type.
func formOfModel(port *element) form {
	var f form
	name := strings.ReplaceAll(port.attr("type"), "std::", "")
	if item := vectorType.FindStringSubmatch(name); item != nil {
		name, f.list = item[1], true
	}
	switch name = strings.TrimSpace(name); {
	case name == "bool":
		f.of = bt.BoolType
	case name == "string":
		f.of = bt.StringType
	case name == "double" || name == "float":
		f.of = bt.NumberType
	case wholeType.MatchString(name):
		f.of, f.whole = bt.NumberType, true
	}
	return f
}

// modelType returns the C++ type that stands for f in a node model, or "".
func (f form) modelType() string {
	if f.list {
		return ""
	}
	return map[bt.Type]string{bt.NumberType: "double", bt.BoolType: "bool", bt.StringType: "std::string"}[f.of]
}

func (f form) wanted() string {
	want := "a number"
	if f.of == bt.BoolType {
		want = "true or false"
	} else if f.whole {
		want = "a whole number"
	}
	if f.list {
		return "a list such as a;b;c, each item " + want
	}
	return want
}

// omits reports whether the text is how an editor writes a port that was left unfilled.
func (f form) omits(text string) bool {
	return strings.TrimSpace(text) == "" && f != form{of: bt.StringType}
}

func (f form) parse(text string) (bt.Value, bool) {
	if f.list {
		return f.parseList(text)
	}
	trimmed := strings.TrimSpace(text)
	switch f.of {
	case bt.StringType:
		return bt.String(text), true
	case bt.KeyType:
		return bt.String(trimmed), true
	case bt.NumberType:
		v, ok := parseNumber(trimmed)
		n, float := v.Number()
		return v, ok && (!f.whole || !float || n == math.Trunc(n))
	}
	switch trimmed {
	case "true", "True", "TRUE":
		return bt.Bool(true), true
	case "false", "False", "FALSE":
		return bt.Bool(false), true
	}
	if f.of == bt.BoolType {
		return bt.Bool(trimmed == "1"), trimmed == "1" || trimmed == "0"
	}
	if v, ok := parseNumber(trimmed); ok && plainNumber.MatchString(trimmed) {
		return v, true
	}
	return bt.String(text), true
}

func (f form) parseList(text string) (bt.Value, bool) {
	f.list = false
	var items []bt.Value
	if text = strings.TrimSuffix(text, ";"); text != "" {
		for part := range strings.SplitSeq(text, ";") {
			item, ok := f.parse(part)
			if !ok {
				return item, false
			}
			items = append(items, item)
		}
	}
	return bt.List(items...), true
}

// parseNumber keeps all the digits of a 64-bit id.
func parseNumber(text string) (bt.Value, bool) {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return bt.Int(i), true
	}
	if u, err := strconv.ParseUint(text, 10, 64); err == nil {
		return bt.Uint(u), true
	}
	f, err := strconv.ParseFloat(text, 64)
	return bt.Number(f), err == nil && !math.IsNaN(f)
}

// spell returns the text of a scalar or a list, which [form.readsAs] must vouch for.
func spell(v bt.Value) string {
	if table, ok := v.Table(); ok {
		items := make([]string, table.Len())
		for i := range items {
			items[i] = spellScalar(table.Get(bt.Int(int64(i + 1))))
		}
		return strings.Join(items, ";")
	}
	return spellScalar(v)
}

func spellScalar(v bt.Value) string {
	switch x := v.Interface().(type) {
	case string:
		return x
	case float64:
		if math.Abs(x) < 1e15 {
			return strconv.FormatFloat(x, 'f', -1, 64)
		}
		return strconv.FormatFloat(x, 'e', -1, 64)
	}
	return v.String()
}

// readsAs reports whether a port of this form with that text has the value v.
func (f form) readsAs(text string, v bt.Value) bool {
	read, ok := f.parse(text)
	if _, isKey := keyOf("", text); !ok || isKey || f.omits(text) {
		return false
	}
	want, isTable := v.Table()
	got, isList := read.Table()
	if !isTable || !isList {
		return read.Equal(v)
	}
	for key, item := range want.All() {
		if !got.Get(key).Equal(item) {
			return false
		}
	}
	return got.Len() == want.Len()
}

// keyOf returns the key that a port's text points to, and whether it is in braces at all.
func keyOf(port, text string) (string, bool) {
	text = strings.TrimSpace(text)
	if len(text) < 2 || text[0] != '{' || text[len(text)-1] != '}' {
		return "", false
	}
	if key := strings.TrimSpace(text[1 : len(text)-1]); key != "=" {
		return key, true
	}
	return port, true
}
